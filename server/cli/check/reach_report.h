// The part of `wend check` that says where characters start, and what they nearly reach from there.
#pragma once

#include "cli/check/near_misses.h"
#include "cli/check/spawn_places.h"
#include "cli/svg/diagram.h"

#include <jansson.h>

enum {
    LISTED_MISS_LIMIT = 10,
    LISTED_PLACE_LIMIT = 10,
};

struct reach_report {
    struct island_survey survey;
    // These are the places of all the listed spawns.
    ARRAY(struct spawn_place) places;
    bool has_start;
    // The world lists no spawns, so the start was chosen.
    bool is_chosen;
    struct point3 start;
    // These describe the ground round the start. The area is 0 if the planner does not know it.
    uint32_t island;
    int64_t area_mm2;
    near_miss_array misses;
    struct point3 marks[LISTED_MISS_LIMIT];
    size_t listed_count;
};

// The radius must be prepared.
void reach_report_init(struct reach_report *report, const struct world *world, struct nav *nav,
                       int32_t radius_mm, const struct baking_options *baking);
void reach_report_finish(struct reach_report *report);

void reach_report_print_start(const struct reach_report *report, const struct world *world);
void reach_report_print_misses(const struct reach_report *report);
void reach_report_add_json(const struct reach_report *report, json_t *line);

// Returns only the near misses of a report, for the viewer and the editor to draw.
json_t *reach_report_misses_json(const struct world *world, struct nav *nav, int32_t radius_mm);
