// Describes a world in metres, as client/web/viewer/src/level.ts reads it.
#pragma once

#include "world/world.h"

#include <jansson.h>

// A grid comes without its cells, and a mesh without its triangles. `name` may be NULL.
json_t *level_json(const struct world *world, const char *name, bool with_dynamic);

// Returns how many of a grid's cells, along each axis, the viewer is given as one.
int32_t level_grid_stride(const struct world_grid *grid);
