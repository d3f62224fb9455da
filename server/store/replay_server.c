#include "store/replay_server.h"

#include "shared/base/indices.h"
#include "sim/state/replayed_state.h"

enum {
    // Playback waits this long after the first peer, so that peers started together see it all.
    AUTOPLAY_DELAY_MS = 1000,
    // A skip lands this long before its collision.
    SKIP_LEAD_MS = 500,
    // While playing, a skip back this soon after another skip goes on from where that one landed.
    SKIP_SERIES_MS = 5000,
    // The most collisions that are marked on a peer's timeline.
    MARK_LIMIT = 1000,
    // The most time that one step plays. If the server cannot keep up, the clock is set back.
    STEP_LIMIT_MS = 30 * 1000,
};

struct replay_server {
    struct replay_server_options options;
    struct playback playback;
    time_array collisions;
    // A copy of the replayed state whose peers are the live viewers, not the recorded peers.
    struct sim *viewer_sim;
    struct sim_options server;
    index_array viewers;
    // The peers that may control the playback.
    index_array controllers;

    // The recording was at `anchor_recording_ms` when the server's clock read `anchor_server_ms`,
    // and has advanced at `rate` since.
    int64_t anchor_recording_ms;
    int64_t anchor_server_ms;
    int32_t rate;
    int64_t now_ms;
    // The time in the recording that `viewer_sim` has reached.
    int64_t shown_ms;
    // The last skip landed at `landed_recording_ms`, when the server's clock read
    // `landed_server_ms`. Any other seek clears `has_landed`.
    bool has_landed;
    int64_t landed_recording_ms;
    int64_t landed_server_ms;
    // True until playback starts by itself at `autoplay_ms`, or a peer takes control.
    bool awaits_autoplay;
    int64_t autoplay_ms;
    // True after a read has failed. Only a seek clears it.
    bool failed;
};

static int64_t world_time_ms(void *context, int64_t now_ms)
{
    const struct replay_server *replay = context;
    int64_t passed_ms =
        max_i64(now_ms - replay->anchor_server_ms, 0) * replay->rate / PROTO_RATE_ONE;
    return min_i64(replay->anchor_recording_ms + passed_ms, replay->playback.recording->end_ms);
}

static void send(const struct replay_server *replay, uint32_t peer, struct message message)
{
    replay->server.emit(replay->server.context,
                        &(struct sim_event){replay->shown_ms, peer, &message});
}

static void send_clock(const struct replay_server *replay, uint32_t peer)
{
    send(replay, peer, (struct message){MESSAGE_CLOCK, .clock = {replay->shown_ms, replay->rate}});
}

// Anchors the clock at the time that is shown, and sends the new rate to every viewer.
static void set_rate(struct replay_server *replay, int32_t rate)
{
    replay->anchor_recording_ms = replay->shown_ms;
    replay->anchor_server_ms = replay->now_ms;
    replay->rate = replay->failed ? 0 : rate;
    replay->awaits_autoplay = false;
    for (size_t i = 0; i < replay->viewers.count; i++) {
        send_clock(replay, replay->viewers.items[i]);
    }
}

static void reset_viewer_sim(void *context)
{
    struct replay_server *replay = context;
    replayed_state_copy(replay->viewer_sim, replay->playback.replayed_state);
    send(replay, SIM_EVERYONE, (struct message){.type = MESSAGE_RESET});
}

static void forward_event(void *context, const struct journal_record *record,
                          const struct message *message)
{
    struct replay_server *replay = context;
    if (message && record->peer == SIM_EVERYONE) {
        replayed_state_follow(replay->viewer_sim,
                              &(struct sim_event){record->time_ms, SIM_EVERYONE, message});
    }
}

static void stop_on_error(struct replay_server *replay, struct error *error)
{
    replay->failed = true;
    error_prefix(error, "the replay has stopped");
    replay->options.warn(error->text);
    set_rate(replay, 0);
}

static void advance(struct replay_server *replay)
{
    if (replay->awaits_autoplay && replay->now_ms >= replay->autoplay_ms) {
        set_rate(replay, replay->options.rate);
    }
    if (replay->rate == 0) {
        return;
    }
    int64_t due_ms = world_time_ms(replay, replay->now_ms);
    int64_t until_ms = min_i64(due_ms, replay->shown_ms + STEP_LIMIT_MS);
    struct playback_callbacks listener = {forward_event, reset_viewer_sim, replay};
    struct error error;
    if (!playback_run(&replay->playback, until_ms, listener, &error)) {
        stop_on_error(replay, &error);
        return;
    }
    replay->shown_ms = until_ms;
    sim_apply(replay->viewer_sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = until_ms});
    if (until_ms == replay->playback.recording->end_ms) {
        set_rate(replay, 0);
    } else if (until_ms < due_ms) {
        set_rate(replay, replay->rate);
    }
}

static int64_t clamp_to_recording(const struct recording *recording, int64_t time_ms)
{
    return clamp_i64(time_ms, recording->start_ms, recording->end_ms);
}

static bool seek(struct replay_server *replay, int64_t time_ms, struct message_error *refusal)
{
    struct error error;
    time_ms = clamp_to_recording(replay->playback.recording, time_ms);
    if (!playback_seek(&replay->playback, time_ms, &error)) {
        stop_on_error(replay, &error);
        *refusal = (struct message_error){REFUSAL_NOT_FOUND, "the recording cannot be read there"};
        return false;
    }
    replay->failed = false;
    replay->has_landed = false;
    replay->shown_ms = time_ms;
    set_rate(replay, replay->awaits_autoplay ? replay->options.rate : replay->rate);
    reset_viewer_sim(replay);
    return true;
}

// Finds the nearest time before or after `from_ms` at which a skip can land.
static bool find_landing(const struct replay_server *replay, int64_t from_ms, bool back,
                         int64_t *landing_ms)
{
    const time_array *times = &replay->collisions;
    for (size_t i = 0; i < times->count; i++) {
        int64_t time_ms =
            clamp_to_recording(replay->playback.recording,
                               times->items[back ? times->count - 1 - i : i] - SKIP_LEAD_MS);
        if (back ? time_ms < from_ms : time_ms > from_ms) {
            *landing_ms = time_ms;
            return true;
        }
    }
    return false;
}

// Playback runs on past the collision that a skip has gone to. A skip back must not find that one
// again, nor in a series of skips those that have been passed since.
static bool find_landing_back(const struct replay_server *replay, int64_t *landing_ms)
{
    bool found = find_landing(replay, replay->shown_ms, true, landing_ms);
    if (replay->rate == 0 || !replay->has_landed) {
        return found;
    }
    if (replay->now_ms - replay->landed_server_ms < SKIP_SERIES_MS) {
        return find_landing(replay, replay->landed_recording_ms, true, landing_ms);
    }
    if (found && *landing_ms == replay->landed_recording_ms) {
        // With no earlier collision, this one is shown again.
        find_landing(replay, replay->landed_recording_ms, true, landing_ms);
    }
    return found;
}

static bool skip(struct replay_server *replay, bool back, struct message_error *refusal)
{
    int64_t landing_ms = 0;
    if (back ? !find_landing_back(replay, &landing_ms)
             : !find_landing(replay, replay->shown_ms, false, &landing_ms)) {
        *refusal = (struct message_error){REFUSAL_NOT_FOUND, back ? "there is no earlier collision"
                                                                  : "there is no later collision"};
        return false;
    }
    replay->has_landed = seek(replay, landing_ms, refusal);
    replay->landed_recording_ms = landing_ms;
    replay->landed_server_ms = replay->now_ms;
    return replay->has_landed;
}

static bool control(struct replay_server *replay, const struct sim_input *input,
                    struct message_error *refusal)
{
    const struct message *message = input->message;
    *refusal = (struct message_error){REFUSAL_FORBIDDEN,
                                      "this server plays a recording, which can only be watched"};
    if (message_class_of(message->type) != CLASS_PLAYBACK) {
        return false;
    }
    if (!index_array_contains(&replay->controllers, input->peer)) {
        refusal->text = "only a host with the right \"edit\" may control the replay";
        return false;
    }
    if (message->type == MESSAGE_PLAY) {
        set_rate(replay, message->clock.rate);
        return true;
    }
    return message->type == MESSAGE_SEEK ? seek(replay, message->clock.time_ms, refusal)
                                         : skip(replay, message->skip.back, refusal);
}

static void handle_request(struct replay_server *replay, const struct sim_input *input)
{
    struct message answer = {MESSAGE_ERROR, .request = input->message->request};
    if (control(replay, input, &answer.error)) {
        answer.type = MESSAGE_DONE;
    }
    if (answer.type == MESSAGE_ERROR || answer.request != 0) {
        send(replay, input->peer, answer);
    }
}

static void apply(void *context, const struct sim_input *given)
{
    struct replay_server *replay = context;
    replay->now_ms = max_i64(replay->now_ms, given->time_ms);
    if (given->kind == SIM_INPUT_EXIT || given->kind == SIM_INPUT_ENTER) {
        index_array_remove(&replay->viewers, given->peer);
        index_array_remove(&replay->controllers, given->peer);
    }
    advance(replay);
    if (given->kind == SIM_INPUT_REQUEST) {
        handle_request(replay, given);
    } else if (given->kind == SIM_INPUT_ENTER || given->kind == SIM_INPUT_EXIT) {
        struct sim_input input = *given;
        input.time_ms = replay->shown_ms;
        sim_apply(replay->viewer_sim, &input);
    }
    if (given->kind == SIM_INPUT_ENTER && given->rights.edit) {
        ARRAY_PUSH(replay->controllers, given->peer);
    }
}

static void send_timeline(void *context, uint32_t peer)
{
    struct replay_server *replay = context;
    const struct recording *recording = replay->playback.recording;
    replay->autoplay_ms = min_i64(replay->autoplay_ms, replay->now_ms + AUTOPLAY_DELAY_MS);
    if (!index_array_contains(&replay->viewers, peer)) {
        ARRAY_PUSH(replay->viewers, peer);
    }
    send_clock(replay, peer);
    send(replay, peer,
         (struct message){MESSAGE_TIMELINE, .timeline = {recording->start_ms, recording->end_ms}});
    size_t count = replay->collisions.count;
    size_t marks = count < MARK_LIMIT ? count : MARK_LIMIT;
    for (size_t i = 0; i < marks; i++) {
        int64_t time_ms = replay->collisions.items[i * count / marks];
        send(replay, peer, (struct message){MESSAGE_MARK, .clock.time_ms = time_ms});
    }
}

// The viewers' state starts as a full simulation, which picks the spawn at which a peer with a
// limited view starts.
static struct sim *create(void *context, const struct world *world, struct nav *nav,
                          struct sim_options server, struct error *error)
{
    struct replay_server *replay = context;
    replay->server = server;
    replay->viewer_sim = sim_create(world, nav, server, error);
    if (replay->viewer_sim) {
        replayed_state_copy(replay->viewer_sim, replay->playback.replayed_state);
    }
    return replay->viewer_sim;
}

struct sim_driver replay_server_driver(struct replay_server *replay)
{
    return (struct sim_driver){create, apply, world_time_ms, send_timeline, .context = replay};
}

struct replay_server *replay_server_create(struct recording *recording,
                                           struct replay_server_options options,
                                           struct error *error)
{
    struct replay_server *replay = memory_alloc(1, sizeof *replay);
    replay->options = options;
    replay->playback.recording = recording;
    replay->shown_ms = clamp_to_recording(recording, options.from_ms);
    replay->anchor_recording_ms = replay->shown_ms;
    replay->awaits_autoplay = options.rate > 0;
    replay->autoplay_ms = INT64_MAX;
    if (!recording_collisions(recording, &replay->collisions, error) ||
        !playback_seek(&replay->playback, replay->shown_ms, error)) {
        replay_server_destroy(replay);
        return NULL;
    }
    return replay;
}

void replay_server_destroy(struct replay_server *replay)
{
    if (replay) {
        playback_finish(&replay->playback);
        ARRAY_FREE(replay->collisions);
        ARRAY_FREE(replay->viewers);
        ARRAY_FREE(replay->controllers);
        free(replay);
    }
}

const struct playback *replay_server_playback(const struct replay_server *replay)
{
    return &replay->playback;
}
