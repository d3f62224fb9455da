#include "nav/obstacles/boundary.h"

enum {
    // The walls behind an object that only leans on them are fewer than this.
    POCKET_WALL_LIMIT = 64,
    // The turns of a trail are rounded by less than this.
    TRAIL_ROUNDING_MM = 2,
};

// The nearest projection of the point onto the boundary so far, among those farther than `beyond`.
// Distances are squared.
struct foot {
    struct point2 point;
    int64_t beyond;
    int64_t best;
    struct point2 at;
    struct point2 along;
};

static bool may_improve(const struct foot *foot, struct bounds bounds)
{
    return bounds_distance_squared(bounds, foot->point) < foot->best;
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
    size_t skip = 0;
    for (size_t i = 1; i < tracer->trail.count; i++) {
        if (skip < tracer->skips.count && tracer->skips.items[skip].next_turn == i) {
            skip++;
        } else {
            try_segment(foot, waypoint_xz(&trail[i - 1]), waypoint_xz(&trail[i]));
        }
    }
}

static void try_skips(struct foot *foot, const struct tracer *tracer, struct terrain *terrain)
{
    for (size_t i = 0; i < tracer->skips.count; i++) {
        const struct wall_run *run = tracer->skips.items[i].run;
        struct wall wall = run->first;
        for (uint32_t j = 0; j < run->count && may_improve(foot, run->bounds); j++) {
            try_segment(foot, wall.from, wall.to);
            wall = terrain->wall_beside(terrain, &wall, false);
        }
    }
}

// A point where two parts of a floor only touch belongs to neither, and must not be moved to the
// far part.
static bool settle(struct world_view *view, const struct foot *foot, int32_t y, struct place *place)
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
bool boundary_nearest(const struct detour *detour, struct world_view *view, struct point2 point,
                      struct place *place)
{
    const struct tracer *tracers = detour->tracers;
    struct foot foot = {.point = point, .best = -1};
    do {
        foot.beyond = foot.best;
        foot.best = INT64_MAX;
        try_trail(&foot, &tracers[0]);
        try_trail(&foot, &tracers[1]);
        try_skips(&foot, &tracers[0], view->terrain);
        try_skips(&foot, &tracers[1], view->terrain);
    } while (foot.best < INT64_MAX &&
             !settle(view, &foot, tracers->trail.items->place.at.y, place));
    return foot.best < INT64_MAX;
}

// Without an arc's objects, the boundary would follow the walls behind them. Finds the rectangle
// round that pocket, or returns false if the walls do not soon lead to the arc's other end.
static bool find_pocket(struct terrain *terrain, const struct object_arc *arc, bool backwards,
                        struct bounds *pocket)
{
    if (arc->left.cell == NO_CELL || arc->reached.cell == NO_CELL) {
        return false;
    }
    struct wall wall = arc->left;
    struct point2 at = arc->from;
    *pocket = arc->bounds;
    for (int i = 0; i < POCKET_WALL_LIMIT; i++) {
        struct point2 end = backwards ? wall.from : wall.to;
        if (wall.cell == arc->reached.cell && wall.id == arc->reached.id &&
            distance_squared(arc->to, end) <= distance_squared(at, end)) {
            *pocket = bounds_grown(*pocket, TRAIL_ROUNDING_MM);
            return true;
        }
        *pocket = bounds_include(*pocket, end);
        at = end;
        wall = terrain->wall_beside(terrain, &wall, backwards);
    }
    return false;
}

// Where two tracers met on an object, each has walked a part of one arc. This gives a tracer's last
// arc the rest of it. If the other tracer walked the whole, the arc becomes empty.
static struct object_arc completed_arc(const struct detour *detour, int side)
{
    struct object_arc arc = ARRAY_LAST(detour->tracers[side].arcs);
    const struct object_arc *rest = &ARRAY_LAST(detour->tracers[1 - side].arcs);
    if (!detour->have_met || arc.reached.cell != NO_CELL) {
        return arc;
    }
    if (!detour->tracers[side].stretch.on_piece || rest->reached.cell != NO_CELL) {
        arc.bounds = BOUNDS_EMPTY;
        return arc;
    }
    arc.bounds = bounds_union(arc.bounds, rest->bounds);
    arc.reached = rest->left;
    arc.to = rest->from;
    return arc;
}

// An object that only leans on a wall is part of the boundary too. But it blocks only the pocket
// behind it, so it is usually left out.
struct bounds boundary_blockers(const struct detour *detour, struct world_view *view,
                                struct point2 start, struct bounds wanted)
{
    struct bounds blockers = detour->tracers[0].arcs.items[0].bounds;
    for (int side = 0; side < 2; side++) {
        const struct tracer *tracer = &detour->tracers[side];
        for (size_t i = 0; i < tracer->arcs.count; i++) {
            struct object_arc arc =
                i + 1 < tracer->arcs.count ? tracer->arcs.items[i] : completed_arc(detour, side);
            struct bounds pocket;
            if (!find_pocket(view->terrain, &arc, tracer->solid == SIDE_LEFT, &pocket) ||
                bounds_hold(pocket, start) || bounds_meet(pocket, wanted)) {
                blockers = bounds_union(blockers, arc.bounds);
            }
            budget_spend_overhead(view->budget, POCKET_WALL_LIMIT / 8);
        }
    }
    return bounds_grown(blockers, TRAIL_ROUNDING_MM);
}
