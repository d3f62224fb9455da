// Snaps the points that a caller gives to spots where a character can stand. A spot is a waypoint
// on the ground or on a link.
#pragma once

#include "nav/query/context.h"

enum {
    // A point this near to free ground counts as free. Outlines have a skin, and are rounded.
    TOUCHING_MM = 3,
    // How far in plan a point that is well off the floor may lie from a link that it is meant for.
    BESIDE_LINK_MM = 1000,
};

// The floor or link that a point belongs to, ignoring dynamic objects.
struct snap {
    // The point, moved to the height of its floor or link if it has one.
    struct point3 point;
    bool has_floor;
    // True if the point is on walkable ground or on a link. `spot` is then where.
    bool is_placed;
    struct waypoint spot;
    // True if the point is in the air beside a link that is nearer than its floor.
    bool is_beside_link;
};

struct snap snap_find(struct query_context *context, struct point3 point,
                      enum link_contact contact);

// Does the same for a goal, which may lie in a link's strip if it is at about the link's height.
struct snap snap_find_goal(struct query_context *context, struct point3 point);

enum step_out {
    STEP_OUT_FREE,
    // `spot` is under an object, with no way out.
    STEP_OUT_PINNED,
    STEP_OUT_NO_GROUND,
};

// Finds the free spot that a character can step to, as NAV_FIND_EXIT describes it. `range_mm`
// limits the step horizontally, and if it is negative the limits for a start apply. `blockers`
// grows to meet the objects that affected the answer.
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
