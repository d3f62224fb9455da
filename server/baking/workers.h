// Spreads a bake's loops over threads, and reports its progress.
#pragma once

#include "baking/options.h"

#include <stddef.h>

enum {
    WORKER_LIMIT = 16
};

struct workers {
    size_t count;
    const struct baking_options *options;
};

// `options` is not NULL.
struct workers workers_for(const struct baking_options *options);

// `worker` is below the workers' count, and no two threads have the same one at once.
typedef void (*workers_task)(void *context, size_t worker, size_t index);

// Calls `task` for each index below `count`, in any order, and returns when all are done.
void workers_run(const struct workers *workers, size_t count, workers_task task, void *context);

void workers_report(const struct workers *workers, const char *stage, size_t done, size_t total);
