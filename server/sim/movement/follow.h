// Following: keeping a distance from another character, with few replans.
//
// The target's path is known, so a follower aims for where the target will be a few seconds on, and
// picks the speed that gets it there at that time. It plans again only as that time comes, or when
// the target's path changes.
#pragma once

#include "sim/core/context.h"

void follow_begin(const struct sim *sim, struct character *character, struct character *target,
                  int32_t distance_mm);
// Does nothing unless the character follows.
void follow_end(struct sim *sim, struct character *character);

// May the character's owner begin to follow that one?
bool follow_is_allowed(const struct sim *sim, const struct character *character,
                       const struct character *target);
// Does the character follow one that has left its owner's view?
bool follow_is_lost(const struct sim *sim, const struct character *character);
// The earliest time at which that may be so, or NEVER_MS.
int64_t follow_review_ms(const struct sim *sim, const struct character *character);

// Sets the follower's goal for a plan that starts at `start_ms`.
void follow_aim(struct sim *sim, struct character *character, int64_t start_ms);

// Ends a path to the goal at the follower's distance, and times it to the target.
void follow_fit(const struct character *character, struct path *path);

// When the follower should plan next, or NEVER_MS if the target stays at its goal.
int64_t follow_retry_ms(const struct sim *sim, const struct character *character);

// Has the followers of a character whose path has changed plan again soon.
void follow_notify(struct sim *sim, const struct character *target);
