// What --svg draws: a scene from above, with paths and how one was found.
#pragma once

#include "scene/scene.h"

struct diagram_path {
    // As they were asked for.
    struct point3 from;
    struct point3 to;
    point3_array points;
};

typedef ARRAY(struct diagram_path) diagram_paths;

struct diagram {
    const struct scene *scene;
    // A radius that the scene has prepared.
    int32_t radius_mm;
    // The world's path. The heading shows its last part.
    const char *title;
    const char *caption;
    const struct diagram_path *paths;
    size_t path_count;
    // May be NULL.
    const struct nav_explanation *explanation;
    // For a collision, the path that was given up and where it would have met something.
    point3_array old_path;
    const struct point3 *contact;
};

bool diagram_write(const struct diagram *diagram, const char *path, struct error *error);

// Do both paths lead to one ordinary file? Either may be NULL.
bool diagram_would_overwrite(const char *svg_path, const char *input_path);

struct wave_text {
    char text[32];
};

// A wave's number, to the tenth.
struct wave_text wave_text_of(struct nav_label label);
