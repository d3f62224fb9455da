#include "sim/hosting/grant.h"

#include <string.h>

bool grant_equal(const struct grant *one, const struct grant *other)
{
    const struct sim_rights *ones = &one->rights;
    const struct sim_rights *others = &other->rights;
    return one->role == other->role && one->sees_all == other->sees_all &&
           one->spectates == other->spectates && ones->character_limit == others->character_limit &&
           ones->top_speed_mm_s == others->top_speed_mm_s && ones->place == others->place &&
           ones->edit == others->edit && ones->radius_mm == others->radius_mm &&
           strcmp(ones->identity, others->identity) == 0;
}

struct sim_rights grant_rights(const struct grant *grant, int32_t view_range_mm)
{
    struct sim_rights rights = grant->rights;
    rights.range_mm = grant->sees_all || grant->spectates ? 0 : view_range_mm;
    // A development server allows a local player many characters, and such a player is not plain.
    bool is_plain_player = grant->role == ROLE_PLAYER && rights.character_limit == 1;
    rights.at_least_default_radius = is_plain_player && rights.radius_mm == 0;
    return rights;
}
