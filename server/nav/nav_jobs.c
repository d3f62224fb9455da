// Queries under a budget: those that are answered at once, and jobs that run a little at a time.
//
// A job's steps may run on another thread (see `struct nav_guard`). They only read the `nav`,
// except while the job prepares its zones. The owner reads no zone that may be stale unless it has
// paused the jobs, so it can plan even then.
#include "nav/nav_state.h"
#include "nav/query/result.h"
#include "nav/zones/snapshot.h"

// A query, and where its answer goes.
struct nav_task {
    const struct nav *nav;
    struct nav_radius *radius;
    struct nav_path *path;
};

struct nav_job {
    struct nav *nav;
    struct nav_radius *radius;
    uint64_t version;
    bool *passable;
    uint32_t *closed_links;
    struct path_query query;
    struct nav_path path;
    struct fiber *fiber;
    // The job has yet to complete its snapshot, or to rebuild the stale zones.
    bool is_preparing;
    bool is_done;
    // The grid as it stood when the job was created, once it has been repainted. Otherwise NULL.
    struct grid_snapshot *snapshot;
};

void nav_set_guard(struct nav *nav, struct nav_guard guard)
{
    nav->guard = guard;
}

void nav_pause_jobs(const struct nav *nav)
{
    if (nav->guard.pause_jobs) {
        nav->guard.pause_jobs(nav->guard.context);
    }
}

static bool needs_fresh_bake(const struct path_query *query)
{
    enum nav_request_kind kind = query->request.kind;
    return query->planner->refresh && (kind == NAV_FIND_PATH || kind == NAV_FIND_RANDOM);
}

// This can write to the bake, so no job may be running beside it.
static void refresh_bake(struct path_query *query)
{
    view_build_extras(&query->context.view);
    query->planner->refresh(query);
}

static void run_job(void *user_data)
{
    struct nav_job *job = user_data;
    if (job->snapshot) {
        grid_planner_move(&job->query,
                          grid_snapshot_complete(job->snapshot, &job->query.context.budget));
    }
    if (needs_fresh_bake(&job->query)) {
        refresh_bake(&job->query);
    }
    job->is_preparing = false;
    query_answer(&job->query, &job->path);
}

static void start_fiber(struct nav_job *job)
{
    job->is_preparing = job->query.planner->paints_cells;
    job->fiber = fiber_create(run_job, job);
}

static bool needs_snapshot(const struct nav_job *job)
{
    return !job->is_done && !job->snapshot;
}

// A job answers for the cells as they stood when it was created. So at the first repaint the jobs
// of a radius get a snapshot, and begin again on that. No later repaint concerns them.
static void share_snapshot(struct nav *nav, const struct nav_radius *radius)
{
    struct zone_grid *grid = nav->grids.items[0].grid;
    struct grid_snapshot *snapshot =
        grid_snapshot_take(grid, zone_grid_layer(grid, radius->obstacles.radius_mm));
    for (size_t i = 0; i < nav->jobs.count; i++) {
        struct nav_job *job = nav->jobs.items[i];
        if (job->radius == radius && needs_snapshot(job)) {
            job->snapshot = grid_snapshot_retain(snapshot);
            fiber_destroy(job->fiber);
            start_fiber(job);
            budget_restart(&job->query.context.budget);
        }
    }
    grid_snapshot_release(snapshot);
}

void nav_begin_repaint(struct nav *nav)
{
    nav_pause_jobs(nav);
    for (size_t i = 0; i < nav->radii.count; i++) {
        nav->radii.items[i]->is_fresh = false;
    }
    for (size_t i = 0; i < nav->jobs.count; i++) {
        if (needs_snapshot(nav->jobs.items[i])) {
            share_snapshot(nav, nav->jobs.items[i]->radius);
        }
    }
}

static void run_task(void *user_data)
{
    struct nav_task *task = user_data;
    struct nav_radius *radius = task->radius;
    if (!radius->is_fresh && needs_fresh_bake(&radius->query)) {
        nav_pause_jobs(task->nav);
        refresh_bake(&radius->query);
        radius->is_fresh = true;
    }
    query_answer(&radius->query, task->path);
}

bool nav_plan(struct nav *nav, const struct nav_request *request, int64_t budget_steps,
              struct nav_path *path)
{
    struct nav_task task = {nav, nav_prepared_radius(nav, request->agent.radius_mm), path};
    struct budget *budget = &task.radius->query.context.budget;
    query_begin(&task.radius->query, request, nav->passable.items);
    bool is_done = budget_run(budget, budget_steps, run_task, &task);
    path->steps = budget_spent_steps(budget);
    return is_done;
}

struct nav_job *nav_job_create(struct nav *nav, const struct nav_request *request)
{
    nav_pause_jobs(nav);
    struct nav_radius *radius = nav_prepared_radius(nav, request->agent.radius_mm);
    struct nav_job *job = memory_alloc(1, sizeof *job);
    ARRAY_PUSH(nav->jobs, job);
    job->nav = nav;
    job->radius = radius;
    job->version = obstacle_set_retain(&radius->obstacles);
    job->passable = memory_copy(nav->passable.items, nav->passable.count, sizeof *job->passable);
    job->closed_links = memory_copy(request->agent.closed_links, request->agent.closed_link_count,
                                    sizeof *job->closed_links);
    struct nav_request copy = *request;
    copy.agent.closed_links = job->closed_links;
    query_init(&job->query, radius->level, &radius->obstacles, &radius->statics);
    query_begin(&job->query, &copy, job->passable);
    start_fiber(job);
    return job;
}

bool nav_job_must_run_alone(const struct nav_job *job)
{
    return job->is_preparing;
}

bool nav_job_step(struct nav_job *job, int64_t budget_steps, struct nav_path *path)
{
    struct budget *budget = &job->query.context.budget;
    job->is_done = budget_resume(budget, budget_steps, job->fiber);
    if (job->is_done) {
        result_copy(&job->path, path);
    }
    path->steps = budget_spent_steps(budget);
    return job->is_done;
}

void nav_job_destroy(struct nav_job *job)
{
    if (!job) {
        return;
    }
    nav_pause_jobs(job->nav);
    struct nav_job **slot = job->nav->jobs.items;
    while (*slot != job) {
        slot++;
    }
    *slot = job->nav->jobs.items[--job->nav->jobs.count];
    fiber_destroy(job->fiber);
    query_finish(&job->query);
    grid_snapshot_release(job->snapshot);
    nav_path_finish(&job->path);
    obstacle_set_release(&job->radius->obstacles, job->version);
    free(job->passable);
    free(job->closed_links);
    free(job);
}
