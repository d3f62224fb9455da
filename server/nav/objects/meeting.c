#include "nav/objects/meeting.h"

// No path bends at a point that is inside a piece or in the middle of its edge.
static bool hides(const struct piece *piece, struct point2 point)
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
static const struct piece *find_hider(struct view *view, struct point3 point)
{
    struct point2 spot = plan_of(point);
    const struct piece *hider = NULL;
    view_gather(view, &spot, 1, &view->found);
    for (size_t i = 0; i < view->found.count; i++) {
        const struct piece *piece = view->found.items[i];
        if (view_reaches(view, piece, point.y, point.y) && hides(piece, spot) &&
            (!hider || piece_key(piece) < piece_key(hider))) {
            hider = piece;
        }
    }
    return hider;
}

static bool is_all_hidden(struct view *view, const struct piece *piece, int32_t y)
{
    for (uint32_t i = 0; i < piece->count; i++) {
        if (!find_hider(view, at_height(piece->points[i], y))) {
            return false;
        }
    }
    return true;
}

// A corner that an unmet piece hides is kept, to lead the search on to that piece if it comes this
// way. But a piece with no corner to show costs nothing to meet, so a row of boxes is met at once.
static void add_corner(struct meeting *meeting, struct view *view, struct met_corner corner)
{
    const struct piece *hider = find_hider(view, corner.place.at);
    if (hider && piece_set_find(&meeting->pieces, hider)) {
        return;
    }
    if (hider && is_all_hidden(view, hider, corner.place.at.y)) {
        piece_set_add(&meeting->pieces, hider);
        ARRAY_PUSH(meeting->pending, hider);
        return;
    }
    ARRAY_PUSH(meeting->corners, corner);
}

static void add_corners(struct meeting *meeting, struct view *view, const struct piece *piece)
{
    // On a slope, the way round a piece may turn at a corner that is out of its reach.
    int64_t across_mm = fixed_sqrt(distance_squared(piece->bounds.min, piece->bounds.max));
    int32_t slope_mm = view->terrain->level ? 0 : (int32_t)across_mm;
    for (uint32_t i = 0; i < piece->count; i++) {
        meeting->places.count = 0;
        view->terrain->locate(view->terrain, piece->points[i], &meeting->places);
        for (size_t j = 0; j < meeting->places.count; j++) {
            struct place place = meeting->places.items[j];
            if (view_reaches(view, piece, place.at.y - slope_mm, place.at.y + slope_mm)) {
                add_corner(meeting, view, (struct met_corner){piece_corner(piece, i), place});
            }
        }
    }
}

void meeting_add(struct meeting *meeting, struct view *view, const struct piece *piece)
{
    if (piece_set_add(&meeting->pieces, piece)) {
        ARRAY_PUSH(meeting->pending, piece);
    }
    while (meeting->pending.count > 0) {
        const struct piece *next = meeting->pending.items[--meeting->pending.count];
        uint32_t first = (uint32_t)meeting->corners.count;
        add_corners(meeting, view, next);
        *piece_set_find(&meeting->pieces, next) =
            (struct piece_slot){next, first, (uint32_t)meeting->corners.count};
    }
}

void meeting_corners_of(const struct meeting *meeting, const struct piece *piece,
                        index_array *corners)
{
    const struct piece_slot *slot = piece_set_find(&meeting->pieces, piece);
    for (uint32_t i = slot ? slot->first : 0; slot && i < slot->end; i++) {
        ARRAY_PUSH(*corners, i);
    }
}

void meeting_corners_near(struct meeting *meeting, struct view *view, struct point2 point,
                          int32_t reach_mm, index_array *corners)
{
    piece_list *pieces = &meeting->pending;
    view_gather_bounds(view, bounds_around(point, reach_mm), pieces);
    pieces_sort(pieces);
    for (size_t i = 0; i < pieces->count; i++) {
        meeting_corners_of(meeting, pieces->items[i], corners);
    }
    budget_spend(view->budget, (int64_t)pieces->count);
    pieces->count = 0;
}

void meeting_clear(struct meeting *meeting)
{
    meeting->corners.count = 0;
    meeting->pending.count = 0;
    piece_set_clear(&meeting->pieces);
}

void meeting_finish(struct meeting *meeting)
{
    ARRAY_FREE(meeting->corners);
    piece_set_finish(&meeting->pieces);
    ARRAY_FREE(meeting->pending);
    ARRAY_FREE(meeting->places);
}
