// Adds the waypoints that make a straight leg follow the ground's height. It is the last stage of a
// path.
#pragma once

#include "nav/navmesh/walk.h"
#include "shared/geometry/profile.h"
#include "world/mesh_ground.h"

// A zeroed struct is empty.
struct drape {
    // The answer, in order.
    point3_array points;
    // Working space.
    cell_exits exits;
    struct profile profile;
};

// Finds the points to put between the ends of a clear leg. The terrain must be a sloping navmesh.
void drape_leg(struct drape *drape, struct terrain *terrain, struct place from, struct point3 to);

void drape_finish(struct drape *drape);
