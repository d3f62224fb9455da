#include "nav/survey/islands.h"

struct ranked_island {
    int64_t twice_area_mm2;
    uint32_t island;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_island *a = left;
    const struct ranked_island *b = right;
    int order = sign_of(b->twice_area_mm2 - a->twice_area_mm2);
    return order != 0 ? order : sign_of((int64_t)a->island - b->island);
}

static void rank_islands(struct island_survey *survey)
{
    size_t count = survey->islands.count;
    struct ranked_island *ranks = memory_alloc(count + 1, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = (struct ranked_island){survey->islands.items[i].twice_area_mm2, i};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(survey->by_area, ranks[i].island);
    }
    free(ranks);
}

// By Euler's formula, the vertices and cells of an island with no hole outnumber its edges by 1.
// Everything is counted twice, since most edges belong to two cells.
static void measure_islands(struct island_survey *survey)
{
    int64_t *excesses = memory_alloc(survey->islands.count + 1, sizeof *excesses);
    ARRAY(bool) seen = {0};
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct nav_cell cell = survey_cell(survey, i);
        struct island_facts *island = &survey->islands.items[cell.island];
        survey->cells[i] = (struct cell_facts){cell_twice_area(&cell), cell.island};
        island->twice_area_mm2 += survey->cells[i].twice_area_mm2;
        excesses[cell.island] += 2;
        for (size_t j = 0; j < 3; j++) {
            island->bounds = bounds_include(island->bounds, xz_of(cell.corners[j]));
            island->low_y = (int32_t)min_i64(island->low_y, cell.corners[j].y);
            island->high_y = (int32_t)max_i64(island->high_y, cell.corners[j].y);
            while (seen.count <= cell.vertices[j]) {
                ARRAY_PUSH(seen, false);
            }
            excesses[cell.island] += (seen.items[cell.vertices[j]] ? 0 : 2) - 1 - cell.is_wall[j];
            seen.items[cell.vertices[j]] = true;
        }
        island->has_holes = excesses[cell.island] < 2;
    }
    ARRAY_FREE(seen);
    free(excesses);
}

void island_survey_init(struct island_survey *survey, const struct world *world,
                        const struct nav *nav, int32_t radius_mm)
{
    struct nav_report report = nav_report(nav, radius_mm);
    *survey = (struct island_survey){world, nav, radius_mm, .cell_count = report.cells};
    survey->cells = memory_alloc(report.cells, sizeof *survey->cells);
    for (size_t i = 0; i < report.islands && report.cells > 0; i++) {
        ARRAY_PUSH(
            survey->islands,
            (struct island_facts){.bounds = BOUNDS_EMPTY, .low_y = INT32_MAX, .high_y = INT32_MIN});
    }
    measure_islands(survey);
    rank_islands(survey);
}

void island_survey_finish(struct island_survey *survey)
{
    free(survey->cells);
    ARRAY_FREE(survey->islands);
    ARRAY_FREE(survey->by_area);
}

struct point3 cell_middle(const struct nav_cell *cell)
{
    struct point2 side = point2_between(xz_of(cell->corners[1]), xz_of(cell->corners[2]), 1, 2);
    struct point2 middle = point2_between(xz_of(cell->corners[0]), side, 2, 3);
    return at_height(middle, relief_height(&cell->relief, middle));
}
