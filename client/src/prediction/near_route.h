// Guesses the way to a goal from the corners near by, until the server's path comes.
#pragma once

#include "client/src/prediction/near_ground.h"

struct near_route_request {
    // The start must be on the ground.
    struct point3 from;
    // A y of POINT_TOPMOST stands for any floor.
    struct point3 to;
    // The search heeds the corners within this distance, and makes at most this many casts.
    int32_t reach_mm;
    int32_t cast_limit;
};

// Replaces `bends` with the corners of the shortest way that was found, without its start. Returns
// false if that way only ends near the goal.
bool near_route_find(struct near_ground *ground, struct near_route_request request,
                     point3_array *bends);
