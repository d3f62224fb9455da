// The detour stage follows a route, and walks round each group of objects that stands on it.
//
// Where the route enters an outline, two tracers set off, one each way, until they meet the route
// farther on. If they meet each other instead, they have walked all round the free ground on this
// side, and the route never comes back to it. On a flat floor that proves the goal cut off.
#pragma once

#include "nav/obstacles/tracer.h"

enum detour_result {
    // No object is in the way.
    DETOUR_CLEAR,
    DETOUR_FOUND,
    DETOUR_CUT_OFF,
    // The detour could not tell whether the goal can be reached.
    DETOUR_UNSURE,
};

// Working space. A zeroed struct is empty.
struct detour {
    struct tracer tracers[2];
    // The latest run ended because its tracers met each other.
    bool have_met;
    waypoint_array hull;
    // The pieces near the leg that is being followed.
    piece_list ahead;
    // The bounds of each block of the route's legs. They are computed once an object is in the way.
    ARRAY(struct bounds) blocks;
    // If this is not NULL, the detour records its work there.
    struct nav_explanation *explanation;
};

void detour_finish(struct detour *detour);

// Appends to `walk`, which ends with the route's first waypoint, the rest of a route on the ground
// and the ways round. Some of the new waypoints are rounded, so the walk needs tightening.
enum detour_result detour_run(struct detour *detour, struct world_view *view,
                              const struct waypoint *route, size_t count, waypoint_array *walk);
