#include "nav/corners/label_drafts.h"

#include "nav/corners/hubs.h"
#include "shared/base/random.h"

#include <string.h>

enum {
    BATCH_LIMIT = 512,
    // A batch has this many times fewer hubs than all the batches before it.
    BATCH_SHARE = 16,
    // A sample's trees together hold each candidate about this many times. A small graph can afford
    // more, and a very large one only the limit.
    SAMPLE_DEPTH = 16,
    SAMPLE_LEAST_NODES = 100 * 1000,
    SAMPLE_NODE_LIMIT = 2 * 1000 * 1000,
    // The order is fitted to the sample, so other nodes need more hubs than its roots do.
    SAMPLE_BIAS = 2,
};

struct hub_search {
    // `costs` has the best cost so far by node. The other array has the current hub's cost to each
    // earlier hub, by rank.
    uint32_t *costs;
    uint32_t *hub_costs;
    index_array touched;
    min_heap heap;
};

struct labeller {
    const struct graph *graph;
    const struct workers *workers;
    struct label_drafts *drafts;
    size_t entry_count;
    // The searches of the current batch start from these nodes.
    const uint32_t *roots;
    // The nodes that each of them reached. An empty tree means that a cost passed the limit.
    node_tree trees[BATCH_LIMIT];
    struct hub_search hub_searches[WORKER_LIMIT];
    // For each node of the tree that is being entered, the index of its new entry.
    index_array new_entries;
};

static bool is_covered(const struct hub_search *hub_search, const struct label_draft *draft,
                       uint32_t cost)
{
    for (uint32_t i = 0; i < draft->count; i++) {
        const struct draft_entry *entry = &draft->items[i];
        if ((uint64_t)hub_search->hub_costs[entry->hub_rank] + entry->cost <= cost) {
            return true;
        }
    }
    return false;
}

static uint32_t edge_back(const struct graph *graph, const struct tree_node *parent,
                          struct heap_item to)
{
    uint32_t first = graph->nodes.items[to.id].first;
    uint32_t edge = 0;
    while (graph_edge_end(graph, first + edge) != parent->node ||
           graph_edge_at(graph, to.id, first + edge).cost != to.key - parent->cost) {
        edge++;
    }
    return edge;
}

// A search passes no hub of a rank below `least_rank`.
static void spread(const struct labeller *labeller, struct hub_search *hub_search,
                   uint32_t least_rank, const node_tree *tree)
{
    const struct tree_node *last = &ARRAY_LAST(*tree);
    const struct graph_node *node = &labeller->graph->nodes.items[last->node];
    for (uint32_t i = node->first; i < node[1].first; i++) {
        struct graph_edge edge = graph_edge_at(labeller->graph, last->node, i);
        int64_t cost = min_i64(last->cost + edge.cost, LABEL_COST_LIMIT);
        if (cost < hub_search->costs[edge.to] && labeller->drafts->ranks[edge.to] >= least_rank) {
            hub_search->costs[edge.to] = (uint32_t)cost;
            ARRAY_PUSH(hub_search->touched, edge.to);
            heap_push(&hub_search->heap,
                      (struct heap_item){cost, edge.to, (uint32_t)tree->count - 1});
        }
    }
}

static void grow_tree(void *context, size_t worker, size_t index)
{
    struct labeller *labeller = context;
    const struct label_drafts *drafts = labeller->drafts;
    // These are copied, so that threads do not write to one cache line.
    struct hub_search hub_search = labeller->hub_searches[worker];
    node_tree tree = labeller->trees[index];
    uint32_t root = labeller->roots[index];
    const struct label_draft *own = &drafts->items[root];
    for (uint32_t i = 0; i < own->count; i++) {
        hub_search.hub_costs[own->items[i].hub_rank] = own->items[i].cost;
    }
    hub_search.costs[root] = 0;
    ARRAY_PUSH(hub_search.touched, root);
    tree.count = 0;
    ARRAY_PUSH(tree, (struct tree_node){.node = root});
    spread(labeller, &hub_search, drafts->ranks[root], &tree);
    while (hub_search.heap.count > 0) {
        struct heap_item item = heap_pop(&hub_search.heap);
        uint32_t cost = (uint32_t)item.key;
        if (cost > hub_search.costs[item.id] ||
            is_covered(&hub_search, &drafts->items[item.id], cost)) {
            continue;
        }
        if (cost == LABEL_COST_LIMIT) {
            tree.count = 0;
            hub_search.heap.count = 0;
            break;
        }
        uint32_t edge = edge_back(labeller->graph, &tree.items[item.data], item);
        ARRAY_PUSH(tree, (struct tree_node){item.id, cost, item.data, edge});
        spread(labeller, &hub_search, drafts->ranks[root], &tree);
    }
    for (uint32_t i = 0; i < own->count; i++) {
        hub_search.hub_costs[own->items[i].hub_rank] = UINT32_MAX;
    }
    while (hub_search.touched.count > 0) {
        hub_search.costs[hub_search.touched.items[--hub_search.touched.count]] = UINT32_MAX;
    }
    labeller->hub_searches[worker] = hub_search;
    labeller->trees[index] = tree;
}

static void grow_trees(struct labeller *labeller, const uint32_t *roots, size_t count)
{
    labeller->roots = roots;
    workers_run(labeller->workers, count, grow_tree, labeller);
}

static bool enter_tree(struct labeller *labeller, uint32_t rank, const node_tree *tree)
{
    labeller->new_entries.count = 0;
    ARRAY_PUSH(labeller->new_entries, 0);
    for (size_t i = 1; i < tree->count; i++) {
        struct tree_node item = tree->items[i];
        struct label_draft *draft = &labeller->drafts->items[item.node];
        if (draft->count == draft->capacity) {
            // A draft grows slowly, because the drafts take most of a bake's memory.
            draft->capacity += draft->capacity / 4 + 8;
            draft->items = memory_resize(draft->items, draft->capacity, sizeof *draft->items);
        }
        ARRAY_PUSH(labeller->new_entries, draft->count);
        draft->items[draft->count++] = (struct draft_entry){
            rank, item.cost, item.edge, labeller->new_entries.items[item.parent]};
    }
    labeller->entry_count += tree->count;
    return tree->count > 0 && labeller->entry_count <= labels_entry_limit(labeller->graph);
}

// Enters the hubs that have been chosen, from the rank `start` on.
static bool enter_hubs(struct labeller *labeller, size_t start)
{
    struct label_drafts *drafts = labeller->drafts;
    for (size_t rank = start; rank < drafts->order.count; rank++) {
        drafts->ranks[drafts->order.items[rank]] = (uint32_t)rank;
    }
    while (start < drafts->order.count) {
        workers_report(labeller->workers, "labelling", start, drafts->node_count);
        int64_t wanted = min_i64(1 + (int64_t)start / BATCH_SHARE, BATCH_LIMIT);
        size_t size = (size_t)min_i64(wanted, (int64_t)(drafts->order.count - start));
        grow_trees(labeller, drafts->order.items + start, size);
        for (size_t i = 0; i < size; i++) {
            if (!enter_tree(labeller, (uint32_t)start++, &labeller->trees[i])) {
                return false;
            }
        }
    }
    return true;
}

// Lists the nodes that are no hubs yet, in a random order.
static index_array shuffle_candidates(const struct label_drafts *drafts)
{
    index_array candidates = {0};
    uint64_t random = drafts->order.count;
    for (uint32_t node = 0; node < drafts->node_count; node++) {
        if (drafts->ranks[node] == NO_NODE) {
            size_t other = random_next(&random) % (candidates.count + 1);
            ARRAY_PUSH(candidates, node);
            ARRAY_LAST(candidates) = candidates.items[other];
            candidates.items[other] = node;
        }
    }
    return candidates;
}

static bool take_sample(struct labeller *labeller, const index_array *candidates,
                        struct hub_sample *sample)
{
    int64_t wanted =
        min_i64(SAMPLE_DEPTH * (int64_t)candidates->count + SAMPLE_LEAST_NODES, SAMPLE_NODE_LIMIT);
    while ((int64_t)sample->slots.count < wanted && sample->tree_count < candidates->count) {
        // Small batches cannot overshoot by much.
        int64_t size = min_i64(2 + (int64_t)sample->tree_count / 4, BATCH_LIMIT);
        size = min_i64(size, (int64_t)(candidates->count - sample->tree_count));
        grow_trees(labeller, candidates->items + sample->tree_count, (size_t)size);
        for (int64_t i = 0; i < size; i++) {
            if (labeller->trees[i].count == 0) {
                return false;
            }
            hub_sample_add(sample, &labeller->trees[i]);
        }
    }
    return true;
}

static bool run_round(struct labeller *labeller)
{
    struct label_drafts *drafts = labeller->drafts;
    size_t start = drafts->order.count;
    workers_report(labeller->workers, "labelling", start, drafts->node_count);
    index_array candidates = shuffle_candidates(drafts);
    struct hub_sample sample = {0};
    bool fits = take_sample(labeller, &candidates, &sample);
    if (fits) {
        size_t forecast = hubs_choose(&sample, labeller->graph, &candidates, &drafts->order);
        fits =
            labeller->entry_count + SAMPLE_BIAS * forecast <= labels_entry_limit(labeller->graph);
    }
    ARRAY_FREE(sample.slots);
    ARRAY_FREE(candidates);
    return fits && enter_hubs(labeller, start);
}

static uint32_t *create_maxima(size_t count)
{
    return memset(memory_alloc(count + 1, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

bool drafts_build(struct label_drafts *drafts, const struct graph *graph,
                  const struct workers *workers)
{
    size_t count = graph->node_count;
    *drafts = (struct label_drafts){count, memory_alloc(count + 1, sizeof *drafts->items),
                                    .ranks = create_maxima(count)};
    struct labeller labeller = {.graph = graph, .workers = workers, .drafts = drafts};
    for (size_t i = 0; i < workers->count; i++) {
        labeller.hub_searches[i].costs = create_maxima(count);
        labeller.hub_searches[i].hub_costs = create_maxima(count);
    }
    bool fits = true;
    while (fits && drafts->order.count < count) {
        fits = run_round(&labeller);
    }
    ARRAY_FREE(labeller.new_entries);
    for (size_t i = 0; i < BATCH_LIMIT; i++) {
        ARRAY_FREE(labeller.trees[i]);
    }
    for (size_t i = 0; i < workers->count; i++) {
        free(labeller.hub_searches[i].costs);
        free(labeller.hub_searches[i].hub_costs);
        ARRAY_FREE(labeller.hub_searches[i].touched);
        ARRAY_FREE(labeller.hub_searches[i].heap);
    }
    return fits;
}

void drafts_finish(struct label_drafts *drafts)
{
    for (size_t node = 0; node < drafts->node_count; node++) {
        free(drafts->items[node].items);
    }
    free(drafts->items);
    free(drafts->ranks);
    ARRAY_FREE(drafts->order);
}
