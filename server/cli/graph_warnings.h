// Warns of authored graphs that are unlikely to do what their author meant, or are missing.
#pragma once

#include "scene/scene.h"

// The scene is prepared for the radius.
void warn_of_graphs(const char *command, const char *path, const struct scene *scene,
                    int32_t radius_mm);
