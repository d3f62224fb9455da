// The commands by which a game sets the rules for a character. All but those for its data are for
// hosts alone.
#include "sim/core/events.h"
#include "sim/movement/contact_prediction.h"
#include "sim/movement/follow.h"
#include "sim/movement/knockback.h"
#include "sim/movement/limit.h"
#include "sim/movement/movement.h"
#include "sim/movement/push.h"
#include "sim/movement/reserving.h"
#include "sim/requests/requests.h"

static bool check_host(const struct sim *sim, const struct sim_input *input, const char *action)
{
    return sim_is_host(sim, input->peer) || request_refuse_for_lack(sim, input, "edit", action);
}

void request_limit(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    if (check_host(sim, input, "limit a character")) {
        limit_set(sim, character, command->speed_mm_s, command->duration_ms);
        emit_done(sim, input->peer, input->message->request);
    }
}

void request_push(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    if (!check_host(sim, input, "push a character")) {
        return;
    }
    if (fixed_sqrt(dot(command->direction, command->direction)) > KNOCKBACK_LIMIT_MM) {
        refuse_request(sim, input, REFUSAL_LIMIT, "a push may be at most %d m long",
                       KNOCKBACK_LIMIT_MM / 1000);
        return;
    }
    knockback_begin(sim, character, command->direction, command->duration_ms);
    emit_done(sim, input->peer, input->message->request);
}

static bool check_data(const struct sim *sim, const struct sim_input *input,
                       const struct character *character)
{
    return !character->replicated.is_data_trusted ||
           check_host(sim, input, "change data that a host has written");
}

static void write_data(const struct sim *sim, const struct sim_input *input,
                       struct character *character)
{
    byte_array_set(&character->replicated.data, input->message->command.data);
    character->replicated.is_data_trusted = sim_is_host(sim, input->peer);
}

void request_set_data(struct sim *sim, const struct sim_input *input, struct character *character)
{
    if (check_data(sim, input, character)) {
        write_data(sim, input, character);
        emit_character(sim, SIM_EVERYONE, character);
        emit_done(sim, input->peer, input->message->request);
    }
}

static void change_solidity(struct sim *sim, struct character *character)
{
    character->crowding.reserved_ms = sim->now_ms;
    if (!character_is_solid(sim, character) && character->intent != INTENT_STAND &&
        character->search == 0 && !character->pinned) {
        character->retry_ms = sim->now_ms;
    }
    reserving_adopt(sim, character);
}

// Has the character go on under new keys or in a new layer, where other things are in its way.
static void change_filter(struct sim *sim, struct character *character, bool has_changed_layer)
{
    int64_t now_ms = sim->now_ms;
    struct point3 at = path_queue_position(&character->paths, now_ms);
    if (has_changed_layer) {
        reservations_remove(&sim->characters.reservations, character);
        character->crowding.is_aside = false;
        character->crowding.failures = 0;
        follow_notify(sim, character);
    }
    bool is_covered = path_queue_landing_ms(&character->paths, now_ms) == now_ms &&
                      predict_standing(sim, character, at, now_ms, now_ms).time_ms != NEVER_MS;
    if ((is_covered || character->pinned) && !character->is_evicted) {
        push_out(sim, character);
    } else if (has_changed_layer) {
        enum path_reason reason = character->intent == INTENT_STAND ? REASON_STOP : REASON_RESUMED;
        movement_replan(sim, character, departure_cutting_in(character, reason, now_ms));
    } else {
        movement_resume(sim, character, departure_at(character, REASON_RESUMED, now_ms));
    }
}

static void apply_settings(struct sim *sim, struct character *character,
                           const struct message_settings *settings)
{
    struct replicated_state *state = &character->replicated;
    struct character_filter old = state->filter;
    bool was_solid = character_is_solid(sim, character);
    reserving_wake_sleepers(sim, character);
    replicated_apply_settings(state, settings);
    emit_character(sim, SIM_EVERYONE, character);
    if (was_solid != character_is_solid(sim, character)) {
        change_solidity(sim, character);
    }
    if (state->filter.layer != old.layer || state->filter.keys != old.keys) {
        change_filter(sim, character, state->filter.layer != old.layer);
    }
}

void request_set(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    const struct message_settings *settings = &command->settings;
    if ((request_has_settings(settings) &&
         !check_host(sim, input, "set `solid`, `yields`, `keys` or `layer`")) ||
        (command->has_data && !check_data(sim, input, character))) {
        return;
    }
    if (command->has_data) {
        write_data(sim, input, character);
    }
    apply_settings(sim, character, settings);
    emit_done(sim, input->peer, input->message->request);
}
