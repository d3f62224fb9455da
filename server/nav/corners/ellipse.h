// The ground that a route can cover if it is at most a little longer than the straight line.
//
// Among scattered trees, an end of a route sees thousands of corners in all directions, yet the
// route is almost straight. A sweep that keeps to this ellipse finds the few corners that matter.
#pragma once

#include "nav/navmesh/sweep.h"
#include "nav/waypoint.h"

struct ellipse {
    const struct navmesh *navmesh;
    // The focus from which the sweep starts, and the way from there to the other.
    struct point2 focus;
    struct point2 axis;
    // The length of the axis, and how much longer a route may be.
    int64_t length_mm;
    int64_t slack_mm;
};

// Makes the ellipse of the routes between two points that cost no more than `limit`. Returns false
// if it would be so wide as to rule out little.
bool ellipse_init(struct ellipse *ellipse, const struct navmesh *navmesh, struct point2 focus,
                  struct point2 other, int64_t limit);

// Says whether a cone from the focus may still meet the ellipse. It serves as a sweep's `wants`.
bool ellipse_meets_cone(const void *context, const struct cone *cone);
