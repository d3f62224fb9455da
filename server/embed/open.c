// Creates and destroys a public planner. Loading must not disturb the process that hosts it.
#include "embed/handle.h"
#include "load/file.h"
#include "load/load.h"
#include "shared/base/sized.h"

#include <locale.h>
#include <pthread.h>

enum {
    THREAD_LIMIT = 1024
};

static const enum nav_planner PLANNERS[] = {
    [WEND_PLANNER_AUTO] = NAV_PLANNER_AUTO,
    [WEND_PLANNER_CORNERS] = NAV_PLANNER_CORNERS,
    [WEND_PLANNER_ZONES] = NAV_PLANNER_ZONES,
    [WEND_PLANNER_WAVE] = NAV_PLANNER_WAVE,
};

// Loading an FBX or Collada file forks, and the child must not inherit a lock that another load
// holds.
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static bool check_options(const struct wend_nav_options *options, struct error *error)
{
    if (!options->path || options->path[0] == '\0') {
        return error_set(error, "the options have no path");
    }
    if (options->bytes && options->byte_count > file_limit_bytes(options->path)) {
        return error_set(error, "byte_count: must be at most %zu", file_limit_bytes(options->path));
    }
    if (options->cache_directory && options->cache_directory[0] == '\0') {
        return error_set(error, "cache_directory: is empty; leave it NULL for no cache");
    }
    if ((size_t)options->planner >= COUNT_OF(PLANNERS)) {
        return error_set(error, "there is no planner %d", (int)options->planner);
    }
    if (options->moves != 0 && options->moves != 4 && options->moves != 8) {
        return error_set(error, "moves: must be 4 or 8, not %d", options->moves);
    }
    return (options->threads >= 0 && options->threads <= THREAD_LIMIT) ||
           error_set(error, "threads: must be from 0 to %d, not %d", THREAD_LIMIT,
                     options->threads);
}

// The caller's locale may write numbers with a comma. Level files never do.
static struct world *load(const struct wend_nav_options *options, struct error *error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        abort();
    }
    locale_t callers = uselocale(plain);
    pthread_mutex_lock(&loading);
    const struct baking_options baking = {options->cache_directory, .threads = options->threads};
    const struct load_request request = {options->path, options->bytes, options->byte_count,
                                         &baking};
    struct world *world = load_world_with(&request, error);
    pthread_mutex_unlock(&loading);
    uselocale(callers);
    freelocale(plain);
    return world;
}

static bool choose(const struct wend_nav_options *options, const struct world *world,
                   struct nav_choice *choice, struct error *error)
{
    if (!nav_choose(world, PLANNERS[options->planner], choice, error)) {
        return error_prefix(error, "%s", options->path);
    }
    return options->moves != 4 || choice->planner != NAV_PLANNER_CORNERS ||
           error_set(error, "moves: the corner planner moves at any angle; for 4, choose "
                            "WEND_PLANNER_ZONES or WEND_PLANNER_WAVE");
}

static struct scene *open_scene(const struct wend_nav_options *options, struct error *error)
{
    struct scene_options settings = {
        .four_moves = options->moves == 4,
        .threads = options->threads,
        .cache_directory = options->cache_directory,
    };
    struct world *world = load(options, error);
    if (!world || !choose(options, world, &settings.choice, error)) {
        world_destroy(world);
        return NULL;
    }
    return scene_create(world, &settings);
}

struct wend_nav *wend_nav_create(const struct wend_nav_options *options)
{
    struct wend_nav *nav = memory_alloc(1, sizeof *nav);
    struct wend_nav_options known;
    if (sized_struct_read(&known, sizeof known, options, &nav->error) &&
        check_options(&known, &nav->error)) {
        nav->scene = open_scene(&known, &nav->error);
    }
    // This clears any error that a loader recorded and then recovered from.
    handle_begin(nav);
    return nav;
}

void wend_nav_destroy(struct wend_nav *nav)
{
    if (!nav) {
        return;
    }
    scene_destroy(nav->scene);
    path_buffer_finish(&nav->buffer);
    free(nav);
}

const char *wend_nav_error(const struct wend_nav *nav)
{
    return nav->error.text;
}

const char *wend_nav_warning(const struct wend_nav *nav, size_t index)
{
    const struct world *world = nav->scene ? nav->scene->world : NULL;
    return world && index < world->warnings.count ? world->warnings.items[index] : NULL;
}
