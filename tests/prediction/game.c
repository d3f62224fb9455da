#include "tests/prediction/game.h"

#include "load/load.h"
#include "shared/base/random.h"
#include "tests/net/work_by_hand.h"
#include "tests/support/test.h"

#include <inttypes.h>

enum {
    ONE_WAY_MS = 75,
    // A lost packet is sent again after this long, and after twice as long each time more.
    RESEND_MS = 220,
    LONGEST_RESEND_MS = 1000,
    SERVICE_MS = 5,
    FRAMES_PER_S = 60,
    WORK_STEPS = 2500,
    // The server has been running for this long when the client starts.
    START_MS = 50 * 1000,
    JOIN_PATIENCE_MS = 20 * 1000,
};

static void enqueue(struct game *game, game_line *line, struct bytes bytes)
{
    int32_t jitter_ms = game->options.jitter_ms;
    struct game_packet packet = {
        game->now_ms + ONE_WAY_MS + random_between(&game->random, -jitter_ms, jitter_ms), {0}};
    for (int64_t pause_ms = RESEND_MS;
         random_between(&game->random, 1, 100) <= game->options.loss_percent;
         pause_ms = min_i64(2 * pause_ms, LONGEST_RESEND_MS)) {
        packet.due_ms += pause_ms;
    }
    byte_array_set(&packet.bytes, bytes);
    ARRAY_PUSH(*line, packet);
}

// A packet that is late holds up those behind it. The caller frees the bytes.
static bool dequeue(const struct game *game, game_line *line, byte_array *bytes)
{
    if (line->count == 0 || max_i64(line->items[0].due_ms, game->stalled_until_ms) > game->now_ms) {
        return false;
    }
    *bytes = line->items[0].bytes;
    ARRAY_REMOVE(*line, 0);
    return true;
}

static void read_packet(struct game *game, struct bytes packet, struct batch *copy,
                        void (*see)(struct game *game, struct message *message, struct batch *copy))
{
    struct batch_reader *reader = batch_reader_create();
    struct error error;
    struct message message;
    assert_true(batch_reader_open(reader, packet, &error));
    enum batch_result result;
    while ((result = batch_reader_next(reader, &message, &error)) == BATCH_MESSAGE) {
        see(game, &message, copy);
    }
    assert_int_equal(result, BATCH_END);
    batch_reader_destroy(reader);
}

static void count_tile(struct game *game, struct message *message, struct batch *copy)
{
    (void)copy;
    game->tile_bytes += message->type == MESSAGE_TILE ? message->tile.contents.size : 0;
}

static void send_to_player(void *context, struct bytes packet)
{
    struct game *game = context;
    read_packet(game, packet, NULL, count_tile);
    enqueue(game, &game->down, packet);
}

static void check_answer(struct game *game, struct message *message, struct batch *copy)
{
    (void)copy;
    if (message->type == MESSAGE_ERROR) {
        fail_msg("the host is refused: %s", message->error.text);
    }
    game->host_joined = message->type == MESSAGE_JOINED ? message->character.id : game->host_joined;
}

static void send_to_host(void *context, struct bytes packet)
{
    read_packet(context, packet, NULL, check_answer);
}

static void refuse_to_close(void *context)
{
    (void)context;
    fail_msg("the server closes a connection");
}

// The player joins first, so its character has the first id.
static void observe(void *context, const struct sim_event *event)
{
    struct game *game = context;
    if (event->message->type == MESSAGE_PATH && event->message->path.character == 1) {
        player_add_truth(&game->player, &event->message->path);
    }
}

static void keep_if_released(struct game *game, struct message *message, struct batch *copy)
{
    (void)game;
    if (message_class_of(message->type) == CLASS_COMMAND) {
        message->command.stamp_ms = 0;
    }
    if (message->type != MESSAGE_FIND_TILE) {
        batch_add(copy, message);
    }
}

static void run_server(struct game *game)
{
    byte_array bytes;
    while (dequeue(game, &game->up, &bytes)) {
        struct batch old = {0};
        struct bytes packet = bytes_of(&bytes);
        if (game->options.has_old_server) {
            read_packet(game, packet, &old, keep_if_released);
            packet = batch_bytes(&old);
        }
        gateway_receive(game->gateway, game->connection, packet, game->now_ms);
        gateway_send_replies(game->gateway);
        batch_finish(&old);
        ARRAY_FREE(bytes);
    }
    if (game->now_ms % SERVICE_MS == 0) {
        gateway_note_activity(game->gateway, game->host_connection);
        work_by_hand(game->gateway, WORK_STEPS, game->now_ms);
        gateway_tick(game->gateway, game->now_ms);
        gateway_send_replies(game->gateway);
    }
}

static int64_t frame_local_us(const struct game *game)
{
    return game->frame_count * US_PER_S / FRAMES_PER_S;
}

static void trace_bytes(const struct game *game, const char *name, struct bytes bytes)
{
    FILE *trace = game->options.trace;
    if (trace) {
        fprintf(trace, "{\"us\": %" PRId64 ", \"%s\": \"", frame_local_us(game), name);
        for (size_t i = 0; i < bytes.size; i++) {
            fprintf(trace, "%02x", bytes.data[i]);
        }
        fprintf(trace, "\"}\n");
    }
}

// Draws every character, as a game does. Returns false if the player's is not there yet.
static bool draw(struct game *game)
{
    bool has_own = false;
    for (size_t i = 0; i < replica_character_count(game->replica); i++) {
        uint32_t id = replica_character_id(game->replica, i);
        struct smoothed_pose pose;
        assert_true(replica_character_pose(game->replica, id, &pose));
        const double *at = pose.position;
        if (game->options.trace) {
            fprintf(game->options.trace,
                    "{\"character\": %u, \"pose\": [%.6f, %.6f, %.6f, %.3f], \"kind\": \"%s\"}\n",
                    id, at[0], at[1], at[2], pose.yaw_degrees,
                    leg_kind_name(replica_drawn_kind(game->replica, id)));
        }
        if (id == game->character) {
            has_own = true;
            player_see(&game->player,
                       (struct frame){frame_local_us(game), replica_drawn_us(game->replica, id),
                                      .position = {at[0], at[1], at[2]},
                                      .kind = replica_drawn_kind(game->replica, id)});
        }
    }
    return has_own;
}

// A frame polls, draws and then reads the controls, so a command goes out with the next one.
static void run_frame(struct game *game, bool plays)
{
    byte_array bytes;
    struct error error;
    while (dequeue(game, &game->down, &bytes)) {
        trace_bytes(game, "received", bytes_of(&bytes));
        if (!replica_receive(game->replica, bytes_of(&bytes), frame_local_us(game), &error)) {
            fail_msg("the replica rejects a packet: %s", error.text);
        }
        ARRAY_FREE(bytes);
    }
    replica_update(game->replica, frame_local_us(game));
    if (game->options.trace) {
        fprintf(game->options.trace, "{\"us\": %" PRId64 ", \"polls\": true}\n",
                frame_local_us(game));
    }
    struct bytes packet;
    while (replica_next_packet(game->replica, &packet)) {
        trace_bytes(game, "sent", packet);
        enqueue(game, &game->up, packet);
    }
    struct replica_event event;
    while (replica_next_event(game->replica, &event)) {
        assert_int_not_equal(event.message->type, MESSAGE_ERROR);
        if (event.message->type == MESSAGE_JOINED && game->character == 0) {
            game->character = event.message->character.id;
        }
    }
    struct message command;
    if (draw(game) && plays && player_act(&game->player, &command)) {
        game_command(game, command);
    }
}

static void pass_time(struct game *game, int64_t duration_ms, bool plays)
{
    for (int64_t end_ms = game->now_ms + duration_ms; game->now_ms < end_ms; game->now_ms++) {
        run_server(game);
        if ((game->now_ms - START_MS) * US_PER_MS >= frame_local_us(game)) {
            run_frame(game, plays);
            game->frame_count++;
        }
    }
}

void game_play(struct game *game, int64_t duration_ms)
{
    pass_time(game, duration_ms, true);
}

void game_wait(struct game *game, int64_t duration_ms)
{
    pass_time(game, duration_ms, false);
}

void game_command(struct game *game, struct message request)
{
    if (message_class_of(request.type) == CLASS_COMMAND) {
        request.command.character = game->character;
    }
    struct batch batch = {0};
    batch_add(&batch, &request);
    trace_bytes(game, "command", batch_bytes(&batch));
    batch_finish(&batch);
    replica_send(game->replica, request);
}

void game_host(struct game *game, struct message request)
{
    struct batch batch = {0};
    request.request = 1;
    batch_add(&batch, &request);
    gateway_receive(game->gateway, game->host_connection, batch_bytes(&batch), game->now_ms);
    gateway_send_replies(game->gateway);
    batch_finish(&batch);
}

static void start_server(struct game *game)
{
    char folder[] = "/tmp/wend-prediction-XXXXXX";
    char path[sizeof folder + sizeof "/world.json"];
    struct error error;
    assert_true(mkdtemp(folder) && level_write(game->options.level, folder));
    snprintf(path, sizeof path, "%s/world.json", folder);
    game->world = load_world(game->options.level_path ? game->options.level_path : path, &error);
    level_remove(folder);
    if (!game->world) {
        fail_msg("%s", error.text);
    }
    struct nav_options planner = {
        .planner = game->options.level == LEVEL_GRID ? NAV_PLANNER_ZONES : NAV_PLANNER_CORNERS};
    game->nav = nav_create(game->world, &planner);
    game->gateway = gateway_create(game->world, game->nav,
                                   (struct gateway_options){observe, .context = game}, &error);
    assert_non_null(game->gateway);
}

struct game *game_create(struct game_options options)
{
    struct game *game = memory_alloc(1, sizeof *game);
    game->options = options;
    game->now_ms = START_MS;
    game->random = options.seed;
    game->player = (struct player){options.level, options.style, .random = ~options.seed};
    start_server(game);
    struct transport to_player = {send_to_player, refuse_to_close, .context = game};
    struct transport to_host = {send_to_host, refuse_to_close, game, .trusted = true};
    game->connection = gateway_connect(game->gateway, to_player, game->now_ms);
    game->host_connection = gateway_connect(game->gateway, to_host, game->now_ms);
    game_host(game, (struct message){MESSAGE_HELLO, .hello = {PROTO_VERSION, .role = ROLE_HOST}});
    game->replica = replica_create((struct replica_options){
        ROLE_PLAYER, .delay_ms = 100, .predicts = !options.has_no_prediction});
    game_command(game, (struct message){.type = MESSAGE_JOIN});
    while (game->character == 0) {
        assert_true(game->now_ms < START_MS + JOIN_PATIENCE_MS);
        game_wait(game, 1);
    }
    assert_int_equal(game->character, 1);
    game_wait(game, MS_PER_S);
    return game;
}

struct score game_score(struct game *game)
{
    game_command(game, (struct message){.type = MESSAGE_STOP});
    size_t count = game->player.frames.count;
    game->options.loss_percent = 0;
    game_wait(game, (int64_t)4 * MS_PER_S);
    // The client ends where the server has it.
    assert_true(player_correction(&game->player, &ARRAY_LAST(game->player.frames)) < 0.001);
    struct player played = game->player;
    played.frames.count = count;
    return player_score(&played, 0);
}

static void finish_line(game_line *line)
{
    for (size_t i = 0; i < line->count; i++) {
        ARRAY_FREE(line->items[i].bytes);
    }
    ARRAY_FREE(*line);
}

void game_destroy(struct game *game)
{
    gateway_destroy(game->gateway);
    nav_destroy(game->nav);
    world_destroy(game->world);
    replica_destroy(game->replica);
    finish_line(&game->up);
    finish_line(&game->down);
    player_finish(&game->player);
    free(game);
}
