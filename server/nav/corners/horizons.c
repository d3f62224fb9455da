#include "nav/corners/horizons.h"

// A slot stands for the paths that leave a corner by the edges from `first` up to `end`, which are
// all on one side.
struct horizon_slot {
    size_t index;
    uint32_t node;
    struct edge_run edges;
};

// A slot whose horizon waits for those of two others.
struct horizon_task {
    struct horizon_slot slot;
    struct bounds shadow;
};

struct closing {
    struct horizons *horizons;
    bool *begun;
    ARRAY(struct horizon_task) tasks;
};

static size_t slot_count(const struct graph *graph)
{
    return graph->edges.count + 2 * graph->node_count;
}

static struct horizon_slot slot_of(uint32_t node, enum side solid, struct edge_run edges)
{
    return (struct horizon_slot){edges.end + 2 * (size_t)node + (solid == SIDE_LEFT), node, edges};
}

static struct horizon_slot find_slot(const struct graph *graph, struct approach approach)
{
    return slot_of(approach.node, approach.solid,
                   graph_taut_edges(graph, approach.node, approach.heading, approach.solid));
}

void horizons_init(struct horizons *horizons, const struct graph *graph)
{
    horizons->graph = graph;
    horizons->bounds = memory_alloc(slot_count(graph), sizeof *horizons->bounds);
    for (uint32_t node = 0; node < graph->corner_count; node++) {
        struct point2 at = graph->nodes.items[node].corner.at;
        struct edge_run all = graph_side_edges(graph, node, SIDE_NONE);
        size_t first = slot_of(node, SIDE_RIGHT, (struct edge_run){all.first, all.first}).index;
        for (size_t i = first; i <= slot_of(node, SIDE_LEFT, all).index; i++) {
            horizons->bounds[i] = bounds_of(at, at);
        }
    }
}

void horizons_finish(struct horizons *horizons)
{
    free(horizons->bounds);
}

void horizons_add_shadow(struct horizons *horizons, struct approach approach, struct bounds shadow)
{
    struct bounds *bounds = &horizons->bounds[find_slot(horizons->graph, approach).index];
    *bounds = bounds_union(*bounds, shadow);
}

// Starts on a slot, or returns false if it was started before. A slot's horizon is open until the
// slot is done, so every slot on a loop keeps an open horizon.
static bool begin(struct closing *closing, struct horizon_slot slot)
{
    if (closing->begun[slot.index]) {
        return false;
    }
    closing->begun[slot.index] = true;
    struct bounds *bounds = &closing->horizons->bounds[slot.index];
    ARRAY_PUSH(closing->tasks, (struct horizon_task){slot, *bounds});
    *bounds = HORIZON_OPEN;
    return true;
}

// A slot's horizon is that of the slot with one edge fewer, joined with that of the paths that
// follow its last edge.
static void work_on_last(struct closing *closing)
{
    const struct graph *graph = closing->horizons->graph;
    struct bounds *bounds = closing->horizons->bounds;
    struct horizon_task task = ARRAY_LAST(closing->tasks);
    struct horizon_slot slot = task.slot;
    struct bounds horizon = task.shadow;
    if (slot.edges.end > slot.edges.first) {
        struct horizon_slot fewer = {
            slot.index - 1, slot.node, {slot.edges.first, slot.edges.end - 1}};
        if (begin(closing, fewer)) {
            return;
        }
        uint32_t to = graph_edge_end(graph, fewer.edges.end);
        struct bounds beyond = HORIZON_OPEN;
        if (to < graph->corner_count && !horizon_is_open(bounds[fewer.index])) {
            const struct corner *corner = &graph->nodes.items[to].corner;
            struct point2 heading = point2_sub(corner->at, graph->nodes.items[slot.node].corner.at);
            struct horizon_slot next =
                find_slot(graph, (struct approach){to, heading, corner_side(corner, heading)});
            if (begin(closing, next)) {
                return;
            }
            beyond = bounds[next.index];
        }
        horizon = bounds_union(horizon, bounds_union(bounds[fewer.index], beyond));
    }
    bounds[slot.index] = horizon;
    closing->tasks.count--;
}

void horizons_close(struct horizons *horizons)
{
    const struct graph *graph = horizons->graph;
    struct closing closing = {horizons, memory_alloc(slot_count(graph), sizeof(bool)), {0}};
    for (uint32_t node = 0; node < graph->corner_count; node++) {
        begin(&closing, slot_of(node, SIDE_RIGHT, graph_side_edges(graph, node, SIDE_RIGHT)));
        while (closing.tasks.count > 0) {
            work_on_last(&closing);
        }
        begin(&closing, slot_of(node, SIDE_LEFT, graph_side_edges(graph, node, SIDE_LEFT)));
        while (closing.tasks.count > 0) {
            work_on_last(&closing);
        }
    }
    ARRAY_FREE(closing.tasks);
    free(closing.begun);
}

struct bounds horizons_find(const struct horizons *horizons, struct approach approach)
{
    if (approach.solid == SIDE_NONE) {
        return HORIZON_OPEN;
    }
    return horizons->bounds[find_slot(horizons->graph, approach).index];
}
