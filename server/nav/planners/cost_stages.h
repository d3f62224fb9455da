// The corner planner's stages in a world with costs:
//
//     cheapest route -> detour -> tighten, refine -> done, if within 2% of the route
//                         |                  '----> search the cost graph -> refine -> done
//                         '-- no way round -> the shortest path -> search the cost graph ...
//
// The stages for shortest paths alone decide what can be reached, and where a partial path ends.
#pragma once

#include "nav/query/query.h"

// Takes a query from its route to its end.
void cost_stages_run(struct path_query *query);
