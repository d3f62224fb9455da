// Adds a piece of a world's ground to a cache key.
#pragma once

#include "baking/cache.h"
#include "world/world.h"

void cache_key_add_ground(struct cache_key *key, const struct world_ground *piece);
