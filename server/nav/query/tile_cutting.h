// Cuts the tiles that clients predict on out of the terrain and the links.
#pragma once

#include "nav/query/context.h"

// Does what nav_cut_tile describes, for the context's agent.
bool tile_cut(struct query_context *context, struct ground_tile *tile);
