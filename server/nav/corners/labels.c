#include "nav/corners/labels.h"

#include "nav/corners/hubs.h"
#include "nav/corners/label_drafts.h"
#include "world/large_array.h"

// Moves a node's entries into place, grouped by first edge.
static void pack_node(struct labels *labels, const struct graph *graph,
                      const struct label_draft *draft, struct label_node *label)
{
    const struct graph_node *node = &graph->nodes.items[label - labels->nodes.items];
    uint32_t degree = node[1].first - node->first;
    uint32_t *cursors = memory_alloc(degree, sizeof *cursors);
    for (uint32_t i = 0; i < draft->count; i++) {
        cursors[draft->items[i].edge]++;
    }
    uint32_t end = (uint32_t)labels->entries.count;
    label->first_entry = end;
    label->split_entry = end;
    label->first_fan = (uint32_t)labels->fans.count;
    label->split_fan = label->first_fan;
    for (uint32_t edge = 0; edge < degree; edge++) {
        uint32_t size = cursors[edge];
        cursors[edge] = end;
        end += size;
        if (size > 0) {
            struct point2 to =
                graph->nodes.items[graph_edge_end(graph, node->first + edge)].corner.at;
            ARRAY_PUSH(labels->fans, (struct label_fan){point2_sub(to, node->corner.at), end});
        }
        if (node->first + edge < node->split) {
            label->split_entry = end;
            label->split_fan = (uint32_t)labels->fans.count;
        }
    }
    for (uint32_t i = 0; i < draft->count; i++) {
        const struct draft_entry *item = &draft->items[i];
        uint32_t position = cursors[item->edge]++;
        labels->entries.items[position] = item->entry;
        labels->hub_path_starts.items[position] = item->hub_path_start;
    }
    labels->entries.count = end;
    free(cursors);
}

static void pack(struct labels *labels, const struct graph *graph, const struct label_draft *drafts,
                 const uint32_t *ranks)
{
    size_t count = graph->node_count;
    size_t total = 0;
    for (size_t node = 0; node < count; node++) {
        total += drafts[node].count;
    }
    labels->nodes.count = count + 1;
    labels->nodes.items = memory_alloc(count + 1, sizeof *labels->nodes.items);
    labels->entries.items = large_array_alloc(total, sizeof *labels->entries.items);
    labels->hub_path_starts.count = total;
    labels->hub_path_starts.items = large_array_alloc(total, sizeof *labels->hub_path_starts.items);
    for (size_t node = 0; node < count; node++) {
        labels->nodes.items[node].rank = ranks[node];
        pack_node(labels, graph, &drafts[node], &labels->nodes.items[node]);
    }
    labels->nodes.items[count].first_entry = (uint32_t)total;
    labels->nodes.items[count].first_fan = (uint32_t)labels->fans.count;
}

void labels_build(struct labels *labels, const struct graph *graph, struct bounds bounds,
                  const struct workers *workers)
{
    *labels = (struct labels){0};
    size_t count = graph->node_count;
    if (count > LABEL_NODE_LIMIT || cost_between(bounds.min, bounds.max) >= LABEL_COST_LIMIT) {
        return;
    }
    size_t forecast = 0;
    uint32_t *order = hubs_order(graph, workers, &forecast);
    uint32_t *ranks = memory_alloc(count, sizeof *ranks);
    for (uint32_t rank = 0; rank < count; rank++) {
        ranks[order[rank]] = rank;
    }
    struct label_draft *drafts = memory_alloc(count, sizeof *drafts);
    if (forecast <= labels_entry_limit(graph) &&
        drafts_fill(drafts, &labels->hub_paths, graph, order, ranks, workers)) {
        pack(labels, graph, drafts, ranks);
    } else {
        ARRAY_FREE(labels->hub_paths);
    }
    for (size_t node = 0; node < count; node++) {
        free(drafts[node].items);
    }
    free(drafts);
    free(ranks);
    free(order);
}

void labels_finish(struct labels *labels)
{
    ARRAY_FREE(labels->nodes);
    ARRAY_FREE(labels->fans);
    ARRAY_FREE(labels->entries);
    ARRAY_FREE(labels->hub_path_starts);
    ARRAY_FREE(labels->hub_paths);
}

struct label_range labels_select(const struct labels *labels, uint32_t node, struct point2 heading,
                                 enum side solid)
{
    const struct label_node *label = &labels->nodes.items[node];
    if (solid == SIDE_NONE) {
        return labels_all(labels, node);
    }
    bool is_left = solid == SIDE_LEFT;
    uint32_t first = is_left ? label->split_entry : label->first_entry;
    struct label_range range = {label->rank, first, first};
    uint32_t end_fan = is_left ? label[1].first_fan : label->split_fan;
    for (uint32_t i = is_left ? label->split_fan : label->first_fan;
         i < end_fan && solid * cross(heading, labels->fans.items[i].heading) >= 0; i++) {
        range.end = labels->fans.items[i].end;
    }
    return range;
}
