#include "sim/movement/broadcast.h"

#include "sim/core/events.h"
#include "sim/core/pace.h"
#include "sim/movement/face.h"
#include "sim/movement/follow.h"
#include "sim/movement/reserving.h"
#include "sim/movement/via.h"

struct departure departure_cutting_in(const struct character *character, enum path_reason reason,
                                      int64_t start_ms)
{
    start_ms =
        path_queue_landing_ms(&character->paths, min_i64(start_ms, reserving_limit_ms(character)));
    struct start start = {path_queue_position(&character->paths, start_ms), start_ms};
    return (struct departure){.reason = reason, .start = start};
}

struct departure departure_at(const struct character *character, enum path_reason reason,
                              int64_t start_ms)
{
    const path_queue *paths = &character->paths;
    return departure_cutting_in(
        character, reason, path_queue_recovery_ms(paths, path_queue_landing_ms(paths, start_ms)));
}

enum path_reason departure_pause_reason(const struct character *character,
                                        const struct departure *departure)
{
    enum path_reason reason = departure->reason;
    bool own = departure->displaced || character->intent == INTENT_STAND ||
               reason == REASON_COLLISION || reason == REASON_PUSHED;
    return own ? reason : REASON_BLOCKED;
}

// Is the character part of the way up or down a climb at that time?
static bool is_on_ladder(const struct character *character, int64_t time_ms)
{
    const struct path *path = path_queue_at(&character->paths, time_ms);
    return path->kind == LEG_CLIMB &&
           (path_is_stationary(path) ||
            (time_ms > path->motion.start_ms && time_ms < motion_end_ms(&path->motion)));
}

// Sends a path, unless it only says that a standing character goes on standing.
static void send_path(struct sim *sim, struct character *character, struct path *path,
                      enum path_reason reason, struct departure *departure)
{
    bool demanded = departure->displaced || (departure->commanded && reason == departure->reason);
    // Peers must hear that a wait has become a stop for good.
    demanded = demanded || (!path->interim && ARRAY_LAST(character->paths).interim);
    // They must also hear that a follower has come into range.
    demanded = demanded || (!path->interim && path->status == STATUS_REACHED &&
                            character->intent == INTENT_FOLLOW &&
                            character->in_range_ms > path->motion.start_ms);
    if (!demanded && path_is_stationary(path) &&
        character_is_at_rest(character, path->motion.start_ms)) {
        return;
    }
    path->seq = character->next_seq++;
    // A path with the reason `stop` always has one point.
    path->reason = reason == REASON_STOP && !path_is_stationary(path) ? REASON_BLOCKED : reason;
    path->teleport = reason == REASON_TELEPORT;
    if (path_is_stationary(path) && !departure->displaced &&
        is_on_ladder(character, path->motion.start_ms)) {
        path->kind = LEG_CLIMB;
    }
    face_complete_path(sim, character, path);
    via_note_path(character, path->motion.start_ms);
    character->in_range_ms =
        character->in_range_ms > path->motion.start_ms ? NEVER_MS : character->in_range_ms;
    path_queue_add(&character->paths, path);
    workload_add(&sim->workload, WORK_PATH_SENT, 1);
    emit_path(sim, SIM_EVERYONE, character, path);
    follow_notify(sim, character);
    departure->displaced = false;
    departure->start = (struct start){path_end(path), motion_end_ms(&path->motion)};
    if (reason == departure->reason) {
        departure->reason = REASON_RESUMED;
        departure->commanded = false;
    }
}

static void send_stand(struct sim *sim, struct character *character, enum path_reason reason,
                       bool interim, struct departure *departure)
{
    struct path pause = {
        .status = character->intent == INTENT_STAND && !interim ? STATUS_REACHED : STATUS_PARTIAL,
        .interim = interim,
    };
    struct start start = departure->start;
    path_set(
        &pause,
        (struct motion_spec){start.time_ms, pace_of(sim->nav, character).speed_mm_s, &start.at, 1},
        NULL);
    send_path(sim, character, &pause, reason, departure);
    path_finish(&pause);
}

void broadcast_stand(struct sim *sim, struct character *character, enum path_reason reason,
                     struct departure *departure)
{
    bool goes_on = character->intent == INTENT_STAND ? character->crowding.is_aside
                                                     : !character->pinned && !character->cut_off;
    send_stand(sim, character, reason, goes_on, departure);
    reserving_commit(sim, character, NEVER_MS);
}

void broadcast_stages(struct sim *sim, struct character *character, path_queue *stages,
                      int64_t reserved_ms, struct departure *departure)
{
    if (stages->items[0].motion.start_ms > departure->start.time_ms) {
        send_stand(sim, character, departure_pause_reason(character, departure), true, departure);
    }
    enum path_reason reason = departure->reason;
    bool is_plain = departure->is_plain && !departure->displaced;
    for (size_t i = 0; i < stages->count; i++) {
        struct path *stage = &stages->items[i];
        if (is_plain) {
            stage->status = ARRAY_LAST(*stages).status;
            send_path(sim, character, stage, reason, departure);
            continue;
        }
        // A command that leads only part of the way for now is still answered in its own name.
        bool is_pause = stage->interim && !(departure->commanded && i + 1 == stages->count);
        stage->status = stage->interim ? STATUS_PARTIAL : stage->status;
        send_path(sim, character, stage,
                  is_pause ? departure_pause_reason(character, departure) : departure->reason,
                  departure);
    }
    reserving_commit(sim, character, reserved_ms);
}
