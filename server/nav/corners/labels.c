#include "nav/corners/labels.h"

#include "nav/corners/label_packing.h"

void labels_build(struct labels *labels, const struct graph *graph, struct bounds bounds,
                  const struct workers *workers)
{
    *labels = (struct labels){0};
    if (graph->node_count > 1 << LABEL_NODE_BITS ||
        cost_between(bounds.min, bounds.max) >= LABEL_COST_LIMIT) {
        return;
    }
    struct label_drafts drafts;
    if (drafts_build(&drafts, graph, workers)) {
        labels_pack(labels, graph, &drafts);
    }
    drafts_finish(&drafts);
}

void labels_finish(struct labels *labels)
{
    ARRAY_FREE(labels->nodes);
    ARRAY_FREE(labels->fans);
    ARRAY_FREE(labels->entries);
    ARRAY_FREE(labels->onward);
    ARRAY_FREE(labels->shortcuts);
}

static uint32_t first_step(const struct labels *labels, uint32_t shortcut)
{
    return shortcut < LABEL_LONG_SHORTCUT
               ? shortcut
               : labels->shortcuts.items[shortcut - LABEL_LONG_SHORTCUT + 1];
}

struct label_range labels_select(const struct labels *labels, const struct graph *graph,
                                 struct approach approach)
{
    if (approach.solid == SIDE_NONE) {
        return labels_all(labels, approach.node);
    }
    const struct label_node *label = &labels->nodes.items[approach.node];
    const struct label_fan *fans = labels->fans.items;
    const struct graph_node *nodes = graph->nodes.items;
    bool is_left = approach.solid == SIDE_LEFT;
    uint32_t fan = is_left ? label->split_fan : label->first_fan;
    uint32_t end_fan = is_left ? label[1].first_fan : label->split_fan;
    uint32_t first = labels_side(labels, approach.node, approach.solid).first;
    struct label_range range = {first, first};
    for (; fan < end_fan; fan++) {
        struct point2 next = nodes[first_step(labels, fans[fan].shortcut)].corner.at;
        if (!approach_is_taut(approach, point2_sub(next, nodes[approach.node].corner.at))) {
            break;
        }
        range.end = fans[fan].end;
    }
    return range;
}

void labels_read_path(const struct labels *labels, uint32_t node, uint32_t entry,
                      index_array *nodes)
{
    uint32_t hub = labels_hub(labels, entry);
    const struct label_node *label = &labels->nodes.items[node];
    for (;;) {
        uint32_t onward = labels->onward.items[entry];
        const struct label_fan *fan = &labels->fans.items[label->first_fan];
        while (fan->end <= entry) {
            fan++;
        }
        node = fan->shortcut;
        if (node < LABEL_LONG_SHORTCUT) {
            ARRAY_PUSH(*nodes, node);
        } else {
            const uint32_t *words = &labels->shortcuts.items[node - LABEL_LONG_SHORTCUT];
            ARRAY_APPEND(*nodes, words + 1, words[0]);
            node = words[words[0]];
        }
        if (node == hub) {
            return;
        }
        label = &labels->nodes.items[node];
        entry = label->first_entry + onward;
        while (entry + UINT8_MAX + 1 < label[1].first_entry && labels_hub(labels, entry) != hub) {
            entry += UINT8_MAX + 1;
        }
    }
}
