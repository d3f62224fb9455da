#include "sim/hosting/grant.h"

#include <string.h>

static bool preset_equal(const struct character_preset *one, const struct character_preset *other)
{
    return one->has_keys == other->has_keys && one->has_layer == other->has_layer &&
           one->filter.keys == other->filter.keys && one->filter.layer == other->filter.layer &&
           one->has_data == other->has_data &&
           bytes_equal(character_preset_data(one), character_preset_data(other));
}

bool grant_has_same_identity(const struct grant *one, const struct grant *other)
{
    return one->rights.is_persistent == other->rights.is_persistent &&
           strcmp(one->rights.identity, other->rights.identity) == 0;
}

bool grant_equal(const struct grant *one, const struct grant *other)
{
    const struct sim_rights *ones = &one->rights;
    const struct sim_rights *others = &other->rights;
    return one->role == other->role && one->sees_all == other->sees_all &&
           one->spectates == other->spectates && ones->character_limit == others->character_limit &&
           ones->top_speed_mm_s == others->top_speed_mm_s && ones->place == others->place &&
           ones->edit == others->edit && ones->radius_mm == others->radius_mm &&
           grant_has_same_identity(one, other) && preset_equal(&ones->preset, &others->preset);
}

struct sim_rights grant_rights(const struct grant *grant, int32_t view_range_mm)
{
    struct sim_rights rights = grant->rights;
    rights.range_mm = grant->sees_all || grant->spectates ? 0 : view_range_mm;
    // A development server allows a local player many characters, and such a player is not plain.
    bool is_plain_player = grant->role == ROLE_PLAYER && rights.character_limit <= SIM_SQUAD_LIMIT;
    rights.at_least_default_radius = is_plain_player && rights.radius_mm == 0;
    rights.edits_only = grant->role != ROLE_HOST;
    return rights;
}
