// Finds the exit for a character that objects cover, as NAV_FIND_EXIT describes it.
//
// The line may enter no outline but those that cover its start. So it ends where it leaves the last
// of them, and only their edges need be looked at, however many other objects are about.
#pragma once

#include "nav/obstacles/view.h"

struct query_context;

// Working space. A zeroed struct is empty.
struct exit_search {
    struct query_context *context;
    struct point3 from;
    // Where the line first stands on the ground.
    struct place ground_start;
    int64_t range_mm;
    // The line must pass over this point, by which it comes from a link onto the ground.
    const struct point3 *entrance;
    // The ids of the objects whose outlines cover `from`, in order.
    index_array covering;
    // The real shapes of the objects that only touch the character, as rings of points and the end
    // of each ring.
    point2_array shape_points;
    index_array shape_ends;
    // The pieces on whose edges the exit may lie.
    piece_list pieces;
    point2_array corners;
    wall_array walls;
    piece_list found;
    // A rectangle round the pieces. Every object that affects the answer meets it.
    struct bounds blockers;
};

// `spot` is where a character at `from` would stand if no dynamic object were there. Replaces it
// with the exit and returns true, or returns false if there is none within the range.
bool exit_find(struct query_context *context, struct point3 from, int64_t range_mm,
               struct waypoint *spot);

void exit_search_finish(struct exit_search *search);
