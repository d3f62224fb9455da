// Reads OBJ, glTF and GLB files as ground or as models.
//
// In a build without the `meshes` feature, these functions fail and say how to enable it.
#pragma once

#include "baking/options.h"
#include "load/level.h"
#include "shared/cli/field.h"

// These go in the lists of known keys. A piece also has "origin", "cell" and "costs", as a grid
// does.
#define MESH_MODEL_KEYS "scale", "up"
#define MESH_PIECE_KEYS                                                                    \
    "mesh", "navmesh", MESH_MODEL_KEYS, "cell_height", "slope", "climb", "drop", "radius", \
        "heightmap", "size", "samples", "tolerance", "byte_order"

// Reads a file that is given in a world file's place.
bool mesh_read_level(const struct level_file *level);

// Reads a piece of ground that has a "mesh", "navmesh" or "heightmap", once the world has its
// radii.
bool mesh_read_piece(struct field piece, const struct level_file *world_file);

// Finds where one can walk on the world's meshes, once all its ground is read. Fails if it has
// meshes and they have no ground. `baking` may be NULL.
bool mesh_find_ground(struct world *world, const char *world_path,
                      const struct baking_options *baking, struct error *error);

// Reads the shape of a model or object that has a "mesh". Any warning is added to the world.
bool mesh_read_shape(struct field owner, const char *world_path, struct world *world,
                     struct world_model *model);
