// Runs the queries and edits of `wend path`, and collects the data for --summary and --svg.
#pragma once

#include "cli/path/drive_output.h"
#include "cli/svg/diagram.h"
#include "shared/base/times.h"

struct path_command_query {
    struct point3 from;
    struct point3 to;
    int32_t radius_mm;
    struct character_filter filter;
};

struct path_runner_options {
    // The radius, keys and layer for a query that gives none.
    int32_t radius_mm;
    struct character_filter filter;
    bool exact;
    bool explain;
    bool json;
    bool batch;
    bool summary;
    bool draw;
    struct diagram_storey storey;
    struct drive_options drive;
};

// Set `scene` and `options`, and zero the rest.
struct path_runner {
    struct scene *scene;
    struct path_runner_options options;
    // The next three fields describe the last query.
    struct nav_path path;
    struct nav_explanation explanation;
    int32_t last_radius_mm;

    size_t count;
    size_t reached;
    int64_t total_length_mm;
    int64_t total_cost_mm;
    // The time that each query took, collected only for --summary.
    time_array times_ns;
    size_t edits;
    int64_t edit_ns;
    // The paths since the last edit, collected only for --svg.
    ARRAY(struct diagram_path) drawn;
};

// Returns a query with the runner's defaults, and no points yet.
static inline struct path_command_query path_runner_default_query(const struct path_runner *runner)
{
    return (struct path_command_query){.radius_mm = runner->options.radius_mm,
                                       .filter = runner->options.filter};
}

// Plans a path and, without --summary, prints it. Fails only if baking fails.
bool path_runner_query(struct path_runner *runner, struct path_command_query query,
                       struct error *error);
bool path_runner_edit(struct path_runner *runner, const struct edit_line *edit,
                      struct error *error);

void path_runner_print_summary(struct path_runner *runner);
// `title` is the world's path.
bool path_runner_draw(struct path_runner *runner, const char *title, const char *svg_path,
                      struct error *error);

// Frees everything but the scene, which the caller owns.
void path_runner_finish(struct path_runner *runner);
