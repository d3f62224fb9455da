#include "nav/nav.h"

#include "nav/grids.h"
#include "nav/links/audit.h"
#include "nav/query/cast.h"
#include "nav/query/follow_ground.h"
#include "nav/query/on_grid.h"
#include "nav/query/outcome.h"
#include "nav/query/riding.h"
#include "nav/zones/snapshot.h"

#include <assert.h>

// The world for characters of one radius.
struct size {
    // NULL on a grid that zones or the wave serve.
    struct atlas *atlas;
    struct object_hash objects;
    struct object_hash statics;
    struct query query;
};

struct nav {
    const struct world *world;
    struct nav_options options;
    ARRAY(struct size *) sizes;
    // By id, for the radii that are baked later. An unused id has no shape.
    ARRAY(struct obstacle) obstacles;
    // For each of the world's objects and one more, the number of its first link.
    index_array first_links;
    ARRAY(bool) passable;
    struct nav_path spare_path;
    enum nav_planner planner;
    held_grids grids;
    // Added to an id in a size's `objects`. On a grid, the static objects come first there.
    uint32_t first_dynamic;
    ARRAY(struct nav_job *) jobs;
};

// A query, and where its answer goes.
struct task {
    struct query *query;
    struct nav_path *path;
};

struct nav_job {
    struct nav *nav;
    struct size *size;
    uint64_t version;
    bool *passable;
    uint32_t *closed_links;
    struct query query;
    struct nav_path path;
    struct fiber *fiber;
    bool is_done;
    // The grid as it stood when the job was created, once it has been repainted. Otherwise NULL.
    struct grid_snapshot *snapshot;
};

static bool is_on_grid(const struct nav *nav)
{
    return nav->planner != NAV_PLANNER_CORNERS;
}

struct nav *nav_create(const struct world *world, const struct nav_options *options)
{
    struct nav *nav = memory_alloc(1, sizeof *nav);
    nav->world = world;
    nav->options = options ? *options : nav->options;
    struct nav_choice choice;
    struct error refusal;
    bool is_served = nav_choose(world, nav->options.planner, &choice, &refusal);
    nav->planner = is_served ? choice.planner : NAV_PLANNER_CORNERS;
    nav->first_dynamic = is_on_grid(nav) ? (uint32_t)world->objects.count : 0;
    grids_init(&nav->grids, world, is_on_grid(nav), !nav->options.four_moves);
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
    for (size_t i = 0; i < nav->sizes.count; i++) {
        struct size *size = nav->sizes.items[i];
        query_finish(&size->query);
        object_hash_finish(&size->objects);
        object_hash_finish(&size->statics);
        atlas_destroy(size->atlas);
        free(size);
    }
    ARRAY_FREE(nav->sizes);
    grids_forget_radii(&nav->grids);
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
    free(nav);
}

static struct size *find_size(const struct nav *nav, int32_t radius_mm)
{
    for (size_t i = 0; i < nav->sizes.count; i++) {
        if (nav->sizes.items[i]->objects.radius_mm == radius_mm) {
            return nav->sizes.items[i];
        }
    }
    return NULL;
}

static struct size *prepared_size(const struct nav *nav, int32_t radius_mm)
{
    struct size *size = find_size(nav, radius_mm);
    assert(size);
    return size;
}

static void init_query(const struct nav *nav, struct size *size, struct query *query)
{
    if (size->atlas) {
        query_init(query, size->atlas, &size->objects, &size->statics);
    } else {
        on_grid_init(query, nav->world, nav->grids.items[0].grid, nav->planner, &size->objects,
                     &size->statics);
    }
}

static bool bake(struct nav *nav, int32_t radius_mm, struct atlas **atlas, struct error *error)
{
    struct nav_choice choice;
    if (!nav_choose(nav->world, nav->options.planner, &choice, error)) {
        return false;
    }
    if (is_on_grid(nav)) {
        grids_prepare(&nav->grids, radius_mm, &nav->options);
        return true;
    }
    *atlas = atlas_create(nav->world, radius_mm, &nav->options, error);
    return *atlas != NULL;
}

bool nav_prepare(struct nav *nav, int32_t radius_mm, struct error *error)
{
    if (find_size(nav, radius_mm)) {
        return true;
    }
    struct atlas *atlas = NULL;
    if (!bake(nav, radius_mm, &atlas, error)) {
        return false;
    }
    struct size *size = memory_alloc(1, sizeof *size);
    size->atlas = atlas;
    size->objects.radius_mm = radius_mm;
    size->statics.radius_mm = radius_mm;
    for (uint32_t i = 0; i < nav->world->objects.count; i++) {
        const struct world_object *object = &nav->world->objects.items[i];
        struct obstacle obstacle = world_obstacle(nav->world, object);
        if (obstacle.shape && !object->dynamic) {
            object_hash_put(&size->statics, i, &obstacle);
            if (is_on_grid(nav)) {
                object_hash_put(&size->objects, i, &obstacle);
            }
        }
    }
    for (uint32_t id = 0; id < nav->obstacles.count; id++) {
        if (nav->obstacles.items[id].shape) {
            object_hash_put(&size->objects, nav->first_dynamic + id, &nav->obstacles.items[id]);
        }
    }
    init_query(nav, size, &size->query);
    ARRAY_PUSH(nav->sizes, size);
    return true;
}

void nav_put(struct nav *nav, uint32_t id, const struct obstacle *obstacle)
{
    assert(id < NAV_OBJECT_ID_LIMIT);
    while (nav->obstacles.count <= id) {
        ARRAY_PUSH(nav->obstacles, (struct obstacle){0});
    }
    shape_retain(obstacle->shape);
    shape_release(nav->obstacles.items[id].shape);
    nav->obstacles.items[id] = *obstacle;
    for (size_t i = 0; i < nav->sizes.count; i++) {
        object_hash_put(&nav->sizes.items[i]->objects, nav->first_dynamic + id, obstacle);
    }
}

void nav_remove(struct nav *nav, uint32_t id)
{
    if (id >= nav->obstacles.count) {
        return;
    }
    shape_release(nav->obstacles.items[id].shape);
    nav->obstacles.items[id].shape = NULL;
    for (size_t i = 0; i < nav->sizes.count; i++) {
        object_hash_remove(&nav->sizes.items[i]->objects, nav->first_dynamic + id);
    }
}

uint32_t nav_link(const struct nav *nav, size_t object, size_t edge)
{
    const uint32_t *firsts = nav->first_links.items;
    bool exists = object < nav->world->objects.count && edge < firsts[object + 1] - firsts[object];
    return exists ? firsts[object] + (uint32_t)edge : NAV_NO_LINK;
}

void nav_set_passable(struct nav *nav, uint32_t link, bool passable)
{
    assert(link < nav->passable.count);
    nav->passable.items[link] = passable;
}

bool nav_find_cells(const struct nav *nav, struct bounds *area, struct error *error)
{
    struct nav_choice choice;
    if (is_on_grid(nav)) {
        return grids_find_area(&nav->grids, area, error);
    }
    if (!nav_choose(nav->world, NAV_PLANNER_ZONES, &choice, error)) {
        return error_prefix(error, "only the zone planner repaints cells");
    }
    return error_set(error,
                     "the corner planner cannot repaint cells; choose the planner \"zones\"");
}

static void run_job(void *context)
{
    struct nav_job *job = context;
    if (job->snapshot) {
        on_grid_move(&job->query,
                     grid_snapshot_complete(job->snapshot, &job->query.setting.budget));
    }
    query_answer(&job->query, &job->path);
}

static bool needs_snapshot(const struct nav_job *job)
{
    return !job->is_done && !job->snapshot;
}

// A job answers for the cells as they stood when it was created. So at the first repaint the jobs
// of a size get a snapshot, and begin again on that. No later repaint concerns them.
static void share_snapshot(struct nav *nav, const struct size *size)
{
    struct zone_grid *grid = nav->grids.items[0].grid;
    struct grid_snapshot *snapshot =
        grid_snapshot_take(grid, zone_grid_layer(grid, size->objects.radius_mm));
    for (size_t i = 0; i < nav->jobs.count; i++) {
        struct nav_job *job = nav->jobs.items[i];
        if (job->size == size && needs_snapshot(job)) {
            job->snapshot = grid_snapshot_retain(snapshot);
            fiber_destroy(job->fiber);
            job->fiber = fiber_create(run_job, job);
            budget_restart(&job->query.setting.budget);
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
            share_snapshot(nav, nav->jobs.items[i]->size);
        }
    }
    return grids_paint(&nav->grids, area, cost, error);
}

int32_t nav_cell_cost(const struct nav *nav, int32_t column, int32_t row)
{
    return grids_cell_cost(&nav->grids, column, row);
}

bool nav_draw_on_grid(const struct nav *nav, int32_t radius_mm, uint64_t seed, struct point3 *point)
{
    return is_on_grid(nav) && grids_draw(&nav->grids, radius_mm, seed, point);
}

int64_t nav_extra_cost_mm(const struct nav *nav, const struct point3 *points, size_t count)
{
    return grids_toll_mm(&nav->grids, points, count);
}

static void run_task(void *context)
{
    struct task *task = context;
    query_answer(task->query, task->path);
}

bool nav_plan(struct nav *nav, const struct nav_request *request, int64_t budget_steps,
              struct nav_path *path)
{
    struct query *query = &prepared_size(nav, request->agent.radius_mm)->query;
    struct budget *budget = &query->setting.budget;
    query_begin(query, request, nav->passable.items);
    bool is_done = budget_run(budget, budget_steps, run_task, &(struct task){query, path});
    path->steps = budget_spent_steps(budget);
    return is_done;
}

struct nav_job *nav_job_create(struct nav *nav, const struct nav_request *request)
{
    struct size *size = prepared_size(nav, request->agent.radius_mm);
    struct nav_job *job = memory_alloc(1, sizeof *job);
    ARRAY_PUSH(nav->jobs, job);
    job->nav = nav;
    job->size = size;
    job->version = object_hash_hold(&size->objects);
    job->passable = memory_copy(nav->passable.items, nav->passable.count, sizeof *job->passable);
    job->closed_links = memory_copy(request->agent.closed_links, request->agent.closed_link_count,
                                    sizeof *job->closed_links);
    struct nav_request copy = *request;
    copy.agent.closed_links = job->closed_links;
    init_query(nav, size, &job->query);
    query_begin(&job->query, &copy, job->passable);
    job->fiber = fiber_create(run_job, job);
    return job;
}

bool nav_job_step(struct nav_job *job, int64_t budget_steps, struct nav_path *path)
{
    struct budget *budget = &job->query.setting.budget;
    job->is_done = budget_resume(budget, budget_steps, job->fiber);
    if (job->is_done) {
        outcome_copy(&job->path, path);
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
    object_hash_release(&job->size->objects, job->version);
    free(job->passable);
    free(job->closed_links);
    free(job);
}

static struct setting *open_setting(struct nav *nav, const struct nav_agent *agent)
{
    struct setting *setting = &prepared_size(nav, agent->radius_mm)->query.setting;
    setting_open(setting, agent, nav->passable.items);
    view_build_extras(&setting->view);
    return setting;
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
    return with_callers_id(nav, cast_line(open_setting(nav, agent), from, to));
}

struct nav_hit nav_cast_leg(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                            struct point2 to)
{
    return with_callers_id(nav, cast_leg(open_setting(nav, agent), from, to));
}

void nav_follow_ground(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                       struct point3 to, point3_array *points)
{
    struct nav_agent unhindered = *agent;
    unhindered.extra_obstacle_count = 0;
    struct query *query = &prepared_size(nav, agent->radius_mm)->query;
    follow_ground(open_setting(nav, &unhindered), &query->drape, from, to, points);
}

struct nav_link_step nav_link_step(struct nav *nav, const struct nav_agent *agent,
                                   struct point3 from, struct point2 heading, int64_t length_mm)
{
    return riding_next(open_setting(nav, agent), from, heading, length_mm);
}

bool nav_find_entrance(struct nav *nav, const struct nav_agent *agent,
                       const struct nav_approach *approach, struct nav_segment *turn_off)
{
    return riding_find_entrance(open_setting(nav, agent), approach, turn_off);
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
    const struct atlas *atlas = prepared_size(nav, radius_mm)->atlas;
    if (!atlas) {
        return grids_report(&nav->grids, radius_mm);
    }
    return (struct nav_report){
        .area_mm2 = ground_area_mm2(&atlas->ground),
        .islands = atlas->island_count,
        .corners = atlas->graph.corner_count,
        .cells = atlas->ground.cell_count,
        .memory_bytes = atlas_memory_bytes(atlas),
        .labelled = atlas_is_labelled(atlas),
        .from_cache = atlas->from_cache,
    };
}

void nav_audit(struct nav *nav, int32_t radius_mm, nav_warnings *doubts)
{
    struct size *size = prepared_size(nav, radius_mm);
    if (size->atlas) {
        audit_graphs(size->atlas, &size->statics, doubts);
    }
}

size_t nav_memory_bytes(const struct nav *nav)
{
    size_t bytes = grids_memory_bytes(&nav->grids);
    for (size_t i = 0; !is_on_grid(nav) && i < nav->sizes.count; i++) {
        bytes += atlas_memory_bytes(nav->sizes.items[i]->atlas);
    }
    return bytes;
}

struct nav_cell nav_cell(const struct nav *nav, int32_t radius_mm, size_t index)
{
    const struct atlas *atlas = prepared_size(nav, radius_mm)->atlas;
    const struct ground *ground = &atlas->ground;
    struct nav_cell cell = {.island = atlas->islands[ground->parts[index]]};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t edge = 3 * (uint32_t)index + i;
        cell.corners[i] = at_height(ground->edges[edge].from, ground_origin(ground, edge)->y);
        cell.is_wall[i] = ground->edges[edge].twin == NO_EDGE;
    }
    return cell;
}
