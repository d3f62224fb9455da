#include "nav/zones/repair_walk.h"

enum {
    // How far rounding and settling can move a line.
    SHAVE_MM = 3
};

// Keeps whichever of `corner` and `*best` the leg passes closer to.
static void consider(struct point2 from, struct point2 to, struct point2 corner,
                     struct point2 *best, int64_t *best_squared)
{
    int64_t squared = distance_squared(segment_nearest(from, to, corner), corner);
    if (squared < *best_squared && distance_squared(corner, to) < distance_squared(from, to)) {
        *best = corner;
        *best_squared = squared;
    }
}

// Finds a corner, nearer to `to`, of the first thing that blocks a leg.
static bool find_shaved_corner(struct world_view *view, struct place from, struct place to,
                               struct point2 *corner)
{
    struct point2 a = xz_of(from.at);
    struct point2 b = xz_of(to.at);
    struct walk_end end = view->terrain->walk(view->terrain, from.cell, a, b, FRACTION_ONE);
    struct leg leg = leg_between(from, to.at);
    struct passage passage;
    int64_t squared = SHAVE_MM * SHAVE_MM;
    if (view_first_passage(view, &leg, &passage) &&
        (!end.blocked || fraction_less(passage.in, end.at))) {
        for (uint32_t i = 0; i < passage.piece->count; i++) {
            consider(a, b, passage.piece->points[i], corner, &squared);
        }
    } else if (end.blocked) {
        consider(a, b, end.left.from, corner, &squared);
        consider(a, b, end.left.to, corner, &squared);
        consider(a, b, end.right.from, corner, &squared);
    }
    return squared < SHAVE_MM * SHAVE_MM;
}

static bool add_leg(struct world_view *view, struct place from, struct place to,
                    point2_array *points)
{
    while (!view_sees(view, from, to)) {
        struct point2 corner;
        struct place bend;
        if (!find_shaved_corner(view, from, to, &corner) ||
            !view_settle(view, at_height(corner, from.at.y), corner, &bend) ||
            !point2_equal(xz_of(bend.at), corner) || !view_sees(view, from, bend)) {
            return false;
        }
        ARRAY_PUSH(*points, corner);
        from = bend;
    }
    ARRAY_PUSH(*points, xz_of(to.at));
    return true;
}

bool repair_walk(struct world_view *view, const waypoint_array *walk, point2_array *points)
{
    struct place last = walk->items[0].place;
    points->count = 0;
    for (size_t i = 0; i < walk->count; i++) {
        struct place place;
        if (!view_settle(view, walk->items[i].place.at, xz_of(last.at), &place) ||
            !add_leg(view, last, place, points)) {
            return false;
        }
        last = place;
    }
    return true;
}
