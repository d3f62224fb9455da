// Recognises the level in a file of version 1 as the one that the same level files give today.
//
// The release that wrote version 1 read mesh files differently, so the two are not equal. It cut
// faces into other triangles, rounded some vertices the other way, had a higher default climb, and
// could find another height for an [x, z]. It also made no sensors of a Tiled map's named areas.
// Any other difference is a change of the level.
#pragma once

#include "world/world.h"

enum {
    // This was the default climb of that release.
    LEVEL_UPGRADE_OLD_CLIMB_MM = 900,
};

// Gives `stored` the values of `served` wherever the two differ only in those ways. If the level
// has not changed, they then have the same encoding.
void level_upgrade(struct world *stored, const struct world *served);
