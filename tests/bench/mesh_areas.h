// The areas that both engines get on a 3D level, and the cost of a path among them.
#pragma once

#include "mesh_detour.h"

#include "world/world.h"

// Adds marshes, and perhaps roads, at random points of the peer's ground. All of them are convex,
// as Recast needs, and reach every storey.
void areas_scatter(struct world *world, struct peer *peer, bool has_roads);

// Returns the world's areas as the peer takes them. Release the result with free().
struct peer_area *areas_for_peer(const struct world *world);

// Returns what a path costs in plan, in metres of plain ground, by sampling it.
double areas_weigh(const struct world *world, const point3_array *path);
