#include "sim/pass.h"

#include <string.h>

bool pass_equal(const struct pass *one, const struct pass *other)
{
    const struct sim_rights *ones = &one->rights;
    const struct sim_rights *others = &other->rights;
    return one->role == other->role && one->sees_all == other->sees_all &&
           ones->character_limit == others->character_limit &&
           ones->top_speed_mm_s == others->top_speed_mm_s && ones->place == others->place &&
           ones->edit == others->edit && ones->radius_mm == others->radius_mm &&
           ones->range_mm == others->range_mm &&
           ones->at_least_default_radius == others->at_least_default_radius &&
           strcmp(ones->identity, others->identity) == 0;
}
