// Moving AI .map files: a short header, then a character for each cell.
#pragma once

#include "load/level.h"

bool grid_map_read(const struct level *level);
