// What a player sees of its own character through a 150 ms round trip, with nothing else moving.
#include "shared/base/random.h"
#include "tests/prediction/game.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <limits.h>

enum {
    JITTER_MS = 20,
    PLAY_MS = 45 * 1000,
};

// The level's own rounding, in metres.
static const double GRAZE = 0.007;

static struct score play(struct game_options options)
{
    options.jitter_ms = JITTER_MS;
    struct game *game = game_create(options);
    game_play(game, PLAY_MS);
    struct score score = game_score(game);
    print_message(
        "seed %" PRIu64 ", style %d: %zu points, answers in %zu frames, runs on %.3f m and "
        "back %.3f, corrections %.3f and at most %.3f, overlap %.3f, speed %.2f, %zu bytes\n",
        options.seed, (int)options.style, game->player.progress, score.response_frames,
        score.run_on, score.slide_back, score.correction_p99, score.correction_most, score.overlap,
        score.top_speed, game->tile_bytes);
    assert_true(game->player.progress >= level_tour(options.level).count);
    assert_true(score.presses >= 10);
    assert_int_equal(game->tile_bytes == 0, options.has_no_prediction || options.has_old_server);
    game_destroy(game);
    return score;
}

static void assert_answers_at_once(enum level_kind level)
{
    for (uint64_t seed = seeds_first(); seed < seeds_end(2); seed++) {
        for (enum player_style style = STYLE_KEYS; style <= STYLE_CLICKS; style++) {
            struct score score = play((struct game_options){level, style, .seed = seed});
            assert_true(score.overlap < GRAZE);
            assert_true(score.top_speed < 1.2);
            // A drop is finished once it has begun, and a click's way over edges is not guessed.
            if (level != LEVEL_EDGES) {
                assert_int_equal(score.response_frames, 1);
            }
            if (level != LEVEL_EDGES && style != STYLE_CLICKS) {
                assert_true(score.run_on < 0.07 && score.slide_back < 0.01);
            }
            assert_true(score.correction_p99 < 0.02 || style == STYLE_CLICKS);
        }
    }
}

static void controls_answer_at_once_on_flat_ground(void **state)
{
    (void)state;
    assert_answers_at_once(LEVEL_ROOMS);
}

static void controls_answer_at_once_on_the_zone_planners_grid(void **state)
{
    (void)state;
    assert_answers_at_once(LEVEL_GRID);
}

static void controls_answer_at_once_on_a_mesh_with_stairs(void **state)
{
    (void)state;
    if (!HAS_MESHES) {
        skip();
    }
    assert_answers_at_once(LEVEL_HOUSE);
}

static void controls_answer_at_once_on_authored_edges(void **state)
{
    (void)state;
    assert_answers_at_once(LEVEL_EDGES);
}

// The player keeps a heading for a while, so it runs into walls and along them, and up any slope.
static double wander(const char *path, uint64_t seed, int64_t turn_interval_ms)
{
    struct game *game = game_create(
        (struct game_options){.seed = seed, .jitter_ms = JITTER_MS, .level_path = path});
    int32_t yaw_mdeg = 0;
    for (int64_t ms = 0; ms < PLAY_MS; ms += turn_interval_ms) {
        bool turns = random_between(&game->random, 0, 1500) < turn_interval_ms;
        int64_t most_mdeg = turns ? FULL_TURN_MDEG / 2 : 3000;
        yaw_mdeg += (int32_t)random_between(&game->random, -most_mdeg, most_mdeg);
        struct point2 heading = point2_rotate((struct point2){TRIG_ONE / 2, 0}, yaw_mdeg);
        game_command(game, (struct message){MESSAGE_STEER, .command.direction = heading});
        game_wait(game, turn_interval_ms);
    }
    struct score score = game_score(game);
    print_message("%s, seed %" PRIu64 ": corrections %.3f and at most %.3f, %zu bytes\n", path,
                  seed, score.correction_p99, score.correction_most, game->tile_bytes);
    assert_true(score.top_speed > 0.9 && score.top_speed < 1.2);
    game_destroy(game);
    return score.correction_p99;
}

static void steering_is_predicted_on_public_levels(void **state)
{
    (void)state;
    static const char *const NAMES[] = {"mesh/recast/dungeon.obj", "mesh/recast/nav_test.obj"};
    if (!HAS_MESHES || !getenv("WEND_DATA")) {
        print_message("Skipped: the public levels need mesh support and WEND_DATA.\n");
        skip();
    }
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", getenv("WEND_DATA"), NAMES[i]);
        assert_true(wander(path, seeds_first(), 100) < 0.02);
    }
}

// This also shows that the scores can tell the difference.
static void without_prediction_controls_take_a_round_trip(void **state)
{
    (void)state;
    struct score off = play((struct game_options){.seed = 1, .has_no_prediction = true});
    struct score old = play((struct game_options){.seed = 1, .has_old_server = true});
    assert_true(off.response_ms > 150 && off.run_on > 0.5 && off.slide_back > 0.1);
    assert_true(off.correction_p99 > 0.1 && off.top_speed > 1.5);
    assert_true(old.response_ms > 150 && old.run_on > 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_answer_at_once_on_flat_ground),
        cmocka_unit_test(controls_answer_at_once_on_the_zone_planners_grid),
        cmocka_unit_test(controls_answer_at_once_on_a_mesh_with_stairs),
        cmocka_unit_test(controls_answer_at_once_on_authored_edges),
        cmocka_unit_test(steering_is_predicted_on_public_levels),
        cmocka_unit_test(without_prediction_controls_take_a_round_trip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
