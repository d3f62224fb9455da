// Keeps a replan on the side of an obstacle that the character had already chosen.
#pragma once

#include "sim/movement/route.h"

// If the new walk passes an obstacle on the other side than the character's present one does, and
// is not clearly shorter for it, replaces it with one that keeps to the old side.
void side_keep(struct sim *sim, const struct character *character, struct start start,
               struct walk *walk);
