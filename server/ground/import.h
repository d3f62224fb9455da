// Finds where one can walk on a world's meshes, by cutting their own triangles. It uses no voxels,
// so it has no resolution to choose. The result is the same on every machine, with any number of
// threads.
#pragma once

#include "baking/options.h"
#include "shared/base/error.h"
#include "world/world.h"

// Gives a world its `mesh_ground`, unless it has that already or has no mesh. A world needs it
// before a planner is made for it. `options` may be NULL. Fails if the meshes are too large or too
// crowded. Finding no ground is no failure.
bool ground_import(struct world *world, const struct baking_options *options, struct error *error);
