#include "nav/planners/clutter.h"

#include "nav/planners/sight_lines.h"

enum {
    // A route is in clutter if it passes through this many pieces, and they are on average no
    // farther apart than this.
    ROUTE_PIECES = 12,
    ROUTE_SPACING_MM = 7000,
};

bool clutter_is_on_route(struct world_view *view, const waypoint_array *route)
{
    int64_t count = 0;
    for (size_t i = 1; i < route->count; i++) {
        struct leg leg = leg_between(route->items[i - 1].place, route->items[i].place.at);
        if (route->items[i].link != NAV_NO_LINK) {
            continue;
        }
        view_gather(view, (struct point2[2]){xz_of(leg.from), xz_of(leg.to)}, 2, &view->found);
        for (size_t j = 0; j < view->found.count; j++) {
            struct passage passage;
            count += view_passage(view, &leg, view->found.items[j], &passage);
        }
    }
    return count >= ROUTE_PIECES && count * ROUTE_SPACING_MM * COST_PER_MM >= waypoints_cost(route);
}

static int64_t cell_depth_mm(const struct corner_search *search, uint32_t cell)
{
    const struct navmesh_edge *edges = navmesh_cell(&search->corners->bake->navmesh, cell);
    int64_t depth_mm = 0;
    for (int i = 0; i < 3; i++) {
        depth_mm = max_i64(depth_mm, depth_scan_depth_mm(&search->scan, edges[i].from));
    }
    return depth_mm;
}

// Tells the scan how far the sweep got. A cone often crosses many cells before it is split.
static void add_ground(struct corner_search *search)
{
    const struct sweep *sweep = &search->sweep;
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        depth_scan_add_ground(&search->scan, NULL,
                              cell_depth_mm(search, sweep->home_cells.items[i]));
    }
    const struct cone *cones = sweep->cones.items;
    for (size_t first = 0, end = 0; first < sweep->cones.count; first = end) {
        struct heading_range headings = {cones[first].right, cones[first].left};
        while (end < sweep->cones.count && point2_equal(cones[end].right, headings.right) &&
               point2_equal(cones[end].left, headings.left)) {
            end++;
        }
        // Depth grows along each line of the cone, so it is greatest in the last cell.
        depth_scan_add_ground(&search->scan, &headings,
                              cell_depth_mm(search, cones[end - 1].edge / 3));
    }
}

static bool wants_cone(const void *context, const struct cone *cone)
{
    const struct corner_search *search = context;
    struct wall portal = navmesh_wall(&search->corners->bake->navmesh, cone->edge);
    return depth_scan_looks_past(&search->scan, &(struct heading_range){cone->right, cone->left},
                                 portal.from, portal.to);
}

// A piece that blocks only a part of its outline also has corners on its sides.
static void add_reach_ends(struct corner_search *search)
{
    const piece_list *pieces = &search->scan.seen_through;
    for (size_t i = 0; i < pieces->count; i++) {
        if (i > 0 && pieces->items[i] == pieces->items[i - 1]) {
            continue;
        }
        struct corner_range range = obstacle_corners_on_sides(
            &search->obstacle_corners, &search->context->view, pieces->items[i]);
        for (uint32_t corner = range.first; corner < range.end; corner++) {
            uint32_t node = search->first_corner + corner;
            if (depth_scan_may_see(&search->scan, point_of(search, node))) {
                ARRAY_PUSH(search->in_sight, node);
            }
        }
    }
}

// Adds to `in_sight` the nodes that the scan's stage may see.
static void run_stage(struct corner_search *search, struct place place)
{
    struct world_view *view = &search->context->view;
    const struct sweep *sweep = &search->sweep;
    struct depth_scan *scan = &search->scan;
    sight_lines_sweep(search, place, wants_cone);
    add_ground(search);
    depth_scan_run_stage(scan, view);
    for (size_t i = 0; i < sweep->nodes.count; i++) {
        if (depth_scan_may_see(scan, point_of(search, sweep->nodes.items[i]))) {
            ARRAY_PUSH(search->in_sight, sweep->nodes.items[i]);
        }
    }
    for (size_t i = 0; i < scan->tangents.count; i++) {
        struct scan_tangent tangent = scan->tangents.items[i];
        struct corner_range range =
            obstacle_corners_at(&search->obstacle_corners, view, tangent.piece, tangent.index);
        for (uint32_t corner = range.first; corner < range.end; corner++) {
            ARRAY_PUSH(search->in_sight, search->first_corner + corner);
        }
    }
    add_reach_ends(search);
}

static void run_scan(struct corner_search *search, struct place place)
{
    search->in_sight.count = 0;
    while (depth_scan_next_stage(&search->scan)) {
        run_stage(search, place);
    }
    frontier_reserve(search, search->first_corner + search->obstacle_corners.corners.count);
}

// Asks the scan for the headings in which a path may leave a node.
static void want_onward_headings(struct corner_search *search, uint32_t node)
{
    struct depth_scan *scan = &search->scan;
    const struct corner *corner = corner_of(search, node);
    if (!corner) {
        depth_scan_want(scan, NULL);
        return;
    }
    struct heading_range on_right = {point2_sub(corner->after, corner->at),
                                     point2_sub(corner->at, corner->before)};
    struct heading_range on_left = {point2_sub(corner->at, corner->after),
                                    point2_sub(corner->before, corner->at)};
    struct point2 heading;
    enum side solid = frontier_bend(search, node, &heading);
    if (solid != SIDE_LEFT) {
        on_right.left = solid == SIDE_RIGHT ? heading : on_right.left;
        depth_scan_want(scan, &on_right);
    }
    if (solid != SIDE_RIGHT) {
        on_left.right = solid == SIDE_LEFT ? heading : on_left.right;
        depth_scan_want(scan, &on_left);
    }
}

void clutter_look_onward(struct corner_search *search, uint32_t node)
{
    depth_scan_begin(&search->scan, place_of(search, node));
    want_onward_headings(search, node);
    run_scan(search, place_of(search, node));
}

void clutter_offer_legs(struct corner_search *search, uint32_t node)
{
    struct point2 point = point_of(search, node);
    clutter_look_onward(search, node);
    state_of(search, node)->allows_slack = search->scan.has_seen_through;
    for (size_t i = 0; i < search->in_sight.count; i++) {
        uint32_t other = search->in_sight.items[i];
        if (other != node && are_tangent(search, node, other)) {
            int64_t cost = cost_between(point, point_of(search, other));
            frontier_offer_sight(search, node, (struct search_sight){.to = other, .cost = cost});
        }
    }
}

void clutter_look_round(struct corner_search *search, struct place place)
{
    depth_scan_begin(&search->scan, place);
    depth_scan_want(&search->scan, NULL);
    run_scan(search, place);
}
