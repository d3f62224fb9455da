// A host's `limit`: a cap on a character's speed for a time, under which it keeps its goal.
#pragma once

#include "sim/core/context.h"

// Replaces any earlier limit. A speed of 0 roots the character, and a duration of 0 lifts the
// limit.
void limit_set(struct sim *sim, struct character *character, int32_t speed_mm_s,
               int32_t duration_ms);

// Lifts a limit that has run out.
void limit_review(struct sim *sim, struct character *character);
