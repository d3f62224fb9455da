#include "sim/pass.h"

#include <string.h>

bool pass_equal(const struct pass *one, const struct pass *other)
{
    const struct sim_rights *ones = &one->rights;
    const struct sim_rights *others = &other->rights;
    return one->role == other->role && one->sees_all == other->sees_all &&
           one->spectates == other->spectates && ones->character_limit == others->character_limit &&
           ones->top_speed_mm_s == others->top_speed_mm_s && ones->place == others->place &&
           ones->edit == others->edit && ones->radius_mm == others->radius_mm &&
           strcmp(ones->identity, others->identity) == 0;
}

struct sim_rights pass_rights(const struct pass *pass, int32_t view_range_mm)
{
    struct sim_rights rights = pass->rights;
    rights.range_mm = pass->sees_all || pass->spectates ? 0 : view_range_mm;
    // The client of a development server has a host's many characters, whatever its role.
    bool is_plain_player = pass->role == ROLE_PLAYER && rights.character_limit == 1;
    rights.at_least_default_radius = is_plain_player && rights.radius_mm == 0;
    return rights;
}
