#include "nav/navmesh/sweep.h"

static bool is_wanted(const struct sweep_request *request, const struct cone *cone)
{
    return !request->wants || cone->edge == NO_EDGE || request->wants(request->context, cone);
}

static void open_home_cell(struct sweep *sweep, const struct navmesh *navmesh,
                           const struct portals *portals, uint32_t cell, struct point2 origin)
{
    const uint32_t *nodes = portals->nodes.items;
    for (uint32_t edge = 3 * cell; edge < 3 * cell + 3; edge++) {
        const struct navmesh_edge *side = &navmesh->edges[edge];
        const struct navmesh_edge *next = &navmesh->edges[edge_next(edge)];
        if (nodes[side->vertex] < OPEN_VERTEX && !point2_equal(side->from, origin)) {
            ARRAY_PUSH(sweep->nodes, nodes[side->vertex]);
        }
        if (side->twin != NO_EDGE && turn(side->from, next->from, origin) > 0) {
            struct cone cone = {
                .right = point2_sub(side->from, origin),
                .left = point2_sub(next->from, origin),
                .edge = side->twin,
                .left_included = nodes[next->vertex] == OPEN_VERTEX,
            };
            ARRAY_PUSH(sweep->pending, cone);
        }
    }
}

static bool is_same_ray(struct point2 a, struct point2 b)
{
    return cross(a, b) == 0 && dot(a, b) > 0;
}

// Two cones that an open vertex has split meet again in the cell behind it, and leave that by the
// same edge. The one on the right gets there first, and waits. Returns true if the cone must wait.
static bool wait_or_merge(struct sweep *sweep, const struct navmesh *navmesh, uint32_t entered,
                          struct point2 origin, struct cone *cone)
{
    if (cone->edge == NO_EDGE) {
        return false;
    }
    if (sweep->waiting.count > 0 && ARRAY_LAST(sweep->waiting).edge == cone->edge &&
        is_same_ray(ARRAY_LAST(sweep->waiting).left, cone->right)) {
        cone->right = sweep->waiting.items[--sweep->waiting.count].right;
        return false;
    }
    struct point2 left_end = point2_sub(navmesh->edges[entered].from, origin);
    bool waits = cone->left_included && cone->edge == navmesh->edges[edge_next(entered)].twin &&
                 point2_equal(cone->left, left_end) && sweep->pending.count > 0 &&
                 is_same_ray(cone->left, ARRAY_LAST(sweep->pending).right);
    if (waits) {
        ARRAY_PUSH(sweep->waiting, *cone);
    }
    return waits;
}

// Follows a cone, and at each split its right part, until a wall ends it.
static void follow(struct sweep *sweep, const struct navmesh *navmesh,
                   const struct portals *portals, const struct sweep_request *request,
                   struct cone cone)
{
    struct point2 origin = xz_of(request->from.at);
    bool everywhere = request->towards_cell == NO_CELL;
    uint32_t wanted_rank = everywhere ? 0 : portals->cells.items[request->towards_cell].rank;
    while (cone.edge != NO_EDGE) {
        uint32_t cell = cone.edge / 3;
        uint32_t side = cone.edge % 3;
        struct portal_cell portal = portals->cells.items[cell];
        bool is_astray = (portal.way_out == side) & (wanted_rank - portal.rank >= portal.span);
        if ((is_astray & !everywhere) | (portal.closed >> side & 1)) {
            return;
        }
        if (request->stops && request->stops[cell] < request->stops[cell + 1]) {
            ARRAY_PUSH(sweep->stopped, cone);
            return;
        }
        if (request->keep_cones) {
            ARRAY_PUSH(sweep->cones, cone);
        }
        // The cell's other two edges meet at its apex.
        const struct navmesh_edge *right = navmesh_cell(navmesh, cell) + (side == 2 ? 0 : side + 1);
        const struct navmesh_edge *left = navmesh_cell(navmesh, cell) + (side == 0 ? 2 : side - 1);
        struct point2 apex = point2_sub(left->from, origin);
        int64_t past_right = cross(cone.right, apex);
        int64_t short_of_left = cross(apex, cone.left);
        if (past_right <= 0 || short_of_left + cone.left_included <= 0) {
            uint32_t entered = cone.edge;
            cone.edge = past_right <= 0 ? left->twin : right->twin;
            if (portals->merges_cones && wait_or_merge(sweep, navmesh, entered, origin, &cone)) {
                return;
            }
            continue;
        }
        uint32_t node = portals->nodes.items[left->vertex];
        if (node < OPEN_VERTEX) {
            ARRAY_PUSH(sweep->nodes, node);
        }
        if (left->twin != NO_EDGE && short_of_left > 0) {
            struct cone rest = {apex, cone.left, left->twin, cone.left_included};
            ARRAY_PUSH(sweep->pending, rest);
        }
        cone = (struct cone){cone.right, apex, right->twin, node == OPEN_VERTEX};
    }
}

void sweep_run(struct sweep *sweep, const struct navmesh *navmesh, const struct portals *portals,
               struct sweep_request request)
{
    sweep->nodes.count = 0;
    sweep->cones.count = 0;
    sweep->stopped.count = 0;
    if (request.from_one_cell) {
        sweep->home_cells.count = 0;
        ARRAY_PUSH(sweep->home_cells, request.from.cell);
    } else {
        navmesh_cells_at(navmesh, request.from, &sweep->home_cells);
    }
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        open_home_cell(sweep, navmesh, portals, sweep->home_cells.items[i], xz_of(request.from.at));
    }
    // A cone that waits in vain goes on by itself in the end.
    while (sweep->pending.count + sweep->waiting.count > 0) {
        cone_array *cones = sweep->pending.count > 0 ? &sweep->pending : &sweep->waiting;
        struct cone cone = cones->items[--cones->count];
        if (is_wanted(&request, &cone)) {
            follow(sweep, navmesh, portals, &request, cone);
        }
    }
}

void sweep_finish(struct sweep *sweep)
{
    ARRAY_FREE(sweep->nodes);
    ARRAY_FREE(sweep->home_cells);
    ARRAY_FREE(sweep->cones);
    ARRAY_FREE(sweep->stopped);
    ARRAY_FREE(sweep->pending);
    ARRAY_FREE(sweep->waiting);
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
