// The clocks and the memory gauge of the benchmarks' drivers, and the timing of a first pass.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    // A first pass comes after this many other trips.
    WARM_UP_TRIPS = 100
};

double measure_wall_us(void);
double measure_thread_us(void);
// Returns the CPU time of all the threads together.
double measure_process_us(void);

// Returns the process's resident memory, with the pages of mapped files.
int64_t measure_resident_bytes(void);
// Returns the same after handing free memory back to the system, so that growth cannot hide in it.
int64_t measure_trimmed_bytes(void);

// Sorts the times. Prints the members "count", "median_us" and "p99_us" of a JSON object.
void measure_print_spread(double *times_us, size_t count);

// Calls `ask` once for each index below `warm_up_count + count`, and times the last `count` calls.
// Prints the member "first_pass" of a JSON object, with no comma before it.
//
// The mean is the thread's CPU time over the whole pass. Reading that clock is a system call, so
// each query's own time comes from the wall clock, which is read once between queries. That reading
// stays in the mean, and its cost is printed as "clock_us".
void measure_first_pass(void (*ask)(void *context, size_t index), void *context,
                        size_t warm_up_count, size_t count);

#ifdef __cplusplus
}
#endif
