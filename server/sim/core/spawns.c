#include "sim/core/spawns.h"

#include "shared/base/random.h"

enum {
    // Keeps the sum of the areas of many large floors within 64 bits.
    AREA_UNIT_MM2 = 4096,
    FRACTION_ONE = 1 << 16,
};

static int64_t area_of(struct nav_cell cell)
{
    int64_t twice = turn(xz_of(cell.corners[0]), xz_of(cell.corners[1]), xz_of(cell.corners[2]));
    return llabs(twice) / AREA_UNIT_MM2 + 1;
}

static uint32_t largest_island(const struct spawns *spawns, size_t cell_count)
{
    ARRAY(int64_t) areas = {0};
    uint32_t largest = 0;
    for (size_t i = 0; i < cell_count; i++) {
        struct nav_cell cell = nav_cell(spawns->nav, spawns->radius_mm, i);
        while (areas.count <= cell.island) {
            ARRAY_PUSH(areas, 0);
        }
        areas.items[cell.island] += area_of(cell);
        if (areas.items[cell.island] > areas.items[largest]) {
            largest = cell.island;
        }
    }
    ARRAY_FREE(areas);
    return largest;
}

void spawns_init(struct spawns *spawns, const struct world *world, const struct nav *nav,
                 int32_t radius_mm)
{
    *spawns = (struct spawns){.world = world, .nav = nav, .radius_mm = radius_mm};
    if (world->spawns.count > 0) {
        return;
    }
    size_t cell_count = nav_report(nav, radius_mm).cells;
    uint32_t island = largest_island(spawns, cell_count);
    int64_t area = 0;
    for (size_t i = 0; i < cell_count; i++) {
        struct nav_cell cell = nav_cell(nav, radius_mm, i);
        if (cell.island == island) {
            area += area_of(cell);
            ARRAY_PUSH(spawns->cells, (struct spawn_cell){i, area});
        }
    }
}

void spawns_finish(struct spawns *spawns)
{
    ARRAY_FREE(spawns->cells);
}

static size_t cell_holding(const struct spawns *spawns, int64_t area)
{
    size_t rank = 0;
    ARRAY_BISECT(spawns->cells, rank, spawns->cells.items[rank].area_so_far < area);
    return spawns->cells.items[rank].cell;
}

bool spawns_pick(const struct spawns *spawns, uint64_t draw, struct point3 *point)
{
    const point3_array *listed = &spawns->world->spawns;
    if (listed->count > 0) {
        *point = listed->items[draw % listed->count];
        return true;
    }
    if (spawns->cells.count == 0) {
        return nav_draw_on_grid(spawns->nav, spawns->radius_mm, draw, point);
    }
    int64_t area = random_between(&draw, 1, ARRAY_LAST(spawns->cells).area_so_far);
    struct nav_cell cell = nav_cell(spawns->nav, spawns->radius_mm, cell_holding(spawns, area));
    // A triangle widens away from a corner, and the square root makes up for that.
    int64_t across = random_between(&draw, 0, FRACTION_ONE);
    int64_t outward = fixed_sqrt(random_between(&draw, 0, FRACTION_ONE) * FRACTION_ONE);
    struct point3 far = point3_between(cell.corners[1], cell.corners[2], across, FRACTION_ONE);
    *point = point3_between(cell.corners[0], far, outward, FRACTION_ONE);
    return true;
}
