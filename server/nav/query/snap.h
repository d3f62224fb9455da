// From the points that a caller gives to spots where a character can stand.
#pragma once

#include "nav/query/context.h"

enum {
    // A point this near to free ground counts as free. Outlines have a skin, and are rounded.
    TOUCHING_MM = 3,
    // How far in plan a point that is well off the floor may lie from a link that it is meant for.
    BESIDE_LINK_MM = 1000,
};

// What a point stands on, whatever objects are there.
struct snap {
    // At the height of its floor or link, if it has one.
    struct point3 point;
    bool has_floor;
    // It is on walkable ground or on a link, at `spot`.
    bool is_placed;
    struct waypoint spot;
    // It is in the air by a link, which is nearer than the floor that it would else belong to.
    bool is_beside_link;
};

// `in_strips` lets a point beside a link stand on it, as someone does who is passing an object.
struct snap snap_find(struct query_context *context, struct point3 point, bool in_strips);

enum step_out {
    STEP_OUT_FREE,
    // `spot` is under an object, with no way out.
    STEP_OUT_PINNED,
    STEP_OUT_NO_GROUND,
};

// Finds the free spot that a character can step to, as NAV_FIND_EXIT describes it. `range_mm`
// limits the step in plan, and if it is negative the limits for a start apply. If objects had a
// say, `blockers` grows to meet them.
enum step_out snap_step_out(struct query_context *context, const struct snap *snap,
                            int64_t range_mm, struct waypoint *spot, struct bounds *blockers);

// Finds the spot that a point would stand on if no dynamic object were there, within the range for
// a start. Returns false if there is none.
bool snap_place(struct query_context *context, const struct snap *snap, struct waypoint *spot);

// Finds the nearest free spot within a range in plan, as nav_nearest describes it.
bool snap_nearest(struct query_context *context, const struct snap *snap, int64_t range_mm,
                  struct waypoint *spot);

// The free spot nearest to a goal, on the island of `start`. It is `start` if none is nearer.
struct waypoint snap_target(struct query_context *context, const struct snap *goal,
                            const struct waypoint *start);

static inline bool points_touch(struct point3 a, struct point3 b)
{
    return distance3_squared(a, b) <= (int64_t)TOUCHING_MM * TOUCHING_MM;
}
