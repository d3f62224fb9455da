// Where a character ends its route when others have taken its goal.
#pragma once

#include "sim/traffic/spots.h"

// If the route's end is taken, and the rim of the group round it is less than `within_us` along the
// route, ends the route at a free place on that rim and returns true. If the traveller goes there
// for good, it leaves room for others to pass between that place and the walls, where it can.
bool settling_at_rim(struct traveller *traveller, trajectory *route, int64_t within_us,
                     bool is_for_good);

// If someone will be standing at the route's end when the traveller gets there, ends the route a
// few bodies before that, where nobody will.
void settling_short(struct traveller *traveller, trajectory *route);
