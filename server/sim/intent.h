// What a server may ask about a character's intent, without changing it.
#pragma once

#include "sim/state.h"

// False for an unknown id, and for a character that another simulation holds.
static inline bool sim_is_steering(const struct sim *sim, uint32_t id)
{
    const struct character *character = roster_find(&sim->roster, id);
    return character && !character->shown && character->intent == INTENT_STEER;
}
