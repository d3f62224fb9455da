// Finds the legs between corners that routes on mesh ground take most often, and drapes them once.
//
// A level has far more lines of sight than are worth keeping, and most are hardly ever on a route.
// So the legs come from the routes between seeded random points.
#pragma once

#include "nav/corners/corner_bake.h"
#include "nav/drape/draped_legs.h"
#include "world/large_array.h"

// A zeroed struct is empty.
struct common_legs {
    struct draped_legs table;
    // If the table came from the cache, it lies in this.
    struct file_mapping mapping;
};

// Leaves the table empty on flat ground, and where routes are too slow to sample.
void common_legs_init(struct common_legs *legs, const struct corner_bake *bake,
                      const char *cache_directory);
void common_legs_finish(struct common_legs *legs);

size_t common_legs_memory_bytes(const struct common_legs *legs);
