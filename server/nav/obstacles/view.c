#include "nav/obstacles/view.h"

#include "shared/geometry/polygon.h"

enum {
    // These are the measured costs of each kind of work.
    TICKS_PER_GATHER = 3,
    ENTRIES_PER_TICK = 12,
    CELLS_PER_TICK = 3,
    TICKS_PER_SPOKE = 2,
    // Up to this many of an agent's own obstacles are looked through one by one.
    FEW_EXTRAS = 16,
    // The walls along a long segment are gathered for this much of it at a time.
    WALL_STRETCH_MM = 16 * 1000,
};

void view_open(struct world_view *view, const struct nav_agent *agent)
{
    view->filter = agent ? agent->filter : (struct character_filter){0};
    view->selection = obstacle_set_select(view->set, view->filter);
    if (view->extra_count > FEW_EXTRAS && view->built_count > 0) {
        obstacle_set_clear(&view->extra_set);
    }
    view->extra_count = agent ? agent->extra_obstacle_count : 0;
    view->has_pieces =
        view->set->common.current_piece_count > 0 || view->selection.layer || view->extra_count > 0;
    view->built_count = 0;
    view->terrain->cells_read = 0;
    for (uint32_t i = 0; i < view->extra_count; i++) {
        if (i == view->extras.count) {
            ARRAY_PUSH(view->extras, (struct body){0});
        }
        body_set_obstacle(&view->extras.items[i], &agent->extra_obstacles[i]);
    }
}

void view_build_extras(struct world_view *view)
{
    while (view->built_count < view->extra_count) {
        struct body *body = &view->extras.items[view->built_count];
        body_build(body, NAV_OBJECT_ID_LIMIT + (uint32_t)view->built_count++, view->set->radius_mm);
        // An obstacle that is not in the way keeps its place, so that the others keep their ids.
        if (!filter_blocks(body->obstacle.filter, view->filter)) {
            body->pieces.count = 0;
        }
        if (view->extra_count > FEW_EXTRAS) {
            obstacle_set_insert(&view->extra_set, body);
        }
        budget_spend_overhead(view->budget,
                              (int64_t)body->obstacle.shape->spokes.count * TICKS_PER_SPOKE);
    }
}

void view_finish(struct world_view *view)
{
    for (size_t i = 0; i < view->extras.count; i++) {
        body_finish(&view->extras.items[i]);
    }
    ARRAY_FREE(view->extras);
    obstacle_set_finish(&view->extra_set);
    ARRAY_FREE(view->visits.by_slot);
    ARRAY_FREE(view->found);
    ARRAY_FREE(view->places);
}

static void spend_on_terrain(struct world_view *view, int64_t other_ticks)
{
    int64_t ticks = view->terrain->cells_read / CELLS_PER_TICK;
    view->terrain->cells_read %= CELLS_PER_TICK;
    budget_spend_overhead(view->budget, ticks + other_ticks);
}

// Appends the pieces of the agent's own obstacles, and returns how many were read.
static size_t gather_extras(struct world_view *view, const struct point2 *points, size_t count,
                            piece_list *pieces)
{
    if (view->extra_count > FEW_EXTRAS) {
        return obstacle_set_gather(&view->extra_set, &(struct obstacle_selection){0}, &view->visits,
                                   points, count, pieces);
    }
    struct bounds bounds = bounds_of_points(points, count);
    size_t read_count = 0;
    for (size_t i = 0; i < view->extra_count; i++) {
        const struct body *body = &view->extras.items[i];
        read_count += body->pieces.count;
        for (size_t j = 0; j < body->pieces.count; j++) {
            if (bounds_meet(body->pieces.items[j].bounds, bounds)) {
                ARRAY_PUSH(*pieces, &body->pieces.items[j]);
            }
        }
    }
    return read_count;
}

bool view_is_far_from(struct world_view *view, const waypoint_array *path)
{
    if (!view->has_pieces || view->extra_count > 0) {
        return !view->has_pieces;
    }
    struct bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < path->count; i++) {
        bounds = bounds_include(bounds, waypoint_xz(&path->items[i]));
    }
    const struct obstacle_layer *layer = view->selection.layer;
    if (piece_hash_may_meet(&view->set->common.hash, bounds) ||
        (layer && piece_hash_may_meet(&layer->hash, bounds))) {
        return false;
    }
    budget_spend(view->budget, TICKS_PER_GATHER * ((int64_t)path->count - 1));
    return true;
}

void view_gather(struct world_view *view, const struct point2 *points, size_t count,
                 piece_list *pieces)
{
    pieces->count = 0;
    if (!view->has_pieces) {
        return;
    }
    size_t entry_count =
        obstacle_set_gather(view->set, &view->selection, &view->visits, points, count, pieces);
    if (view->extra_count > 0) {
        entry_count += gather_extras(view, points, count, pieces);
    }
    view->budget->ticks += TICKS_PER_GATHER;
    // Each piece near a segment is about to be clipped, which costs more than any other use.
    size_t use_ticks = count == 2 ? pieces->count : pieces->count / 2;
    spend_on_terrain(view, (int64_t)(entry_count / ENTRIES_PER_TICK + use_ticks));
}

void view_gather_bounds(struct world_view *view, struct bounds bounds, piece_list *pieces)
{
    struct point2 points[4] = {
        bounds.min, {bounds.min.x, bounds.max.z}, bounds.max, {bounds.max.x, bounds.min.z}};
    view_gather(view, points, COUNT_OF(points), pieces);
}

void view_gather_walls(struct world_view *view, struct bounds bounds, wall_array *walls)
{
    walls->count = 0;
    view->terrain->walls_near(view->terrain, bounds, walls);
    spend_on_terrain(view, 2);
}

void view_gather_walls_along(struct world_view *view, struct point2 from, struct point2 to,
                             wall_array *walls)
{
    struct point2 size = point2_sub(to, from);
    int64_t count = 1 + min_i64(abs(size.x), abs(size.z)) / WALL_STRETCH_MM;
    walls->count = 0;
    for (int64_t i = 0; i < count; i++) {
        struct bounds bounds =
            bounds_of(point2_between(from, to, i, count), point2_between(from, to, i + 1, count));
        view->terrain->walls_near(view->terrain, bounds_grown(bounds, 1), walls);
        spend_on_terrain(view, 2);
    }
}

struct body view_body_of(const struct world_view *view, const struct obstacle_piece *piece)
{
    return piece->object < NAV_OBJECT_ID_LIMIT
               ? *obstacle_set_body(view->set, piece)
               : view->extras.items[piece->object - NAV_OBJECT_ID_LIMIT];
}

static bool covers(const struct world_view *view, const struct obstacle_piece *piece,
                   struct point3 point)
{
    return view_reaches(view, piece, point.y, point.y) &&
           convex_contains(piece->points, piece->count, xz_of(point));
}

void view_gather_covers(struct world_view *view, struct point3 point, piece_list *pieces)
{
    struct point2 spot = xz_of(point);
    view_gather(view, &spot, 1, pieces);
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        pieces->items[kept] = pieces->items[i];
        kept += covers(view, pieces->items[i], point);
    }
    pieces->count = kept;
    pieces_sort(pieces);
}

const struct obstacle_piece *view_cover(struct world_view *view, struct point3 point)
{
    struct point2 spot = xz_of(point);
    const struct obstacle_piece *cover = NULL;
    view_gather(view, &spot, 1, &view->found);
    for (size_t i = 0; i < view->found.count; i++) {
        const struct obstacle_piece *piece = view->found.items[i];
        if ((!cover || piece_key(piece) < piece_key(cover)) && covers(view, piece, point)) {
            cover = piece;
        }
    }
    return cover;
}

static int32_t ground_height_at(struct world_view *view, const struct leg *leg, struct fraction at)
{
    struct terrain *terrain = view->terrain;
    struct point2 from = xz_of(leg->from);
    struct point2 to = xz_of(leg->to);
    at = fraction_less(at, leg->start) ? leg->start : at;
    struct walk_end end = terrain->walk(terrain, leg->cell, from, to, at);
    return terrain->height(terrain, end.cell, fraction_point(from, to, end.blocked ? end.at : at));
}

// Keeps the part of a passage where a leg that climbs or falls is within the piece's reach.
static void clip_by_height(const struct world_view *view, const struct leg *leg,
                           struct passage *passage)
{
    int64_t rise = (int64_t)leg->to.y - leg->from.y;
    int64_t to_underside = (int64_t)passage->piece->base_y - view->headroom_mm - leg->from.y;
    int64_t to_top = (int64_t)passage->piece->top_y - leg->from.y;
    struct fraction in = {rise > 0 ? to_underside : -to_top, llabs(rise)};
    struct fraction out = {rise > 0 ? to_top : -to_underside, llabs(rise)};
    passage->in = fraction_less(passage->in, in) ? in : passage->in;
    passage->out = fraction_less(out, passage->out) ? out : passage->out;
}

static bool is_level(const struct world_view *view, const struct leg *leg)
{
    return leg->cell == NO_CELL ? leg->from.y == leg->to.y : view->terrain->is_flat;
}

// Does all of view_passage but look up the heights of sloping ground.
static inline bool may_pass_through(const struct world_view *view, const struct leg *leg,
                                    const struct obstacle_piece *piece, struct passage *passage)
{
    if ((is_level(view, leg) && !view_reaches(view, piece, leg->from.y, leg->from.y)) ||
        !piece_clip(piece, xz_of(leg->from), xz_of(leg->to), passage) ||
        !fraction_less(leg->start, passage->out)) {
        return false;
    }
    if (is_level(view, leg) || leg->cell != NO_CELL) {
        return true;
    }
    clip_by_height(view, leg, passage);
    return fraction_less(passage->in, passage->out) && fraction_less(leg->start, passage->out);
}

// Does the rest.
static bool reaches_ground(struct world_view *view, const struct leg *leg,
                           const struct passage *passage)
{
    if (leg->cell == NO_CELL || view->terrain->is_flat) {
        return true;
    }
    spend_on_terrain(view, 2);
    int32_t in_y = ground_height_at(view, leg, passage->in);
    if (view_reaches(view, passage->piece, in_y, in_y)) {
        return true;
    }
    int32_t out_y = ground_height_at(view, leg, passage->out);
    return view_reaches(view, passage->piece, (int32_t)min_i64(in_y, out_y),
                        (int32_t)max_i64(in_y, out_y));
}

bool view_passage(struct world_view *view, const struct leg *leg,
                  const struct obstacle_piece *piece, struct passage *passage)
{
    return may_pass_through(view, leg, piece, passage) && reaches_ground(view, leg, passage);
}

static bool begins_first(const struct passage *a, const struct passage *b)
{
    return fraction_less(a->in, b->in) ||
           (!fraction_less(b->in, a->in) && piece_key(a->piece) < piece_key(b->piece));
}

bool view_first_of(struct world_view *view, const struct leg *leg, const piece_list *pieces,
                   struct passage *passage)
{
    bool blocked = false;
    for (size_t i = 0; i < pieces->count; i++) {
        struct passage candidate;
        if (may_pass_through(view, leg, pieces->items[i], &candidate) &&
            (!blocked || begins_first(&candidate, passage)) &&
            reaches_ground(view, leg, &candidate)) {
            *passage = candidate;
            blocked = true;
        }
    }
    return blocked;
}

bool view_first_passage(struct world_view *view, const struct leg *leg, struct passage *passage)
{
    struct point2 ends[2] = {xz_of(leg->from), xz_of(leg->to)};
    view_gather(view, ends, 2, &view->found);
    return view_first_of(view, leg, &view->found, passage);
}

bool view_sees(struct world_view *view, struct place from, struct place to)
{
    struct leg leg = leg_between(from, to.at);
    budget_spend(view->budget, 3);
    if (!terrain_sees(view->terrain, from, to)) {
        return false;
    }
    view_gather(view, (struct point2[2]){xz_of(from.at), xz_of(to.at)}, 2, &view->found);
    for (size_t i = 0; i < view->found.count; i++) {
        struct passage passage;
        if (view_passage(view, &leg, view->found.items[i], &passage)) {
            return false;
        }
    }
    return true;
}

// Returns how many places a floor has at a point: more than one where its parts touch at a pinch.
static int find_places(struct world_view *view, struct point3 point, int32_t slope_mm,
                       struct place *place)
{
    view->places.count = 0;
    view->terrain->locate(view->terrain, xz_of(point), &view->places);
    budget_spend(view->budget, 2);
    int64_t slack_mm = view->terrain->is_flat ? 0 : view->terrain->same_floor_mm + slope_mm;
    int count = 0;
    for (size_t i = 0; i < view->places.count; i++) {
        if (llabs((int64_t)view->places.items[i].at.y - point.y) <= slack_mm) {
            *place = view->places.items[i];
            count++;
        }
    }
    return count;
}

// A path never ends on a pinch, where two parts of a floor only touch, since the next path could
// then start on the other part.
static bool settle_round(struct world_view *view, struct point3 centre, int32_t slope_mm,
                         struct place *place)
{
    for (int i = 0; i < NUDGE_COUNT; i++) {
        int count = find_places(view, point_nudged(centre, i), slope_mm, place);
        if (count > 1) {
            return false;
        }
        if (count == 1 && !view_cover(view, place->at)) {
            return true;
        }
    }
    return false;
}

// Does one piece cover every point that view_settle would try?
static bool is_deeply_covered(struct world_view *view, struct point3 point, struct point2 farthest)
{
    const struct obstacle_piece *cover = view_cover(view, point);
    int32_t slack_mm = view->terrain->is_flat ? 0 : view->terrain->same_floor_mm + SETTLE_LIMIT_MM;
    if (!cover || !view_reaches(view, cover, point.y - slack_mm, point.y - slack_mm) ||
        !view_reaches(view, cover, point.y + slack_mm, point.y + slack_mm)) {
        return false;
    }
    struct bounds tried = bounds_grown(bounds_of(xz_of(point), farthest), 1);
    struct point2 corners[] = {
        tried.min, {tried.min.x, tried.max.z}, tried.max, {tried.max.x, tried.min.z}};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        if (!convex_contains(cover->points, cover->count, corners[i])) {
            return false;
        }
    }
    return true;
}

bool view_settle(struct world_view *view, struct point3 point, struct point2 along,
                 struct place *place)
{
    struct point2 origin = xz_of(point);
    int64_t length_mm = max_i64(1, fixed_sqrt(distance_squared(origin, along)));
    for (int32_t step_mm = 0; step_mm <= min_i64(SETTLE_LIMIT_MM, length_mm);
         step_mm = (int32_t)max_i64(2, 2 * (int64_t)step_mm)) {
        struct point2 centre = point2_between(origin, along, step_mm, length_mm);
        if (settle_round(view, at_height(centre, point.y), step_mm, place)) {
            return true;
        }
        if (step_mm == 0 &&
            is_deeply_covered(
                view, point,
                point2_between(origin, along, min_i64(SETTLE_LIMIT_MM, length_mm), length_mm))) {
            return false;
        }
    }
    return false;
}
