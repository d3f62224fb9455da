// Checks a request against the rights of the peer that sends it.
#include "sim/core/events.h"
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

bool request_check_speed(const struct sim *sim, const struct sim_input *input, int32_t speed_mm_s)
{
    int32_t top_mm_s = sim->peers.items[input->peer].rights.top_speed_mm_s;
    return speed_mm_s <= top_mm_s ||
           refuse_request(sim, input, REFUSAL_FORBIDDEN,
                          "this connection's top speed is %.10g m/s, not %.10g", top_mm_s / 1000.0,
                          speed_mm_s / 1000.0);
}
