#include "store/screening.h"

#include "shared/indices.h"
#include "sim/mirror.h"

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

struct screening {
    struct screening_options options;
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
    const struct screening *screening = context;
    int64_t passed_ms =
        max_i64(now_ms - screening->anchored_ms, 0) * screening->rate / PROTO_RATE_ONE;
    return min_i64(screening->anchor_ms + passed_ms, screening->playback.recording->end_ms);
}

static void send(const struct screening *screening, uint32_t peer, struct message message)
{
    screening->server.emit(screening->server.context,
                           &(struct sim_event){screening->shown_ms, peer, &message});
}

static void send_clock(const struct screening *screening, uint32_t peer)
{
    send(screening, peer,
         (struct message){MESSAGE_CLOCK, .clock = {screening->shown_ms, screening->rate}});
}

// The clock goes on from what the stage shows.
static void set_rate(struct screening *screening, int32_t rate)
{
    screening->anchor_ms = screening->shown_ms;
    screening->anchored_ms = screening->now_ms;
    screening->rate = screening->broken ? 0 : rate;
    screening->awaits_curtain = false;
    for (size_t i = 0; i < screening->audience.count; i++) {
        send_clock(screening, screening->audience.items[i]);
    }
}

static void reset_stage(void *context)
{
    struct screening *screening = context;
    mirror_copy(screening->stage, screening->playback.mirror);
    send(screening, SIM_EVERYONE, (struct message){.type = MESSAGE_RESET});
}

static void show_event(void *context, const struct record *record, const struct message *message)
{
    struct screening *screening = context;
    if (message && record->peer == SIM_EVERYONE) {
        mirror_follow(screening->stage,
                      &(struct sim_event){record->time_ms, SIM_EVERYONE, message});
    }
}

static void break_off(struct screening *screening, struct error *error)
{
    screening->broken = true;
    error_prefix(error, "the replay has stopped");
    screening->options.warn(error->text);
    set_rate(screening, 0);
}

static void play_on(struct screening *screening)
{
    if (screening->awaits_curtain && screening->now_ms >= screening->curtain_ms) {
        set_rate(screening, screening->options.rate);
    }
    if (screening->rate == 0) {
        return;
    }
    int64_t due_ms = world_time_ms(screening, screening->now_ms);
    int64_t until_ms = min_i64(due_ms, screening->shown_ms + STEP_LIMIT_MS);
    struct playback_listener listener = {show_event, reset_stage, screening};
    struct error error;
    if (!playback_run(&screening->playback, until_ms, listener, &error)) {
        break_off(screening, &error);
        return;
    }
    screening->shown_ms = until_ms;
    sim_apply(screening->stage, &(struct sim_input){SIM_INPUT_TIME, .time_ms = until_ms});
    if (until_ms == screening->playback.recording->end_ms) {
        set_rate(screening, 0);
    } else if (until_ms < due_ms) {
        set_rate(screening, screening->rate);
    }
}

static int64_t within(const struct recording *recording, int64_t time_ms)
{
    return clamp_i64(time_ms, recording->start_ms, recording->end_ms);
}

static bool seek(struct screening *screening, int64_t time_ms, struct message_error *refusal)
{
    struct error error;
    time_ms = within(screening->playback.recording, time_ms);
    if (!playback_seek(&screening->playback, time_ms, &error)) {
        break_off(screening, &error);
        *refusal = (struct message_error){REFUSAL_NOT_FOUND, "the recording cannot be read there"};
        return false;
    }
    screening->broken = false;
    screening->shown_ms = time_ms;
    set_rate(screening, screening->awaits_curtain ? screening->options.rate : screening->rate);
    reset_stage(screening);
    return true;
}

static bool skip(struct screening *screening, bool back, struct message_error *refusal)
{
    const time_array *times = &screening->collisions;
    int64_t slack_ms = screening->rate > 0 ? SKIP_BACK_SLACK_MS : 0;
    for (size_t i = 0; i < times->count; i++) {
        int64_t time_ms = within(screening->playback.recording,
                                 times->items[back ? times->count - 1 - i : i] - SKIP_LEAD_MS);
        if (back ? time_ms < screening->shown_ms - slack_ms : time_ms > screening->shown_ms) {
            return seek(screening, time_ms, refusal);
        }
    }
    *refusal = (struct message_error){REFUSAL_NOT_FOUND, back ? "there is no earlier collision"
                                                              : "there is no later collision"};
    return false;
}

static bool control(struct screening *screening, const struct sim_input *input,
                    struct message_error *refusal)
{
    const struct message *message = input->message;
    *refusal = (struct message_error){REFUSAL_FORBIDDEN,
                                      "this server plays a recording, which can only be watched"};
    if (message->type != MESSAGE_PLAY && message->type != MESSAGE_SEEK &&
        message->type != MESSAGE_SKIP) {
        return false;
    }
    if (!index_array_contains(&screening->operators, input->peer)) {
        refusal->text = "only a host may control the replay";
        return false;
    }
    if (message->type == MESSAGE_PLAY) {
        set_rate(screening, message->clock.rate);
        return true;
    }
    return message->type == MESSAGE_SEEK ? seek(screening, message->clock.time_ms, refusal)
                                         : skip(screening, message->skip.back, refusal);
}

static void handle_request(struct screening *screening, const struct sim_input *input)
{
    struct message answer = {MESSAGE_ERROR, .request = input->message->request};
    if (control(screening, input, &answer.error)) {
        answer.type = MESSAGE_DONE;
    }
    if (answer.type == MESSAGE_ERROR || answer.request != 0) {
        send(screening, input->peer, answer);
    }
}

static void apply(void *context, const struct sim_input *given)
{
    struct screening *screening = context;
    screening->now_ms = max_i64(screening->now_ms, given->time_ms);
    if (given->kind == SIM_INPUT_EXIT) {
        index_array_remove(&screening->audience, given->peer);
        index_array_remove(&screening->operators, given->peer);
    }
    play_on(screening);
    if (given->kind == SIM_INPUT_REQUEST) {
        handle_request(screening, given);
    } else if (given->kind == SIM_INPUT_ENTER || given->kind == SIM_INPUT_EXIT) {
        struct sim_input input = *given;
        input.time_ms = screening->shown_ms;
        sim_apply(screening->stage, &input);
    }
    if (given->kind == SIM_INPUT_ENTER && given->rights.edit) {
        ARRAY_PUSH(screening->operators, given->peer);
    }
}

static void greet(void *context, uint32_t peer)
{
    struct screening *screening = context;
    const struct recording *recording = screening->playback.recording;
    screening->curtain_ms = min_i64(screening->curtain_ms, screening->now_ms + CURTAIN_MS);
    if (!index_array_contains(&screening->audience, peer)) {
        ARRAY_PUSH(screening->audience, peer);
    }
    send_clock(screening, peer);
    send(screening, peer,
         (struct message){MESSAGE_TIMELINE, .timeline = {recording->start_ms, recording->end_ms}});
    size_t count = screening->collisions.count;
    size_t marks = count < MARK_LIMIT ? count : MARK_LIMIT;
    for (size_t i = 0; i < marks; i++) {
        int64_t time_ms = screening->collisions.items[i * count / marks];
        send(screening, peer, (struct message){MESSAGE_MARK, .clock.time_ms = time_ms});
    }
}

// It begins as a whole simulation, since a peer with a range of view starts at a spawn.
static struct sim *create(void *context, const struct world *world, struct nav *nav,
                          struct sim_options server, struct error *error)
{
    struct screening *screening = context;
    screening->server = server;
    screening->stage = sim_create(world, nav, server, error);
    if (screening->stage) {
        mirror_copy(screening->stage, screening->playback.mirror);
    }
    return screening->stage;
}

struct sim_driver screening_driver(struct screening *screening)
{
    return (struct sim_driver){create, apply, world_time_ms, greet, .context = screening};
}

struct screening *screening_create(struct recording *recording, struct screening_options options,
                                   struct error *error)
{
    struct screening *screening = memory_alloc(1, sizeof *screening);
    screening->options = options;
    screening->playback.recording = recording;
    screening->shown_ms = within(recording, options.from_ms);
    screening->anchor_ms = screening->shown_ms;
    screening->awaits_curtain = options.rate > 0;
    screening->curtain_ms = INT64_MAX;
    if (!recording_collisions(recording, &screening->collisions, error) ||
        !playback_seek(&screening->playback, screening->shown_ms, error)) {
        screening_destroy(screening);
        return NULL;
    }
    return screening;
}

void screening_destroy(struct screening *screening)
{
    if (screening) {
        playback_finish(&screening->playback);
        ARRAY_FREE(screening->collisions);
        ARRAY_FREE(screening->audience);
        ARRAY_FREE(screening->operators);
        free(screening);
    }
}

const struct playback *screening_playback(const struct screening *screening)
{
    return &screening->playback;
}
