// The walls in order, and in runs of 4, 16, 64 and so on, each with its bounds. A walk along a long
// wall can then leap over the runs that no object is near.
#pragma once

#include "nav/ground/ground.h"

void ground_build_runs(struct ground *ground);

// As `struct terrain` describes them.
struct wall ground_wall_beside(struct terrain *terrain, const struct wall *wall, bool backwards);
const struct wall_run *ground_wall_run(struct terrain *terrain, const struct wall *wall,
                                       bool backwards, int level);
