#include "sim/core/searches.h"

#include <string.h>

struct queued_search {
    struct search_purpose purpose;
    // The request's agent points to the two arrays below. The search holds a reference to each
    // shape.
    struct nav_request request;
    struct obstacle *obstacles;
    uint32_t *links;
    struct nav_job *job;
    bool ready;
    struct nav_path path;
};

// Call this before the running searches change. A replayed state has no planner.
static void pause_jobs(const struct searches *searches)
{
    if (searches->nav) {
        nav_pause_jobs(searches->nav);
    }
}

static void destroy_search(struct queued_search *search)
{
    nav_job_destroy(search->job);
    for (size_t i = 0; i < search->request.agent.extra_obstacle_count; i++) {
        shape_release(search->obstacles[i].shape);
    }
    free(search->obstacles);
    free(search->links);
    nav_path_finish(&search->path);
    free(search);
}

static struct queued_search *take_out(search_list *list, size_t index)
{
    struct queued_search *search = list->items[index];
    ARRAY_REMOVE(*list, index);
    return search;
}

static size_t running_for(const struct searches *searches, uint32_t peer)
{
    size_t count = 0;
    for (size_t i = 0; i < searches->running.count; i++) {
        count += searches->running.items[i]->purpose.peer == peer;
    }
    return count;
}

// Creating a job pauses the others, so no other thread is reading the list as it grows.
static void start_queued(struct searches *searches)
{
    size_t index = 0;
    while (index < searches->queued.count && searches->running.count < SEARCH_RUNNING_LIMIT) {
        uint32_t peer = searches->queued.items[index]->purpose.peer;
        if (running_for(searches, peer) >= SEARCH_PEER_RUNNING_LIMIT) {
            index++;
            continue;
        }
        struct queued_search *search = take_out(&searches->queued, index);
        search->job = nav_job_create(searches->nav, &search->request);
        ARRAY_PUSH(searches->running, search);
    }
}

void searches_add(struct searches *searches, struct search_purpose purpose,
                  const struct nav_request *request)
{
    const struct nav_agent *agent = &request->agent;
    struct queued_search *search = memory_alloc(1, sizeof *search);
    search->purpose = purpose;
    search->request = *request;
    search->obstacles =
        memory_copy(agent->extra_obstacles, agent->extra_obstacle_count, sizeof *search->obstacles);
    search->links =
        memory_copy(agent->closed_links, agent->closed_link_count, sizeof *search->links);
    search->request.agent.extra_obstacles = search->obstacles;
    search->request.agent.closed_links = search->links;
    for (size_t i = 0; i < agent->extra_obstacle_count; i++) {
        shape_retain(search->obstacles[i].shape);
    }
    ARRAY_PUSH(searches->queued, search);
    start_queued(searches);
}

// Drops the search for that plan, or with plan 0 all of that peer's.
static void drop(search_list *list, uint64_t plan, uint32_t peer)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct queued_search *search = list->items[i];
        if (plan != 0 ? search->purpose.plan == plan : search->purpose.peer == peer) {
            destroy_search(search);
        } else {
            list->items[kept++] = search;
        }
    }
    list->count = kept;
}

static void cancel(struct searches *searches, uint64_t plan, uint32_t peer)
{
    pause_jobs(searches);
    drop(&searches->running, plan, peer);
    drop(&searches->queued, plan, peer);
    start_queued(searches);
}

void searches_cancel(struct searches *searches, uint64_t plan)
{
    if (plan != 0) {
        cancel(searches, plan, 0);
    }
}

void searches_cancel_peer(struct searches *searches, uint32_t peer)
{
    cancel(searches, 0, peer);
}

static void finish_list(search_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        destroy_search(list->items[i]);
    }
    ARRAY_FREE(*list);
}

void searches_finish(struct searches *searches)
{
    finish_list(&searches->running);
    finish_list(&searches->queued);
}

struct nav_request searches_request(const struct searches *searches, size_t index,
                                    struct search_purpose *purpose)
{
    size_t running = searches->running.count;
    const struct queued_search *search =
        index < running ? searches->running.items[index] : searches->queued.items[index - running];
    *purpose = search->purpose;
    return search->request;
}

void searches_restart(struct searches *searches)
{
    pause_jobs(searches);
    struct searches old = *searches;
    *searches = (struct searches){.nav = old.nav};
    for (size_t i = 0; i < old.running.count + old.queued.count; i++) {
        struct search_purpose purpose;
        struct nav_request request = searches_request(&old, i, &purpose);
        searches_add(searches, purpose, &request);
    }
    searches_finish(&old);
}

static size_t count_queries(const search_list *list, uint32_t peer)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        count += list->items[i]->purpose.peer == peer && list->items[i]->purpose.character == 0;
    }
    return count;
}

size_t searches_query_count(const struct searches *searches, uint32_t peer)
{
    return count_queries(&searches->running, peer) + count_queries(&searches->queued, peer);
}

uint64_t searches_next(struct searches *searches)
{
    const search_list *running = &searches->running;
    return running->count > 0 ? running->items[searches->turn++ % running->count]->purpose.plan : 0;
}

static struct queued_search *find_running(const struct searches *searches, uint64_t plan)
{
    for (size_t i = 0; i < searches->running.count; i++) {
        if (searches->running.items[i]->purpose.plan == plan) {
            return searches->running.items[i];
        }
    }
    return NULL;
}

enum search_state searches_state(const struct searches *searches, uint64_t plan)
{
    const struct queued_search *search = find_running(searches, plan);
    if (!search) {
        return SEARCH_ABSENT;
    }
    if (search->ready) {
        return SEARCH_READY;
    }
    return nav_job_must_run_alone(search->job) ? SEARCH_MUST_RUN_ALONE : SEARCH_UNDER_WAY;
}

enum search_state searches_step(const struct searches *searches, uint64_t plan,
                                int64_t budget_steps)
{
    struct queued_search *search = find_running(searches, plan);
    if (search && !search->ready) {
        search->ready = nav_job_step(search->job, budget_steps, &search->path);
    }
    return searches_state(searches, plan);
}

bool searches_take(struct searches *searches, uint64_t plan, struct search_purpose *purpose,
                   enum nav_request_kind *kind, struct nav_path *path)
{
    struct queued_search *search = find_running(searches, plan);
    if (!search) {
        return false;
    }
    pause_jobs(searches);
    searches_step(searches, plan, NAV_UNLIMITED);
    *purpose = search->purpose;
    *kind = search->request.kind;
    struct nav_path spare = *path;
    *path = search->path;
    search->path = spare;
    searches_cancel(searches, plan);
    return true;
}
