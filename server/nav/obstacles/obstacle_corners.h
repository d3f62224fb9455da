// The pieces that a search has run into, and those of their corners that it may bend round.
#pragma once

#include "nav/obstacles/piece_set.h"
#include "nav/obstacles/view.h"
#include "shared/geometry/polygon.h"

struct obstacle_corner {
    struct corner corner;
    struct place place;
};

typedef ARRAY(struct obstacle_corner) obstacle_corner_array;

// The corners from `first` up to `end`.
struct corner_range {
    uint32_t first;
    uint32_t end;
};

// A zeroed struct is empty.
struct obstacle_corners {
    obstacle_corner_array corners;
    // The pieces that are known, each with its range in `corners`.
    struct piece_set pieces;
    // The pieces that are added a point at a time, each with its run of `ranges`, one for a point.
    struct piece_set partial_pieces;
    ARRAY(struct corner_range) ranges;
    // Working space.
    piece_list pending;
    place_array places;
    obstacle_corner_array reach_ends;
};

// Appends the corners of a piece that is new, and perhaps of pieces that overlap it.
void obstacle_corners_add(struct obstacle_corners *obstacle_corners, struct world_view *view,
                          const struct obstacle_piece *piece);
// Appends the indices of a piece's corners, if the piece has been added.
void obstacle_corners_of(const struct obstacle_corners *obstacle_corners,
                         const struct obstacle_piece *piece, index_array *corners);
// Appends the corner indices of the pieces near a point, in an order that does not depend on
// earlier edits.
void obstacle_corners_near(struct obstacle_corners *obstacle_corners, struct world_view *view,
                           struct point2 point, int32_t reach_mm, index_array *corners);
// Returns the corners at one point of a piece, and adds them the first time. There is one for each
// floor on which no other piece hides the point.
struct corner_range obstacle_corners_at(struct obstacle_corners *obstacle_corners,
                                        struct world_view *view, const struct obstacle_piece *piece,
                                        uint32_t index);
// Does the same for the corners on a piece's sides, where a sloping floor leaves its reach. A
// search uses either these two or the three above.
struct corner_range obstacle_corners_on_sides(struct obstacle_corners *obstacle_corners,
                                              struct world_view *view,
                                              const struct obstacle_piece *piece);
void obstacle_corners_clear(struct obstacle_corners *obstacle_corners);
void obstacle_corners_finish(struct obstacle_corners *obstacle_corners);
