// Runs a reader in a child process, which can open no file and has limited memory and time.
//
// Assimp trusts its input: a damaged file can crash it, or make it recurse or allocate without end.
// In a child, each of those becomes an error.
#pragma once

#include "load/mesh/soup_builder.h"

// The soup must be empty. `reader` need free nothing.
bool child_read(struct soup_builder *builder, bool (*reader)(struct soup_builder *builder));
