// The planners that implement query/planner.h, and the calls that only one of them has.
#pragma once

#include "nav/query/context.h"

// The corner planner serves any world. Its bake is a navmesh and a graph of the navmesh's corners.
extern const struct planner CORNER_PLANNER;
// These two serve a world whose ground is one grid, and that has no authored graph.
extern const struct planner ZONE_PLANNER;
extern const struct planner WAVE_PLANNER;

// These are nav_cell, nav_floors_at and nav_audit, for a level that the corner planner baked.
// `statics` has the static objects, by their index in the world.
struct nav_cell corner_planner_cell(const struct baked_level *level, size_t index);
void corner_planner_floors_at(const struct baked_level *level, struct point2 point,
                              nav_floors *floors);
void corner_planner_audit(const struct baked_level *level, const struct obstacle_set *statics,
                          nav_warnings *warnings);

bool corner_planner_has_costs(const struct baked_level *level);
// Returns the mean cost of a metre of the ground under a leg of a path, in thousandths. The level
// must have costs.
int32_t corner_planner_mean_price(struct query_context *context, struct point3 from,
                                  struct point3 to);

// Moves a query of zones or the wave onto a snapshot's grid. The query must then start again.
void grid_planner_move(struct path_query *query, struct zone_grid *grid);
