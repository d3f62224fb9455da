// Proves a goal cut off on sloping ground, without a search of all that can be reached.
//
// A walk that comes all round on such ground proves less than on a flat floor. A hill may bury one
// of its objects, and a bridge may lead over it. So the walk is checked to be solid all along, on a
// part of the ground that any closed curve divides. The free places nearest to the goal are then
// put to the detour one by one, until it finds a way to one.
#pragma once

#include "nav/query/context.h"

struct enclosure {
    // The reachable place that is nearest to the goal.
    struct place nearest;
    // The rectangle that the partial path reports as its blockers.
    struct bounds blockers;
};

// Call this after the context's detour, on a route with no link, has given DETOUR_UNSURE. Returns
// false if nothing can be proved, or if that would take too long.
bool enclosure_prove(struct query_context *context, struct point3 goal,
                     struct enclosure *enclosure);
