#include "cli/common/bake.h"

#include "ground/import.h"
#include "load/level.h"
#include "load/load.h"
#include "shared/cli/output.h"
#include "world/topmost.h"

#include <stdio.h>
#include <string.h>

static char *join(const char *head, const char *tail)
{
    size_t size = strlen(head) + strlen(tail) + 1;
    char *joined = memory_alloc(size, 1);
    snprintf(joined, size, "%s%s", head, tail);
    return joined;
}

static char *find_cache_directory(void)
{
    const char *chosen = getenv("WEND_CACHE");
    if (chosen) {
        return chosen[0] && strcmp(chosen, "off") != 0 ? memory_copy_text(chosen) : NULL;
    }
    // The XDG specification says to ignore a relative path.
    const char *caches = getenv("XDG_CACHE_HOME");
    if (caches && caches[0] == '/') {
        return join(caches, "/wend");
    }
    const char *home = getenv("HOME");
    return home && home[0] ? join(home, "/.cache/wend") : NULL;
}

static void show_progress(const char *stage, int percent)
{
    output_progress("wend", "baking: %s, %d%%", stage, percent);
}

void bake_init(struct bake *bake)
{
    char *cache_directory = find_cache_directory();
    bake_init_quiet(bake, cache_directory);
    bake->report = show_progress;
    free(cache_directory);
}

struct scene *bake_create_scene(struct world *world, struct nav_choice choice, bool four_moves)
{
    char *cache_directory = find_cache_directory();
    const struct scene_options options = {choice, four_moves, .cache_directory = cache_directory};
    struct scene *scene = scene_create(world, &options);
    scene->bake.report = show_progress;
    free(cache_directory);
    return scene;
}

struct world *bake_load_world(const char *command, const char *path, struct error *error)
{
    struct bake bake;
    bake_init(&bake);
    struct world *world =
        load_world_with(&(struct load_request){path, .baking = &bake.options.baking}, error);
    bake_finish(&bake);
    for (size_t i = 0; world && i < world->warnings.count; i++) {
        output_warn(command, "%s", world->warnings.items[i]);
    }
    return world;
}

bool bake_import_ground(struct world *world, struct error *error)
{
    struct bake bake;
    bake_init(&bake);
    bool is_imported = ground_import(world, &bake.options.baking, error);
    bake_finish(&bake);
    return is_imported;
}

bool bake_choose(const char *command, const char *path, const struct world *world,
                 enum nav_planner wanted, struct nav_choice *choice, struct error *error)
{
    if (!nav_choose(world, wanted, choice, error)) {
        if (level_is_ros_map(path)) {
            output_log(command, "a ROS map is a grid only if it has no yaw and its resolution is "
                                "whole millimetres");
        }
        return error_prefix(error, "%s", path);
    }
    return true;
}

struct scene *bake_open_scene(const char *command, const char *path, enum nav_planner planner,
                              bool four_moves, struct error *error)
{
    struct world *world = bake_load_world(command, path, error);
    struct nav_choice choice;
    if (!world || !bake_choose(command, path, world, planner, &choice, error)) {
        world_destroy(world);
        return NULL;
    }
    return bake_create_scene(world, choice, four_moves);
}

bool bake_check_walkable(const struct world *world, const struct nav *nav, int32_t radius_mm,
                         struct error *error)
{
    if (nav_report(nav, radius_mm).area_mm2 > 0) {
        return true;
    }
    struct bounds bounds = world_bounds(world);
    struct point2 size = point2_sub(bounds.max, bounds.min);
    return error_set(error,
                     "no ground is walkable at radius %.15g m. The ground spans %.15g by %.15g m: "
                     "if that is too small, correct its scale; if not, %s",
                     milli_to_number(radius_mm), milli_to_number(size.x), milli_to_number(size.z),
                     radius_mm > 0 ? "try a smaller radius" : "see what covers it");
}
