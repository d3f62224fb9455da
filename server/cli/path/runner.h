// A run of `wend path`: answers queries, takes edits, and keeps what its summary and picture need.
#pragma once

#include "cli/path/drive_output.h"
#include "cli/svg/diagram.h"
#include "shared/base/times.h"

struct path_command_query {
    struct point3 from;
    struct point3 to;
    int32_t radius_mm;
};

struct path_runner_options {
    // For a query that names none.
    int32_t radius_mm;
    bool exact;
    bool explain;
    bool json;
    bool batch;
    bool summary;
    bool draw;
    struct drive_options drive;
};

// Set `scene` and `options`, and zero the rest.
struct path_runner {
    struct scene *scene;
    struct path_runner_options options;
    // The last query's.
    struct nav_path path;
    struct nav_explanation explanation;
    int32_t last_radius_mm;

    size_t count;
    size_t reached;
    int64_t total_length_mm;
    int64_t total_cost_mm;
    // Kept only for a summary.
    time_array times_ns;
    size_t edits;
    int64_t edit_ns;
    // Kept only for a picture: the queries since the last edit.
    diagram_paths drawn;
};

// Plans, and prints the answer unless only a summary is wanted. Fails only if a bake does.
bool path_runner_query(struct path_runner *runner, struct path_command_query query,
                       struct error *error);
bool path_runner_edit(struct path_runner *runner, const struct edit_line *edit,
                      struct error *error);

void path_runner_print_summary(struct path_runner *runner);
// `title` is the world's path.
bool path_runner_draw(struct path_runner *runner, const char *title, const char *svg_path,
                      struct error *error);

// Leaves the scene.
void path_runner_finish(struct path_runner *runner);
