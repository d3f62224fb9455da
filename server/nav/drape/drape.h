// Adds the waypoints that make a straight leg follow the ground's height. It is the last stage of a
// path.
//
// The leg is split where the ground lies farthest above or below it, and so is each part, until
// all are within a tolerance. So a ramp costs a point at each end, and a flight of stairs the same.
#pragma once

#include "nav/drape/profile.h"
#include "nav/navmesh/walk.h"

// A zeroed struct is empty.
struct drape {
    // The answer, in order.
    point3_array points;
    // Working space.
    cell_exits exits;
    struct profile profile;
    index_array pending;
};

// Finds the points to put between the ends of a clear leg. The terrain must be a sloping navmesh.
void drape_leg(struct drape *drape, struct terrain *terrain, struct place from, struct point3 to);

void drape_finish(struct drape *drape);
