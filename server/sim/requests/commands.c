// Joining, leaving, and the commands that set a character's intent.
#include "sim/core/events.h"
#include "sim/movement/follow.h"
#include "sim/movement/movement.h"
#include "sim/movement/placement.h"
#include "sim/movement/push.h"
#include "sim/requests/requests.h"
#include "sim/state/authority.h"

struct character *request_character(struct sim *sim, const struct sim_input *input, uint32_t id)
{
    struct character *character = roster_find(&sim->roster, id);
    if (!character) {
        refuse(sim, input, REFUSAL_NOT_FOUND, "there is no character %u", id);
    } else if (character->owner != input->peer) {
        refuse(sim, input, REFUSAL_FORBIDDEN, "character %u is someone else's", id);
        character = NULL;
    } else if (character->shown) {
        refuse(sim, input, REFUSAL_UNAVAILABLE, "another server holds character %u", id);
        character = NULL;
    }
    return character;
}

static bool check_speed(const struct sim *sim, const struct sim_input *input, int32_t speed_mm_s)
{
    int32_t top_mm_s = sim->peers.items[input->peer].rights.top_speed_mm_s;
    return speed_mm_s <= top_mm_s || refuse(sim, input, REFUSAL_FORBIDDEN,
                                            "this connection's top speed is %.10g m/s, not %.10g",
                                            top_mm_s / 1000.0, speed_mm_s / 1000.0);
}

// A radius is rounded up to one of the world's, so this is the least that gives the default.
static int32_t least_radius_mm(const struct sim *sim, const struct peer *peer)
{
    int32_t least_mm = 0;
    for (size_t i = 0; i < sim->radii_mm.count && peer->rights.at_least_default_radius; i++) {
        int32_t radius_mm = sim->radii_mm.items[i];
        least_mm = radius_mm < sim->world->default_radius_mm ? radius_mm + 1 : least_mm;
    }
    return least_mm;
}

static bool check_join(const struct sim *sim, const struct sim_input *input)
{
    const struct peer *peer = &sim->peers.items[input->peer];
    if (peer->rights.character_limit == 0) {
        return refuse(sim, input, REFUSAL_FORBIDDEN, "a spectator may not own a character");
    }
    if (peer->characters.count >= peer->rights.character_limit) {
        return refuse(sim, input, REFUSAL_FORBIDDEN, "this connection may own %u character%s",
                      peer->rights.character_limit, peer->rights.character_limit == 1 ? "" : "s");
    }
    if (input->message->join.has_start && !peer->rights.place) {
        return refuse(sim, input, REFUSAL_FORBIDDEN, "only a host may choose where to start");
    }
    int32_t radius_mm = input->message->join.radius_mm;
    if (radius_mm != 0 && peer->rights.radius_mm != 0 && radius_mm != peer->rights.radius_mm) {
        return refuse(sim, input, REFUSAL_FORBIDDEN,
                      "this connection's radius is %.10g m, not %.10g",
                      peer->rights.radius_mm / 1000.0, radius_mm / 1000.0);
    }
    if (radius_mm != 0 && radius_mm < least_radius_mm(sim, peer)) {
        return refuse(sim, input, REFUSAL_FORBIDDEN,
                      "a radius of %.10g m is below the world's default of %.10g m, and needs a "
                      "token that names it",
                      radius_mm / 1000.0, sim->world->default_radius_mm / 1000.0);
    }
    if (sim->roster.count >= SIM_CHARACTER_LIMIT || authority_ids_left(sim) == 0) {
        return refuse(sim, input, REFUSAL_LIMIT, "the world has no room for another character");
    }
    return check_speed(sim, input, input->message->join.speed_mm_s);
}

// A player who starts the game again finds the character that it left behind.
static bool rejoin(const struct sim *sim, const struct sim_input *input)
{
    const struct peer *peer = &sim->peers.items[input->peer];
    if (peer->rights.identity[0] == '\0' || peer->characters.count == 0) {
        return false;
    }
    tell(sim, input->peer,
         (struct message){MESSAGE_JOINED, input->message->request,
                          .character.id = peer->characters.items[0]});
    return true;
}

// One who has been away comes back to where it was, unless it chooses a start.
static struct placement find_start(struct sim *sim, const struct message_join *join,
                                   const struct offline_character *offline_character,
                                   size_t radius_index)
{
    int32_t radius_mm = sim->radii_mm.items[radius_index];
    if (join->has_start) {
        return placement_near(sim, radius_mm, join->start);
    }
    struct placement old = {.result = PLACEMENT_NONE};
    if (offline_character) {
        old = placement_on_return(sim, radius_mm, offline_character->at);
    }
    return old.result != PLACEMENT_NONE ? old : placement_at_spawn(sim, radius_index);
}

// Shows a character at a new place, with no intent.
static void put_down(struct sim *sim, struct character *character, struct placement placement,
                     enum path_reason reason)
{
    push_cancel(sim, character);
    pilot_replan(sim, character,
                 (struct departure){reason, {placement.at, sim->now_ms}, .displaced = true});
    if (placement.result == PLACEMENT_COVERED) {
        placement_begin_search(sim, character);
    }
}

void request_join(struct sim *sim, const struct sim_input *input)
{
    const struct message_join *join = &input->message->join;
    struct peer *peer = &sim->peers.items[input->peer];
    size_t radius_index = 0;
    int32_t wanted_mm = join->radius_mm != 0 ? join->radius_mm : peer->rights.radius_mm;
    const struct offline_character *offline_character =
        offline_characters_find(&sim->offline_characters, peer->rights.identity);
    if (offline_character && wanted_mm == 0 &&
        offline_character->radius_mm >= least_radius_mm(sim, peer)) {
        wanted_mm = offline_character->radius_mm;
    }
    if (rejoin(sim, input) || !check_join(sim, input) ||
        !sim_radius_index(sim, input, wanted_mm, &radius_index)) {
        return;
    }
    int32_t radius_mm = sim->radii_mm.items[radius_index];
    struct placement start = find_start(sim, join, offline_character, radius_index);
    if (start.result == PLACEMENT_NONE) {
        refuse(sim, input, REFUSAL_NO_START, "there is nowhere to stand within %d m of %s",
               NAV_START_RANGE_MM / 1000, join->has_start ? "the start" : "a spawn");
        return;
    }
    struct character *character = offline_character
                                      ? offline_characters_recall(sim, peer->rights.identity)
                                      : roster_add(&sim->roster, ++sim->last_character);
    int64_t usual_mm_s = min_i64(MOTION_DEFAULT_SPEED_MM_S, peer->rights.top_speed_mm_s);
    character->owner = input->peer;
    character->radius_mm = radius_mm;
    character->speed_mm_s = join->speed_mm_s ? join->speed_mm_s : (int32_t)max_i64(usual_mm_s, 1);
    if (join->data.size > 0) {
        byte_array_set(&character->data, join->data);
    }
    index_array_insert(&peer->characters, character->id);
    tell_character(sim, SIM_EVERYONE, character);
    put_down(sim, character, start, REASON_SPAWN);
    tell(sim, input->peer,
         (struct message){MESSAGE_JOINED, input->message->request,
                          .character = {character->id, .radius_mm = radius_mm}});
}

// Drops whatever the character was doing: the newest command wins.
static void clear_intent(struct sim *sim, struct character *character)
{
    pilot_abandon(sim, character);
    follow_end(sim, character);
    character->intent = INTENT_STAND;
    character->wary_of = 0;
    character->crossing = (struct crossing){0};
    character->fruitless_plans = 0;
}

void request_dismiss(struct sim *sim, struct character *character, bool out_of_view)
{
    clear_intent(sim, character);
    while (character->followers.count > 0) {
        struct character *follower = roster_find(&sim->roster, character->followers.items[0]);
        clear_intent(sim, follower);
        pilot_replan(sim, follower, pilot_departure(follower, REASON_STOP, sim->now_ms));
    }
    push_cancel(sim, character);
    openings_forget(sim, character);
    struct message_character gone = {character->id, .out_of_view = out_of_view,
                                     .time_ms = out_of_view ? sim->now_ms : 0};
    tell(sim, SIM_EVERYONE, (struct message){MESSAGE_CHARACTER_GONE, .character = gone});
    roster_remove(&sim->roster, character);
}

static void teleport(struct sim *sim, const struct sim_input *input, struct character *character)
{
    if (!sim->peers.items[input->peer].rights.place) {
        refuse(sim, input, REFUSAL_FORBIDDEN, "only a host may teleport");
        return;
    }
    struct placement end = placement_near(sim, character->radius_mm, input->message->command.to);
    if (end.result == PLACEMENT_NONE) {
        refuse(sim, input, REFUSAL_NO_START, "there is nowhere to stand within %d m of that point",
               NAV_START_RANGE_MM / 1000);
        return;
    }
    clear_intent(sim, character);
    character->owed_request = input->message->request;
    put_down(sim, character, end, REASON_TELEPORT);
}

static bool follow(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    struct character *target = roster_find(&sim->roster, command->target);
    // One answer serves for both, so that it tells nothing of what is out of view.
    if (!target || !follow_is_allowed(sim, character, target)) {
        return refuse(sim, input, REFUSAL_NOT_FOUND, "there is no character %u in view to follow",
                      command->target);
    }
    if (target == character) {
        return refuse(sim, input, REFUSAL_INVALID, "a character cannot follow itself");
    }
    clear_intent(sim, character);
    follow_begin(character, target, command->distance_mm);
    return true;
}

static bool change_speed(struct sim *sim, const struct sim_input *input,
                         struct character *character)
{
    if (!check_speed(sim, input, input->message->command.speed_mm_s)) {
        return false;
    }
    pilot_abandon(sim, character);
    character->speed_mm_s = input->message->command.speed_mm_s;
    return true;
}

// Changes the character's intent, and says how it departs. Returns false if that was refused.
static bool obey(struct sim *sim, const struct sim_input *input, struct character *character,
                 struct departure *departure)
{
    const struct message_command *command = &input->message->command;
    switch (input->message->type) {
    case MESSAGE_MOVE:
        clear_intent(sim, character);
        character->intent = INTENT_GO;
        character->goal = command->to;
        departure->reason = REASON_MOVE;
        return true;
    case MESSAGE_STEER:
        clear_intent(sim, character);
        character->intent = INTENT_STEER;
        character->heading = command->direction;
        departure->reason = REASON_STEER;
        return true;
    case MESSAGE_SPEED:
        departure->reason = REASON_SPEED;
        return change_speed(sim, input, character);
    case MESSAGE_FOLLOW:
        departure->reason = REASON_FOLLOW;
        return follow(sim, input, character);
    default:
        clear_intent(sim, character);
        return true;
    }
}

void request_command(struct sim *sim, const struct sim_input *input)
{
    struct character *character = request_character(sim, input, input->message->command.character);
    if (!character) {
        return;
    }
    if (input->message->type == MESSAGE_LEAVE) {
        index_array_remove(&sim->peers.items[input->peer].characters, character->id);
        request_dismiss(sim, character, false);
        tell_done(sim, input->peer, input->message->request);
        return;
    }
    if (input->message->type == MESSAGE_SET_DATA) {
        byte_array_set(&character->data, input->message->command.data);
        tell_character(sim, SIM_EVERYONE, character);
        tell_done(sim, input->peer, input->message->request);
        return;
    }
    if (input->message->type == MESSAGE_TELEPORT) {
        teleport(sim, input, character);
        return;
    }
    struct departure departure = pilot_departure(character, REASON_STOP, sim->now_ms);
    departure.commanded = true;
    if (obey(sim, input, character, &departure)) {
        character->owed_request = input->message->request;
        pilot_replan(sim, character, departure);
    }
}
