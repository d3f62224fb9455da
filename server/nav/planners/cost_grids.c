#include "nav/planners/cost_grids.h"

#include "nav/floors/cost_field.h"
#include "nav/zones/line_cost.h"
#include "nav/zones/main_island.h"

// Returns a copy of the grid in which each cell has the cost of the area at its middle.
static struct world_grid paint_areas(const struct world *world, const struct world_ground *ground)
{
    const struct world_grid *source = &ground->grid;
    struct world_grid grid = {source->columns, source->rows, source->cell_mm, source->origin,
                              .cells = memory_alloc((size_t)source->columns, (size_t)source->rows)};
    struct cost_field field;
    cost_field_init(&field, world);
    struct error error;
    size_t index = 0;
    for (int32_t row = 0; row < grid.rows; row++) {
        for (int32_t column = 0; column < grid.columns; column++, index++) {
            struct point3 middle = {grid.origin.x + column * grid.cell_mm + grid.cell_mm / 2,
                                    ground->y,
                                    grid.origin.z + row * grid.cell_mm + grid.cell_mm / 2};
            int32_t own = grid_cost(source, source->cells[index]);
            int32_t area = own != 0 ? cost_field_area_at(&field, middle) : 0;
            // nav_choose has counted the costs, so this does not fail.
            grid_kind(&grid, area != 0 ? area : own, &grid.cells[index], &error);
        }
    }
    cost_field_finish(&field);
    return grid;
}

void grids_init(cost_grids *grids, const struct world *world, bool diagonals)
{
    const struct world_ground *ground = &world->ground.items[0];
    bool has_areas = world->areas.count > 0;
    struct world_grid grid = has_areas ? paint_areas(world, ground) : ground->grid;
    ARRAY_PUSH(*grids, (struct cost_grid){ground, zone_grid_create(&grid, diagonals)});
    if (has_areas) {
        free(grid.cells);
        ARRAY_FREE(grid.costs);
    }
}

bool grids_have_costs(const cost_grids *grids)
{
    const struct cost_table *prices = &grids->items[0].grid->prices;
    return prices->cheapest != COST_PLAIN || prices->costliest != COST_PLAIN;
}

void grids_finish(cost_grids *grids)
{
    for (size_t i = 0; i < grids->count; i++) {
        zone_grid_destroy(grids->items[i].grid);
    }
    ARRAY_FREE(*grids);
}

// By how much the legs that lie level at height `y` cost more on this grid than their length, in
// the unit of line_cost. It is negative on roads.
static int64_t extra_cost_on_grid(const struct zone_grid *grid, int32_t y,
                                  const struct point3 *points, size_t count)
{
    const struct lattice lattice = {
        .cells = &grid->cells,
        .prices = &grid->prices,
        .grid_origin = grid->origin,
        .cell_mm = grid->cell_mm,
    };
    int64_t extra_cost = 0;
    for (size_t i = 1; i < count; i++) {
        if (points[i - 1].y == y && points[i].y == y) {
            struct point2 from = xz_of(points[i - 1]);
            struct point2 to = xz_of(points[i]);
            extra_cost += line_cost(&lattice, from, to) - line_cost_at(from, to, COST_PLAIN);
        }
    }
    return extra_cost;
}

int64_t grids_extra_cost_mm(const cost_grids *grids, const struct point3 *points, size_t count)
{
    int64_t extra_cost =
        extra_cost_on_grid(grids->items[0].grid, grids->items[0].ground->y, points, count);
    return fixed_divide(extra_cost, 1 << LINE_COST_BITS);
}

// The cells of the grid that share some area with a rectangle.
static struct cell_rect cells_under(const struct zone_grid *grid, struct bounds area)
{
    struct point2 min = point2_sub(area.min, grid->origin);
    struct point2 max = point2_sub(area.max, grid->origin);
    struct cell_rect rect = {
        {(int32_t)floor_divide(min.x, grid->cell_mm), (int32_t)floor_divide(min.z, grid->cell_mm)},
        {(int32_t)-floor_divide(-max.x, grid->cell_mm),
         (int32_t)-floor_divide(-max.z, grid->cell_mm)},
    };
    return cell_rect_clip(rect, grid->cells.columns, grid->cells.rows);
}

static struct point2 corner_of(const struct zone_grid *grid, struct cell cell)
{
    return point2_add(grid->origin,
                      (struct point2){cell.column * grid->cell_mm, cell.row * grid->cell_mm});
}

bool grids_find_area(const cost_grids *grids, struct bounds *area, struct error *error)
{
    const struct zone_grid *grid = grids->items[0].grid;
    struct cell_rect rect = cells_under(grid, *area);
    if (area->min.x >= area->max.x || area->min.z >= area->max.z) {
        return error_set(error, "the rectangle has no area");
    }
    if (cell_rect_is_empty(rect)) {
        return error_set(error, "the rectangle lies off the grid");
    }
    *area = (struct bounds){corner_of(grid, rect.min), corner_of(grid, rect.end)};
    return true;
}

bool grids_paint(cost_grids *grids, struct bounds area, int32_t cost, struct error *error)
{
    struct zone_grid *grid = grids->items[0].grid;
    return zone_grid_paint(grid, cells_under(grid, area), cost, error);
}

int32_t grids_cell_cost(const cost_grids *grids, int32_t column, int32_t row)
{
    const struct zone_grid *grid = grids->items[0].grid;
    return grid->prices.of[cell_kind(&grid->cells, (struct cell){column, row})];
}

bool grids_draw(const cost_grids *grids, int32_t radius_mm, uint64_t seed, struct point3 *point)
{
    struct point2 drawn = {0};
    hierarchy_refresh_now(&zone_grid_layer(grids->items[0].grid, radius_mm)->hierarchy);
    bool found = main_island_draw(grids->items[0].grid, radius_mm, seed, &drawn);
    *point = at_height(drawn, grids->items[0].ground->y);
    return found;
}

void grids_refresh(cost_grids *grids)
{
    for (size_t i = 0; i < grids->count; i++) {
        const struct zone_grid *grid = grids->items[i].grid;
        for (size_t j = 0; j < grid->layers.count; j++) {
            hierarchy_refresh_now(&grid->layers.items[j]->hierarchy);
        }
    }
}

size_t grids_memory_bytes(const cost_grids *grids)
{
    size_t bytes = 0;
    for (size_t i = 0; i < grids->count; i++) {
        bytes += zone_grid_bytes(grids->items[i].grid);
    }
    return bytes;
}

void grids_forget_radii(cost_grids *grids)
{
    for (size_t i = 0; i < grids->count; i++) {
        zone_grid_forget_radii(grids->items[i].grid);
    }
}
