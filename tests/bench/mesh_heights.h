// Holds paths against a level's own triangles, with no code of either engine.
#pragma once

#include "shared/geometry/polygon.h"

// The triangles, listed by the squares of a grid that their bounds meet.
struct heights {
    // Three corners make a triangle. They are borrowed.
    const point3_array *corners;
    struct point2 origin;
    int32_t columns;
    int32_t rows;
    index_array *squares;
};

// What came of one engine's paths.
struct tally {
    size_t connected;
    size_t points;
    double length_m;
    double cost;
    size_t samples;
    size_t near_samples;
    double worst_mm;
    // Neighbouring samples whose nearest ground differs by more than a step and a slope allow.
    size_t floor_jumps;
};

void heights_init(struct heights *heights, const point3_array *corners, struct point3 min,
                  struct point3 max);
void heights_finish(struct heights *heights);

// Returns the height of the nearest upward triangle straight above or below a point, or infinity.
double heights_near(const struct heights *heights, struct point3 point);
// Adds a path to the tally, all but its cost.
void heights_inspect(const struct heights *heights, const point3_array *path, struct tally *tally);
