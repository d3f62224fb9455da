#include "nav/corners/hubs.h"

#include "shared/base/random.h"

#include <string.h>

enum {
    TREE_LIMIT = 256,
    TREES_PER_ROUND = 16,
    // The order is fitted to the sample. On large maps, other nodes need at least this many times
    // as many hubs as its roots do.
    SAMPLE_BIAS = 3,
    // The trees of a large graph are fewer, so that together they have about this many nodes.
    TREE_NODE_BUDGET = 4 * 1000 * 1000,
};

// A tree's nodes lie in preorder, so that each subtree is one run of slots.
struct hub_slot {
    uint32_t node;
    uint32_t parent;
    uint32_t end;
    // How many paths through this node are left. 0 once the subtree is struck out.
    uint32_t paths;
};

struct hub_sample {
    const struct graph *graph;
    size_t tree_count;
    size_t round_start;
    // The slots of all the trees, one tree after another.
    struct hub_slot *slots;
    // For each tree and node, its slot in that tree, or NO_NODE.
    uint32_t *positions;
    // For each node, its paths in all the trees.
    int64_t *scores;
    struct graph_tree trees[WORKER_LIMIT];
};

static void lay_out(const struct graph_tree *tree, size_t node_count, struct hub_slot *slots,
                    uint32_t *positions)
{
    uint32_t *sizes = memory_alloc(node_count, sizeof *sizes);
    for (size_t i = tree->order.count; i-- > 0;) {
        uint32_t node = tree->order.items[i];
        sizes[node]++;
        if (i > 0) {
            sizes[tree->parents[node]] += sizes[node];
        }
    }
    memset(positions, 0xFF, node_count * sizeof *positions);
    // A slot's `end` grows to its full value as its children are placed.
    for (size_t i = 0; i < tree->order.count; i++) {
        uint32_t node = tree->order.items[i];
        uint32_t parent = i > 0 ? positions[tree->parents[node]] : NO_NODE;
        uint32_t position = i > 0 ? slots[parent].end : 0;
        if (i > 0) {
            slots[parent].end += sizes[node];
        }
        positions[node] = position;
        slots[position] = (struct hub_slot){node, parent, position + 1, sizes[node]};
    }
    free(sizes);
}

static void grow_tree(void *context, size_t worker, size_t index)
{
    struct hub_sample *sample = context;
    size_t count = sample->graph->node_count;
    size_t number = sample->round_start + index;
    uint64_t seed = number;
    // One root from each stretch of the nodes spreads them over the map.
    size_t root = (number * count + random_next(&seed) % count) / sample->tree_count;
    struct graph_tree tree = sample->trees[worker];
    graph_tree_grow(&tree, sample->graph, (uint32_t)root);
    lay_out(&tree, count, sample->slots + number * count, sample->positions + number * count);
    sample->trees[worker] = tree;
}

static void take_sample(struct hub_sample *sample, const struct workers *workers)
{
    size_t count = sample->graph->node_count;
    sample->slots = memory_alloc(sample->tree_count * count, sizeof *sample->slots);
    sample->positions = memory_alloc(sample->tree_count * count, sizeof *sample->positions);
    sample->scores = memory_alloc(count, sizeof *sample->scores);
    for (size_t start = 0; start < sample->tree_count; start += TREES_PER_ROUND) {
        workers_report(workers, "ranking hubs", start, sample->tree_count);
        sample->round_start = start;
        size_t size = (size_t)min_i64((int64_t)(sample->tree_count - start), TREES_PER_ROUND);
        workers_run(workers, size, grow_tree, sample);
    }
    for (size_t i = 0; i < sample->tree_count * count; i++) {
        sample->scores[sample->slots[i].node] += sample->slots[i].paths;
    }
    for (size_t i = 0; i < workers->count; i++) {
        graph_tree_finish(&sample->trees[i]);
    }
}

static void strike_out(struct hub_sample *sample, struct hub_slot *slots, uint32_t top)
{
    uint32_t paths = slots[top].paths;
    for (uint32_t i = slots[top].parent; i != NO_NODE; i = slots[i].parent) {
        slots[i].paths -= paths;
        sample->scores[slots[i].node] -= paths;
    }
    for (uint32_t i = top; i < slots[top].end;) {
        struct hub_slot *slot = &slots[i];
        i = slot->paths == 0 ? slot->end : i + 1;
        sample->scores[slot->node] -= slot->paths;
        slot->paths = 0;
    }
}

// Returns a node's heap key, where lower is better. The number of edges breaks ties.
static int64_t key_of(const struct hub_sample *sample, uint32_t node)
{
    const struct graph_node *item = &sample->graph->nodes.items[node];
    uint64_t seed = node;
    int64_t degree = min_i64(item[1].first - item->first, UINT16_MAX);
    int64_t scatter = (int64_t)(random_next(&seed) & UINT8_MAX);
    return -(sample->scores[node] << 24 | degree << 8 | scatter);
}

uint32_t *hubs_order(const struct graph *graph, const struct workers *workers, size_t *forecast)
{
    size_t count = graph->node_count;
    int64_t affordable = TREE_NODE_BUDGET / max_i64(1, (int64_t)count);
    struct hub_sample sample = {
        .graph = graph,
        .tree_count = (size_t)min_i64(min_i64(TREE_LIMIT, (int64_t)count), affordable),
    };
    take_sample(&sample, workers);

    size_t hubs_met = 0;
    min_heap heap = {0};
    for (uint32_t node = 0; node < count; node++) {
        heap_push(&heap, (struct heap_item){key_of(&sample, node), node, 0});
    }
    uint32_t *order = memory_alloc(count, sizeof *order);
    for (size_t rank = 0; rank < count;) {
        // Scores only fall, so an item whose key is still current is the best one left.
        struct heap_item item = heap_pop(&heap);
        if (item.key != key_of(&sample, item.id)) {
            heap_push(&heap, (struct heap_item){key_of(&sample, item.id), item.id, 0});
            continue;
        }
        order[rank++] = item.id;
        for (size_t tree = 0; tree < sample.tree_count && sample.scores[item.id] > 0; tree++) {
            uint32_t position = sample.positions[tree * count + item.id];
            struct hub_slot *slots = sample.slots + tree * count;
            if (position != NO_NODE && slots[position].paths > 0) {
                strike_out(&sample, slots, position);
                hubs_met++;
            }
        }
    }
    *forecast = sample.tree_count > 0 ? SAMPLE_BIAS * hubs_met * count / sample.tree_count : 0;
    ARRAY_FREE(heap);
    free(sample.slots);
    free(sample.positions);
    free(sample.scores);
    return order;
}
