#include "zones/trips.h"

#include "shared/base/random.h"

#include <stdio.h>

static void require(bool done, const struct error *error)
{
    if (!done) {
        fprintf(stderr, "%s\n", error->text);
        abort();
    }
}

struct nav *trip_planner(const struct world *world, struct nav_options options, int32_t radius_mm)
{
    struct error error;
    struct nav *nav = nav_create(world, &options);
    require(nav_prepare(nav, radius_mm, &error), &error);
    return nav;
}

void trip_plan(struct nav *nav, struct point2 from, struct point2 to, bool exact,
               struct nav_path *path)
{
    struct nav_request request = {.from = trip_centre(from), .to = trip_centre(to), .exact = exact};
    nav_plan(nav, &request, NAV_UNLIMITED, path);
}

double trip_length(const struct nav_path *path)
{
    double length_mm = 0;
    for (size_t i = 1; i < path->points.count; i++) {
        length_mm +=
            sqrt((double)distance3_squared(path->points.items[i - 1], path->points.items[i]));
    }
    return length_mm / 1000;
}

double trip_cost(struct nav *nav, const struct nav_path *path)
{
    return trip_length(path) +
           (double)nav_extra_cost_mm(nav, 0, path->points.items, NULL, path->points.count) / 1000;
}

struct point2 trip_draw_cell(const struct world_grid *map, uint64_t *random)
{
    struct point2 cell;
    do {
        cell.x = (int32_t)random_between(random, 0, map->columns - 1);
        cell.z = (int32_t)random_between(random, 0, map->rows - 1);
    } while (map_cost(map, cell.x, cell.z) == 0);
    return cell;
}

void trip_paint(struct nav *nav, struct point2 min, struct point2 end, int32_t cost)
{
    struct error error;
    struct bounds area = {{min.x * 1000, min.z * 1000}, {end.x * 1000, end.z * 1000}};
    require(nav_paint(nav, area, cost, &error), &error);
}
