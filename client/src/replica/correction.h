// Draws a predicted character. It is on its paths exactly, until the server's answer moves those.
// It is then brought back to them at little more than its own speed, and round any wall between.
// If it is behind at a knockback, a jump, a drop or a climb, it follows the paths late instead.
#pragma once

#include "client/src/prediction/near_ground.h"
#include "client/src/replica/smoothing.h"

enum {
    // The paths are followed at most this late, so they are needed from this long ago.
    CORRECTION_LAG_LIMIT_MS = 1000
};

// All zeros is the state before the first draw.
struct correction {
    struct pose_smoothing smoothing;
    // Where the character was last drawn, in metres.
    double position[3];
    // How late the paths are followed, and the time before which they are not followed again.
    int64_t lag_us;
    int64_t passed_us;
    point3_array bends;
};

struct correction_frame {
    const struct replica_path_queue *paths;
    struct render_time time;
    int32_t yaw_mdeg;
    int32_t speed_mm_s;
    // The character has been teleported since the last frame.
    bool jumps;
    // Gives the ground with the objects on it. Most frames have no need of that.
    struct near_ground *(*ground)(void *context);
    void *context;
};

struct smoothed_pose correction_draw(struct correction *correction,
                                     const struct correction_frame *frame);
