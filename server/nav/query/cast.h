// Casts straight lines along one floor or link, and from one to the next.
#pragma once

#include "nav/query/snap.h"

// Every function here needs a context that has been opened.

// Finds where an agent at `from` stands. If it can stand nowhere, this returns false and gives
// `spot` only the floor's height.
bool cast_find_start(struct query_context *context, struct point3 from, struct waypoint *spot);

// Several links meet at a node, so the point just ahead of a spot picks the one to follow.
void cast_pick_link(struct query_context *context, struct point2 to, struct waypoint *spot);

// These implement nav_cast_leg and nav_cast.
struct nav_hit cast_leg(struct query_context *context, struct point3 from, struct point2 to);
struct nav_hit cast_line(struct query_context *context, struct point3 from, struct point2 to);

// Implements the test of nav_walk, and gives `to` its height if the way is clear.
bool cast_is_clear_on_ground(struct query_context *context, struct point3 from, struct point3 *to);

// Goes straight in 3D, whatever the ground does, and stops at the first object.
struct nav_hit cast_through_air(struct world_view *view, struct point3 from, struct point3 to);
