#include "nav/planners/search.h"

#include "nav/planners/clutter.h"
#include "nav/planners/sight_lines.h"

enum {
    // How many of the closed nodes that see a place are tried as a way to it.
    REACH_TRIES = 3,
    // A search is in clutter once it has met more corners of objects than this.
    CLUTTER_CORNERS = 256,
    // A pass that has offered fewer legs than this is cheap to repeat in clutter.
    FEW_OFFERS = 1024,
    // Where walls add less than this fraction to the straight line, that line is estimate enough.
    STRAIGHT_DIVISOR = 32,
};

static void close_node(struct corner_search *search, uint32_t node, struct search_offer way)
{
    frontier_close(search, node, way);
    if (search->is_in_clutter && node != search->goal && place_of(search, node).cell != NO_CELL) {
        clutter_offer_legs(search, node);
    }
}

static void restart(struct corner_search *search)
{
    const struct graph *graph = graph_of(search);
    uint32_t start = (uint32_t)graph->corner_count + search->corners->link_graph.start;
    search->visit++;
    search->sights.count = 0;
    search->offers.count = 0;
    search->heap.count = 0;
    depth_scan_reset(&search->scan, search->corners->bake->navmesh.parts, !search->is_first_pass);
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
    close_node(search, start, (struct search_offer){0, NO_NODE, NAV_NO_LINK});
}

void search_begin(struct corner_search *search, struct query_context *context,
                  const struct waypoint *goal, bool exact)
{
    uint32_t corner_count = (uint32_t)corners_of(context)->bake->graph.corner_count;
    search->context = context;
    search->corners = corners_of(context);
    search->exact = exact;
    search->is_first_pass = !exact;
    search->is_in_clutter = clutter_is_on_route(&context->view, &context->route);
    search->first_corner = corner_count + (uint32_t)corners_of(context)->link_graph.vertices.count;
    search->goal = corner_count + corners_of(context)->link_graph.goal;
    router_aim(&corners_of(context)->router, goal);
    restart(search);
}

// Returns true if a leg is clear. Otherwise the search learns of the piece that blocks it.
static bool check_leg(struct corner_search *search, uint32_t from, uint32_t to)
{
    struct world_view *view = &search->context->view;
    if (search->is_in_clutter) {
        return view_sees(view, place_of(search, from), place_of(search, to));
    }
    struct leg leg = leg_between(place_of(search, from), place_of(search, to).at);
    struct passage passage;
    if (!view_first_passage(view, &leg, &passage)) {
        return true;
    }
    depth_scan_begin(&search->scan, place_of(search, from));
    if (search->is_first_pass && !depth_scan_is_opaque(&search->scan, view, passage.piece)) {
        // The way through a buried part of the piece may need a bend that the first pass leaves
        // out.
        search->is_first_pass = false;
        restart(search);
        return false;
    }
    sight_lines_add_obstacle(search, passage.piece);
    if (search->obstacle_corners.corners.count > CLUTTER_CORNERS) {
        search->is_in_clutter = true;
        restart(search);
    }
    return false;
}

// In clutter, the corner of an object gets its own estimate only when a leg reaches it, so the keys
// of all legs to it may be too low. Returns true if that has sent this one back to the heap.
static bool is_put_off(struct corner_search *search, struct heap_item item)
{
    if (search->exact || item.id < search->first_corner) {
        return false;
    }
    struct search_offer way = search->offers.items[item.data];
    int64_t straight = straight_cost(search, way.parent);
    if (!state_of(search, item.id)->has_own_estimate &&
        state_of(search, way.parent)->estimate > straight + straight / STRAIGHT_DIVISOR) {
        sight_lines_estimate(search, item.id);
    }
    int64_t ceiling =
        state_of(search, way.parent)->estimate + way.cost - state_of(search, way.parent)->cost;
    int64_t key = frontier_key(search, way.cost, frontier_estimate(search, item.id, ceiling));
    if (key <= item.key || search->heap.count == 0 || key <= search->heap.items[0].key) {
        return false;
    }
    heap_push(&search->heap, (struct heap_item){key, item.id, item.data});
    return true;
}

// Starts another pass once the heap is empty, if that could tell more.
static enum search_state end_pass(struct corner_search *search)
{
    // The start is then shut in, and scans tell how far its ground extends.
    bool needs_bounds = !search->exact && !search->is_in_clutter &&
                        !search->context->terrain->is_flat && search->offers.count < FEW_OFFERS;
    if (!search->is_first_pass && !needs_bounds) {
        return SEARCH_EXHAUSTED;
    }
    search->is_first_pass = false;
    search->is_in_clutter = search->is_in_clutter || needs_bounds;
    restart(search);
    return SEARCH_RUNNING;
}

enum search_state search_step(struct corner_search *search, int64_t known_cost)
{
    struct world_view *view = &search->context->view;
    if (search->heap.count == 0) {
        return end_pass(search);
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
    if (way.link == NAV_NO_LINK && !check_leg(search, way.parent, item.id)) {
        return SEARCH_RUNNING;
    }
    if (search->is_in_clutter && is_put_off(search, item)) {
        return SEARCH_RUNNING;
    }
    close_node(search, item.id, way);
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
    if (search->is_in_clutter) {
        clutter_look_round(search, place);
    } else {
        sight_lines_sweep(search, place, NULL);
    }
    const index_array *nodes = search->is_in_clutter ? &search->in_sight : &search->sweep.nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        uint32_t node = nodes->items[i];
        if (!state_of(search, node)->closed) {
            continue;
        }
        if (view_sees(&context->view, place_of(search, node), place)) {
            return true;
        }
        // The objects between them may be ones that the search never had cause to go round.
        if (!search->is_in_clutter && tries++ < REACH_TRIES) {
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

struct bounds search_reached_bounds(const struct corner_search *search)
{
    return search->is_in_clutter ? search->scan.covered : BOUNDS_EVERYWHERE;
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
    ARRAY_FREE(search->in_sight);
    depth_scan_finish(&search->scan);
}
