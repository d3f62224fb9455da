// Sends a character along a route as patrols and other characters allow, and decides when it plans
// next.
#pragma once

#include "sim/movement/broadcast.h"

void setting_out(struct sim *sim, struct character *character, struct route *route,
                 struct departure departure);

// Has the character stand, or step aside if a patrol is coming.
void setting_out_stand_safely(struct sim *sim, struct character *character, enum path_reason reason,
                              struct departure *departure);
