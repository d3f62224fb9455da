// Finds the ground of each sheet that static objects take, as convex polygons.
#pragma once

#include "regions/convex.h"
#include "world/world.h"

// Appends each object's outline, grown by `margin_mm`, wherever the object would meet a character.
// `cuts` has a list for each sheet of the world's mesh ground.
void sheet_objects_add(const struct world *world, int32_t margin_mm, struct convex_list *cuts);
