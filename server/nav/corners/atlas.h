// Everything that the corner planner bakes for one radius. It never changes afterwards.
#pragma once

#include "nav/corners/landmarks.h"
#include "nav/corners/wedges.h"

struct atlas {
    const struct world *world;
    int32_t radius_mm;
    struct ground ground;
    struct portals portals;
    struct links links;
    // The graph's nodes at which links meet the ground.
    struct landings entrances;
    struct graph graph;
    // Just one of these two is filled.
    struct labels labels;
    landmark_table landmarks;
    // Only with labels, and not always then.
    struct wedges wedges;
    // The island of each part of the ground, and after those of each link node.
    uint32_t *islands;
    size_t island_count;
    bool from_cache;
};

// `options` is not NULL. Returns NULL with the cause in `error`.
struct atlas *atlas_create(const struct world *world, int32_t radius_mm,
                           const struct nav_options *options, struct error *error);
void atlas_destroy(struct atlas *atlas);

size_t atlas_memory_bytes(const struct atlas *atlas);

static inline bool atlas_is_labelled(const struct atlas *atlas)
{
    return atlas->labels.nodes.count > 0;
}

static inline uint32_t atlas_link_island(const struct atlas *atlas, uint32_t link)
{
    return atlas->islands[atlas->ground.part_count + atlas->links.items.items[link].from];
}
