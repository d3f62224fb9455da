#include "load/tiled/builder.h"

#include "load/load_limits.h"
#include "load/tiled/hexagons.h"
#include "load/tiled/solids.h"
#include "world/costs.h"

// This tolerance is in cells. Tiled saves six digits, so an edge on the grid may be a little off.
static const double ON_GRID = 1e-4;

static bool is_hexagonal(const struct tiled_builder *builder)
{
    return builder->layout->orientation == ORIENTATION_HEXAGONAL;
}

static bool find_cell(const struct tiled_builder *builder, struct point2 cell, size_t *index)
{
    int64_t column = (int64_t)cell.x - builder->first_cell.x;
    int64_t row = (int64_t)cell.z - builder->first_cell.z;
    *index = (size_t)(row * builder->grid->columns + column);
    return column >= 0 && column < builder->grid->columns && row >= 0 && row < builder->grid->rows;
}

static struct world_grid *add_grid(struct tiled_builder *builder, struct point2 count)
{
    const struct level_file *level = builder->level;
    if (is_hexagonal(builder)) {
        if (!hexagons_check(builder, count)) {
            return NULL;
        }
        builder->hexagons =
            (struct world_grid){count.x, count.z, level->cell_mm,
                                .cells = memory_alloc((size_t)count.x, (size_t)count.z)};
        return &builder->hexagons;
    }
    int64_t x_mm = (int64_t)builder->first_cell.x * level->cell_mm;
    int64_t z_mm = (int64_t)builder->first_cell.z * level->cell_mm;
    // level_add_grid still refuses a clamped offset as too far out.
    struct point2 offset = {(int32_t)clamp_i64(x_mm, INT32_MIN, INT32_MAX),
                            (int32_t)clamp_i64(z_mm, INT32_MIN, INT32_MAX)};
    return level_add_grid(level, count.x, count.z, level->cell_mm, offset);
}

// A staggered map lies diagonally in its grid, and the rest of the grid is blocked.
static void block_surroundings(const struct tiled_builder *builder)
{
    memset(builder->blocked, true, (size_t)builder->grid->columns * (size_t)builder->grid->rows);
    for (int32_t row = builder->tiles.min.z; row <= builder->tiles.max.z; row++) {
        for (int32_t column = builder->tiles.min.x; column <= builder->tiles.max.x; column++) {
            size_t index = 0;
            if (find_cell(builder, layout_cell_of(builder->layout, (struct point2){column, row}),
                          &index)) {
                builder->blocked[index] = false;
            }
        }
    }
}

bool builder_init(struct tiled_builder *builder)
{
    const struct level_file *level = builder->level;
    struct bounds tiles = builder->tiles;
    if (!level_check_grid((int64_t)tiles.max.x - tiles.min.x + 1,
                          (int64_t)tiles.max.z - tiles.min.z + 1, level->error)) {
        return false;
    }
    struct bounds cells = layout_cells_of(builder->layout, tiles);
    struct point2 count = {cells.max.x - cells.min.x + 1, cells.max.z - cells.min.z + 1};
    builder->first_cell = cells.min;
    builder->grid = add_grid(builder, count);
    if (!builder->grid) {
        return false;
    }
    builder->blocked = memory_alloc((size_t)count.x, (size_t)count.z * sizeof(bool));
    if (builder->layout->orientation == ORIENTATION_STAGGERED) {
        block_surroundings(builder);
    }
    // The ids that the group's other maps have added stay in its table.
    for (size_t i = 0; builder->group->map_count == 0 && i < level->world->objects.count; i++) {
        hash_map_insert(&builder->group->taken_ids, text_key(level->world->objects.items[i].id));
    }
    return true;
}

// `cell` counts from the grid's first.
static struct point2 centre_in_world(const struct tiled_builder *builder, struct point2 cell)
{
    const struct world_grid *grid = builder->grid;
    struct point2 centre = {grid->origin.x + cell.x * grid->cell_mm + grid->cell_mm / 2,
                            grid->origin.z + cell.z * grid->cell_mm + grid->cell_mm / 2};
    if (is_hexagonal(builder)) {
        // This cannot fail, since the whole map lies within the world's limits.
        solids_to_world(builder,
                        layout_cell_centre(builder->layout, point2_add(cell, builder->first_cell)),
                        &centre);
    }
    return centre;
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
            struct point2 centre = centre_in_world(builder, (struct point2){column, row});
            int64_t gap = distance_squared(centre, xz_of(*spawn));
            if (!builder->blocked[row * grid->columns + column] && gap < least) {
                nearest = centre;
                least = gap;
            }
        }
    }
    int32_t tile_mm = builder->layout->cells_apart * grid->cell_mm;
    if (!bounds_hold(bounds_around(nearest, tile_mm / 2), xz_of(*spawn))) {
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
    bool has_ground = level_has_walkable_cell(grid);
    builder->group->has_ground |= has_ground;
    if (!has_ground && !is_hexagonal(builder)) {
        free(grid->cells);
        ARRAY_FREE(grid->costs);
        builder->level->world->ground.count--;
    }
    return !is_hexagonal(builder) || hexagons_add(builder);
}

void builder_finish(struct tiled_builder *builder)
{
    free(builder->blocked);
    ARRAY_FREE(builder->spawn_areas);
    hash_map_finish(&builder->model_indices, NULL);
    free(builder->hexagons.cells);
    ARRAY_FREE(builder->hexagons.costs);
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

// Returns the map's cells whose centres lie in the shapes' extent. There may be none. Of
// hexagons, it returns some more.
static struct bounds cells_under(const struct tiled_builder *builder,
                                 const tiled_shape_array *shapes)
{
    struct tiled_point min;
    struct tiled_point max;
    tiled_shapes_extent(shapes, &min, &max);
    struct point2 first = builder->first_cell;
    struct point2 end = {first.x + builder->grid->columns, first.z + builder->grid->rows};
    if (is_hexagonal(builder)) {
        struct point2 low = layout_cell_at(builder->layout, min);
        struct point2 high = layout_cell_at(builder->layout, max);
        return (struct bounds){{(int32_t)clamp_i64(low.x - 1, first.x, end.x),
                                (int32_t)clamp_i64(low.z - 1, first.z, end.z)},
                               {(int32_t)clamp_i64(high.x + 2, first.x, end.x) - 1,
                                (int32_t)clamp_i64(high.z + 2, first.z, end.z) - 1}};
    }
    return (struct bounds){
        {(int32_t)fmin(end.x, fmax(first.x, ceil(min.x / builder->layout->cell.x - 0.5))),
         (int32_t)fmin(end.z, fmax(first.z, ceil(min.y / builder->layout->cell.y - 0.5)))},
        {(int32_t)fmax(first.x, fmin(end.x, floor(max.x / builder->layout->cell.x + 0.5))) - 1,
         (int32_t)fmax(first.z, fmin(end.z, floor(max.y / builder->layout->cell.y + 0.5))) - 1},
    };
}

static bool count_visits(struct tiled_builder *builder, struct bounds cells, size_t times)
{
    builder->group->visit_count += ((int64_t)cells.max.x - cells.min.x + 1) *
                                   ((int64_t)cells.max.z - cells.min.z + 1) * (int64_t)times;
    return builder->group->visit_count <= LOAD_TILE_LIMIT ||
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
    return !is_hexagonal(builder) && tiled_shapes_are_box(shapes) &&
           is_on_grid(min.x, builder->layout->cell.x) &&
           is_on_grid(max.x, builder->layout->cell.x) &&
           is_on_grid(min.y, builder->layout->cell.y) &&
           is_on_grid(max.y, builder->layout->cell.y) &&
           max.x - min.x > builder->layout->cell.x / 2 &&
           max.y - min.y > builder->layout->cell.y / 2;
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
    if (shapes->items[0].kind != TILED_POINT) {
        ARRAY_PUSH(builder->spawn_areas, area);
    }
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
            struct tiled_point centre =
                layout_cell_centre(builder->layout, (struct point2){column, row});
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
