// Keeps the planner's copy of the objects equal to the simulation's table.
//
// The planner holds the dynamic objects that are still, but for sensors. It never holds a patrol:
// those are handed to it with each query, in whatever pose or sweep that query needs.
#pragma once

#include "sim/core/context.h"

// Call this after the dynamic object with that id has been put or removed.
static inline void planner_sync_object(struct sim *sim, uint32_t id)
{
    const struct object *object = objects_get_dynamic(&sim->objects, id);
    if (object && !object_patrols(object)) {
        nav_put(sim->nav, id, &object->obstacle);
    } else {
        nav_remove(sim->nav, id);
    }
}

// Call this after the table has been filled from a world, a snapshot or an earlier run.
static inline void planner_sync_all(struct sim *sim)
{
    for (uint32_t id = 1; id < sim->objects.by_id.count; id++) {
        planner_sync_object(sim, id);
        const struct object *object = objects_get(&sim->objects, id);
        for (size_t i = 0; object && i < object->edges.count; i++) {
            nav_set_passable(sim->nav, nav_link(sim->nav, id - 1, i), object->edges.items[i]);
        }
    }
}
