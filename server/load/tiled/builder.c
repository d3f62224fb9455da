#include "load/tiled/builder.h"

#include "load/load_limits.h"
#include "load/tiled/solids.h"
#include "world/costs.h"

// This tolerance is in cells. Tiled saves six digits, so an edge on the grid may be a little off.
static const double ON_GRID = 1e-4;

bool builder_init(struct tiled_builder *builder, const struct level_file *level,
                  struct tiled_point cell, struct point2 first_cell, struct point2 cell_count)
{
    *builder = (struct tiled_builder){.level = level, .cell = cell, .first_cell = first_cell};
    for (size_t i = 0; i < level->world->objects.count; i++) {
        hash_map_insert(&builder->taken_ids, text_key(level->world->objects.items[i].id));
    }
    int64_t x_mm = (int64_t)first_cell.x * level->cell_mm;
    int64_t z_mm = (int64_t)first_cell.z * level->cell_mm;
    // level_add_grid still refuses a clamped offset as too far out.
    struct point2 offset = {(int32_t)clamp_i64(x_mm, INT32_MIN, INT32_MAX),
                            (int32_t)clamp_i64(z_mm, INT32_MIN, INT32_MAX)};
    builder->grid = level_add_grid(level, cell_count.x, cell_count.z, level->cell_mm, offset);
    if (!builder->grid) {
        return false;
    }
    builder->blocked = memory_alloc((size_t)cell_count.x, (size_t)cell_count.z * sizeof(bool));
    return true;
}

static void unblock_spawn(const struct tiled_builder *builder, const struct spawn_area *area)
{
    const struct world_grid *grid = builder->grid;
    struct point3 *spawn = &builder->level->world->spawns.items[area->spawn];
    struct point2 min = point2_sub(area->cells.min, builder->first_cell);
    struct point2 max = point2_sub(area->cells.max, builder->first_cell);
    struct point2 nearest = xz_of(*spawn);
    int64_t least = INT64_MAX;
    for (int32_t row = min.z; row <= max.z; row++) {
        for (int32_t column = min.x; column <= max.x; column++) {
            struct point2 centre = {grid->origin.x + column * grid->cell_mm + grid->cell_mm / 2,
                                    grid->origin.z + row * grid->cell_mm + grid->cell_mm / 2};
            int64_t gap = distance_squared(centre, xz_of(*spawn));
            if (!builder->blocked[row * grid->columns + column] && gap < least) {
                nearest = centre;
                least = gap;
            }
        }
    }
    if (!bounds_hold(bounds_around(nearest, grid->cell_mm / 2), xz_of(*spawn))) {
        *spawn = at_height(nearest, spawn->y);
    }
}

bool builder_complete(struct tiled_builder *builder)
{
    struct world_grid *grid = builder->grid;
    size_t count = (size_t)grid->columns * (size_t)grid->rows;
    for (size_t i = 0; i < builder->spawn_areas.count; i++) {
        unblock_spawn(builder, &builder->spawn_areas.items[i]);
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

void builder_finish(struct tiled_builder *builder)
{
    free(builder->blocked);
    ARRAY_FREE(builder->spawn_areas);
    hash_map_finish(&builder->model_indices, NULL);
    hash_map_finish(&builder->taken_ids, NULL);
}

static bool find_cell(const struct tiled_builder *builder, struct point2 cell, size_t *index)
{
    int64_t column = (int64_t)cell.x - builder->first_cell.x;
    int64_t row = (int64_t)cell.z - builder->first_cell.z;
    *index = (size_t)(row * builder->grid->columns + column);
    return column >= 0 && column < builder->grid->columns && row >= 0 && row < builder->grid->rows;
}

void builder_block_cell(struct tiled_builder *builder, struct point2 cell)
{
    size_t index = 0;
    builder->has_solid = true;
    if (find_cell(builder, cell, &index)) {
        builder->blocked[index] = true;
    }
}

bool builder_set_cell_cost(struct tiled_builder *builder, struct point2 cell, int32_t cost)
{
    size_t index = 0;
    if (cost == 0) {
        builder_block_cell(builder, cell);
        return true;
    }
    return !find_cell(builder, cell, &index) ||
           grid_kind(builder->grid, cost, &builder->grid->cells[index], builder->level->error);
}

// Returns the map's cells whose centres lie in the shapes' extent. There may be none.
static struct bounds cells_under(const struct tiled_builder *builder,
                                 const tiled_shape_array *shapes)
{
    struct tiled_point min;
    struct tiled_point max;
    tiled_shapes_extent(shapes, &min, &max);
    struct point2 first = builder->first_cell;
    struct point2 end = {first.x + builder->grid->columns, first.z + builder->grid->rows};
    return (struct bounds){
        {(int32_t)fmin(end.x, fmax(first.x, ceil(min.x / builder->cell.x - 0.5))),
         (int32_t)fmin(end.z, fmax(first.z, ceil(min.y / builder->cell.y - 0.5)))},
        {(int32_t)fmax(first.x, fmin(end.x, floor(max.x / builder->cell.x + 0.5))) - 1,
         (int32_t)fmax(first.z, fmin(end.z, floor(max.y / builder->cell.y + 0.5))) - 1},
    };
}

static bool count_visits(struct tiled_builder *builder, struct bounds cells, size_t times)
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

static bool covers_whole_cells(const struct tiled_builder *builder, const tiled_shape_array *shapes)
{
    struct tiled_point min;
    struct tiled_point max;
    tiled_shapes_extent(shapes, &min, &max);
    return tiled_shapes_are_box(shapes) && is_on_grid(min.x, builder->cell.x) &&
           is_on_grid(max.x, builder->cell.x) && is_on_grid(min.y, builder->cell.y) &&
           is_on_grid(max.y, builder->cell.y) && max.x - min.x > builder->cell.x / 2 &&
           max.y - min.y > builder->cell.y / 2;
}

bool builder_add_solid(struct tiled_builder *builder, const tiled_shape_array *shapes)
{
    if (!covers_whole_cells(builder, shapes)) {
        return solids_add_static(builder, shapes);
    }
    struct bounds cells = cells_under(builder, shapes);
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

bool builder_add_spawn(struct tiled_builder *builder, const tiled_shape_array *shapes)
{
    struct tiled_point min;
    struct tiled_point max;
    tiled_shapes_extent(shapes, &min, &max);
    struct spawn_area area = {builder->level->world->spawns.count, cells_under(builder, shapes)};
    ARRAY_PUSH(builder->spawn_areas, area);
    return count_visits(builder, area.cells, 1) &&
           solids_add_spawn(builder,
                            (struct tiled_point){(min.x + max.x) / 2, (min.y + max.y) / 2});
}

static bool shape_covers(const struct tiled_shape *shape, struct tiled_point pixel)
{
    bool inside = false;
    struct tiled_point from = ARRAY_LAST(shape->points);
    for (size_t i = 0; i < shape->points.count; i++) {
        struct tiled_point to = shape->points.items[i];
        if ((from.y > pixel.y) != (to.y > pixel.y) &&
            pixel.x < from.x + (to.x - from.x) * (pixel.y - from.y) / (to.y - from.y)) {
            inside = !inside;
        }
        from = to;
    }
    return inside;
}

static bool set_shape_cost(struct tiled_builder *builder, struct tiled_shape shape, int32_t cost)
{
    struct bounds cells = cells_under(builder, &(tiled_shape_array){&shape, 1, 1});
    if (!count_visits(builder, cells, (shape.points.count + 3) / 4)) {
        return false;
    }
    for (int32_t row = cells.min.z; row <= cells.max.z; row++) {
        for (int32_t column = cells.min.x; column <= cells.max.x; column++) {
            struct tiled_point centre = {(column + 0.5) * builder->cell.x,
                                         (row + 0.5) * builder->cell.y};
            if (shape_covers(&shape, centre) &&
                !builder_set_cell_cost(builder, (struct point2){column, row}, cost)) {
                return false;
            }
        }
    }
    return true;
}

bool builder_add_cost(struct tiled_builder *builder, const tiled_shape_array *shapes, int32_t cost)
{
    for (size_t i = 0; i < shapes->count; i++) {
        if (shapes->items[i].kind == TILED_AREA &&
            !set_shape_cost(builder, shapes->items[i], cost)) {
            return false;
        }
    }
    return true;
}
