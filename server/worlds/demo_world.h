// The world of `wend demo`, and the routes of the crowd that walks it.
#pragma once

#include "shared/base/error.h"
#include "world/world.h"

#define DEMO_WORLD_NAME "campus.json"

enum {
    DEMO_CROWD_SIZE = 32,
};

// A member of the crowd walks to and fro for ever between a place in the hall and one across the
// river.
struct demo_walker {
    struct point3 start;
    struct point3 goal;
    int32_t speed_mm_s;
    // Bit N is set if it holds key N.
    uint32_t keys;
};

// Loads campus.json, and the mesh of buildings.py as one more piece of its ground. This works in a
// build with no optional feature. Returns NULL on an error.
struct world *demo_world_load(struct error *error);

// `index` is below DEMO_CROWD_SIZE.
struct demo_walker demo_walker(int32_t index);

// Returns true if a crate may land here: on open ground, and clear of the hall, the way to the
// stone bridge, the carts' lanes and the garden.
bool demo_world_has_room_at(struct point3 at);
