#include "nav/obstacles/tighten.h"

enum {
    // Tightening gives up after this many pulls for each waypoint, which is far more than a valid
    // walk needs.
    PULLS_PER_WAYPOINT = 64
};

struct slack_bend {
    struct point2 a;
    struct point2 b;
    struct point2 c;
    // Where the triangle lies for someone who walks the bend.
    enum side inside;
};

// A corner on the triangle's rim counts only if its solid lies within.
static bool is_within(const struct slack_bend *bend, struct point2 from, struct point2 to,
                      const struct corner *corner)
{
    int64_t depth = bend->inside * turn(from, to, corner->at);
    return depth > 0 || (depth == 0 && bend->inside * turn(from, to, corner->before) >= 0 &&
                         bend->inside * turn(from, to, corner->after) >= 0);
}

static bool is_in_the_way(const struct slack_bend *bend, const struct corner *corner)
{
    return bend->inside * turn(bend->c, bend->a, corner->at) > 0 &&
           is_within(bend, bend->a, bend->b, corner) && is_within(bend, bend->b, bend->c, corner) &&
           turn(corner->before, corner->at, corner->after) != 0;
}

static void gather_corners(struct tightener *tightener, struct world_view *view,
                           const struct slack_bend *bend, const struct place *places[3])
{
    corner_array *corners = &tightener->corners;
    bool is_left = bend->inside == SIDE_LEFT;
    struct point2 triangle[3] = {bend->a, is_left ? bend->b : bend->c, is_left ? bend->c : bend->b};
    int64_t low_y = min_i64(places[0]->at.y, min_i64(places[1]->at.y, places[2]->at.y));
    int64_t high_y = max_i64(places[0]->at.y, max_i64(places[1]->at.y, places[2]->at.y));
    corners->count = 0;
    view->terrain->corners_in(view->terrain, places[0]->cell, triangle, corners);
    view_gather(view, triangle, 3, &tightener->pieces);
    for (size_t i = 0; i < tightener->pieces.count; i++) {
        const struct obstacle_piece *piece = tightener->pieces.items[i];
        if (view_reaches(view, piece, (int32_t)low_y, (int32_t)high_y)) {
            for (uint32_t j = 0; j < piece->count; j++) {
                if (triangle_holds(triangle[0], triangle[1], triangle[2], piece->points[j])) {
                    ARRAY_PUSH(*corners, piece_corner(piece, j));
                }
            }
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < corners->count; i++) {
        if (is_in_the_way(bend, &corners->items[i])) {
            corners->items[kept++] = corners->items[i];
        }
    }
    corners->count = kept;
    budget_spend(view->budget, 8);
}

// The hull's corner before `from`, going back from the bend's end to its start.
static struct point2 wrap(const corner_array *corners, const struct slack_bend *bend,
                          struct point2 from)
{
    struct point2 best = bend->a;
    for (size_t i = 0; i < corners->count; i++) {
        struct point2 point = corners->items[i].at;
        int64_t outside = bend->inside * turn(from, best, point);
        if (outside > 0 ||
            (outside == 0 && dot(point2_sub(point, best), point2_sub(best, from)) > 0)) {
            best = point;
        }
    }
    return best;
}

// Puts the hull that replaces a slack bend in front of what is still to come.
static void pull(struct tightener *tightener, struct world_view *view,
                 const struct slack_bend *bend, const struct place *places[3])
{
    gather_corners(tightener, view, bend, places);
    int32_t y = places[1]->at.y;
    struct point2 point = wrap(&tightener->corners, bend, bend->c);
    while (!point2_equal(point, bend->a)) {
        struct waypoint corner = waypoint_on_ground((struct place){at_height(point, y), NO_CELL});
        corner.solid = bend->inside;
        ARRAY_PUSH(tightener->pending, corner);
        point = wrap(&tightener->corners, bend, point);
    }
}

// Moves the next waypoint to the path. A new corner learns its cell by the walk there.
static bool keep_next(struct tightener *tightener, struct world_view *view, waypoint_array *path)
{
    struct waypoint next = tightener->pending.items[--tightener->pending.count];
    if (next.link == NAV_NO_LINK && next.place.cell == NO_CELL) {
        struct terrain *terrain = view->terrain;
        const struct waypoint *last = &ARRAY_LAST(*path);
        struct point2 point = waypoint_xz(&next);
        struct walk_end end =
            terrain->walk(terrain, last->place.cell, waypoint_xz(last), point, FRACTION_ONE);
        if (end.blocked) {
            return false;
        }
        next.place.cell = end.cell;
        next.place.at.y = terrain->height(terrain, end.cell, point);
    }
    ARRAY_PUSH(*path, next);
    return true;
}

// Checks the bend at the path's last waypoint. Returns false if the waypoint stays. Otherwise it
// removes the waypoint or its duplicate.
static bool ease_last(struct tightener *tightener, struct world_view *view, waypoint_array *path)
{
    struct waypoint next = ARRAY_LAST(tightener->pending);
    const struct waypoint *last = &ARRAY_LAST(*path);
    bool is_fixed = path->count == 1 || last->link != NAV_NO_LINK || last->is_fixed;
    if (next.link != NAV_NO_LINK) {
        return false;
    }
    if (next.rounded && point2_equal(waypoint_xz(last), waypoint_xz(&next))) {
        tightener->pending.count--;
        return true;
    }
    if (is_fixed) {
        return false;
    }
    struct slack_bend bend = {waypoint_xz(last - 1), waypoint_xz(last), waypoint_xz(&next), 0};
    bend.inside = (enum side)sign_of(turn(bend.a, bend.b, bend.c));
    if (bend.inside != SIDE_NONE && bend.inside == last->solid) {
        return false;
    }
    ARRAY_LAST(tightener->pending).is_checked = false;
    if (bend.inside != SIDE_NONE) {
        pull(tightener, view, &bend,
             (const struct place *[3]){&last[-1].place, &last->place, &next.place});
    }
    path->count--;
    return true;
}

static bool is_clear(struct world_view *view, const waypoint_array *path)
{
    for (size_t i = 1; i < path->count; i++) {
        const struct waypoint *to = &path->items[i];
        if (to->rounded || (to->link == NAV_NO_LINK && !to->is_checked &&
                            !view_sees(view, to[-1].place, to->place))) {
            return false;
        }
    }
    return true;
}

bool tighten(struct tightener *tightener, struct world_view *view, const waypoint_array *walk,
             waypoint_array *path)
{
    tightener->pending.count = 0;
    for (size_t i = walk->count; i-- > 1;) {
        ARRAY_PUSH(tightener->pending, walk->items[i]);
    }
    path->count = 0;
    ARRAY_PUSH(*path, walk->items[0]);
    size_t pulls_left = PULLS_PER_WAYPOINT * walk->count;
    while (tightener->pending.count > 0) {
        if (ease_last(tightener, view, path) ? --pulls_left == 0
                                             : !keep_next(tightener, view, path)) {
            return false;
        }
    }
    return is_clear(view, path);
}

void tightener_finish(struct tightener *tightener)
{
    ARRAY_FREE(tightener->pending);
    ARRAY_FREE(tightener->corners);
    ARRAY_FREE(tightener->pieces);
}
