// Measures the islands of the corner planner's bake for one radius.
#pragma once

#include "nav/nav.h"

struct island_facts {
    int64_t twice_area_mm2;
    struct bounds bounds;
    // These are the heights of the lowest and the highest corner of a cell.
    int32_t low_y;
    int32_t high_y;
    // Something stands on the island, or its ground has an opening.
    bool has_holes;
};

struct cell_facts {
    int64_t twice_area_mm2;
    uint32_t island;
};

struct island_survey {
    const struct world *world;
    const struct nav *nav;
    int32_t radius_mm;
    size_t cell_count;
    // These are kept for each cell, since they are far quicker to read than the whole cell.
    struct cell_facts *cells;
    ARRAY(struct island_facts) islands;
    // These are the islands' numbers, with the largest island first.
    index_array by_area;
};

// The radius must be prepared. The survey is empty under the other planners.
void island_survey_init(struct island_survey *survey, const struct world *world,
                        const struct nav *nav, int32_t radius_mm);
void island_survey_finish(struct island_survey *survey);

static inline struct nav_cell survey_cell(const struct island_survey *survey, size_t index)
{
    return nav_cell(survey->nav, survey->radius_mm, index);
}

static inline int64_t cell_twice_area(const struct nav_cell *cell)
{
    return turn(xz_of(cell->corners[0]), xz_of(cell->corners[1]), xz_of(cell->corners[2]));
}

// Returns the centroid of a cell, on the ground.
struct point3 cell_middle(const struct nav_cell *cell);
