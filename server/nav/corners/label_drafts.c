#include "nav/corners/label_drafts.h"

#include <string.h>

enum {
    BATCH_LIMIT = 512,
    // A batch is this many times smaller than the hubs before it.
    BATCH_SHARE = 16,
};

// A node that a hub enters itself at.
struct find {
    uint32_t node;
    uint32_t cost;
    // The find from which it was reached, and its own edge back there.
    uint32_t parent;
    uint32_t edge;
};

typedef ARRAY(struct find) find_array;

struct prober {
    // By node: the best cost so far. By rank: the current hub's cost to earlier ones.
    uint32_t *costs;
    uint32_t *hub_costs;
    index_array touched;
    min_heap heap;
};

struct drafter {
    const struct graph *graph;
    const uint32_t *order;
    const uint32_t *ranks;
    struct label_draft *drafts;
    index_array *hub_paths;
    ARRAY(struct hub_path_step) steps;
    size_t entry_count;
    size_t batch_start;
    // The first find is the hub itself. None at all means that a cost passed the limit.
    find_array finds[BATCH_LIMIT];
    struct prober probers[WORKER_LIMIT];
};

static bool is_covered(const struct prober *prober, const struct label_draft *draft, uint32_t cost)
{
    for (uint32_t i = 0; i < draft->count; i++) {
        struct label_entry entry = draft->items[i].entry;
        if ((uint64_t)prober->hub_costs[entry.hub] + entry.cost <= cost) {
            return true;
        }
    }
    return false;
}

static uint32_t edge_back(const struct graph *graph, const struct find *parent, struct heap_item to)
{
    const struct graph_edge *edges = graph->edges.items + graph->nodes.items[to.id].first;
    uint32_t edge = 0;
    while (edges[edge].to != parent->node || edges[edge].cost != to.key - parent->cost) {
        edge++;
    }
    return edge;
}

static void spread(const struct drafter *drafter, struct prober *prober, uint32_t rank,
                   const find_array *finds)
{
    const struct find *find = &ARRAY_LAST(*finds);
    const struct graph_node *node = &drafter->graph->nodes.items[find->node];
    for (uint32_t i = node->first; i < node[1].first; i++) {
        struct graph_edge edge = drafter->graph->edges.items[i];
        int64_t cost = min_i64(find->cost + edge.cost, LABEL_COST_LIMIT);
        if (cost < prober->costs[edge.to] && drafter->ranks[edge.to] > rank) {
            prober->costs[edge.to] = (uint32_t)cost;
            ARRAY_PUSH(prober->touched, edge.to);
            heap_push(&prober->heap, (struct heap_item){cost, edge.to, (uint32_t)finds->count - 1});
        }
    }
}

static void probe(void *context, size_t worker, size_t index)
{
    struct drafter *drafter = context;
    // Copies, so that threads do not write to one cache line.
    struct prober prober = drafter->probers[worker];
    find_array finds = drafter->finds[index];
    uint32_t rank = (uint32_t)(drafter->batch_start + index);
    const struct label_draft *own = &drafter->drafts[drafter->order[rank]];
    for (uint32_t i = 0; i < own->count; i++) {
        prober.hub_costs[own->items[i].entry.hub] = own->items[i].entry.cost;
    }
    finds.count = 0;
    ARRAY_PUSH(finds, (struct find){.node = drafter->order[rank]});
    spread(drafter, &prober, rank, &finds);
    while (prober.heap.count > 0) {
        struct heap_item item = heap_pop(&prober.heap);
        uint32_t cost = (uint32_t)item.key;
        if (cost > prober.costs[item.id] || is_covered(&prober, &drafter->drafts[item.id], cost)) {
            continue;
        }
        if (cost == LABEL_COST_LIMIT) {
            finds.count = 0;
            prober.heap.count = 0;
            break;
        }
        uint32_t edge = edge_back(drafter->graph, &finds.items[item.data], item);
        ARRAY_PUSH(finds, (struct find){item.id, cost, item.data, edge});
        spread(drafter, &prober, rank, &finds);
    }
    for (uint32_t i = 0; i < own->count; i++) {
        prober.hub_costs[own->items[i].entry.hub] = UINT32_MAX;
    }
    while (prober.touched.count > 0) {
        prober.costs[prober.touched.items[--prober.touched.count]] = UINT32_MAX;
    }
    drafter->probers[worker] = prober;
    drafter->finds[index] = finds;
}

static bool enter_finds(struct drafter *drafter, uint32_t rank, const find_array *finds)
{
    drafter->steps.count = 0;
    for (size_t i = 0; i < finds->count; i++) {
        ARRAY_PUSH(drafter->steps,
                   (struct hub_path_step){finds->items[i].node, finds->items[i].parent, 0});
    }
    hub_paths_add(drafter->hub_paths, drafter->steps.items, finds->count);
    for (size_t i = 1; i < finds->count; i++) {
        struct find find = finds->items[i];
        struct label_draft *draft = &drafter->drafts[find.node];
        if (draft->count == draft->capacity) {
            // Slow growth, because the drafts are most of a bake's memory.
            draft->capacity += draft->capacity / 4 + 8;
            draft->items = memory_resize(draft->items, draft->capacity, sizeof *draft->items);
        }
        draft->items[draft->count++] =
            (struct draft_entry){{rank, find.cost}, find.edge, drafter->steps.items[i].position};
    }
    drafter->entry_count += finds->count;
    return finds->count > 0 && drafter->entry_count <= labels_entry_limit(drafter->graph);
}

static uint32_t *create_costs(size_t count)
{
    return memset(memory_alloc(count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

bool drafts_fill(struct label_draft *drafts, index_array *hub_paths, const struct graph *graph,
                 const uint32_t *order, const uint32_t *ranks, const struct workers *workers)
{
    size_t count = graph->node_count;
    struct drafter drafter = {
        .graph = graph, .order = order, .ranks = ranks, .drafts = drafts, .hub_paths = hub_paths};
    for (size_t i = 0; i < workers->count; i++) {
        drafter.probers[i].costs = create_costs(count);
        drafter.probers[i].hub_costs = create_costs(count);
    }
    bool fits = true;
    while (fits && drafter.batch_start < count) {
        size_t start = drafter.batch_start;
        workers_report(workers, "labelling", start, count);
        int64_t wanted = min_i64(1 + (int64_t)start / BATCH_SHARE, BATCH_LIMIT);
        size_t size = (size_t)min_i64(wanted, (int64_t)(count - start));
        workers_run(workers, size, probe, &drafter);
        for (size_t i = 0; fits && i < size; i++) {
            fits = enter_finds(&drafter, (uint32_t)(start + i), &drafter.finds[i]);
        }
        drafter.batch_start += size;
    }
    ARRAY_FREE(drafter.steps);
    for (size_t i = 0; i < BATCH_LIMIT; i++) {
        ARRAY_FREE(drafter.finds[i]);
    }
    for (size_t i = 0; i < workers->count; i++) {
        free(drafter.probers[i].costs);
        free(drafter.probers[i].hub_costs);
        ARRAY_FREE(drafter.probers[i].touched);
        ARRAY_FREE(drafter.probers[i].heap);
    }
    return fits;
}
