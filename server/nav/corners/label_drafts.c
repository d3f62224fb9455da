#include "nav/corners/label_drafts.h"

#include <string.h>

enum {
    BATCH_LIMIT = 512,
    // A batch has this many times fewer hubs than all the batches before it.
    BATCH_SHARE = 16,
};

// A node that gets a label entry for the current hub.
struct find {
    uint32_t node;
    uint32_t cost;
    // The index of the node from which this one was reached, and the edge that leads back there.
    uint32_t parent;
    uint32_t edge;
};

typedef ARRAY(struct find) find_array;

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
    const uint32_t *order;
    const uint32_t *ranks;
    struct label_draft *drafts;
    index_array *hub_paths;
    ARRAY(struct hub_path_step) steps;
    size_t entry_count;
    size_t batch_start;
    // The nodes that each hub of the batch reached, starting with itself. An empty list means that
    // a cost passed the limit.
    find_array finds[BATCH_LIMIT];
    struct hub_search hub_searches[WORKER_LIMIT];
};

static bool is_covered(const struct hub_search *hub_search, const struct label_draft *draft,
                       uint32_t cost)
{
    for (uint32_t i = 0; i < draft->count; i++) {
        struct label_entry entry = draft->items[i].entry;
        if ((uint64_t)hub_search->hub_costs[entry.hub] + entry.cost <= cost) {
            return true;
        }
    }
    return false;
}

static uint32_t edge_back(const struct graph *graph, const struct find *parent, struct heap_item to)
{
    uint32_t first = graph->nodes.items[to.id].first;
    uint32_t edge = 0;
    while (graph_edge_end(graph, first + edge) != parent->node ||
           graph_edge_at(graph, to.id, first + edge).cost != to.key - parent->cost) {
        edge++;
    }
    return edge;
}

static void spread(const struct labeller *labeller, struct hub_search *hub_search, uint32_t rank,
                   const find_array *finds)
{
    const struct find *find = &ARRAY_LAST(*finds);
    const struct graph_node *node = &labeller->graph->nodes.items[find->node];
    for (uint32_t i = node->first; i < node[1].first; i++) {
        struct graph_edge edge = graph_edge_at(labeller->graph, find->node, i);
        int64_t cost = min_i64(find->cost + edge.cost, LABEL_COST_LIMIT);
        if (cost < hub_search->costs[edge.to] && labeller->ranks[edge.to] > rank) {
            hub_search->costs[edge.to] = (uint32_t)cost;
            ARRAY_PUSH(hub_search->touched, edge.to);
            heap_push(&hub_search->heap,
                      (struct heap_item){cost, edge.to, (uint32_t)finds->count - 1});
        }
    }
}

static void probe(void *context, size_t worker, size_t index)
{
    struct labeller *labeller = context;
    // These are copied, so that threads do not write to one cache line.
    struct hub_search hub_search = labeller->hub_searches[worker];
    find_array finds = labeller->finds[index];
    uint32_t rank = (uint32_t)(labeller->batch_start + index);
    const struct label_draft *own = &labeller->drafts[labeller->order[rank]];
    for (uint32_t i = 0; i < own->count; i++) {
        hub_search.hub_costs[own->items[i].entry.hub] = own->items[i].entry.cost;
    }
    finds.count = 0;
    ARRAY_PUSH(finds, (struct find){.node = labeller->order[rank]});
    spread(labeller, &hub_search, rank, &finds);
    while (hub_search.heap.count > 0) {
        struct heap_item item = heap_pop(&hub_search.heap);
        uint32_t cost = (uint32_t)item.key;
        if (cost > hub_search.costs[item.id] ||
            is_covered(&hub_search, &labeller->drafts[item.id], cost)) {
            continue;
        }
        if (cost == LABEL_COST_LIMIT) {
            finds.count = 0;
            hub_search.heap.count = 0;
            break;
        }
        uint32_t edge = edge_back(labeller->graph, &finds.items[item.data], item);
        ARRAY_PUSH(finds, (struct find){item.id, cost, item.data, edge});
        spread(labeller, &hub_search, rank, &finds);
    }
    for (uint32_t i = 0; i < own->count; i++) {
        hub_search.hub_costs[own->items[i].entry.hub] = UINT32_MAX;
    }
    while (hub_search.touched.count > 0) {
        hub_search.costs[hub_search.touched.items[--hub_search.touched.count]] = UINT32_MAX;
    }
    labeller->hub_searches[worker] = hub_search;
    labeller->finds[index] = finds;
}

static bool enter_finds(struct labeller *labeller, uint32_t rank, const find_array *finds)
{
    labeller->steps.count = 0;
    for (size_t i = 0; i < finds->count; i++) {
        ARRAY_PUSH(labeller->steps,
                   (struct hub_path_step){finds->items[i].node, finds->items[i].parent, 0});
    }
    hub_paths_add(labeller->hub_paths, labeller->steps.items, finds->count);
    for (size_t i = 1; i < finds->count; i++) {
        struct find find = finds->items[i];
        struct label_draft *draft = &labeller->drafts[find.node];
        if (draft->count == draft->capacity) {
            // A draft grows slowly, because the drafts take most of a bake's memory.
            draft->capacity += draft->capacity / 4 + 8;
            draft->items = memory_resize(draft->items, draft->capacity, sizeof *draft->items);
        }
        draft->items[draft->count++] =
            (struct draft_entry){{rank, find.cost}, find.edge, labeller->steps.items[i].position};
    }
    labeller->entry_count += finds->count;
    return finds->count > 0 && labeller->entry_count <= labels_entry_limit(labeller->graph);
}

static uint32_t *create_costs(size_t count)
{
    return memset(memory_alloc(count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

bool drafts_fill(struct label_draft *drafts, index_array *hub_paths, const struct graph *graph,
                 const uint32_t *order, const uint32_t *ranks, const struct workers *workers)
{
    size_t count = graph->node_count;
    struct labeller labeller = {
        .graph = graph, .order = order, .ranks = ranks, .drafts = drafts, .hub_paths = hub_paths};
    for (size_t i = 0; i < workers->count; i++) {
        labeller.hub_searches[i].costs = create_costs(count);
        labeller.hub_searches[i].hub_costs = create_costs(count);
    }
    bool fits = true;
    while (fits && labeller.batch_start < count) {
        size_t start = labeller.batch_start;
        workers_report(workers, "labelling", start, count);
        int64_t wanted = min_i64(1 + (int64_t)start / BATCH_SHARE, BATCH_LIMIT);
        size_t size = (size_t)min_i64(wanted, (int64_t)(count - start));
        workers_run(workers, size, probe, &labeller);
        for (size_t i = 0; fits && i < size; i++) {
            fits = enter_finds(&labeller, (uint32_t)(start + i), &labeller.finds[i]);
        }
        labeller.batch_start += size;
    }
    ARRAY_FREE(labeller.steps);
    for (size_t i = 0; i < BATCH_LIMIT; i++) {
        ARRAY_FREE(labeller.finds[i]);
    }
    for (size_t i = 0; i < workers->count; i++) {
        free(labeller.hub_searches[i].costs);
        free(labeller.hub_searches[i].hub_costs);
        ARRAY_FREE(labeller.hub_searches[i].touched);
        ARRAY_FREE(labeller.hub_searches[i].heap);
    }
    return fits;
}
