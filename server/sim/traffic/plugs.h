// Whether a narrow place is plugged by characters that will stay there.
#pragma once

#include "sim/traffic/horizon.h"

// Looks along the route up to a time for a narrow place that is filled from wall to wall by those
// who will neither move nor step aside. Returns false if there is none, and else appends their ids.
bool plugs_find(struct traveller *traveller, const trajectory *route, struct horizon horizon,
                index_array *plugs);
