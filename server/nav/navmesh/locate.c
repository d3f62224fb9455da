#include "nav/navmesh/locate.h"

enum {
    // The grid gets this many bytes for each cell, and some more that matter only on small ground.
    GRID_BYTES_PER_CELL = 18,
    SPARE_BYTES_PER_CELL = 64,
    SPARE_BYTE_LIMIT = 256 * 1024,
};

// The cell under a tile's middle is the likeliest to hold a point of it, so it is tried first.
static void promote_middle(struct navmesh *navmesh, int32_t column, int32_t row)
{
    struct point2 min = navmesh->bounds.min;
    struct point2 max = navmesh->bounds.max;
    int64_t half_mm = (int64_t)1 << (navmesh->grid.shift - 1);
    struct point2 middle = {(int32_t)min_i64(max.x, min.x + (2 * (int64_t)column + 1) * half_mm),
                            (int32_t)min_i64(max.z, min.z + (2 * (int64_t)row + 1) * half_mm)};
    const uint32_t *starts =
        &navmesh->tiles.starts.items[triangle_grid_tile(&navmesh->grid, column, row)];
    uint32_t *cells = navmesh->tiles.items.items;
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        uint32_t cell = cells[i];
        if (navmesh_cell_holds(navmesh, cell, middle)) {
            cells[i] = cells[starts[0]];
            cells[starts[0]] = cell;
            return;
        }
    }
}

void navmesh_build_tiles(struct navmesh *navmesh)
{
    size_t count = navmesh->cell_count;
    struct grid_triangle *triangles = memory_alloc(count + 1, sizeof *triangles);
    for (uint32_t cell = 0; cell < count; cell++) {
        const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
        triangles[cell] =
            (struct grid_triangle){{edges[0].from, edges[1].from, edges[2].from}, cell};
    }
    size_t bytes = GRID_BYTES_PER_CELL * count +
                   (size_t)min_i64(SPARE_BYTES_PER_CELL * (int64_t)count, SPARE_BYTE_LIMIT);
    navmesh->grid = triangle_grid_add(
        &navmesh->tiles, (struct grid_request){navmesh->bounds, triangles, count, bytes});
    free(triangles);
    for (int32_t row = 0; row < navmesh->grid.rows; row++) {
        for (int32_t column = 0; column < navmesh->grid.columns; column++) {
            promote_middle(navmesh, column, row);
        }
    }
}

// Says whether this cell is the one that reports a point, when several share it on an edge or a
// vertex.
static bool owns_point(const struct navmesh *navmesh, uint32_t cell, struct point2 point)
{
    bool lowest = true;
    for (uint32_t edge = 3 * cell; edge < 3 * cell + 3; edge++) {
        struct wall side = navmesh_wall(navmesh, edge);
        if (point2_equal(side.from, point)) {
            return navmesh_origin(navmesh, edge)->first_edge == edge;
        }
        if (turn(side.from, side.to, point) == 0 && navmesh->edges[edge].twin < edge) {
            lowest = false;
        }
    }
    return lowest;
}

// Returns the least of a point's three turns about a cell's edges. It is positive strictly inside.
static inline int64_t depth_in_cell(const struct navmesh *navmesh, uint32_t cell,
                                    struct point2 point)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    struct point2 a = point2_sub(edges[0].from, point);
    struct point2 b = point2_sub(edges[1].from, point);
    struct point2 c = point2_sub(edges[2].from, point);
    return min_i64(cross(a, b), min_i64(cross(b, c), cross(c, a)));
}

// This has no branch on what it reads, so the work that follows goes on while it waits for memory.
void navmesh_prefetch(struct terrain *terrain, struct point2 point)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    const struct tile_lists *tiles = &navmesh->tiles;
    if (tiles->items.count > 0) {
        size_t first = tiles->starts.items[triangle_grid_tile_at(&navmesh->grid, point)];
        uint32_t cell = tiles->items.items[first < tiles->items.count ? first : 0];
        __builtin_prefetch(navmesh_cell(navmesh, cell));
        __builtin_prefetch(navmesh_cell(navmesh, cell) + 2);
        __builtin_prefetch(&navmesh->parts[cell]);
    }
}

void navmesh_locate(struct terrain *terrain, struct point2 point, place_array *places)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    const uint32_t *starts =
        &navmesh->tiles.starts.items[triangle_grid_tile_at(&navmesh->grid, point)];
    const uint32_t *first = navmesh->tiles.items.items + starts[0];
    const uint32_t *end = navmesh->tiles.items.items + starts[1];
    for (const uint32_t *cell = first; cell < end; cell++) {
        __builtin_prefetch(navmesh_cell(navmesh, *cell));
    }
    for (const uint32_t *cell = first; cell < end; cell++) {
        int64_t depth = depth_in_cell(navmesh, *cell, point);
        if (depth > 0 || (depth == 0 && owns_point(navmesh, *cell, point))) {
            int32_t y = navmesh_height(navmesh, *cell, point);
            terrain->cells_read += terrain->is_flat ? 0 : RELIEF_HEIGHT_CELLS;
            ARRAY_PUSH(*places, (struct place){at_height(point, y), *cell});
            // Only at a vertex can one floor hold a point twice.
            if (navmesh->single_floor &&
                (depth > 0 || !navmesh_cell_has_vertex(navmesh, *cell, point))) {
                return;
            }
        }
    }
}

// Appends, once each, the cells on the tiles that meet the rectangle. Neither this nor its callers
// branch on a cell, since that could not be predicted.
static void gather_cells(struct terrain *terrain, struct bounds bounds, index_array *found)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    const struct triangle_grid *grid = &navmesh->grid;
    const uint32_t *starts = navmesh->tiles.starts.items;
    const uint32_t *cells = navmesh->tiles.items.items;
    struct navmesh_terrain *flood = navmesh_begin_flood(terrain);
    uint32_t visit = flood->visit;
    int32_t first_column = triangle_grid_column(grid, bounds.min.x);
    int32_t last_column = triangle_grid_column(grid, bounds.max.x);
    int32_t last_row = triangle_grid_row(grid, bounds.max.z);
    for (int32_t row = triangle_grid_row(grid, bounds.min.z); row <= last_row; row++) {
        uint32_t first = starts[triangle_grid_tile(grid, first_column, row)];
        uint32_t end = starts[triangle_grid_tile(grid, last_column, row) + 1];
        terrain->cells_read += 1 + (end - first) / 4;
        ARRAY_RESERVE(*found, found->count + (end - first));
        size_t count = found->count;
        for (uint32_t i = first; i < end; i++) {
            uint32_t cell = cells[i];
            found->items[count] = cell;
            count += flood->visits[cell] != visit;
            flood->visits[cell] = visit;
        }
        found->count = count;
    }
}

// Replaces a list of cells with the list of their walls' edges.
static void list_walls(const struct navmesh *navmesh, index_array *list)
{
    size_t cell_count = list->count;
    ARRAY_RESERVE(*list, 4 * cell_count);
    size_t count = 0;
    for (size_t i = 0; i < cell_count; i++) {
        uint32_t first = 3 * list->items[i];
        for (uint32_t edge = first; edge < first + 3; edge++) {
            list->items[cell_count + count] = edge;
            count += navmesh->edges[edge].twin == NO_EDGE;
        }
    }
    for (size_t i = 0; i < count; i++) {
        list->items[i] = list->items[cell_count + i];
    }
    list->count = count;
}

void navmesh_walls_near(struct terrain *terrain, struct bounds bounds, wall_array *walls)
{
    if (!bounds_meet(bounds, terrain->bounds)) {
        return;
    }
    const struct navmesh *navmesh = navmesh_of(terrain);
    index_array *edges = &((struct navmesh_terrain *)terrain)->pending;
    bounds = bounds_overlap(bounds, terrain->bounds);
    gather_cells(terrain, bounds, edges);
    list_walls(navmesh, edges);
    ARRAY_RESERVE(*walls, walls->count + edges->count);
    for (size_t i = 0; i < edges->count; i++) {
        struct wall wall = navmesh_wall(navmesh, edges->items[i]);
        walls->items[walls->count] = wall;
        walls->count += box_meets(bounds, NULL, bounds_of(wall.from, wall.to));
    }
    edges->count = 0;
}

void navmesh_cells_near(struct terrain *terrain, struct bounds bounds, index_array *cells)
{
    if (!bounds_meet(bounds, terrain->bounds)) {
        return;
    }
    size_t kept = cells->count;
    gather_cells(terrain, bounds, cells);
    for (size_t i = kept; i < cells->count; i++) {
        const struct navmesh_edge *edges = navmesh_cell(navmesh_of(terrain), cells->items[i]);
        cells->items[kept] = cells->items[i];
        kept += bounds_meet(bounds,
                            bounds_include(bounds_of(edges[0].from, edges[1].from), edges[2].from));
    }
    cells->count = kept;
}
