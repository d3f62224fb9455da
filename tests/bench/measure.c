#include "measure.h"

#include "engine.h"
#include "shared/base/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    CLOCK_SAMPLES = 1000
};

static double read_clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

double measure_wall_us(void)
{
    return read_clock_us(CLOCK_MONOTONIC);
}

double measure_thread_us(void)
{
    return read_clock_us(CLOCK_THREAD_CPUTIME_ID);
}

double measure_process_us(void)
{
    return read_clock_us(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t measure_resident_bytes(void)
{
    // The kernel counts the pages for this file, and only estimates them for `status`.
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    if (!file) {
        bench_fail("cannot read /proc/self/smaps_rollup");
    }
    char line[256];
    int64_t kilobytes = 0;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, "Rss:", strlen("Rss:")) == 0) {
            kilobytes = strtoll(line + strlen("Rss:"), NULL, 10);
        }
    }
    fclose(file);
    return kilobytes * 1024;
}

int64_t measure_trimmed_bytes(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    return measure_resident_bytes();
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void measure_print_spread(double *times_us, size_t count)
{
    qsort(times_us, count, sizeof *times_us, compare_times);
    printf("\"count\":%zu,\"median_us\":%.3f,\"p99_us\":%.3f", count,
           count > 0 ? times_us[count / 2] : 0, count > 0 ? times_us[count * 99 / 100] : 0);
}

static double wall_clock_cost_us(void)
{
    double start_us = measure_thread_us();
    for (size_t i = 0; i < CLOCK_SAMPLES; i++) {
        measure_wall_us();
    }
    return (measure_thread_us() - start_us) / CLOCK_SAMPLES;
}

void measure_first_pass(void (*ask)(void *context, size_t index), void *context,
                        size_t warm_up_count, size_t count)
{
    double *times_us = memory_alloc(count + 1, sizeof *times_us);
    // Writing the array now keeps its page faults out of the pass.
    for (size_t i = 0; i <= count; i++) {
        times_us[i] = measure_wall_us();
    }
    for (size_t i = 0; i < warm_up_count; i++) {
        ask(context, i);
    }
    double start_us = measure_thread_us();
    times_us[0] = measure_wall_us();
    for (size_t i = 0; i < count; i++) {
        ask(context, warm_up_count + i);
        times_us[i + 1] = measure_wall_us();
    }
    double total_us = measure_thread_us() - start_us;
    for (size_t i = 0; i < count; i++) {
        times_us[i] = times_us[i + 1] - times_us[i];
    }
    printf("\"first_pass\":{\"mean_us\":%.3f,\"clock_us\":%.3f,", total_us / (double)count,
           wall_clock_cost_us());
    measure_print_spread(times_us, count);
    printf("}");
    free(times_us);
}
