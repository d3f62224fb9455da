// A black-and-white image as a level: a pixel is a cell, and white is walkable.
#pragma once

#include "load/level.h"

bool picture_map_read(const struct level *level);
