// When the server's answer differs from the guess, the drawn character blends to it.
#include "client/src/replica/pending_commands.h"
#include "tests/prediction/scenes.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <inttypes.h>

enum {
    JITTER_MS = 20
};

// The level's own rounding, in metres.
static const double GRAZE = 0.007;
static const struct message NORTH = {MESSAGE_STEER, .command.direction = {0, -1}};

// game_score also asserts that the character ends where the server has it.
static void assert_blends(void (*scene)(struct game *game), enum level_kind level,
                          int32_t loss_percent)
{
    double most = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(2); seed++) {
        for (enum player_style style = STYLE_KEYS; style <= STYLE_CLICKS; style++) {
            struct game *game = game_create(
                (struct game_options){level, style, seed, JITTER_MS, .loss_percent = loss_percent});
            scene(game);
            struct score score = game_score(game);
            game_destroy(game);
            if (score.top_speed >= 1.2 || score.overlap >= GRAZE) {
                fail_msg("seed %" PRIu64 ", style %d: %.2f times its speed, and %.3f m into a wall",
                         seed, (int)style, score.top_speed, score.overlap);
            }
            most = fmax(most, score.correction_most);
        }
    }
    // Otherwise there was nothing to blend.
    assert_true(most > 0.3);
}

static void walk(struct game *game)
{
    game_play(game, (int64_t)30 * MS_PER_S);
}

static void loss_is_blended(void **state)
{
    (void)state;
    assert_blends(walk, HAS_MESHES ? LEVEL_HOUSE : LEVEL_GRID, 10);
}

static void crate_that_lands_is_blended(void **state)
{
    (void)state;
    assert_blends(scene_crates, LEVEL_ROOMS, 0);
}

static void root_is_blended(void **state)
{
    (void)state;
    assert_blends(scene_roots, LEVEL_ROOMS, 0);
}

static void push_is_blended(void **state)
{
    (void)state;
    assert_blends(scene_pushes, LEVEL_ROOMS, 0);
}

static void crowd_is_blended(void **state)
{
    (void)state;
    assert_blends(scene_crowd, LEVEL_ROOMS, 0);
}

static const struct frame *last_frame(const struct game *game)
{
    return &ARRAY_LAST(game->player.frames);
}

static double worst_correction_since(const struct game *game, size_t first)
{
    return player_score(&game->player, first).correction_most;
}

static struct game *start(enum level_kind level)
{
    return game_create((struct game_options){level, .seed = 1, .jitter_ms = JITTER_MS});
}

static void rooted_character_stays_put_and_sets_off_on_time(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_ROOMS);
    game_host(game, (struct message){MESSAGE_LIMIT, .command = {1, .duration_ms = 1500}});
    game_wait(game, 500);
    double z = last_frame(game)->position[2];
    game_command(game, NORTH);
    game_wait(game, 700);
    assert_true(last_frame(game)->position[2] == z);
    game_wait(game, 1300);
    assert_true(last_frame(game)->position[2] < z - 3);
    assert_true(worst_correction_since(game, 0) < 0.02);
    game_destroy(game);
}

static void speeds_are_predicted_whoever_sets_them(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_ROOMS);
    game_host(game, (struct message){MESSAGE_SPEED, .command = {1, .speed_mm_s = 1000}});
    game_wait(game, 500);
    game_command(game, NORTH);
    game_wait(game, 1000);
    game_command(game, (struct message){MESSAGE_SPEED, .command.speed_mm_s = 3000});
    game_wait(game, 1000);
    game_command(game, (struct message){.type = MESSAGE_STOP});
    game_wait(game, 500);
    assert_in_range(scene_position(game).z, 8900, 9100);
    assert_true(worst_correction_since(game, 0) < 0.02);
    game_destroy(game);
}

static void knockback_is_drawn_late_at_its_own_speed(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_EDGES);
    size_t first = game->player.frames.count;
    game_host(game, (struct message){MESSAGE_PUSH,
                                     .command = {1, .direction = {0, 5000}, .duration_ms = 300}});
    game_wait(game, 1500);
    size_t moving = 0;
    for (size_t i = first; i < game->player.frames.count; i++) {
        const struct frame *frame = &game->player.frames.items[i];
        double step = frame->position[2] - frame[-1].position[2];
        assert_true(step > -0.001 && step < 1.2 * 5 / 18);
        moving += step > 0.01;
    }
    // The push lasts 18 frames.
    assert_in_range(moving, 16, 20);
    assert_true(fabs(last_frame(game)->position[2] - 10) < 0.01);
    game_destroy(game);
}

// The drop leaves the terrace, which is 3 m high, at z = 9.5 m, and lands at z = 12 m.
static struct game *start_before_drop(void)
{
    struct game *game = start(LEVEL_EDGES);
    game_host(game, (struct message){MESSAGE_TELEPORT, .command = {1, .to = {32000, 3000, 7500}}});
    game_wait(game, 1500);
    return game;
}

static const struct message PAST_DROP = {MESSAGE_MOVE, .command.to = {30000, 0, 15000}};

static void click_sets_off_towards_the_edge_that_it_takes(void **state)
{
    (void)state;
    struct game *game = start_before_drop();
    size_t first = game->player.frames.count;
    game_command(game, PAST_DROP);
    game_wait(game, 3000);
    assert_true(worst_correction_since(game, first) < 0.02);
    game_destroy(game);
}

// The client knows nothing of strips, so it guesses the bridge's line, and in the strip it waits.
static void clicks_into_and_out_of_a_bridges_strip_are_blended(void **state)
{
    (void)state;
    const struct point3 goals[] = {{12000, 1000, 6500},
                                   {11000, 1000, 3500},
                                   {11000, 1000, 5000},
                                   {11500, 1000, 6900},
                                   {18000, 0, 5000}};
    struct game *game = start(LEVEL_EDGES);
    for (size_t i = 0; i < COUNT_OF(goals); i++) {
        game_command(game, (struct message){MESSAGE_MOVE, .command.to = goals[i]});
        game_wait(game, 5000);
        const double *drawn = last_frame(game)->position;
        assert_true(point3_equal(scene_position(game), goals[i]));
        assert_true(hypot(drawn[0] - goals[i].x / 1e3, drawn[2] - goals[i].z / 1e3) < 0.002);
    }
    struct score score = game_score(game);
    // A command that is not guessed costs up to 0.3 s of walking, as a root does.
    assert_true(score.top_speed < 1.2 && score.correction_most < 0.3 * LEVEL_SPEED_MM_S / 1e3);
    for (size_t i = 0; i < game->player.frames.count; i++) {
        const double *drawn = game->player.frames.items[i].position;
        bool is_on_deck = fabs(drawn[1] - 1) < 0.2 && fabs(drawn[2] - 5) <= 2;
        assert_true(is_on_deck || fabs(drawn[0] - 12) > 2);
    }
    game_destroy(game);
}

static void late_flight_has_the_kind_and_height_of_the_drawn_place(void **state)
{
    (void)state;
    struct game *game = start_before_drop();
    size_t first = game->player.frames.count;
    struct message order = PAST_DROP;
    order.command.character = game->character;
    game_host(game, order);
    game->stalled_until_ms = game->now_ms + 400;
    game_wait(game, 4000);
    for (size_t i = first; i < game->player.frames.count; i++) {
        const struct frame *frame = &game->player.frames.items[i];
        double fallen = (frame->position[2] - 9.5) / 2.5;
        assert_true(fabs(frame->position[1] - 3 * (1 - fmin(fmax(fallen, 0), 1))) < 0.05);
        if (fabs(fallen) > 0.02 && fabs(fallen - 1) > 0.02) {
            assert_int_equal(frame->kind, fallen > 0 && fallen < 1 ? LEG_DROP : LEG_WALK);
        }
    }
    assert_true(worst_correction_since(game, first) > 1);
    assert_true(last_frame(game)->position[2] > 14.9);
    game_destroy(game);
}

static void speed_that_the_server_has_never_given_is_not_guessed(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_ROOMS);
    game->stalled_until_ms = game->now_ms + 1000;
    game_command(game, (struct message){MESSAGE_SPEED, .command.speed_mm_s = 12000});
    game_command(game, NORTH);
    game_wait(game, 500);
    assert_true(fabs(last_frame(game)->position[2] - 11) < 0.1);
    game_destroy(game);
}

static void posts_that_stand_close_are_steered_round(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_ROOMS);
    scene_posts(game);
    assert_true(game_score(game).correction_p99 < 0.02);
    game_destroy(game);
}

static void teleport_is_shown_at_once(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_ROOMS);
    game_host(game, (struct message){MESSAGE_TELEPORT, .command = {1, .to = {3000, 0, 13000}}});
    game_wait(game, 500);
    for (size_t i = 0; i < game->player.frames.count; i++) {
        double x = game->player.frames.items[i].position[0];
        assert_true(x == 2 || x == 3);
    }
    assert_true(last_frame(game)->position[0] == 3);
    game_destroy(game);
}

// Each of these puts something 1 m north of the character, which then steers into it.
static void assert_stops_in_time(struct game *game)
{
    game_wait(game, 700);
    game_command(game, NORTH);
    game_wait(game, 1000);
    assert_in_range(scene_position(game).z, 12300, 12700);
    assert_true(worst_correction_since(game, 0) < 0.02);
    game_destroy(game);
}

static void repainted_cells_are_walls(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_GRID);
    game_host(game, (struct message){MESSAGE_PAINT, .cells = {{{500, 11500}, {4000, 12000}}, 0}});
    assert_stops_in_time(game);
}

static const struct message DOOR = {MESSAGE_PUT,
                                    .put = {"door",
                                            .form = {SHAPE_SPEC_BOX, .size_mm = {3000, 2000, 200}},
                                            true,
                                            {2000, 0, 11900},
                                            .has_lock = true,
                                            .lock = 3}};

static void locked_door_stops_only_those_without_its_key(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_ROOMS);
    game_host(game, DOOR);
    assert_stops_in_time(game);
    game = start(LEVEL_ROOMS);
    game_host(game, DOOR);
    struct message_settings keys = {.has_keys = true, .filter.keys = 1 << 3};
    game_host(game, (struct message){MESSAGE_SET, .command = {1, .settings = keys}});
    game_wait(game, 700);
    game_command(game, NORTH);
    game_wait(game, 1000);
    assert_true(scene_position(game).z < 10000);
    assert_true(worst_correction_since(game, 0) < 0.02);
    game_destroy(game);
}

static void closed_edge_is_not_taken(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_EDGES);
    game_host(game, (struct message){MESSAGE_SET_EDGE, .edge = {"ways", 0, false}});
    game_wait(game, 700);
    for (int i = 0; i < 30; i++) {
        game_command(game, (struct message){MESSAGE_STEER, .command.direction = {1, 0}});
        game_wait(game, 100);
    }
    assert_in_range(scene_position(game).x, 8590, 8600);
    assert_true(worst_correction_since(game, 0) < 0.02);
    game_destroy(game);
}

static void character_stops_in_an_outage_and_then_goes_back(void **state)
{
    (void)state;
    struct game *game = start(LEVEL_ROOMS);
    game->stalled_until_ms = game->now_ms + 4000;
    game_command(game, NORTH);
    game_wait(game, 3900);
    assert_true(fabs(last_frame(game)->position[2] - 5) < 0.01);
    assert_true(game_score(game).top_speed < 1.2);
    game_destroy(game);
}

static void a_stop_waits_for_the_end_of_a_flight_of_two_legs(void **state)
{
    (void)state;
    // Each leg takes a second, and the last is a walk.
    static const struct point3 POINTS[] = {{0, 0, 0}, {4000, 0, 0}, {8000, 0, 0}, {12000, 0, 0}};
    static const enum leg_kind KINDS[] = {LEG_JUMP, LEG_DROP, LEG_WALK};
    struct view_character character = {0};
    for (uint32_t i = 0; i < COUNT_OF(KINDS); i++) {
        struct message_path path = {
            .seq = i + 1, .motion = {(int64_t)i * 1001, 4000, &POINTS[i], 2}, .kind = KINDS[i]};
        replica_path_queue_add(&character.paths, &path, 0);
    }
    struct pending_commands pending = {0};
    pending_commands_add(&pending, &(struct message){.type = MESSAGE_STOP, .request = 1}, 500);
    pending_commands_guess(&pending,
                           &(struct pending_context){.character = &character, .until_ms = 900});
    assert_int_equal(ARRAY_LAST(ARRAY_LAST(pending.paths).motion.points).x, 8000);
    pending_commands_finish(&pending);
    replica_path_queue_finish(&character.paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loss_is_blended),
        cmocka_unit_test(crate_that_lands_is_blended),
        cmocka_unit_test(root_is_blended),
        cmocka_unit_test(push_is_blended),
        cmocka_unit_test(crowd_is_blended),
        cmocka_unit_test(rooted_character_stays_put_and_sets_off_on_time),
        cmocka_unit_test(speeds_are_predicted_whoever_sets_them),
        cmocka_unit_test(knockback_is_drawn_late_at_its_own_speed),
        cmocka_unit_test(click_sets_off_towards_the_edge_that_it_takes),
        cmocka_unit_test(clicks_into_and_out_of_a_bridges_strip_are_blended),
        cmocka_unit_test(late_flight_has_the_kind_and_height_of_the_drawn_place),
        cmocka_unit_test(speed_that_the_server_has_never_given_is_not_guessed),
        cmocka_unit_test(posts_that_stand_close_are_steered_round),
        cmocka_unit_test(teleport_is_shown_at_once),
        cmocka_unit_test(repainted_cells_are_walls),
        cmocka_unit_test(locked_door_stops_only_those_without_its_key),
        cmocka_unit_test(closed_edge_is_not_taken),
        cmocka_unit_test(character_stops_in_an_outage_and_then_goes_back),
        cmocka_unit_test(a_stop_waits_for_the_end_of_a_flight_of_two_legs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
