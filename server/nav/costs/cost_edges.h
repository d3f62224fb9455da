// Joins the nodes of a cost graph, as cost_graph.h describes it.
#pragma once

#include "nav/costs/cost_graph.h"

// The graph has its portals and its nodes. Fails if there would be too many edges.
bool cost_edges_build(struct cost_graph *costs, const struct workers *workers, struct error *error);
