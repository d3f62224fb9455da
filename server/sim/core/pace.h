// How fast a character goes on each leg of its way. That is its own speed under any limit, unless
// the leg is on an edge that has a speed.
#pragma once

#include "sim/core/characters.h"

struct pace {
    const struct nav *nav;
    // The speed on the ground, and on edges with no speed of their own.
    int32_t speed_mm_s;
    // No edge is taken faster than this, but for a jump or a drop.
    int32_t limit_mm_s;
};

// A rooted character gets a speed of 1, since every path needs a speed.
struct pace pace_of(const struct nav *nav, const struct character *character);

// Both accept NAV_NO_LINK.
enum leg_kind pace_kind(const struct pace *pace, uint32_t link);
int32_t pace_on_link(const struct pace *pace, uint32_t link);

static inline bool pace_is_airborne(const struct pace *pace, uint32_t link)
{
    return leg_kind_is_airborne(pace_kind(pace, link));
}

// Is a leg on that link just like one on the ground?
static inline bool pace_is_usual(const struct pace *pace, uint32_t link)
{
    return pace_kind(pace, link) == LEG_WALK && pace_on_link(pace, link) == pace->speed_mm_s;
}

enum {
    // This is a share of 1.
    PACE_WHOLE = 1 << 14,
};

// Times each leg of a route by its link, and otherwise by the route's own speed. Unless `shares` is
// NULL, it gives for each point the share of that speed at which the character arrives there.
// Such a route is not one path, so it must go through a trajectory before it is sent.
void pace_time_route(struct pace pace, struct path *route, const int32_t *shares);
