// Brings a character into the world, or back into it.
#include "sim/requests/join.h"

#include "sim/core/events.h"
#include "sim/requests/requests.h"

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

bool request_join_is_allowed(const struct sim *sim, uint32_t peer, const struct message_join *join,
                             struct error *error)
{
    const struct peer *joiner = &sim->peers.items[peer];
    const struct sim_rights *rights = &joiner->rights;
    if (rights->character_limit == 0) {
        return error_set(error, "a spectator may not own a character");
    }
    if (join->has_start && !rights->place) {
        return request_explain_lack(rights, "place", "choose where to start", error);
    }
    if (request_has_settings(&join->settings) && !sim_rights_are_hosts(rights)) {
        return request_explain_lack(rights, "edit", "set `solid`, `yields`, `keys` or `layer`",
                                    error);
    }
    if (join->radius_mm != 0 && rights->radius_mm != 0 && join->radius_mm != rights->radius_mm) {
        return error_set(error, "this connection's radius is %.10g m, not %.10g",
                         rights->radius_mm / 1000.0, join->radius_mm / 1000.0);
    }
    if (join->radius_mm != 0 && join->radius_mm < least_radius_mm(sim, joiner)) {
        return error_set(error,
                         "a radius of %.10g m is below the world's default of %.10g m, and needs a "
                         "token that names it",
                         join->radius_mm / 1000.0, sim->world->default_radius_mm / 1000.0);
    }
    return request_speed_is_allowed(rights, join->speed_mm_s, error);
}

static bool check_rights(const struct sim *sim, const struct sim_input *input)
{
    struct error error;
    return request_join_is_allowed(sim, input->peer, &input->message->join, &error) ||
           refuse_request(sim, input, REFUSAL_FORBIDDEN, "%s", error.text);
}

static bool check_room(const struct sim *sim, const struct sim_input *input)
{
    const struct peer *peer = &sim->peers.items[input->peer];
    if (peer->characters.count >= peer->rights.character_limit) {
        return refuse_request(
            sim, input, REFUSAL_FORBIDDEN, "this connection may own %u character%s",
            peer->rights.character_limit, peer->rights.character_limit == 1 ? "" : "s");
    }
    if (sim->characters.count >= SIM_CHARACTER_LIMIT || sim_ids_left(sim) == 0) {
        return refuse_request(sim, input, REFUSAL_LIMIT,
                              "the world has no room for another character");
    }
    return true;
}

// A player who starts the game again finds the character that it left behind.
static bool rejoin(const struct sim *sim, const struct sim_input *input)
{
    const struct peer *peer = &sim->peers.items[input->peer];
    if (peer->rights.identity[0] == '\0' || peer->rights.character_limit != 1 ||
        peer->characters.count == 0) {
        return false;
    }
    emit_message(sim, input->peer,
                 (struct message){MESSAGE_JOINED, input->message->request,
                                  .character.id = peer->characters.items[0]});
    return true;
}

// A character that has been away comes back to where it was, unless it chooses a start.
static struct placement find_start(struct sim *sim, const struct message_join *join,
                                   const struct offline_character *arrival, size_t radius_index)
{
    struct nav_agent agent = {sim->radii_mm.items[radius_index],
                              .filter = arrival->replicated.filter};
    if (join->has_start) {
        return placement_near(sim, agent, join->start);
    }
    struct placement old = {.result = PLACEMENT_NONE};
    if (arrival->id != 0) {
        old = placement_on_return(sim, agent, arrival->at);
    }
    return old.result != PLACEMENT_NONE ? old : placement_at_spawn(sim, radius_index, agent.filter);
}

// Gives a character what its owner's token fixes. `last` describes the token under which the
// character was last in the world: what a host has changed since stands, unless the token changed.
static void apply_preset(struct replicated_state *state, const struct character_preset *preset,
                         struct preset_digest last)
{
    struct preset_digest digest = preset_digest_of(preset);
    if (preset->has_keys && digest.keys != last.keys) {
        state->filter.keys = preset->filter.keys;
    }
    if (preset->has_layer && digest.layer != last.layer) {
        state->filter.layer = preset->filter.layer;
    }
    if (preset->has_data && digest.data != last.data) {
        byte_array_set(&state->data, character_preset_data(preset));
        state->is_data_trusted = true;
    }
}

static void apply_join(struct replicated_state *state, const struct message_join *join,
                       bool is_host)
{
    replicated_apply_settings(state, &join->settings);
    // A game sends the same `join` at each start, so data that a player may not write is ignored.
    if (join->data.size > 0 && (is_host || !state->is_data_trusted)) {
        byte_array_set(&state->data, join->data);
        state->is_data_trusted = is_host;
    }
}

// Describes the character that a `join` brings in, but for its radius and its place. Its id is 0 if
// it is new. The caller finishes the result.
static struct offline_character describe_arrival(const struct sim *sim,
                                                 const struct sim_input *input,
                                                 const struct offline_character *stored)
{
    const struct sim_rights *rights = &sim->peers.items[input->peer].rights;
    const struct message_join *join = &input->message->join;
    struct offline_character arrival =
        stored ? offline_character_copy(stored) : (struct offline_character){.next_seq = 1};
    apply_preset(&arrival.replicated, &rights->preset, arrival.preset);
    apply_join(&arrival.replicated, join, sim_is_host(sim, input->peer));
    int64_t usual_mm_s = clamp_i64(rights->top_speed_mm_s, 1, MOTION_DEFAULT_SPEED_MM_S);
    arrival.speed_mm_s = join->speed_mm_s != 0 ? join->speed_mm_s : (int32_t)usual_mm_s;
    return arrival;
}

static struct character *add_character(struct sim *sim, uint32_t owner,
                                       const struct offline_character *arrival,
                                       struct placement start)
{
    struct peer *peer = &sim->peers.items[owner];
    struct character *character =
        characters_add(&sim->characters, arrival->id != 0 ? arrival->id : ++sim->last_character);
    character->owner = owner;
    character->next_seq = arrival->next_seq;
    character->speed_mm_s = arrival->speed_mm_s;
    replicated_copy(&character->replicated, &arrival->replicated);
    replicated_set_identity(&character->replicated, peer->rights.identity);
    // Whoever it was facing may have gone meanwhile.
    character->replicated.facing.target = 0;
    steerers_forget_character(sim, character->id);
    index_array_insert(&peer->characters, character->id);
    emit_character(sim, SIM_EVERYONE, character);
    request_place_character(sim, character, start, REASON_SPAWN);
    if (!character->replicated.facing.is_set) {
        // The first path has taken over the yaw that the character left with.
        character->replicated.facing.yaw_mdeg = 0;
    }
    return character;
}

void request_join(struct sim *sim, const struct sim_input *input)
{
    const struct message_join *join = &input->message->join;
    const struct peer *peer = &sim->peers.items[input->peer];
    const struct offline_character *stored =
        peer->rights.is_persistent
            ? NULL
            : offline_characters_find(&sim->offline_characters, peer->rights.identity);
    size_t radius_index = 0;
    int32_t wanted_mm = join->radius_mm != 0 ? join->radius_mm : peer->rights.radius_mm;
    if (stored && wanted_mm == 0 && stored->replicated.radius_mm >= least_radius_mm(sim, peer)) {
        wanted_mm = stored->replicated.radius_mm;
    }
    if (!check_rights(sim, input) || rejoin(sim, input) || !check_room(sim, input) ||
        !request_radius_index(sim, input, wanted_mm, &radius_index)) {
        return;
    }
    struct offline_character arrival = describe_arrival(sim, input, stored);
    arrival.replicated.radius_mm = sim->radii_mm.items[radius_index];
    struct placement start = find_start(sim, join, &arrival, radius_index);
    if (start.result == PLACEMENT_NONE) {
        refuse_request(sim, input, REFUSAL_NO_START, "there is nowhere to stand within %d m of %s",
                       NAV_START_RANGE_MM / 1000, join->has_start ? "the start" : "a spawn");
    } else {
        offline_characters_forget(&sim->offline_characters, peer->rights.identity, arrival.id);
        struct character *character = add_character(sim, input->peer, &arrival, start);
        emit_message(sim, input->peer,
                     (struct message){
                         MESSAGE_JOINED, input->message->request,
                         .character = {character->id, .radius_mm = arrival.replicated.radius_mm}});
    }
    offline_character_finish(&arrival);
}

struct character *request_restore_character(struct sim *sim, uint32_t owner,
                                            const struct offline_character *record)
{
    size_t radius_index = 0;
    while (radius_index + 1 < sim->radii_mm.count &&
           sim->radii_mm.items[radius_index] < record->replicated.radius_mm) {
        radius_index++;
    }
    struct offline_character arrival = *record;
    arrival.replicated.radius_mm = sim->radii_mm.items[radius_index];
    struct placement start = find_start(sim, &(struct message_join){0}, &arrival, radius_index);
    return start.result != PLACEMENT_NONE ? add_character(sim, owner, &arrival, start) : NULL;
}
