// A route is the path that a character's intent gives, among objects that are taken to stand still.
#pragma once

#include "sim/movement/planning.h"

// Where and when a character sets out.
struct start {
    struct point3 at;
    int64_t time_ms;
};

// All zeros is an empty route. path_finish frees its path.
struct route {
    // The path is interim if the character will go on from its end. Its legs may differ in speed.
    struct path path;
    // If the path falls short, the objects that cause that lie within this rectangle.
    struct bounds blockers;
};

// Makes a route of the planner's answer for the character's goal.
void route_adopt(struct sim *sim, const struct character *character, const struct nav_path *answer,
                 struct start start, struct route *route);

// Finds the route of a character that goes, steers or follows. Returns false if the plan overran.
bool route_find(struct planning *planning, const struct character *character, struct start start,
                struct route *route);

// If the route passes an obstacle on the other side than the character's present path does, and is
// not clearly shorter for it, replaces it with one that keeps to the old side.
void route_keep_side(struct planning *planning, const struct character *character,
                     struct start start, struct route *route);
