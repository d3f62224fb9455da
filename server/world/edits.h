// The rules for editing a world's objects, which are the same on a server, in `wend path` and in
// the planner library. These functions only check an edit, so a refused one changes nothing.
#pragma once

#include "world/objects.h"

// An edit that adds or changes a dynamic object. What it leaves out keeps its value. Everything in
// it is borrowed, and a point's y may be POINT_TOPMOST.
struct put_edit {
    const char *name;
    // At most one of these two is given.
    const char *model;
    struct shape *shape;
    bool has_at;
    struct point3 at;
    bool has_yaw;
    int32_t yaw_mdeg;
    // A patrol with no points ends the patrol, and one with a speed of 0 keeps the speed. Its start
    // is the time of the edit, and is set even if `has_patrol` is not.
    bool has_patrol;
    struct motion_spec patrol;
    bool has_data;
    struct bytes data;
    // Each of these three says that the edit sets that part of `filter`, perhaps to none.
    bool sets_sensor;
    bool sets_lock;
    bool sets_layer;
    struct object_filter filter;
};

enum edit_fault {
    EDIT_INVALID,
    EDIT_UNKNOWN_MODEL,
    EDIT_UNKNOWN_OBJECT,
    EDIT_UNKNOWN_EDGE,
    EDIT_OVER_LIMIT,
};

struct edit_error {
    enum edit_fault fault;
    struct error cause;
};

// Works out the state that a put leaves, for objects_put. The state borrows from the edit, the
// table and `patrol_points`, which the caller frees.
bool edit_check_put(const struct world *world, const struct objects *objects,
                    const struct put_edit *edit, struct object_state *state,
                    point3_array *patrol_points, struct edit_error *error);

// Both return the id of the object that is to be removed or has the edge, or 0 on an error.
uint32_t edit_check_remove(const struct objects *objects, const char *name,
                           struct edit_error *error);
uint32_t edit_check_edge(const struct objects *objects, const char *name, uint32_t edge,
                         struct edit_error *error);
