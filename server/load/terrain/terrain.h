// Reads a piece of ground that has a "heightmap", as triangles.
#pragma once

#include "load/level.h"
#include "load/mesh/soup.h"
#include "shared/cli/field.h"

// Reads the keys "size", "origin", "samples", "byte_order" and "tolerance", and the file at the
// level's path. `settings` gives the slope and climb, and takes what is learnt of the map. The
// caller finishes the soup whether or not this succeeds.
bool terrain_read(struct field piece, const struct level_file *level, struct world_mesh *settings,
                  struct soup *soup);
