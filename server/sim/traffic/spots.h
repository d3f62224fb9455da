// Who stands at a place, and whether they will stay.
#pragma once

#include "sim/traffic/lattice.h"

// Will the holder of a stand stay there, unless it is asked aside?
bool spots_is_staying(const struct character *holder);

// Returns the one with the lowest id among those that pass a test and stand within a gap of a
// point.
const struct character *spots_find_standing(struct traveller *traveller, struct point3 at,
                                            int32_t spare_mm,
                                            bool (*counts)(const struct character *holder));

// Is someone going to stay where the traveller would stand? One that is only passing does not
// count.
bool spots_is_taken(struct traveller *traveller, struct point3 at);

// Will the holder of a stand stay there, and not step aside for anyone?
bool spots_is_firm(const struct character *holder);

// Is anyone's stand there, who cannot be asked to step aside?
bool spots_is_held(struct traveller *traveller, struct point3 at, struct asking asking);
