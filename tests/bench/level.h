// A benchmark's map, and the trips that are asked for on it.
#pragma once

#include "engine.h"
#include "shared/geometry/polygon.h"
#include "world/world.h"

struct trip {
    struct engine_point from;
    struct engine_point to;
};

typedef ARRAY(struct trip) trip_array;

struct level {
    struct world *world;
    struct engine_map map;
    // The walkable cells, as row * columns + column.
    index_array walkable;
    trip_array trips;
};

// Takes `trip_count` evenly spaced rows of the scenario beside the map (PATH.scen). With no
// scenario, it draws pairs of cells in the largest connected part.
struct level level_load(const char *path, size_t trip_count);
void level_finish(struct level *level);

struct engine_point level_centre(const struct level *level, uint32_t cell);
bool level_is_walkable(const struct level *level, double x, double z);
// Does the leg go more than 1 cm into a wall? It is sampled every 5 cm.
bool level_clips(const struct level *level, struct engine_point from, struct engine_point to);
