#include "nav/ground/sweep.h"

static void open_home_cell(struct sweep *sweep, const struct ground *ground, uint32_t cell,
                           struct point2 origin)
{
    for (uint32_t edge = 3 * cell; edge < 3 * cell + 3; edge++) {
        struct wall side = ground_wall(ground, edge);
        uint32_t corner = ground_origin(ground, edge)->corner;
        if (corner != NO_NODE && !point2_equal(side.from, origin)) {
            ARRAY_PUSH(sweep->nodes, corner);
        }
        if (ground->edges[edge].twin != NO_EDGE && turn(side.from, side.to, origin) > 0) {
            struct cone cone = {
                .right = point2_sub(side.from, origin),
                .left = point2_sub(side.to, origin),
                .edge = ground->edges[edge].twin,
                .left_included = ground_origin(ground, edge_next(edge))->wall_in == NO_EDGE,
            };
            ARRAY_PUSH(sweep->pending, cone);
        }
    }
}

// Follows a cone, and at each split its right part, until a wall ends it.
static void follow(struct sweep *sweep, const struct portals *portals,
                   const struct sweep_request *request, struct cone cone)
{
    struct point2 origin = plan_of(request->from.at);
    bool everywhere = request->towards_cell == NO_CELL;
    uint32_t wanted_rank = everywhere ? 0 : portals->ranks[request->towards_cell];
    while (cone.edge != NO_EDGE) {
        const struct portal *portal = &portals->items[cone.edge];
        if (wanted_rank - portal->first >= portal->span && !everywhere) {
            return;
        }
        if (request->keep_cones) {
            ARRAY_PUSH(sweep->cones, cone);
        }
        struct point2 apex = point2_sub(portal->apex, origin);
        int64_t past_right = cross(cone.right, apex);
        int64_t short_of_left = cross(apex, cone.left);
        if (past_right <= 0 || short_of_left + cone.left_included <= 0) {
            cone.edge = past_right <= 0 ? portal->left : portal->right;
            continue;
        }
        if (portal->corner < OPEN_VERTEX) {
            ARRAY_PUSH(sweep->nodes, portal->corner);
        }
        if (portal->left != NO_EDGE && short_of_left > 0) {
            struct cone rest = {apex, cone.left, portal->left, cone.left_included};
            ARRAY_PUSH(sweep->pending, rest);
        }
        cone = (struct cone){cone.right, apex, portal->right, portal->corner == OPEN_VERTEX};
    }
}

void sweep_run(struct sweep *sweep, const struct ground *ground, const struct portals *portals,
               struct sweep_request request)
{
    sweep->nodes.count = 0;
    sweep->cones.count = 0;
    ground_cells_at(ground, request.from, &sweep->home_cells);
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        open_home_cell(sweep, ground, sweep->home_cells.items[i], plan_of(request.from.at));
    }
    while (sweep->pending.count > 0) {
        follow(sweep, portals, &request, sweep->pending.items[--sweep->pending.count]);
    }
}

void sweep_finish(struct sweep *sweep)
{
    ARRAY_FREE(sweep->nodes);
    ARRAY_FREE(sweep->home_cells);
    ARRAY_FREE(sweep->cones);
    ARRAY_FREE(sweep->pending);
}

void landings_add(struct landings *landings, const struct ground *ground, struct place place,
                  uint32_t node)
{
    if (!landings->latest) {
        landings->latest = memory_alloc(ground->cell_count, sizeof *landings->latest);
    }
    ground_cells_at(ground, place, &landings->cells);
    for (size_t i = 0; i < landings->cells.count; i++) {
        uint32_t cell = landings->cells.items[i];
        struct landing landing = {plan_of(place.at), node, cell, landings->latest[cell]};
        ARRAY_PUSH(landings->entries, landing);
        landings->latest[cell] = (uint32_t)landings->entries.count;
    }
}

void landings_clear(struct landings *landings)
{
    for (size_t i = 0; i < landings->entries.count; i++) {
        landings->latest[landings->entries.items[i].cell] = 0;
    }
    landings->entries.count = 0;
}

void landings_finish(struct landings *landings)
{
    free(landings->latest);
    ARRAY_FREE(landings->entries);
    ARRAY_FREE(landings->cells);
}

// Both rays count here. A cone of two zero headings takes in the whole cell.
static void add_within(struct sweep *sweep, const struct landings *landings, struct point2 from,
                       const struct cone *cone)
{
    for (uint32_t next = landings->latest[cone->edge / 3]; next != 0;) {
        const struct landing *landing = &landings->entries.items[next - 1];
        struct point2 heading = point2_sub(landing->at, from);
        if (cross(cone->right, heading) >= 0 && cross(heading, cone->left) >= 0) {
            ARRAY_PUSH(sweep->nodes, landing->node);
        }
        next = landing->earlier;
    }
}

void sweep_add_landings(struct sweep *sweep, const struct landings *landings, struct point2 from)
{
    if (landings->entries.count == 0) {
        return;
    }
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        add_within(sweep, landings, from, &(struct cone){.edge = 3 * sweep->home_cells.items[i]});
    }
    for (size_t i = 0; i < sweep->cones.count; i++) {
        add_within(sweep, landings, from, &sweep->cones.items[i]);
    }
}
