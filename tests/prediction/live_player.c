// Has the scripted player play against a real server, 60 frames a second, and prints its score.
//
//     live_player level LEVEL FOLDER                  writes the level's files
//     live_player c LEVEL STYLE POINTS ADDRESS        plays through the C library
//     live_player unpredicted LEVEL STYLE POINTS ADDRESS
//     live_player pipe LEVEL STYLE POINTS             plays through the program that started it
//
// It plays until it has got to so many points of the tour. LEVEL and STYLE are the enums' numbers.
#include "client/monotonic.h"
#include "client/src/handle.h"
#include "client/src/replica/state.h"
#include "tests/prediction/player.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum {
    FRAME_US = US_PER_S / 60,
    // The player waits this long before it plays, and afterwards for the server's last word.
    PAUSE_US = 1500 * US_PER_MS,
    PATIENCE_S = 300,
};

struct live_game {
    struct player player;
    size_t wanted_points;
    int64_t began_us;
    // The count of frames, and the time, when the last point was reached.
    size_t played_count;
    int64_t played_us;
    size_t handoffs;
    size_t unpredicted_frames;
};

// Returns true, and sets the command, if the player gives one after this frame.
static bool take_frame(struct live_game *game, struct frame frame, struct message *command)
{
    struct player *player = &game->player;
    game->began_us = player->frames.count == 0 ? frame.local_us : game->began_us;
    player_see(player, frame);
    if (game->played_count > 0 || frame.local_us < game->began_us + PAUSE_US) {
        return false;
    }
    if (player->progress < game->wanted_points) {
        return player_act(player, command);
    }
    game->played_count = player->frames.count;
    game->played_us = frame.local_us;
    *command = (struct message){.type = MESSAGE_STOP};
    return true;
}

static bool is_over(const struct live_game *game)
{
    return game->played_count > 0 &&
           ARRAY_LAST(game->player.frames).local_us > game->played_us + PAUSE_US;
}

static int print_score(struct live_game *game)
{
    game->player.frames.count = game->played_count;
    struct score score = player_score(&game->player, 0);
    printf("{\"frames\": %zu, \"presses\": %zu, \"response_frames\": %zu, \"response_ms\": %.1f, "
           "\"run_on\": %.4f, \"slide_back\": %.4f, \"correction_p99\": %.4f, "
           "\"correction_most\": %.4f, \"overlap\": %.4f, \"top_speed\": %.3f, \"handoffs\": %zu, "
           "\"unpredicted_frames\": %zu}\n",
           game->played_count, score.presses, score.response_frames, score.response_ms,
           score.run_on, score.slide_back, score.correction_p99, score.correction_most,
           score.overlap, score.top_speed, game->handoffs, game->unpredicted_frames);
    return fflush(stdout) != 0;
}

static void give_command(struct wend_client *client, uint32_t me, const struct message *command)
{
    struct point3 to = command->command.to;
    struct point2 direction = command->command.direction;
    if (command->type == MESSAGE_MOVE) {
        wend_client_move(client, me, (struct wend_point){to.x / 1e3, to.y / 1e3, to.z / 1e3});
    } else {
        wend_client_steer(client, me, direction.x, direction.z);
    }
}

// The times that a frame was drawn for are no part of the library's interface.
static void play_frame(struct live_game *game, struct wend_client *client, uint32_t me)
{
    const struct replica *replica = client->replica;
    struct wend_pose pose;
    if (!wend_client_sample(client, me, &pose)) {
        return;
    }
    const struct replica_path_queue *paths = replica_paths(replica, me);
    for (size_t i = 0; i < paths->count; i++) {
        struct message_path path = {me, paths->items[i].seq,
                                    .motion = motion_spec_of(&paths->items[i].motion)};
        player_add_truth(&game->player, &path);
    }
    bool is_predicted = prediction_draws(&replica->prediction, me);
    if (game->player.frames.count == 0 && replica->options.predicts && !is_predicted) {
        return;
    }
    game->unpredicted_frames += !is_predicted;
    struct frame frame = {replica->clock.local_us, replica_drawn_us(replica, me),
                          .position = {pose.position.x, pose.position.y, pose.position.z}};
    struct message command;
    if (take_frame(game, frame, &command)) {
        give_command(client, me, &command);
    }
}

static int play_through_library(struct live_game *game, const char *address, uint64_t flags)
{
    struct wend_client_options options = {sizeof options, address, .flags = flags};
    struct wend_client *client = wend_client_create(&options);
    wend_client_join(client, NULL);
    uint32_t me = 0;
    int64_t deadline_us = monotonic_us() + (int64_t)PATIENCE_S * US_PER_S;
    while (!is_over(game) && monotonic_us() < deadline_us &&
           wend_client_poll(client) != WEND_STATE_CLOSED) {
        for (const struct wend_event *event; (event = wend_client_next_event(client));) {
            me = event->type == WEND_EVENT_JOINED ? event->character : me;
            game->handoffs += event->type == WEND_EVENT_HANDOFF;
        }
        play_frame(game, client, me);
        long pause_us = (long)(FRAME_US - monotonic_us() % FRAME_US);
        nanosleep(&(struct timespec){0, pause_us * NS_PER_US}, NULL);
    }
    if (!is_over(game)) {
        fprintf(stderr, "the tour was not finished: %s\n", wend_client_error(client));
    }
    wend_client_destroy(client);
    return is_over(game) ? print_score(game) : 1;
}

static double next_number(char **text)
{
    return strtod(*text, text);
}

// A path is `p`, its seq, start time and speed, and its points in millimetres.
static void read_path(struct live_game *game, char *text)
{
    struct message_path path = {.seq = (uint32_t)next_number(&text)};
    path.motion.start_ms = (int64_t)next_number(&text);
    path.motion.speed_mm_s = (int32_t)next_number(&text);
    point3_array points = {0};
    while (*text == ' ') {
        struct point3 point;
        point.x = (int32_t)next_number(&text);
        point.y = (int32_t)next_number(&text);
        point.z = (int32_t)next_number(&text);
        ARRAY_PUSH(points, point);
    }
    path.motion.points = points.items;
    path.motion.count = points.count;
    player_add_truth(&game->player, &path);
    ARRAY_FREE(points);
}

// A frame is `f`, its local and drawn times, and its position. A command is a request in JSON.
static void read_frame(struct live_game *game, char *text)
{
    struct frame frame = {.local_us = (int64_t)next_number(&text)};
    frame.drawn_us = (int64_t)next_number(&text);
    for (size_t i = 0; i < COUNT_OF(frame.position); i++) {
        frame.position[i] = next_number(&text);
    }
    struct message command;
    if (!take_frame(game, frame, &command)) {
        return;
    }
    const struct message_command *fields = &command.command;
    if (command.type == MESSAGE_MOVE) {
        printf("[%d, [%d, %d, %d]]\n", MESSAGE_MOVE, fields->to.x, fields->to.y, fields->to.z);
    } else if (command.type == MESSAGE_STEER) {
        printf("[%d, [%d, %d]]\n", MESSAGE_STEER, fields->direction.x, fields->direction.z);
    } else {
        printf("[%d]\n", MESSAGE_STOP);
    }
    fflush(stdout);
}

static int play_through_pipe(struct live_game *game)
{
    char *line = NULL;
    size_t size = 0;
    while (!is_over(game) && getline(&line, &size, stdin) > 0) {
        (line[0] == 'p' ? read_path : read_frame)(game, line + 1);
    }
    free(line);
    return is_over(game) ? print_score(game) : 1;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "level") == 0) {
        return !level_write((enum level_kind)strtol(argv[2], NULL, 10), argv[3]);
    }
    if (argc < 5 || argc != (strcmp(argv[1], "pipe") == 0 ? 5 : 6)) {
        fprintf(stderr, "see the top of %s for the arguments\n", __FILE__);
        return 2;
    }
    struct live_game game = {
        .player = {(enum level_kind)strtol(argv[2], NULL, 10),
                   (enum player_style)strtol(argv[3], NULL, 10), .random = 1},
        .wanted_points = strtoul(argv[4], NULL, 10),
    };
    uint64_t flags = strcmp(argv[1], "unpredicted") == 0 ? WEND_CLIENT_NO_PREDICTION : 0;
    int status = argc == 5 ? play_through_pipe(&game) : play_through_library(&game, argv[5], flags);
    player_finish(&game.player);
    return status;
}
