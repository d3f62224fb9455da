// Something that a character keeps clear of: an object, or all that is not a floor's ground.
//
// A barrier answers in two ways, which lie either side of the truth. What it calls *open* clears a
// mitred margin by the tolerance, so the planner must be able to go there. What it calls *legal*
// keeps the plain radius less the tolerance, so the planner must go nowhere else.
#pragma once

#include "oracle/plane.h"

enum {
    PATCH_POINT_LIMIT = 5
};

// A convex part of a margin, with its inside on the left of each side.
struct patch {
    struct line sides[PATCH_POINT_LIMIT];
    struct vec inward[PATCH_POINT_LIMIT];
    size_t count;
    // A mitre's first corner is the barrier's own. A strip's first side is the barrier's edge.
    bool is_mitre;
    struct vec min;
    struct vec max;
};

struct barrier {
    // Free space is on the left of each.
    line_array edges;
    // True if the edges enclose the free space, and false if they enclose the solid.
    bool is_ground;
    double radius_mm;
    ARRAY(struct patch) patches;
};

struct barrier barrier_of_ground(const struct world *world, int32_t y, int32_t radius_mm);
struct barrier barrier_of_obstacle(const struct obstacle *obstacle, int32_t radius_mm);
void barrier_finish(struct barrier *barrier);

// The distance to the nearest edge, negative inside the solid.
double barrier_clearance(const struct barrier *barrier, struct vec point);

// A line may have no length.
bool barrier_is_open(const struct barrier *barrier, struct line line);
bool barrier_is_legal(const struct barrier *barrier, struct line line);

// Finds the first and last share of the line that lie in the margin, if any do.
bool barrier_clip(const struct barrier *barrier, struct line line, double *first, double *last);
