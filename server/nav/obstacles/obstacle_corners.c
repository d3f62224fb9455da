#include "nav/obstacles/obstacle_corners.h"

#include "nav/obstacles/reach_ends.h"

#define NOT_ADDED UINT32_MAX

// No path bends at a point that is inside a piece or in the middle of its edge.
static bool hides(const struct obstacle_piece *piece, struct point2 point)
{
    for (uint32_t i = 0; i < piece->count; i++) {
        if (turn(piece->points[i], piece_point(piece, i + 1), point) < 0 ||
            point2_equal(piece->points[i], point)) {
            return false;
        }
    }
    return true;
}

// The first piece, by key, that hides a point, or NULL.
static const struct obstacle_piece *find_hider(struct world_view *view, struct point3 point)
{
    struct point2 spot = xz_of(point);
    const struct obstacle_piece *hider = NULL;
    view_gather(view, &spot, 1, &view->found);
    for (size_t i = 0; i < view->found.count; i++) {
        const struct obstacle_piece *piece = view->found.items[i];
        if (view_reaches(view, piece, point.y, point.y) && hides(piece, spot) &&
            (!hider || piece_key(piece) < piece_key(hider))) {
            hider = piece;
        }
    }
    return hider;
}

static bool has_corner(const struct obstacle_piece *piece, struct corner corner)
{
    for (uint32_t i = 0; i < piece->count; i++) {
        if (point2_equal(piece->points[i], corner.at)) {
            struct corner own = piece_corner(piece, i);
            return point2_equal(own.before, corner.before) && point2_equal(own.after, corner.after);
        }
    }
    return false;
}

// Does no piece hide a corner of `piece`? Of the same corner in a stack, only the first counts.
static bool is_exposed(struct world_view *view, const struct obstacle_piece *piece,
                       const struct obstacle_corner *corner)
{
    view_gather(view, &corner->corner.at, 1, &view->found);
    for (size_t i = 0; i < view->found.count; i++) {
        const struct obstacle_piece *other = view->found.items[i];
        if (other != piece && view_reaches(view, other, corner->place.at.y, corner->place.at.y) &&
            (hides(other, corner->corner.at) ||
             (piece_key(other) < piece_key(piece) && has_corner(other, corner->corner)))) {
            return false;
        }
    }
    return true;
}

static bool is_all_hidden(struct world_view *view, const struct obstacle_piece *piece, int32_t y)
{
    for (uint32_t i = 0; i < piece->count; i++) {
        if (!find_hider(view, at_height(piece->points[i], y))) {
            return false;
        }
    }
    return true;
}

// A corner is kept if the piece that hides it is not yet known, so that the search finds that piece
// if it comes this way. A piece with no visible corner adds no node, so a row of boxes is added at
// once.
static void add_corner(struct obstacle_corners *obstacle_corners, struct world_view *view,
                       struct obstacle_corner corner)
{
    const struct obstacle_piece *hider = find_hider(view, corner.place.at);
    if (hider && piece_set_find(&obstacle_corners->pieces, hider)) {
        return;
    }
    if (hider && is_all_hidden(view, hider, corner.place.at.y)) {
        piece_set_add(&obstacle_corners->pieces, hider);
        ARRAY_PUSH(obstacle_corners->pending, hider);
        return;
    }
    ARRAY_PUSH(obstacle_corners->corners, corner);
}

// Leaves in `places` those at a point of a piece where a path may bend round it.
static void find_places(struct obstacle_corners *obstacle_corners, struct world_view *view,
                        const struct obstacle_piece *piece, uint32_t index)
{
    // On a slope, the way round a piece may turn at a corner that is out of its reach.
    int64_t across_mm = fixed_sqrt(distance_squared(piece->bounds.min, piece->bounds.max));
    int32_t slope_mm = view->terrain->is_flat ? 0 : (int32_t)across_mm;
    place_array *places = &obstacle_corners->places;
    places->count = 0;
    view->terrain->locate(view->terrain, piece->points[index], places);
    size_t kept = 0;
    for (size_t i = 0; i < places->count; i++) {
        struct place place = places->items[i];
        places->items[kept] = place;
        kept += view_reaches(view, piece, place.at.y - slope_mm, place.at.y + slope_mm);
    }
    places->count = kept;
}

static void add_corners(struct obstacle_corners *obstacle_corners, struct world_view *view,
                        const struct obstacle_piece *piece)
{
    for (uint32_t i = 0; i < piece->count; i++) {
        find_places(obstacle_corners, view, piece, i);
        for (size_t j = 0; j < obstacle_corners->places.count; j++) {
            struct place place = obstacle_corners->places.items[j];
            add_corner(obstacle_corners, view,
                       (struct obstacle_corner){piece_corner(piece, i), place});
        }
    }
    reach_ends_find(view, piece, &obstacle_corners->reach_ends);
    for (size_t i = 0; i < obstacle_corners->reach_ends.count; i++) {
        add_corner(obstacle_corners, view, obstacle_corners->reach_ends.items[i]);
    }
}

void obstacle_corners_add(struct obstacle_corners *obstacle_corners, struct world_view *view,
                          const struct obstacle_piece *piece)
{
    if (piece_set_add(&obstacle_corners->pieces, piece)) {
        ARRAY_PUSH(obstacle_corners->pending, piece);
    }
    while (obstacle_corners->pending.count > 0) {
        const struct obstacle_piece *next =
            obstacle_corners->pending.items[--obstacle_corners->pending.count];
        uint32_t first = (uint32_t)obstacle_corners->corners.count;
        add_corners(obstacle_corners, view, next);
        *piece_set_find(&obstacle_corners->pieces, next) =
            (struct piece_slot){next, first, (uint32_t)obstacle_corners->corners.count};
    }
}

void obstacle_corners_of(const struct obstacle_corners *obstacle_corners,
                         const struct obstacle_piece *piece, index_array *corners)
{
    const struct piece_slot *slot = piece_set_find(&obstacle_corners->pieces, piece);
    for (uint32_t i = slot ? slot->first : 0; slot && i < slot->end; i++) {
        ARRAY_PUSH(*corners, i);
    }
}

void obstacle_corners_near(struct obstacle_corners *obstacle_corners, struct world_view *view,
                           struct point2 point, int32_t reach_mm, index_array *corners)
{
    piece_list *pieces = &obstacle_corners->pending;
    view_gather_bounds(view, bounds_around(point, reach_mm), pieces);
    pieces_sort(pieces);
    for (size_t i = 0; i < pieces->count; i++) {
        obstacle_corners_of(obstacle_corners, pieces->items[i], corners);
    }
    budget_spend(view->budget, (int64_t)pieces->count);
    pieces->count = 0;
}

struct corner_range obstacle_corners_at(struct obstacle_corners *obstacle_corners,
                                        struct world_view *view, const struct obstacle_piece *piece,
                                        uint32_t index)
{
    struct piece_slot *slot = piece_set_find(&obstacle_corners->partial_pieces, piece);
    if (!slot) {
        piece_set_add(&obstacle_corners->partial_pieces, piece);
        slot = piece_set_find(&obstacle_corners->partial_pieces, piece);
        slot->first = (uint32_t)obstacle_corners->ranges.count;
        for (uint32_t i = 0; i < piece->count; i++) {
            ARRAY_PUSH(obstacle_corners->ranges, (struct corner_range){.first = NOT_ADDED});
        }
    }
    struct corner_range *range = &obstacle_corners->ranges.items[slot->first + index];
    if (range->first == NOT_ADDED) {
        range->first = (uint32_t)obstacle_corners->corners.count;
        find_places(obstacle_corners, view, piece, index);
        for (size_t i = 0; i < obstacle_corners->places.count; i++) {
            struct obstacle_corner corner = {piece_corner(piece, index),
                                             obstacle_corners->places.items[i]};
            if (is_exposed(view, piece, &corner)) {
                ARRAY_PUSH(obstacle_corners->corners, corner);
            }
        }
        range->end = (uint32_t)obstacle_corners->corners.count;
    }
    return *range;
}

struct corner_range obstacle_corners_on_sides(struct obstacle_corners *obstacle_corners,
                                              struct world_view *view,
                                              const struct obstacle_piece *piece)
{
    if (piece_set_add(&obstacle_corners->pieces, piece)) {
        uint32_t first = (uint32_t)obstacle_corners->corners.count;
        reach_ends_find(view, piece, &obstacle_corners->reach_ends);
        for (size_t i = 0; i < obstacle_corners->reach_ends.count; i++) {
            struct obstacle_corner corner = obstacle_corners->reach_ends.items[i];
            if (is_exposed(view, piece, &corner)) {
                ARRAY_PUSH(obstacle_corners->corners, corner);
            }
        }
        *piece_set_find(&obstacle_corners->pieces, piece) =
            (struct piece_slot){piece, first, (uint32_t)obstacle_corners->corners.count};
    }
    const struct piece_slot *slot = piece_set_find(&obstacle_corners->pieces, piece);
    return (struct corner_range){slot->first, slot->end};
}

void obstacle_corners_clear(struct obstacle_corners *obstacle_corners)
{
    obstacle_corners->corners.count = 0;
    obstacle_corners->pending.count = 0;
    obstacle_corners->ranges.count = 0;
    piece_set_clear(&obstacle_corners->pieces);
    piece_set_clear(&obstacle_corners->partial_pieces);
}

void obstacle_corners_finish(struct obstacle_corners *obstacle_corners)
{
    ARRAY_FREE(obstacle_corners->corners);
    piece_set_finish(&obstacle_corners->pieces);
    piece_set_finish(&obstacle_corners->partial_pieces);
    ARRAY_FREE(obstacle_corners->ranges);
    ARRAY_FREE(obstacle_corners->pending);
    ARRAY_FREE(obstacle_corners->places);
    ARRAY_FREE(obstacle_corners->reach_ends);
}
