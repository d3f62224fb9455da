// What --svg draws: a scene from above, with paths and how one was found.
#pragma once

#include "scene/scene.h"

struct picture_path {
    // As they were asked for.
    struct point3 from;
    struct point3 to;
    point3_array points;
};

typedef ARRAY(struct picture_path) picture_paths;

struct picture {
    const struct scene *scene;
    // A radius that the scene has prepared.
    int32_t radius_mm;
    // The world's path. The heading shows its last part.
    const char *title;
    const char *caption;
    const struct picture_path *paths;
    size_t path_count;
    // May be NULL.
    const struct nav_explanation *explanation;
    // For a collision, the path that was given up and where it would have met something.
    point3_array old_path;
    const struct point3 *contact;
};

bool picture_write(const struct picture *picture, const char *path, struct error *error);

// Do both paths lead to one ordinary file? Either may be NULL.
bool picture_would_overwrite(const char *svg_path, const char *input_path);
