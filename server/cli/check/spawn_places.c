#include "cli/check/spawn_places.h"

struct spawn_place spawn_place_of(struct nav *nav, const struct island_survey *survey,
                                  struct point3 spawn)
{
    const struct nav_agent agent = {.radius_mm = survey->radius_mm};
    struct spawn_place place = {0};
    place.is_found = nav_nearest(nav, &agent, spawn, NAV_START_RANGE_MM, &place.at);
    if (!place.is_found || survey->cell_count == 0) {
        return place;
    }
    nav_floors floors = {0};
    nav_floors_at(nav, survey->radius_mm, xz_of(place.at), &floors);
    int32_t least_mm = MESH_TOLERANCE_MM;
    for (size_t i = 0; i < floors.count; i++) {
        if (abs(floors.items[i].at.y - place.at.y) <= least_mm) {
            least_mm = abs(floors.items[i].at.y - place.at.y);
            place.island = floors.items[i].island;
            place.area_mm2 = survey->islands.items[place.island].twice_area_mm2 / 2;
        }
    }
    ARRAY_FREE(floors);
    return place;
}
