// Loads and bakes levels for the subcommands, with the user's cache, and with warnings and progress
// on standard error.
#pragma once

#include "scene/scene.h"

// The cache is in $WEND_CACHE, else $XDG_CACHE_HOME/wend, else ~/.cache/wend. A WEND_CACHE of "off"
// or "" turns it off.
void bake_init(struct bake *bake);

// The scene takes ownership of the world.
struct scene *bake_create_scene(struct world *world, struct nav_choice choice, bool four_moves);

// Loads a world, and logs its warnings under the command's name. Returns NULL on an error.
struct world *bake_load_world(const char *command, const char *path, struct error *error);

// Finds the ground on the meshes of a level that comes from a recording.
bool bake_import_ground(struct world *world, struct error *error);

// The --planner option, for a table of `struct cli_option`.
#define BAKE_PLANNER_OPTION(chosen)                                        \
    {                                                                      \
        "--planner", "NAME", "auto (the default), corners, zones or wave", \
            .choice = (chosen), .choices = NAV_PLANNER_NAMES               \
    }

// Chooses the planner for a world. An error names the world's path.
bool bake_choose(const char *command, const char *path, const struct world *world,
                 enum nav_planner wanted, struct nav_choice *choice, struct error *error);

// Loads a world, chooses its planner and creates a scene for it. Returns NULL on an error.
struct scene *bake_open_scene(const char *command, const char *path, enum nav_planner planner,
                              bool four_moves, struct error *error);

// Fails, with the likely cause, if a prepared radius leaves no ground to walk on.
bool bake_check_walkable(const struct world *world, const struct nav *nav, int32_t radius_mm,
                         struct error *error);
