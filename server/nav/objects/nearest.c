#include "nav/objects/nearest.h"

enum {
    FIRST_REACH_MM = 1024,
    // Settling a candidate can bring it this much nearer.
    SETTLE_GAIN_MM = 2,
    // A circle this wide holds everything from anywhere.
    FULL_REACH_MM = 3 * COORDINATE_LIMIT_MM,
};

static int64_t squared_distance_to(const struct nearest *nearest, struct point3 point)
{
    const struct nearest_request *request = &nearest->request;
    return request->any_height ? distance_squared(plan_of(point), plan_of(request->point))
                               : distance3_squared(point, request->point);
}

static bool is_in_range(const struct nearest *nearest, struct point2 point, int64_t range_mm)
{
    return distance_squared(point, plan_of(nearest->request.point)) <= range_mm * range_mm;
}

static void offer(struct nearest *nearest, struct place place, struct point2 along)
{
    const struct nearest_request *request = &nearest->request;
    int64_t squared = squared_distance_to(nearest, place.at);
    if (squared > nearest->inner_squared && squared <= nearest->outer_squared &&
        (!request->may_hold || request->may_hold(request->context, place.cell))) {
        heap_push(&nearest->heap,
                  (struct heap_item){squared, (uint32_t)nearest->candidates.count, 0});
        ARRAY_PUSH(nearest->candidates, (struct nearest_candidate){place.at, along});
    }
}

static void offer_on_each_floor(struct nearest *nearest, struct view *view, struct point2 point,
                                struct point2 along)
{
    if (!is_in_range(nearest, point, nearest->reach_mm)) {
        return;
    }
    nearest->places.count = 0;
    view->terrain->locate(view->terrain, point, &nearest->places);
    for (size_t i = 0; i < nearest->places.count; i++) {
        offer(nearest, nearest->places.items[i], along);
    }
}

static void offer_on_wall(struct nearest *nearest, struct view *view, const struct wall *wall,
                          struct point2 point, struct point2 along)
{
    int32_t y = view->terrain->height(view->terrain, wall->cell, point);
    offer(nearest, (struct place){at_height(point, y), wall->cell}, along);
}

static struct point2 farther_end(struct point2 a, struct point2 b, struct point2 point)
{
    return distance_squared(point, a) > distance_squared(point, b) ? a : b;
}

static bool find_crossing(struct point2 a, struct point2 b, struct point2 c, struct point2 d,
                          struct point2 *crossing)
{
    if (cross(point2_sub(b, a), point2_sub(d, c)) == 0 || !segments_meet(a, b, c, d)) {
        return false;
    }
    *crossing = fraction_point(a, b, fraction_at_crossing(a, b, c, d));
    return true;
}

// A crossing settles along the edge from `a` to `b`, towards the end that is out of the other
// solid.
static void offer_edge(struct nearest *nearest, struct view *view, struct point2 a, struct point2 b)
{
    struct point2 foot = segment_nearest(a, b, plan_of(nearest->request.point));
    struct point2 crossing;
    if (!is_in_range(nearest, foot, nearest->reach_mm)) {
        return;
    }
    offer_on_each_floor(nearest, view, foot, farther_end(a, b, foot));
    view_gather(view, (struct point2[2]){a, b}, 2, &nearest->neighbours);
    for (size_t i = 0; i < nearest->neighbours.count; i++) {
        const struct piece *other = nearest->neighbours.items[i];
        for (uint32_t j = 0; j < other->count; j++) {
            struct point2 c = other->points[j];
            struct point2 d = piece_point(other, j + 1);
            if (find_crossing(a, b, c, d, &crossing)) {
                offer_on_each_floor(nearest, view, crossing, turn(c, d, a) < turn(c, d, b) ? a : b);
            }
        }
    }
    nearest->walls.count = 0;
    view->terrain->walls_near(view->terrain, bounds_of(a, b), &nearest->walls);
    for (size_t i = 0; i < nearest->walls.count; i++) {
        const struct wall *wall = &nearest->walls.items[i];
        if (find_crossing(a, b, wall->from, wall->to, &crossing)) {
            bool a_is_inland = turn(wall->from, wall->to, a) > turn(wall->from, wall->to, b);
            offer_on_wall(nearest, view, wall, crossing, a_is_inland ? a : b);
        }
    }
}

static void offer_all(struct nearest *nearest, struct view *view, struct bounds bounds)
{
    struct point2 centre = plan_of(nearest->request.point);
    offer_on_each_floor(nearest, view, centre, centre);
    nearest->walls.count = 0;
    view->terrain->walls_near(view->terrain, bounds, &nearest->walls);
    view->ticks += (int64_t)nearest->walls.count;
    for (size_t i = 0; i < nearest->walls.count; i++) {
        const struct wall *wall = &nearest->walls.items[i];
        struct point2 foot = segment_nearest(wall->from, wall->to, centre);
        offer_on_wall(nearest, view, wall, foot, farther_end(wall->from, wall->to, foot));
    }
    view_gather_bounds(view, bounds, &nearest->pieces);
    for (size_t i = 0; i < nearest->pieces.count; i++) {
        const struct piece *piece = nearest->pieces.items[i];
        for (uint32_t j = 0; j < piece->count; j++) {
            offer_edge(nearest, view, piece->points[j], piece_point(piece, j + 1));
        }
    }
}

static void widen(struct nearest *nearest, struct view *view)
{
    int64_t range_mm = nearest->request.range_mm;
    int64_t reach_mm = min_i64(max_i64(FIRST_REACH_MM, 2 * nearest->reach_mm), range_mm);
    nearest->reach_mm = reach_mm;
    nearest->inner_squared = nearest->outer_squared;
    // The last circle takes in floors at any height.
    nearest->outer_squared = reach_mm == range_mm ? INT64_MAX : reach_mm * reach_mm;
    nearest->candidates.count = 0;

    struct point3 centre = nearest->request.point;
    struct bounds ground = view->terrain->bounds;
    struct bounds bounds = {
        {(int32_t)max_i64(ground.min.x, centre.x - reach_mm),
         (int32_t)max_i64(ground.min.z, centre.z - reach_mm)},
        {(int32_t)min_i64(ground.max.x, centre.x + reach_mm),
         (int32_t)min_i64(ground.max.z, centre.z + reach_mm)},
    };
    if (bounds.min.x <= bounds.max.x && bounds.min.z <= bounds.max.z) {
        offer_all(nearest, view, bounds);
    }
}

// Equal distances go by position, so that the order of the candidates does not matter.
static bool beats_best(const struct nearest *nearest, struct point3 point, int64_t squared)
{
    struct point3 best = nearest->best.at;
    if (squared != nearest->best_squared) {
        return squared < nearest->best_squared;
    }
    if (point.y != best.y) {
        return point.y > best.y;
    }
    return point.x != best.x ? point.x < best.x : point.z < best.z;
}

static void try_candidate(struct nearest *nearest, struct view *view,
                          struct nearest_candidate candidate)
{
    const struct nearest_request *request = &nearest->request;
    struct place place;
    if (!view_settle(view, candidate.at, candidate.along, &place)) {
        return;
    }
    int64_t squared = squared_distance_to(nearest, place.at);
    if (beats_best(nearest, place.at, squared) &&
        is_in_range(nearest, plan_of(place.at), request->range_mm) &&
        (!request->may_hold || request->may_hold(request->context, place.cell)) &&
        (!request->accepts || request->accepts(request->context, place))) {
        nearest->best = place;
        nearest->best_squared = squared;
    }
}

void nearest_begin(struct nearest *nearest, const struct nearest_request *request)
{
    nearest->request = *request;
    nearest->request.range_mm = min_i64(request->range_mm, FULL_REACH_MM);
    nearest->reach_mm = 0;
    nearest->outer_squared = -1;
    nearest->heap.count = 0;
    nearest->best_squared = INT64_MAX;
}

bool nearest_step(struct nearest *nearest, struct view *view)
{
    bool has_candidates = nearest->heap.count > 0;
    int64_t next_squared = has_candidates ? nearest->heap.items[0].key : nearest->outer_squared;
    if (next_squared == INT64_MAX) {
        return true;
    }
    if (nearest->best_squared < INT64_MAX &&
        fixed_sqrt(next_squared) > fixed_sqrt(nearest->best_squared) + SETTLE_GAIN_MM) {
        return true;
    }
    if (has_candidates) {
        try_candidate(nearest, view, nearest->candidates.items[heap_pop(&nearest->heap).node]);
    } else {
        widen(nearest, view);
    }
    return false;
}

bool nearest_find(struct nearest *nearest, struct view *view, const struct nearest_request *request,
                  struct place *place)
{
    nearest_begin(nearest, request);
    bool done = false;
    while (!done) {
        done = nearest_step(nearest, view);
    }
    *place = nearest->best;
    return nearest->best_squared < INT64_MAX;
}

void nearest_finish(struct nearest *nearest)
{
    ARRAY_FREE(nearest->candidates);
    ARRAY_FREE(nearest->heap);
    ARRAY_FREE(nearest->walls);
    ARRAY_FREE(nearest->pieces);
    ARRAY_FREE(nearest->neighbours);
    ARRAY_FREE(nearest->places);
}
