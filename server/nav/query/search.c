#include "nav/query/search.h"

enum {
    // Unless it is exact, the search adds this fraction to its estimates, and may be that far out.
    WEIGHT_DIVISOR = 20,
    // How many of the closed nodes that see a place are tried as a way to it.
    REACH_TRIES = 3,
};

static const struct graph *graph_of(const struct search *search)
{
    return &search->setting->atlas->graph;
}

static struct search_mark *mark_of(struct search *search, uint32_t node)
{
    struct search_mark *mark = &search->marks.items[node];
    if (mark->visit != search->visit) {
        *mark = (struct search_mark){.visit = search->visit, .estimate = -1};
    }
    return mark;
}

// NULL for a vertex of the deck.
static inline const struct corner *corner_of(const struct search *search, uint32_t node)
{
    if (node < graph_of(search)->corner_count) {
        return &graph_of(search)->nodes.items[node].corner;
    }
    return node < search->first_corner
               ? NULL
               : &search->meeting.corners.items[node - search->first_corner].corner;
}

static const struct deck_vertex *vertex_of(const struct search *search, uint32_t node)
{
    return &search->setting->deck.vertices.items[node - graph_of(search)->corner_count];
}

static inline struct place place_of(const struct search *search, uint32_t node)
{
    if (node < graph_of(search)->corner_count) {
        return graph_place(graph_of(search), node);
    }
    return node < search->first_corner
               ? vertex_of(search, node)->node.place
               : search->meeting.corners.items[node - search->first_corner].place;
}

static inline struct point2 point_of(const struct search *search, uint32_t node)
{
    const struct corner *corner = corner_of(search, node);
    return corner ? corner->at : plan_of(vertex_of(search, node)->node.at);
}

static int64_t straight_cost(const struct search *search, uint32_t node)
{
    return cost_between(point_of(search, node), search->setting->router.goal);
}

// `ceiling` is the estimate by way of a neighbour, which caps one that is too high.
static int64_t estimate_of(struct search *search, uint32_t node, int64_t ceiling)
{
    struct search_mark *mark = mark_of(search, node);
    if (mark->estimate < 0) {
        bool is_baked = node < graph_of(search)->node_count && !search->exact;
        mark->estimate = is_baked ? router_estimate(&search->setting->router, node)
                                  : straight_cost(search, node);
        search->setting->view.ticks += 2;
    }
    mark->estimate = min_i64(mark->estimate, ceiling);
    return mark->estimate;
}

static void offer(struct search *search, uint32_t from, uint32_t to, int64_t cost, uint32_t link)
{
    if (mark_of(search, to)->closed) {
        return;
    }
    const struct search_mark *parent = &search->marks.items[from];
    int64_t estimate = estimate_of(search, to, min_i64(parent->estimate + cost, COST_INFINITE));
    int64_t key = parent->cost + cost + estimate + (search->exact ? 0 : estimate / WEIGHT_DIVISOR);
    heap_push(&search->heap, (struct heap_item){key, to, (uint32_t)search->offers.count});
    ARRAY_PUSH(search->offers, (struct search_offer){parent->cost + cost, from, link});
    search->setting->view.ticks++;
}

// Where the solid lies that the way to a closed node has come up to, if later legs must bend there.
static enum side bend_at(const struct search *search, uint32_t node, struct point2 *heading)
{
    const struct corner *corner = corner_of(search, node);
    *heading = (struct point2){0, 0};
    if (!corner || !search->taut_only) {
        return SIDE_NONE;
    }
    *heading = point2_sub(corner->at, point_of(search, search->marks.items[node].parent));
    return heading->x == 0 && heading->z == 0 ? SIDE_NONE : corner_side(corner, *heading);
}

static void offer_sight(struct search *search, uint32_t from, struct search_sight sight)
{
    struct point2 heading;
    enum side solid = bend_at(search, from, &heading);
    struct point2 onward = point2_sub(point_of(search, sight.to), point_of(search, from));
    if (solid == SIDE_NONE || (solid * cross(heading, onward) >= 0 &&
                               corner_side(corner_of(search, from), onward) == solid)) {
        offer(search, from, sight.to, sight.cost, NAV_NO_LINK);
    }
}

static void add_sight(struct search *search, uint32_t from, uint32_t to, int64_t cost)
{
    struct search_mark *mark = mark_of(search, from);
    ARRAY_PUSH(search->sights, (struct search_sight){to, mark->latest_sight, cost});
    mark->latest_sight = (uint32_t)search->sights.count;
    if (mark->closed) {
        offer_sight(search, from, ARRAY_LAST(search->sights));
    }
}

static bool is_tangent(const struct search *search, uint32_t node, struct point2 heading)
{
    const struct corner *corner = corner_of(search, node);
    return !corner || corner_side(corner, heading) != SIDE_NONE;
}

static void look_from(struct search *search, struct place place)
{
    const struct atlas *atlas = search->setting->atlas;
    struct sweep *sweep = &search->sweep;
    sweep_run(sweep, &atlas->ground, &atlas->portals, (struct sweep_request){place, NO_CELL, true});
    sweep_add_landings(sweep, &atlas->entrances, plan_of(place.at));
    sweep_add_landings(sweep, &search->landings, plan_of(place.at));
    search->setting->view.ticks += 8 + (int64_t)(sweep->cones.count / 4 + sweep->nodes.count / 2);
}

// The cost from a new node to the goal through the fixed world, by the nodes that it sees.
static int64_t estimate_by_sight(struct search *search, uint32_t node)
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
                best = min_i64(best, cost + estimate_of(search, other, COST_INFINITE));
            }
        }
    }
    return best;
}

// Joins a node on the ground, which the graph does not have, to all that it sees.
static void join_by_sight(struct search *search, uint32_t node)
{
    struct place place = place_of(search, node);
    look_from(search, place);
    if (!search->exact && node != search->goal) {
        mark_of(search, node)->estimate = estimate_by_sight(search, node);
    }
    for (size_t i = 0; i < search->sweep.nodes.count; i++) {
        uint32_t other = search->sweep.nodes.items[i];
        struct point2 point = point_of(search, other);
        struct point2 heading = point2_sub(point, plan_of(place.at));
        if (node == search->goal) {
            mark_of(search, other)->estimate = straight_cost(search, other);
        }
        if (is_tangent(search, node, heading) && is_tangent(search, other, heading)) {
            int64_t cost = cost_between(plan_of(place.at), point);
            add_sight(search, node, other, cost);
            add_sight(search, other, node, cost);
        }
    }
    landings_add(&search->landings, &search->setting->atlas->ground, place, node);
}

static void reserve_marks(struct search *search, size_t count)
{
    ARRAY_RESERVE(search->marks, count);
    for (; search->marks.count < count; search->marks.count++) {
        search->marks.items[search->marks.count].visit = 0;
    }
}

// Adds the corners of the pieces that a blocked leg brings into the search.
static void meet(struct search *search, const struct piece *piece)
{
    struct meeting *meeting = &search->meeting;
    size_t first = meeting->corners.count;
    meeting_add(meeting, &search->setting->view, piece);
    reserve_marks(search, search->first_corner + meeting->corners.count);
    for (size_t i = first; i < meeting->corners.count; i++) {
        join_by_sight(search, search->first_corner + (uint32_t)i);
    }
}

static void offer_baked_edges(struct search *search, uint32_t index)
{
    const struct graph *graph = graph_of(search);
    const struct graph_node *node = &graph->nodes.items[index];
    struct point2 heading;
    enum side solid = bend_at(search, index, &heading);
    uint32_t end = solid == SIDE_RIGHT ? node->split : node[1].first;
    for (uint32_t i = solid == SIDE_LEFT ? node->split : node->first; i < end; i++) {
        struct graph_edge edge = graph->edges.items[i];
        struct point2 onward = point2_sub(graph->nodes.items[edge.to].corner.at, node->corner.at);
        if (solid * cross(heading, onward) < 0) {
            break;
        }
        if (edge.link == NAV_NO_LINK) {
            offer(search, index, edge.to, edge.cost, NAV_NO_LINK);
        }
    }
}

static void offer_deck_edges(struct search *search, uint32_t node)
{
    const struct deck *deck = &search->setting->deck;
    for (uint32_t i = vertex_of(search, node)->first_edge; i != NO_DECK_EDGE;
         i = deck->edges.items[i].next) {
        const struct deck_edge *edge = &deck->edges.items[i];
        uint32_t to = (uint32_t)graph_of(search)->corner_count + edge->to;
        // As in the graph, the ground wins a tie.
        int64_t cost = cost_between(point_of(search, node), point_of(search, to)) + 1;
        offer(search, node, to, cost, edge->link);
    }
}

static void close_node(struct search *search, uint32_t node, struct search_offer way)
{
    struct search_mark *mark = mark_of(search, node);
    mark->closed = true;
    mark->cost = way.cost;
    mark->parent = way.parent;
    mark->link = way.link;
    for (uint32_t i = mark->latest_sight; i != 0; i = search->sights.items[i - 1].earlier) {
        offer_sight(search, node, search->sights.items[i - 1]);
    }
    if (node < graph_of(search)->node_count) {
        offer_baked_edges(search, node);
    }
    if (!corner_of(search, node)) {
        offer_deck_edges(search, node);
    }
}

static void restart(struct search *search)
{
    const struct graph *graph = graph_of(search);
    uint32_t start = (uint32_t)graph->corner_count + search->setting->deck.start;
    search->visit++;
    search->sights.count = 0;
    search->offers.count = 0;
    search->heap.count = 0;
    landings_clear(&search->landings);
    meeting_clear(&search->meeting);
    reserve_marks(search, search->first_corner);
    // The goal goes first, since the others take their estimates from it, and the start last.
    for (uint32_t node = search->goal; node <= search->first_corner; node++) {
        uint32_t next = node < search->first_corner ? node : start;
        if (place_of(search, next).cell != NO_CELL) {
            join_by_sight(search, next);
        }
    }
    if (estimate_of(search, start, COST_INFINITE) == COST_INFINITE) {
        mark_of(search, start)->estimate = straight_cost(search, start);
    }
    close_node(search, start, (struct search_offer){0, NO_NODE, NAV_NO_LINK});
}

void search_begin(struct search *search, struct setting *setting, const struct waypoint *goal,
                  bool exact)
{
    uint32_t corner_count = (uint32_t)setting->atlas->graph.corner_count;
    search->setting = setting;
    search->exact = exact;
    search->taut_only = !exact;
    search->first_corner = corner_count + (uint32_t)setting->deck.vertices.count;
    search->goal = corner_count + setting->deck.goal;
    router_aim(&setting->router, goal);
    restart(search);
}

enum search_state search_step(struct search *search, int64_t known_cost)
{
    struct view *view = &search->setting->view;
    if (search->heap.count == 0) {
        if (!search->taut_only) {
            return SEARCH_EXHAUSTED;
        }
        search->taut_only = false;
        restart(search);
        return SEARCH_RUNNING;
    }
    struct heap_item item = heap_pop(&search->heap);
    struct search_offer way = search->offers.items[item.note];
    view->ticks++;
    if (item.key > known_cost && known_cost < COST_INFINITE) {
        return SEARCH_OUTDONE;
    }
    if (search->marks.items[item.node].closed) {
        return SEARCH_RUNNING;
    }
    struct leg leg = leg_between(place_of(search, way.parent), place_of(search, item.node).at);
    struct passage passage;
    if (way.link == NAV_NO_LINK && view_first_passage(view, &leg, &passage)) {
        meet(search, passage.piece);
        return SEARCH_RUNNING;
    }
    close_node(search, item.node, way);
    return item.node == search->goal ? SEARCH_FOUND : SEARCH_RUNNING;
}

void search_read(struct search *search, waypoint_array *walk)
{
    walk->count = 0;
    for (uint32_t node = search->goal; node != NO_NODE; node = search->marks.items[node].parent) {
        const struct search_mark *mark = &search->marks.items[node];
        struct waypoint waypoint = {.place = place_of(search, node), .link = mark->link};
        const struct corner *corner = corner_of(search, node);
        if (corner) {
            struct point2 in = point2_sub(corner->at, point_of(search, mark->parent));
            struct point2 out = point2_sub(waypoint_plan(&ARRAY_LAST(*walk)), corner->at);
            enum side solid = corner_side(corner, in);
            waypoint.solid = solid == corner_side(corner, out) ? solid : SIDE_NONE;
        }
        ARRAY_PUSH(*walk, waypoint);
    }
    waypoints_reverse(walk, 0);
}

bool search_reached_vertex(struct search *search, uint32_t vertex)
{
    return mark_of(search, (uint32_t)graph_of(search)->corner_count + vertex)->closed;
}

bool search_reaches(struct search *search, struct place place)
{
    struct setting *setting = search->setting;
    int tries = 0;
    look_from(search, place);
    for (size_t i = 0; i < search->sweep.nodes.count; i++) {
        uint32_t node = search->sweep.nodes.items[i];
        if (!mark_of(search, node)->closed) {
            continue;
        }
        if (view_sees(&setting->view, place_of(search, node), place)) {
            return true;
        }
        // The objects between them may be ones that the search never had cause to go round.
        if (tries++ < REACH_TRIES) {
            setting->route.count = 0;
            ARRAY_PUSH(setting->route, waypoint_on_ground(place_of(search, node)));
            ARRAY_PUSH(setting->route, waypoint_on_ground(place));
            if (setting_detour(setting) <= DETOUR_FOUND) {
                return true;
            }
        }
    }
    return false;
}

void search_finish(struct search *search)
{
    ARRAY_FREE(search->marks);
    ARRAY_FREE(search->sights);
    ARRAY_FREE(search->offers);
    ARRAY_FREE(search->heap);
    sweep_finish(&search->sweep);
    landings_finish(&search->landings);
    meeting_finish(&search->meeting);
}
