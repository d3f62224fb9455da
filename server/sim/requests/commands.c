// Joining, leaving, and the commands that set a character's intent.
#include "sim/core/events.h"
#include "sim/movement/follow.h"
#include "sim/movement/movement.h"
#include "sim/movement/placement.h"
#include "sim/movement/push.h"
#include "sim/movement/reserving.h"
#include "sim/requests/requests.h"

struct character *request_own_character(struct sim *sim, const struct sim_input *input, uint32_t id)
{
    struct character *character = characters_find(&sim->characters, id);
    // A host sets the rules for everyone's characters.
    bool has_right =
        character &&
        (character->owner == input->peer ||
         (input->message->type == MESSAGE_SET && sim->peers.items[input->peer].rights.edit));
    if (!character || (!has_right && request_range_left_mm(sim, input->peer,
                                                           path_queue_position(&character->paths,
                                                                               sim->now_ms)) < 0)) {
        // A character that is out of a player's range is not told from one that does not exist.
        character = NULL;
        refuse_request(sim, input, REFUSAL_NOT_FOUND, "there is no character %u", id);
    } else if (!has_right) {
        refuse_request(sim, input, REFUSAL_FORBIDDEN, "character %u is someone else's", id);
        character = NULL;
    } else if (character->is_ghost) {
        refuse_request(sim, input, REFUSAL_UNAVAILABLE, "another server holds character %u", id);
        character = NULL;
    }
    return character;
}

bool request_radius_index(const struct sim *sim, const struct sim_input *input, int32_t radius_mm,
                          size_t *index)
{
    int32_t wanted_mm = radius_mm != 0 ? radius_mm : sim->world->default_radius_mm;
    for (*index = 0; *index < sim->radii_mm.count; (*index)++) {
        if (sim->radii_mm.items[*index] >= wanted_mm) {
            return true;
        }
    }
    return refuse_request(
        sim, input, REFUSAL_LIMIT,
        "a radius of %.10g m is over the largest of the world's \"radii\", %.10g m",
        wanted_mm / 1000.0, ARRAY_LAST(sim->radii_mm) / 1000.0);
}

static bool check_speed(const struct sim *sim, const struct sim_input *input, int32_t speed_mm_s)
{
    int32_t top_mm_s = sim->peers.items[input->peer].rights.top_speed_mm_s;
    return speed_mm_s <= top_mm_s ||
           refuse_request(sim, input, REFUSAL_FORBIDDEN,
                          "this connection's top speed is %.10g m/s, not %.10g", top_mm_s / 1000.0,
                          speed_mm_s / 1000.0);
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
        return refuse_request(sim, input, REFUSAL_FORBIDDEN, "a spectator may not own a character");
    }
    if (peer->characters.count >= peer->rights.character_limit) {
        return refuse_request(
            sim, input, REFUSAL_FORBIDDEN, "this connection may own %u character%s",
            peer->rights.character_limit, peer->rights.character_limit == 1 ? "" : "s");
    }
    if (input->message->join.has_start && !peer->rights.place) {
        return refuse_request(sim, input, REFUSAL_FORBIDDEN,
                              "only a host may choose where to start");
    }
    int32_t radius_mm = input->message->join.radius_mm;
    if (radius_mm != 0 && peer->rights.radius_mm != 0 && radius_mm != peer->rights.radius_mm) {
        return refuse_request(sim, input, REFUSAL_FORBIDDEN,
                              "this connection's radius is %.10g m, not %.10g",
                              peer->rights.radius_mm / 1000.0, radius_mm / 1000.0);
    }
    if (radius_mm != 0 && radius_mm < least_radius_mm(sim, peer)) {
        return refuse_request(
            sim, input, REFUSAL_FORBIDDEN,
            "a radius of %.10g m is below the world's default of %.10g m, and needs a "
            "token that names it",
            radius_mm / 1000.0, sim->world->default_radius_mm / 1000.0);
    }
    if (sim->characters.count >= SIM_CHARACTER_LIMIT || sim_ids_left(sim) == 0) {
        return refuse_request(sim, input, REFUSAL_LIMIT,
                              "the world has no room for another character");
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
    emit_message(sim, input->peer,
                 (struct message){MESSAGE_JOINED, input->message->request,
                                  .character.id = peer->characters.items[0]});
    return true;
}

// A character that has been away comes back to where it was, unless it chooses a start.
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

// Puts a character with no intent at a new place, and broadcasts that.
static void place_character(struct sim *sim, struct character *character,
                            struct placement placement, enum path_reason reason)
{
    push_cancel(sim, character);
    movement_replan(sim, character,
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
        offline_character->replicated.radius_mm >= least_radius_mm(sim, peer)) {
        wanted_mm = offline_character->replicated.radius_mm;
    }
    if (rejoin(sim, input) || !check_join(sim, input) ||
        !request_radius_index(sim, input, wanted_mm, &radius_index)) {
        return;
    }
    int32_t radius_mm = sim->radii_mm.items[radius_index];
    struct placement start = find_start(sim, join, offline_character, radius_index);
    if (start.result == PLACEMENT_NONE) {
        refuse_request(sim, input, REFUSAL_NO_START, "there is nowhere to stand within %d m of %s",
                       NAV_START_RANGE_MM / 1000, join->has_start ? "the start" : "a spawn");
        return;
    }
    struct character *character = offline_character
                                      ? offline_characters_recall(sim, peer->rights.identity)
                                      : characters_add(&sim->characters, ++sim->last_character);
    int64_t usual_mm_s = min_i64(MOTION_DEFAULT_SPEED_MM_S, peer->rights.top_speed_mm_s);
    character->owner = input->peer;
    character->replicated.radius_mm = radius_mm;
    character->speed_mm_s = join->speed_mm_s ? join->speed_mm_s : (int32_t)max_i64(usual_mm_s, 1);
    if (join->data.size > 0) {
        byte_array_set(&character->replicated.data, join->data);
    }
    index_array_insert(&peer->characters, character->id);
    emit_character(sim, SIM_EVERYONE, character);
    place_character(sim, character, start, REASON_SPAWN);
    emit_message(sim, input->peer,
                 (struct message){MESSAGE_JOINED, input->message->request,
                                  .character = {character->id, .radius_mm = radius_mm}});
}

// Drops whatever the character was doing: the newest command wins.
static void clear_intent(struct sim *sim, struct character *character)
{
    movement_cancel_search(sim, character);
    character->crowding.is_restless = character->intent != INTENT_STAND;
    follow_end(sim, character);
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
    struct message_character gone = {character->id, .out_of_view = out_of_view,
                                     .time_ms = out_of_view ? sim->now_ms : 0};
    emit_message(sim, SIM_EVERYONE, (struct message){MESSAGE_CHARACTER_GONE, .character = gone});
    characters_remove(&sim->characters, character);
}

static void teleport(struct sim *sim, const struct sim_input *input, struct character *character)
{
    if (!sim->peers.items[input->peer].rights.place) {
        refuse_request(sim, input, REFUSAL_FORBIDDEN, "only a host may teleport");
        return;
    }
    struct placement end =
        placement_near(sim, character->replicated.radius_mm, input->message->command.to);
    if (end.result == PLACEMENT_NONE) {
        refuse_request(sim, input, REFUSAL_NO_START,
                       "there is nowhere to stand within %d m of that point",
                       NAV_START_RANGE_MM / 1000);
        return;
    }
    clear_intent(sim, character);
    character->pending_request = input->message->request;
    place_character(sim, character, end, REASON_TELEPORT);
}

void request_put_back(struct sim *sim, struct character *character, struct point3 at)
{
    // If something has landed there since, the character's timer pushes it out.
    clear_intent(sim, character);
    place_character(sim, character, (struct placement){PLACEMENT_FREE, at}, REASON_TELEPORT);
}

// Plans for the character's new intent. The command is answered once its path has gone out.
static void set_out(struct sim *sim, const struct sim_input *input, struct character *character,
                    enum path_reason reason)
{
    struct departure departure = departure_at(character, reason, sim->now_ms);
    departure.commanded = true;
    character->pending_request = input->message->request;
    movement_replan(sim, character, departure);
}

static void move(struct sim *sim, const struct sim_input *input, struct character *character)
{
    clear_intent(sim, character);
    character->intent = INTENT_GO;
    character->goal = input->message->command.to;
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
    if (check_speed(sim, input, input->message->command.speed_mm_s)) {
        movement_cancel_search(sim, character);
        character->speed_mm_s = input->message->command.speed_mm_s;
        set_out(sim, input, character, REASON_SPEED);
    }
}

static void set_data(struct sim *sim, const struct sim_input *input, struct character *character)
{
    byte_array_set(&character->replicated.data, input->message->command.data);
    emit_character(sim, SIM_EVERYONE, character);
    emit_done(sim, input->peer, input->message->request);
}

static void set(struct sim *sim, const struct sim_input *input, struct character *character)
{
    const struct message_command *command = &input->message->command;
    struct replicated_state *state = &character->replicated;
    if (!sim->peers.items[input->peer].rights.edit) {
        refuse_request(sim, input, REFUSAL_FORBIDDEN, "only a host may set `solid` and `yields`");
        return;
    }
    bool was_solid = character_is_solid(sim, character);
    if (command->has_solid) {
        state->solidity = command->solid ? SOLIDITY_SOLID : SOLIDITY_PASSABLE;
    }
    state->is_firm = command->has_yields ? !command->yields : state->is_firm;
    emit_character(sim, SIM_EVERYONE, character);
    reserving_wake_sleepers(sim, character);
    if (was_solid != character_is_solid(sim, character)) {
        character->crowding.reserved_ms = sim->now_ms;
        if (was_solid && character->intent != INTENT_STAND && character->search == 0 &&
            !character->pinned) {
            character->retry_ms = sim->now_ms;
        }
        reserving_adopt(sim, character);
    }
    emit_done(sim, input->peer, input->message->request);
}

static void leave(struct sim *sim, const struct sim_input *input, struct character *character)
{
    index_array_remove(&sim->peers.items[input->peer].characters, character->id);
    request_remove_character(sim, character, false);
    emit_done(sim, input->peer, input->message->request);
}

// Every message of CLASS_COMMAND has its handler here, which carries it out or refuses it.
static void (*const HANDLERS[])(struct sim *, const struct sim_input *, struct character *) = {
    [MESSAGE_LEAVE] = leave,   [MESSAGE_MOVE] = move,         [MESSAGE_STEER] = steer,
    [MESSAGE_STOP] = stop,     [MESSAGE_SPEED] = set_speed,   [MESSAGE_TELEPORT] = teleport,
    [MESSAGE_FOLLOW] = follow, [MESSAGE_SET_DATA] = set_data, [MESSAGE_SET] = set,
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
