// Defines the public `struct wend_nav`, which holds a scene and the last path that it returned.
#pragma once

#include "scene/scene.h"

#include <wend/nav.h>

// The last path of a planner or a query handle, in millimetres and as the caller sees it.
struct path_buffer {
    struct nav_path planned;
    struct wend_nav_path path;
    ARRAY(struct wend_point) points;
};

struct wend_nav {
    // NULL if the world could not be loaded.
    struct scene *scene;
    struct error error;
    struct path_buffer buffer;
};

void path_buffer_finish(struct path_buffer *buffer);

// Clears the last error at the start of a public call. Returns false, and keeps the error, if the
// world did not load.
static inline bool handle_begin(struct wend_nav *nav)
{
    if (nav->scene) {
        nav->error.text[0] = '\0';
    }
    return nav->scene != NULL;
}
