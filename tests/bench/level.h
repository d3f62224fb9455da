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
    // The cells of the largest connected part.
    index_array island;
    trip_array trips;
    // These random trips come before the timed ones.
    trip_array warm_up;
};

// Takes `trip_count` evenly spaced rows of the scenario beside the map (PATH.scen). With no
// scenario, it draws pairs of cells in the largest connected part.
struct level level_load(const char *path, size_t trip_count);
void level_finish(struct level *level);

struct engine_point level_centre(const struct level *level, uint32_t cell);
bool level_is_walkable(const struct level *level, double x, double z);
// Draws two cells of the largest connected part.
struct trip level_draw_trip(const struct level *level, uint64_t *random);
// Does a character on the leg go more than 1 cm into a wall? The leg is sampled every 5 cm, and the
// radius is at most half a cell.
bool level_clips(const struct level *level, struct trip leg, double radius_m);
