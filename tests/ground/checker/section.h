// A vertical section through a level, from a spot along a heading, and a walk along its ground.
#pragma once

#include "level.h"

enum footing {
    FOOTING_NONE,
    FOOTING_STEEP,
    FOOTING_FLOOR,
};

// The level's limits, each eased by `slack_mm`.
struct limits {
    double slack_mm;
    double climb_mm;
    double height_mm;
    double crack_mm;
    double steepness;
};

struct limits limits_of(const struct level *level, double slack_mm);
enum footing footing_of(const struct triangle *triangle, const struct limits *limits);

// The line in which a triangle meets a section. Distances are from the section's start.
struct trace {
    double from_mm;
    double to_mm;
    double from_y;
    double to_y;
    enum footing footing;
};

// A zeroed struct is ready for section_cut.
struct section {
    const struct limits *limits;
    ARRAY(struct trace) traces;
    double length_mm;
    // The walk stays on its floor where that goes on beneath a higher one, and takes a drop of
    // over half a step for a gap. section_cut clears this.
    bool keeps_level;
    // The last stride covered this stretch, in which no trace begins or ends.
    double from_mm;
    double to_mm;
    enum footing footing;
    // These are the ground's heights before that stride, at its start and at its end. Where there
    // is no footing, the ground keeps its last height.
    double before_y;
    double from_y;
    double to_y;
};

void section_cut(struct section *section, const triangle_list *triangles,
                 const struct limits *limits, struct spot start, double angle, double length_mm);

// Takes the next stride, onto the highest floor within a step, or else the highest steep face.
// Returns false at the section's end.
bool section_stride(struct section *section);

// Is there nothing between the climb and the height above the last stride?
bool section_has_room(const struct section *section);
