// Runs a simulation's searches on libuv's thread pool, a turn at a time, while the loop goes on.
//
// A worker holds a read lock during each short slice of its turn, so the loop can plan beside it.
// Before the loop changes anything that searches read, the planner's guard takes the write lock.
// The loop keeps that until it has run the rest of its due callbacks, so a burst of edits waits for
// one slice and not for one each.
//
// A worker knows its search only by the plan's number, and looks it up for each slice. So the loop
// may cancel or restart a search at any time.
#pragma once

#include "sim/core/searches.h"

#include <uv.h>

struct search_workers_options {
    struct searches *searches;
    // The most searches to work on at once. 0 counts as 1.
    unsigned thread_count;
    // Called on the loop for a search whose answer is ready. It must take or cancel the search.
    void (*on_ready)(void *context, uint64_t plan);
    void *context;
};

struct search_turn {
    uv_work_t request;
    struct search_workers *workers;
    // 0 unless the pool has the request.
    uint64_t plan;
};

struct search_workers {
    struct search_workers_options options;
    struct search_turn turns[SEARCH_RUNNING_LIMIT];
    // Every running search has a turn in the pool, so that a busy loop leaves no worker idle. This
    // lets only `thread_count` of them work at once.
    uv_sem_t free_cores;
    uv_rwlock_t lock;
    // A thread holds this while it waits for the lock, so that no other thread can overtake it.
    uv_mutex_t turnstile;
    // The loop has the write lock.
    bool is_paused;
    bool is_stopped;
    uv_prepare_t before_poll;
    uv_check_t after_poll;
    // The locks are destroyed when the last of the handles and turns has ended.
    size_t user_count;
};

// Becomes the guard of the searches' planner. Both calls are for the loop's thread.
void search_workers_start(struct search_workers *workers, uv_loop_t *loop,
                          struct search_workers_options options);

// After this call, no worker touches the searches and `on_ready` is not called. `workers` must stay
// in place until the loop has run to its end.
void search_workers_stop(struct search_workers *workers);
