// Finds when a character on a path first touches a mover: an object, a patrol or another
// character.
//
// A client reports what this finds, and the server checks it with the same function.
//
// A contact is the character's centre being strictly inside the object's outline, grown by the
// radius less CONTACT_SLACK_MM, at a height that the object blocks. The slack lets a planned path
// graze the outline that it was planned round, and start or end a few millimetres inside it.
#pragma once

#include "shared/geometry/outline.h"
#include "shared/motion/motion.h"

#define CONTACT_NEVER INT64_MAX

enum {
    CONTACT_SLACK_MM = 4
};

struct contact_agent {
    // The path must not be empty. The character waits at its first point before the start, and at
    // its last point after the end.
    const struct motion *path;
    int32_t radius_mm;
    int32_t headroom_mm;
};

// A mover is a shape that stands still, loops round a patrol or follows a path.
struct mover {
    // With a motion, `at` is ignored.
    struct obstacle obstacle;
    // NULL or empty for a shape that stands still.
    const struct motion *motion;
};

// Returns the mover's obstacle where it stands at a time.
struct obstacle mover_obstacle_at(const struct mover *mover, int64_t time_ms);

// The millisecond in which the first contact from `from_ms` to `until_ms` falls, or CONTACT_NEVER.
// A character that is inside already gives `from_ms`. Motion is continuous here, so nothing slips
// through a thin object between two milliseconds.
//
// `until_ms` may be CONTACT_NEVER. The cost grows with the path's legs in that time, and with the
// legs that a patrol covers while the character walks near its loop, so give patrols a horizon.
// `scratch` is working space: reuse one, and the test stops allocating.
int64_t contact_first_ms(struct outline *scratch, const struct contact_agent *agent,
                         const struct mover *mover, int64_t from_ms, int64_t until_ms);
