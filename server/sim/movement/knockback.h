// A host's `push`: a straight slide along the ground, in which a character keeps its facing.
//
// It ends at the first wall, object, ledge or solid character. Commands that come meanwhile take
// effect after it, so nobody can walk out of one.
#pragma once

#include "sim/core/context.h"

enum {
    KNOCKBACK_LIMIT_MM = 200 * 1000,
};

// The character goes on to its goal afterwards. One that is pinned does not move.
void knockback_begin(struct sim *sim, struct character *character, struct point2 by,
                     int32_t duration_ms);
