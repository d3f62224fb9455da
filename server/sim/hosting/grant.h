// What a peer was let in as.
#pragma once

#include "sim/sim.h"

struct grant {
    enum role role;
    // The fields that grant_rights works out are left at 0 here.
    struct sim_rights rights;
    bool sees_all;
    // The peer may look round any point. This is never set for a player.
    bool spectates;
};

bool grant_equal(const struct grant *one, const struct grant *other);

// The rights of the peer in the simulation of a server with that view range. Each server works them
// out for itself, so they also hold for a session that another node or an earlier release began.
struct sim_rights grant_rights(const struct grant *grant, int32_t view_range_mm);

// Does it see everything, unless it asks for less?
static inline bool grant_oversees(const struct grant *grant)
{
    return grant->sees_all && grant->role != ROLE_PLAYER;
}
