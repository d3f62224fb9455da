// What a bake needs besides its world: a place for its cache, and someone to tell if it is slow.
#pragma once

#include "baking/clock.h"
#include "nav/nav.h"

struct bake {
    // For nav_create. They point into this struct, so it must stay in place.
    struct nav_options options;
    char *cache_directory;
    // Hears of progress once a second. May be NULL.
    void (*report)(const char *stage, int percent);
    // Progress shows once this is a second past. Set it to now before a later bake.
    int64_t quiet_since_ns;
};

// Leaves `report` NULL. It copies `cache_directory`, which is NULL for no cache.
void bake_init_quiet(struct bake *bake, const char *cache_directory);
void bake_finish(struct bake *bake);
