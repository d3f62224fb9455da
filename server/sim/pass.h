// What a peer was let in as.
#pragma once

#include "sim/sim.h"

struct pass {
    enum role role;
    struct sim_rights rights;
    bool sees_all;
};

bool pass_equal(const struct pass *one, const struct pass *other);

// Does it see everything, unless it asks for less?
static inline bool pass_oversees(const struct pass *pass)
{
    return pass->sees_all && pass->role != ROLE_PLAYER;
}
