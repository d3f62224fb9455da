// Turns a route into an itinerary that meets no other character and no patrol.
//
// The cheapest way that works is taken: the route itself, a few swerves, a weave through open
// ground, or a queue where the way is narrow. Failing all, the character gets as near as it can
// safely wait.
#pragma once

#include "sim/movement/yielding.h"

enum {
    TRAVEL_LONGEST_WAIT_MS = 60 * 1000,
};

struct travel_request {
    const struct path *route;
    // The character has just been given a new goal or speed.
    bool is_redirected;
    // If not 0, a patrol is in the way, and the itinerary must pass all those on so much of the
    // route.
    int64_t patrol_span_ms;
    // The rest is only for passing patrols. This is for all the waits together.
    int64_t longest_wait_ms;
    // The character may leave the route, and not only wait on it.
    bool may_weave;
    // The route's end is no place to go to, unless no patrol ever comes there.
    bool is_detour;
};

enum travel_result {
    // The character can get no nearer than the itinerary leads, which may be empty.
    TRAVEL_HELD,
    // The itinerary leads to the horizon at least.
    TRAVEL_CLEAR,
    // Nothing was searched for, because those in front should go first, or there is no time now.
    TRAVEL_DEFERS,
    TRAVEL_BUSY,
};

struct travel {
    enum travel_result result;
    struct itinerary itinerary;
    // The itinerary is the route itself, with no wait or swerve.
    bool is_plain;
    // Where the route ends, although the itinerary may end beside that.
    struct point3 goal;
    // How much nearer to the goal the itinerary's stand is than the character's present one.
    int64_t gain_mm;
    // The character loses time at the narrow place that lies here, or else this is empty.
    struct bounds queue;
    // These block the narrow place, and will stay there.
    index_array plugs;
};

// It may ask others to step aside, but changes nothing of the character itself.
struct travel travel_find(struct sim *sim, const struct character *character,
                          struct travel_request request);
void travel_finish(struct travel *travel);
