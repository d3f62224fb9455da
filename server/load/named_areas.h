// The named areas of a world's Tiled maps, which become sensors.
//
// They are added last, so they change no other object's id or index. Release 0.1 read the same
// files without them, and world_without_named_areas gives what it stored.
#pragma once

#include "world/world.h"

enum {
    // This leaves room in an id for the numbers that make it unique.
    OWN_NAME_LIMIT_BYTES = NAME_LIMIT_BYTES - 40,
};

struct named_area {
    // The object's id is the area's name, which need not be unique yet. It has no model yet.
    struct world_object object;
    struct shape *shape;
    // This is the area's id in Tiled.
    uint32_t number;
};

typedef ARRAY(struct named_area) named_area_array;

// Adds a sensor for each area. A name that is not unique gets the area's number.
void named_areas_add(const named_area_array *areas, struct world *world);

// Keeps only the first `count` areas.
void named_areas_truncate(named_area_array *areas, size_t count);
