// Who follows whom, and when a follower must plan again. chase.h says where it goes.
#pragma once

#include "sim/core/context.h"

enum {
    // A follower that is on its way plans for its target's new paths no more often than this.
    FOLLOW_INTERVAL_MS = 400,
};

void follow_begin(struct sim *sim, struct character *character, struct character *target,
                  int32_t distance_mm);
// Does nothing unless the character follows.
void follow_end(struct sim *sim, struct character *character);

// May the character follow or face that one? It must be in its layer and its owner's view.
bool follow_is_allowed(const struct sim *sim, const struct character *character,
                       const struct character *target);
// Does the character follow one that has left its layer or its owner's view?
bool follow_is_lost(const struct sim *sim, const struct character *character);
// The earliest time at which that may be so, or NEVER_MS.
int64_t follow_review_ms(const struct sim *sim, const struct character *character);

// Has the followers of a character whose path has changed plan again soon.
void follow_notify(struct sim *sim, const struct character *target);
