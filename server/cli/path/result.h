// Prints the result of a `wend path` query, as text or as JSON.
#pragma once

#include "cli/path/drive_output.h"
#include "nav/nav.h"

// Returns the path's length in three dimensions.
int64_t path_result_length_mm(const struct nav_path *path);

const char *path_result_status_name(enum nav_status status);
const char *path_result_stage_name(enum nav_stage stage);

struct path_result {
    const struct nav_path *path;
    int64_t cost_mm;
    // Each of these two is NULL unless its option was given.
    const struct nav_explanation *explanation;
    const struct drive_options *drive;
};

// Each prints to standard output and flushes it.
void path_result_print_json(const struct path_result *result);
// `one_line` prints all the waypoints on one line, as for a batch.
void path_result_print_text(const struct path_result *result, bool one_line);
