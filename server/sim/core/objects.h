// The objects as they stand, found by id, by name and by place.
//
// The planner holds the dynamic objects that are still. It never holds a patrol: those are handed
// to it with each query, in whatever pose or sweep that query needs.
#pragma once

#include "nav/nav.h"
#include "proto/form.h"
#include "shared/motion/contact.h"
#include "sim/core/spatial_hash.h"

struct object {
    // NULL for an id that is free.
    char *name;
    bool dynamic;
    // It holds a reference to its shape, which is NULL if the object is only a graph.
    struct obstacle obstacle;
    // Empty for a still object.
    struct motion patrol;
    // For a static object, whether each edge of its graph is passable now.
    ARRAY(bool) edges;
    // The game's own, for whoever sees it.
    byte_array data;
};

struct object_name {
    const char *name;
    uint32_t id;
};

struct objects {
    // May be NULL.
    struct nav *nav;
    // The world's object at index i has id i + 1. Id 0 is never used.
    ARRAY(struct object) by_id;
    // Ascending. It has an entry for each object.
    ARRAY(struct object_name) by_name;
    // No id below this is free.
    uint32_t lowest_free;
    // The ids of the patrols, in no useful order.
    index_array patrols;
    // Dynamic objects lie on the tiles that they cover, and patrols on all that they ever will.
    struct tile_index places;
    struct tile_set tiles;
};

// `objects` must be all zeros. The world's patrols count their laps from time 0.
void objects_init(struct objects *objects, const struct world *world, struct nav *nav);
void objects_finish(struct objects *objects);

// Returns NULL if there is none. What it returns is valid until an object is added.
struct object *objects_get(const struct objects *objects, uint32_t id);
// Returns 0 if there is none.
uint32_t objects_named(const struct objects *objects, const char *name);
// As objects_get, by name.
struct object *objects_find(const struct objects *objects, const char *name);

// Adds a dynamic object under the lowest free id. Follow it with objects_pose.
uint32_t objects_add(struct objects *objects, const char *name);
// The same under a given id. Returns false if that is taken, or out of range.
bool objects_add_as(struct objects *objects, const char *name, uint32_t id);
// Sets all of a dynamic object's state. `patrol` may borrow the object's own points.
void objects_pose(struct objects *objects, uint32_t id, struct obstacle obstacle,
                  struct motion_plan patrol);
void objects_remove(struct objects *objects, uint32_t id);
void objects_remove_dynamic(struct objects *objects);

void object_finish(struct object *object);

static inline bool object_patrols(const struct object *object)
{
    return object->patrol.points.count > 1;
}

// A new reference to a shape of that form: the object's own if that has it. `object` may be NULL.
// Returns NULL if the form makes no shape.
struct shape *object_shape_for(const struct object *object, const struct form *form,
                               struct error *error);

struct contact_body object_body(const struct object *object);

// Holds all the ground that a dynamic object ever covers.
struct bounds object_territory(const struct object *object);

// Does any patrol ever come within the bounds?
bool objects_patrol_near(const struct objects *objects, struct bounds bounds);
// Replaces `ids` with the patrols that do, in ascending order.
void objects_find_patrols(const struct objects *objects, struct bounds bounds, index_array *ids);

// Adds all the ground that a dynamic object ever covers.
void tile_set_add_object(struct tile_set *set, const struct object *object);
