// Who goes first: when a whole crowd gets an order, and among those who chase or patrol.
#pragma once

#include "sim/traffic/lattice.h"

// Should those in front plan first? A crowd's orders come one by one, and in no useful order.
bool precedence_lets_front_go(struct traveller *traveller, const trajectory *route);

// Would the character, which has only just had its order, turn back to walk round a whole crowd?
bool precedence_goes_round_too_soon(const struct traveller *traveller, const trajectory *route,
                                    const struct finding *finding);

// May a stride of the traveller's ignore that reservation, and leave its holder to plan again? That
// holds only where the holder would soon have planned again anyway.
bool precedence_outranks(const struct traveller *traveller, const struct stride *stride,
                         const struct reservation *other);
