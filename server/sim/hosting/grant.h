// A grant is the role and the rights that a peer was admitted with.
#pragma once

#include "sim/sim.h"

struct grant {
    enum role role;
    // The fields that grant_rights works out are left at 0 here.
    struct sim_rights rights;
    bool sees_all;
    // The peer may centre its view on any point. This is never set for a player.
    bool spectates;
};

bool grant_equal(const struct grant *one, const struct grant *other);

// A host and a player are never the same, even if their tokens have one `sub`.
bool grant_has_same_identity(const struct grant *one, const struct grant *other);

// Returns the peer's rights in the simulation of a server with that view range. Each server derives
// them itself, so they also hold for a session that another node or an earlier release began.
struct sim_rights grant_rights(const struct grant *grant, int32_t view_range_mm);

// Returns true if the peer may command any character, and hears of all of them.
static inline bool grant_is_hosts(const struct grant *grant)
{
    return grant->role == ROLE_HOST && grant->rights.edit;
}

// Returns true if the peer's view starts as the whole world.
static inline bool grant_oversees(const struct grant *grant)
{
    return grant->sees_all && grant->role != ROLE_PLAYER;
}
