// In clutter the search stores no lines of sight. Each node that it closes is joined, by a depth
// scan, to what it may see. So a node costs about the same however many objects the search has met.
#pragma once

#include "nav/planners/frontier.h"

// Do so many objects stand on a route that a search along it should begin in clutter?
bool clutter_is_on_route(struct world_view *view, const waypoint_array *route);

// Offers the legs on the ground from a node that has just been closed.
void clutter_offer_legs(struct corner_search *search, uint32_t node);

// Replaces the search's `in_sight` with the nodes that a place may see.
void clutter_look_round(struct corner_search *search, struct place place);
