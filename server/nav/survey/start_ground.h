// Chooses the ground on which characters start in a world that lists no spawns.
//
// With no mesh, that is the largest island. With a mesh, it is the largest island that people would
// call a floor: not the inside of a solid, a roof, the top of a skybox, or a plane far beneath the
// level. Where the level has a sea, it is the dry land. The choice is the same on every machine.
#pragma once

#include "nav/survey/islands.h"

struct start_cell {
    size_t cell;
    // The area of this cell and all before it.
    int64_t area_so_far;
};

// Both arrays are empty if the survey has no island.
struct start_ground {
    const struct nav *nav;
    int32_t radius_mm;
    uint32_t island;
    ARRAY(struct start_cell) cells;
    // If there are any of these, starts are drawn from them and not from the cells.
    point3_array dry_points;
    // This point stands for the whole ground in reports.
    struct point3 middle;
    int64_t area_mm2;
};

void start_ground_init(struct start_ground *start, const struct island_survey *survey);
void start_ground_finish(struct start_ground *start);

// One `draw` gives one point, and the points are spread evenly. There must be a cell.
struct point3 start_ground_draw(const struct start_ground *start, uint64_t draw);
