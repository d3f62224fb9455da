// Steering: a straight way along a heading, which slides along whatever it meets, and takes the
// authored edges that lead that way.
//
// The server steers on its planner, and a client that predicts steers on the tiles that it has been
// sent. Both call this function, so on the same ground they agree to a few millimetres.
#pragma once

#include "shared/motion/steering_ground.h"

enum {
    // This is a share of 1.
    STEERING_WHOLE = 1 << 14,
    // A shorter move is no move, and a start may be moved this far to free it.
    STEERING_TOUCH_MM = 10,
    // No point of a way depends on ground that lies more than this much farther on.
    STEERING_LOOK_AHEAD_MM = 4000,
};

struct steering_request {
    struct point3 from;
    // The heading may have any length but 0.
    struct point2 heading;
    // The speed on open ground. The way lasts a few seconds at that speed.
    int32_t speed_mm_s;
    // The way ends sooner if it has got this long.
    int64_t length_limit_mm;
};

// All zeros is an empty way. Reuse one, and steering stops allocating.
struct steered_way {
    // The first point is the start.
    point3_array points;
    // For each point, the link on which the character arrives there, and the share of its speed.
    ARRAY(uint32_t) links;
    ARRAY(int32_t) shares;
    // How many casts it took to find the way.
    int64_t cast_count;
};

// Replaces the way. Returns false if the character comes to a stop at its end.
bool steering_find_way(const struct steering_ground *ground, struct steering_request request,
                       struct steered_way *way);

// Both extend a way that has its start. The first takes a clear leg on the ground.
void steered_way_walk(struct steered_way *way, const struct steering_ground *ground,
                      struct point3 to, int32_t share);
void steered_way_add(struct steered_way *way, struct point3 to, uint32_t link);

// Empties the way, and gives it a start.
void steered_way_begin(struct steered_way *way, struct point3 from);
void steered_way_finish(struct steered_way *way);
