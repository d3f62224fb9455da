// A `nav` itself: its bakes, its objects, links and cells, and the facts that it gives of them.
#include "nav/nav_state.h"

#include <assert.h>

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

struct nav_radius *nav_prepared_radius(const struct nav *nav, int32_t radius_mm)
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
    nav_pause_jobs(nav);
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
    nav_pause_jobs(nav);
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
    if (id >= nav->obstacles.count || !nav->obstacles.items[id].shape) {
        return;
    }
    nav_pause_jobs(nav);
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
    size_t next = 0;
    ARRAY_BISECT(nav->first_links, next, nav->first_links.items[next] <= link);
    const struct world_object *object = &nav->world->objects.items[next - 1];
    const struct world_model *model = &nav->world->models.items[object->model];
    return &model->edges.items[link - nav->first_links.items[next - 1]];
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

bool nav_paint(struct nav *nav, struct bounds area, int32_t cost, struct error *error)
{
    if (!nav_find_cells(nav, &area, error)) {
        return false;
    }
    nav_begin_repaint(nav);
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
    nav_pause_jobs(nav);
    return nav->planner->paints_cells && grids_draw(&nav->grids, radius_mm, seed, point);
}

bool nav_has_costs(const struct nav *nav, int32_t radius_mm)
{
    return nav->planner->paints_cells
               ? grids_have_costs(&nav->grids)
               : corner_planner_has_costs(nav_prepared_radius(nav, radius_mm)->level);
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
    struct query_context *context = &nav_prepared_radius(nav, radius_mm)->query.context;
    int64_t extra = 0;
    for (size_t i = 1; i < count; i++) {
        int32_t price = links && links[i] != NAV_NO_LINK
                            ? world_edge_cost(nav_link_edge(nav, links[i]))
                            : corner_planner_mean_price(context, points[i - 1], points[i]);
        extra += distance3_mm(points[i - 1], points[i]) * (price - COST_PLAIN);
    }
    return fixed_divide(extra, COST_PLAIN);
}

bool nav_bakes_static_objects(const struct nav *nav)
{
    return nav->planner->bakes_static_objects;
}

struct nav_report nav_report(const struct nav *nav, int32_t radius_mm)
{
    nav_pause_jobs(nav);
    return nav->planner->report(nav_prepared_radius(nav, radius_mm)->level);
}

// Only the corner planner serves a world that has links.
void nav_audit(struct nav *nav, int32_t radius_mm, nav_warnings *warnings)
{
    const struct nav_radius *radius = nav_prepared_radius(nav, radius_mm);
    if (nav->passable.count > 0) {
        corner_planner_audit(radius->level, &radius->statics, warnings);
    }
}

size_t nav_memory_bytes(const struct nav *nav)
{
    nav_pause_jobs(nav);
    size_t bytes = grids_memory_bytes(&nav->grids);
    for (size_t i = 0; i < nav->radii.count; i++) {
        bytes += nav->radii.items[i]->level->memory_bytes;
    }
    return bytes;
}

struct nav_cell nav_cell(const struct nav *nav, int32_t radius_mm, size_t index)
{
    return corner_planner_cell(nav_prepared_radius(nav, radius_mm)->level, index);
}

void nav_floors_at(const struct nav *nav, int32_t radius_mm, struct point2 point,
                   nav_floors *floors)
{
    corner_planner_floors_at(nav_prepared_radius(nav, radius_mm)->level, point, floors);
}
