#include "nav/corners/hubs.h"

#include "shared/base/random.h"

enum {
    // A sample has too little to say once this many times fewer of its paths are left.
    SAMPLE_DECAY = 4,
    // A node is taken to lie in this many more trees than it does, since a few may mislead.
    PRIOR_TREES = 2,
};

// A tree's nodes lie in preorder, so that each subtree is one run of slots.
struct hub_slot {
    uint32_t node;
    uint32_t parent;
    uint32_t end;
    // How many paths through this node are left. 0 once the subtree is struck out.
    uint32_t paths;
};

// What is left of the sample at one node.
struct hub_tally {
    // A tree's paths do not count for its root, which lies on them only by being drawn.
    int64_t paths;
    uint32_t trees;
    // The node's slots are listed from here up to the next node's.
    uint32_t first;
};

struct hub_choice {
    const struct graph *graph;
    struct hub_slot *slots;
    struct hub_tally *tallies;
    uint32_t *slots_by_node;
    size_t paths_left;
};

void hub_sample_add(struct hub_sample *sample, const node_tree *tree)
{
    uint32_t *sizes = memory_alloc(tree->count, sizeof *sizes);
    uint32_t *positions = memory_alloc(tree->count, sizeof *positions);
    for (size_t i = tree->count; i-- > 1;) {
        sizes[tree->items[i].parent] += ++sizes[i];
    }
    sizes[0]++;
    ARRAY_RESERVE(sample->slots, sample->slots.count + tree->count);
    struct hub_slot *slots = sample->slots.items;
    // A slot's `end` grows to its full value as its children are placed.
    for (size_t i = 0; i < tree->count; i++) {
        uint32_t parent = i > 0 ? positions[tree->items[i].parent] : NO_NODE;
        uint32_t position = i > 0 ? slots[parent].end : (uint32_t)sample->slots.count;
        if (i > 0) {
            slots[parent].end += sizes[i];
        }
        positions[i] = position;
        slots[position] = (struct hub_slot){tree->items[i].node, parent, position + 1, sizes[i]};
    }
    sample->slots.count += tree->count;
    sample->tree_count++;
    free(sizes);
    free(positions);
}

static void take_paths(struct hub_choice *choice, struct hub_slot *slot, uint32_t paths)
{
    slot->paths -= paths;
    choice->tallies[slot->node].paths -= slot->parent != NO_NODE ? paths : 0;
    choice->tallies[slot->node].trees -= slot->paths == 0;
}

static void strike_out(struct hub_choice *choice, uint32_t top)
{
    struct hub_slot *slots = choice->slots;
    uint32_t paths = slots[top].paths;
    choice->paths_left -= paths;
    for (uint32_t i = slots[top].parent; i != NO_NODE; i = slots[i].parent) {
        take_paths(choice, &slots[i], paths);
    }
    for (uint32_t i = top; i < slots[top].end;) {
        if (slots[i].paths == 0) {
            i = slots[i].end;
        } else {
            take_paths(choice, &slots[i], slots[i].paths);
            i++;
        }
    }
}

static void count_paths(struct hub_choice *choice, size_t slot_count)
{
    struct hub_tally *tallies = choice->tallies;
    for (size_t i = 0; i < slot_count; i++) {
        const struct hub_slot *slot = &choice->slots[i];
        tallies[slot->node].paths += slot->parent != NO_NODE ? slot->paths : 0;
        tallies[slot->node].trees++;
    }
    uint32_t end = 0;
    for (size_t node = 0; node <= choice->graph->node_count; node++) {
        end += tallies[node].trees;
        tallies[node].first = end;
    }
    for (uint32_t i = 0; i < slot_count; i++) {
        choice->slots_by_node[--tallies[choice->slots[i].node].first] = i;
    }
}

// Returns a node's heap key, where lower is better. The number of edges breaks ties.
static int64_t key_of(const struct hub_choice *choice, uint32_t node)
{
    const struct graph_node *item = &choice->graph->nodes.items[node];
    const struct hub_tally *tally = &choice->tallies[node];
    uint64_t seed = node;
    int64_t merit = (tally->paths << 12) / (tally->trees + PRIOR_TREES);
    int64_t degree = min_i64(item[1].first - item->first, UINT16_MAX);
    int64_t scatter = (int64_t)(random_next(&seed) & UINT8_MAX);
    return -(merit << 24 | degree << 8 | scatter);
}

// Takes the best candidate off the heap, once its key is current.
static uint32_t take_best(const struct hub_choice *choice, min_heap *heap)
{
    struct heap_item item = heap_pop(heap);
    while (item.key < key_of(choice, item.id)) {
        heap_push(heap, (struct heap_item){key_of(choice, item.id), item.id, 0});
        item = heap_pop(heap);
    }
    return item.id;
}

size_t hubs_choose(struct hub_sample *sample, const struct graph *graph,
                   const index_array *candidates, index_array *order)
{
    size_t slot_count = sample->slots.count;
    struct hub_choice choice = {
        .graph = graph,
        .slots = sample->slots.items,
        .tallies = memory_alloc(graph->node_count + 1, sizeof *choice.tallies),
        .slots_by_node = memory_alloc(slot_count, sizeof *choice.slots_by_node),
        .paths_left = slot_count,
    };
    count_paths(&choice, slot_count);
    min_heap heap = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        uint32_t node = candidates->items[i];
        heap_push(&heap, (struct heap_item){key_of(&choice, node), node, 0});
    }
    size_t least_left = sample->tree_count == candidates->count ? 0 : slot_count / SAMPLE_DECAY;
    size_t hubs_met = 0;
    while (choice.paths_left > 0) {
        uint32_t hub = take_best(&choice, &heap);
        if (choice.paths_left > least_left) {
            ARRAY_PUSH(*order, hub);
        }
        hubs_met += choice.tallies[hub].trees;
        for (uint32_t i = choice.tallies[hub].first; i < choice.tallies[hub + 1].first; i++) {
            if (choice.slots[choice.slots_by_node[i]].paths > 0) {
                strike_out(&choice, choice.slots_by_node[i]);
            }
        }
    }
    size_t forecast =
        hubs_met * candidates->count / (size_t)max_i64(1, (int64_t)sample->tree_count);
    ARRAY_FREE(heap);
    free(choice.tallies);
    free(choice.slots_by_node);
    ARRAY_FREE(sample->slots);
    sample->tree_count = 0;
    return forecast;
}
