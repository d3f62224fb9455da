// Moving AI scenario (.scen) files: queries between the cells of a grid.
#pragma once

#include "world/world.h"

// Is this the line "version 1" that opens a scenario?
bool scenario_is_header(const char *line);

// The grid that a scenario speaks of: the world's first. NULL if it has none.
const struct world_ground *scenario_ground(const struct world *world);

// Reads a row as a query between cell centres. Fails if it was written for a map of another size.
bool scenario_read_row(const char *line, const struct world_ground *ground, struct point3 *from,
                       struct point3 *to, struct error *error);
