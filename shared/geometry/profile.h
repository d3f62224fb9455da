// Finds the ground's height along a straight line, by cutting through triangles, and picks the few
// waypoints that follow it.
#pragma once

#include "shared/base/indices.h"
#include "shared/geometry/geometry.h"

enum {
    PROFILE_HEADING_BITS = 28,
    // Distances along and across the line are kept to a sixteenth of a millimetre.
    PROFILE_FINE_BITS = 4,
    // A path may run this far above or below the ground. So stairs whose steps are no higher than
    // this are treated as a ramp.
    PROFILE_TOLERANCE_MM = 250,
};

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
    index_array pending;
};

// Starts anew, with one sample. The ends differ in plan.
void profile_begin(struct profile *profile, struct point3 from, struct point2 to);

void profile_finish(struct profile *profile);

struct point2 profile_point(const struct profile *profile, int32_t along_mm);

// Adds the next sample, unless it says nothing new.
void profile_add_sample(struct profile *profile, int32_t along_mm, int32_t y);

// Adds the next stretch of the line, which is level.
void profile_add_level(struct profile *profile, int32_t y, int32_t from_mm, int32_t to_mm);

// Any other stretch is cut from its triangles, whose corners run anticlockwise, and then added.
// Where they overlap, the highest counts.
void profile_cut(struct profile *profile, const struct point3 corners[3], int32_t from_mm,
                 int32_t to_mm);
void profile_add_cuts(struct profile *profile);
// Drops the cuts that one does not get to from the last sample by steps of up to `step_mm`.
void profile_keep_one_floor(struct profile *profile, int32_t step_mm);

// Ends the profile at a height, and appends the waypoints to put between the line's ends.
//
// The line is split where the ground lies farthest above or below it, and so is each part, until
// all are within the tolerance. So a ramp costs a point at each end, and a flight of stairs the
// same.
void profile_pick_points(struct profile *profile, int32_t end_y, point3_array *points);

// The rest is for following the line from one triangle to the next.

// A point, by how far it lies along the line and to its left.
struct profile_vertex {
    int64_t along;
    int64_t aside;
    int64_t y;
};

static inline struct profile_vertex profile_vertex_of(const struct profile *profile,
                                                      struct point3 point)
{
    struct point2 offset = point2_sub(xz_of(point), profile->from);
    return (struct profile_vertex){
        dot(profile->heading, offset) >> (PROFILE_HEADING_BITS - PROFILE_FINE_BITS),
        cross(profile->heading, offset) >> (PROFILE_HEADING_BITS - PROFILE_FINE_BITS), point.y};
}

// Where the line crosses a side. Both triangles that have the side get the same answer.
static inline struct height_sample profile_sample_between(struct profile_vertex left,
                                                          struct profile_vertex right)
{
    int64_t share = left.aside * (1 << PROFILE_HEADING_BITS) / (left.aside - right.aside);
    return (struct height_sample){
        (int32_t)((left.along + ((right.along - left.along) * share >> PROFILE_HEADING_BITS)) >>
                  PROFILE_FINE_BITS),
        (int32_t)(left.y + ((right.y - left.y) * share >> PROFILE_HEADING_BITS)),
    };
}

// A triangle as the line passes through it. It leaves by the side from `right` to `left`.
struct profile_crossing {
    struct profile_vertex right;
    struct profile_vertex left;
    struct profile_vertex apex;
    int side;
};

// A corner on the line counts as being on its left, unless none is on its right. Returns false if
// the line misses.
static inline bool profile_find_crossing(const struct profile *profile,
                                         const struct point3 corners[3],
                                         struct profile_crossing *passing)
{
    // The index has one bit for each corner that lies left of the line.
    static const int8_t sides[] = {-1, 2, 0, 2, 1, 1, 0, -1};
    struct profile_vertex marks[] = {profile_vertex_of(profile, corners[0]),
                                     profile_vertex_of(profile, corners[1]),
                                     profile_vertex_of(profile, corners[2])};
    int64_t least = (marks[0].aside | marks[1].aside | marks[2].aside) >= 0;
    int side = (int)sides[(marks[0].aside >= least) | (marks[1].aside >= least) << 1 |
                          (marks[2].aside >= least) << 2];
    if (side < 0) {
        return false;
    }
    *passing =
        (struct profile_crossing){marks[side], marks[(side + 1) % 3], marks[(side + 2) % 3], side};
    return true;
}
