// Reads FBX and Collada files through Assimp, in metres and with Y up whatever the file uses.
#pragma once

#include "load/mesh/soup_builder.h"

bool fbx_read(struct soup_builder *builder);
bool collada_read(struct soup_builder *builder);
