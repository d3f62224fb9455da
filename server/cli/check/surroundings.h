// Gathers and indexes the level's own geometry near some probes, and leaves out all the rest.
#pragma once

#include "cli/check/probes.h"

struct level_triangle {
    struct point3 corners[3];
    // This is NULL for a triangle of a flat piece.
    const struct world_mesh *mesh;
};

// An edge of the ground or of a static object, before any radius is kept from it.
struct level_wall {
    struct point2 from;
    struct point2 to;
    // An object's wall has its object, and any other has the ground that it bounds.
    const struct world_object *object;
    struct relief relief;
};

struct surroundings {
    const struct world *world;
    int32_t radius_mm;
    ARRAY(struct level_triangle) triangles;
    box_array triangle_tree;
    ARRAY(struct level_wall) walls;
    box_array wall_tree;
};

// A wall is kept if it lies within this distance of a probe.
static inline int32_t surroundings_wall_reach_mm(int32_t radius_mm)
{
    return 2 * radius_mm + 100;
}

void surroundings_init(struct surroundings *surroundings, const struct island_survey *survey,
                       const probe_array *probes);
void surroundings_finish(struct surroundings *surroundings);
