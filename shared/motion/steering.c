#include "shared/motion/steering.h"

#include "shared/geometry/heading.h"
#include "shared/motion/link_steering.h"

enum {
    STRETCH_SECONDS = 4,
    SHORTEST_STRETCH_MM = 1000,
    LONGEST_STRETCH_MM = 64 * 1000,
    TURN_LIMIT = 32,
    // In a corner, the heading and both walls each lead nowhere.
    STALL_LIMIT = 3,
    // A slide is checked this often for whether the wall has ended. The end is then found to within
    // the second length, so that it does not depend on where the slide began.
    SLIDE_STEP_MM = 200,
    SLIDE_PRECISION_MM = 4,
    SHORTEST_SLIDE_MM = 2 * STEERING_TOUCH_MM,
    // A slide aims this far off the wall, so that rounding never turns it into the wall.
    SLIDE_GAP_MM = 3,
    // A way that starts off the ground, as a path may on stairs, is back on it after this far.
    SETTLING_MM = 1000,
    // A character that would slide at less than this share of its speed stops.
    LEAST_SHARE = STEERING_WHOLE / 100,
};

struct steering {
    const struct steering_ground *ground;
    struct steered_way *way;
    // The heading as it was given, and at the length STEERING_WHOLE.
    struct point2 heading;
    struct point2 unit;
    // How far the character could walk at full speed in the time that is left.
    int64_t left_mm;
    // How much longer the way may get.
    int64_t room_mm;
};

void steered_way_begin(struct steered_way *way, struct point3 from)
{
    way->points.count = 0;
    way->links.count = 0;
    way->shares.count = 0;
    way->cast_count = 0;
    steered_way_add(way, from, GROUND_NO_LINK);
}

void steered_way_finish(struct steered_way *way)
{
    ARRAY_FREE(way->points);
    ARRAY_FREE(way->links);
    ARRAY_FREE(way->shares);
}

static void label_new_points(struct steered_way *way, uint32_t link, int32_t share)
{
    while (way->links.count < way->points.count) {
        ARRAY_PUSH(way->links, link);
        ARRAY_PUSH(way->shares, share);
    }
}

void steered_way_add(struct steered_way *way, struct point3 to, uint32_t link)
{
    ARRAY_PUSH(way->points, to);
    label_new_points(way, link, STEERING_WHOLE);
}

static bool is_off_ground(const struct steering_ground *ground, struct point3 point)
{
    struct steering_spot spot;
    return ground->locate(ground->context, point, &spot) &&
           llabs((int64_t)spot.at.y - point.y) > STEERING_TOUCH_MM;
}

// The ground is followed a piece at a time, so that no height depends on distant ground. Level
// pieces are joined again.
void steered_way_walk(struct steered_way *way, const struct steering_ground *ground,
                      struct point3 to, int32_t share)
{
    point3_array *points = &way->points;
    size_t first = points->count - 1;
    struct point3 from = points->items[first];
    int64_t length_mm = xz_distance_mm(from, to);
    int64_t piece_mm = ground->is_flat ? length_mm : STEERING_LOOK_AHEAD_MM;
    bool settles = first == 0 && !ground->is_flat && is_off_ground(ground, from);
    int64_t done_mm = settles ? SETTLING_MM - piece_mm : 0;
    do {
        done_mm += piece_mm;
        size_t joint = points->count - 1;
        ground->follow(ground->context, points->items[joint],
                       done_mm < length_mm ? point3_between(from, to, done_mm, length_mm) : to,
                       points);
        const struct point3 *at = &points->items[joint];
        if (joint > first && at[-1].y == at->y && at[1].y == at->y) {
            ARRAY_REMOVE(*points, joint);
        }
    } while (done_mm < length_mm);
    label_new_points(way, GROUND_NO_LINK, share);
}

static struct point3 position(const struct steering *steering)
{
    return ARRAY_LAST(steering->way->points);
}

static int64_t reach_mm(const struct steering *steering, int32_t share)
{
    return min_i64(steering->left_mm * share / STEERING_WHOLE, steering->room_mm);
}

static struct steering_hit cast(const struct steering *steering, struct point3 from,
                                struct point2 to)
{
    steering->way->cast_count++;
    return steering->ground->cast(steering->ground->context, from, to);
}

static struct steering_hit cast_ahead(const struct steering *steering, struct point3 from,
                                      int64_t length_mm)
{
    return cast(steering, from, heading_step(xz_of(from), steering->heading, length_mm));
}

static void spend(struct steering *steering, struct point3 to, int32_t share)
{
    int64_t length_mm = distance3_mm(position(steering), to);
    steering->left_mm -= length_mm * STEERING_WHOLE / share;
    steering->room_mm -= length_mm;
}

// Returns false, and stays put, if the point is less than `least_mm` away.
static bool walk_to(struct steering *steering, struct point3 to, int32_t share, int64_t least_mm)
{
    if (xz_distance_mm(position(steering), to) < least_mm) {
        return false;
    }
    spend(steering, to, share);
    steered_way_walk(steering->way, steering->ground, to, share);
    return true;
}

// Turns off the way to a hit if that passes an entrance, and returns true.
static bool enter(struct steering *steering, struct steering_hit hit, int32_t share)
{
    struct link_approach approach = {position(steering), hit.at, steering->unit,
                                     hit.kind == STEERING_HIT_WALL};
    struct link_entry entry;
    if (!link_steering_find_entry(steering->ground, &approach, &entry)) {
        return false;
    }
    walk_to(steering, entry.turn_off, share, STEERING_TOUCH_MM);
    walk_to(steering, entry.entrance, STEERING_WHOLE, 1);
    return true;
}

static bool is_stopped(struct steering_hit hit)
{
    return hit.kind == STEERING_HIT_WALL || hit.kind == STEERING_HIT_OBJECT;
}

// The share of the heading that lies along a direction. It is negative if that is backwards.
static int32_t share_along(const struct steering *steering, struct point2 direction)
{
    int64_t share = dot(heading_scale(direction, STEERING_WHOLE), steering->unit) / STEERING_WHOLE;
    return (int32_t)clamp_i64(share, -STEERING_WHOLE, STEERING_WHOLE);
}

struct slide {
    // The wall's direction as the character goes along it, and the side of the free ground.
    struct point2 forward;
    struct point2 outward;
    // A cast of this length along the heading gets well past the wall's line.
    int64_t probe_mm;
};

// Slides a length, and sets `hit` to how that ends. Returns true if the way was clear, and the
// heading no longer leads into the wall there.
static bool slides_past_wall(const struct steering *steering, const struct slide *slide,
                             int64_t length_mm, struct steering_hit *hit)
{
    struct point3 from = position(steering);
    struct point2 beside = heading_step(xz_of(from), slide->outward, SLIDE_GAP_MM);
    *hit = cast(steering, from, heading_step(beside, slide->forward, length_mm));
    if (hit->kind != STEERING_HIT_NOTHING) {
        return false;
    }
    struct steering_hit probe = cast_ahead(steering, hit->at, slide->probe_mm);
    int64_t gained = -dot(point2_sub(xz_of(probe.at), xz_of(hit->at)), slide->outward);
    return !is_stopped(probe) || gained >= (int64_t)STEERING_TOUCH_MM * STEERING_WHOLE;
}

// Bisects the last step of a slide, which `end` has taken past the wall.
static struct steering_hit find_wall_end(const struct steering *steering, const struct slide *slide,
                                         int64_t past_mm, struct steering_hit end)
{
    int64_t short_mm = max_i64(past_mm - SLIDE_STEP_MM, SHORTEST_SLIDE_MM);
    while (past_mm - short_mm > SLIDE_PRECISION_MM) {
        int64_t middle_mm = (short_mm + past_mm) / 2;
        struct steering_hit hit;
        if (slides_past_wall(steering, slide, middle_mm, &hit)) {
            past_mm = middle_mm;
            end = hit;
        } else {
            short_mm = middle_mm;
        }
    }
    return end;
}

// Slides until the wall ends or something else is met, and gives that as a hit.
static struct steering_hit slide_along(const struct steering *steering, struct point2 wall)
{
    int32_t share = share_along(steering, wall);
    struct steering_hit hit = {.kind = STEERING_HIT_NO_START, .at = position(steering)};
    if (abs(share) < LEAST_SHARE) {
        return hit;
    }
    struct slide slide = {
        .forward = share > 0 ? wall : (struct point2){-wall.x, -wall.z},
        .outward = heading_scale(heading_left(wall), STEERING_WHOLE),
    };
    int64_t inward = max_i64(-share_along(steering, slide.outward), 1);
    slide.probe_mm = clamp_i64((int64_t)2 * STEERING_TOUCH_MM * STEERING_WHOLE / inward,
                               SLIDE_STEP_MM, STEERING_LOOK_AHEAD_MM);
    int64_t length_mm = 0;
    do {
        length_mm += SLIDE_STEP_MM;
        if (slides_past_wall(steering, &slide, length_mm, &hit)) {
            return find_wall_end(steering, &slide, length_mm, hit);
        }
    } while (hit.kind == STEERING_HIT_NOTHING && length_mm < reach_mm(steering, abs(share)));
    return hit;
}

// Returns false if the character comes to a stop.
static bool steer(struct steering *steering)
{
    const struct steering_ground *ground = steering->ground;
    struct steering_hit hit = {.kind = STEERING_HIT_NOTHING};
    int stalls = 0;
    for (int turns = 0; turns < TURN_LIMIT && stalls < STALL_LIMIT; turns++) {
        int64_t length_mm = reach_mm(steering, STEERING_WHOLE);
        if (length_mm < STEERING_TOUCH_MM) {
            break;
        }
        struct link_step step =
            link_steering_next(ground, position(steering), steering->unit, length_mm);
        if (step.kind == LINK_STEP_STUCK) {
            return false;
        }
        if (step.kind == LINK_STEP_ONWARD) {
            if (!point3_equal(position(steering), step.to)) {
                spend(steering, step.to, STEERING_WHOLE);
                steered_way_add(steering->way, step.to, step.link);
            }
            hit.kind = STEERING_HIT_NOTHING;
            continue;
        }
        int32_t share = is_stopped(hit) ? abs(share_along(steering, hit.along)) : STEERING_WHOLE;
        hit = is_stopped(hit) ? slide_along(steering, hit.along)
                              : cast_ahead(steering, position(steering), length_mm);
        if (hit.kind == STEERING_HIT_NO_START) {
            return false;
        }
        if (enter(steering, hit, share)) {
            hit.kind = STEERING_HIT_NOTHING;
        } else {
            stalls = walk_to(steering, hit.at, share, STEERING_TOUCH_MM) ? 0 : stalls + 1;
        }
    }
    return stalls < STALL_LIMIT;
}

bool steering_find_way(const struct steering_ground *ground, struct steering_request request,
                       struct steered_way *way)
{
    struct steering steering = {
        .ground = ground,
        .way = way,
        .heading = request.heading,
        .unit = heading_scale(request.heading, STEERING_WHOLE),
        .left_mm = clamp_i64((int64_t)request.speed_mm_s * STRETCH_SECONDS, SHORTEST_STRETCH_MM,
                             LONGEST_STRETCH_MM),
        .room_mm = request.length_limit_mm,
    };
    steered_way_begin(way, request.from);
    return steer(&steering);
}
