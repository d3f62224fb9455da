#include "net/search_workers.h"

enum {
    // The loop may have to wait for a slice of this many steps. A step is about a microsecond.
    SLICE_STEPS = 100,
    // After this many slices a search makes way for the next.
    SLICES_PER_TURN = 100,
};

static void take_lock(struct search_workers *workers, bool is_exclusive)
{
    uv_mutex_lock(&workers->turnstile);
    if (is_exclusive) {
        uv_rwlock_wrlock(&workers->lock);
    } else {
        uv_rwlock_rdlock(&workers->lock);
    }
    uv_mutex_unlock(&workers->turnstile);
}

static void release_lock(struct search_workers *workers, bool is_exclusive)
{
    if (is_exclusive) {
        uv_rwlock_wrunlock(&workers->lock);
    } else {
        uv_rwlock_rdunlock(&workers->lock);
    }
}

// Returns the search's state. It does no work if the search needs the write lock and lacks it.
static enum search_state run_slice(const struct search_turn *turn, bool is_exclusive)
{
    struct search_workers *workers = turn->workers;
    const struct searches *searches = workers->options.searches;
    take_lock(workers, is_exclusive);
    enum search_state state =
        workers->is_stopped ? SEARCH_ABSENT : searches_state(searches, turn->plan);
    if (state == SEARCH_UNDER_WAY || (state == SEARCH_MUST_RUN_ALONE && is_exclusive)) {
        state = searches_step(searches, turn->plan, SLICE_STEPS);
    }
    release_lock(workers, is_exclusive);
    return state;
}

// This runs on a thread of the pool.
static void run_turn(uv_work_t *request)
{
    const struct search_turn *turn = request->data;
    enum search_state state = SEARCH_UNDER_WAY;
    uv_sem_wait(&turn->workers->free_cores);
    for (int i = 0; i < SLICES_PER_TURN && state != SEARCH_READY && state != SEARCH_ABSENT; i++) {
        state = run_slice(turn, state == SEARCH_MUST_RUN_ALONE);
    }
    uv_sem_post(&turn->workers->free_cores);
}

static void remove_user(struct search_workers *workers)
{
    if (--workers->user_count == 0) {
        uv_sem_destroy(&workers->free_cores);
        uv_rwlock_destroy(&workers->lock);
        uv_mutex_destroy(&workers->turnstile);
    }
}

// The state is read afresh, since the loop may have restarted a search that the worker finished.
static void on_turn_ended(uv_work_t *request, int status)
{
    (void)status;
    struct search_turn *turn = request->data;
    struct search_workers *workers = turn->workers;
    const struct search_workers_options *options = &workers->options;
    uint64_t plan = turn->plan;
    turn->plan = 0;
    if (!workers->is_stopped && searches_state(options->searches, plan) == SEARCH_READY) {
        options->on_ready(options->context, plan);
    }
    remove_user(workers);
}

static bool has_turn(const struct search_workers *workers, uint64_t plan)
{
    for (size_t i = 0; i < COUNT_OF(workers->turns); i++) {
        if (workers->turns[i].plan == plan) {
            return true;
        }
    }
    return false;
}

// Returns the next running search that no worker has, or 0.
static uint64_t next_idle_search(const struct search_workers *workers)
{
    struct searches *searches = workers->options.searches;
    for (size_t i = 0; i < searches->running.count; i++) {
        uint64_t plan = searches_next(searches);
        if (!has_turn(workers, plan)) {
            return plan;
        }
    }
    return 0;
}

static void start_turns(struct search_workers *workers, uv_loop_t *loop)
{
    for (size_t i = 0; i < COUNT_OF(workers->turns); i++) {
        struct search_turn *turn = &workers->turns[i];
        uint64_t plan = turn->plan == 0 ? next_idle_search(workers) : 0;
        if (plan != 0) {
            *turn = (struct search_turn){.request.data = turn, .workers = workers, .plan = plan};
            workers->user_count++;
            uv_queue_work(loop, &turn->request, run_turn, on_turn_ended);
        }
    }
}

static void pause_workers(void *context)
{
    struct search_workers *workers = context;
    if (!workers->is_paused) {
        take_lock(workers, true);
        workers->is_paused = true;
    }
}

static void resume_workers(struct search_workers *workers)
{
    if (workers->is_paused) {
        workers->is_paused = false;
        release_lock(workers, true);
    }
}

static void on_before_poll(uv_prepare_t *handle)
{
    resume_workers(handle->data);
    start_turns(handle->data, handle->loop);
}

static void on_after_poll(uv_check_t *handle)
{
    resume_workers(handle->data);
    start_turns(handle->data, handle->loop);
}

void search_workers_start(struct search_workers *workers, uv_loop_t *loop,
                          struct search_workers_options options)
{
    *workers = (struct search_workers){
        .options = options,
        .before_poll.data = workers,
        .after_poll.data = workers,
        .user_count = 2,
    };
    uv_sem_init(&workers->free_cores, options.thread_count > 0 ? options.thread_count : 1);
    uv_rwlock_init(&workers->lock);
    uv_mutex_init(&workers->turnstile);
    uv_prepare_init(loop, &workers->before_poll);
    uv_prepare_start(&workers->before_poll, on_before_poll);
    uv_check_init(loop, &workers->after_poll);
    uv_check_start(&workers->after_poll, on_after_poll);
    nav_set_guard(options.searches->nav, (struct nav_guard){pause_workers, workers});
}

static void on_closed(uv_handle_t *handle)
{
    remove_user(handle->data);
}

void search_workers_stop(struct search_workers *workers)
{
    pause_workers(workers);
    workers->is_stopped = true;
    resume_workers(workers);
    nav_set_guard(workers->options.searches->nav, (struct nav_guard){0});
    uv_close((uv_handle_t *)&workers->before_poll, on_closed);
    uv_close((uv_handle_t *)&workers->after_poll, on_closed);
}
