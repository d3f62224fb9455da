// Adds a hexagonal map's cells to the world: polygons for the walkable ones, and areas for costs.
#pragma once

#include "load/tiled/builder.h"

// Fails if the builder's cells are too many, or reach too far out.
bool hexagons_check(const struct tiled_builder *builder, struct point2 cell_count);

// The builder's grid must be complete.
bool hexagons_add(const struct tiled_builder *builder);
