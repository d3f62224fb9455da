// Time is cut wherever the character or the object turns a corner. Within such a span both move in
// straight lines, so as seen from the object the character does too. Each edge of a convex piece,
// and the object's top and bottom, then admit an interval of time: a contact is where all overlap.
#include "shared/motion/contact.h"

enum {
    UM_PER_MM = 1000
};

// Micrometres keep the rounding of positions far below the slack.
struct contact_point_um {
    int64_t x;
    int64_t y;
    int64_t z;
};

// An interval includes both ends, and is empty if `first_us` is the greater.
struct contact_interval {
    int64_t first_us;
    int64_t last_us;
};

// The character's straight move relative to the object's origin.
struct contact_span {
    struct contact_interval time;
    struct contact_point_um from;
    struct contact_point_um to;
};

struct contact_search {
    const struct contact_agent *agent;
    const struct mover *mover;
    // The grown outline about the origin, built when a span first comes near.
    struct outline *outline;
    bool built;
    struct obstacle centred;
    int32_t margin_mm;
    // The grown object's bounds about its origin, and the bounds of all the ground that it ever
    // covers.
    struct bounds near;
    struct bounds swept_bounds;
};

static int32_t margin_of(int32_t radius_mm)
{
    return (int32_t)max_i64(radius_mm - CONTACT_SLACK_MM, 1);
}

static bool moves(const struct mover *mover)
{
    return mover->motion && mover->motion->points.count > 0;
}

static int64_t coordinate_um(const struct motion_leg *leg, int32_t from, int32_t to,
                             int64_t time_us)
{
    int64_t start = (int64_t)from * UM_PER_MM;
    if (from == to) {
        return start;
    }
    int128 whole = ((int128)to - from) * UM_PER_MM;
    return start + fixed_divide(whole * (time_us - leg->start_us), leg->end_us - leg->start_us);
}

static struct contact_point_um relative_at(const struct motion_leg *agent_leg,
                                           const struct motion_leg *mover_leg, int64_t time_us)
{
    return (struct contact_point_um){
        coordinate_um(agent_leg, agent_leg->from.x, agent_leg->to.x, time_us) -
            coordinate_um(mover_leg, mover_leg->from.x, mover_leg->to.x, time_us),
        coordinate_um(agent_leg, agent_leg->from.y, agent_leg->to.y, time_us) -
            coordinate_um(mover_leg, mover_leg->from.y, mover_leg->to.y, time_us),
        coordinate_um(agent_leg, agent_leg->from.z, agent_leg->to.z, time_us) -
            coordinate_um(mover_leg, mover_leg->from.z, mover_leg->to.z, time_us),
    };
}

// Narrows `kept` to where a quantity that changes linearly over the span is positive.
static bool keep_positive(const struct contact_span *span, int128 first, int128 last,
                          struct contact_interval *kept)
{
    if (first <= 0 && last <= 0) {
        return false;
    }
    if (first <= 0 || last <= 0) {
        int64_t duration_us = span->time.last_us - span->time.first_us;
        int64_t zero_us = span->time.first_us + (int64_t)(first * duration_us / (first - last));
        if (first <= 0) {
            kept->first_us = max_i64(kept->first_us, zero_us);
        } else {
            kept->last_us = min_i64(kept->last_us, zero_us);
        }
    }
    return kept->first_us <= kept->last_us;
}

static bool keep_between(const struct contact_span *span, int64_t from_um, int64_t to_um,
                         int64_t low_mm, int64_t high_mm, struct contact_interval *kept)
{
    int64_t low_um = low_mm * UM_PER_MM;
    int64_t high_um = high_mm * UM_PER_MM;
    return keep_positive(span, from_um - low_um, to_um - low_um, kept) &&
           keep_positive(span, high_um - from_um, high_um - to_um, kept);
}

static bool keep_in_bounds(const struct contact_span *span, struct bounds bounds,
                           struct contact_interval *kept)
{
    return keep_between(span, span->from.x, span->to.x, bounds.min.x, bounds.max.x, kept) &&
           keep_between(span, span->from.z, span->to.z, bounds.min.z, bounds.max.z, kept);
}

// The result is positive on the left of the edge from `a` to `b`, which is the inside.
static int128 depth(struct point2 a, struct point2 b, struct contact_point_um point)
{
    struct point2 along = point2_sub(b, a);
    return (int128)along.z * (point.x - (int64_t)a.x * UM_PER_MM) -
           (int128)along.x * (point.z - (int64_t)a.z * UM_PER_MM);
}

static bool keep_in_piece(const struct contact_span *span, const struct outline *outline,
                          const struct outline_piece *piece, struct contact_interval *kept)
{
    if (!keep_in_bounds(span, piece->bounds, kept)) {
        return false;
    }
    const struct point2 *points = outline->points.items + piece->first;
    for (size_t i = 0; i < piece->count; i++) {
        struct point2 a = points[i];
        struct point2 b = points[(i + 1) % piece->count];
        if (!keep_positive(span, depth(a, b, span->from), depth(a, b, span->to), kept)) {
            return false;
        }
    }
    return true;
}

static int64_t first_in_span_us(struct contact_search *search, const struct contact_span *span)
{
    struct contact_interval near = span->time;
    if (!keep_between(span, span->from.y, span->to.y, -search->agent->headroom_mm,
                      search->centred.shape->size_mm.y, &near) ||
        !keep_in_bounds(span, search->near, &near)) {
        return CONTACT_NEVER;
    }
    if (!search->built) {
        outline_build(search->outline, &search->centred, search->margin_mm);
        search->built = true;
    }
    int64_t first_us = CONTACT_NEVER;
    for (size_t i = 0; i < search->outline->pieces.count; i++) {
        struct contact_interval inside = near;
        if (keep_in_piece(span, search->outline, &search->outline->pieces.items[i], &inside)) {
            first_us = min_i64(first_us, inside.first_us);
        }
    }
    return first_us;
}

static struct motion_leg mover_leg_at(const struct mover *mover, int64_t time_us)
{
    if (moves(mover)) {
        return motion_leg_at(mover->motion, time_us);
    }
    return (struct motion_leg){mover->obstacle.at, mover->obstacle.at, 0, MOTION_FOREVER_US, 0};
}

// Follows the object through a time in which the character keeps to one leg.
static int64_t first_on_leg_us(struct contact_search *search, const struct motion_leg *agent_leg,
                               struct contact_interval time)
{
    if (!bounds_meet(bounds_of(xz_of(agent_leg->from), xz_of(agent_leg->to)),
                     search->swept_bounds)) {
        return CONTACT_NEVER;
    }
    const struct motion *patrol = search->mover->motion;
    if (point3_equal(agent_leg->from, agent_leg->to) && moves(search->mover) && patrol->loops) {
        // A character that stands clear through a whole lap of a patrol stays clear for ever.
        int64_t lap_start_us = max_i64(time.first_us, patrol->start_ms * US_PER_MS);
        time.last_us = min_i64(time.last_us, lap_start_us + ARRAY_LAST(patrol->offsets_us));
    }
    int64_t first_us = CONTACT_NEVER;
    do {
        struct motion_leg mover_leg = mover_leg_at(search->mover, time.first_us);
        int64_t last_us = min_i64(mover_leg.end_us, time.last_us);
        struct contact_span span = {
            .time = {time.first_us, last_us},
            .from = relative_at(agent_leg, &mover_leg, time.first_us),
            .to = relative_at(agent_leg, &mover_leg, last_us),
        };
        first_us = first_in_span_us(search, &span);
        time.first_us = last_us;
    } while (first_us == CONTACT_NEVER && time.first_us < time.last_us);
    return first_us;
}

static struct contact_search
start_search(struct outline *scratch, const struct contact_agent *agent, const struct mover *mover)
{
    struct contact_search search = {
        .agent = agent,
        .mover = mover,
        .outline = scratch,
        .centred = mover->obstacle,
        .margin_mm = margin_of(agent->radius_mm),
    };
    search.centred.at = (struct point3){0, 0, 0};
    search.near = obstacle_bounds(&search.centred, search.margin_mm);
    struct point2 at = xz_of(mover->obstacle.at);
    struct bounds origins = moves(mover) ? mover->motion->bounds : bounds_of(at, at);
    search.swept_bounds = bounds_swept(search.near, origins);
    return search;
}

struct obstacle mover_obstacle_at(const struct mover *mover, int64_t time_ms)
{
    struct obstacle obstacle = mover->obstacle;
    if (moves(mover)) {
        obstacle.at = motion_position(mover->motion, time_ms);
    }
    return obstacle;
}

int64_t contact_first_ms(struct outline *scratch, const struct contact_agent *agent,
                         const struct mover *mover, int64_t from_ms, int64_t until_ms)
{
    const struct motion *path = agent->path;
    struct contact_search search = start_search(scratch, agent, mover);
    if (!bounds_meet(path->bounds, search.swept_bounds)) {
        return CONTACT_NEVER;
    }
    int64_t time_us = min_i64(from_ms, MOTION_TIME_LIMIT_MS) * US_PER_MS;
    int64_t until_us = min_i64(until_ms, MOTION_TIME_LIMIT_MS) * US_PER_MS;
    while (time_us <= until_us) {
        struct motion_leg agent_leg = motion_leg_at(path, time_us);
        struct contact_interval time = {time_us, min_i64(agent_leg.end_us, until_us)};
        int64_t first_us = first_on_leg_us(&search, &agent_leg, time);
        if (first_us != CONTACT_NEVER) {
            return first_us / US_PER_MS;
        }
        time_us = agent_leg.end_us;
    }
    return CONTACT_NEVER;
}
