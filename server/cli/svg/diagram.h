// Draws the diagram for --svg: a scene from above, with paths and an explanation of the search.
#pragma once

#include "scene/scene.h"

struct diagram_path {
    // The start and goal that were requested, before they were snapped to the ground.
    struct point3 from;
    struct point3 to;
    point3_array points;
};

struct diagram {
    const struct scene *scene;
    // A radius that the scene has prepared.
    int32_t radius_mm;
    // The world's path, whose base name becomes the title.
    const char *title;
    const char *caption;
    const struct diagram_path *paths;
    size_t path_count;
    // How the path was found, or NULL.
    const struct nav_explanation *explanation;
    // For a collision, the abandoned path and the predicted point of contact.
    point3_array old_path;
    const struct point3 *contact;
};

bool diagram_write(const struct diagram *diagram, const char *path, struct error *error);

// Returns true if both paths name the same regular file. Either may be NULL.
bool diagram_would_overwrite(const char *svg_path, const char *input_path);

struct wave_text {
    char text[32];
};

// Formats the number of a cell in the wave planner's search, rounded to a tenth.
struct wave_text wave_text_of(struct nav_label label);
