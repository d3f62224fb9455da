// Figures as the world's objects and spawns. A line becomes a thin wall.
#pragma once

#include "load/tiled/builder.h"

// Their ids begin with "#". Copies of one outline share a model.
bool solids_add_static(struct builder *builder, const figure_array *figures);

// One object, called `id` unless that is taken. Several figures become their convex hull.
// `rotation` is Tiled's, which the figures already have.
bool solids_add_dynamic(struct builder *builder, const figure_array *figures, double rotation,
                        const char *id);

bool solids_add_spawn(struct builder *builder, struct spot spot);
