// How every subcommand loads and bakes: with the user's cache, and with warnings and progress on
// standard error.
#pragma once

#include "nav/nav.h"

struct bake {
    // For nav_create. They point into this struct, so it must stay in place.
    struct nav_options options;
    char *cache_directory;
    // Progress shows once this is a second past. Set it to now before a later bake.
    int64_t quiet_since_ns;
};

// The cache is in $WEND_CACHE, else $XDG_CACHE_HOME/wend, else ~/.cache/wend. A WEND_CACHE of "off"
// or "" turns it off.
void bake_init(struct bake *bake);
void bake_finish(struct bake *bake);

// Loads a world, and logs its warnings under the command's name. Returns NULL on an error.
struct world *bake_load_world(const char *command, const char *path, struct error *error);

// The --planner option, for a table of `struct cli_option`.
#define BAKE_PLANNER_OPTION(chosen)                                        \
    {                                                                      \
        "--planner", "NAME", "auto (the default), corners, zones or wave", \
            .choice = (chosen), .choices = NAV_PLANNER_NAMES               \
    }

// Settles the planner for a world, and warns under the command's name if it ignores terrain costs.
bool bake_choose(const char *command, const char *path, const struct world *world,
                 enum nav_planner wanted, struct nav_choice *choice, struct error *error);

// Fails, with the likely cause, if a prepared radius leaves no ground to walk on.
bool bake_check_walkable(const struct world *world, const struct nav *nav, int32_t radius_mm,
                         struct error *error);

// A steady clock.
int64_t clock_now_ns(void);
