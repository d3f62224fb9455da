// Keeps the corner graph and its labels in the cache, under a hash of the navmesh and the links.
#pragma once

#include "nav/corners/corner_bake.h"

// Loads the graph and labels into a bake that has its navmesh and links. Returns false, with
// nothing changed, if there is no valid file.
bool corner_cache_load(struct corner_bake *bake, const char *directory);

void corner_cache_save(struct corner_bake *bake, const char *directory);
