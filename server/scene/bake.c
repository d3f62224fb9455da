#include "scene/bake.h"

enum {
    // A quick bake says nothing, and a slow one reports this often.
    PROGRESS_INTERVAL_NS = 1000 * 1000 * 1000,
};

static void note_progress(void *context, const char *stage, int percent)
{
    struct bake *bake = context;
    int64_t now_ns = clock_now_ns();
    if (bake->report && now_ns - bake->quiet_since_ns >= PROGRESS_INTERVAL_NS) {
        bake->report(stage, percent);
        bake->quiet_since_ns = now_ns;
    }
}

void bake_init_quiet(struct bake *bake, const char *cache_directory)
{
    char *copy = cache_directory ? memory_copy_text(cache_directory) : NULL;
    *bake = (struct bake){
        .options.baking = {.cache_directory = copy, .progress = note_progress, .context = bake},
        .cache_directory = copy,
        .quiet_since_ns = clock_now_ns(),
    };
}

void bake_finish(struct bake *bake)
{
    free(bake->cache_directory);
}
