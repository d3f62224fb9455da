// Moving AI .map files: a short header, then a character for each cell.
#pragma once

#include "load/file.h"
#include "world/world.h"

// Does the text begin as a map does?
bool grid_map_recognise(const file_text *text);

// Sets the grid's columns, rows and cells. The caller frees the cells whether or not it succeeds.
bool grid_map_read(const file_text *text, struct world_grid *grid, struct error *error);
