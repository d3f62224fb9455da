#include "nav/corners/horizons.h"

// A way to a hub, and the side on which the solid lies as it arrives.
struct arrival {
    uint32_t hub;
    enum side solid;
};

void horizons_init(struct horizons *horizons, const struct graph *graph,
                   const struct labels *labels)
{
    *horizons = (struct horizons){
        graph,
        labels,
        memory_alloc(graph->node_count + 1, sizeof *horizons->by_hub),
        memory_alloc(labels->onward.count + 1, sizeof *horizons->by_entry),
    };
}

void horizons_finish(struct horizons *horizons)
{
    free(horizons->by_hub);
    free(horizons->by_entry);
}

// Rounded costs can make a path that changes sides the cheapest, but only at a very sharp corner.
// An acute one therefore has no sides here, like a link's node.
static bool has_sides(const struct graph *graph, uint32_t node)
{
    const struct corner *corner = &graph->nodes.items[node].corner;
    return node < graph->corner_count &&
           dot(point2_sub(corner->before, corner->at), point2_sub(corner->after, corner->at)) <= 0;
}

static uint32_t *districts_at(const struct horizons *horizons, uint32_t hub, enum side solid)
{
    return &horizons->by_hub[hub][solid == SIDE_LEFT && has_sides(horizons->graph, hub)];
}

static uint32_t districts_beyond(const struct horizons *horizons, struct arrival arrival)
{
    return *districts_at(horizons, arrival.hub, other_side(arrival.solid));
}

void horizons_add(struct horizons *horizons, struct approach approach, uint8_t district)
{
    struct label_range range = labels_select(horizons->labels, horizons->graph, approach);
    *districts_at(horizons, approach.node, approach.solid) |= UINT32_C(1) << district;
    if (range.end > range.first) {
        horizons->by_entry[range.end - 1] |= UINT32_C(1) << district;
    }
}

// `path` is working space.
static struct arrival arrival_of(const struct horizons *horizons, uint32_t node, uint32_t entry,
                                 index_array *path)
{
    const struct graph_node *nodes = horizons->graph->nodes.items;
    path->count = 0;
    ARRAY_PUSH(*path, node);
    labels_read_path(horizons->labels, node, entry, path);
    const struct corner *corner = &nodes[ARRAY_LAST(*path)].corner;
    struct point2 heading = point2_sub(corner->at, nodes[path->items[path->count - 2]].corner.at);
    return (struct arrival){ARRAY_LAST(*path), corner_side(corner, heading)};
}

void horizons_close(struct horizons *horizons)
{
    const struct labels *labels = horizons->labels;
    uint32_t *by_entry = horizons->by_entry;
    int8_t *sides = memory_alloc(labels->onward.count + 1, sizeof *sides);
    index_array path = {0};
    for (uint32_t run = 0; run < 2 * horizons->graph->node_count; run++) {
        struct label_range range = labels_side(labels, run / 2, run % 2 ? SIDE_LEFT : SIDE_RIGHT);
        uint32_t districts = 0;
        for (uint32_t entry = range.end; entry-- > range.first;) {
            struct arrival arrival = arrival_of(horizons, run / 2, entry, &path);
            districts |= by_entry[entry];
            *districts_at(horizons, arrival.hub, arrival.solid) |= districts;
            sides[entry] = (int8_t)arrival.solid;
        }
    }
    for (uint32_t run = 0; run < 2 * horizons->graph->node_count; run++) {
        struct label_range range = labels_side(labels, run / 2, run % 2 ? SIDE_LEFT : SIDE_RIGHT);
        uint32_t districts = 0;
        for (uint32_t entry = range.first; entry < range.end; entry++) {
            struct arrival arrival = {labels_hub(labels, entry), (enum side)sides[entry]};
            districts |= districts_beyond(horizons, arrival);
            by_entry[entry] = districts;
        }
    }
    ARRAY_FREE(path);
    free(sides);
}

uint32_t horizons_find(const struct horizons *horizons, struct approach approach,
                       struct label_range range)
{
    return districts_beyond(horizons, (struct arrival){approach.node, approach.solid}) |
           (range.end > range.first ? horizons->by_entry[range.end - 1] : 0);
}
