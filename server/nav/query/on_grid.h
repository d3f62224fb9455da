// The stages of a query that differ on a grid served by zones or by the wave.
//
//     route -> detour -> smooth -> done, if within 5% of the route's cost
//                 |         '----> searches of the corners and the cells for a cheaper way
//                 '-- cut off ---> the nearest reachable point becomes the target; route again
//
// The detour works on the objects' true outlines, so it finds gaps that no row of cells runs
// through, and it alone decides what can be reached. Static objects are not baked into the zones:
// they stand among the dynamic ones.
#pragma once

#include "nav/query/query.h"

struct zone_grid;

// The grid is prepared for the radius of `objects`, and outlives the query.
void on_grid_init(struct query *query, const struct world *world, struct zone_grid *grid,
                  enum nav_planner planner, struct object_hash *objects,
                  struct object_hash *statics);
// Moves a query that has yet to begin, or is to begin again, onto a snapshot's grid.
void on_grid_move(struct query *query, struct zone_grid *grid);
// Accepts NULL.
void on_grid_destroy(struct on_grid *on_grid);

// Rebuilds the zones that a large repaint has left stale.
void on_grid_refresh(struct query *query);

// These stand in for footing_target, and for the phases QUERY_ROUTE and QUERY_SEARCH.
struct waypoint on_grid_target(struct query *query);
void on_grid_step(struct query *query);
