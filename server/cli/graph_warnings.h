// Warns of authored graphs that load, but are unlikely to do what their author meant.
#pragma once

#include "cli/scene.h"

// The scene is prepared for the radius.
void warn_of_graphs(const char *command, const char *path, const struct scene *scene,
                    int32_t radius_mm);
