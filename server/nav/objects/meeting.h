// The pieces that a search has run into, and those of their corners that it may bend round.
#pragma once

#include "nav/objects/piece_set.h"
#include "nav/objects/view.h"

struct met_corner {
    struct corner corner;
    struct place place;
};

// All zeros is an empty one.
struct meeting {
    ARRAY(struct met_corner) corners;
    struct piece_set pieces;
    // Working space.
    piece_list pending;
    place_array places;
};

// Appends the corners of a piece that is new, and perhaps of pieces that overlap it.
void meeting_add(struct meeting *meeting, struct view *view, const struct piece *piece);
void meeting_clear(struct meeting *meeting);
void meeting_finish(struct meeting *meeting);
