// A level's raw triangles as the checker sees them, in millimetres, with a grid to find them by.
// The checker shares neither code nor method with the import that it judges.
#pragma once

#include "world/world.h"

// This is in radians, as all the checker's angles are.
#define HALF_TURN 3.14159265358979323846

struct spot {
    double x;
    double y;
    double z;
};

struct triangle {
    struct spot corners[3];
    struct spot min;
    struct spot max;
    // The area as seen from above, which is negative if the triangle looks downwards.
    double plan_area;
    // The tangent of its slope.
    double steepness;
    bool is_double_sided;
    // Triangles that are joined by corners have the same shell.
    uint32_t shell;
    // This is the last search that found it.
    uint32_t search;
};

typedef ARRAY(const struct triangle *) triangle_list;

struct level {
    ARRAY(struct triangle) triangles;
    // These three limits are those of the world and its first mesh.
    double height_mm;
    double climb_mm;
    double steepness;
    struct spot min;
    double cell_mm;
    ARRAY(uint32_t) *cells;
    uint32_t search;
};

// Takes the triangles of all the world's meshes.
void level_init(struct level *level, const struct world *world);
void level_finish(struct level *level);

// Replaces `found` with the triangles whose boxes come within `reach_mm` of a spot along each level
// axis, and within `rise_mm` of it in height.
void level_find(struct level *level, struct spot at, double reach_mm, double rise_mm,
                triangle_list *found);

// Returns the height of a triangle straight above or below a spot, or NAN if it is not there.
double triangle_height(const struct triangle *triangle, struct spot at);

// Twice the area in plan. It is positive for the corners of a triangle that looks upwards.
static inline double spot_turn(struct spot a, struct spot b, struct spot c)
{
    return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
}

static inline struct spot spot_between(struct spot from, struct spot to, double share)
{
    return (struct spot){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share,
                         from.z + (to.z - from.z) * share};
}

static inline struct spot spot_of(struct point3 point)
{
    return (struct spot){point.x, point.y, point.z};
}
