// Runs the loops of an import on all threads, and limits their work.
//
// Crowded triangles can take quadratic time, so every loop counts its work, in units of a few
// nanoseconds. The count is the same on every machine, so whether a level is refused is too.
#pragma once

#include "baking/workers.h"
#include "shared/base/indices.h"
#include "shared/geometry/geometry.h"

#include <stdatomic.h>

enum {
    // A node of a tree that a search visits costs 1.
    WORK_TEST = 4,
    WORK_CLIP = 20,
};

struct effort {
    const struct workers *workers;
    int64_t limit;
    atomic_int_least64_t spent;
    // This is where the limit was passed.
    struct point3 place;
};

static inline bool effort_is_exhausted(const struct effort *effort)
{
    return effort->spent > effort->limit;
}

// Adds work that was done near a place, and sets `*work` to 0. Returns false if the limit is
// passed. Any thread may call this.
bool effort_spend(struct effort *effort, int64_t *work, struct point3 place);

// A loop over the numbers below `count`. Each run of them has a batch: a struct with its results
// and its working space, which starts zeroed and is reused.
struct stage {
    const char *name;
    size_t count;
    void *context;
    size_t batch_size;
    // Handles one number, on any thread. It adds its work to `*work`, and returns where it was.
    struct point3 (*run)(const void *context, void *batch, uint32_t index, int64_t *work);
    // Takes the results out of a batch. Batches come in order, on the caller's thread.
    void (*collect)(void *context, void *batch);
    void (*finish)(void *batch);
};

// Stops early if the effort is exhausted.
void stage_run(const struct stage *stage, struct effort *effort);

// Tests one number, on any thread. It adds its work to `*work`, and says where it was.
typedef bool stage_test(const void *context, uint32_t index, struct point3 *place, int64_t *work);

// Runs a stage that returns, in order, the numbers below `count` that pass a test.
index_array stage_select(const char *name, size_t count, const void *context, stage_test *test,
                         struct effort *effort);
