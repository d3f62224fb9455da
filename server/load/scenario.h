// Moving AI scenario (.scen) files: queries between the cells of a grid.
#pragma once

#include "world/world.h"

// Returns true for the line "version 1", which opens a scenario.
bool scenario_is_header(const char *line);

// Returns the world's first grid, which is the one that a scenario refers to, or NULL.
const struct world_ground *scenario_ground(const struct world *world);

// Reads a row as a query between cell centres. Fails if it was written for a map of another size.
bool scenario_read_row(const char *line, const struct world_ground *ground, struct point3 *from,
                       struct point3 *to, struct error *error);
