#include "sim/core/stride.h"

enum {
    FLIGHT_BODY_LIMIT = 128,
    // A short distance is scaled up by this before its root is taken, so that it rounds well.
    ROOT_SCALE = 256,
};

static struct point3 leg_position(struct timed_point from, struct timed_point to, int64_t time_us)
{
    if (time_us == from.time_us || time_us == to.time_us) {
        return time_us == from.time_us ? from.at : to.at;
    }
    return point3_between(from.at, to.at, time_us - from.time_us, to.time_us - from.time_us);
}

static int64_t velocity_of(int32_t from_mm, int32_t to_mm, int64_t duration_us)
{
    int64_t one = (int64_t)1 << STRIDE_VELOCITY_BITS;
    return from_mm == to_mm ? 0 : ((int64_t)to_mm - from_mm) * one / duration_us;
}

struct stride stride_of_leg(struct timed_point from, struct timed_point to, int64_t start_us,
                            int64_t end_us, int32_t radius_mm)
{
    if (point3_equal(from.at, to.at)) {
        return stride_standing(from.at, start_us, end_us, radius_mm);
    }
    struct point3 first = leg_position(from, to, start_us);
    struct point3 last = leg_position(from, to, end_us);
    return (struct stride){
        .start_us = start_us,
        .end_us = end_us,
        .velocity_x = velocity_of(first.x, last.x, end_us - start_us),
        .velocity_y = velocity_of(first.y, last.y, end_us - start_us),
        .velocity_z = velocity_of(first.z, last.z, end_us - start_us),
        .from = first,
        .radius_mm = radius_mm,
    };
}

int64_t stride_duration_us(struct timed_point from, struct timed_point to, int64_t longest_mm)
{
    int64_t duration_us = to.time_us - from.time_us;
    int64_t squared = distance3_squared(from.at, to.at);
    if (squared < longest_mm * longest_mm) {
        return duration_us;
    }
    return max_i64(duration_us / (fixed_sqrt(squared) / longest_mm + 1), 0) + 1;
}

// Where one body is as seen from the other, at both ends of a span of time.
struct approach {
    int64_t start_us;
    int64_t end_us;
    struct point3 from;
    struct point3 to;
};

static inline struct point3 offset_at(const struct stride *a, const struct stride *b,
                                      int64_t time_us)
{
    struct point3 first = stride_position(a, time_us);
    struct point3 second = stride_position(b, time_us);
    return (struct point3){first.x - second.x, first.y - second.y, first.z - second.z};
}

static int64_t time_along_us(const struct approach *approach, int64_t part, int64_t whole)
{
    return approach->start_us +
           fixed_divide((int128)(approach->end_us - approach->start_us) * part, whole);
}

// Cuts the approach down to the part in which the heights differ by less than `height_mm`. Returns
// false if there is no such part.
static bool clip_to_height(struct approach *approach, int32_t height_mm)
{
    struct approach whole = *approach;
    if (min_i64(whole.from.y, whole.to.y) >= height_mm ||
        max_i64(whole.from.y, whole.to.y) <= -height_mm) {
        return false;
    }
    int64_t rise_mm = llabs((int64_t)whole.to.y - whole.from.y);
    if (abs(whole.from.y) >= height_mm) {
        int64_t part_mm = abs(whole.from.y) - height_mm;
        approach->from = point3_between(whole.from, whole.to, part_mm, rise_mm);
        approach->start_us = time_along_us(&whole, part_mm, rise_mm);
    }
    if (abs(whole.to.y) >= height_mm) {
        int64_t part_mm = rise_mm - (abs(whole.to.y) - height_mm);
        approach->to = point3_between(whole.from, whole.to, part_mm, rise_mm);
        approach->end_us = time_along_us(&whole, part_mm, rise_mm);
    }
    return true;
}

// Is one body over the other, as on a ladder, and coming down on it?
static bool closes_in_height(const struct approach *approach, int64_t bodies_mm, int32_t height_mm)
{
    struct point2 from = xz_of(approach->from);
    return abs(approach->from.y) > height_mm / 2 && dot(from, from) < bodies_mm * bodies_mm &&
           (int64_t)approach->from.y * (approach->to.y - approach->from.y) < 0;
}

// When an approach that starts outside a circle round the origin enters it.
static int64_t entry_us(const struct approach *approach, int64_t reach_mm)
{
    struct point2 from = xz_of(approach->from);
    struct point2 to = xz_of(approach->to);
    struct point2 way = point2_sub(to, from);
    int64_t along = -dot(from, way);
    int64_t squared = dot(way, way);
    int64_t reach_squared = reach_mm * reach_mm;
    if (along <= 0 || (along >= squared && dot(to, to) >= reach_squared)) {
        return FOREVER_US;
    }
    int128 aside = cross(from, way);
    if (aside * aside >= (int128)reach_squared * squared) {
        return FOREVER_US;
    }
    int64_t half_chord_mm = fixed_sqrt(reach_squared - fixed_divide(aside * aside, squared)) + 1;
    int64_t length = fixed_sqrt(squared * ROOT_SCALE * ROOT_SCALE);
    int64_t entry = along * ROOT_SCALE * ROOT_SCALE / length - half_chord_mm * ROOT_SCALE;
    return time_along_us(approach, clamp_i64(entry, 0, length), length);
}

int64_t stride_contact_us(const struct stride *a, const struct stride *b,
                          struct clearance clearance)
{
    struct approach approach = {.start_us = max_i64(a->start_us, b->start_us),
                                .end_us = min_i64(a->end_us, b->end_us)};
    if (approach.start_us >= approach.end_us) {
        return FOREVER_US;
    }
    approach.from = offset_at(a, b, approach.start_us);
    approach.to = offset_at(a, b, approach.end_us);
    if ((approach.from.y | approach.to.y) != 0 && !clip_to_height(&approach, clearance.height_mm)) {
        return FOREVER_US;
    }
    int64_t bodies_mm = (int64_t)a->radius_mm + b->radius_mm;
    int64_t reach_mm = bodies_mm + clearance.gap_mm;
    struct point2 from = xz_of(approach.from);
    if (dot(from, from) >= reach_mm * reach_mm) {
        return entry_us(&approach, reach_mm);
    }
    bool closes = dot(from, point2_sub(xz_of(approach.to), from)) < 0 ||
                  closes_in_height(&approach, bodies_mm, clearance.height_mm);
    return closes || clearance.is_strict ? approach.start_us : FOREVER_US;
}

int64_t flight_body_count(struct timed_point from, struct timed_point to, int32_t radius_mm)
{
    return min_i64(distance3_mm(from.at, to.at) * 2 / radius_mm + 1, FLIGHT_BODY_LIMIT);
}

struct stride flight_body(struct timed_point from, struct timed_point to, int32_t radius_mm,
                          int64_t index)
{
    struct point3 at =
        point3_between(from.at, to.at, index + 1, flight_body_count(from, to, radius_mm));
    return stride_standing(at, from.time_us, to.time_us, radius_mm);
}
