// Turns Tiled shapes into the world's objects and spawns. A line becomes a thin wall.
#pragma once

#include "load/tiled/builder.h"

// Adds static objects, whose ids begin with "#". Copies of one outline share a model.
bool solids_add_static(struct tiled_builder *builder, const tiled_shape_array *shapes);

// Adds one dynamic object, called `id` unless that is taken. Several shapes become their convex
// hull. `rotation` is in Tiled's degrees, and must already have been applied to the shapes.
bool solids_add_dynamic(struct tiled_builder *builder, const tiled_shape_array *shapes,
                        double rotation, const char *id);

bool solids_add_spawn(struct tiled_builder *builder, struct tiled_point pixel);
