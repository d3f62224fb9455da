// Routes round characters that do not yield, for when a search among others cannot get past them.
#pragma once

#include "sim/movement/route.h"

// If such a character stands on the route, plans again with all those near it as obstacles. Returns
// false unless that gives a way to the goal.
bool firm_avoidance_find_detour(struct sim *sim, const struct character *character,
                                const struct path *route, struct route *detour);
