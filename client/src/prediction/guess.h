// Guesses the way that the server will give a character for a `steer` or a `move`.
#pragma once

#include "client/src/prediction/near_ground.h"
#include "shared/motion/steering.h"

struct guess_request {
    // A `steer` has a heading, and a `move` has none.
    struct point2 heading;
    struct point3 goal;
    struct point3 from;
    // The speed on the ground, and the limit on any link that is not a jump or a drop.
    int32_t speed_mm_s;
    int32_t limit_mm_s;
    // The way must last this long, if the ground is known that far.
    int64_t duration_ms;
    // The most casts that a search for a route may make.
    int32_t cast_limit;
};

// A leg of a way, by its end.
struct guessed_leg {
    struct point3 to;
    int32_t speed_mm_s;
    enum leg_kind kind;
};

// All zeros is an empty one.
struct guessed_way {
    struct point3 from;
    ARRAY(struct guessed_leg) legs;
};

// All zeros is empty working space.
struct guess_scratch {
    struct steered_way way;
    point3_array bends;
};

// How far round a character of that speed the ground must be known.
int32_t guess_reach_mm(int32_t speed_mm_s);

// Replaces the way. Returns false if too little is known to make a guess.
bool guess_way(struct near_ground *ground, struct guess_scratch *scratch,
               const struct guess_request *request, struct guessed_way *way);

void guess_scratch_finish(struct guess_scratch *scratch);
