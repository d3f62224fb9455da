// What a peer was let in as.
#pragma once

#include "sim/sim.h"

struct pass {
    enum role role;
    // The fields that pass_rights works out are left at 0 here.
    struct sim_rights rights;
    bool sees_all;
    // The peer may look round any point. This is never set for a player.
    bool spectates;
};

bool pass_equal(const struct pass *one, const struct pass *other);

// The rights of the peer in the simulation of a server with that view range. Each server works them
// out for itself, so they also hold for a session that another node or an earlier release began.
struct sim_rights pass_rights(const struct pass *pass, int32_t view_range_mm);

// Does it see everything, unless it asks for less?
static inline bool pass_oversees(const struct pass *pass)
{
    return pass->sees_all && pass->role != ROLE_PLAYER;
}
