// Runs one workload on one map with the engine that it is linked to, and prints a line of JSON.
// run.py calls it, and it is also the thing to put under a profiler.
#include "workloads.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

static const char USAGE[] =
    "usage: bench_ENGINE bake|static|boxes|cut-off MAP [NAME=VALUE...]\n"
    "  work:   trips=300 passes=3 boxes=1000 rounds=10 moves=100 queries=30\n"
    "  Wend:   radius=0 cache=FOLDER\n"
    "  Detour: tile=64 voxels=2 error=0 weight=1 monotone=0";

enum {
    FIRST_SETTING = 3
};

struct settings {
    char **words;
    size_t used;
};

void bench_fail(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    exit(2);
}

static const char *text_setting(struct settings *settings, const char *name)
{
    for (char **word = settings->words; *word; word++) {
        if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=') {
            settings->used++;
            return *word + strlen(name) + 1;
        }
    }
    return NULL;
}

static double setting(struct settings *settings, const char *name, double usual, double least)
{
    const double most = 1e6;
    const char *text = text_setting(settings, name);
    if (!text) {
        return usual;
    }
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most)) {
        struct error error;
        error_set(&error, "%s must be a number from %g to %.0f", name, least, most);
        bench_fail(error.text);
    }
    return value;
}

static double wall_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static struct engine *bake(const struct level *level, const struct engine_options *options)
{
    double start_ms = wall_clock_ms();
    clock_t start = clock();
    struct engine *engine = engine_create(&level->map, options);
    double bake_ms = wall_clock_ms() - start_ms;
    double cpu_ms = (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    struct engine_facts facts = engine_describe(engine);
    printf("{\"bake_ms\":%.1f,\"bake_cpu_ms\":%.1f,\"peak_bytes\":%ld,\"memory_bytes\":%zu,"
           "\"area\":%.2f,\"walkable_cells\":%zu,\"nodes\":%zu,\"labelled\":%s",
           bake_ms, cpu_ms, usage.ru_maxrss * 1024, facts.memory_bytes, facts.area_m2,
           level->walkable.count, facts.nodes, facts.labelled ? "true" : "false");
    return engine;
}

int main(int argc, char **argv)
{
    if (argc < FIRST_SETTING) {
        bench_fail(USAGE);
    }
    struct settings settings = {.words = argv + FIRST_SETTING};
    struct level level = level_load(argv[2], (size_t)setting(&settings, "trips", 300, 1));
    struct workload work = {.level = &level};
    work.passes = (int32_t)setting(&settings, "passes", 3, 1);
    work.boxes = (int32_t)setting(&settings, "boxes", 1000, 1);
    work.rounds = (int32_t)setting(&settings, "rounds", 10, 1);
    work.moves = (int32_t)setting(&settings, "moves", 100, 1);
    work.queries = (int32_t)setting(&settings, "queries", 30, 0);
    struct engine_options options = {.cache_directory = text_setting(&settings, "cache")};
    options.radius_mm = (int32_t)lround(setting(&settings, "radius", 0, 0) * 1000);
    options.tile = (int32_t)setting(&settings, "tile", 64, 0);
    options.voxels = (int32_t)setting(&settings, "voxels", 2, 1);
    options.contour_error = setting(&settings, "error", 0, 0);
    options.weight = setting(&settings, "weight", 1, 1);
    options.monotone = setting(&settings, "monotone", 0, 0) > 0;

    void (*run)(const struct workload *) = NULL;
    if (strcmp(argv[1], "static") == 0) {
        run = workload_static;
    } else if (strcmp(argv[1], "boxes") == 0) {
        run = workload_boxes;
        options.boxes = work.boxes;
    } else if (strcmp(argv[1], "cut-off") == 0) {
        run = workload_cut_off;
        options.boxes = workload_wall_boxes(&level);
    }
    if ((!run && strcmp(argv[1], "bake") != 0) || settings.used != (size_t)argc - FIRST_SETTING) {
        bench_fail(USAGE);
    }
    work.engine = bake(&level, &options);
    if (run) {
        run(&work);
    }
    printf(",\"warnings\":%zu}\n", engine_describe(work.engine).warnings);
    engine_destroy(work.engine);
    level_finish(&level);
    return 0;
}
