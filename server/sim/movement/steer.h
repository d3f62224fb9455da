// Steering: a straight way along a heading, which slides along whatever it meets, and takes the
// authored edges that lead that way.
#pragma once

#include "sim/movement/route.h"

// The next few seconds of the way. It is partial if the character comes to a stop.
void steer_walk(struct sim *sim, const struct character *character, struct start start,
                struct walk *walk);
