// A run of `wend path`: answers queries, takes edits, and keeps what its summary and picture need.
#pragma once

#include "cli/steering.h"
#include "cli/svg/picture.h"
#include "shared/base/times.h"

struct query {
    struct point3 from;
    struct point3 to;
    int32_t radius_mm;
};

struct query_options {
    // For a query that names none.
    int32_t radius_mm;
    bool exact;
    bool explain;
    bool json;
    bool batch;
    bool summary;
    bool draw;
    struct steering steering;
};

// Set `scene` and `options`, and zero the rest.
struct queries {
    struct scene *scene;
    struct query_options options;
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
    picture_paths drawn;
};

// Plans, and prints the answer unless only a summary is wanted. Fails only if a bake does.
bool queries_ask(struct queries *queries, struct query query, struct error *error);
bool queries_edit(struct queries *queries, const struct edit_line *edit, struct error *error);

void queries_print_summary(struct queries *queries);
// `title` is the world's path.
bool queries_draw(struct queries *queries, const char *title, const char *svg_path,
                  struct error *error);

// Leaves the scene.
void queries_finish(struct queries *queries);
