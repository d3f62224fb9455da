#include "nav/corners/label_packing.h"

enum {
    // A query numbers its terminals in the same bits, and may meet some nodes twice.
    LEAST_HUB_MASK = 0xFFF
};

// A path from a node to the first better hub on it.
struct shortcut {
    // The first edge, among the node's own.
    uint32_t edge;
    uint32_t end_node;
    uint32_t cost;
    // This is the value of `shortcut` in its fan.
    uint32_t stored;
    // These are its place in the order of finding, and how many entries start with it.
    uint32_t number;
    uint32_t entry_count;
};

// Packing a node changes the meaning of each of its draft entries. Its `step` becomes the fan's
// `shortcut`, and its `onward` the index of the hub in the draft at the end of that.
struct packer {
    struct labels *labels;
    const struct graph *graph;
    struct label_drafts *drafts;
    // For each node, its fans in their final order.
    ARRAY(struct label_fan) *fans;
    // For each draft entry, its index in the node's label. A node's are at its `first_entry`.
    uint32_t *places;
    ARRAY(struct shortcut) found;
    index_array path;
    index_array cursors;
};

static uint32_t bits_for(uint64_t largest)
{
    return 64 - (uint32_t)__builtin_clzll(largest | 1);
}

static void allocate(struct labels *labels, const struct label_drafts *drafts)
{
    LARGE_ARRAY_ALLOC(labels->nodes, drafts->node_count + 1);
    uint32_t total = 0;
    uint32_t cost_union = 0;
    for (size_t node = 0; node < drafts->node_count; node++) {
        const struct label_draft *draft = &drafts->items[node];
        for (uint32_t i = 0; i < draft->count; i++) {
            cost_union |= draft->items[i].cost;
        }
        total += draft->count;
        labels->nodes.items[node + 1].first_entry = total;
    }
    uint32_t hub_bits =
        bits_for((drafts->node_count > 0 ? drafts->node_count - 1 : 0) | LEAST_HUB_MASK);
    uint32_t cost_bits = bits_for(cost_union);
    labels->format = (struct label_format){
        .entry_bytes = (hub_bits + cost_bits + 7) / 8,
        .hub_bits = hub_bits,
        .hub_mask = (UINT64_C(1) << hub_bits) - 1,
        .cost_mask = ((UINT64_C(1) << cost_bits) - 1) << hub_bits,
    };
    LARGE_ARRAY_ALLOC(labels->entries,
                      (size_t)total * labels->format.entry_bytes + sizeof(uint64_t));
    LARGE_ARRAY_ALLOC(labels->onward, total);
}

static uint32_t end_of(const struct labels *labels, uint32_t stored)
{
    if (stored < LABEL_LONG_SHORTCUT) {
        return stored;
    }
    const uint32_t *words = &labels->shortcuts.items[stored - LABEL_LONG_SHORTCUT];
    return words[words[0]];
}

// Stores the shortcut that is made of the stored ones in the packer's `path`.
static uint32_t store_path(struct packer *packer)
{
    if (packer->path.count == 1) {
        return packer->path.items[0];
    }
    index_array *words = &packer->labels->shortcuts;
    uint32_t start = (uint32_t)words->count;
    ARRAY_PUSH(*words, 0);
    for (size_t i = 0; i < packer->path.count; i++) {
        uint32_t part = packer->path.items[i];
        if (part < LABEL_LONG_SHORTCUT) {
            ARRAY_PUSH(*words, part);
            continue;
        }
        part -= LABEL_LONG_SHORTCUT;
        for (uint32_t j = 1; j <= words->items[part]; j++) {
            ARRAY_PUSH(*words, words->items[part + j]);
        }
    }
    words->items[start] = (uint32_t)words->count - start - 1;
    return LABEL_LONG_SHORTCUT + start;
}

// Follows an entry's path past the worse hubs, which are packed already, and returns its shortcut.
static struct shortcut *find_shortcut(struct packer *packer, uint32_t node,
                                      struct draft_entry *entry)
{
    const struct label_drafts *drafts = packer->drafts;
    const struct graph *graph = packer->graph;
    uint32_t end = graph_edge_end(graph, graph->nodes.items[node].first + entry->step);
    packer->path.count = 0;
    ARRAY_PUSH(packer->path, end);
    while (drafts->ranks[end] > drafts->ranks[node]) {
        const struct draft_entry *next = &drafts->items[end].items[entry->onward];
        ARRAY_PUSH(packer->path, next->step);
        end = end_of(packer->labels, next->step);
        entry->onward = next->onward;
    }
    uint32_t rest =
        drafts->ranks[end] == entry->hub_rank ? 0 : drafts->items[end].items[entry->onward].cost;
    struct shortcut wanted = {entry->step, end, entry->cost - rest,
                              .number = (uint32_t)packer->found.count};
    for (size_t i = 0; i < packer->found.count; i++) {
        struct shortcut *known = &packer->found.items[i];
        if (known->end_node == end && known->edge == wanted.edge && known->cost == wanted.cost) {
            return known;
        }
    }
    wanted.stored = store_path(packer);
    ARRAY_PUSH(packer->found, wanted);
    return &ARRAY_LAST(packer->found);
}

static int compare_shortcuts(const void *left, const void *right)
{
    const struct shortcut *a = left;
    const struct shortcut *b = right;
    return sign_of(a->edge != b->edge ? (int64_t)a->edge - b->edge
                                      : (int64_t)a->number - b->number);
}

// Orders the node's shortcuts by their first edge, and gives each a fan and a cursor.
static void make_fans(struct packer *packer, uint32_t node)
{
    const struct graph_node *item = &packer->graph->nodes.items[node];
    struct label_node *label = &packer->labels->nodes.items[node];
    qsort(packer->found.items, packer->found.count, sizeof *packer->found.items, compare_shortcuts);
    ARRAY_RESERVE(packer->cursors, packer->found.count);
    uint32_t end = 0;
    for (size_t i = 0; i < packer->found.count; i++) {
        const struct shortcut *shortcut = &packer->found.items[i];
        packer->cursors.items[shortcut->number] = end;
        end += shortcut->entry_count;
        ARRAY_PUSH(packer->fans[node],
                   (struct label_fan){label->first_entry + end, shortcut->stored});
        label->split_fan += item->first + shortcut->edge < item->split;
    }
}

static void group_entries(struct packer *packer, uint32_t node)
{
    struct label_draft *draft = &packer->drafts->items[node];
    uint32_t *places = packer->places + packer->labels->nodes.items[node].first_entry;
    if (draft->count == 0) {
        return;
    }
    packer->found.count = 0;
    for (uint32_t i = 0; i < draft->count; i++) {
        struct shortcut *shortcut = find_shortcut(packer, node, &draft->items[i]);
        shortcut->entry_count++;
        draft->items[i].step = shortcut->stored;
        places[i] = shortcut->number;
    }
    make_fans(packer, node);
    for (uint32_t i = 0; i < draft->count; i++) {
        places[i] = packer->cursors.items[places[i]]++;
    }
}

static void write_node(struct packer *packer, uint32_t node)
{
    struct labels *labels = packer->labels;
    const struct label_draft *draft = &packer->drafts->items[node];
    struct label_node *label = &labels->nodes.items[node];
    for (uint32_t i = 0; i < draft->count; i++) {
        const struct draft_entry *entry = &draft->items[i];
        size_t place = label->first_entry + packer->places[label->first_entry + i];
        uint32_t hub = packer->drafts->order.items[entry->hub_rank];
        uint64_t word = (uint64_t)entry->cost << labels->format.hub_bits | hub;
        for (uint32_t j = 0; j < labels->format.entry_bytes; j++) {
            labels->entries.items[place * labels->format.entry_bytes + j] =
                (uint8_t)(word >> 8 * j);
        }
        uint32_t end = end_of(labels, entry->step);
        if (end != hub) {
            labels->onward.items[place] =
                (uint8_t)packer->places[labels->nodes.items[end].first_entry + entry->onward];
        }
    }
    label->split_fan += label->first_fan;
    ARRAY_APPEND(labels->fans, packer->fans[node].items, packer->fans[node].count);
    label[1].first_fan = (uint32_t)labels->fans.count;
    ARRAY_FREE(packer->fans[node]);
}

void labels_pack(struct labels *labels, const struct graph *graph, struct label_drafts *drafts)
{
    allocate(labels, drafts);
    struct packer packer = {.labels = labels, .graph = graph, .drafts = drafts};
    packer.fans = memory_alloc(graph->node_count + 1, sizeof *packer.fans);
    packer.places = memory_alloc(labels->onward.count + 1, sizeof *packer.places);
    for (size_t rank = graph->node_count; rank-- > 0;) {
        group_entries(&packer, drafts->order.items[rank]);
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        write_node(&packer, node);
    }
    free(packer.fans);
    free(packer.places);
    ARRAY_FREE(packer.found);
    ARRAY_FREE(packer.path);
    ARRAY_FREE(packer.cursors);
}
