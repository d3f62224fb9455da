#include "nav/navmesh/sweep.h"

static void open_home_cell(struct sweep *sweep, const struct navmesh *navmesh, uint32_t cell,
                           struct point2 origin)
{
    for (uint32_t edge = 3 * cell; edge < 3 * cell + 3; edge++) {
        struct wall side = navmesh_wall(navmesh, edge);
        uint32_t corner = navmesh_origin(navmesh, edge)->corner;
        if (corner != NO_NODE && !point2_equal(side.from, origin)) {
            ARRAY_PUSH(sweep->nodes, corner);
        }
        if (navmesh->edges[edge].twin != NO_EDGE && turn(side.from, side.to, origin) > 0) {
            struct cone cone = {
                .right = point2_sub(side.from, origin),
                .left = point2_sub(side.to, origin),
                .edge = navmesh->edges[edge].twin,
                .left_included = navmesh_origin(navmesh, edge_next(edge))->wall_in == NO_EDGE,
            };
            ARRAY_PUSH(sweep->pending, cone);
        }
    }
}

// Follows a cone, and at each split its right part, until a wall ends it.
static void follow(struct sweep *sweep, const struct portals *portals,
                   const struct sweep_request *request, struct cone cone)
{
    struct point2 origin = xz_of(request->from.at);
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

void sweep_run(struct sweep *sweep, const struct navmesh *navmesh, const struct portals *portals,
               struct sweep_request request)
{
    sweep->nodes.count = 0;
    sweep->cones.count = 0;
    navmesh_cells_at(navmesh, request.from, &sweep->home_cells);
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        open_home_cell(sweep, navmesh, sweep->home_cells.items[i], xz_of(request.from.at));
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

void cell_points_add(struct cell_points *cell_points, const struct navmesh *navmesh,
                     struct place place, uint32_t node)
{
    if (!cell_points->latest) {
        cell_points->latest = memory_alloc(navmesh->cell_count, sizeof *cell_points->latest);
    }
    navmesh_cells_at(navmesh, place, &cell_points->cells);
    for (size_t i = 0; i < cell_points->cells.count; i++) {
        uint32_t cell = cell_points->cells.items[i];
        struct cell_point cell_point = {xz_of(place.at), node, cell, cell_points->latest[cell]};
        ARRAY_PUSH(cell_points->entries, cell_point);
        cell_points->latest[cell] = (uint32_t)cell_points->entries.count;
    }
}

void cell_points_clear(struct cell_points *cell_points)
{
    for (size_t i = 0; i < cell_points->entries.count; i++) {
        cell_points->latest[cell_points->entries.items[i].cell] = 0;
    }
    cell_points->entries.count = 0;
}

void cell_points_finish(struct cell_points *cell_points)
{
    free(cell_points->latest);
    ARRAY_FREE(cell_points->entries);
    ARRAY_FREE(cell_points->cells);
}

// Both rays count here. A cone of two zero headings takes in the whole cell.
static void add_within(struct sweep *sweep, const struct cell_points *cell_points,
                       struct point2 from, const struct cone *cone)
{
    for (uint32_t next = cell_points->latest[cone->edge / 3]; next != 0;) {
        const struct cell_point *cell_point = &cell_points->entries.items[next - 1];
        struct point2 heading = point2_sub(cell_point->at, from);
        if (cross(cone->right, heading) >= 0 && cross(heading, cone->left) >= 0) {
            ARRAY_PUSH(sweep->nodes, cell_point->node);
        }
        next = cell_point->earlier;
    }
}

void sweep_add_cell_points(struct sweep *sweep, const struct cell_points *cell_points,
                           struct point2 from)
{
    if (cell_points->entries.count == 0) {
        return;
    }
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        add_within(sweep, cell_points, from,
                   &(struct cone){.edge = 3 * sweep->home_cells.items[i]});
    }
    for (size_t i = 0; i < sweep->cones.count; i++) {
        add_within(sweep, cell_points, from, &sweep->cones.items[i]);
    }
}
