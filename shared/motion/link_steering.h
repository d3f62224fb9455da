// Steers a character along links by a heading alone. Each heading here is 1 m to 1 km long.
#pragma once

#include "shared/motion/steering_ground.h"

enum link_step_kind {
    // The character is on the ground, and no link there suits its heading.
    LINK_STEP_NONE,
    LINK_STEP_ONWARD,
    // It is on a link, and can go no farther.
    LINK_STEP_STUCK,
};

struct link_step {
    enum link_step_kind kind;
    struct point3 to;
    // The link's number, or GROUND_NO_LINK.
    uint32_t link;
};

// The next straight leg, of about `length_mm` at most, along the open link at `from` that is best
// aligned with a heading, or down from a link's end to the ground. A leg along a jump, a drop or an
// upright link goes to that link's end, whatever `length_mm` is.
struct link_step link_steering_next(const struct steering_ground *ground, struct point3 from,
                                    struct point2 heading, int64_t length_mm);

// A clear, straight leg on the ground, and the heading that the character on it wants to follow.
struct link_approach {
    struct point3 from;
    struct point3 to;
    struct point2 heading;
    bool ends_at_wall;
};

// Where to leave a leg, and the place near it from which link_steering_next leads on.
struct link_entry {
    struct point3 turn_off;
    struct point3 entrance;
};

// Finds the first entry from a leg, if there is one.
bool link_steering_find_entry(const struct steering_ground *ground,
                              const struct link_approach *approach, struct link_entry *entry);

// The point of a link that is nearest in plan, or for an upright one in 3D.
struct point3 ground_link_foot(const struct ground_link *link, struct point3 point);
