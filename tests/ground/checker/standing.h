// Decides whether an upright cylinder can stand at one spot of a level.
//
// It can if a floor within the slope supports it, the ground within its radius goes on with no step
// over the climb and no crack over 10 cm, nothing lies between the climb and the height above that
// ground, and it is not inside a solid. A steep face counts as ground where it is the side of a
// bump that is no higher than a step.
#pragma once

#include "section.h"

enum verdict {
    VERDICT_STANDS,
    VERDICT_NO_GROUND,
    VERDICT_TOO_STEEP,
    VERDICT_NO_ROOM,
    VERDICT_IN_SOLID,
    VERDICT_WRONG_HEIGHT,
};

extern const char *const VERDICT_NAMES[];

// Set the first two members, and zero the rest, which are working space.
struct judge {
    struct level *level;
    struct limits limits;
    // A closed shell of double-sided faces may be a block or a room. This takes it for a block.
    bool fills_double_sided;
    triangle_list near;
    triangle_list around_gap;
    struct section spoke;
    struct section across_gap;
    // The ground under the cylinder lies between these heights.
    double low_y;
    double high_y;
};

void judge_finish(struct judge *judge);

// The spot's height must be that of the ground, within the slack.
enum verdict judge_spot(struct judge *judge, struct spot at, double radius_mm);

// Does a floor lie above the spot, by more than the slack and at most a step?
bool judge_is_covered(struct judge *judge, struct spot at);
