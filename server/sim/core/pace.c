#include "sim/core/pace.h"

struct pace pace_of(const struct nav *nav, const struct character *character)
{
    struct speed_limit limit = character->replicated.limit;
    int32_t limit_mm_s = limit.until_ms != 0 ? (int32_t)max_i64(limit.speed_mm_s, 1) : INT32_MAX;
    return (struct pace){nav, (int32_t)min_i64(character->speed_mm_s, limit_mm_s), limit_mm_s};
}

enum leg_kind pace_kind(const struct pace *pace, uint32_t link)
{
    return link == NAV_NO_LINK ? LEG_WALK : nav_link_edge(pace->nav, link)->kind;
}

int32_t pace_on_link(const struct pace *pace, uint32_t link)
{
    const struct world_edge *edge = link == NAV_NO_LINK ? NULL : nav_link_edge(pace->nav, link);
    if (!edge || edge->speed_mm_s == 0) {
        return pace->speed_mm_s;
    }
    return leg_kind_is_airborne(edge->kind) ? edge->speed_mm_s
                                            : (int32_t)min_i64(edge->speed_mm_s, pace->limit_mm_s);
}

void pace_time_route(struct pace pace, struct path *route, const int32_t *shares)
{
    struct motion *motion = &route->motion;
    const struct point3 *points = motion->points.items;
    int64_t gained_us = 0;
    pace.speed_mm_s = motion->speed_mm_s;
    for (size_t i = 1; i < motion->points.count; i++) {
        int64_t speed_mm_s = pace_on_link(&pace, route->links.items[i]);
        speed_mm_s = shares ? max_i64(speed_mm_s * shares[i] / PACE_WHOLE, 1) : speed_mm_s;
        if (speed_mm_s != pace.speed_mm_s) {
            gained_us += motion_leg_duration_us(points[i - 1], points[i], pace.speed_mm_s) -
                         motion_leg_duration_us(points[i - 1], points[i], (int32_t)speed_mm_s);
        }
        motion->offsets_us.items[i] -= gained_us;
    }
}
