#include "sim/movement/steer.h"

#include "sim/core/heading.h"
#include "sim/core/pace.h"

enum {
    STRETCH_SECONDS = 4,
    SHORTEST_STRETCH_MM = 1000,
    LONGEST_STRETCH_MM = 64 * 1000,
    TURN_LIMIT = 32,
    // A slide is checked this often for whether the wall has ended.
    SLIDE_STEP_MM = 200,
    // A slide aims this far off the wall, so that rounding never turns it into the wall.
    SLIDE_GAP_MM = 3,
    // A move shorter than this is no move, and a wall nearer than this is still the same wall.
    TOUCH_MM = 10,
    UNIT = PACE_WHOLE,
    // A character that would slide at less than this share of its speed stops.
    LEAST_SHARE = UNIT / 100,
};

// A corner of the way, and how one arrives there.
struct steering_bend {
    struct point3 at;
    bool by_ground;
    uint32_t link;
    // The share of its speed at which it does so.
    int32_t share;
};

struct steering {
    struct nav *nav;
    struct workload *workload;
    struct nav_agent agent;
    struct pace pace;
    struct point2 heading;
    // The first is the start.
    ARRAY(struct steering_bend) bends;
    // How far the character could walk at full speed in the time that is left.
    int64_t left_mm;
};

static struct nav_hit cast(const struct steering *steering, struct point3 from, struct point2 to)
{
    workload_add(steering->workload, WORK_CAST, 1);
    return nav_cast_leg(steering->nav, &steering->agent, from, to);
}

static struct nav_hit cast_ahead(const struct steering *steering, struct point3 from,
                                 int64_t length_mm)
{
    return cast(steering, from, heading_step(xz_of(from), steering->heading, length_mm));
}

static struct point3 position(const struct steering *steering)
{
    return ARRAY_LAST(steering->bends).at;
}

static void add_bend(struct steering *steering, struct steering_bend bend)
{
    if (!point3_equal(position(steering), bend.at)) {
        steering->left_mm -= distance3_mm(position(steering), bend.at) * UNIT / bend.share;
        ARRAY_PUSH(steering->bends, bend);
    }
}

// Returns false, and stays put, if the point is hardly anywhere else.
static bool go_to(struct steering *steering, struct point3 point, int32_t share)
{
    if (xz_distance_mm(position(steering), point) < TOUCH_MM) {
        return false;
    }
    add_bend(steering, (struct steering_bend){point, true, NAV_NO_LINK, share});
    return true;
}

// Turns off the way to a hit if that passes an entrance, and returns true.
static bool enter(struct steering *steering, struct nav_hit hit, int32_t share)
{
    struct nav_approach approach = {{position(steering), hit.at},
                                    heading_scale(steering->heading, UNIT),
                                    hit.kind == NAV_HIT_WALL};
    struct nav_segment turn_off;
    if (!nav_find_entrance(steering->nav, &steering->agent, &approach, &turn_off)) {
        return false;
    }
    go_to(steering, turn_off.from, share);
    add_bend(steering, (struct steering_bend){turn_off.to, true, NAV_NO_LINK, UNIT});
    return true;
}

static bool is_stopped(struct nav_hit hit)
{
    return hit.kind == NAV_HIT_WALL || hit.kind == NAV_HIT_OBJECT;
}

// Does the heading still lead into the wall, whose free side is `outward`?
static bool still_against(const struct steering *steering, struct point3 at, struct point2 outward)
{
    struct nav_hit hit = cast_ahead(steering, at, SLIDE_STEP_MM);
    int64_t gained = -dot(point2_sub(xz_of(hit.at), xz_of(at)), outward);
    return is_stopped(hit) && gained < (int64_t)TOUCH_MM * UNIT;
}

// The share of the heading that lies along a wall. It is negative if that is backwards.
static int32_t share_along(const struct steering *steering, struct point2 wall)
{
    int64_t share = dot(heading_scale(wall, UNIT), heading_scale(steering->heading, UNIT)) / UNIT;
    return (int32_t)clamp_i64(share, -UNIT, UNIT);
}

// Slides until the wall ends or something else is met, and gives that as a hit.
static struct nav_hit slide(const struct steering *steering, struct point2 wall)
{
    struct point3 from = position(steering);
    struct point2 outward = heading_scale(heading_left(wall), UNIT);
    int64_t share = share_along(steering, wall);
    struct nav_hit hit = {.kind = NAV_HIT_NO_START, .at = from};
    if (llabs(share) < LEAST_SHARE) {
        return hit;
    }
    struct point2 beside = heading_step(xz_of(from), outward, SLIDE_GAP_MM);
    int64_t length_mm = 0;
    do {
        length_mm += SLIDE_STEP_MM;
        struct point2 to = heading_step(beside, wall, sign_of(share) * length_mm);
        hit = cast(steering, from, to);
    } while (hit.kind == NAV_HIT_NOTHING && length_mm < steering->left_mm * llabs(share) / UNIT &&
             still_against(steering, hit.at, outward));
    return hit;
}

// A path never ends in the air, so a jump or a drop is taken whole.
static struct nav_link_step step_on_link(const struct steering *steering)
{
    struct point2 heading = heading_scale(steering->heading, UNIT);
    struct nav_link_step step = nav_link_step(steering->nav, &steering->agent, position(steering),
                                              heading, steering->left_mm);
    if (step.kind == NAV_LINK_STEP_ONWARD &&
        leg_kind_is_airborne(pace_kind(&steering->pace, step.link))) {
        step = nav_link_step(steering->nav, &steering->agent, position(steering), heading,
                             COORDINATE_LIMIT_MM);
    }
    return step;
}

// Returns false if the character comes to a stop.
static bool steer(struct steering *steering)
{
    struct nav_hit hit = {.kind = NAV_HIT_NOTHING};
    int stalls = 0;
    for (int turns = 0; turns < TURN_LIMIT && steering->left_mm >= TOUCH_MM; turns++) {
        struct nav_link_step step = step_on_link(steering);
        if (step.kind == NAV_LINK_STEP_STUCK) {
            return false;
        }
        if (step.kind == NAV_LINK_STEP_ONWARD) {
            add_bend(steering, (struct steering_bend){step.to, false, step.link, UNIT});
            hit.kind = NAV_HIT_NOTHING;
            continue;
        }
        int32_t share = is_stopped(hit) ? abs(share_along(steering, hit.along)) : UNIT;
        hit = is_stopped(hit) ? slide(steering, hit.along)
                              : cast_ahead(steering, position(steering), steering->left_mm);
        if (hit.kind == NAV_HIT_NO_START) {
            return false;
        }
        if (enter(steering, hit, share)) {
            hit.kind = NAV_HIT_NOTHING;
            continue;
        }
        // In a corner, the heading and both walls each lead nowhere.
        stalls = go_to(steering, hit.at, share) ? 0 : stalls + 1;
        if (stalls == 3) {
            return false;
        }
    }
    return true;
}

// Makes a path of the bends, with the waypoints that follow uneven ground between them.
static void drape(const struct steering *steering, struct motion_spec plan, struct path *path)
{
    const struct steering_bend *bends = steering->bends.items;
    point3_array points = {0};
    index_array links = {0};
    ARRAY(int32_t) shares = {0};
    for (size_t i = 0; i < steering->bends.count; i++) {
        if (bends[i].by_ground) {
            nav_follow_ground(steering->nav, &steering->agent, bends[i - 1].at, bends[i].at,
                              &points);
        } else {
            ARRAY_PUSH(points, bends[i].at);
        }
        while (links.count < points.count) {
            ARRAY_PUSH(links, bends[i].link);
            ARRAY_PUSH(shares, bends[i].share);
        }
    }
    plan.points = points.items;
    plan.count = points.count;
    path_set(path, plan, links.items);
    pace_time_route(steering->pace, path, shares.items);
    ARRAY_FREE(shares);
    ARRAY_FREE(points);
    ARRAY_FREE(links);
}

void steer_path(const struct planning *planning, const struct character *character,
                struct point3 from, int64_t start_ms, struct path *path)
{
    struct sim *sim = planning->sim;
    struct pace pace = pace_of(sim->nav, character);
    int64_t stretch_mm = (int64_t)pace.speed_mm_s * STRETCH_SECONDS;
    struct steering steering = {
        .nav = sim->nav,
        .workload = &sim->workload,
        .agent = planning_agent(planning),
        .pace = pace,
        .heading = character->heading,
        .left_mm = clamp_i64(stretch_mm, SHORTEST_STRETCH_MM, LONGEST_STRETCH_MM),
    };
    ARRAY_PUSH(steering.bends, (struct steering_bend){from, false, NAV_NO_LINK, UNIT});
    // A position along a path is rounded, and may lie a millimetre inside the margin.
    struct point3 free_point;
    if (nav_nearest(sim->nav, &steering.agent, from, TOUCH_MM, &free_point)) {
        steering.bends.items[0].at = free_point;
    }
    path->status = steer(&steering) ? STATUS_REACHED : STATUS_PARTIAL;
    drape(&steering, (struct motion_spec){start_ms, .speed_mm_s = pace.speed_mm_s}, path);
    ARRAY_FREE(steering.bends);
}
