#include "ground/stages.h"

#include "world/large_array.h"

enum {
    NUMBERS_PER_BATCH = 128,
    BATCHES_PER_ROUND = 256,
    // Work is added to the shared count in amounts of at least this, so threads seldom meet there.
    WORK_PER_SPEND = 100 * 1000,
};

struct round {
    const struct stage *stage;
    struct effort *effort;
    size_t first;
    char *batches;
    // Batches lie this far apart, so that no two share a cache line.
    size_t stride;
};

bool effort_spend(struct effort *effort, int64_t *work, struct point3 place)
{
    int64_t before = atomic_fetch_add(&effort->spent, *work);
    int64_t after = before + *work;
    *work = 0;
    if (before <= effort->limit && after > effort->limit) {
        effort->place = place;
    }
    return after <= effort->limit;
}

static void run_batch(void *context, size_t worker, size_t batch)
{
    (void)worker;
    const struct round *round = context;
    const struct stage *stage = round->stage;
    size_t first = round->first + batch * NUMBERS_PER_BATCH;
    size_t end = (size_t)min_i64((int64_t)first + NUMBERS_PER_BATCH, (int64_t)stage->count);
    int64_t work = 0;
    bool may_go_on = !effort_is_exhausted(round->effort);
    for (size_t i = first; i < end && may_go_on; i++) {
        struct point3 place =
            stage->run(stage->context, round->batches + batch * round->stride, (uint32_t)i, &work);
        if (work >= WORK_PER_SPEND || i + 1 == end) {
            may_go_on = effort_spend(round->effort, &work, place);
        }
    }
}

void stage_run(const struct stage *stage, struct effort *effort)
{
    size_t stride = (stage->batch_size / CACHE_LINE_BYTES + 2) * CACHE_LINE_BYTES;
    struct round round = {stage, effort, 0, memory_alloc(BATCHES_PER_ROUND, stride), stride};
    while (round.first < stage->count && !effort_is_exhausted(effort)) {
        workers_report(effort->workers, stage->name, round.first, stage->count);
        size_t left = (stage->count - round.first + NUMBERS_PER_BATCH - 1) / NUMBERS_PER_BATCH;
        size_t batch_count = left < BATCHES_PER_ROUND ? left : BATCHES_PER_ROUND;
        workers_run(effort->workers, batch_count, run_batch, &round);
        for (size_t i = 0; i < batch_count; i++) {
            stage->collect(stage->context, round.batches + i * stride);
        }
        round.first += batch_count * NUMBERS_PER_BATCH;
    }
    for (size_t i = 0; i < BATCHES_PER_ROUND; i++) {
        stage->finish(round.batches + i * stride);
    }
    free(round.batches);
}

struct selection {
    const void *context;
    stage_test *test;
    index_array passed;
};

static struct point3 run_test(const void *context, void *batch, uint32_t index, int64_t *work)
{
    const struct selection *selection = context;
    struct point3 place = {0};
    if (selection->test(selection->context, index, &place, work)) {
        ARRAY_PUSH(*(index_array *)batch, index);
    }
    return place;
}

static void collect_passed(void *context, void *batch)
{
    index_array *passed = batch;
    ARRAY_APPEND(((struct selection *)context)->passed, passed->items, passed->count);
    passed->count = 0;
}

static void finish_passed(void *batch)
{
    ARRAY_FREE(*(index_array *)batch);
}

index_array stage_select(const char *name, size_t count, const void *context, stage_test *test,
                         struct effort *effort)
{
    struct selection selection = {context, .test = test};
    stage_run(&(struct stage){name, count, &selection, sizeof(index_array), run_test,
                              collect_passed, finish_passed},
              effort);
    return selection.passed;
}
