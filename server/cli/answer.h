// How the answer to a query is put, for people and for programs.
#pragma once

#include "nav/nav.h"

// Along the 3D waypoints.
int64_t answer_length_mm(const struct nav_path *path);

const char *answer_status_name(enum nav_status status);
const char *answer_stage_name(enum nav_stage stage);

// Each prints to standard output and flushes it. `explanation` may be NULL.
void answer_print_json(const struct nav_path *path, const struct nav_explanation *explanation);
// `one_line` keeps the path to a line, as a batch wants.
void answer_print_text(const struct nav_path *path, const struct nav_explanation *explanation,
                       bool one_line);
