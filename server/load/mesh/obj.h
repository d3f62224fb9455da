// Reads the vertices and faces of a Wavefront OBJ file. Material files are never opened.
#pragma once

#include "load/mesh/soup_builder.h"

// An error in the text gives its line.
bool obj_read(struct soup_builder *builder);
