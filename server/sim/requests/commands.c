// The commands that move a character, and the table of all commands.
#include "sim/core/events.h"
#include "sim/core/sensing.h"
#include "sim/movement/face.h"
#include "sim/movement/follow.h"
#include "sim/movement/movement.h"
#include "sim/movement/placement.h"
#include "sim/movement/push.h"
#include "sim/movement/reserving.h"
#include "sim/movement/via.h"
#include "sim/requests/requests.h"

void request_place_character(struct sim *sim, struct character *character,
                             struct placement placement, enum path_reason reason)
{
    push_cancel(sim, character);
    movement_replan(sim, character,
                    (struct departure){reason, {placement.at, sim->now_ms}, .displaced = true});
    if (placement.result == PLACEMENT_COVERED) {
        placement_begin_search(sim, character);
    }
}

// Drops whatever the character was doing: the newest command wins.
static void clear_intent(struct sim *sim, struct character *character)
{
    movement_cancel_search(sim, character);
    character->crowding.is_restless = character->intent != INTENT_STAND;
    follow_end(sim, character);
    via_end(character);
    character->has_final_yaw = false;
    character->intent = INTENT_STAND;
    character->last_patrol = 0;
    character->crossing = (struct crossing){0};
    character->failed_retries = 0;
    reserving_abandon(sim, character);
    character->crowding.is_aside = false;
    character->crowding.failures = 0;
    character->crowding.stalled_ms = NEVER_MS;
    character->crowding.ordered_ms = sim->now_ms;
}

void request_remove_character(struct sim *sim, struct character *character, bool out_of_view)
{
    clear_intent(sim, character);
    while (character->followers.count > 0) {
        struct character *follower =
            characters_find(&sim->characters, character->followers.items[0]);
        clear_intent(sim, follower);
        movement_replan(sim, follower, departure_at(follower, REASON_STOP, sim->now_ms));
    }
    push_cancel(sim, character);
    openings_forget(sim, character);
    sensing_leave(sim, character);
    struct message_character gone = {character->id, .out_of_view = out_of_view,
                                     .time_ms = out_of_view ? sim->now_ms : 0};
    emit_message(sim, SIM_EVERYONE, (struct message){MESSAGE_CHARACTER_GONE, .character = gone});
    characters_remove(&sim->characters, character);
}

static void teleport(struct sim *sim, const struct sim_input *input, struct character *character)
{
    if (!sim->peers.items[input->peer].rights.place) {
        request_refuse_for_lack(sim, input, "place", "teleport");
        return;
    }
    struct placement end =
        placement_near(sim, character_agent(character), input->message->command.to);
    if (end.result == PLACEMENT_NONE) {
        refuse_request(sim, input, REFUSAL_NO_START,
                       "there is nowhere to stand within %d m of that point",
                       NAV_START_RANGE_MM / 1000);
        return;
    }
    clear_intent(sim, character);
    character->pending_request = input->message->request;
    character->pending_peer = input->peer;
    request_place_character(sim, character, end, REASON_TELEPORT);
}

void request_put_back(struct sim *sim, struct character *character, struct point3 at)
{
    // If something has landed there since, the character's timer pushes it out.
    clear_intent(sim, character);
    request_place_character(sim, character, (struct placement){PLACEMENT_FREE, at},
                            REASON_TELEPORT);
}

// Plans for the character's new intent. The command is answered once its path has gone out.
static void set_out(struct sim *sim, const struct sim_input *input, struct character *character,
                    enum path_reason reason)
{
    struct departure departure = departure_at(character, reason, sim->now_ms);
    departure.commanded = true;
    movement_replan(sim, character, departure);
    if (reason == REASON_MOVE || reason == REASON_STEER || reason == REASON_FOLLOW) {
        // The facing is released only now, so that a path that begins with a wait carries it on.
        face_release(sim, character);
    }
    character->pending_request = input->message->request;
    character->pending_peer = input->peer;
    if (character->search == 0) {
        movement_cancel_search(sim, character);
    }
}

static void move(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    clear_intent(sim, character);
    character->intent = INTENT_GO;
    character->has_final_yaw = command->has_yaw;
    character->final_yaw_mdeg = (command->yaw_mdeg + FULL_TURN_MDEG) % FULL_TURN_MDEG;
    via_begin(character, command, departure_at(character, REASON_MOVE, sim->now_ms).start.at);
    set_out(sim, input, character, REASON_MOVE);
}

static void steer(struct sim *sim, const struct sim_input *input, struct character *character)
{
    clear_intent(sim, character);
    character->intent = INTENT_STEER;
    character->heading = input->message->command.direction;
    set_out(sim, input, character, REASON_STEER);
}

static void stop(struct sim *sim, const struct sim_input *input, struct character *character)
{
    clear_intent(sim, character);
    set_out(sim, input, character, REASON_STOP);
}

static void follow(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    struct character *target = characters_find(&sim->characters, command->target);
    // One answer serves for both cases, so that it reveals nothing of what is out of view.
    if (!target || !follow_is_allowed(sim, character, target)) {
        refuse_request(sim, input, REFUSAL_NOT_FOUND, "there is no character %u in view to follow",
                       command->target);
    } else if (target == character) {
        refuse_request(sim, input, REFUSAL_INVALID, "a character cannot follow itself");
    } else {
        clear_intent(sim, character);
        follow_begin(sim, character, target, command->distance_mm);
        set_out(sim, input, character, REASON_FOLLOW);
    }
}

static void set_speed(struct sim *sim, const struct sim_input *input, struct character *character)
{
    if (request_check_speed(sim, input, input->message->command.speed_mm_s)) {
        movement_cancel_search(sim, character);
        character->speed_mm_s = input->message->command.speed_mm_s;
        set_out(sim, input, character, REASON_SPEED);
    }
}

static void face(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    const struct character *target = characters_find(&sim->characters, command->target);
    if (command->has_yaw == (command->target != 0)) {
        refuse_request(sim, input, REFUSAL_INVALID, "`face` takes either a `yaw` or a `target`");
    } else if (target == character) {
        refuse_request(sim, input, REFUSAL_INVALID, "a character cannot face itself");
    } else if (command->target != 0 && (!target || !follow_is_allowed(sim, character, target))) {
        refuse_request(sim, input, REFUSAL_NOT_FOUND, "there is no character %u in view to face",
                       command->target);
    } else {
        face_fix(sim, character, command->yaw_mdeg, target);
        emit_done(sim, input->peer, input->message->request);
    }
}

static void leave(struct sim *sim, const struct sim_input *input, struct character *character)
{
    index_array_remove(&sim->peers.items[character->owner].characters, character->id);
    request_remove_character(sim, character, false);
    emit_done(sim, input->peer, input->message->request);
}

// Every message of CLASS_COMMAND has its handler here, which carries it out or refuses it.
static void (*const HANDLERS[])(struct sim *, const struct sim_input *, struct character *) = {
    [MESSAGE_LEAVE] = leave,         [MESSAGE_MOVE] = move,
    [MESSAGE_STEER] = steer,         [MESSAGE_STOP] = stop,
    [MESSAGE_SPEED] = set_speed,     [MESSAGE_TELEPORT] = teleport,
    [MESSAGE_FOLLOW] = follow,       [MESSAGE_SET_DATA] = request_set_data,
    [MESSAGE_SET] = request_set,     [MESSAGE_FACE] = face,
    [MESSAGE_LIMIT] = request_limit, [MESSAGE_PUSH] = request_push,
};

void request_command(struct sim *sim, const struct sim_input *input)
{
    enum message_type type = input->message->type;
    assert(type < COUNT_OF(HANDLERS) && HANDLERS[type]);
    struct character *character =
        request_own_character(sim, input, input->message->command.character);
    if (character) {
        HANDLERS[type](sim, input, character);
    }
}
