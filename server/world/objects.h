// The one table of a world's objects as they now stand, by id and by name. The server, `wend path`
// and the planner library each keep one, and edits.h has the rules for changing it.
#pragma once

#include "shared/base/bytes.h"
#include "shared/motion/motion.h"
#include "world/world.h"

enum {
    // An edit may not take the number of objects beyond this.
    OBJECT_LIMIT = 1000 * 1000,
};

struct object {
    // NULL for an id that is free.
    char *name;
    bool dynamic;
    // The object holds a reference to the shape, which is NULL if the object is only a graph.
    struct obstacle obstacle;
    // Empty for an object that is still.
    struct motion patrol;
    // For a static object, whether each edge of its graph is passable now.
    ARRAY(bool) edges;
    // The game's own bytes, which Wend only passes on.
    byte_array data;
};

// All that an edit can set of a dynamic object. Everything in it is borrowed.
struct object_state {
    const char *name;
    struct obstacle obstacle;
    struct motion_spec patrol;
    struct bytes data;
};

struct object_name {
    const char *name;
    uint32_t id;
};

struct objects {
    // The world's object at index i has id i + 1. Id 0 is never used.
    ARRAY(struct object) by_id;
    // Every object, in ascending order of name.
    ARRAY(struct object_name) by_name;
    // No id below this is free.
    uint32_t lowest_free;
};

// Starts with the world's objects. Their patrols count laps from time 0.
void objects_init(struct objects *objects, const struct world *world);
void objects_finish(struct objects *objects);
void object_finish(struct object *object);

// Returns NULL if there is no such object. The result is valid until an object is added.
static inline struct object *objects_get(const struct objects *objects, uint32_t id)
{
    bool exists = id < objects->by_id.count && objects->by_id.items[id].name;
    return exists ? &objects->by_id.items[id] : NULL;
}

// Returns the id of the object with that name, or 0.
uint32_t objects_named(const struct objects *objects, const char *name);

static inline struct object *objects_find(const struct objects *objects, const char *name)
{
    return objects_get(objects, objects_named(objects, name));
}

// Could a dynamic object with that name be put under that id? Ask this of ids read from a file.
bool objects_can_put(const struct objects *objects, uint32_t id, const char *name);

// Adds or changes a dynamic object, and returns its id. If `id` is 0, a new object takes the lowest
// that is free. The state may borrow from the object itself.
uint32_t objects_put(struct objects *objects, uint32_t id, const struct object_state *state);
void objects_remove(struct objects *objects, uint32_t id);

// Returns NULL unless the id is that of a dynamic object.
static inline struct object *objects_get_dynamic(const struct objects *objects, uint32_t id)
{
    struct object *object = objects_get(objects, id);
    return object && object->dynamic ? object : NULL;
}

static inline struct object_state object_state_of(const struct object *object)
{
    return (struct object_state){object->name, object->obstacle, motion_spec_of(&object->patrol),
                                 bytes_of(&object->data)};
}

static inline bool object_patrols(const struct object *object)
{
    return object->patrol.points.count > 1;
}
