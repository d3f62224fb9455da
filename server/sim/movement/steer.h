// Steers a character on the planner's ground, by the rules of shared/motion/steering.h.
#pragma once

#include "sim/movement/planning.h"

// Sets `path` to the next few seconds of the way. It is partial if the character comes to a stop.
void steer_path(const struct planning *planning, const struct character *character,
                struct point3 from, int64_t start_ms, struct path *path);
