// A path while it is being planned, and the unit in which the planner measures it.
#pragma once

#include "nav/nav.h"
#include "nav/terrain.h"

enum {
    // Costs are this fine so that rounding seldom changes which of two paths is the shorter.
    COST_PER_MM = 16,
};

// This is small enough that adding costs to it cannot overflow.
#define COST_INFINITE (INT64_MAX / 8)

struct waypoint {
    // The cell is NO_CELL off the ground.
    struct place place;
    // An index into the bake's links: the one by which one arrives, or NAV_NO_LINK on the ground.
    uint32_t link;
    // The side of the solid that the path bends round here, or SIDE_NONE.
    enum side solid;
    // True for a crossing that was rounded to the millimetre. It may lie inside something, so it
    // cannot stay in the path.
    bool rounded;
    // The leg that arrives here is known to be clear of walls and objects.
    bool is_checked;
    // The path bends here for the sake of a cost, so tightening leaves the waypoint alone.
    bool is_fixed;
};

typedef ARRAY(struct waypoint) waypoint_array;

static inline struct waypoint waypoint_on_ground(struct place place)
{
    return (struct waypoint){.place = place, .link = NAV_NO_LINK};
}

static inline struct waypoint waypoint_on_link(struct point3 at, uint32_t link)
{
    return (struct waypoint){.place = {at, NO_CELL}, .link = link};
}

static inline struct point2 waypoint_xz(const struct waypoint *waypoint)
{
    return xz_of(waypoint->place.at);
}

// The distance in plan.
static inline int64_t cost_between(struct point2 a, struct point2 b)
{
    int64_t squared = distance_squared(a, b);
    if (squared > INT64_MAX / COST_PER_MM / COST_PER_MM) {
        return fixed_sqrt(squared) * COST_PER_MM;
    }
    return fixed_sqrt(squared * COST_PER_MM * COST_PER_MM);
}

static inline int64_t waypoints_cost(const waypoint_array *path)
{
    int64_t cost = 0;
    for (size_t i = 1; i < path->count; i++) {
        cost += cost_between(waypoint_xz(&path->items[i - 1]), waypoint_xz(&path->items[i]));
    }
    return cost;
}

// Returns a rectangle round all the points that are nearer to the goal than `point` is.
static inline struct bounds bounds_nearer(struct point3 goal, struct point3 point)
{
    return bounds_within(xz_of(goal), distance3_mm(goal, point) + 1);
}

// Reverses the order of the waypoints from `first` on. Each keeps its own fields.
static inline void waypoints_reverse(waypoint_array *path, size_t first)
{
    for (size_t end = path->count; first + 1 < end; first++, end--) {
        struct waypoint kept = path->items[first];
        path->items[first] = path->items[end - 1];
        path->items[end - 1] = kept;
    }
}
