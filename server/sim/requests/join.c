// Brings a character into the world, or back into it.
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
    return request_check_speed(sim, input, input->message->join.speed_mm_s);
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
    struct nav_agent agent = {sim->radii_mm.items[radius_index], .filter = join->settings.filter};
    if (join->has_start) {
        return placement_near(sim, agent, join->start);
    }
    struct placement old = {.result = PLACEMENT_NONE};
    if (offline_character) {
        old = placement_on_return(sim, agent, offline_character->at);
    }
    return old.result != PLACEMENT_NONE ? old : placement_at_spawn(sim, radius_index, agent.filter);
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
    request_place_character(sim, character, start, REASON_SPAWN);
    emit_message(sim, input->peer,
                 (struct message){MESSAGE_JOINED, input->message->request,
                                  .character = {character->id, .radius_mm = radius_mm}});
}
