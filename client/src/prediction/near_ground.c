#include "client/src/prediction/near_ground.h"

#include "shared/motion/link_steering.h"
#include "shared/motion/steering.h"

enum {
    // A position along a cast is a number from 0 to this.
    CAST_WHOLE = 1 << 20,
    // Another character is taken as a polygon with this many sides.
    CHARACTER_SIDES = 16,
    // A path runs up to the profile's tolerance from the ground, and its points are rounded.
    OFF_GROUND_MM = PROFILE_TOLERANCE_MM + 50,
};

static const struct point2 NUDGES[] = {{0, 0}, {1, 0},  {-1, 0}, {0, 1},  {0, -1},
                                       {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};

static struct point3 nudged(struct point3 point, size_t nudge, int32_t length_mm)
{
    return (struct point3){point.x + NUDGES[nudge].x * length_mm, point.y,
                           point.z + NUDGES[nudge].z * length_mm};
}

static bool meets_tile(const struct cached_tile *cached, struct bounds area)
{
    return bounds_meet(area, ground_tile_bounds(cached->tile.column, cached->tile.row));
}

static struct bounds bounds_of_link(const struct ground_link *link)
{
    return bounds_of(xz_of(link->ends[0].at), xz_of(link->ends[1].at));
}

void near_ground_begin(struct near_ground *ground, struct bounds area)
{
    ground->bodies.count = 0;
    ground->heeded_count = 0;
    ground->body_walls.count = 0;
    ground->links.count = 0;
    for (size_t i = 0; i < ground->tiles->tiles.count; i++) {
        const ground_link_array *links = &ground->tiles->tiles.items[i].tile.links;
        for (size_t j = 0; j < links->count; j++) {
            struct ground_link link = links->items[j];
            link.number =
                link.number == GROUND_NO_LINK ? link.number : (uint32_t)ground->links.count;
            if (bounds_meet(area, bounds_of_link(&link))) {
                ARRAY_PUSH(ground->links, link);
            }
        }
    }
}

// The ring runs anticlockwise, so its walls run the other way.
static void add_body(struct near_ground *ground, const struct point2 *ring, uint32_t count,
                     int32_t base_y, int32_t height_mm)
{
    struct ground_body body = {bounds_of_points(ring, count), base_y - ground->headroom_mm,
                               base_y + height_mm, (uint32_t)ground->body_walls.count, count};
    for (uint32_t i = 0; i < count; i++) {
        struct point2 to = ring[(i + 1) % count];
        ARRAY_PUSH(ground->body_walls,
                   (struct ground_wall){at_height(ring[(i + 2) % count], base_y),
                                        at_height(to, base_y), point2_sub(ring[i], to)});
    }
    ARRAY_PUSH(ground->bodies, body);
    ground->heeded_count = ground->bodies.count;
}

void near_ground_add_obstacle(struct near_ground *ground, const struct obstacle *obstacle,
                              struct bounds area)
{
    struct outline *outline = &ground->outline;
    outline_build(outline, obstacle, ground->radius_mm + OUTLINE_SKIN_MM);
    for (size_t i = 0; i < outline->pieces.count; i++) {
        const struct outline_piece *piece = &outline->pieces.items[i];
        if (piece->count >= 3 && bounds_meet(area, piece->bounds)) {
            add_body(ground, outline->points.items + piece->first, piece->count, obstacle->at.y,
                     obstacle->shape->size_mm.y);
        }
    }
}

void near_ground_add_character(struct near_ground *ground, struct point3 at, int32_t radius_mm)
{
    struct point2 ring[CHARACTER_SIDES];
    struct point2 spoke = {ground->radius_mm + radius_mm, 0};
    for (int32_t i = 0; i < CHARACTER_SIDES; i++) {
        int32_t yaw_mdeg = FULL_TURN_MDEG / 2 * (2 * i + 1) / CHARACTER_SIDES;
        ring[i] = point2_add(xz_of(at), point2_rotate(spoke, yaw_mdeg));
    }
    add_body(ground, ring, CHARACTER_SIDES, at.y, ground->headroom_mm);
}

void near_ground_finish(struct near_ground *ground)
{
    ARRAY_FREE(ground->bodies);
    ARRAY_FREE(ground->body_walls);
    ARRAY_FREE(ground->links);
    ARRAY_FREE(ground->candidates);
    profile_finish(&ground->profile);
    outline_finish(&ground->outline);
    steering_scratch_finish(&ground->scratch);
}

static void gather_run(struct near_ground *ground, struct bounds area,
                       const struct ground_wall *walls, size_t count,
                       const struct ground_body *body)
{
    for (size_t i = 0; i < count; i++) {
        if (bounds_meet(area, bounds_of(xz_of(walls[i].from), xz_of(walls[i].to)))) {
            ARRAY_PUSH(ground->candidates, (struct ground_candidate){&walls[i], body});
        }
    }
}

static void gather_bodies(struct near_ground *ground, struct bounds area)
{
    ground->candidates.count = 0;
    for (size_t i = 0; i < ground->heeded_count; i++) {
        const struct ground_body *body = &ground->bodies.items[i];
        if (bounds_meet(area, body->bounds)) {
            gather_run(ground, area, ground->body_walls.items + body->first, body->count, body);
        }
    }
}

void near_ground_gather_walls(struct near_ground *ground, struct bounds area)
{
    gather_bodies(ground, area);
    for (size_t i = 0; i < ground->tiles->tiles.count; i++) {
        const struct cached_tile *cached = &ground->tiles->tiles.items[i];
        if (meets_tile(cached, area)) {
            gather_run(ground, area, cached->tile.walls.items, cached->tile.walls.count, NULL);
        }
    }
}

// Is a wall in the way of a character at a point on it or beside it?
static bool is_at_height(const struct near_ground *ground, struct ground_candidate candidate,
                         struct point3 point)
{
    if (candidate.body) {
        return point.y > candidate.body->low_y && point.y < candidate.body->high_y;
    }
    const struct ground_wall *wall = candidate.wall;
    struct point2 run = point2_sub(xz_of(wall->to), xz_of(wall->from));
    int64_t whole = max_i64(dot(run, run), 1);
    int64_t along = clamp_i64(dot(run, point2_sub(xz_of(point), xz_of(wall->from))), 0, whole);
    int32_t y = point3_between(wall->from, wall->to, along, whole).y;
    return 2 * llabs((int64_t)point.y - y) <= ground->headroom_mm;
}

// Does a direction from the wall's end lead into the solid there?
static bool enters_corner(const struct ground_wall *wall, struct point2 direction)
{
    struct point2 run = point2_sub(xz_of(wall->to), xz_of(wall->from));
    bool behind_this = cross(run, direction) < 0;
    bool behind_next = cross(wall->onward, direction) < 0;
    return cross(run, wall->onward) < 0 ? behind_this && behind_next : behind_this || behind_next;
}

// Finds where a line leaves the ground through a wall, or through the corner at the wall's end.
// Touching a wall does not count.
static bool crosses(const struct ground_wall *wall, struct point2 from, struct point2 to,
                    int64_t *position, struct point2 *along)
{
    struct point2 a = xz_of(wall->from);
    struct point2 b = xz_of(wall->to);
    struct point2 heading = point2_sub(to, from);
    int64_t over = turn(a, b, from);
    int64_t under = over - turn(a, b, to);
    *along = point2_sub(b, a);
    if (turn(from, to, b) == 0 && enters_corner(wall, heading)) {
        over = dot(heading, point2_sub(b, from));
        under = dot(heading, heading);
        *along = dot(wall->onward, heading) > 0 ? wall->onward : *along;
    } else if (sign_of(turn(from, to, a)) * sign_of(turn(from, to, b)) >= 0) {
        return false;
    }
    if (over < 0 || over >= under) {
        return false;
    }
    *position = fixed_divide((int128)over * CAST_WHOLE, under);
    return true;
}

// Makes the profile of the floor along a line. It has one sample if there is no facet.
static void take_profile(struct near_ground *ground, struct point3 from, struct point2 to)
{
    struct profile *profile = &ground->profile;
    struct bounds area = bounds_of(xz_of(from), to);
    profile_begin(profile, from, to);
    for (size_t i = 0; i < ground->tiles->tiles.count; i++) {
        const struct cached_tile *cached = &ground->tiles->tiles.items[i];
        for (size_t j = 0; j < cached->tile.facets.count && meets_tile(cached, area); j++) {
            if (bounds_meet(area, cached->facet_runs.items[j / TILE_FACET_RUN])) {
                profile_cut(profile, cached->tile.facets.items[j].corners, 0, profile->length_mm);
            } else {
                j += TILE_FACET_RUN - 1;
            }
        }
    }
    profile_keep_one_floor(profile, ground->headroom_mm / 2);
    profile_add_cuts(profile);
}

// The point at the height that the profile has so far along its line.
static struct point3 on_profile(const struct profile *profile, struct point2 point)
{
    int64_t along_mm = fixed_sqrt(distance_squared(profile->from, point));
    size_t next = 0;
    ARRAY_BISECT(profile->samples, next, profile->samples.items[next].along_mm <= along_mm);
    const struct height_sample *last = &profile->samples.items[next - 1];
    if (next == profile->samples.count) {
        return at_height(point, last->y);
    }
    int64_t rise = ((int64_t)last[1].y - last->y) * (along_mm - last->along_mm);
    return at_height(point,
                     last->y + (int32_t)fixed_divide(rise, last[1].along_mm - last->along_mm));
}

// Finds the first candidate on a line that the profile runs along, and rounds where it is met.
static struct steering_hit first_hit(const struct near_ground *ground, struct point2 to)
{
    struct point2 from = ground->profile.from;
    struct steering_hit hit = {STEERING_HIT_NOTHING, .at = on_profile(&ground->profile, to)};
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < ground->candidates.count; i++) {
        struct ground_candidate candidate = ground->candidates.items[i];
        int64_t position = 0;
        struct point2 along;
        if (!crosses(candidate.wall, from, to, &position, &along) || position >= first) {
            continue;
        }
        struct point3 at =
            on_profile(&ground->profile, point2_between(from, to, position, CAST_WHOLE));
        if (is_at_height(ground, candidate, at)) {
            first = position;
            hit = (struct steering_hit){candidate.body ? STEERING_HIT_OBJECT : STEERING_HIT_WALL,
                                        at, along};
        }
    }
    return hit;
}

// The point of a hit is rounded, so it is backed off until the way to it is clear.
static struct steering_hit cast_along_profile(const struct near_ground *ground, struct point3 from,
                                              struct point2 to)
{
    struct steering_hit hit = first_hit(ground, to);
    if (hit.kind == STEERING_HIT_NOTHING) {
        return hit;
    }
    int64_t length_mm = xz_distance_mm(from, hit.at);
    for (int64_t back_mm = 0; back_mm < length_mm; back_mm += 1 + back_mm / 2) {
        struct point3 centre = point3_between(hit.at, from, back_mm, length_mm);
        for (size_t i = 0; i < COUNT_OF(NUDGES); i++) {
            struct steering_hit short_of = first_hit(ground, xz_of(nudged(centre, i, 1)));
            if (short_of.kind == STEERING_HIT_NOTHING) {
                hit.at = short_of.at;
                return hit;
            }
        }
    }
    hit.at = from;
    return hit;
}

struct steering_hit near_ground_cast(struct near_ground *ground, struct point3 from,
                                     struct point2 to)
{
    if (point2_equal(xz_of(from), to)) {
        return (struct steering_hit){STEERING_HIT_NOTHING, .at = from};
    }
    near_ground_gather_walls(ground, bounds_grown(bounds_of(xz_of(from), to), 2));
    take_profile(ground, from, to);
    return cast_along_profile(ground, from, to);
}

static struct steering_hit cast_through_air(void *context, struct point3 from, struct point3 to)
{
    struct near_ground *ground = context;
    if (point2_equal(xz_of(from), xz_of(to))) {
        return (struct steering_hit){STEERING_HIT_NOTHING, .at = to};
    }
    gather_bodies(ground, bounds_grown(bounds_of(xz_of(from), xz_of(to)), 2));
    profile_begin(&ground->profile, from, xz_of(to));
    ARRAY_PUSH(ground->profile.samples, (struct height_sample){ground->profile.length_mm, to.y});
    return cast_along_profile(ground, from, xz_of(to));
}

static bool is_in_object(void *context, struct point3 point)
{
    const struct near_ground *ground = context;
    for (size_t i = 0; i < ground->heeded_count; i++) {
        const struct ground_body *body = &ground->bodies.items[i];
        bool is_inside = point.y > body->low_y && point.y < body->high_y;
        for (size_t j = body->first; j < body->first + body->count && is_inside; j++) {
            const struct ground_wall *wall = &ground->body_walls.items[j];
            is_inside = turn(xz_of(wall->from), xz_of(wall->to), xz_of(point)) < 0;
        }
        if (is_inside) {
            return true;
        }
    }
    return false;
}

// A start on an earlier path may be a little off the ground, and the leg begins right there.
static void follow(void *context, struct point3 from, struct point3 to, point3_array *points)
{
    struct near_ground *ground = context;
    if (!point2_equal(xz_of(from), xz_of(to))) {
        take_profile(ground, from, xz_of(to));
        to = on_profile(&ground->profile, xz_of(to));
        profile_pick_points(&ground->profile, to.y, points);
    }
    ARRAY_PUSH(*points, to);
}

static bool facet_height(const struct ground_facet *facet, struct point2 point, int32_t *y)
{
    const struct point3 *corners = facet->corners;
    int64_t weights[] = {turn(xz_of(corners[1]), xz_of(corners[2]), point),
                         turn(xz_of(corners[2]), xz_of(corners[0]), point),
                         turn(xz_of(corners[0]), xz_of(corners[1]), point)};
    int64_t area = weights[0] + weights[1] + weights[2];
    if (area == 0 || (weights[0] | weights[1] | weights[2]) < 0) {
        return false;
    }
    *y = (int32_t)(corners[0].y +
                   fixed_divide((int128)weights[1] * (corners[1].y - corners[0].y), area) +
                   fixed_divide((int128)weights[2] * (corners[2].y - corners[0].y), area));
    return true;
}

bool near_ground_find_floor(const struct near_ground *ground, struct point3 point, int32_t *y)
{
    const struct cached_tile *cached = tile_cache_at(ground->tiles, xz_of(point));
    int64_t nearest_mm = INT64_MAX;
    for (size_t i = 0; cached && i < cached->tile.facets.count; i++) {
        int32_t height = 0;
        if (bounds_hold(cached->facet_runs.items[i / TILE_FACET_RUN], xz_of(point)) &&
            facet_height(&cached->tile.facets.items[i], xz_of(point), &height) &&
            llabs((int64_t)height - point.y) < nearest_mm) {
            nearest_mm = llabs((int64_t)height - point.y);
            *y = height;
        }
    }
    return nearest_mm < INT64_MAX;
}

// Is the point in the solid behind a wall, or behind the corner at its end, and touching it?
static bool is_just_behind(const struct ground_wall *wall, struct point2 point)
{
    struct point2 a = xz_of(wall->from);
    struct point2 b = xz_of(wall->to);
    struct point2 run = point2_sub(b, a);
    int64_t along = dot(run, point2_sub(point, a));
    if (distance_squared(b, point) <= (int64_t)STEERING_TOUCH_MM * STEERING_TOUCH_MM) {
        return enters_corner(wall, point2_sub(point, b));
    }
    int64_t depth = -turn(a, b, point);
    return along > 0 && along < dot(run, run) && depth > 0 &&
           depth <= STEERING_TOUCH_MM * fixed_sqrt(dot(run, run));
}

static bool is_in_margin(const struct near_ground *ground, struct point3 point)
{
    for (size_t i = 0; i < ground->candidates.count; i++) {
        struct ground_candidate candidate = ground->candidates.items[i];
        if (is_just_behind(candidate.wall, xz_of(point)) &&
            is_at_height(ground, candidate, point)) {
            return true;
        }
    }
    return false;
}

static struct point3 freed(struct near_ground *ground, struct point3 point)
{
    near_ground_gather_walls(ground, bounds_around(xz_of(point), 2 * STEERING_TOUCH_MM));
    for (int32_t length_mm = 1; length_mm < STEERING_TOUCH_MM; length_mm *= 2) {
        for (size_t i = 0; i < COUNT_OF(NUDGES); i++) {
            if (!is_in_margin(ground, nudged(point, i, length_mm))) {
                return nudged(point, i, length_mm);
            }
        }
    }
    return point;
}

// Sets the spot to the link at a point that is nearest in height, and returns that distance.
static int64_t locate_on_link(const struct near_ground *ground, struct point3 point,
                              struct steering_spot *spot)
{
    int64_t nearest_mm = INT64_MAX;
    for (size_t i = 0; i < ground->links.count; i++) {
        const struct ground_link *link = &ground->links.items[i];
        if (!bounds_hold(bounds_grown(bounds_of_link(link), STEERING_LINK_EPSILON_MM),
                         xz_of(point))) {
            continue;
        }
        struct point3 foot = ground_link_foot(link, point);
        if (xz_distance_mm(foot, point) <= STEERING_LINK_EPSILON_MM &&
            llabs((int64_t)foot.y - point.y) < nearest_mm) {
            nearest_mm = llabs((int64_t)foot.y - point.y);
            *spot = (struct steering_spot){point, false, link->number};
        }
    }
    return nearest_mm;
}

// With no link near, a character can only be on the ground. Otherwise the nearer in height has it.
bool near_ground_locate(struct near_ground *ground, struct point3 from, struct steering_spot *spot)
{
    const struct cached_tile *cached = tile_cache_at(ground->tiles, xz_of(from));
    if (!cached) {
        return false;
    }
    struct point3 at = freed(ground, from);
    int32_t y = at.y;
    bool has_floor =
        near_ground_find_floor(ground, at, &y) && llabs((int64_t)y - at.y) <= OFF_GROUND_MM;
    if (!has_floor && cached->tile.links.count == 0) {
        // The floor is level, or has a crack here that is bridged.
        has_floor = true;
        y = at.y;
    }
    int64_t floor_mm = has_floor ? llabs((int64_t)y - at.y) : INT64_MAX;
    int64_t link_mm = locate_on_link(ground, from, spot);
    if (floor_mm <= link_mm) {
        *spot = (struct steering_spot){at_height(xz_of(at), y), true, GROUND_NO_LINK};
    }
    return min_i64(floor_mm, link_mm) <= OFF_GROUND_MM;
}

static bool locate(void *context, struct point3 from, struct steering_spot *spot)
{
    return near_ground_locate(context, from, spot);
}

static struct steering_hit cast(void *context, struct point3 from, struct point2 to)
{
    return near_ground_cast(context, from, to);
}

static void find_links(void *context, struct point2 from, struct point2 to, int64_t reach_mm,
                       ground_link_array *links)
{
    const struct near_ground *ground = context;
    struct bounds area =
        bounds_grown(bounds_of(from, to), (int32_t)reach_mm + STEERING_LINK_EPSILON_MM);
    links->count = 0;
    for (size_t i = 0; i < ground->links.count; i++) {
        if (bounds_meet(area, bounds_of_link(&ground->links.items[i]))) {
            ARRAY_PUSH(*links, ground->links.items[i]);
        }
    }
}

struct steering_ground near_ground_for_steering(struct near_ground *ground)
{
    return (struct steering_ground){
        .locate = locate,
        .cast = cast,
        .cast_through_air = cast_through_air,
        .is_in_object = is_in_object,
        .follow = follow,
        .find_links = find_links,
        .context = ground,
        .scratch = &ground->scratch,
        .radius_mm = ground->radius_mm,
        .has_links = ground->links.count > 0,
    };
}
