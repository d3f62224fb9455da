// The route stage on a grid: from one free point to another on the same island, by zones or by a
// wave over the whole map.
#pragma once

#include "nav/zones/smooth.h"
#include "nav/zones/zone_grid.h"

// All zeros is an empty one. Reuse it, and routes stop allocating.
struct grid_route {
    point2_array points;
    struct lattice lattice;
    struct point2 from;
    struct point2 to;
    cell_array way;
    cell_array trace;
    struct wave wave;
    struct smoother smoother;
};

void grid_route_finish(struct grid_route *route);

// Sets the ends for either method.
void grid_route_begin(struct grid_route *route, const struct lattice *lattice, struct point2 from,
                      struct point2 to);

// Finds a smoothed route.
void grid_route_by_zones(struct grid_route *route, struct zone_router *router);

// Starts the route's wave, which finds the cheapest way from node to node. Spread it with
// wave_spread, and then read it.
void grid_route_start_wave(struct grid_route *route, bool diagonals, bool guided);
void grid_route_read_wave(struct grid_route *route, bool smoothed);
