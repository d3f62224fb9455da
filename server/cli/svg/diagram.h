// Draws the diagram for --svg: a scene from above, with paths and an explanation of the search.
#pragma once

#include "scene/scene.h"

struct diagram_path {
    // The start and goal that were requested, before they were snapped to the ground.
    struct point3 from;
    struct point3 to;
    point3_array points;
};

// The storey to draw. If none is given, a mesh is drawn without what hides its paths or, if there
// are no paths, its main floor.
struct diagram_storey {
    bool is_given;
    int32_t y_mm;
};

#define DIAGRAM_STOREY_OPTION(storey)                                                          \
    {                                                                                          \
        "--storey", "Y", "draw the storey at this height, in metres",                          \
            .milli = &(storey)->y_mm, .min = -COORDINATE_LIMIT_MM, .max = COORDINATE_LIMIT_MM, \
            .given = &(storey)->is_given                                                       \
    }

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
    struct diagram_storey storey;
    // The island on which characters start, and a point of it. Either may be NULL.
    const uint32_t *start_island;
    const struct point3 *chosen_spawn;
    // These places are marked and numbered from 1.
    const struct point3 *near_misses;
    size_t near_miss_count;
};

bool diagram_write(const struct diagram *diagram, const char *path, struct error *error);

// Returns true if both paths name the same regular file. Either may be NULL.
bool diagram_would_overwrite(const char *svg_path, const char *input_path);

struct wave_text {
    char text[32];
};

// Formats the number of a cell in the wave planner's search, rounded to a tenth.
struct wave_text wave_text_of(struct nav_label label);
