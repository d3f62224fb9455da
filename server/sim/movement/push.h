// Moving a character out of what has come on top of it.
//
// A push is a jump along a straight line that crosses nothing the character could not walk through.
// With no such line the character is pinned: it stands still until something near it changes.
#pragma once

#include "sim/movement/planning.h"

// Pushes or pins a character that is inside an object, and lets one go on that no longer is.
void push_out(struct sim *sim, struct character *character);

// Finds where a character goes whose ground is about to be blocked. Call it before the repaint,
// since afterwards the planner cannot tell the new wall from the old ones. Gives the character's
// own position if there is no way out.
struct point3 push_find_exit_from_cells(struct sim *sim, const struct character *character,
                                        struct bounds cells);
// Pushes a character that `is_evicted` to its exit. An overloaded simulation only stops it for now.
void push_evict(struct sim *sim, struct character *character);

// Pushes a solid character that stands in another to the nearest free place.
void push_apart(struct sim *sim, struct character *character);

// Pins the character until a search for a free point is done. The request is NAV_FIND_EXIT, or
// NAV_FIND_NEAREST for one that has only just been put there.
void push_begin_search(const struct planning *planning, struct character *character,
                       struct nav_request request);
// Goes on with the answer to that search.
void push_end_search(struct sim *sim, struct character *character, enum nav_request_kind kind,
                     const struct nav_path *answer);

// Ends a pin and its search, for a character that is taken elsewhere.
void push_cancel(struct sim *sim, struct character *character);
