// Turns Tiled shapes into the world's objects and spawns. A line becomes a thin wall.
#pragma once

#include "load/tiled/builder.h"

// Converts plan pixels. Fails if they lie beyond the limits of a world.
bool solids_to_world(const struct tiled_builder *builder, struct tiled_point pixel,
                     struct point2 *point);

// Adds static objects, whose ids begin with "#". Copies of one outline share a model.
bool solids_add_static(struct tiled_builder *builder, const tiled_shape_array *shapes);

// Adds one dynamic object, called `id` unless that is taken. Several shapes become their convex
// hull. `object` has its filter, and a yaw that has already been applied to the shapes.
bool solids_add_dynamic(struct tiled_builder *builder, const tiled_shape_array *shapes,
                        struct world_object object, const char *id);

// Adds to the level's named areas. `area` has its number, and its object is as above.
bool solids_add_named_area(struct tiled_builder *builder, const struct tiled_shape *shape,
                           struct named_area area, const char *name);

bool solids_add_spawn(struct tiled_builder *builder, struct tiled_point pixel);
