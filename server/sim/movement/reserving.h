// Keeps solid characters' reservations from touching, so that their bodies never do.
//
// A planned way is tested before it is reserved. A stop, a push or a ghost's path cannot be, so
// whoever would run into one has a conflict, and must act before it: by a new plan if there is
// time, and else by stopping short, which may in turn give others a conflict. Speed changes at
// once, so stopping is always possible, and conflicts only ever bring stops forward, so they come
// to an end.
#pragma once

#include "sim/core/context.h"

// Reserves the character's paths up to a time, which may be NEVER_MS for all of them. One that is
// not solid, or is pinned, gives up what it held instead.
void reserving_commit(struct sim *sim, struct character *character, int64_t until_ms);

// For a character whose paths nobody here has tested. Its timer does that at once, and also looks
// whether it stands in someone.
void reserving_adopt(struct sim *sim, struct character *character);

// For a character that is about to leave, or has just had a new command. Those who wait for it to
// move, or queue behind it, try again.
void reserving_abandon(struct sim *sim, struct character *character);

// Wakes those who sleep because the character plugs their way.
void reserving_wake_sleepers(struct sim *sim, struct character *character);

// The character may follow its paths until this time, which is NEVER_MS if they are all reserved.
int64_t reserving_limit_ms(const struct character *character);

// Does what has fallen due: looks into a conflict, or reserves more of the paths that peers have
// already. Returns true if the character needs a new plan.
bool reserving_review(struct sim *sim, struct character *character);
// Has the character come to the point at which it must get a new plan or stop?
bool reserving_is_due(const struct sim *sim, const struct character *character);

// Returns true if it is time to look whether the character stands in someone, and it does.
bool reserving_finds_overlap(struct sim *sim, struct character *character);

// Nobody tells how far a ghost has reserved, so it holds the next few seconds of its paths. Call
// the first when those change, and the second on its timer.
void reserving_note_ghost(struct sim *sim, struct character *ghost);
void reserving_review_ghost(struct sim *sim, struct character *ghost);

// Files what the character's fields say that it holds, and changes none of them.
void reserving_restore(struct sim *sim, struct character *character);
