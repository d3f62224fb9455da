// What the benchmark asks of a path finder. Wend and Detour each implement it, and one driver
// draws the work and holds the clock for both.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct world;
struct engine;

// A map of 1 m cells. Cell (column, row) is walkable unless it is 0.
struct engine_map {
    const struct world *world;
    const uint8_t *cells;
    int32_t columns;
    int32_t rows;
};

struct engine_options {
    int32_t radius_mm;
    // How many boxes there will be, and their side.
    int32_t boxes;
    int32_t box_side_mm;
    // Where the bake is kept between runs, or NULL: Wend's cache folder, or Detour's file.
    const char *cache;
    // For Detour: a tile's side in voxels (0 for a single tile), voxels along a cell, how far a
    // contour may stray in voxels, and the weight of the search's estimate.
    int32_t tile;
    int32_t voxels;
    double contour_error;
    double weight;
    bool monotone;
};

// In metres.
struct engine_point {
    double x;
    double z;
};

struct engine_box {
    uint32_t id;
    int32_t x_mm;
    int32_t z_mm;
    int32_t yaw_mdeg;
};

struct engine_facts {
    double area_m2;
    size_t memory_bytes;
    // Whether Wend read its bake from the cache.
    bool from_cache;
    // The CPU time that Detour's mesh took to build, in this run or the one that wrote its file.
    double build_ms;
    // Wend's corners, or Detour's polygons.
    size_t nodes;
    // Whether Wend has hub labels.
    bool labelled;
    // What Recast complained of, and tiles that could not be rebuilt.
    size_t warnings;
};

// Bakes the map. Exits with a message if that fails.
struct engine *engine_create(const struct engine_map *map, const struct engine_options *options);
// Returns an engine for another thread. It only queries, and uses the bake of `owner`, which must
// outlive it.
struct engine *engine_share(struct engine *owner);
void engine_destroy(struct engine *engine);
struct engine_facts engine_describe(const struct engine *engine);

// Adds or moves boxes. The next query sees them.
void engine_put(struct engine *engine, const struct engine_box *boxes, size_t count);

// Finds the waypoints of a path, and says whether they reach the goal.
bool engine_query(struct engine *engine, struct engine_point from, struct engine_point to);
size_t engine_waypoint_count(const struct engine *engine);
struct engine_point engine_waypoint(const struct engine *engine, size_t index);

// Prints the cause and exits with status 2.
__attribute__((noreturn)) void bench_fail(const char *cause);

#ifdef __cplusplus
}
#endif
