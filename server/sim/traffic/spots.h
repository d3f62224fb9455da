// Places among others: where to settle when a goal is taken, where to put a character down, and
// whether a narrow place is plugged.
#pragma once

#include "sim/traffic/horizon.h"
#include "sim/traffic/lattice.h"

// Is someone going to stay where the traveller would stand? One that is only passing does not
// count.
bool spots_is_taken(struct traveller *traveller, struct point3 at);

// Will the holder of a stand stay there, and not step aside for anyone?
bool spots_is_firm(const struct character *holder);

// Is anyone's stand there, who cannot be asked to step aside?
bool spots_is_held(struct traveller *traveller, struct point3 at, struct asking asking);

// If the route's end is taken, and the rim of the group round it is less than `within_us` along the
// route, ends the route at a free place on that rim and returns true. If the traveller goes there
// for good, it leaves room for others to pass between that place and the walls, where it can.
bool spots_settle(struct traveller *traveller, trajectory *route, int64_t within_us,
                  bool is_for_good);

// If someone will be standing at the route's end when the traveller gets there, ends the route a
// few bodies before that, where nobody will.
void spots_pass_short(struct traveller *traveller, trajectory *route);

// Finds the nearest place to `at`, which may be that itself, where the traveller can be put now. It
// lies on a straight walk from there, or with `may_turn` on any walk.
bool spots_find_free(struct traveller *traveller, struct point3 at, bool may_turn,
                     struct point3 *spot);

// Looks along the route up to a time for a narrow place that is filled from wall to wall by those
// who will neither move nor step aside. Returns false if there is none, and else appends their ids.
bool spots_find_plug(struct traveller *traveller, const trajectory *route, struct horizon horizon,
                     index_array *plugs);
