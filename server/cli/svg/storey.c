#include "cli/svg/storey.h"

#include "nav/survey/start_ground.h"
#include "world/topmost.h"

enum {
    // A storey holds the ground within this much of its height.
    STOREY_REACH_MM = 1200,
    // Stairs and ramps are followed this far up and down.
    STAIRS_REACH_MM = 2400,
    // A smaller facet may be the tread of a stair.
    TREAD_TWICE_AREA_MM2 = 1000 * 1000,
    // An island's main floor has at least this fraction of its area.
    FLOOR_FRACTION = 5,
    // Another island is hidden whole if this fraction of it is.
    ROOF_FRACTION = 3,
};

struct level_area {
    int32_t y;
    int64_t twice_area_mm2;
};

static int compare_levels(const void *left, const void *right)
{
    return sign_of((int64_t)((const struct level_area *)left)->y -
                   ((const struct level_area *)right)->y);
}

// Returns the lowest height at which much of the main island lies, or else its lowest of all. So a
// cellar does not hide the house over it.
static int32_t main_floor_y(const struct storey *storey)
{
    const struct island_facts *island = &storey->survey.islands.items[storey->main_island];
    struct level_area *levels = memory_alloc(storey->survey.cell_count, sizeof *levels);
    size_t count = 0;
    for (size_t i = 0; i < storey->survey.cell_count; i++) {
        struct nav_cell cell = survey_cell(&storey->survey, i);
        if (cell.island == storey->main_island && cell.corners[0].y == cell.corners[1].y &&
            cell.corners[0].y == cell.corners[2].y) {
            levels[count++] = (struct level_area){cell.corners[0].y, cell_twice_area(&cell)};
        }
    }
    qsort(levels, count, sizeof *levels, compare_levels);
    int32_t y = island->low_y;
    int64_t sum = 0;
    for (size_t i = 0; i < count && sum < island->twice_area_mm2 / FLOOR_FRACTION; i++) {
        sum = (i > 0 && levels[i].y == levels[i - 1].y ? sum : 0) + levels[i].twice_area_mm2;
        y = sum >= island->twice_area_mm2 / FLOOR_FRACTION ? levels[i].y : y;
    }
    free(levels);
    return y;
}

static int32_t highest_path_y(const struct diagram *diagram)
{
    int64_t y = INT32_MIN;
    for (size_t i = 0; i < diagram->path_count; i++) {
        const point3_array *points = &diagram->paths[i].points;
        for (size_t j = 0; j < points->count; j++) {
            y = max_i64(y, points->items[j].y);
        }
    }
    return (int32_t)y;
}

static enum storey_place place_of(const struct storey *storey, const struct point3 corners[3],
                                  struct point3 middle, bool is_tread)
{
    int64_t low_y = min_i64(corners[0].y, min_i64(corners[1].y, corners[2].y));
    int64_t high_y = max_i64(corners[0].y, max_i64(corners[1].y, corners[2].y));
    int32_t reach_mm =
        is_tread || high_y - low_y > MESH_TOLERANCE_MM ? STAIRS_REACH_MM : STOREY_REACH_MM;
    if (!storey->is_cut) {
        return STOREY_SHOWN;
    }
    if (high_y < (int64_t)storey->y - reach_mm) {
        return storey->fades_lower_ground ? STOREY_BELOW : STOREY_SHOWN;
    }
    int32_t y = 0;
    bool is_over_a_floor =
        low_y > (int64_t)storey->y + reach_mm &&
        world_floor_near(storey->survey.world, at_height(xz_of(middle), storey->y), &y) &&
        y < middle.y - STOREY_REACH_MM;
    return is_over_a_floor ? STOREY_HIDDEN : STOREY_SHOWN;
}

bool storey_shows_point(const struct storey *storey, struct point3 point)
{
    return place_of(storey, (struct point3[]){point, point, point}, point, false) == STOREY_SHOWN;
}

bool storey_shows_facet(const struct storey *storey, const struct point3 corners[3])
{
    struct point3 side = point3_between(corners[1], corners[2], 1, 2);
    bool is_tread =
        turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) < TREAD_TWICE_AREA_MM2;
    return place_of(storey, corners, point3_between(corners[0], side, 2, 3), is_tread) ==
           STOREY_SHOWN;
}

static void place_cells(struct storey *storey)
{
    const struct island_survey *survey = &storey->survey;
    int64_t *hidden = memory_alloc(survey->islands.count + 1, sizeof *hidden);
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct nav_cell cell = survey_cell(survey, i);
        storey->places[i] = place_of(storey, cell.corners, cell_middle(&cell), false);
        hidden[cell.island] += storey->places[i] == STOREY_HIDDEN ? cell_twice_area(&cell) : 0;
        storey->hides_ground |= storey->places[i] != STOREY_SHOWN;
    }
    for (size_t i = 0; i < survey->cell_count; i++) {
        uint32_t island = survey_cell(survey, i).island;
        const struct island_facts *facts = &survey->islands.items[island];
        if (facts->low_y > (int64_t)storey->y + STOREY_REACH_MM &&
            hidden[island] > facts->twice_area_mm2 / ROOF_FRACTION) {
            storey->places[i] = STOREY_HIDDEN;
        }
    }
    free(hidden);
}

static bool has_ground(const struct storey *storey)
{
    for (size_t i = 0; i < storey->survey.cell_count; i++) {
        struct nav_cell cell = survey_cell(&storey->survey, i);
        int64_t low_y = cell_middle(&cell).y;
        int64_t high_y = low_y;
        for (size_t j = 0; j < 3; j++) {
            low_y = min_i64(low_y, cell.corners[j].y);
            high_y = max_i64(high_y, cell.corners[j].y);
        }
        if (low_y - STOREY_REACH_MM <= storey->y && storey->y <= high_y + STOREY_REACH_MM) {
            return true;
        }
    }
    return false;
}

void storey_init(struct storey *storey, const struct diagram *diagram)
{
    const struct scene *scene = diagram->scene;
    *storey = (struct storey){.fades_lower_ground = diagram->storey.is_given};
    island_survey_init(&storey->survey, scene->world, scene->nav, diagram->radius_mm);
    storey->places = memory_alloc(storey->survey.cell_count + 1, sizeof *storey->places);
    if (storey->survey.cell_count == 0) {
        return;
    }
    struct start_ground start;
    start_ground_init(&start, &storey->survey);
    storey->main_island = diagram->start_island ? *diagram->start_island : start.island;
    start_ground_finish(&start);
    storey->is_cut = diagram->storey.is_given || scene->world->mesh_ground;
    storey->y = diagram->storey.is_given ? diagram->storey.y_mm : highest_path_y(diagram);
    storey->y = storey->y == INT32_MIN ? main_floor_y(storey) : storey->y;
    if (diagram->chosen_spawn && !diagram->storey.is_given &&
        !storey_shows_point(storey, *diagram->chosen_spawn)) {
        storey->y = diagram->chosen_spawn->y;
    }
    storey->is_empty = diagram->storey.is_given && !has_ground(storey);
    place_cells(storey);
}

void storey_finish(struct storey *storey)
{
    island_survey_finish(&storey->survey);
    free(storey->places);
}
