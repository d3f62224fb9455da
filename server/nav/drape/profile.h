// Finds the ground's height along a straight line, by cutting through the ground's facets.
#pragma once

#include "world/mesh_ground.h"

// The ground's height at `along_mm` from the line's start. A step gives two samples at one
// distance.
struct height_sample {
    int32_t along_mm;
    int32_t y;
};

// The stretch of the line that lies over one facet.
struct chord {
    int32_t from_mm;
    int32_t to_mm;
    int32_t from_y;
    // Its rise in a millimetre, as a fixed-point number.
    int64_t slope;
};

// A zeroed struct is empty.
struct profile {
    struct point2 from;
    // A unit vector, in fixed point.
    struct point2 heading;
    int32_t length_mm;
    // The samples are in order, and the ground is straight between them.
    ARRAY(struct height_sample) samples;
    // Working space.
    ARRAY(struct chord) chords;
};

// Starts anew, with one sample. The ends differ in plan.
void profile_begin(struct profile *profile, struct point3 from, struct point2 to);

// Follows the line through neighbouring facets from the one at its start. Returns the
// distance covered.
int32_t profile_follow(struct profile *profile, const struct mesh_ground *ground, uint32_t facet);

// Adds the next stretch of the line, which lies on one sheet.
void profile_add(struct profile *profile, const struct relief *relief, int32_t from_mm,
                 int32_t to_mm);

struct point2 profile_point(const struct profile *profile, int32_t along_mm);

void profile_finish(struct profile *profile);
