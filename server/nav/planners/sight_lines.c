#include "nav/planners/sight_lines.h"

static void add_sight(struct corner_search *search, uint32_t from, uint32_t to, int64_t cost)
{
    struct search_node *node_state = state_of(search, from);
    ARRAY_PUSH(search->sights, (struct search_sight){to, node_state->latest_sight, cost});
    node_state->latest_sight = (uint32_t)search->sights.count;
    if (node_state->closed) {
        frontier_offer_sight(search, from, ARRAY_LAST(search->sights));
    }
}

static bool is_tangent(const struct corner_search *search, uint32_t node, struct point2 heading)
{
    const struct corner *corner = corner_of(search, node);
    return !corner || corner_side(corner, heading) != SIDE_NONE;
}

void sight_lines_sweep(struct corner_search *search, struct place place)
{
    const struct corner_bake *bake = search->corners->bake;
    struct sweep *sweep = &search->sweep;
    sweep_run(sweep, &bake->navmesh, &bake->portals,
              (struct sweep_request){place, NO_CELL, .keep_cones = true});
    sweep_add_cell_points(sweep, &bake->entrances, xz_of(place.at));
    sweep_add_cell_points(sweep, &search->cell_points, xz_of(place.at));
    budget_spend(search->context->view.budget,
                 8 + (int64_t)(sweep->cones.count / 4 + sweep->nodes.count / 2));
    budget_spend_overhead(&search->context->budget, (int64_t)sweep->cones.count / 2);
}

// The cost from a new node to the goal through the static world, by the nodes that it sees.
static int64_t estimate_by_sight(struct corner_search *search, uint32_t node)
{
    struct point2 point = point_of(search, node);
    int64_t best = COST_INFINITE;
    for (size_t i = search->sweep.nodes.count; i-- > 0;) {
        uint32_t other = search->sweep.nodes.items[i];
        if (other == search->goal) {
            return straight_cost(search, node);
        }
        if (other < graph_of(search)->node_count &&
            is_tangent(search, other, point2_sub(point_of(search, other), point))) {
            int64_t cost = cost_between(point, point_of(search, other));
            if (cost + straight_cost(search, other) < best) {
                best = min_i64(best, cost + frontier_estimate(search, other, COST_INFINITE));
            }
        }
    }
    return best;
}

static bool are_tangent(const struct corner_search *search, uint32_t a, uint32_t b)
{
    struct point2 heading = point2_sub(point_of(search, b), point_of(search, a));
    return is_tangent(search, a, heading) && is_tangent(search, b, heading);
}

static void join(struct corner_search *search, uint32_t a, uint32_t b)
{
    int64_t cost = cost_between(point_of(search, a), point_of(search, b));
    add_sight(search, a, b, cost);
    add_sight(search, b, a, cost);
}

static bool are_joined(struct corner_search *search, uint32_t a, uint32_t b)
{
    uint32_t next = state_of(search, a)->latest_sight;
    while (next != 0 && search->sights.items[next - 1].to != b) {
        next = search->sights.items[next - 1].earlier;
        budget_spend_overhead(&search->context->budget, next % 16 == 0);
    }
    return next != 0;
}

// Joins a node to those of the `nearby` corners that are in the clutter, come before `end`, and are
// in its sight. No sweep finds them.
static void join_nearby(struct corner_search *search, uint32_t node, uint32_t end)
{
    struct terrain *terrain = search->context->view.terrain;
    for (size_t i = 0; i < search->nearby.count; i++) {
        uint32_t other = search->first_corner + search->nearby.items[i];
        budget_spend_overhead(&search->context->budget, i % 2 == 0);
        if (other < end && other != node && is_in_clutter(search, other) &&
            are_tangent(search, node, other) && !are_joined(search, node, other) &&
            terrain_sees(terrain, place_of(search, node), place_of(search, other))) {
            join(search, node, other);
        }
    }
    search->nearby.count = 0;
}

void sight_lines_join(struct corner_search *search, uint32_t node)
{
    struct place place = place_of(search, node);
    sight_lines_sweep(search, place);
    if (!search->exact && node != search->goal) {
        state_of(search, node)->estimate = estimate_by_sight(search, node);
    }
    for (size_t i = 0; i < search->sweep.nodes.count; i++) {
        uint32_t other = search->sweep.nodes.items[i];
        if (node == search->goal) {
            state_of(search, other)->estimate = straight_cost(search, other);
        }
        if (are_tangent(search, node, other)) {
            join(search, node, other);
        }
    }
    if (is_in_clutter(search, node)) {
        obstacle_corners_near(&search->obstacle_corners, &search->context->view, xz_of(place.at),
                              CLUTTER_REACH_MM, &search->nearby);
        join_nearby(search, node, node);
    } else {
        cell_points_add(&search->cell_points, &search->corners->bake->navmesh, place, node);
    }
}

void sight_lines_add_obstacle(struct corner_search *search, uint32_t from,
                              const struct obstacle_piece *piece)
{
    struct obstacle_corners *obstacle_corners = &search->obstacle_corners;
    size_t first = obstacle_corners->corners.count;
    obstacle_corners_add(obstacle_corners, &search->context->view, piece);
    frontier_reserve(search, search->first_corner + obstacle_corners->corners.count);
    for (size_t i = first; i < obstacle_corners->corners.count; i++) {
        sight_lines_join(search, search->first_corner + (uint32_t)i);
    }
    if (is_in_clutter(search, from)) {
        obstacle_corners_of(obstacle_corners, piece, &search->nearby);
        join_nearby(search, from, NO_NODE);
    }
}
