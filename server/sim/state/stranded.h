// Moves the stored players that a lower climb has stranded, such as those on a table.
#pragma once

#include "sim/sim.h"

// Moves each offline character that no spawn leads to onto ground that one does lead to, if such
// ground is close by and up to two steps of `old_climb_mm` above or below it. A character that is
// merely off the ground needs no help, because its next `join` puts it on the nearest ground.
void stranded_characters_move(struct sim *sim, int32_t old_climb_mm);
