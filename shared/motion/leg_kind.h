// How a character gets along a leg of its way, which tells a client how to animate it.
#pragma once

#include <stdbool.h>

// These numbers are stored, and are those on the wire.
enum leg_kind {
    LEG_WALK = 0,
    LEG_JUMP = 1,
    LEG_DROP = 2,
    LEG_CLIMB = 3,
};

// The names that world files and JSON output use, in the order of the numbers.
#define LEG_KIND_NAMES "walk", "jump", "drop", "climb"

// A character is in the air on such a leg, so it finishes the leg once it has begun it.
static inline bool leg_kind_is_airborne(enum leg_kind kind)
{
    return kind == LEG_JUMP || kind == LEG_DROP;
}
