#include "sim/core/spawns.h"

void spawns_init(struct spawns *spawns, const struct world *world, const struct nav *nav,
                 int32_t radius_mm)
{
    *spawns = (struct spawns){.world = world};
    if (world->spawns.count == 0) {
        struct island_survey survey;
        island_survey_init(&survey, world, nav, radius_mm);
        start_ground_init(&spawns->ground, &survey);
        island_survey_finish(&survey);
    }
}

void spawns_finish(struct spawns *spawns)
{
    start_ground_finish(&spawns->ground);
}

bool spawns_pick(const struct spawns *spawns, uint64_t draw, struct point3 *point)
{
    const point3_array *listed = &spawns->world->spawns;
    const struct start_ground *ground = &spawns->ground;
    if (listed->count > 0) {
        *point = listed->items[draw % listed->count];
        return true;
    }
    if (ground->cells.count == 0) {
        return nav_draw_on_grid(ground->nav, ground->radius_mm, draw, point);
    }
    *point = start_ground_draw(ground, draw);
    return true;
}
