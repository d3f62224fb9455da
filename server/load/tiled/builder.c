#include "load/tiled/builder.h"

#include "load/load_limits.h"
#include "load/tiled/solids.h"
#include "world/costs.h"

// In cells. Tiled saves six digits, so an edge that is meant to be on the grid may be a little off.
static const double ON_GRID = 1e-4;

bool builder_init(struct builder *builder, const struct level *level, struct spot cell,
                  struct point2 first_cell, struct point2 cell_count)
{
    *builder = (struct builder){.level = level, .cell = cell, .first_cell = first_cell};
    for (size_t i = 0; i < level->world->objects.count; i++) {
        hash_map_insert(&builder->taken_ids, text_key(level->world->objects.items[i].id));
    }
    int64_t x_mm = (int64_t)first_cell.x * level->cell_mm;
    int64_t z_mm = (int64_t)first_cell.z * level->cell_mm;
    // Clamped to a value that is still refused as too far out.
    struct point2 offset = {(int32_t)clamp_i64(x_mm, INT32_MIN, INT32_MAX),
                            (int32_t)clamp_i64(z_mm, INT32_MIN, INT32_MAX)};
    builder->grid = level_add_grid(level, cell_count.x, cell_count.z, level->cell_mm, offset);
    if (!builder->grid) {
        return false;
    }
    builder->blocked = memory_alloc((size_t)cell_count.x, (size_t)cell_count.z * sizeof(bool));
    return true;
}

static void free_spawn(const struct builder *builder, const struct spawn_area *area)
{
    const struct world_grid *grid = builder->grid;
    struct point3 *spawn = &builder->level->world->spawns.items[area->spawn];
    struct point2 min = point2_sub(area->cells.min, builder->first_cell);
    struct point2 max = point2_sub(area->cells.max, builder->first_cell);
    struct point2 nearest = plan_of(*spawn);
    int64_t least = INT64_MAX;
    for (int32_t row = min.z; row <= max.z; row++) {
        for (int32_t column = min.x; column <= max.x; column++) {
            struct point2 centre = {grid->origin.x + column * grid->cell_mm + grid->cell_mm / 2,
                                    grid->origin.z + row * grid->cell_mm + grid->cell_mm / 2};
            int64_t gap = distance_squared(centre, plan_of(*spawn));
            if (!builder->blocked[row * grid->columns + column] && gap < least) {
                nearest = centre;
                least = gap;
            }
        }
    }
    if (!bounds_hold(bounds_around(nearest, grid->cell_mm / 2), plan_of(*spawn))) {
        *spawn = at_height(nearest, spawn->y);
    }
}

bool builder_settle(struct builder *builder)
{
    struct world_grid *grid = builder->grid;
    size_t count = (size_t)grid->columns * (size_t)grid->rows;
    for (size_t i = 0; i < builder->spawn_areas.count; i++) {
        free_spawn(builder, &builder->spawn_areas.items[i]);
    }
    uint8_t plain = 0;
    for (size_t i = 0; i < count; i++) {
        if (builder->blocked[i]) {
            grid->cells[i] = 0;
        } else if (grid->cells[i] == 0) {
            if (plain == 0 && !grid_kind(grid, COST_PLAIN, &plain, builder->level->error)) {
                return false;
            }
            grid->cells[i] = plain;
        }
    }
    return level_has_walkable_cell(grid) ||
           error_set(builder->level->error,
                     "every tile is solid; name what should be with \"collision\" in a world file");
}

void builder_finish(struct builder *builder)
{
    free(builder->blocked);
    ARRAY_FREE(builder->spawn_areas);
    hash_map_finish(&builder->model_indices, NULL);
    hash_map_finish(&builder->taken_ids, NULL);
}

static bool find_cell(const struct builder *builder, struct point2 cell, size_t *index)
{
    int64_t column = (int64_t)cell.x - builder->first_cell.x;
    int64_t row = (int64_t)cell.z - builder->first_cell.z;
    *index = (size_t)(row * builder->grid->columns + column);
    return column >= 0 && column < builder->grid->columns && row >= 0 && row < builder->grid->rows;
}

void builder_block_cell(struct builder *builder, struct point2 cell)
{
    size_t index = 0;
    builder->has_solid = true;
    if (find_cell(builder, cell, &index)) {
        builder->blocked[index] = true;
    }
}

bool builder_price_cell(struct builder *builder, struct point2 cell, int32_t cost)
{
    size_t index = 0;
    if (cost == 0) {
        builder_block_cell(builder, cell);
        return true;
    }
    return !find_cell(builder, cell, &index) ||
           grid_kind(builder->grid, cost, &builder->grid->cells[index], builder->level->error);
}

// The map's cells whose centres lie in the figures' extent. There may be none.
static struct bounds cells_under(const struct builder *builder, const figure_array *figures)
{
    struct spot min;
    struct spot max;
    figures_extent(figures, &min, &max);
    struct point2 first = builder->first_cell;
    struct point2 end = {first.x + builder->grid->columns, first.z + builder->grid->rows};
    return (struct bounds){
        {(int32_t)fmin(end.x, fmax(first.x, ceil(min.x / builder->cell.x - 0.5))),
         (int32_t)fmin(end.z, fmax(first.z, ceil(min.y / builder->cell.y - 0.5)))},
        {(int32_t)fmax(first.x, fmin(end.x, floor(max.x / builder->cell.x + 0.5))) - 1,
         (int32_t)fmax(first.z, fmin(end.z, floor(max.y / builder->cell.y + 0.5))) - 1},
    };
}

static bool count_visits(struct builder *builder, struct bounds cells, size_t times)
{
    builder->visit_count += ((int64_t)cells.max.x - cells.min.x + 1) *
                            ((int64_t)cells.max.z - cells.min.z + 1) * (int64_t)times;
    return builder->visit_count <= LOAD_TILE_LIMIT ||
           error_set(builder->level->error, "the map's shapes cover too many cells in all");
}

static bool is_on_grid(double pixels, double cell_pixels)
{
    return fabs(remainder(pixels / cell_pixels, 1)) < ON_GRID;
}

static bool covers_whole_cells(const struct builder *builder, const figure_array *figures)
{
    struct spot min;
    struct spot max;
    figures_extent(figures, &min, &max);
    return figures_are_box(figures) && is_on_grid(min.x, builder->cell.x) &&
           is_on_grid(max.x, builder->cell.x) && is_on_grid(min.y, builder->cell.y) &&
           is_on_grid(max.y, builder->cell.y) && max.x - min.x > builder->cell.x / 2 &&
           max.y - min.y > builder->cell.y / 2;
}

bool builder_add_solid(struct builder *builder, const figure_array *figures)
{
    if (!covers_whole_cells(builder, figures)) {
        return solids_add_static(builder, figures);
    }
    struct bounds cells = cells_under(builder, figures);
    if (!count_visits(builder, cells, 1)) {
        return false;
    }
    for (int32_t row = cells.min.z; row <= cells.max.z; row++) {
        for (int32_t column = cells.min.x; column <= cells.max.x; column++) {
            builder_block_cell(builder, (struct point2){column, row});
        }
    }
    return true;
}

bool builder_add_spawn(struct builder *builder, const figure_array *figures)
{
    struct spot min;
    struct spot max;
    figures_extent(figures, &min, &max);
    struct spawn_area area = {builder->level->world->spawns.count, cells_under(builder, figures)};
    ARRAY_PUSH(builder->spawn_areas, area);
    return count_visits(builder, area.cells, 1) &&
           solids_add_spawn(builder, (struct spot){(min.x + max.x) / 2, (min.y + max.y) / 2});
}

static bool figure_covers(const struct figure *figure, struct spot spot)
{
    bool inside = false;
    struct spot from = ARRAY_LAST(figure->spots);
    for (size_t i = 0; i < figure->spots.count; i++) {
        struct spot to = figure->spots.items[i];
        if ((from.y > spot.y) != (to.y > spot.y) &&
            spot.x < from.x + (to.x - from.x) * (spot.y - from.y) / (to.y - from.y)) {
            inside = !inside;
        }
        from = to;
    }
    return inside;
}

static bool price_figure(struct builder *builder, struct figure figure, int32_t cost)
{
    struct bounds cells = cells_under(builder, &(figure_array){&figure, 1, 1});
    if (!count_visits(builder, cells, (figure.spots.count + 3) / 4)) {
        return false;
    }
    for (int32_t row = cells.min.z; row <= cells.max.z; row++) {
        for (int32_t column = cells.min.x; column <= cells.max.x; column++) {
            struct spot centre = {(column + 0.5) * builder->cell.x, (row + 0.5) * builder->cell.y};
            if (figure_covers(&figure, centre) &&
                !builder_price_cell(builder, (struct point2){column, row}, cost)) {
                return false;
            }
        }
    }
    return true;
}

bool builder_add_cost(struct builder *builder, const figure_array *figures, int32_t cost)
{
    for (size_t i = 0; i < figures->count; i++) {
        if (figures->items[i].kind == FIGURE_AREA &&
            !price_figure(builder, figures->items[i], cost)) {
            return false;
        }
    }
    return true;
}
