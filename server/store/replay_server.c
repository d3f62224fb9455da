#include "store/replay_server.h"

#include "shared/base/indices.h"
#include "sim/state/replayed_state.h"

enum {
    // Peers that are started together all see the beginning.
    CURTAIN_MS = 1000,
    // A skip lands this long before its collision.
    SKIP_LEAD_MS = 500,
    // A skip back passes over a collision that has only just been shown.
    SKIP_BACK_SLACK_MS = 1000,
    MARK_LIMIT = 1000,
    // The most that is played at one go. If the server cannot keep up, the clock is set back.
    STEP_LIMIT_MS = 30 * 1000,
};

struct replay_server {
    struct replay_server_options options;
    struct playback playback;
    time_array collisions;
    // A second mirror, whose peers are those who watch and not those who were recorded.
    struct sim *stage;
    struct sim_options server;
    index_array audience;
    // Those who may control it.
    index_array operators;

    // The recording's time at a moment of the server's clock, and its rate since.
    int64_t anchor_ms;
    int64_t anchored_ms;
    int32_t rate;
    int64_t now_ms;
    // The recording's time that the stage shows.
    int64_t shown_ms;
    // Playing has yet to start by itself, which it does at `curtain_ms`.
    bool awaits_curtain;
    int64_t curtain_ms;
    // The playback has failed, and goes on only after a seek.
    bool broken;
};

static int64_t world_time_ms(void *context, int64_t now_ms)
{
    const struct replay_server *replay_server = context;
    int64_t passed_ms =
        max_i64(now_ms - replay_server->anchored_ms, 0) * replay_server->rate / PROTO_RATE_ONE;
    return min_i64(replay_server->anchor_ms + passed_ms, replay_server->playback.recording->end_ms);
}

static void send(const struct replay_server *replay_server, uint32_t peer, struct message message)
{
    replay_server->server.emit(replay_server->server.context,
                               &(struct sim_event){replay_server->shown_ms, peer, &message});
}

static void send_clock(const struct replay_server *replay_server, uint32_t peer)
{
    send(replay_server, peer,
         (struct message){MESSAGE_CLOCK, .clock = {replay_server->shown_ms, replay_server->rate}});
}

// The clock goes on from what the stage shows.
static void set_rate(struct replay_server *replay_server, int32_t rate)
{
    replay_server->anchor_ms = replay_server->shown_ms;
    replay_server->anchored_ms = replay_server->now_ms;
    replay_server->rate = replay_server->broken ? 0 : rate;
    replay_server->awaits_curtain = false;
    for (size_t i = 0; i < replay_server->audience.count; i++) {
        send_clock(replay_server, replay_server->audience.items[i]);
    }
}

static void reset_stage(void *context)
{
    struct replay_server *replay_server = context;
    replayed_state_copy(replay_server->stage, replay_server->playback.replayed_state);
    send(replay_server, SIM_EVERYONE, (struct message){.type = MESSAGE_RESET});
}

static void show_event(void *context, const struct record *record, const struct message *message)
{
    struct replay_server *replay_server = context;
    if (message && record->peer == SIM_EVERYONE) {
        replayed_state_follow(replay_server->stage,
                              &(struct sim_event){record->time_ms, SIM_EVERYONE, message});
    }
}

static void break_off(struct replay_server *replay_server, struct error *error)
{
    replay_server->broken = true;
    error_prefix(error, "the replay has stopped");
    replay_server->options.warn(error->text);
    set_rate(replay_server, 0);
}

static void play_on(struct replay_server *replay_server)
{
    if (replay_server->awaits_curtain && replay_server->now_ms >= replay_server->curtain_ms) {
        set_rate(replay_server, replay_server->options.rate);
    }
    if (replay_server->rate == 0) {
        return;
    }
    int64_t due_ms = world_time_ms(replay_server, replay_server->now_ms);
    int64_t until_ms = min_i64(due_ms, replay_server->shown_ms + STEP_LIMIT_MS);
    struct playback_listener listener = {show_event, reset_stage, replay_server};
    struct error error;
    if (!playback_run(&replay_server->playback, until_ms, listener, &error)) {
        break_off(replay_server, &error);
        return;
    }
    replay_server->shown_ms = until_ms;
    sim_apply(replay_server->stage, &(struct sim_input){SIM_INPUT_TIME, .time_ms = until_ms});
    if (until_ms == replay_server->playback.recording->end_ms) {
        set_rate(replay_server, 0);
    } else if (until_ms < due_ms) {
        set_rate(replay_server, replay_server->rate);
    }
}

static int64_t within(const struct recording *recording, int64_t time_ms)
{
    return clamp_i64(time_ms, recording->start_ms, recording->end_ms);
}

static bool seek(struct replay_server *replay_server, int64_t time_ms,
                 struct message_error *refusal)
{
    struct error error;
    time_ms = within(replay_server->playback.recording, time_ms);
    if (!playback_seek(&replay_server->playback, time_ms, &error)) {
        break_off(replay_server, &error);
        *refusal = (struct message_error){REFUSAL_NOT_FOUND, "the recording cannot be read there"};
        return false;
    }
    replay_server->broken = false;
    replay_server->shown_ms = time_ms;
    set_rate(replay_server,
             replay_server->awaits_curtain ? replay_server->options.rate : replay_server->rate);
    reset_stage(replay_server);
    return true;
}

static bool skip(struct replay_server *replay_server, bool back, struct message_error *refusal)
{
    const time_array *times = &replay_server->collisions;
    int64_t slack_ms = replay_server->rate > 0 ? SKIP_BACK_SLACK_MS : 0;
    for (size_t i = 0; i < times->count; i++) {
        int64_t time_ms = within(replay_server->playback.recording,
                                 times->items[back ? times->count - 1 - i : i] - SKIP_LEAD_MS);
        if (back ? time_ms < replay_server->shown_ms - slack_ms
                 : time_ms > replay_server->shown_ms) {
            return seek(replay_server, time_ms, refusal);
        }
    }
    *refusal = (struct message_error){REFUSAL_NOT_FOUND, back ? "there is no earlier collision"
                                                              : "there is no later collision"};
    return false;
}

static bool control(struct replay_server *replay_server, const struct sim_input *input,
                    struct message_error *refusal)
{
    const struct message *message = input->message;
    *refusal = (struct message_error){REFUSAL_FORBIDDEN,
                                      "this server plays a recording, which can only be watched"};
    if (message->type != MESSAGE_PLAY && message->type != MESSAGE_SEEK &&
        message->type != MESSAGE_SKIP) {
        return false;
    }
    if (!index_array_contains(&replay_server->operators, input->peer)) {
        refusal->text = "only a host may control the replay";
        return false;
    }
    if (message->type == MESSAGE_PLAY) {
        set_rate(replay_server, message->clock.rate);
        return true;
    }
    return message->type == MESSAGE_SEEK ? seek(replay_server, message->clock.time_ms, refusal)
                                         : skip(replay_server, message->skip.back, refusal);
}

static void handle_request(struct replay_server *replay_server, const struct sim_input *input)
{
    struct message answer = {MESSAGE_ERROR, .request = input->message->request};
    if (control(replay_server, input, &answer.error)) {
        answer.type = MESSAGE_DONE;
    }
    if (answer.type == MESSAGE_ERROR || answer.request != 0) {
        send(replay_server, input->peer, answer);
    }
}

static void apply(void *context, const struct sim_input *given)
{
    struct replay_server *replay_server = context;
    replay_server->now_ms = max_i64(replay_server->now_ms, given->time_ms);
    if (given->kind == SIM_INPUT_EXIT) {
        index_array_remove(&replay_server->audience, given->peer);
        index_array_remove(&replay_server->operators, given->peer);
    }
    play_on(replay_server);
    if (given->kind == SIM_INPUT_REQUEST) {
        handle_request(replay_server, given);
    } else if (given->kind == SIM_INPUT_ENTER || given->kind == SIM_INPUT_EXIT) {
        struct sim_input input = *given;
        input.time_ms = replay_server->shown_ms;
        sim_apply(replay_server->stage, &input);
    }
    if (given->kind == SIM_INPUT_ENTER && given->rights.edit) {
        ARRAY_PUSH(replay_server->operators, given->peer);
    }
}

static void greet(void *context, uint32_t peer)
{
    struct replay_server *replay_server = context;
    const struct recording *recording = replay_server->playback.recording;
    replay_server->curtain_ms =
        min_i64(replay_server->curtain_ms, replay_server->now_ms + CURTAIN_MS);
    if (!index_array_contains(&replay_server->audience, peer)) {
        ARRAY_PUSH(replay_server->audience, peer);
    }
    send_clock(replay_server, peer);
    send(replay_server, peer,
         (struct message){MESSAGE_TIMELINE, .timeline = {recording->start_ms, recording->end_ms}});
    size_t count = replay_server->collisions.count;
    size_t marks = count < MARK_LIMIT ? count : MARK_LIMIT;
    for (size_t i = 0; i < marks; i++) {
        int64_t time_ms = replay_server->collisions.items[i * count / marks];
        send(replay_server, peer, (struct message){MESSAGE_MARK, .clock.time_ms = time_ms});
    }
}

// It begins as a whole simulation, since a peer with a range of view starts at a spawn.
static struct sim *create(void *context, const struct world *world, struct nav *nav,
                          struct sim_options server, struct error *error)
{
    struct replay_server *replay_server = context;
    replay_server->server = server;
    replay_server->stage = sim_create(world, nav, server, error);
    if (replay_server->stage) {
        replayed_state_copy(replay_server->stage, replay_server->playback.replayed_state);
    }
    return replay_server->stage;
}

struct sim_driver replay_server_driver(struct replay_server *replay_server)
{
    return (struct sim_driver){create, apply, world_time_ms, greet, .context = replay_server};
}

struct replay_server *replay_server_create(struct recording *recording,
                                           struct replay_server_options options,
                                           struct error *error)
{
    struct replay_server *replay_server = memory_alloc(1, sizeof *replay_server);
    replay_server->options = options;
    replay_server->playback.recording = recording;
    replay_server->shown_ms = within(recording, options.from_ms);
    replay_server->anchor_ms = replay_server->shown_ms;
    replay_server->awaits_curtain = options.rate > 0;
    replay_server->curtain_ms = INT64_MAX;
    if (!recording_collisions(recording, &replay_server->collisions, error) ||
        !playback_seek(&replay_server->playback, replay_server->shown_ms, error)) {
        replay_server_destroy(replay_server);
        return NULL;
    }
    return replay_server;
}

void replay_server_destroy(struct replay_server *replay_server)
{
    if (replay_server) {
        playback_finish(&replay_server->playback);
        ARRAY_FREE(replay_server->collisions);
        ARRAY_FREE(replay_server->audience);
        ARRAY_FREE(replay_server->operators);
        free(replay_server);
    }
}

const struct playback *replay_server_playback(const struct replay_server *replay_server)
{
    return &replay_server->playback;
}
