#include "nav/query/frontier.h"

enum {
    // Unless it is exact, the search adds this fraction to its estimates, and may be that far out.
    WEIGHT_DIVISOR = 20
};

void frontier_reserve(struct search *search, size_t count)
{
    ARRAY_RESERVE(search->marks, count);
    for (; search->marks.count < count; search->marks.count++) {
        search->marks.items[search->marks.count].visit = 0;
    }
}

int64_t frontier_estimate(struct search *search, uint32_t node, int64_t ceiling)
{
    struct search_mark *mark = mark_of(search, node);
    if (mark->estimate < 0) {
        bool is_baked = node < graph_of(search)->node_count && !search->exact;
        mark->estimate = is_baked ? router_estimate(&search->setting->router, node)
                                  : straight_cost(search, node);
        budget_spend(search->setting->view.budget, 2);
    }
    mark->estimate = min_i64(mark->estimate, ceiling);
    return mark->estimate;
}

static void offer(struct search *search, uint32_t from, uint32_t to, int64_t cost, uint32_t link)
{
    const struct search_mark *parent = &search->marks.items[from];
    if (is_settled(search, to, parent->cost + cost)) {
        return;
    }
    int64_t estimate =
        frontier_estimate(search, to, min_i64(parent->estimate + cost, COST_INFINITE));
    int64_t key = parent->cost + cost + estimate + (search->exact ? 0 : estimate / WEIGHT_DIVISOR);
    heap_push(&search->heap, (struct heap_item){key, to, (uint32_t)search->offers.count});
    ARRAY_PUSH(search->offers, (struct search_offer){parent->cost + cost, from, link});
    budget_spend(search->setting->view.budget, 1);
}

// Where the solid lies that the way to a closed node has come up to, if later legs must bend there.
static enum side bend_at(const struct search *search, uint32_t node, struct point2 *heading)
{
    const struct corner *corner = corner_of(search, node);
    *heading = (struct point2){0, 0};
    // In a crowd, the way to a corner is too seldom the shortest to tell how it must go on.
    if (!corner || !search->is_hasty || search->meeting.corners.count > CROWD_CORNERS) {
        return SIDE_NONE;
    }
    *heading = point2_sub(corner->at, point_of(search, search->marks.items[node].parent));
    return heading->x == 0 && heading->z == 0 ? SIDE_NONE : corner_side(corner, *heading);
}

void frontier_offer_sight(struct search *search, uint32_t from, struct search_sight sight)
{
    struct point2 heading;
    enum side solid = bend_at(search, from, &heading);
    struct point2 onward = point2_sub(point_of(search, sight.to), point_of(search, from));
    if (solid == SIDE_NONE || (solid * cross(heading, onward) >= 0 &&
                               corner_side(corner_of(search, from), onward) == solid)) {
        offer(search, from, sight.to, sight.cost, NAV_NO_LINK);
    }
}

static void offer_baked_edges(struct search *search, uint32_t index)
{
    const struct graph *graph = graph_of(search);
    struct point2 heading;
    enum side solid = bend_at(search, index, &heading);
    struct edge_run taut = graph_taut_edges(graph, index, heading, solid);
    const struct labels *labels = &search->setting->atlas->labels;
    // Most of these are about to get their estimates, from labels that are seldom in the cache.
    for (uint32_t i = taut.first; labels->nodes.count > 0 && i < taut.end; i++) {
        struct label_range range = labels_all(labels, graph->edges.items[i].to);
        table_prefetch(labels->entries.items + range.first, 4 * (size_t)CACHE_LINE_BYTES);
    }
    for (uint32_t i = taut.first; i < taut.end; i++) {
        struct graph_edge edge = graph->edges.items[i];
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

void frontier_close(struct search *search, uint32_t node, struct search_offer way)
{
    struct search_mark *mark = mark_of(search, node);
    mark->closed = true;
    mark->cost = way.cost;
    mark->parent = way.parent;
    mark->link = way.link;
    for (uint32_t i = mark->latest_sight; i != 0; i = search->sights.items[i - 1].earlier) {
        frontier_offer_sight(search, node, search->sights.items[i - 1]);
    }
    if (node < graph_of(search)->node_count) {
        offer_baked_edges(search, node);
    }
    if (!corner_of(search, node)) {
        offer_deck_edges(search, node);
    }
}
