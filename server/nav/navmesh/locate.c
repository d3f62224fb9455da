#include "nav/navmesh/locate.h"

#include "nav/span.h"
#include "world/large_array.h"

enum {
    TILES_PER_CELL = 6,
    // Stacked floors and long, thin cells each lie on many tiles. The tiles then grow until the
    // table has no more entries than this for each cell, beyond some that any ground may have.
    ENTRIES_PER_CELL = 64,
    FREE_ENTRIES = 1 << 22,
};

static int32_t column_of(const struct navmesh *navmesh, int64_t x)
{
    int64_t column = max_i64(0, x - navmesh->bounds.min.x) >> navmesh->tiles.shift;
    return (int32_t)min_i64(column, navmesh->tiles.columns - 1);
}

static int32_t row_of(const struct navmesh *navmesh, int64_t z)
{
    int64_t row = max_i64(0, z - navmesh->bounds.min.z) >> navmesh->tiles.shift;
    return (int32_t)min_i64(row, navmesh->tiles.rows - 1);
}

static size_t tile_index(const struct navmesh *navmesh, int32_t column, int32_t row)
{
    return (size_t)row * (size_t)navmesh->tiles.columns + (size_t)column;
}

// The first pass counts the cell in each of its tiles. The second stores it, filling each tile's
// range from the back.
static void index_cell(struct navmesh *navmesh, uint32_t cell)
{
    struct navmesh_tiles *tiles = &navmesh->tiles;
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    struct point2 points[3] = {edges[0].from, edges[1].from, edges[2].from};
    struct bounds bounds = bounds_of_points(points, 3);
    for (int32_t row = row_of(navmesh, bounds.min.z); row <= row_of(navmesh, bounds.max.z); row++) {
        int64_t min_z = navmesh->bounds.min.z + ((int64_t)row << tiles->shift);
        struct span span = span_of(points, 3, min_z, min_z + ((int64_t)1 << tiles->shift));
        int32_t last = column_of(navmesh, span.high);
        for (int32_t column = column_of(navmesh, span.low); column <= last; column++) {
            uint32_t *first = &tiles->first[tile_index(navmesh, column, row)];
            if (tiles->cells) {
                tiles->cells[--*first] = cell;
            } else {
                ++*first;
            }
        }
    }
}

// The cell under a tile's middle is the likeliest to hold a point of it, so it is tried first.
static void promote_middle(struct navmesh *navmesh, int32_t column, int32_t row)
{
    struct navmesh_tiles *tiles = &navmesh->tiles;
    struct point2 min = navmesh->bounds.min;
    struct point2 max = navmesh->bounds.max;
    int64_t half_mm = (int64_t)1 << (tiles->shift - 1);
    struct point2 middle = {(int32_t)min_i64(max.x, min.x + (2 * (int64_t)column + 1) * half_mm),
                            (int32_t)min_i64(max.z, min.z + (2 * (int64_t)row + 1) * half_mm)};
    const uint32_t *first = &tiles->first[tile_index(navmesh, column, row)];
    for (uint32_t i = first[0]; i < first[1]; i++) {
        uint32_t cell = tiles->cells[i];
        if (navmesh_cell_holds(navmesh, cell, middle)) {
            tiles->cells[i] = tiles->cells[first[0]];
            tiles->cells[first[0]] = cell;
            return;
        }
    }
}

// A cell lies on about as many tiles as fit in it, and as lie along its extent.
static bool has_too_many_entries(const struct navmesh *navmesh)
{
    int32_t shift = navmesh->tiles.shift;
    int64_t room = FREE_ENTRIES + ENTRIES_PER_CELL * (int64_t)navmesh->cell_count;
    for (uint32_t cell = 0; cell < navmesh->cell_count && room >= 0; cell++) {
        const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
        struct point2 points[3] = {edges[0].from, edges[1].from, edges[2].from};
        struct bounds bounds = bounds_of_points(points, 3);
        struct point2 size = point2_sub(bounds.max, bounds.min);
        room -= (llabs(turn(points[0], points[1], points[2])) >> (2 * shift + 1)) +
                (((int64_t)size.x + size.z) >> shift);
    }
    return room < 0;
}

void navmesh_build_tiles(struct navmesh *navmesh)
{
    struct navmesh_tiles *tiles = &navmesh->tiles;
    struct point2 size = point2_sub(navmesh->bounds.max, navmesh->bounds.min);
    size_t count = SIZE_MAX;
    while (count > TILES_PER_CELL * navmesh->cell_count + 1 || has_too_many_entries(navmesh)) {
        tiles->shift++;
        tiles->columns = (size.x >> tiles->shift) + 1;
        tiles->rows = (size.z >> tiles->shift) + 1;
        count = (size_t)tiles->columns * (size_t)tiles->rows;
    }
    tiles->first = memory_alloc(count + 1, sizeof *tiles->first);
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        index_cell(navmesh, cell);
    }
    for (size_t tile = 1; tile <= count; tile++) {
        tiles->first[tile] += tiles->first[tile - 1];
    }
    tiles->cells = large_array_alloc(tiles->first[count] + (size_t)1, sizeof *tiles->cells);
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        index_cell(navmesh, cell);
    }
    for (int32_t row = 0; row < tiles->rows; row++) {
        for (int32_t column = 0; column < tiles->columns; column++) {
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

void navmesh_locate(struct terrain *terrain, struct point2 point, place_array *places)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    const struct navmesh_tiles *tiles = &navmesh->tiles;
    size_t tile = tile_index(navmesh, column_of(navmesh, point.x), row_of(navmesh, point.z));
    for (uint32_t i = tiles->first[tile]; i < tiles->first[tile + 1]; i++) {
        __builtin_prefetch(navmesh_cell(navmesh, tiles->cells[i]));
    }
    for (uint32_t i = tiles->first[tile]; i < tiles->first[tile + 1]; i++) {
        uint32_t cell = tiles->cells[i];
        if (navmesh_cell_holds(navmesh, cell, point) && owns_point(navmesh, cell, point)) {
            int32_t y = navmesh_height(navmesh, cell, point);
            terrain->cells_read += terrain->is_flat ? 0 : RELIEF_HEIGHT_CELLS;
            ARRAY_PUSH(*places, (struct place){at_height(point, y), cell});
            // Only at a vertex can one floor hold a point twice.
            if (navmesh->single_floor && !navmesh_cell_has_vertex(navmesh, cell, point)) {
                return;
            }
        }
    }
}

// Calls `visit` once for each cell on the tiles that meet the rectangle.
static inline void visit_cells(struct terrain *terrain, struct bounds bounds,
                               void (*visit)(const struct navmesh *navmesh, uint32_t cell,
                                             struct bounds bounds, void *found),
                               void *found)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    const struct navmesh_tiles *tiles = &navmesh->tiles;
    if (!bounds_meet(bounds, terrain->bounds)) {
        return;
    }
    struct navmesh_terrain *flood = navmesh_begin_flood(terrain);
    for (int32_t row = row_of(navmesh, bounds.min.z); row <= row_of(navmesh, bounds.max.z); row++) {
        uint32_t first = tiles->first[tile_index(navmesh, column_of(navmesh, bounds.min.x), row)];
        uint32_t end = tiles->first[tile_index(navmesh, column_of(navmesh, bounds.max.x), row) + 1];
        terrain->cells_read += 1 + (end - first) / 4;
        for (uint32_t i = first; i < end; i++) {
            if (flood->visits[tiles->cells[i]] != flood->visit) {
                flood->visits[tiles->cells[i]] = flood->visit;
                visit(navmesh, tiles->cells[i], bounds, found);
            }
        }
    }
}

static void add_walls(const struct navmesh *navmesh, uint32_t cell, struct bounds bounds,
                      void *found)
{
    wall_array *walls = found;
    for (uint32_t edge = 3 * cell; edge < 3 * cell + 3; edge++) {
        struct wall wall = navmesh_wall(navmesh, edge);
        if (navmesh->edges[edge].twin == NO_EDGE &&
            bounds_meet(bounds, bounds_of(wall.from, wall.to))) {
            ARRAY_PUSH(*walls, wall);
        }
    }
}

void navmesh_walls_near(struct terrain *terrain, struct bounds bounds, wall_array *walls)
{
    visit_cells(terrain, bounds, add_walls, walls);
}

static void add_cell(const struct navmesh *navmesh, uint32_t cell, struct bounds bounds,
                     void *found)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    index_array *cells = found;
    if (bounds_meet(bounds,
                    bounds_include(bounds_of(edges[0].from, edges[1].from), edges[2].from))) {
        ARRAY_PUSH(*cells, cell);
    }
}

void navmesh_cells_near(struct terrain *terrain, struct bounds bounds, index_array *cells)
{
    visit_cells(terrain, bounds, add_cell, cells);
}
