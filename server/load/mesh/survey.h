// Finds where one can walk on a level's triangles, and makes mesh ground of that.
#pragma once

#include "load/mesh/soup.h"
#include "world/world.h"

enum {
    // This limits a level's area in voxels, to 1.2 km square at the default size.
    SURVEY_COLUMN_LIMIT = 4096 * 4096,
    // This counts a column once for each triangle that lies over it.
    SURVEY_COVER_LIMIT = 8 * SURVEY_COLUMN_LIMIT,
    // Recast numbers positions in 16 bits.
    SURVEY_SIDE_LIMIT = 32000,
};

struct survey_settings {
    int32_t cell_mm;
    int32_t cell_height_mm;
    int32_t slope_mdeg;
    int32_t climb_mm;
};

// The defaults are those of Recast's demo.
#define SURVEY_DEFAULTS ((struct survey_settings){300, 200, 45000, 900})

// Takes the headroom and the radii from `world`. Returns NULL, with the cause, if the level is too
// large or has nowhere to stand.
struct world_mesh *survey_level(const struct soup *soup, const struct survey_settings *settings,
                                const struct world *world, struct error *error);
