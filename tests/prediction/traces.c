// Prints vectors for the TypeScript client: all that the C client received, was told, sent and drew
// in some games. A line with `game` begins each.
#include "tests/prediction/scenes.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

static void walk(struct game *game)
{
    game_play(game, (int64_t)25 * MS_PER_S);
}

static const struct {
    const char *name;
    void (*scene)(struct game *game);
    struct game_options options;
} GAMES[] = {
    {"a stick on flat ground", walk, {LEVEL_ROOMS, .style = STYLE_STICK}},
    {"keys on a grid", walk, {LEVEL_GRID, .style = STYLE_KEYS}},
    {"keys on a mesh", walk, {LEVEL_HOUSE, .style = STYLE_KEYS}},
    {"clicks on a mesh", walk, {LEVEL_HOUSE, .style = STYLE_CLICKS}},
    {"keys on edges", walk, {LEVEL_EDGES, .style = STYLE_KEYS}},
    {"clicks on edges", walk, {LEVEL_EDGES, .style = STYLE_CLICKS}},
    {"loss", walk, {LEVEL_ROOMS, .loss_percent = 10}},
    {"crates", scene_crates, {.level = LEVEL_ROOMS}},
    {"roots", scene_roots, {.level = LEVEL_ROOMS}},
    {"pushes", scene_pushes, {.level = LEVEL_ROOMS}},
    {"knockbacks", scene_knockbacks, {.level = LEVEL_ROOMS}},
    {"clicks among posts", scene_posts, {LEVEL_ROOMS, .style = STYLE_CLICKS}},
    {"a crowd", scene_crowd, {.level = LEVEL_ROOMS}},
    {"orders", scene_orders, {.level = LEVEL_ROOMS}},
    {"smoothing alone", scene_crates, {LEVEL_ROOMS, .has_old_server = true}},
};

int main(void)
{
    for (uint64_t seed = seeds_first(); seed < seeds_end(1); seed++) {
        for (size_t i = 0; i < COUNT_OF(GAMES); i++) {
            struct game_options options = GAMES[i].options;
            if (options.level == LEVEL_HOUSE && !HAS_MESHES) {
                continue;
            }
            options.seed = seed;
            options.jitter_ms = 20;
            options.trace = stdout;
            printf("{\"game\": \"%s, seed %" PRIu64 "\"}\n", GAMES[i].name, seed);
            struct game *game = game_create(options);
            GAMES[i].scene(game);
            game_destroy(game);
        }
    }
    return fflush(stdout) != 0;
}
