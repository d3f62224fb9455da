#include "nav/survey/start_ground.h"

#include "nav/survey/floor_choice.h"
#include "nav/survey/mesh_clues.h"
#include "shared/base/random.h"

enum {
    // This unit keeps the sum of the areas of many large floors within 64 bits.
    AREA_UNIT_MM2 = 4096,
    FRACTION_ONE = 1 << 16,
    // Land is looked for at this many points along each axis.
    LAND_POINTS = 48,
    // Less land than this is a rock or a mound, and the plane round it is the floor.
    LEAST_LAND_MM2 = 200 * 1000 * 1000,
    // The middle is the most central of this many starts, of those on the main floor.
    MIDDLE_DRAWS = 64,
    // That is the lowest height with this many of them, or else the commonest.
    MAIN_FLOOR_DRAWS = 12,
};

static int64_t area_of(struct cell_facts cell)
{
    return llabs(cell.twice_area_mm2) / AREA_UNIT_MM2 + 1;
}

// Of equal islands, the one whose last cell comes first is taken.
static uint32_t largest_island(const struct island_survey *survey)
{
    int64_t *areas = memory_alloc(survey->islands.count, sizeof *areas);
    uint32_t largest = 0;
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct cell_facts cell = survey->cells[i];
        areas[cell.island] += area_of(cell);
        largest = areas[cell.island] > areas[largest] ? cell.island : largest;
    }
    free(areas);
    return largest;
}

// Cells do not end at the shore, so the land is found at the points of a lattice.
static bool take_land(struct start_ground *start, const struct island_survey *survey,
                      const struct sea *sea)
{
    nav_floors floors = {0};
    struct point2 step = point2_sub(sea->land.max, sea->land.min);
    step = (struct point2){step.x / LAND_POINTS, step.z / LAND_POINTS};
    for (int32_t i = 0; i < LAND_POINTS * LAND_POINTS; i++) {
        struct point2 offset = {i % LAND_POINTS * step.x + step.x / 2,
                                i / LAND_POINTS * step.z + step.z / 2};
        nav_floors_at(start->nav, start->radius_mm, point2_add(sea->land.min, offset), &floors);
    }
    int64_t *areas = memory_alloc(survey->islands.count, sizeof *areas);
    for (size_t i = 0; i < floors.count; i++) {
        uint32_t island = floors.items[i].island;
        areas[island] += floors.items[i].at.y > sea->y ? (int64_t)step.x * step.z : 0;
        start->island = areas[island] > areas[start->island] ? island : start->island;
    }
    start->area_mm2 = areas[start->island];
    for (size_t i = 0; i < floors.count && start->area_mm2 >= LEAST_LAND_MM2; i++) {
        if (floors.items[i].island == start->island && floors.items[i].at.y > sea->y) {
            ARRAY_PUSH(start->dry_points, floors.items[i].at);
        }
    }
    free(areas);
    ARRAY_FREE(floors);
    return start->dry_points.count > 0;
}

static struct point3 find_middle(const struct start_ground *start, struct bounds bounds)
{
    struct point2 centre = point2_between(bounds.min, bounds.max, 1, 2);
    struct point3 points[MIDDLE_DRAWS];
    for (uint64_t draw = 0; draw < MIDDLE_DRAWS; draw++) {
        points[draw] = start_ground_draw(start, draw);
    }
    struct point3 best = points[0];
    int most = 0;
    for (size_t i = 0; i < MIDDLE_DRAWS; i++) {
        int count = 0;
        for (size_t j = 0; j < MIDDLE_DRAWS; j++) {
            count += points[j].y == points[i].y;
        }
        count = (int)min_i64(count, MAIN_FLOOR_DRAWS);
        int64_t order = most - count;
        order = order == 0 && count == MAIN_FLOOR_DRAWS ? points[i].y - best.y : order;
        if (order < 0 || (order == 0 && distance_squared(xz_of(points[i]), centre) <
                                            distance_squared(xz_of(best), centre))) {
            best = points[i];
            most = count;
        }
    }
    return best;
}

void start_ground_init(struct start_ground *start, const struct island_survey *survey)
{
    *start = (struct start_ground){.nav = survey->nav, .radius_mm = survey->radius_mm};
    if (survey->cell_count == 0) {
        return;
    }
    bool has_mesh = survey->world->mesh_ground != NULL;
    struct sea sea;
    if (!has_mesh || !mesh_find_sea(survey->world, &sea) || !take_land(start, survey, &sea)) {
        start->island = has_mesh ? floor_choose(survey) : largest_island(survey);
        start->area_mm2 = survey->islands.items[start->island].twice_area_mm2 / 2;
    }
    int64_t area = 0;
    ARRAY_RESERVE(start->cells, survey->cell_count);
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct cell_facts cell = survey->cells[i];
        if (cell.island == start->island) {
            area += area_of(cell);
            ARRAY_PUSH(start->cells, (struct start_cell){i, area});
        }
    }
    start->middle = find_middle(start, survey->islands.items[start->island].bounds);
}

void start_ground_finish(struct start_ground *start)
{
    ARRAY_FREE(start->cells);
    ARRAY_FREE(start->dry_points);
}

struct point3 start_ground_draw(const struct start_ground *start, uint64_t draw)
{
    if (start->dry_points.count > 0) {
        return start->dry_points
            .items[random_between(&draw, 0, (int64_t)start->dry_points.count - 1)];
    }
    int64_t area = random_between(&draw, 1, ARRAY_LAST(start->cells).area_so_far);
    size_t rank = 0;
    ARRAY_BISECT(start->cells, rank, start->cells.items[rank].area_so_far < area);
    struct nav_cell cell = nav_cell(start->nav, start->radius_mm, start->cells.items[rank].cell);
    // A triangle widens away from a corner, and the square root makes up for that.
    int64_t across = random_between(&draw, 0, FRACTION_ONE);
    int64_t outward = fixed_sqrt(random_between(&draw, 0, FRACTION_ONE) * FRACTION_ONE);
    struct point3 far = point3_between(cell.corners[1], cell.corners[2], across, FRACTION_ONE);
    struct point2 point = xz_of(point3_between(cell.corners[0], far, outward, FRACTION_ONE));
    return at_height(point, relief_height(&cell.relief, point));
}
