// Finds a node's lines of sight when a search comes to it, on a level that has too many to bake.
#pragma once

#include "nav/budget.h"
#include "nav/corners/corner_bake.h"
#include "nav/corners/ellipse.h"

// Replaces the sweep's `nodes` with the ends of the edges on the ground that graph_taut_edges would
// give for this approach. A few may be listed twice. If there is an ellipse, its focus is the node,
// and some ends outside it are left out.
void sights_find(struct sweep *sweep, const struct corner_bake *bake, struct approach approach,
                 const struct ellipse *ellipse, struct budget *budget);
