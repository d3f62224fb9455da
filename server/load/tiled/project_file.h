// Finds the .tiled-project file that a map belongs to. A map does not name its project.
#pragma once

#include "load/level.h"

// `document` is NULL if the map has no project. The caller frees both fields.
struct project_file {
    char *path;
    json_t *document;
};

// Reads the project that the level's options name, or else searches for one as docs/levels.md says.
bool project_file_find(const struct level_file *level, struct json_budget *budget,
                       struct project_file *found);
void project_file_finish(struct project_file *file);
