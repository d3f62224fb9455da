#include "nav/planners/search.h"

#include "nav/planners/sight_lines.h"

enum {
    // How many of the closed nodes that see a place are tried as a way to it.
    REACH_TRIES = 3
};

static void restart(struct corner_search *search)
{
    const struct graph *graph = graph_of(search);
    uint32_t start = (uint32_t)graph->corner_count + search->corners->link_graph.start;
    search->visit++;
    search->sights.count = 0;
    search->offers.count = 0;
    search->heap.count = 0;
    search->nearby.count = 0;
    cell_points_clear(&search->cell_points);
    obstacle_corners_clear(&search->obstacle_corners);
    frontier_reserve(search, search->first_corner);
    // The goal goes first, since the others take their estimates from it, and the start last.
    for (uint32_t node = search->goal; node <= search->first_corner; node++) {
        uint32_t next = node < search->first_corner ? node : start;
        if (place_of(search, next).cell != NO_CELL) {
            sight_lines_join(search, next);
        }
    }
    if (frontier_estimate(search, start, COST_INFINITE) == COST_INFINITE) {
        state_of(search, start)->estimate = straight_cost(search, start);
    }
    frontier_close(search, start, (struct search_offer){0, NO_NODE, NAV_NO_LINK});
}

void search_begin(struct corner_search *search, struct query_context *context,
                  const struct waypoint *goal, bool exact)
{
    uint32_t corner_count = (uint32_t)corners_of(context)->bake->graph.corner_count;
    search->context = context;
    search->corners = corners_of(context);
    search->exact = exact;
    search->is_first_pass = !exact;
    search->first_corner = corner_count + (uint32_t)corners_of(context)->link_graph.vertices.count;
    search->goal = corner_count + corners_of(context)->link_graph.goal;
    router_aim(&corners_of(context)->router, goal);
    restart(search);
}

// In clutter most long legs are blocked at once, so what is near their start is looked at first.
static const struct obstacle_piece *find_blocker(struct corner_search *search, uint32_t from,
                                                 uint32_t to)
{
    struct world_view *view = &search->context->view;
    struct leg leg = leg_between(place_of(search, from), place_of(search, to).at);
    struct point2 start = xz_of(leg.from);
    int64_t length_mm = fixed_sqrt(distance_squared(start, xz_of(leg.to)));
    struct passage passage;
    if (is_in_clutter(search, from) && length_mm > 4 * (int64_t)CLUTTER_REACH_MM) {
        struct point2 near = point2_between(start, xz_of(leg.to), CLUTTER_REACH_MM, length_mm);
        view_gather(view, (struct point2[2]){start, near}, 2, &view->found);
        if (view_first_of(view, &leg, &view->found, &passage)) {
            return passage.piece;
        }
    }
    return view_first_passage(view, &leg, &passage) ? passage.piece : NULL;
}

enum search_state search_step(struct corner_search *search, int64_t known_cost)
{
    struct world_view *view = &search->context->view;
    if (search->heap.count == 0) {
        if (!search->is_first_pass) {
            return SEARCH_EXHAUSTED;
        }
        search->is_first_pass = false;
        restart(search);
        return SEARCH_RUNNING;
    }
    struct heap_item item = heap_pop(&search->heap);
    struct search_offer way = search->offers.items[item.data];
    budget_spend(view->budget, 1);
    if (item.key > known_cost && known_cost < COST_INFINITE) {
        return SEARCH_OUTDONE;
    }
    if (is_settled(search, item.id, way.cost)) {
        return SEARCH_RUNNING;
    }
    const struct obstacle_piece *blocker =
        way.link == NAV_NO_LINK ? find_blocker(search, way.parent, item.id) : NULL;
    if (blocker) {
        sight_lines_add_obstacle(search, way.parent, blocker);
        return SEARCH_RUNNING;
    }
    frontier_close(search, item.id, way);
    return item.id == search->goal ? SEARCH_FOUND : SEARCH_RUNNING;
}

void search_read(struct corner_search *search, waypoint_array *walk)
{
    walk->count = 0;
    for (uint32_t node = search->goal; node != NO_NODE; node = search->states.items[node].parent) {
        const struct search_node *node_state = &search->states.items[node];
        struct waypoint waypoint = {.place = place_of(search, node), .link = node_state->link};
        const struct corner *corner = corner_of(search, node);
        if (corner) {
            struct point2 in = point2_sub(corner->at, point_of(search, node_state->parent));
            struct point2 out = point2_sub(waypoint_xz(&ARRAY_LAST(*walk)), corner->at);
            enum side solid = corner_side(corner, in);
            waypoint.solid = solid == corner_side(corner, out) ? solid : SIDE_NONE;
        }
        ARRAY_PUSH(*walk, waypoint);
    }
    waypoints_reverse(walk, 0);
}

bool search_reached_vertex(struct corner_search *search, uint32_t vertex)
{
    return state_of(search, (uint32_t)graph_of(search)->corner_count + vertex)->closed;
}

bool search_reaches(struct corner_search *search, struct place place)
{
    struct query_context *context = search->context;
    int tries = 0;
    sight_lines_sweep(search, place);
    for (size_t i = 0; i < search->sweep.nodes.count; i++) {
        uint32_t node = search->sweep.nodes.items[i];
        if (!state_of(search, node)->closed) {
            continue;
        }
        if (view_sees(&context->view, place_of(search, node), place)) {
            return true;
        }
        // The objects between them may be ones that the search never had cause to go round.
        if (tries++ < REACH_TRIES) {
            context->route.count = 0;
            ARRAY_PUSH(context->route, waypoint_on_ground(place_of(search, node)));
            ARRAY_PUSH(context->route, waypoint_on_ground(place));
            if (context_detour(context) <= DETOUR_FOUND) {
                return true;
            }
        }
    }
    return false;
}

void search_finish(struct corner_search *search)
{
    ARRAY_FREE(search->states);
    ARRAY_FREE(search->sights);
    ARRAY_FREE(search->offers);
    ARRAY_FREE(search->heap);
    sweep_finish(&search->sweep);
    cell_points_finish(&search->cell_points);
    obstacle_corners_finish(&search->obstacle_corners);
    ARRAY_FREE(search->nearby);
}
