// Orders the graph's nodes so that those on the most shortest paths become hubs first.
//
// It samples shortest-path trees, takes the node that lies on the most of their paths, strikes
// those paths out, and goes on until none is left.
#pragma once

#include "nav/corners/graph.h"

// Returns every node once. Release the result with free(). `forecast` is about how many label
// entries that order will take.
uint32_t *hubs_order(const struct graph *graph, const struct workers *workers, size_t *forecast);
