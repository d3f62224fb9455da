// Getting past the characters of other nodes. No message asks a ghost aside, so each node reads
// what a ghost wants from its paths.
#pragma once

#include "sim/movement/yielding.h"

// A character that is held up beside a waiting ghost with a lower id gets out of its way unasked.
// Returns true if it does.
bool ghost_yielding_back_off(struct sim *sim, struct character *character,
                             const struct path *route);

// A character at rest whose route an idle ghost plugs walks right up to it and waits there, which
// asks it aside. Returns true if it does.
bool ghost_yielding_close_up(struct sim *sim, struct character *character, const struct path *route,
                             const index_array *plugs);

// Has an idle character step aside if the ghost has closed up to it. Call it on the ghost's timer.
void ghost_yielding_answer(struct sim *sim, struct character *ghost);
