// Reads a piece of ground that has a "heightmap", as triangles.
#pragma once

#include "load/level.h"
#include "load/mesh/soup.h"
#include "shared/cli/field.h"

// Reads the keys "size", "origin", "samples" and "tolerance", and the file at the level's path. The
// caller finishes the soup whether or not this succeeds.
bool terrain_read(struct field piece, const struct level_file *level, struct soup *soup);
