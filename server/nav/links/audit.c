#include "nav/links/audit.h"

enum {
    // An edge only touches an object that it goes no deeper into than this.
    GRAZE_MM = 10
};

// Joined graphs share an island, so one entrance serves them all.
static void find_stranded(const struct atlas *atlas, nav_warnings *doubts)
{
    const struct links *links = &atlas->links;
    size_t object_count = atlas->world->objects.count;
    bool *has_ground = memory_alloc(atlas->island_count + 1, sizeof *has_ground);
    bool *is_settled = memory_alloc(object_count, sizeof *is_settled);
    for (size_t i = 0; i < atlas->ground.part_count; i++) {
        has_ground[atlas->islands[i]] = true;
    }
    for (uint32_t i = 0; i < links->items.count; i++) {
        if (links->items.items[i].number != NAV_NO_LINK &&
            has_ground[atlas_link_island(atlas, i)]) {
            is_settled[links->items.items[i].object] = true;
        }
    }
    for (size_t i = 0; i < links->items.count; i++) {
        const struct link *link = &links->items.items[i];
        if (link->number != NAV_NO_LINK && !is_settled[link->object]) {
            is_settled[link->object] = true;
            ARRAY_PUSH(*doubts,
                       (struct nav_warning){NAV_WARNING_NO_ENTRANCE, .object = link->object});
        }
    }
    free(has_ground);
    free(is_settled);
}

static bool meets_body(struct view *view, const struct body *body, struct leg leg,
                       struct point3 shift)
{
    leg.from = at_height(point2_add(plan_of(leg.from), plan_of(shift)), leg.from.y + shift.y);
    leg.to = at_height(point2_add(plan_of(leg.to), plan_of(shift)), leg.to.y + shift.y);
    for (size_t i = 0; i < body->pieces.count; i++) {
        struct passage passage;
        if (view_passage(view, &leg, &body->pieces.items[i], &passage)) {
            return true;
        }
    }
    return false;
}

// A line that only touches a body misses it when it is shifted a little one way or another.
static bool goes_through(struct view *view, const struct body *body, struct leg leg)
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

static void find_crossings(const struct world *world, struct view *view, struct nav_warning doubt,
                           nav_warnings *doubts)
{
    const struct world_object *object = &world->objects.items[doubt.object];
    const struct world_edge *edge = &world->models.items[object->model].edges.items[doubt.edge];
    struct leg leg = {world_node(world, object, edge->from), world_node(world, object, edge->to),
                      FRACTION_ZERO, NO_CELL};
    piece_list near = {0};
    struct body body = {0};
    view_gather(view, (struct point2[2]){plan_of(leg.from), plan_of(leg.to)}, 2, &near);
    pieces_sort(&near);
    for (size_t i = 0; i < near.count; i++) {
        doubt.other = near.items[i]->object;
        if (doubt.other == doubt.object || (i > 0 && near.items[i - 1]->object == doubt.other)) {
            continue;
        }
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[doubt.other]);
        body_set_obstacle(&body, &obstacle);
        body_build(&body, doubt.other, 0);
        if (goes_through(view, &body, leg)) {
            ARRAY_PUSH(*doubts, doubt);
        }
    }
    body_finish(&body);
    ARRAY_FREE(near);
}

void audit_graphs(struct atlas *atlas, struct object_hash *statics, nav_warnings *doubts)
{
    const struct world *world = atlas->world;
    if (atlas->links.items.count > 0) {
        find_stranded(atlas, doubts);
    }
    // It is the line itself that counts, and not the character above it.
    struct view view = {.terrain = &atlas->ground.terrain, .hash = statics, .headroom_mm = 1};
    struct budget budget = BUDGET_UNLIMITED;
    view.budget = &budget;
    view_open(&view, NULL);
    for (uint32_t i = 0; i < world->objects.count; i++) {
        const struct world_model *model = &world->models.items[world->objects.items[i].model];
        for (uint32_t j = 0; j < model->edges.count; j++) {
            find_crossings(world, &view, (struct nav_warning){NAV_WARNING_CROSSING, i, .edge = j},
                           doubts);
        }
    }
    view_finish(&view);
}
