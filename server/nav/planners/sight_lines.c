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

void sight_lines_sweep(struct corner_search *search, struct place place,
                       bool (*wants)(const void *search, const struct cone *cone))
{
    const struct corner_bake *bake = search->corners->bake;
    struct sweep *sweep = &search->sweep;
    sweep_run(sweep, &bake->navmesh, &bake->portals,
              (struct sweep_request){place, NO_CELL, .keep_cones = true, .wants = wants,
                                     .context = search});
    sweep_add_cell_points(sweep, &bake->entrances, xz_of(place.at));
    sweep_add_cell_points(sweep, &search->cell_points, xz_of(place.at));
    budget_spend(search->context->view.budget,
                 (wants ? 2 : 8) + (int64_t)(sweep->cones.count / 4 + sweep->nodes.count / 2));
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

static void join(struct corner_search *search, uint32_t a, uint32_t b)
{
    int64_t cost = cost_between(point_of(search, a), point_of(search, b));
    add_sight(search, a, b, cost);
    add_sight(search, b, a, cost);
}

void sight_lines_estimate(struct corner_search *search, uint32_t node)
{
    const struct corner_bake *bake = search->corners->bake;
    struct place place = place_of(search, node);
    struct place goal = place_of(search, search->goal);
    struct sweep *sweep = &search->sweep;
    state_of(search, node)->has_own_estimate = true;
    if (goal.cell != NO_CELL && terrain_sees(search->context->terrain, place, goal)) {
        return;
    }
    bool has_entrances = bake->entrances.entries.count > 0;
    sweep_run(sweep, &bake->navmesh, &bake->portals,
              (struct sweep_request){place, goal.cell, .keep_cones = has_entrances});
    sweep_add_cell_points(sweep, &bake->entrances, xz_of(place.at));
    budget_spend(search->context->view.budget, 8 + 2 * (int64_t)sweep->nodes.count);
    state_of(search, node)->estimate = estimate_by_sight(search, node);
}

void sight_lines_join(struct corner_search *search, uint32_t node)
{
    sight_lines_sweep(search, place_of(search, node), NULL);
    if (!search->exact && node != search->goal) {
        state_of(search, node)->estimate = estimate_by_sight(search, node);
    }
    for (size_t i = 0; i < search->sweep.nodes.count; i++) {
        uint32_t other = search->sweep.nodes.items[i];
        if (node == search->goal) {
            state_of(search, other)->estimate = straight_cost(search, other);
        }
        if (!search->is_in_clutter && are_tangent(search, node, other)) {
            join(search, node, other);
        }
    }
    cell_points_add(&search->cell_points, &search->corners->bake->navmesh, place_of(search, node),
                    node);
}

void sight_lines_add_obstacle(struct corner_search *search, const struct obstacle_piece *piece)
{
    struct obstacle_corners *obstacle_corners = &search->obstacle_corners;
    size_t first = obstacle_corners->corners.count;
    obstacle_corners_add(obstacle_corners, &search->context->view, piece);
    frontier_reserve(search, search->first_corner + obstacle_corners->corners.count);
    for (size_t i = first; i < obstacle_corners->corners.count; i++) {
        sight_lines_join(search, search->first_corner + (uint32_t)i);
    }
}
