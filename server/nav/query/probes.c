#include "nav/query/probes.h"

#include "shared/random.h"

enum {
    RANDOM_DRAWS = 256,
    // After this many draws in vain, the range is halved: what can be reached must be small.
    RANDOM_DRAWS_PER_RANGE = 32,
    // The work that one draw, and that all of them, may spend on finding a way.
    RANDOM_PLAN_STEPS = 2000,
    RANDOM_TOTAL_STEPS = 10000,
};

bool probe_nearest(struct setting *setting, struct point3 point, int32_t range_mm,
                   struct point3 *nearest)
{
    struct footing footing = footing_find(setting, point, true);
    struct waypoint spot;
    int64_t reach_mm = max_i64(range_mm, TOUCHING_MM);
    if (footing_step_out(setting, &footing, reach_mm, &spot) != STEP_OUT_FREE) {
        return false;
    }
    bool is_free = footing.has_floor && points_touch(footing.point, spot.place.at);
    *nearest = is_free ? footing.point : spot.place.at;
    return distance_squared(plan_of(point), plan_of(*nearest)) <= (int64_t)range_mm * range_mm;
}

static bool is_way_clear(struct view *view, struct place from, struct point3 *to)
{
    struct terrain *terrain = view->terrain;
    if (from.cell != NO_CELL) {
        struct point2 point = plan_of(*to);
        struct walk_end end =
            terrain->walk(terrain, from.cell, plan_of(from.at), point, FRACTION_ONE);
        if (end.blocked) {
            return false;
        }
        to->y = terrain->height(terrain, end.cell, point);
    }
    struct leg leg = leg_between(from, *to);
    struct passage passage;
    return !view_first_passage(view, &leg, &passage);
}

// The exact point of a hit is rounded, and backed off until the way to it is clear.
static struct point3 last_free_point(struct view *view, struct place from, struct point3 hit)
{
    int64_t length_mm = fixed_sqrt(distance_squared(plan_of(from.at), plan_of(hit)));
    for (int64_t back_mm = 0; back_mm < length_mm; back_mm += 1 + back_mm / 2) {
        struct point3 point = point3_between(hit, from.at, back_mm, length_mm);
        if (is_way_clear(view, from, &point)) {
            return point;
        }
    }
    return from.at;
}

// Cuts the hit short at the first object on the way to `limit`.
static void cast_leg(struct view *view, struct place from, struct point3 to, struct fraction limit,
                     struct nav_hit *hit)
{
    struct leg leg = leg_between(from, to);
    struct passage passage;
    if (view_first_passage(view, &leg, &passage) && fraction_less(passage.in, limit)) {
        const struct piece *piece = passage.piece;
        limit = passage.in.over < 0 ? FRACTION_ZERO : passage.in;
        hit->kind = NAV_HIT_OBJECT;
        hit->object = piece->object;
        hit->along = point2_sub(piece->points[passage.edge], piece_point(piece, passage.edge + 1));
    }
    hit->at = last_free_point(view, from, point3_between(from.at, to, limit.over, limit.under));
}

static struct nav_hit cast_on_ground(struct view *view, struct place from, struct point2 to)
{
    struct terrain *terrain = view->terrain;
    struct nav_hit hit = {.kind = NAV_HIT_NOTHING};
    struct walk_end end = terrain->walk(terrain, from.cell, plan_of(from.at), to, FRACTION_ONE);
    if (end.blocked) {
        // At a vertex, the wall that one would slide along.
        struct point2 left = point2_sub(end.left.to, end.left.from);
        bool goes_left = dot(left, point2_sub(to, plan_of(from.at))) > 0;
        hit.kind = NAV_HIT_WALL;
        hit.along = goes_left ? left : point2_sub(end.right.to, end.right.from);
    }
    cast_leg(view, from, at_height(to, from.at.y), end.blocked ? end.at : FRACTION_ONE, &hit);
    return hit;
}

// One keeps to a link's line, so any other heading hits its side at once.
static struct nav_hit cast_on_link(struct setting *setting, const struct waypoint *spot,
                                   struct point2 to)
{
    const struct links *links = setting->land.links;
    const struct link *link = &links->items.items[spot->link];
    struct leg line = link_leg(links, link);
    struct point2 heading = point2_sub(plan_of(line.to), plan_of(line.from));
    struct nav_segment leg = {spot->place.at, link_foot(links, link, at_height(to, line.to.y))};
    struct nav_hit hit = {.kind = NAV_HIT_WALL, .at = leg.from, .along = heading};
    int64_t aside = turn(plan_of(line.from), plan_of(line.to), to);
    if (llabs(aside) > LINK_EPSILON_MM * fixed_sqrt(dot(heading, heading))) {
        hit.along = aside < 0 ? heading : (struct point2){-heading.x, -heading.z};
        return hit;
    }
    int sign = link_runs_with(links, link, leg.from, at_height(to, leg.from.y)) ? 1 : -1;
    hit.along = (struct point2){sign * heading.z, -sign * heading.x};
    if (!gates_allow_leg(&setting->gates, links, link, &leg, true)) {
        return hit;
    }
    if (distance_squared(plan_of(leg.to), to) <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM) {
        hit.kind = NAV_HIT_NOTHING;
        leg.to = at_height(to, leg.to.y);
    }
    cast_leg(&setting->view, spot->place, leg.to, FRACTION_ONE, &hit);
    return hit;
}

// Several links meet at a node, so the point just ahead picks the one to follow.
static void pick_link(struct setting *setting, struct point2 to, struct waypoint *spot)
{
    struct point2 from = waypoint_plan(spot);
    int64_t length_mm = fixed_sqrt(distance_squared(from, to));
    if (length_mm <= LINK_EPSILON_MM) {
        return;
    }
    const struct links *links = setting->land.links;
    struct point2 ahead = point2_between(from, to, 2 * (int64_t)LINK_EPSILON_MM, length_mm);
    struct waypoint next;
    if (standing_claim(links, &setting->gates, at_height(ahead, spot->place.at.y), false, &next) &&
        distance3_squared(link_foot(links, &links->items.items[next.link], spot->place.at),
                          spot->place.at) <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM) {
        spot->link = next.link;
    }
}

struct nav_hit probe_cast(struct setting *setting, struct point3 from, struct point2 to)
{
    struct footing footing = footing_find(setting, from, true);
    struct waypoint spot;
    if (footing_step_out(setting, &footing, TOUCHING_MM, &spot) != STEP_OUT_FREE) {
        return (struct nav_hit){.kind = NAV_HIT_NO_START, .at = footing.point};
    }
    if (spot.place.cell == NO_CELL) {
        pick_link(setting, to, &spot);
        return cast_on_link(setting, &spot, to);
    }
    return cast_on_ground(&setting->view, spot.place, to);
}

// Draws a point of the ground within the range, on any floor. Returns false for a miss.
static bool draw_place(struct view *view, struct point2 centre, int64_t range_mm, uint64_t *state,
                       struct place *place)
{
    struct bounds ground = view->terrain->bounds;
    int64_t min_x = max_i64(ground.min.x, centre.x - range_mm);
    int64_t max_x = min_i64(ground.max.x, centre.x + range_mm);
    int64_t min_z = max_i64(ground.min.z, centre.z - range_mm);
    int64_t max_z = min_i64(ground.max.z, centre.z + range_mm);
    if (min_x > max_x || min_z > max_z) {
        return false;
    }
    struct point2 point;
    point.x = (int32_t)random_between(state, min_x, max_x);
    point.z = (int32_t)random_between(state, min_z, max_z);
    view->places.count = 0;
    view->terrain->locate(view->terrain, point, &view->places);
    if (view->places.count == 0 || distance_squared(centre, point) > range_mm * range_mm) {
        return false;
    }
    *place = view->places.items[random_next(state) % view->places.count];
    return !view_cover(view, place->at);
}

bool probe_random(struct query *query, const struct random_request *request, struct nav_path *path,
                  struct point3 *point)
{
    struct setting *setting = &query->setting;
    setting_open(setting, request->walker, request->passable);
    struct footing footing = footing_find(setting, request->from, true);
    struct waypoint start;
    if (footing_step_out(setting, &footing, -1, &start) != STEP_OUT_FREE) {
        return false;
    }
    uint64_t state = request->seed;
    int64_t steps = 0;
    for (int draw = 0; draw < RANDOM_DRAWS && steps < RANDOM_TOTAL_STEPS; draw++) {
        int64_t range_mm = request->range_mm >> (draw / RANDOM_DRAWS_PER_RANGE);
        struct waypoint spot = waypoint_on_ground(start.place);
        if (!draw_place(&setting->view, plan_of(request->from), range_mm, &state, &spot.place) ||
            setting_island(setting, &spot) != setting_island(setting, &start)) {
            continue;
        }
        struct nav_request plan = {
            .walker = *request->walker, .from = request->from, .to = spot.place.at};
        query_begin(query, &plan, request->passable);
        if (query_run(query, RANDOM_PLAN_STEPS, path) && path->status == NAV_REACHED) {
            *point = spot.place.at;
            return true;
        }
        steps += path->steps;
    }
    *point = start.place.at;
    int64_t range_mm = max_i64(request->range_mm, TOUCHING_MM);
    return distance_squared(plan_of(request->from), plan_of(*point)) <= range_mm * range_mm;
}
