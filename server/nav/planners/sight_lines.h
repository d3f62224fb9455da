// Adds the lines of sight that the baked graph lacks: those to the path's ends and to objects'
// corners.
#pragma once

#include "nav/planners/frontier.h"

// Finds the nodes that walls let a place see, and leaves them in the search's sweep. `wants` is as
// in a sweep's request, and is given the search.
void sight_lines_sweep(struct corner_search *search, struct place place,
                       bool (*wants)(const void *search, const struct cone *cone));

// Gives the corner of an object its estimate, and joins it to nothing.
void sight_lines_estimate(struct corner_search *search, uint32_t node);

// Joins a node on the ground, which the graph does not have, to all that it sees.
void sight_lines_join(struct corner_search *search, uint32_t node);

// Adds the corners of the pieces that a blocked leg brings into the search.
void sight_lines_add_obstacle(struct corner_search *search, const struct obstacle_piece *piece);
