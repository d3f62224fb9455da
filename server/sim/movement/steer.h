// Steering: a straight way along a heading, which slides along whatever it meets, and takes the
// authored edges that lead that way.
#pragma once

#include "sim/movement/planning.h"

// Sets `path` to the next few seconds of the way. It is partial if the character comes to a stop.
void steer_path(const struct planning *planning, const struct character *character,
                struct point3 from, int64_t start_ms, struct path *path);
