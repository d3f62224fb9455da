// Queries from one thread and from two, on one bake.
#include "measure.h"
#include "workloads.h"

#include <pthread.h>
#include <stdio.h>

enum {
    THREAD_LIMIT = 2,
    SPELL_US = 150 * 1000,
    // The clock is read once for this many queries.
    BATCH_QUERIES = 8,
};

struct worker {
    const struct level *level;
    struct engine *engine;
    // The sequence goes on from spell to spell, so that no spell repeats another's trips.
    uint64_t random;
    double deadline_us;
    size_t answered;
};

static void *answer_until_deadline(void *context)
{
    struct worker *worker = context;
    // Neighbouring workers share a cache line, so the loop writes to neither.
    uint64_t random = worker->random;
    size_t answered = 0;
    for (; measure_wall_us() < worker->deadline_us; answered += BATCH_QUERIES) {
        for (int i = 0; i < BATCH_QUERIES; i++) {
            struct trip trip = level_draw_trip(worker->level, &random);
            engine_query(worker->engine, trip.from, trip.to);
        }
    }
    worker->random = random;
    worker->answered = answered;
    return NULL;
}

// Returns the queries a second, from before the first thread starts until the last has ended.
static double run_spell(struct worker *workers, size_t count)
{
    pthread_t threads[THREAD_LIMIT];
    double start_us = measure_wall_us();
    for (size_t i = 0; i < count; i++) {
        workers[i].deadline_us = start_us + SPELL_US;
        if (pthread_create(&threads[i], NULL, answer_until_deadline, &workers[i]) != 0) {
            bench_fail("cannot start a thread");
        }
    }
    size_t answered = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        answered += workers[i].answered;
    }
    return (double)answered * 1e6 / (measure_wall_us() - start_us);
}

void workload_threads(const struct workload *work)
{
    struct worker workers[THREAD_LIMIT];
    for (size_t i = 0; i < THREAD_LIMIT; i++) {
        workers[i] = (struct worker){work->level, engine_share(work->engine), .random = i + 3};
    }
    // This spell is the warm-up.
    run_spell(workers, THREAD_LIMIT);
    printf(",\"spells\":[");
    for (int32_t pass = 0; pass < work->passes; pass++) {
        double one = run_spell(workers, 1);
        printf("%s[%.0f,%.0f]", pass > 0 ? "," : "", one, run_spell(workers, THREAD_LIMIT));
    }
    printf("]");
    for (size_t i = 0; i < THREAD_LIMIT; i++) {
        engine_destroy(workers[i].engine);
    }
}
