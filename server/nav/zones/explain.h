// Adds the zones or the wave of a route on a grid to an explanation.
#pragma once

#include "nav/nav.h"
#include "nav/zones/grid_route.h"

// The zones that the router's last route passed through, at each level, and its first route.
void explain_zones(struct nav_explanation *explanation, const struct grid_route *route,
                   const struct zone_router *router, int32_t y);

// The labels of the route's wave, if the map is small.
void explain_wave(struct nav_explanation *explanation, const struct grid_route *route, int32_t y);
