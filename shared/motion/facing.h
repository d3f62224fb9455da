// Which way a character faces. The server and every client work that out from the same paths with
// these functions, so they agree. A yaw is in thousandths of a degree, where 0 is +Z and 90,000 is
// +X.
#pragma once

#include "shared/motion/motion.h"

enum {
    // A leg that is shorter than this in plan has no direction, as on a ladder.
    FACING_LEAST_LEG_MM = 10,
};

// Returns a yaw from 0 up to a full turn. No direction gives 0.
int32_t facing_towards(struct point2 direction);

// Does any leg of the path have a direction?
bool facing_has_direction(const struct motion *motion);

// A character faces the path's own yaw once the path is over, and all along one that keeps it or
// has no direction. Otherwise it faces along its leg, or along the last one before that has a
// direction, or else the first one after. With none of those it faces `otherwise_mdeg`.
int32_t facing_on_path(const struct motion *motion, bool has_yaw, bool keeps_yaw, int32_t yaw_mdeg,
                       int64_t time_ms, int32_t otherwise_mdeg);
