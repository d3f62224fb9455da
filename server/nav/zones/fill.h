// Fills in a route through the cells of each level-0 zone. This is the zone router's last stage.
#pragma once

#include "nav/zones/zone_router.h"

// Replaces `way` with nodes that follow the router's exits from its start to its goal.
void fill_way(struct zone_router *router, const struct lattice *lattice, cell_array *way);

// Appends cells that were traced backwards, leaving out most of each straight run.
void way_append_trace(cell_array *way, const struct cell *trace, size_t count);
