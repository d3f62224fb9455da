// Cuts the level along the upright plane through a probe, and finds the floor and the ceiling
// there.
//
// A line of sight runs half a character's height above the probe. The floor is the highest surface
// under that line, and the ceiling is the lowest over it.
#pragma once

#include "cli/check/surroundings.h"

// A straight stretch of floor. Places are distances from the probe's start, in plan.
struct floor_span {
    double from_mm;
    double to_mm;
    // The floor has these heights at the two ends, which are -INFINITY if there is none.
    double from_y;
    double to_y;
    // This is the least height of the ceiling over the floor.
    double headroom_mm;
    // This is NULL if there is no floor.
    const struct level_triangle *triangle;
};

enum {
    SECTION_CUT_LIMIT = 128
};

struct section {
    struct floor_span spans[2 * SECTION_CUT_LIMIT + 1];
    size_t count;
};

// Returns false if something blocks the line of sight, or too many triangles lie in the plane.
bool section_cut(struct section *section, const struct surroundings *surroundings,
                 const struct probe *probe);
