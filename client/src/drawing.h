// Turns exact motion into something pleasant to look at. Nothing here feeds back into the game.
//
// Whatever is drawn stands at its true position plus an offset. When news moves the true position,
// the offset takes up the difference and then fades. The heading comes from the path alone, so a
// correction never turns anyone round.
#pragma once

#include "client/src/timeline.h"

#include <cglm/types.h>

// In metres. Floats hold only offsets and directions: 500 km out, they would be 3 cm apart.
struct pose {
    double position[3];
    double velocity[3];
    // About +Y, from 0 up to 360: 0 faces +Z, and 90 faces +X.
    double yaw_degrees;
};

// The server's time that is drawn, and the local time at which it is.
struct frame {
    int64_t server_us;
    int64_t local_us;
};

// All zeros has not been drawn yet, and starts with no blend.
struct drawing {
    bool started;
    struct frame frame;
    vec3 offset;
    // In radians: as drawn, and where it is turning to.
    float yaw;
    float wanted_yaw;
};

// Brings a character's drawing up to a frame. The timeline is not empty.
struct pose drawing_of_character(struct drawing *drawing, const timeline *paths,
                                 struct frame frame);

// The same for an object. `track` is its patrol, or a path of its one position.
struct pose drawing_of_object(struct drawing *drawing, const struct motion *track, int32_t yaw_mdeg,
                              struct frame frame);

// Hides a change: both poses are for one frame, before it and after. A long way is not blended.
void drawing_absorb(struct drawing *drawing, const struct pose *before, const struct pose *after);

// Ends any blend of the position.
void drawing_snap(struct drawing *drawing);
