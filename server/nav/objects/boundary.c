#include "nav/objects/boundary.h"

// The nearest foot so far, among those farther than `beyond`. Distances are squared.
struct foot {
    struct point2 point;
    int64_t beyond;
    int64_t best;
    struct point2 at;
    struct point2 along;
};

static bool may_improve(const struct foot *foot, struct bounds bounds)
{
    struct point2 nearest = {
        (int32_t)max_i64(bounds.min.x, min_i64(foot->point.x, bounds.max.x)),
        (int32_t)max_i64(bounds.min.z, min_i64(foot->point.z, bounds.max.z)),
    };
    return distance_squared(nearest, foot->point) < foot->best;
}

static void try_segment(struct foot *foot, struct point2 a, struct point2 b)
{
    if (point2_equal(a, b) || !may_improve(foot, bounds_of(a, b))) {
        return;
    }
    struct point2 at = segment_nearest(a, b, foot->point);
    int64_t squared = distance_squared(at, foot->point);
    if (squared < foot->best && squared > foot->beyond) {
        foot->best = squared;
        foot->at = at;
        foot->along = distance_squared(at, a) > distance_squared(at, b) ? a : b;
    }
}

static void try_trail(struct foot *foot, const struct tracer *tracer)
{
    const struct waypoint *trail = tracer->trail.items;
    size_t leap = 0;
    for (size_t i = 1; i < tracer->trail.count; i++) {
        if (leap < tracer->leaps.count && tracer->leaps.items[leap].landing == i) {
            leap++;
        } else {
            try_segment(foot, waypoint_plan(&trail[i - 1]), waypoint_plan(&trail[i]));
        }
    }
}

static void try_leaps(struct foot *foot, const struct tracer *tracer, struct terrain *terrain)
{
    for (size_t i = 0; i < tracer->leaps.count; i++) {
        const struct wall_run *run = tracer->leaps.items[i].run;
        struct wall wall = run->first;
        for (uint32_t j = 0; j < run->count && may_improve(foot, run->bounds); j++) {
            try_segment(foot, wall.from, wall.to);
            wall = terrain->wall_beside(terrain, &wall, false);
        }
    }
}

// A foot at a pinch belongs to no floor, and must not settle on the pinch's far side.
static bool settle(struct view *view, const struct foot *foot, int32_t y, struct place *place)
{
    struct point2 at = foot->at;
    view->places.count = 0;
    view->terrain->locate(view->terrain, at, &view->places);
    if (view->places.count == 0) {
        int64_t length_mm = max_i64(1, fixed_sqrt(distance_squared(at, foot->along)));
        at = point2_between(at, foot->along, 1, length_mm);
    }
    return view_settle(view, at_height(at, y), foot->along, place);
}

// The tip of a thin wedge may hold no whole millimetre. Then the next nearest foot will do.
bool boundary_nearest(const struct detour *detour, struct view *view, struct point2 point,
                      struct place *place)
{
    const struct tracer *tracers = detour->tracers;
    struct foot foot = {.point = point, .best = -1};
    do {
        foot.beyond = foot.best;
        foot.best = INT64_MAX;
        try_trail(&foot, &tracers[0]);
        try_trail(&foot, &tracers[1]);
        try_leaps(&foot, &tracers[0], view->terrain);
        try_leaps(&foot, &tracers[1], view->terrain);
    } while (foot.best < INT64_MAX &&
             !settle(view, &foot, tracers->trail.items->place.at.y, place));
    return foot.best < INT64_MAX;
}
