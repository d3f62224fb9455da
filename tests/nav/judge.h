// Holds the planner's answers against the oracle. Each check reports a fault and returns false if
// it fails.
#pragma once

#include "trial.h"

double path_plan_length(const struct nav_path *path);
bool paths_equal(const struct nav_path *a, const struct nav_path *b);

// Is the path well formed, and legal from its point `first` on? `link` is what that point is on.
bool judge_legs(struct trial *trial, const struct nav_path *path, size_t first,
                const struct link *link);

// Is the path a right answer? The oracle must have been started from its start. An exact path must
// also be the shortest.
bool judge_answer(struct trial *trial, const struct nav_path *path, struct place goal, bool exact);
