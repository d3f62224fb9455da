// The lines of sight that the search adds to the baked graph: to its ends, and to objects' corners.
#pragma once

#include "nav/query/frontier.h"

// Leaves the nodes that a place sees in the search's sweep.
void sights_look(struct search *search, struct place place);

// Joins a node on the ground, which the graph does not have, to all that it sees.
void sights_join(struct search *search, uint32_t node);

// Adds the corners of the pieces that a blocked leg brings into the search.
void sights_meet(struct search *search, uint32_t from, const struct piece *piece);
