#include "nav/floors/cost_field.h"

#include "world/costs.h"
#include "world/topmost.h"

enum {
    // The spacing divides the side of the ground into this many parts, within these limits.
    SPACINGS_PER_SIDE = 32,
    LEAST_SPACING_MM = 100,
    GREATEST_SPACING_MM = 4000,
    // It grows beyond them if the lines would have more than this many parts.
    SPACED_POINT_LIMIT = 100 * 1000,
    // A neighbouring facet may lie this much more than a step away in height.
    STEP_SLACK_MM = 50,
};

static bool has_raster(const struct world_ground *ground)
{
    return ground->kind == GROUND_GRID && !ground->is_joined && grid_has_costs(&ground->grid);
}

bool cost_field_is_needed(const struct world *world)
{
    bool is_needed =
        world->areas.count > 0 || (world->mesh_ground && world->mesh_ground->facet_costs.count > 0);
    for (size_t i = 0; i < world->ground.count && !is_needed; i++) {
        is_needed = has_raster(&world->ground.items[i]);
    }
    return is_needed;
}

static int32_t stored_cost(const struct cost_raster *raster, int64_t column, int64_t row)
{
    bool is_on = column >= 0 && column < raster->columns && row >= 0 && row < raster->rows;
    return is_on ? raster->costs[row * raster->columns + column] : 0;
}

int32_t cost_raster_at(const struct cost_raster *raster, int32_t column, int32_t row)
{
    int32_t cost = stored_cost(raster, column, row);
    return cost != 0 ? cost : COST_PLAIN;
}

static int32_t mean_cost(const struct world_grid *grid, int32_t span, int32_t column, int32_t row)
{
    int64_t sum = 0;
    int64_t count = 0;
    for (int64_t z = (int64_t)row * span; z < min_i64((row + 1LL) * span, grid->rows); z++) {
        for (int64_t x = (int64_t)column * span; x < min_i64((column + 1LL) * span, grid->columns);
             x++) {
            int32_t cost = grid_cost(grid, grid->cells[z * grid->columns + x]);
            sum += cost;
            count += cost != 0;
        }
    }
    return count > 0 ? (int32_t)(sum / count) : 0;
}

// Fills a raster, and returns across how many sides of its squares the cost changes.
static int64_t fill_raster(struct cost_raster *raster)
{
    const struct world_grid *grid = &raster->ground->grid;
    raster->columns = (grid->columns + raster->span - 1) / raster->span;
    raster->rows = (grid->rows + raster->span - 1) / raster->span;
    raster->costs = memory_resize(raster->costs, (size_t)raster->columns * (size_t)raster->rows,
                                  sizeof *raster->costs);
    int64_t sides = 0;
    int32_t *next = raster->costs;
    for (int32_t row = 0; row < raster->rows && sides <= COST_RASTER_SIDE_LIMIT; row++) {
        for (int32_t column = 0; column < raster->columns; column++) {
            *next++ = mean_cost(grid, raster->span, column, row);
            int32_t cost = cost_raster_at(raster, column, row);
            sides += (cost != cost_raster_at(raster, column - 1, row)) +
                     (cost != cost_raster_at(raster, column, row - 1));
        }
    }
    return sides;
}

// Returns the length of the raster's lines.
static int64_t add_raster(struct cost_field *field, const struct world_ground *ground)
{
    struct cost_raster raster = {ground, .span = 1};
    int64_t sides = fill_raster(&raster);
    while (sides > COST_RASTER_SIDE_LIMIT) {
        raster.span *= 2;
        sides = fill_raster(&raster);
    }
    ARRAY_PUSH(field->rasters, raster);
    return sides * raster.span * ground->grid.cell_mm;
}

// Returns about the length of the area's outline that lies within the ground's bounds.
static int64_t add_area(struct cost_field *field, uint32_t index, struct bounds ground)
{
    const point2_array *ring = &field->world->areas.items[index].ring;
    struct ring_index *outline = &field->outlines[index];
    ring_index_add(outline, ring->items, ring->count);
    ring_index_build(outline);
    ARRAY_PUSH(field->area_tree,
               (struct box_entry){bounds_of_points(ring->items, ring->count), .item = index});
    int64_t length_mm = 0;
    for (size_t i = 0; i < outline->tree.count; i++) {
        if (bounds_meet(outline->tree.items[i].bounds, ground)) {
            struct bounds part = bounds_overlap(outline->tree.items[i].bounds, ground);
            length_mm += fixed_sqrt(distance_squared(part.min, part.max));
        }
    }
    return length_mm;
}

void cost_field_init(struct cost_field *field, const struct world *world)
{
    *field = (struct cost_field){
        world, .outlines = memory_alloc(world->areas.count + 1, sizeof *field->outlines)};
    struct bounds ground = world_bounds(world);
    int64_t length_mm = 0;
    for (uint32_t i = 0; i < world->areas.count; i++) {
        length_mm += add_area(field, i, ground);
    }
    box_tree_build(field->area_tree.items, field->area_tree.count);
    for (size_t i = 0; i < world->ground.count; i++) {
        if (has_raster(&world->ground.items[i])) {
            length_mm += add_raster(field, &world->ground.items[i]);
        }
    }
    struct point2 size = point2_sub(ground.max, ground.min);
    int64_t side_mm = fixed_sqrt(llabs((int64_t)size.x * size.z));
    int64_t spacing_mm =
        clamp_i64(side_mm / SPACINGS_PER_SIDE, LEAST_SPACING_MM, GREATEST_SPACING_MM);
    field->spacing_mm =
        (int32_t)clamp_i64(length_mm / SPACED_POINT_LIMIT, spacing_mm, COORDINATE_LIMIT_MM);
}

void cost_field_finish(struct cost_field *field)
{
    for (size_t i = 0; i < field->area_tree.count; i++) {
        ring_index_finish(&field->outlines[i]);
    }
    for (size_t i = 0; i < field->rasters.count; i++) {
        free(field->rasters.items[i].costs);
    }
    free(field->outlines);
    ARRAY_FREE(field->area_tree);
    ARRAY_FREE(field->rasters);
}

int32_t cost_field_area_at(const struct cost_field *field, struct point3 point)
{
    const struct world_area *last = NULL;
    struct box_search search;
    box_search_begin(&search, box_tree_of(&field->area_tree), bounds_around(xz_of(point), 0));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct world_area *area = &field->world->areas.items[entry->item];
        if ((!last || area > last) && point.y >= area->low_y && point.y <= area->high_y &&
            ring_index_holds(&field->outlines[entry->item], fine_of(xz_of(point)))) {
            last = area;
        }
    }
    return last ? last->cost : 0;
}

uint32_t cost_field_facet_at(const struct cost_field *field, struct point3 *point)
{
    const struct mesh_ground *ground = field->world->mesh_ground;
    struct point3 wanted = *point;
    int64_t best_mm = (int64_t)ground->climb_mm + STEP_SLACK_MM;
    uint32_t best = MESH_NONE;
    struct box_search search;
    box_search_begin(&search, box_tree_of(&ground->sheet_tree), bounds_around(xz_of(wanted), 0));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct mesh_sheet *sheet = &ground->sheets.items[entry->item];
        struct relief relief = {ground, mesh_sheet_facets(ground, sheet), sheet->y, entry->item};
        int32_t y = 0;
        uint32_t facet = relief_facet(&relief, xz_of(wanted), &y);
        if (facet != MESH_NONE && llabs((int64_t)y - wanted.y) < best_mm) {
            best_mm = llabs((int64_t)y - wanted.y);
            best = facet;
            point->y = y;
        }
    }
    return best;
}

static int32_t grid_cost_at(const struct cost_field *field, struct point3 point)
{
    for (size_t i = field->rasters.count; i-- > 0;) {
        const struct cost_raster *raster = &field->rasters.items[i];
        struct point2 offset = point2_sub(xz_of(point), raster->ground->grid.origin);
        int64_t size_mm = (int64_t)raster->span * raster->ground->grid.cell_mm;
        bool may_be_on = point.y == raster->ground->y && offset.x >= 0 && offset.z >= 0;
        int32_t cost = may_be_on ? stored_cost(raster, offset.x / size_mm, offset.z / size_mm) : 0;
        if (cost != 0) {
            return cost;
        }
    }
    return 0;
}

int32_t cost_field_at(const struct cost_field *field, struct point3 point)
{
    const struct mesh_ground *ground = field->world->mesh_ground;
    int32_t cost = cost_field_area_at(field, point);
    cost = cost != 0 ? cost : grid_cost_at(field, point);
    if (cost != 0 || !ground || ground->facet_costs.count == 0) {
        return cost != 0 ? cost : COST_PLAIN;
    }
    // Facets were rounded, so there may be a crack between them right at the point.
    uint32_t facet = cost_field_facet_at(field, &point);
    for (int32_t i = 0; i < 4 && facet == MESH_NONE; i++) {
        struct point3 beside = {point.x + (i % 2 * 4 - 2), point.y, point.z + (i / 2 * 4 - 2)};
        facet = cost_field_facet_at(field, &beside);
    }
    return facet == MESH_NONE ? COST_PLAIN : mesh_facet_cost(ground, facet);
}
