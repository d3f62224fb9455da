// In clutter the search stores no lines of sight. Each node that it closes is joined, by a depth
// scan, to what it may see. So a node costs about the same however many objects the search has met.
#pragma once

#include "nav/planners/frontier.h"

// Do so many objects stand on a route that a search along it should begin in clutter?
bool clutter_is_on_route(struct world_view *view, const waypoint_array *route);

// Offers the legs on the ground from a node that has just been closed.
void clutter_offer_legs(struct corner_search *search, uint32_t node);

// Both replace the search's `in_sight`. The first finds the nodes that a place may see, and the
// second those to which a path may go on from a closed node.
void clutter_look_round(struct corner_search *search, struct place place);
void clutter_look_onward(struct corner_search *search, uint32_t node);
