// The route stage on a grid: from one free point to another on the same island, by zones or by a
// wave over the whole map.
#pragma once

#include "nav/zones/smooth.h"
#include "nav/zones/zone_grid.h"

// Zero this and set the smoother's budget before use. Once it is reused, routes stop allocating.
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

// Only runs the router, which then holds the routes of its levels.
void grid_route_find_way(struct grid_route *route, struct zone_router *router);

// Returns the request for the route's wave, which finds the cheapest path from node to node.
struct wave_request grid_route_wave_request(const struct grid_route *route, bool diagonals,
                                            bool guided);

// Reads the route from the wave, by way of a node that it has labelled.
void grid_route_read_wave(struct grid_route *route, struct cell last, bool smoothed);
