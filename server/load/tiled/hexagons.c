// Hexagons meet as the bricks of a wall do. So each is drawn as two cells of a square grid, and the
// outlines of that grid are then bent into shape.
#include "load/tiled/hexagons.h"

#include "load/cell_rings.h"
#include "load/load_limits.h"
#include "shared/geometry/polygon.h"
#include "world/costs.h"

enum {
    // An area covers at most this many hexagons, which keeps its outline quick to check.
    RUN_LIMIT = 64,
};

static struct cell_frame frame_of(const struct tiled_builder *builder)
{
    const struct tiled_layout *layout = builder->layout;
    const struct level_file *level = builder->level;
    struct tiled_point scale = {level->cell_mm / layout->cell.x, level->cell_mm / layout->cell.y};
    // A step is a whole or a half number of millimetres, and is rounded to exactly that.
    struct tiled_point step_mm = {round(2 * layout->step.x * scale.x) / 2,
                                  round(2 * layout->step.y * scale.y) / 2};
    bool by_columns = layout->staggers_columns;
    struct point2 first = builder->first_cell;
    return (struct cell_frame){
        .origin = {level->origin.x + step_mm.x * first.x * (by_columns ? 1 : 2),
                   level->origin.z + step_mm.y * first.z * (by_columns ? 2 : 1)},
        .across = {step_mm.x, 0},
        .down = {0, step_mm.y},
        .y = level->origin.y,
        .zigzag = {by_columns ? round((layout->tile.x - layout->step.x) * scale.x) : 0,
                   by_columns ? 0 : round((layout->tile.y - layout->step.y) * scale.y)},
        .moves_odd = layout_is_staggered(layout, by_columns ? first.x : first.z),
    };
}

// Returns the first of a hexagon's two cells. It counts from the first hexagon.
static struct point2 brick_of(const struct tiled_builder *builder, struct point2 hexagon)
{
    const struct tiled_layout *layout = builder->layout;
    struct point2 tile = point2_add(hexagon, builder->first_cell);
    if (layout->staggers_columns) {
        return (struct point2){hexagon.x, 2 * hexagon.z + layout_is_staggered(layout, tile.x)};
    }
    return (struct point2){2 * hexagon.x + layout_is_staggered(layout, tile.z), hexagon.z};
}

// Returns the step from a brick's first cell to its second.
static struct point2 along_brick(const struct tiled_builder *builder)
{
    return (struct point2){!builder->layout->staggers_columns, builder->layout->staggers_columns};
}

bool hexagons_check(const struct tiled_builder *builder, struct point2 cell_count)
{
    struct error *error = builder->level->error;
    struct cell_frame frame = frame_of(builder);
    struct point2 along = along_brick(builder);
    const double sizes_mm[] = {frame.across[0] * ((1.0 + along.x) * cell_count.x + 1),
                               frame.down[1] * ((1.0 + along.z) * cell_count.z + 1)};
    for (size_t i = 0; i < 2; i++) {
        if (fmax(-frame.origin[i], frame.origin[i] + sizes_mm[i]) > COORDINATE_LIMIT_MM) {
            return error_set(error, "the map reaches over %d m from the world's origin",
                             COORDINATE_LIMIT_MM / 1000);
        }
    }
    if (builder->level->cell_mm < LOAD_LEAST_HEXAGON_MM) {
        return error_set(error, "a hexagonal map needs a \"cell\" of at least %g",
                         LOAD_LEAST_HEXAGON_MM / 1e3);
    }
    builder->group->hexagon_count += (int64_t)cell_count.x * cell_count.z;
    return builder->group->hexagon_count <= LOAD_HEXAGON_LIMIT ||
           error_set(error, "a map may have at most %d hexagons", LOAD_HEXAGON_LIMIT);
}

static uint8_t kind_at(const struct world_grid *grid, struct point2 cell)
{
    bool is_inside = cell.x < grid->columns && cell.z < grid->rows;
    return is_inside ? grid->cells[(size_t)cell.z * (size_t)grid->columns + (size_t)cell.x] : 0;
}

static struct point2 stepped(struct point2 from, struct point2 step, int32_t count)
{
    return (struct point2){from.x + step.x * count, from.z + step.z * count};
}

static bool add_area(const struct tiled_builder *builder, const struct cell_frame *frame,
                     struct point2 first, int32_t count)
{
    struct world *world = builder->level->world;
    struct point2 along = along_brick(builder);
    struct point2 start = brick_of(builder, first);
    struct point2 beside = point2_add(start, (struct point2){along.z, along.x});
    int32_t cost = grid_cost(builder->grid, kind_at(builder->grid, first));
    ARRAY_PUSH(world->areas, (struct world_area){{0}, frame->y, frame->y, cost});
    point2_array *ring = &ARRAY_LAST(world->areas).ring;
    for (int32_t i = 0; i <= 2 * count; i++) {
        ARRAY_PUSH(*ring, cell_frame_corner(frame, stepped(start, along, i)));
    }
    for (int32_t i = 2 * count; i >= 0; i--) {
        ARRAY_PUSH(*ring, cell_frame_corner(frame, stepped(beside, along, i)));
    }
    builder->group->area_point_count += ring->count;
    if (world->areas.count > LOAD_AREA_LIMIT ||
        builder->group->area_point_count > LOAD_AREA_POINT_LIMIT) {
        return error_set(builder->level->error,
                         "its costs make over %d areas, or over %d points in them; give the "
                         "commonest terrain no cost",
                         LOAD_AREA_LIMIT, LOAD_AREA_POINT_LIMIT);
    }
    return polygon_normalise(ring->items, &ring->count, builder->level->error);
}

// Each run of hexagons with one cost becomes an area.
static bool add_areas(const struct tiled_builder *builder, const struct cell_frame *frame)
{
    const struct world_grid *grid = builder->grid;
    struct point2 along = along_brick(builder);
    int32_t line_count = along.x ? grid->rows : grid->columns;
    int32_t length = along.x ? grid->columns : grid->rows;
    for (int32_t line = 0; line < line_count; line++) {
        for (int32_t i = 0, count = 1; i < length; i += count) {
            struct point2 first = along.x ? (struct point2){i, line} : (struct point2){line, i};
            uint8_t kind = kind_at(grid, first);
            count = 1;
            while (count < RUN_LIMIT && kind_at(grid, stepped(first, along, count)) == kind) {
                count++;
            }
            if (kind != 0 && grid_cost(grid, kind) != COST_PLAIN &&
                !add_area(builder, frame, first, count)) {
                return false;
            }
        }
    }
    return true;
}

bool hexagons_add(const struct tiled_builder *builder)
{
    const struct world_grid *grid = builder->grid;
    struct point2 along = along_brick(builder);
    struct world_grid bricks = {
        .columns = grid->columns + along.x * (grid->columns + 1),
        .rows = grid->rows + along.z * (grid->rows + 1),
    };
    bricks.cells = memory_alloc((size_t)bricks.columns, (size_t)bricks.rows);
    for (int32_t i = 0; i < grid->columns * grid->rows; i++) {
        struct point2 first =
            brick_of(builder, (struct point2){i % grid->columns, i / grid->columns});
        bricks.cells[first.z * bricks.columns + first.x] = grid->cells[i];
        bricks.cells[(first.z + along.z) * bricks.columns + first.x + along.x] = grid->cells[i];
    }
    struct cell_frame frame = frame_of(builder);
    bool added = cell_rings_add(&bricks, &frame, builder->level->world, builder->level->error) &&
                 add_areas(builder, &frame);
    free(bricks.cells);
    return added;
}
