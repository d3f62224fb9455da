// Finds what an author may not have meant by a graph, as nav_audit describes it.
#include "nav/planners/corner_query.h"
#include "nav/planners/planners.h"

#include <assert.h>

enum {
    // An edge that goes no deeper than this into an object only touches it.
    GRAZE_MM = 10
};

// Joined graphs share an island, so one entrance serves them all.
static void find_graphs_without_entrance(const struct corner_bake *bake, nav_warnings *warnings)
{
    const struct links *links = &bake->links;
    size_t object_count = bake->world->objects.count;
    bool *has_ground = memory_alloc(bake->island_count + 1, sizeof *has_ground);
    bool *is_settled = memory_alloc(object_count, sizeof *is_settled);
    for (size_t i = 0; i < bake->navmesh.part_count; i++) {
        has_ground[bake->islands[i]] = true;
    }
    for (uint32_t i = 0; i < links->items.count; i++) {
        if (links->items.items[i].number != NAV_NO_LINK &&
            has_ground[corner_bake_link_island(bake, i)]) {
            is_settled[links->items.items[i].object] = true;
        }
    }
    for (size_t i = 0; i < links->items.count; i++) {
        const struct baked_link *link = &links->items.items[i];
        if (link->number != NAV_NO_LINK && !is_settled[link->object]) {
            is_settled[link->object] = true;
            ARRAY_PUSH(*warnings,
                       (struct nav_warning){NAV_WARNING_NO_ENTRANCE, .object = link->object});
        }
    }
    free(has_ground);
    free(is_settled);
}

static bool meets_body(struct world_view *view, const struct body *body, struct leg leg,
                       struct point3 shift)
{
    leg.from = at_height(point2_add(xz_of(leg.from), xz_of(shift)), leg.from.y + shift.y);
    leg.to = at_height(point2_add(xz_of(leg.to), xz_of(shift)), leg.to.y + shift.y);
    for (size_t i = 0; i < body->pieces.count; i++) {
        struct passage passage;
        if (view_passage(view, &leg, &body->pieces.items[i], &passage)) {
            return true;
        }
    }
    return false;
}

// A line that only touches a body misses it when it is shifted a little one way or another.
static bool goes_through(struct world_view *view, const struct body *body, struct leg leg)
{
    static const struct point3 shifts[] = {
        {GRAZE_MM, 0, 0}, {-GRAZE_MM, 0, 0}, {0, 0, GRAZE_MM}, {0, 0, -GRAZE_MM}, {0, GRAZE_MM, 0},
    };
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        if (!meets_body(view, body, leg, shifts[i])) {
            return false;
        }
    }
    return true;
}

static void find_crossings(const struct world *world, struct world_view *view,
                           struct nav_warning warning, nav_warnings *warnings)
{
    const struct world_object *object = &world->objects.items[warning.object];
    const struct world_edge *edge = &world->models.items[object->model].edges.items[warning.edge];
    struct leg leg = {world_node(world, object, edge->from), world_node(world, object, edge->to),
                      FRACTION_ZERO, NO_CELL};
    piece_list near = {0};
    struct body body = {0};
    view_gather(view, (struct point2[2]){xz_of(leg.from), xz_of(leg.to)}, 2, &near);
    pieces_sort(&near);
    for (size_t i = 0; i < near.count; i++) {
        warning.other = near.items[i]->object;
        if (warning.other == warning.object ||
            (i > 0 && near.items[i - 1]->object == warning.other)) {
            continue;
        }
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[warning.other]);
        body_set_obstacle(&body, &obstacle);
        body_build(&body, warning.other, 0);
        if (goes_through(view, &body, leg)) {
            ARRAY_PUSH(*warnings, warning);
        }
    }
    body_finish(&body);
    ARRAY_FREE(near);
}

void corner_planner_audit(const struct baked_level *level, const struct obstacle_set *statics,
                          nav_warnings *warnings)
{
    assert(level->planner == &CORNER_PLANNER);
    const struct corner_bake *bake = corner_bake_of(level);
    struct navmesh_terrain terrain = navmesh_terrain_of(&bake->navmesh);
    const struct world *world = bake->world;
    if (bake->links.items.count > 0) {
        find_graphs_without_entrance(bake, warnings);
    }
    // It is the line itself that counts, and not the character above it.
    struct world_view view = {.terrain = &terrain.terrain, .set = statics, .headroom_mm = 1};
    struct budget budget = BUDGET_UNLIMITED;
    view.budget = &budget;
    view_open(&view, NULL);
    for (uint32_t i = 0; i < world->objects.count; i++) {
        const struct world_model *model = &world->models.items[world->objects.items[i].model];
        for (uint32_t j = 0; j < model->edges.count; j++) {
            find_crossings(world, &view, (struct nav_warning){NAV_WARNING_CROSSING, i, .edge = j},
                           warnings);
        }
    }
    view_finish(&view);
    navmesh_terrain_finish(&terrain);
}
