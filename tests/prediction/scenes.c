#include "tests/prediction/scenes.h"

#include "shared/base/random.h"
#include "tests/support/test.h"

enum {
    ROUNDS = 8,
    CROWD_SIZE = 12,
    POST_COUNT = 54,
};

static int32_t draw(struct game *game, int32_t low, int32_t high)
{
    return (int32_t)random_between(&game->random, low, high);
}

static void play_a_while(struct game *game)
{
    game_play(game, draw(game, 600, 1400));
}

struct point3 scene_position(const struct game *game)
{
    struct sim_pose pose;
    assert_true(sim_pose_of(gateway_sim(game->gateway), game->character, &pose));
    return pose.at;
}

void scene_crates(struct game *game)
{
    for (int i = 0; i < ROUNDS; i++) {
        play_a_while(game);
        struct message_put put = {"crate", .has_at = true, scene_position(game), true};
        put.form = (struct shape_spec){i % 2 == 0 ? SHAPE_SPEC_BOX : SHAPE_SPEC_CYLINDER,
                                       .size_mm = {800, 1000, 800}};
        put.at.x += draw(game, -1500, 1500);
        put.at.z += draw(game, -1500, 1500);
        put.yaw_mdeg = draw(game, 0, FULL_TURN_MDEG);
        game_host(game, (struct message){MESSAGE_PUT, .put = put});
        play_a_while(game);
        game_host(game, (struct message){MESSAGE_REMOVE, .remove = {"crate"}});
    }
}

void scene_roots(struct game *game)
{
    for (int i = 0; i < ROUNDS; i++) {
        play_a_while(game);
        struct message_command limit = {game->character, .speed_mm_s = i % 2 * 1500};
        limit.duration_ms = draw(game, 100, 1000);
        game_host(game, (struct message){MESSAGE_LIMIT, .command = limit});
        play_a_while(game);
    }
}

static void push_about(struct game *game, int32_t length_mm, int32_t duration_ms)
{
    for (int i = 0; i < ROUNDS; i++) {
        play_a_while(game);
        struct message_command push = {game->character, .duration_ms = duration_ms};
        push.direction =
            point2_rotate((struct point2){length_mm, 0}, draw(game, 0, FULL_TURN_MDEG));
        game_host(game, (struct message){MESSAGE_PUSH, .command = push});
        play_a_while(game);
    }
}

// These are no faster than a walk, so that the character's own speed still bounds what is drawn.
void scene_pushes(struct game *game)
{
    push_about(game, 1900, 500);
}

void scene_knockbacks(struct game *game)
{
    push_about(game, 5000, 300);
}

void scene_posts(struct game *game)
{
    for (int i = 0; i < POST_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "post%d", i);
        struct message_put put = {
            name, .has_at = true, {1300 + i % 6 * 1300, 0, 1000 + i / 6 * 1300}, true};
        put.form = (struct shape_spec){SHAPE_SPEC_BOX, .size_mm = {100, 1000, 100}};
        game_host(game, (struct message){MESSAGE_PUT, .put = put});
    }
    game_play(game, (int64_t)6 * MS_PER_S);
}

static struct point3 spot_in_first_room(struct game *game)
{
    int32_t x = draw(game, 1200, 7000);
    return (struct point3){x, 0, draw(game, 2000, 12000)};
}

void scene_crowd(struct game *game)
{
    uint32_t ids[CROWD_SIZE];
    for (size_t i = 0; i < CROWD_SIZE; i++) {
        game_host(game, (struct message){MESSAGE_JOIN,
                                         .join = {true, .start = spot_in_first_room(game)}});
        ids[i] = game->host_joined;
    }
    for (int i = 0; i < ROUNDS; i++) {
        for (size_t j = 0; j < CROWD_SIZE / 2; j++) {
            game_host(game, (struct message){MESSAGE_MOVE,
                                             .command = {ids[j], .to = spot_in_first_room(game)}});
        }
        play_a_while(game);
    }
}

void scene_orders(struct game *game)
{
    for (int i = 0; i < ROUNDS / 2; i++) {
        game_command(game,
                     (struct message){MESSAGE_SPEED, .command.speed_mm_s = draw(game, 1000, 3000)});
        play_a_while(game);
        game_command(game, (struct message){MESSAGE_FACE, .command = {.has_yaw = true, 45000}});
        play_a_while(game);
        struct message_command order = {game->character, .speed_mm_s = LEVEL_SPEED_MM_S};
        game_host(game, (struct message){MESSAGE_SPEED, .command = order});
        play_a_while(game);
        order.to = level_tour(game->options.level).points[0];
        game_host(game, (struct message){MESSAGE_TELEPORT, .command = order});
        game->player.progress = 0;
        play_a_while(game);
    }
}
