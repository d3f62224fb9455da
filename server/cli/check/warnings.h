// The warnings of `wend check` about what looks like a mistake in a world file.
#pragma once

#include "cli/check/reach_report.h"

#define CHECK_COMMAND "wend check"

// `path` is the world's, and the radius must be prepared.
void warn_of_spawns(const char *path, const struct reach_report *report);
void warn_of_objects(const char *path, struct nav *nav, const struct island_survey *survey);
void warn_of_areas(const char *path, const struct world *world);
void warn_of_graphs(const char *path, const struct scene *scene, int32_t radius_mm);
