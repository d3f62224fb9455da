// What the simulation keeps beside the table of objects: where each dynamic object lies, and which
// of them patrol.
#pragma once

#include "shared/motion/contact.h"
#include "sim/core/spatial_hash.h"
#include "world/objects.h"

struct sim;

// All zeros is an empty index.
struct object_index {
    // The ids of the patrols, in no useful order.
    index_array patrols;
    // A still object lies on the tiles that it covers, and a patrol on all that it ever will.
    struct spatial_hash by_place;
    // The same objects, with the sensors and each layer shifted apart.
    struct spatial_hash by_group;
    size_t sensor_count;
    struct tile_set tiles;
    struct tile_set shifted;
    index_array found;
};

void object_index_finish(struct object_index *index);

// The group by which `by_group` shifts an object with that filter.
uint64_t object_index_group(struct object_filter filter);

// Each changes the table and the index together. They emit nothing, and neither the planner nor any
// character learns of it. The id of a new object is the lowest that is free, unless `id` is not 0.
uint32_t object_index_put(struct sim *sim, uint32_t id, const struct object_state *state);
void object_index_remove(struct sim *sim, uint32_t id);
// Returns false if the edge was so already.
bool object_index_set_edge(struct sim *sim, uint32_t id, uint32_t edge, bool passable);

// Starts the simulation's table with the objects of its world.
void object_index_load_world(struct sim *sim);
void object_index_remove_dynamic(struct sim *sim);

// Both replace `ids`, in ascending order, with those objects on the tiles that may reach into the
// bounds and that concern a character: those that block it, and the sensors of its layer.
void object_index_find_blockers(struct sim *sim, const struct tile_set *tiles, struct bounds bounds,
                                struct character_filter filter, index_array *ids);
void object_index_find_sensors(struct sim *sim, const struct tile_set *tiles, struct bounds bounds,
                               struct character_filter filter, index_array *ids);

// Returns the patrols that block a character and ever come within the bounds, in ascending order.
// The caller frees them.
index_array object_index_find_patrols(const struct sim *sim, struct bounds bounds,
                                      struct character_filter filter);

struct mover object_mover(const struct object *object);

// How many times WORK_CONTACT_TEST one test against the shape costs.
int64_t object_contact_tests(const struct shape *shape);

// Returns a rectangle round all the ground that a dynamic object ever covers.
struct bounds object_territory(const struct object *object);

// Adds the tiles of that ground.
void tile_set_add_object(struct tile_set *set, const struct object *object);
