// Checks a request against the rights of the peer that sends it.
#include "sim/core/events.h"
#include "sim/requests/requests.h"

bool request_has_settings(const struct message_settings *settings)
{
    return settings->has_solid || settings->has_yields || settings->has_keys || settings->has_layer;
}

int64_t request_range_left_mm(const struct sim *sim, uint32_t number, uint32_t layer,
                              struct point3 point)
{
    const struct peer *peer = &sim->peers.items[number];
    if (peer->rights.range_mm == 0) {
        return INT32_MAX;
    }
    int64_t left_mm = -1;
    for (size_t i = 0; i < peer->characters.count; i++) {
        const struct character *own = characters_find(&sim->characters, peer->characters.items[i]);
        if (own->replicated.filter.layer == layer) {
            struct point3 at = path_queue_position(&own->paths, sim->now_ms);
            left_mm = max_i64(left_mm, peer->rights.range_mm - xz_distance_mm(at, point));
        }
    }
    return left_mm;
}

// A peer with no character is in the layer that its token names.
static bool is_in_layer(const struct sim *sim, const struct peer *peer, uint32_t layer)
{
    for (size_t i = 0; i < peer->characters.count; i++) {
        const struct character *own = characters_find(&sim->characters, peer->characters.items[i]);
        if (own->replicated.filter.layer == layer) {
            return true;
        }
    }
    return peer->characters.count == 0 && peer->rights.preset.filter.layer == layer;
}

bool request_may_see(const struct sim *sim, uint32_t peer, const struct character *character)
{
    uint32_t layer = character->replicated.filter.layer;
    return sim_is_host(sim, peer) ||
           (is_in_layer(sim, &sim->peers.items[peer], layer) &&
            request_range_left_mm(sim, peer, layer,
                                  path_queue_position(&character->paths, sim->now_ms)) >= 0);
}

static bool may_command(const struct sim *sim, const struct sim_input *input,
                        const struct character *character)
{
    return character->owner == input->peer ||
           (sim_is_host(sim, input->peer) &&
            message_class_of(input->message->type) == CLASS_COMMAND);
}

struct character *request_own_character(struct sim *sim, const struct sim_input *input, uint32_t id)
{
    struct character *character = characters_find(&sim->characters, id);
    // A character whose owner has gone is about to be removed.
    bool exists = character && (character->is_ghost || character->owner != SIM_NOBODY);
    if (exists && may_command(sim, input, character)) {
        if (!character->is_ghost) {
            return character;
        }
        refuse_request(sim, input, REFUSAL_UNAVAILABLE, "another server holds character %u", id);
    } else if (exists && request_may_see(sim, input->peer, character)) {
        refuse_request(sim, input, REFUSAL_FORBIDDEN, "character %u is someone else's", id);
    } else {
        // A character that the peer cannot see is not told from one that does not exist.
        refuse_request(sim, input, REFUSAL_NOT_FOUND, "there is no character %u", id);
    }
    return NULL;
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

bool request_speed_is_allowed(const struct sim_rights *rights, int32_t speed_mm_s,
                              struct error *error)
{
    return speed_mm_s <= rights->top_speed_mm_s ||
           error_set(error, "this connection's top speed is %.10g m/s, not %.10g",
                     rights->top_speed_mm_s / 1000.0, speed_mm_s / 1000.0);
}

bool request_check_speed(const struct sim *sim, const struct sim_input *input, int32_t speed_mm_s)
{
    struct error error;
    return request_speed_is_allowed(&sim->peers.items[input->peer].rights, speed_mm_s, &error) ||
           refuse_request(sim, input, REFUSAL_FORBIDDEN, "%s", error.text);
}

bool request_explain_lack(const struct sim_rights *rights, const char *right, const char *action,
                          struct error *error)
{
    return rights->edits_only
               ? error_set(error, "only a host may %s", action)
               : error_set(error, "a host needs the right \"%s\" to %s", right, action);
}

bool request_refuse_for_lack(const struct sim *sim, const struct sim_input *input,
                             const char *right, const char *action)
{
    struct error error;
    request_explain_lack(&sim->peers.items[input->peer].rights, right, action, &error);
    return refuse_request(sim, input, REFUSAL_FORBIDDEN, "%s", error.text);
}
