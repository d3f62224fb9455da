// Orders the walls, and groups them in runs of 8, 32, 128 and so on, each with its bounds. A tracer
// on a long wall can then skip the runs that no object is near.
#pragma once

#include "nav/navmesh/navmesh.h"

void navmesh_build_runs(struct navmesh *navmesh);
// Returns how many items the array of runs has at a level.
size_t navmesh_run_count(const struct navmesh *navmesh, int level);

// These implement the functions of `struct terrain`.
struct wall navmesh_wall_beside(struct terrain *terrain, const struct wall *wall, bool backwards);
const struct wall_run *navmesh_wall_run(struct terrain *terrain, const struct wall *wall,
                                        bool backwards, int level);
