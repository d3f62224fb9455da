// The pieces that a search has run into, and those of their corners that it may bend round.
#pragma once

#include "nav/objects/piece_set.h"
#include "nav/objects/view.h"
#include "shared/geometry/polygon.h"

struct met_corner {
    struct corner corner;
    struct place place;
};

// All zeros is an empty one.
struct meeting {
    ARRAY(struct met_corner) corners;
    // Each with its run of the corners.
    struct piece_set pieces;
    // Working space.
    piece_list pending;
    place_array places;
};

// Appends the corners of a piece that is new, and perhaps of pieces that overlap it.
void meeting_add(struct meeting *meeting, struct view *view, const struct piece *piece);
// Appends the indices of a piece's corners, if it has been met.
void meeting_corners_of(const struct meeting *meeting, const struct piece *piece,
                        index_array *corners);
// Appends those of the pieces near a point, in an order that does not depend on their history.
void meeting_corners_near(struct meeting *meeting, struct view *view, struct point2 point,
                          int32_t reach_mm, index_array *corners);
void meeting_clear(struct meeting *meeting);
void meeting_finish(struct meeting *meeting);
