// Both searches use one potential: half of the estimate to the goal less the estimate to the start.
// They are then Dijkstra's algorithm on the same reduced costs, and may stop once their two least
// keys add up to the best route. The keys here are doubled, so that nothing needs halving.
#include "nav/corners/astar.h"

#include "nav/corners/router.h"
#include "nav/corners/sights.h"
#include "world/large_array.h"

enum {
    // A weighted search adds this fraction to its estimates.
    WEIGHT_DIVISOR = 10000
};

enum end {
    START,
    GOAL,
};

// A node that has left its heap, and whose neighbours are loading from memory.
struct expansion {
    struct heap_item item;
    struct point2 heading;
    enum side solid;
    struct edge_run edges;
};

struct astar_search {
    struct router *router;
    struct astar *astar;
    const struct graph *graph;
    struct astar_request request;
    struct point2 points[2];
    bool has_guide;
    struct landmark_guide guide;
    bool taut_only;
    // The cost of the best route so far, and the visited node at which its halves meet.
    int64_t best;
    uint32_t meeting;
};

static inline int64_t estimate(const struct astar_search *search, uint32_t node, enum end end)
{
    struct point2 at = search->graph->nodes.items[node].corner.at;
    int64_t least = router_least_cost(search->router, at, search->points[end]);
    return search->has_guide ? max_i64(least, landmark_guide_estimate(&search->guide, end, node))
                             : least;
}

static inline uint32_t visit(struct astar_search *search, uint32_t node)
{
    struct astar *astar = search->astar;
    uint32_t index = astar->indices[node];
    if (index < astar->visited.count && astar->visited.items[index].node == node) {
        return index;
    }
    index = astar->indices[node] = (uint32_t)astar->visited.count;
    ARRAY_RESERVE(astar->visited, astar->visited.count + 1);
    struct astar_node *visited = &astar->visited.items[astar->visited.count++];
    visited->node = node;
    visited->potential = estimate(search, node, GOAL) - estimate(search, node, START);
    visited->potential += search->request.is_weighted ? visited->potential / WEIGHT_DIVISOR : 0;
    visited->ways[START].cost = COST_INFINITE;
    visited->ways[GOAL].cost = COST_INFINITE;
    return index;
}

static int64_t key_of(const struct astar_node *visited, enum end end)
{
    return 2 * visited->ways[end].cost + (end == START ? visited->potential : -visited->potential);
}

// Returns the heading with which the best known way from an end arrives at a node.
static struct point2 heading_from(const struct astar_search *search, enum end end,
                                  const struct astar_node *visited)
{
    const struct graph_node *nodes = search->graph->nodes.items;
    uint32_t parent = visited->ways[end].parent;
    struct point2 before = parent == NO_NODE
                               ? search->points[end]
                               : nodes[search->astar->visited.items[parent].node].corner.at;
    return point2_sub(nodes[visited->node].corner.at, before);
}

// A weighted search may stop at the first route that it finds, so that must have no slack bend.
static bool may_meet_at(const struct astar_search *search, const struct astar_node *visited)
{
    if (!search->request.is_weighted || visited->node >= search->graph->corner_count) {
        return true;
    }
    const struct corner *corner = &search->graph->nodes.items[visited->node].corner;
    struct point2 in = heading_from(search, START, visited);
    struct point2 back = heading_from(search, GOAL, visited);
    enum side solid = corner_side(corner, in);
    return solid != corner_side(corner, back) && solid * cross(back, in) >= 0;
}

static inline void offer(struct astar_search *search, enum end end, uint32_t node,
                         struct astar_way way)
{
    const struct graph_node *item = &search->graph->nodes.items[node];
    if (search->request.limit < COST_INFINITE &&
        way.cost + router_least_cost(search->router, item->corner.at, search->points[!end]) >
            search->request.limit) {
        return;
    }
    uint32_t index = visit(search, node);
    struct astar_node *visited = &search->astar->visited.items[index];
    if (way.cost >= visited->ways[end].cost) {
        return;
    }
    visited->ways[end] = way;
    if (way.cost + visited->ways[!end].cost < search->best && may_meet_at(search, visited)) {
        search->best = way.cost + visited->ways[!end].cost;
        search->meeting = index;
    }
    __builtin_prefetch(search->graph->edges.items + item->split);
    heap_push(&search->astar->heaps[end], (struct heap_item){key_of(visited, end), index, 0});
}

// Starts to load all that an offer to a node reads. Its record may lie on two cache lines.
__attribute__((always_inline)) static inline void prefetch_node(const struct astar_search *search,
                                                                uint32_t node)
{
    __builtin_prefetch(&search->graph->nodes.items[node].corner);
    __builtin_prefetch(&search->graph->nodes.items[node].split);
    __builtin_prefetch(&search->astar->indices[node]);
    for (size_t block = 0; search->has_guide && block < GUIDE_BLOCKS; block++) {
        __builtin_prefetch(search->guide.blocks[block] + node);
    }
}

// Takes the best node off an end's heap, or returns false if none is left.
static bool take_next(struct astar_search *search, enum end end, struct expansion *next)
{
    const struct graph *graph = search->graph;
    const struct astar_node *visited = search->astar->visited.items;
    min_heap *heap = &search->astar->heaps[end];
    do {
        if (heap->count == 0) {
            return false;
        }
        next->item = heap_pop(heap);
    } while (next->item.key != key_of(&visited[next->item.id], end));

    uint32_t node = visited[next->item.id].node;
    const struct corner *corner = &graph->nodes.items[node].corner;
    next->heading = heading_from(search, end, &visited[next->item.id]);
    bool is_bend = search->taut_only && node < graph->corner_count;
    next->solid = is_bend ? corner_side(corner, next->heading) : SIDE_NONE;
    next->edges = graph_side_edges(graph, node, next->solid);
    for (uint32_t i = next->edges.first; i < next->edges.end; i++) {
        prefetch_node(search, graph_edge_end(graph, i));
    }
    if (heap->count > 0) {
        struct edge_run after = graph_side_edges(graph, visited[heap->items[0].id].node, SIDE_NONE);
        large_array_prefetch(graph->edges.items + after.first,
                             (after.end - after.first) * sizeof(uint32_t));
    }
    return true;
}

// Only the lines within the ellipse of the best route so far can lead to a better one.
static void offer_sights(struct astar_search *search, enum end end, const struct expansion *next)
{
    struct router *router = search->router;
    const struct graph_node *nodes = search->graph->nodes.items;
    uint32_t index = next->item.id;
    uint32_t node = search->astar->visited.items[index].node;
    int64_t cost = search->astar->visited.items[index].ways[end].cost;
    struct point2 at = nodes[node].corner.at;
    struct ellipse ellipse;
    bool is_bounded =
        search->best < COST_INFINITE && ellipse_init(&ellipse, &router->bake->navmesh, at,
                                                     search->points[!end], search->best - cost);
    sights_find(&router->sweep, router->bake, (struct approach){node, next->heading, next->solid},
                is_bounded ? &ellipse : NULL, router->budget);
    for (size_t i = 0; i < router->sweep.nodes.count; i++) {
        uint32_t to = router->sweep.nodes.items[i];
        int64_t length = max_i64(1, cost_between(at, nodes[to].corner.at));
        offer(search, end, to, (struct astar_way){cost + length, index, NAV_NO_LINK});
    }
}

// From a corner, a shortest path only goes on by edges that bend round it. Those come first.
static void expand(struct astar_search *search, enum end end, const struct expansion *next)
{
    const struct graph *graph = search->graph;
    uint32_t index = next->item.id;
    uint32_t node = search->astar->visited.items[index].node;
    int64_t cost = search->astar->visited.items[index].ways[end].cost;
    struct point2 at = graph->nodes.items[node].corner.at;
    uint32_t i = next->edges.first;
    for (; i < next->edges.end; i++) {
        struct point2 to = graph->nodes.items[graph_edge_end(graph, i)].corner.at;
        if (next->solid * cross(next->heading, point2_sub(to, at)) < 0) {
            break;
        }
        struct graph_edge edge = graph_edge_at(graph, node, i);
        if (edge.link == NAV_NO_LINK || !search->request.ground_only) {
            offer(search, end, edge.to, (struct astar_way){cost + edge.cost, index, edge.link});
        }
    }
    budget_spend(search->router->budget, 2 + (i - next->edges.first) / 2);
    if (graph->lacks_sights) {
        offer_sights(search, end, next);
    }
}

static const terminal_array *terminals_of(const struct router *router, enum end end)
{
    return end == START ? &router->starts : &router->goals;
}

// The ends take turns, so that each works while the other waits for memory.
static void run(struct astar_search *search)
{
    search->astar->visited.count = 0;
    for (enum end end = START; end <= GOAL; end++) {
        const terminal_array *terminals = terminals_of(search->router, end);
        search->astar->heaps[end].count = 0;
        for (size_t i = 0; i < terminals->count; i++) {
            prefetch_node(search, terminals->items[i].node);
        }
        for (size_t i = 0; i < terminals->count; i++) {
            const struct terminal *terminal = &terminals->items[i];
            offer(search, end, terminal->node,
                  (struct astar_way){terminal->cost, NO_NODE, terminal->link});
        }
    }
    // Each of the four estimates in two keys is off by up to half of the landmarks' unit.
    int64_t rounding = search->has_guide ? 2 * search->guide.unit : 0;
    struct expansion next[2];
    bool has_next = take_next(search, START, &next[START]) && take_next(search, GOAL, &next[GOAL]);
    for (enum end end = START;
         has_next && next[START].item.key + next[GOAL].item.key < 2 * search->best + rounding;
         end = !end) {
        expand(search, end, &next[end]);
        has_next = take_next(search, end, &next[end]);
    }
}

static uint32_t nearest_node(const terminal_array *terminals)
{
    const struct terminal *nearest = terminals->items;
    for (size_t i = 1; i < terminals->count; i++) {
        nearest = terminals->items[i].cost < nearest->cost ? &terminals->items[i] : nearest;
    }
    return nearest->node;
}

static void choose_guide(struct astar_search *search)
{
    const struct router *router = search->router;
    search->has_guide = true;
    landmark_guide_init(&search->guide, router->routing.landmarks, nearest_node(&router->starts),
                        nearest_node(&router->goals));
    for (enum end end = START; end <= GOAL; end++) {
        const terminal_array *terminals = terminals_of(router, end);
        for (size_t i = 0; i < terminals->count; i++) {
            landmark_guide_add(&search->guide, end, terminals->items[i].node,
                               terminals->items[i].cost);
        }
    }
}

int64_t astar_bound(const struct router *router)
{
    const struct landmarks *landmarks = router->routing.landmarks;
    struct landmark_end goal;
    landmark_end_init(&goal);
    for (size_t i = 0; i < router->goals.count; i++) {
        landmark_end_add(&goal, landmarks, router->goals.items[i].node,
                         router->goals.items[i].cost);
    }
    int64_t least = COST_INFINITE;
    for (size_t i = 0; i < router->starts.count; i++) {
        const struct terminal *start = &router->starts.items[i];
        least = min_i64(least, start->cost + landmarks_bound(landmarks, start->node, &goal));
    }
    return least;
}

static void add_waypoint(const struct astar_search *search, uint32_t index, uint32_t link,
                         waypoint_array *route)
{
    struct place place = graph_place(search->graph, search->astar->visited.items[index].node);
    ARRAY_PUSH(*route, (struct waypoint){.place = place, .link = link});
}

static const struct terminal *read_route(const struct astar_search *search, waypoint_array *route)
{
    const struct astar_node *visited = search->astar->visited.items;
    size_t first = route->count;
    for (uint32_t i = search->meeting; i != NO_NODE; i = visited[i].ways[START].parent) {
        add_waypoint(search, i, visited[i].ways[START].link, route);
    }
    waypoints_reverse(route, first);
    const struct astar_node *last = &visited[search->meeting];
    for (; last->ways[GOAL].parent != NO_NODE; last = &visited[last->ways[GOAL].parent]) {
        add_waypoint(search, last->ways[GOAL].parent, last->ways[GOAL].link, route);
    }
    const struct terminal *goal = search->router->goals.items;
    while (goal->node != last->node || goal->cost != last->ways[GOAL].cost) {
        goal++;
    }
    return goal;
}

const struct terminal *astar_route(struct router *router, struct astar_request request,
                                   waypoint_array *route)
{
    struct astar_search search = {
        .router = router,
        .astar = &router->astar,
        .graph = router->routing.graph,
        .request = request,
        .points = {request.from, request.to},
        .taut_only = true,
        .best = min_i64(request.limit + 1, COST_INFINITE),
        .meeting = NO_NODE,
    };
    if (router->starts.count == 0 || router->goals.count == 0) {
        return NULL;
    }
    if (!search.astar->indices) {
        search.astar->indices = large_array_alloc(search.graph->node_count, sizeof(uint32_t));
    }
    // A limit is so near to the straight line that the landmarks would only add their rounding.
    if (request.limit == COST_INFINITE && router->routing.landmarks->block_count > 0) {
        choose_guide(&search);
    }
    run(&search);
    if (search.meeting == NO_NODE && request.limit == COST_INFINITE) {
        // Rounding can make the best way to a corner one that bends the wrong way by a hair.
        search.taut_only = false;
        run(&search);
    }
    router->cost = search.best;
    return search.meeting == NO_NODE ? NULL : read_route(&search, route);
}

void astar_finish(struct astar *astar)
{
    ARRAY_FREE(astar->visited);
    free(astar->indices);
    ARRAY_FREE(astar->heaps[START]);
    ARRAY_FREE(astar->heaps[GOAL]);
}
