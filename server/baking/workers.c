#include "baking/workers.h"

#include "shared/base/fixed.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

struct worker_loop {
    workers_task task;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_size_t next_worker;
};

struct workers workers_for(const struct baking_options *options)
{
    int64_t wanted = options->threads > 0 ? options->threads : sysconf(_SC_NPROCESSORS_ONLN);
    return (struct workers){(size_t)max_i64(1, min_i64(wanted, WORKER_LIMIT)), options};
}

static void *work(void *argument)
{
    struct worker_loop *loop = argument;
    size_t worker = atomic_fetch_add(&loop->next_worker, 1);
    for (;;) {
        size_t index = atomic_fetch_add(&loop->next_index, 1);
        if (index >= loop->count) {
            return NULL;
        }
        loop->task(loop->context, worker, index);
    }
}

void workers_run(const struct workers *workers, size_t count, workers_task task, void *context)
{
    struct worker_loop loop = {.task = task, .context = context, .count = count};
    pthread_t threads[WORKER_LIMIT];
    size_t started = 0;
    // A thread that cannot start leaves its share to the others.
    while (started + 1 < workers->count && started + 1 < count &&
           pthread_create(&threads[started], NULL, work, &loop) == 0) {
        started++;
    }
    work(&loop);
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
}

void workers_report(const struct workers *workers, const char *stage, size_t done, size_t total)
{
    const struct baking_options *options = workers->options;
    if (options->progress) {
        options->progress(options->context, stage, total > 0 ? (int)(done * 100 / total) : 100);
    }
}
