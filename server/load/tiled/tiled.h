// Maps from the Tiled editor, in XML or JSON. docs/levels.md says what counts as solid.
#pragma once

#include "load/level.h"

bool tiled_read(const struct level *level);
