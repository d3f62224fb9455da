// Spreads the followers of one target round it.
//
// Each takes the free place on the ring round the target that is nearest to its own approach. The
// ends of the others' paths are their claims, so nothing more is stored. Once the ring is full,
// solid followers settle round it as any crowd does round a taken goal.
#pragma once

#include "sim/core/context.h"

// `route` is the part of `whole` that leads to the follower's distance from its goal. This changes
// its end if another follower has taken that side, or if it would block the others' way in. Nobody
// runs ahead of a target that moves on.
void surround_take_place(struct sim *sim, const struct character *character, bool target_moves_on,
                         const struct path *whole, struct path *route);
