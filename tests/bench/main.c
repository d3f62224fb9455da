// Runs one workload on one map with the engine that it is linked to, and prints a line of JSON.
// run.py calls it, and it is also the thing to put under a profiler.
#include "measure.h"
#include "settings.h"
#include "workloads.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static const char USAGE[] =
    "usage: bench_ENGINE bake|static|paths|threads|clutter|boxes|cut-off MAP [NAME=VALUE...]\n"
    "  work:   radius=0.4 trips=300 passes=3 boxes=1000 rounds=10 moves=100 queries=30\n"
    "  Wend:   cache=FOLDER\n"
    "  Detour: cache=FILE tile=160 voxels=5 error=0 weight=1 monotone=0";

enum {
    FIRST_SETTING = 3
};

typedef void workload_function(const struct workload *work);

static struct engine *bake(const struct level *level, const struct engine_options *options)
{
    double start_us = measure_wall_us();
    double cpu_start_us = measure_process_us();
    struct engine *engine = engine_create(&level->map, options);
    double bake_ms = (measure_wall_us() - start_us) / 1e3;
    double cpu_ms = (measure_process_us() - cpu_start_us) / 1e3;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    struct engine_facts facts = engine_describe(engine);
    printf("{\"bake_ms\":%.1f,\"bake_cpu_ms\":%.1f,\"peak_bytes\":%ld,\"memory_bytes\":%zu,"
           "\"area\":%.2f,\"walkable_cells\":%zu,\"nodes\":%zu,\"labelled\":%s,\"from_cache\":%s",
           bake_ms, facts.build_ms > 0 ? facts.build_ms : cpu_ms, usage.ru_maxrss * 1024,
           facts.memory_bytes, facts.area_m2, level->walkable.count, facts.nodes,
           facts.labelled ? "true" : "false", facts.from_cache ? "true" : "false");
    return engine;
}

// Returns NULL for a bake alone. Tells the engine of the boxes that the workload will put.
static workload_function *choose_workload(const char *name, const struct workload *work,
                                          struct engine_options *options)
{
    const struct {
        const char *name;
        workload_function *run;
        int32_t boxes;
        int32_t box_side_mm;
    } choices[] = {
        {"bake", NULL, 0, BOX_SIDE_MM},
        {"static", workload_static, 0, BOX_SIDE_MM},
        {"paths", workload_paths, 0, BOX_SIDE_MM},
        {"threads", workload_threads, 0, BOX_SIDE_MM},
        {"clutter", workload_clutter, work->boxes, CLUTTER_SIDE_MM},
        {"boxes", workload_boxes, work->boxes, BOX_SIDE_MM},
        {"cut-off", workload_cut_off, workload_wall_boxes(work->level), BOX_SIDE_MM},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (strcmp(name, choices[i].name) == 0) {
            options->boxes = choices[i].boxes;
            options->box_side_mm = choices[i].box_side_mm;
            return choices[i].run;
        }
    }
    bench_fail(USAGE);
}

int main(int argc, char **argv)
{
    if (argc < FIRST_SETTING) {
        bench_fail(USAGE);
    }
    struct settings settings = {.words = argv + FIRST_SETTING};
    struct level level = level_load(argv[2], (size_t)settings_number(&settings, "trips", 300, 1));
    struct workload work = {.level = &level};
    work.radius_m = settings_number(&settings, "radius", WORLD_DEFAULT_RADIUS_MM / 1e3, 0);
    work.passes = (int32_t)settings_number(&settings, "passes", 3, 1);
    work.boxes = (int32_t)settings_number(&settings, "boxes", 1000, 1);
    work.rounds = (int32_t)settings_number(&settings, "rounds", 10, 1);
    work.moves = (int32_t)settings_number(&settings, "moves", 100, 1);
    work.queries = (int32_t)settings_number(&settings, "queries", 30, 0);
    struct engine_options options = {.cache = settings_text(&settings, "cache")};
    options.radius_mm = (int32_t)lround(work.radius_m * 1000);
    options.tile = (int32_t)settings_number(&settings, "tile", 160, 0);
    options.voxels = (int32_t)settings_number(&settings, "voxels", 5, 1);
    options.contour_error = settings_number(&settings, "error", 0, 0);
    options.weight = settings_number(&settings, "weight", 1, 1);
    options.monotone = settings_number(&settings, "monotone", 0, 0) > 0;
    workload_function *run = choose_workload(argv[1], &work, &options);
    if (!settings_are_known(&settings)) {
        bench_fail(USAGE);
    }
    work.resident_bytes = measure_trimmed_bytes();
    work.engine = bake(&level, &options);
    if (run) {
        run(&work);
    }
    printf(",\"warnings\":%zu}\n", engine_describe(work.engine).warnings);
    engine_destroy(work.engine);
    level_finish(&level);
    return 0;
}
