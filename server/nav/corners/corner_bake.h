// Everything that the corner planner bakes for one radius. It never changes afterwards.
#pragma once

#include "nav/corners/landmarks.h"
#include "nav/corners/wedges.h"
#include "nav/nav.h"

struct corner_bake {
    const struct world *world;
    int32_t radius_mm;
    struct navmesh navmesh;
    // If the navmesh has prices, this is the spacing of the vertices between them.
    int32_t spacing_mm;
    struct portals portals;
    struct links links;
    // The graph's nodes at which links meet the ground.
    struct cell_points entrances;
    struct graph graph;
    // One of `labels` and `landmarks` is filled, unless the graph lacks its lines of sight.
    struct labels labels;
    struct landmarks landmarks;
    // This is empty if there are no labels, if the level has too many view cones, or if it has
    // costs, since this graph then serves few queries.
    struct wedges wedges;
    // The island of each part of the ground, and after those of each link node.
    uint32_t *islands;
    size_t island_count;
    // These are the same, except that one-way drops join nothing. So a roof with a drop is still
    // reported as an island, and nobody is started on it.
    uint32_t *reported_islands;
    size_t reported_island_count;
    // If there is a cache, all that cache.h lists lies in this.
    struct file_mapping mapping;
    // The cache had the bake already.
    bool from_cache;
};

// `options` is not NULL. Returns NULL with the cause in `error`.
struct corner_bake *corner_bake_create(const struct world *world, int32_t radius_mm,
                                       const struct nav_options *options, struct error *error);
void corner_bake_destroy(struct corner_bake *bake);

// The figure includes one thread's tables for queries.
size_t corner_bake_memory_bytes(struct corner_bake *bake);

static inline bool corner_bake_is_labelled(const struct corner_bake *bake)
{
    return bake->labels.nodes.count > 0;
}

static inline uint32_t corner_bake_cell_island(const struct corner_bake *bake, uint32_t cell)
{
    return bake->islands[bake->navmesh.parts[cell]];
}

static inline uint32_t corner_bake_link_island(const struct corner_bake *bake, uint32_t link)
{
    return bake->islands[bake->navmesh.part_count + bake->links.items.items[link].from];
}
