// The readers of a world file's sections.
//
// Each adds an item to the world before filling it in, so that world_destroy releases whatever was
// read before an error.
#pragma once

#include "load/level.h"
#include "load/memo.h"
#include "shared/cli/field.h"
#include "world/topmost.h"

// Reads "ground". `world_file` gives the path, the world and its named areas.
bool load_ground(struct field list, const struct level_file *world_file);

// Reads the "rect" or else the "polygon" of a flat piece or an area.
bool load_outline(struct field owner, point2_array *ring);

// Reads "areas".
bool load_areas(struct field list, struct world *world);
// Reads a cost that may not be 0. The error for 0 ends with `how_to_block`.
bool load_open_cost(struct field field, const char *how_to_block, int32_t *cost);

// Reads "models" and "objects". The ground must have been read first. `memo` may be NULL.
bool load_objects(struct field root, const char *path, const struct ground_index *ground,
                  struct load_memo *memo, struct world *world);

// Adds the edges that the ground's "drop" keys ask for, less those that a static object blocks.
bool load_drops(struct world *world, struct error *error);

// Gives a point that was written as [x, z] the height of the topmost ground there.
bool load_resolve_height(struct field field, const struct ground_index *ground,
                         struct point3 *point);
bool load_resolve_heights(struct field list, const struct ground_index *ground,
                          point3_array *points);
