// Recast, for C. Lengths are in voxels, counted from the level's lowest corner.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RECAST_POLYGON_SIDES = 6,
    RECAST_NO_VERTEX = 0xFFFF,
    RECAST_HEIGHT_LIMIT = 8000,
    RECAST_EROSION_LIMIT = 127,
    RECAST_HEADROOM_LIMIT = 255,
    // A span is a run of solid voxels in one column. Recast numbers those with a floor in 24 bits.
    RECAST_FLOOR_SPAN_LIMIT = 1 << 24,
    RECAST_SPAN_LIMIT = 3 * RECAST_FLOOR_SPAN_LIMIT,
};

struct recast_request {
    // Nine numbers a triangle, in metres from the lowest corner.
    const float *corners;
    size_t triangle_count;
    float cell_m;
    float cell_height_m;
    float slope_degrees;
    int columns;
    int rows;
    int layers;
    int headroom;
    int climb;
};

// A level's walkable voxels.
struct recast;

// Returns NULL if there are too many spans, or if memory runs out.
struct recast *recast_create(const struct recast_request *request);
void recast_destroy(struct recast *recast);

struct recast_outline {
    int erosion;
    // How far an outline may stray from the voxels, and the longest wall.
    float error;
    int longest_wall;
    // Islands of fewer voxels are left out.
    int least_area;
};

// Convex and anticlockwise, and valid until the next call of recast_find_polygons.
struct recast_polygons {
    // x, y and z for each.
    const uint16_t *vertices;
    // For each polygon, twice RECAST_POLYGON_SIDES numbers. The first half are its vertices and
    // then RECAST_NO_VERTEX.
    const uint16_t *corners;
    const uint16_t *regions;
    size_t count;
};

// Returns false if there are more regions or vertices than Recast can number.
bool recast_find_polygons(struct recast *recast, const struct recast_outline *outline,
                          struct recast_polygons *polygons);

// The top of a solid with room to stand on it. Its region is that of the last polygons, or 0.
struct recast_span {
    int y;
    int region;
};

// A column outside the level has none.
size_t recast_span_count(const struct recast *recast, int column, int row);
struct recast_span recast_span_at(const struct recast *recast, int column, int row, size_t index);

#ifdef __cplusplus
}
#endif
