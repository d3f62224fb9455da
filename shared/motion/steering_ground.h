// The ground as steering sees it. The server's planner implements this, and so do the tiles of a
// client that predicts.
#pragma once

#include "shared/geometry/ground_tile.h"

enum {
    // A point this near to a link stands on it.
    STEERING_LINK_EPSILON_MM = 20,
};

enum steering_hit_kind {
    STEERING_HIT_NOTHING,
    STEERING_HIT_WALL,
    STEERING_HIT_OBJECT,
    // The start is no place to stand.
    STEERING_HIT_NO_START,
};

struct steering_hit {
    enum steering_hit_kind kind;
    // The last point that the character gets to.
    struct point3 at;
    // The direction of the edge that was hit, at any length, with free ground on its left.
    struct point2 along;
};

struct steering_spot {
    struct point3 at;
    bool is_on_ground;
    // Off the ground, the number of the link that the character is on.
    uint32_t link;
};

// The links near a line, near a point of it, and near the node beyond that. All zeros is empty.
struct steering_scratch {
    ground_link_array along;
    ground_link_array here;
    ground_link_array beyond;
};

struct steering_ground {
    // Finds where a character at a point stands. Returns false if it can stand nowhere.
    bool (*locate)(void *context, struct point3 from, struct steering_spot *spot);
    // Walks straight towards a point, on the floor that `from` is on.
    struct steering_hit (*cast)(void *context, struct point3 from, struct point2 to);
    // Goes straight in 3D, whatever the ground does, and stops at the first object.
    struct steering_hit (*cast_through_air)(void *context, struct point3 from, struct point3 to);
    bool (*is_in_object)(void *context, struct point3 point);
    // Appends the waypoints after `from` that make a clear leg follow the ground. The last is `to`,
    // at its true height.
    void (*follow)(void *context, struct point3 from, struct point3 to, point3_array *points);
    // Replaces `links` with at least those that come within `reach_mm` of a segment in plan.
    void (*find_links)(void *context, struct point2 from, struct point2 to, int64_t reach_mm,
                       ground_link_array *links);
    void *context;
    struct steering_scratch *scratch;
    int32_t radius_mm;
    // No walk on the ground changes height.
    bool is_flat;
    bool has_links;
};

static inline void steering_scratch_finish(struct steering_scratch *scratch)
{
    ARRAY_FREE(scratch->along);
    ARRAY_FREE(scratch->here);
    ARRAY_FREE(scratch->beyond);
}
