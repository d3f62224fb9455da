// Pulls a walk tight, like a string.
//
// A bend is slack unless it turns round something solid. A slack bend gives way to the hull of the
// corners inside its triangle, until none is left:
//
//         B              .
//        / \            . .
//       / # \    ->    .,#,.
//      A     C        A'   'C
//
// Links keep their own line: only what lies on the ground is moved.
#pragma once

#include "nav/obstacles/view.h"

// Working space. A zeroed struct is empty.
struct tightener {
    // The waypoints that are still to be handled, in reverse order.
    waypoint_array pending;
    corner_array corners;
    piece_list pieces;
};

void tightener_finish(struct tightener *tightener);

// Replaces `path` with the tightened walk, and checks each of its new legs on the ground. Returns
// false if one is blocked, which rounding in the walk can cause.
bool tighten(struct tightener *tightener, struct world_view *view, const waypoint_array *walk,
             waypoint_array *path);
