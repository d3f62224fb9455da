#include "world/triangle_grid.h"

#include "world/span.h"

enum {
    LARGEST_SHIFT = 31,
    TILES_PER_TRIANGLE = 6,
    // Stacked floors and long, thin triangles each lie on many tiles. While the mean list is longer
    // than this, a grid takes more memory than it was offered.
    LONG_LIST = 16,
    // It then stops at this many items for each triangle.
    ITEMS_PER_TRIANGLE = 64,
};

// A triangle lies on about one tile, plus as many as fit in it and as lie along its extent.
struct coverage {
    int64_t count;
    int128 area_mm2;
    int64_t extent_mm;
};

static struct coverage coverage_of(const struct grid_request *request)
{
    struct coverage coverage = {.count = (int64_t)request->count};
    for (size_t i = 0; i < request->count; i++) {
        const struct point2 *corners = request->triangles[i].corners;
        struct bounds bounds = bounds_overlap(bounds_of_points(corners, 3), request->bounds);
        struct point2 size = point2_sub(bounds.max, bounds.min);
        coverage.area_mm2 +=
            min_i64(llabs(turn(corners[0], corners[1], corners[2])) / 2, (int64_t)size.x * size.z);
        coverage.extent_mm += (int64_t)size.x + size.z;
    }
    return coverage;
}

static int64_t expected_items(const struct coverage *coverage, int32_t shift)
{
    return coverage->count + (int64_t)(coverage->area_mm2 >> 2 * shift) +
           (coverage->extent_mm >> shift);
}

static struct triangle_grid grid_over(struct bounds bounds, int32_t shift)
{
    struct point2 size = point2_sub(bounds.max, bounds.min);
    return (struct triangle_grid){bounds, shift, (size.x >> shift) + 1, (size.z >> shift) + 1, 0};
}

static int64_t tile_count(const struct triangle_grid *grid)
{
    return (int64_t)grid->columns * grid->rows;
}

static struct triangle_grid choose_grid(const struct grid_request *request)
{
    struct coverage coverage = coverage_of(request);
    struct triangle_grid grid = grid_over(request->bounds, LARGEST_SHIFT);
    while (grid.shift > 1) {
        struct triangle_grid finer = grid_over(request->bounds, grid.shift - 1);
        int64_t items = expected_items(&coverage, finer.shift);
        bool fits = (size_t)(tile_count(&finer) + items) * sizeof(uint32_t) <= request->bytes;
        bool is_needed = expected_items(&coverage, grid.shift) > LONG_LIST * tile_count(&grid) &&
                         items <= ITEMS_PER_TRIANGLE * coverage.count;
        if (tile_count(&finer) > TILES_PER_TRIANGLE * coverage.count || !(fits || is_needed)) {
            break;
        }
        grid = finer;
    }
    return grid;
}

// With no `items`, this counts the triangle in each of its tiles. Otherwise it stores the triangle,
// filling each tile's range from the back.
static void index_triangle(const struct triangle_grid *grid, const struct grid_triangle *triangle,
                           uint32_t *starts, uint32_t *items)
{
    struct bounds bounds = bounds_of_points(triangle->corners, 3);
    int32_t last_row = triangle_grid_row(grid, bounds.max.z);
    for (int32_t row = triangle_grid_row(grid, bounds.min.z); row <= last_row; row++) {
        int64_t min_z = grid->bounds.min.z + ((int64_t)row << grid->shift);
        struct span span =
            span_of(triangle->corners, 3, min_z, min_z + ((int64_t)1 << grid->shift));
        int32_t last = triangle_grid_column(grid, span.high);
        for (int32_t column = triangle_grid_column(grid, span.low); column <= last; column++) {
            uint32_t *start = &starts[triangle_grid_tile(grid, column, row)];
            if (items) {
                items[--*start] = triangle->item;
            } else {
                ++*start;
            }
        }
    }
}

struct triangle_grid triangle_grid_add(struct tile_lists *lists, struct grid_request request)
{
    struct triangle_grid grid = choose_grid(&request);
    // The entry that ends the last grid becomes this grid's first.
    grid.first_tile = lists->starts.count > 0 ? (uint32_t)lists->starts.count - 1 : 0;
    size_t end = grid.first_tile + (size_t)tile_count(&grid) + 1;
    ARRAY_RESERVE(lists->starts, end);
    uint32_t *starts = lists->starts.items;
    memset(starts + lists->starts.count, 0, (end - lists->starts.count) * sizeof *starts);
    lists->starts.count = end;
    for (size_t i = 0; i < request.count; i++) {
        index_triangle(&grid, &request.triangles[i], starts, NULL);
    }
    for (size_t tile = grid.first_tile + (size_t)1; tile < end; tile++) {
        starts[tile] += starts[tile - 1];
    }
    lists->items.count = starts[end - 1];
    ARRAY_RESERVE(lists->items, lists->items.count + 1);
    for (size_t i = 0; i < request.count; i++) {
        index_triangle(&grid, &request.triangles[i], starts, lists->items.items);
    }
    return grid;
}

void tile_lists_finish(struct tile_lists *lists)
{
    ARRAY_FREE(lists->starts);
    ARRAY_FREE(lists->items);
}
