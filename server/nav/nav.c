#include "nav/nav.h"

#include "nav/planners/cost_grids.h"
#include "nav/planners/planners.h"
#include "nav/query/cast.h"
#include "nav/query/follow_ground.h"
#include "nav/query/result.h"
#include "nav/query/steering_ground.h"
#include "nav/query/tile_cutting.h"
#include "nav/zones/snapshot.h"

#include <assert.h>

// What the queries for agents of one radius read.
struct nav_radius {
    struct baked_level *level;
    // All the objects that the bake leaves out, and the static objects alone.
    struct obstacle_set obstacles;
    struct obstacle_set statics;
    // Its place in the `radii` of its `nav`.
    size_t index;
    // The working space of the calls that take the `nav` and no handle.
    struct path_query query;
};

struct nav_query {
    const struct nav *nav;
    // The generation of `nav` for which `by_radius` was made.
    uint64_t generation;
    // The working space for each of the radii, or NULL until it is needed.
    ARRAY(struct path_query *) by_radius;
};

struct nav {
    const struct world *world;
    struct nav_options options;
    const struct planner *planner;
    ARRAY(struct nav_radius *) radii;
    // Counts the calls of nav_forget_radii.
    uint64_t generation;
    // The dynamic objects by id, kept for radii that are baked later. An unused id has no shape.
    ARRAY(struct obstacle) obstacles;
    // An object's id in an obstacle set is the caller's id plus this. Static objects that are not
    // baked have the lower ids.
    uint32_t first_dynamic;
    // For each of the world's objects and one more, the number of its first link.
    index_array first_links;
    ARRAY(bool) passable;
    cost_grids grids;
    struct nav_path spare_path;
    struct nav_steering steering;
    ARRAY(struct nav_job *) jobs;
    // True once there has been a query handle. From then on no edit leaves a bake stale.
    bool is_shared;
};

// A query, and where its answer goes.
struct nav_task {
    struct path_query *query;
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
    bool is_done;
    // The grid as it stood when the job was created, once it has been repainted. Otherwise NULL.
    struct grid_snapshot *snapshot;
};

static const struct planner *const PLANNERS[] = {
    [NAV_PLANNER_CORNERS] = &CORNER_PLANNER,
    [NAV_PLANNER_ZONES] = &ZONE_PLANNER,
    [NAV_PLANNER_WAVE] = &WAVE_PLANNER,
};

struct nav *nav_create(const struct world *world, const struct nav_options *options)
{
    struct nav *nav = memory_alloc(1, sizeof *nav);
    nav->world = world;
    nav->options = options ? *options : nav->options;
    struct nav_choice choice;
    struct error refusal;
    bool is_served = nav_choose(world, nav->options.planner, &choice, &refusal);
    nav->planner = PLANNERS[is_served ? choice.planner : NAV_PLANNER_CORNERS];
    nav->first_dynamic = nav->planner->bakes_static_objects ? 0 : (uint32_t)world->objects.count;
    if (nav->planner->paints_cells) {
        grids_init(&nav->grids, world, !nav->options.four_moves);
    }
    ARRAY_PUSH(nav->first_links, 0);
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_model *model = &world->models.items[world->objects.items[i].model];
        for (size_t j = 0; j < model->edges.count; j++) {
            ARRAY_PUSH(nav->passable, model->edges.items[j].passable);
        }
        ARRAY_PUSH(nav->first_links, (uint32_t)nav->passable.count);
    }
    return nav;
}

void nav_forget_radii(struct nav *nav)
{
    assert(nav->jobs.count == 0);
    for (size_t i = 0; i < nav->radii.count; i++) {
        struct nav_radius *radius = nav->radii.items[i];
        query_finish(&radius->query);
        obstacle_set_finish(&radius->obstacles);
        obstacle_set_finish(&radius->statics);
        nav->planner->destroy(radius->level);
        free(radius);
    }
    ARRAY_FREE(nav->radii);
    grids_forget_radii(&nav->grids);
    nav->generation++;
}

void nav_destroy(struct nav *nav)
{
    if (!nav) {
        return;
    }
    nav_forget_radii(nav);
    grids_finish(&nav->grids);
    for (size_t i = 0; i < nav->obstacles.count; i++) {
        shape_release(nav->obstacles.items[i].shape);
    }
    ARRAY_FREE(nav->jobs);
    ARRAY_FREE(nav->obstacles);
    ARRAY_FREE(nav->first_links);
    ARRAY_FREE(nav->passable);
    nav_path_finish(&nav->spare_path);
    steering_scratch_finish(&nav->steering.scratch);
    free(nav);
}

static struct nav_radius *find_radius(const struct nav *nav, int32_t radius_mm)
{
    for (size_t i = 0; i < nav->radii.count; i++) {
        if (nav->radii.items[i]->obstacles.radius_mm == radius_mm) {
            return nav->radii.items[i];
        }
    }
    return NULL;
}

static struct nav_radius *prepared_radius(const struct nav *nav, int32_t radius_mm)
{
    struct nav_radius *radius = find_radius(nav, radius_mm);
    assert(radius);
    return radius;
}

bool nav_is_prepared(const struct nav *nav, int32_t radius_mm)
{
    return find_radius(nav, radius_mm) != NULL;
}

static struct baked_level *bake(struct nav *nav, int32_t radius_mm, struct error *error)
{
    struct nav_choice choice;
    if (!nav_choose(nav->world, nav->options.planner, &choice, error)) {
        return NULL;
    }
    struct zone_grid *grid = nav->planner->paints_cells ? nav->grids.items[0].grid : NULL;
    return nav->planner->bake(&(struct bake_request){nav->world, radius_mm, &nav->options, grid},
                              error);
}

bool nav_prepare(struct nav *nav, int32_t radius_mm, struct error *error)
{
    if (nav_is_prepared(nav, radius_mm)) {
        return true;
    }
    struct baked_level *level = bake(nav, radius_mm, error);
    if (!level) {
        return false;
    }
    struct nav_radius *radius = memory_alloc(1, sizeof *radius);
    radius->level = level;
    radius->index = nav->radii.count;
    radius->obstacles.radius_mm = radius_mm;
    radius->statics.radius_mm = radius_mm;
    for (uint32_t i = 0; i < nav->world->objects.count; i++) {
        const struct world_object *object = &nav->world->objects.items[i];
        struct obstacle obstacle = world_obstacle(nav->world, object);
        if (obstacle.shape && !object->dynamic) {
            obstacle_set_put(&radius->statics, i, &obstacle);
            if (!nav->planner->bakes_static_objects) {
                obstacle_set_put(&radius->obstacles, i, &obstacle);
            }
        }
    }
    for (uint32_t id = 0; id < nav->obstacles.count; id++) {
        if (nav->obstacles.items[id].shape) {
            obstacle_set_put(&radius->obstacles, nav->first_dynamic + id,
                             &nav->obstacles.items[id]);
        }
    }
    ARRAY_PUSH(nav->radii, radius);
    query_init(&radius->query, level, &radius->obstacles, &radius->statics);
    return true;
}

void nav_put(struct nav *nav, uint32_t id, const struct obstacle *obstacle)
{
    assert(id < NAV_OBJECT_ID_LIMIT);
    if (obstacle->filter.is_sensor) {
        nav_remove(nav, id);
        return;
    }
    while (nav->obstacles.count <= id) {
        ARRAY_PUSH(nav->obstacles, (struct obstacle){0});
    }
    shape_retain(obstacle->shape);
    shape_release(nav->obstacles.items[id].shape);
    nav->obstacles.items[id] = *obstacle;
    for (size_t i = 0; i < nav->radii.count; i++) {
        obstacle_set_put(&nav->radii.items[i]->obstacles, nav->first_dynamic + id, obstacle);
    }
}

void nav_remove(struct nav *nav, uint32_t id)
{
    if (id >= nav->obstacles.count) {
        return;
    }
    shape_release(nav->obstacles.items[id].shape);
    nav->obstacles.items[id].shape = NULL;
    for (size_t i = 0; i < nav->radii.count; i++) {
        obstacle_set_remove(&nav->radii.items[i]->obstacles, nav->first_dynamic + id);
    }
}

uint32_t nav_link(const struct nav *nav, size_t object, size_t edge)
{
    const uint32_t *firsts = nav->first_links.items;
    bool exists = object < nav->world->objects.count && edge < firsts[object + 1] - firsts[object];
    return exists ? firsts[object] + (uint32_t)edge : NAV_NO_LINK;
}

const struct world_edge *nav_link_edge(const struct nav *nav, uint32_t link)
{
    assert(link < nav->passable.count);
    // The link belongs to the last object whose first link is not beyond it.
    size_t low = 0;
    size_t high = nav->world->objects.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(nav->first_links.items[middle] <= link ? &low : &high) = middle;
    }
    const struct world_model *model =
        &nav->world->models.items[nav->world->objects.items[low].model];
    return &model->edges.items[link - nav->first_links.items[low]];
}

void nav_set_passable(struct nav *nav, uint32_t link, bool passable)
{
    assert(link < nav->passable.count);
    nav->passable.items[link] = passable;
}

bool nav_find_cells(const struct nav *nav, struct bounds *area, struct error *error)
{
    struct nav_choice choice;
    if (nav->planner->paints_cells) {
        return grids_find_area(&nav->grids, area, error);
    }
    if (!nav_choose(nav->world, NAV_PLANNER_ZONES, &choice, error)) {
        return error_prefix(error, "only the zone planner repaints cells");
    }
    return error_set(error,
                     "the corner planner cannot repaint cells; choose the planner \"zones\"");
}

// Only a caller that has the `nav` to itself may run this, since it can write to the bake.
static void refresh_and_answer(struct path_query *query, struct nav_path *path)
{
    enum nav_request_kind kind = query->request.kind;
    if (query->planner->refresh && (kind == NAV_FIND_PATH || kind == NAV_FIND_RANDOM)) {
        view_build_extras(&query->context.view);
        query->planner->refresh(query);
    }
    query_answer(query, path);
}

static void run_job(void *user_data)
{
    struct nav_job *job = user_data;
    if (job->snapshot) {
        grid_planner_move(&job->query,
                          grid_snapshot_complete(job->snapshot, &job->query.context.budget));
    }
    refresh_and_answer(&job->query, &job->path);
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
            job->fiber = fiber_create(run_job, job);
            budget_restart(&job->query.context.budget);
        }
    }
    grid_snapshot_release(snapshot);
}

bool nav_paint(struct nav *nav, struct bounds area, int32_t cost, struct error *error)
{
    if (!nav_find_cells(nav, &area, error)) {
        return false;
    }
    for (size_t i = 0; i < nav->jobs.count; i++) {
        if (needs_snapshot(nav->jobs.items[i])) {
            share_snapshot(nav, nav->jobs.items[i]->radius);
        }
    }
    bool is_painted = grids_paint(&nav->grids, area, cost, error);
    if (nav->is_shared) {
        grids_refresh(&nav->grids);
    }
    return is_painted;
}

int32_t nav_cell_cost(const struct nav *nav, int32_t column, int32_t row)
{
    return grids_cell_cost(&nav->grids, column, row);
}

bool nav_draw_on_grid(const struct nav *nav, int32_t radius_mm, uint64_t seed, struct point3 *point)
{
    return nav->planner->paints_cells && grids_draw(&nav->grids, radius_mm, seed, point);
}

bool nav_has_costs(const struct nav *nav, int32_t radius_mm)
{
    return nav->planner->paints_cells
               ? grids_have_costs(&nav->grids)
               : corner_planner_has_costs(prepared_radius(nav, radius_mm)->level);
}

int64_t nav_extra_cost_mm(struct nav *nav, int32_t radius_mm, const struct point3 *points,
                          const uint32_t *links, size_t count)
{
    if (!nav_has_costs(nav, radius_mm)) {
        return 0;
    }
    if (nav->planner->paints_cells) {
        return grids_extra_cost_mm(&nav->grids, points, count);
    }
    struct query_context *context = &prepared_radius(nav, radius_mm)->query.context;
    int64_t extra = 0;
    for (size_t i = 1; i < count; i++) {
        int32_t price = links && links[i] != NAV_NO_LINK
                            ? world_edge_cost(nav_link_edge(nav, links[i]))
                            : corner_planner_mean_price(context, points[i - 1], points[i]);
        extra += distance3_mm(points[i - 1], points[i]) * (price - COST_PLAIN);
    }
    return fixed_divide(extra, COST_PLAIN);
}

static void run_task(void *user_data)
{
    struct nav_task *task = user_data;
    refresh_and_answer(task->query, task->path);
}

bool nav_plan(struct nav *nav, const struct nav_request *request, int64_t budget_steps,
              struct nav_path *path)
{
    struct path_query *query = &prepared_radius(nav, request->agent.radius_mm)->query;
    struct budget *budget = &query->context.budget;
    query_begin(query, request, nav->passable.items);
    bool is_done = budget_run(budget, budget_steps, run_task, &(struct nav_task){query, path});
    path->steps = budget_spent_steps(budget);
    return is_done;
}

static void free_working_space(struct nav_query *handle)
{
    for (size_t i = 0; i < handle->by_radius.count; i++) {
        if (handle->by_radius.items[i]) {
            query_finish(handle->by_radius.items[i]);
            free(handle->by_radius.items[i]);
        }
    }
    ARRAY_FREE(handle->by_radius);
}

static struct path_query *working_space(struct nav_query *handle, int32_t radius_mm)
{
    const struct nav_radius *radius = prepared_radius(handle->nav, radius_mm);
    while (handle->by_radius.count <= radius->index) {
        ARRAY_PUSH(handle->by_radius, NULL);
    }
    struct path_query **query = &handle->by_radius.items[radius->index];
    if (!*query) {
        *query = memory_alloc(1, sizeof **query);
        query_init(*query, radius->level, &radius->obstacles, &radius->statics);
    }
    return *query;
}

struct nav_query *nav_query_create(struct nav *nav)
{
    if (!nav->is_shared) {
        nav->is_shared = true;
        grids_refresh(&nav->grids);
    }
    struct nav_query *handle = memory_alloc(1, sizeof *handle);
    handle->nav = nav;
    return handle;
}

void nav_query_destroy(struct nav_query *handle)
{
    if (handle) {
        free_working_space(handle);
        free(handle);
    }
}

void nav_query_plan(struct nav_query *handle, const struct nav_request *request,
                    struct nav_path *path)
{
    if (handle->generation != handle->nav->generation) {
        free_working_space(handle);
        handle->generation = handle->nav->generation;
    }
    struct path_query *query = working_space(handle, request->agent.radius_mm);
    query_begin(query, request, handle->nav->passable.items);
    query_answer(query, path);
    path->steps = budget_spent_steps(&query->context.budget);
}

struct nav_job *nav_job_create(struct nav *nav, const struct nav_request *request)
{
    struct nav_radius *radius = prepared_radius(nav, request->agent.radius_mm);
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
    job->fiber = fiber_create(run_job, job);
    return job;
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

static struct query_context *open_context(struct nav *nav, const struct nav_agent *agent)
{
    struct query_context *context = &prepared_radius(nav, agent->radius_mm)->query.context;
    context_open(context, agent, nav->passable.items);
    view_build_extras(&context->view);
    return context;
}

static bool find_point(struct nav *nav, const struct nav_request *request, struct point3 *point)
{
    nav_plan(nav, request, NAV_UNLIMITED, &nav->spare_path);
    if (nav->spare_path.status != NAV_REACHED) {
        return false;
    }
    *point = nav->spare_path.points.items[0];
    return true;
}

bool nav_nearest(struct nav *nav, const struct nav_agent *agent, struct point3 point,
                 int32_t range_mm, struct point3 *nearest)
{
    struct nav_request request = {
        .agent = *agent, .from = point, .kind = NAV_FIND_NEAREST, .range_mm = range_mm};
    return find_point(nav, &request, nearest);
}

static struct nav_hit with_callers_id(const struct nav *nav, struct nav_hit hit)
{
    if (hit.kind == NAV_HIT_OBJECT && hit.object < NAV_OBJECT_ID_LIMIT) {
        bool is_static = hit.object < nav->first_dynamic;
        hit.kind = is_static ? NAV_HIT_WALL : NAV_HIT_OBJECT;
        hit.object = is_static ? 0 : hit.object - nav->first_dynamic;
    }
    return hit;
}

struct nav_hit nav_cast(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                        struct point2 to)
{
    return with_callers_id(nav, cast_line(open_context(nav, agent), from, to));
}

struct nav_hit nav_cast_leg(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                            struct point2 to)
{
    return with_callers_id(nav, cast_leg(open_context(nav, agent), from, to));
}

void nav_follow_ground(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                       struct point3 to, point3_array *points)
{
    struct nav_agent unhindered = *agent;
    unhindered.extra_obstacle_count = 0;
    struct path_query *query = &prepared_radius(nav, agent->radius_mm)->query;
    follow_ground(open_context(nav, &unhindered), &query->drape, from, to, points);
}

bool nav_is_flat(struct nav *nav, int32_t radius_mm)
{
    return prepared_radius(nav, radius_mm)->query.context.terrain->is_flat;
}

bool nav_walk(struct nav *nav, const struct nav_agent *agent, struct point3 from, struct point2 to,
              point3_array *points)
{
    struct query_context *context = open_context(nav, agent);
    struct point3 end = at_height(to, from.y);
    if (!cast_is_clear_on_ground(context, from, &end)) {
        return false;
    }
    if (points && context->terrain->is_flat) {
        ARRAY_PUSH(*points, end);
    } else if (points) {
        nav_follow_ground(nav, agent, from, end, points);
    }
    return true;
}

struct steering_ground nav_steering_ground(struct nav *nav, const struct nav_agent *agent)
{
    nav->steering.context = open_context(nav, agent);
    nav->steering.drape = &prepared_radius(nav, agent->radius_mm)->query.drape;
    return steering_ground_of(&nav->steering);
}

bool nav_cut_tile(struct nav *nav, const struct nav_agent *agent, struct ground_tile *tile)
{
    bool fits = tile_cut(open_context(nav, agent), tile);
    for (size_t i = 0; i < tile->links.count; i++) {
        struct ground_link *link = &tile->links.items[i];
        link->speed_mm_s =
            link->number == NAV_NO_LINK ? 0 : nav_link_edge(nav, link->number)->speed_mm_s;
    }
    return fits;
}

bool nav_bakes_static_objects(const struct nav *nav)
{
    return nav->planner->bakes_static_objects;
}

bool nav_random(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                int32_t range_mm, uint64_t seed, struct point3 *point)
{
    struct nav_request request = {
        .agent = *agent,
        .from = from,
        .kind = NAV_FIND_RANDOM,
        .range_mm = range_mm,
        .seed = seed,
    };
    return find_point(nav, &request, point);
}

struct nav_report nav_report(const struct nav *nav, int32_t radius_mm)
{
    return nav->planner->report(prepared_radius(nav, radius_mm)->level);
}

// Only the corner planner serves a world that has links.
void nav_audit(struct nav *nav, int32_t radius_mm, nav_warnings *warnings)
{
    const struct nav_radius *radius = prepared_radius(nav, radius_mm);
    if (nav->passable.count > 0) {
        corner_planner_audit(radius->level, &radius->statics, warnings);
    }
}

size_t nav_memory_bytes(const struct nav *nav)
{
    size_t bytes = grids_memory_bytes(&nav->grids);
    for (size_t i = 0; i < nav->radii.count; i++) {
        bytes += nav->radii.items[i]->level->memory_bytes;
    }
    return bytes;
}

struct nav_cell nav_cell(const struct nav *nav, int32_t radius_mm, size_t index)
{
    return corner_planner_cell(prepared_radius(nav, radius_mm)->level, index);
}

void nav_floors_at(const struct nav *nav, int32_t radius_mm, struct point2 point,
                   nav_floors *floors)
{
    corner_planner_floors_at(prepared_radius(nav, radius_mm)->level, point, floors);
}
