#include "nav/zones/grid_terrain.h"

#include "nav/zones/line_cost.h"
#include "nav/zones/sight.h"
#include "nav/zones/tiles.h"

#include <assert.h>

static const struct lattice *lattice_of(const struct terrain *terrain)
{
    return &((const struct grid_terrain *)terrain)->lattice;
}

static struct budget *budget_of(const struct terrain *terrain)
{
    return ((const struct grid_terrain *)terrain)->budget;
}

static int32_t height(struct terrain *terrain, uint32_t cell, struct point2 point)
{
    (void)cell;
    (void)point;
    return ((const struct grid_terrain *)terrain)->y;
}

static void locate(struct terrain *terrain, struct point2 point, place_array *places)
{
    struct cell tile;
    if (tile_locate(lattice_of(terrain), point, &tile)) {
        uint32_t cell = tile_number(lattice_of(terrain), tile);
        ARRAY_PUSH(*places, (struct place){at_height(point, height(terrain, cell, point)), cell});
    }
}

struct tile_cursor {
    const struct lattice *lattice;
    struct point2 from;
    struct point2 to;
    struct cell tile;
};

// Returns the fraction at which the line leaves a range on one axis, or more than 1 if it never
// does.
static struct fraction leaving(int32_t from, int32_t to, int32_t min, int32_t max)
{
    if (from == to) {
        return (struct fraction){INT32_MAX, 1};
    }
    return from < to ? (struct fraction){(int64_t)max - from, (int64_t)to - from}
                     : (struct fraction){(int64_t)from - min, (int64_t)from - to};
}

// For a line that runs along an edge of its tile, the step across that edge. Otherwise no step.
static struct cell across_seam(const struct tile_cursor *cursor, struct bounds box)
{
    struct point2 at = cursor->from;
    if (at.x == cursor->to.x) {
        return (struct cell){(at.x == box.max.x) - (at.x == box.min.x), 0};
    }
    if (at.z == cursor->to.z) {
        return (struct cell){0, (at.z == box.max.z) - (at.z == box.min.z)};
    }
    return (struct cell){0, 0};
}

// Moves by way of one tile to another, if both are free.
static bool move_via(struct tile_cursor *cursor, struct cell first, struct cell second)
{
    struct cell via = cell_add(cursor->tile, first);
    struct cell next = cell_add(via, second);
    bool is_free = tile_is_free(cursor->lattice, via) && tile_is_free(cursor->lattice, next);
    cursor->tile = is_free ? next : cursor->tile;
    return is_free;
}

// Steps to the next tile, straight or across a corner. If it cannot, `wall` is what stops it.
static bool move_on(struct tile_cursor *cursor, struct bounds box, struct cell step,
                    struct tile_edge *wall)
{
    struct cell none = {0, 0};
    struct cell across = {step.column, 0};
    struct cell down = {0, step.row};
    if (step.column == 0 || step.row == 0) {
        *wall = tile_edge_facing(cursor->tile, step);
        return move_via(cursor, step, none) || move_via(cursor, across_seam(cursor, box), step);
    }
    struct cell beside = cell_add(cursor->tile, across);
    *wall = tile_is_free(cursor->lattice, beside) ? tile_edge_facing(beside, down)
                                                  : tile_edge_facing(cursor->tile, across);
    return move_via(cursor, across, down) || move_via(cursor, down, across);
}

static struct walk_end stop_at(const struct tile_cursor *cursor, struct fraction at,
                               struct tile_edge edge)
{
    const struct lattice *lattice = cursor->lattice;
    struct wall wall = tile_wall(lattice, edge);
    struct walk_end end = {tile_number(lattice, cursor->tile), true, at, wall, wall};
    if (turn(cursor->from, cursor->to, wall.from) == 0) {
        end.right = tile_wall(lattice, tile_wall_beside(lattice, edge, true));
    } else if (turn(cursor->from, cursor->to, wall.to) == 0) {
        end.left = tile_wall(lattice, tile_wall_beside(lattice, edge, false));
    }
    return end;
}

static struct walk_end walk(struct terrain *terrain, uint32_t cell, struct point2 from,
                            struct point2 to, struct fraction limit)
{
    const struct lattice *lattice = lattice_of(terrain);
    struct tile_cursor cursor = {lattice, from, to, tile_numbered(lattice, cell)};
    budget_spend_overhead(budget_of(terrain), lattice_line_ticks(lattice, from, to));
    // Most lines are clear, and this way of finding that out skips open ground.
    if (limit.over == limit.under && lattice_sees(lattice, from, to)) {
        tile_locate(lattice, to, &cursor.tile);
        return (struct walk_end){.cell = tile_number(lattice, cursor.tile)};
    }
    for (;;) {
        struct bounds box = tile_bounds(lattice, cursor.tile);
        struct fraction x = leaving(from.x, to.x, box.min.x, box.max.x);
        struct fraction z = leaving(from.z, to.z, box.min.z, box.max.z);
        struct cell step = {fraction_less(z, x) ? 0 : sign_of((int64_t)to.x - from.x),
                            fraction_less(x, z) ? 0 : sign_of((int64_t)to.z - from.z)};
        struct fraction at = fraction_less(x, z) ? x : z;
        struct tile_edge wall;
        budget_spend_overhead(budget_of(terrain), (cursor.tile.column ^ cursor.tile.row) & 1);
        if (!fraction_less(at, limit)) {
            return (struct walk_end){.cell = tile_number(lattice, cursor.tile)};
        }
        if (!move_on(&cursor, box, step, &wall)) {
            return stop_at(&cursor, at, wall);
        }
    }
}

// A search for the walls, or else the corners, in a rectangle.
struct wall_scan {
    const struct lattice *lattice;
    struct budget *budget;
    struct cell_rect nodes;
    wall_array *walls;
    corner_array *corners;
    // A scan for corners looks only in this triangle.
    const struct point2 *triangle;
};

static void scan_tile(const struct wall_scan *scan, struct cell tile)
{
    const struct lattice *lattice = scan->lattice;
    for (struct tile_edge edge = {tile, 0}; edge.heading < HEADING_COUNT; edge.heading++) {
        if (!tile_edge_is_wall(lattice, edge)) {
            continue;
        }
        struct wall wall = tile_wall(lattice, edge);
        if (scan->walls) {
            ARRAY_PUSH(*scan->walls, wall);
            continue;
        }
        assert(scan->corners);
        struct point2 after = tile_wall(lattice, tile_wall_beside(lattice, edge, false)).to;
        if (turn(wall.from, wall.to, after) < 0) {
            ARRAY_PUSH(*scan->corners, (struct corner){wall.to, wall.from, after});
        }
    }
}

static bool is_beside_wall(const struct cell_map *nodes, struct cell node)
{
    const uint8_t *middle = nodes->kinds + cell_index(nodes, node);
    for (const uint8_t *row = middle - nodes->stride; row <= middle + nodes->stride;
         row += nodes->stride) {
        if (row[-1] == 0 || row[0] == 0 || row[1] == 0) {
            return *middle != 0;
        }
    }
    return false;
}

// A corner that a path can bend round is that of a blocked node whose three neighbours there are
// open.
static bool is_beside_corner(const struct cell_map *nodes, struct cell node)
{
    const uint8_t *middle = nodes->kinds + cell_index(nodes, node);
    for (int i = 0; i < 4; i++) {
        const uint8_t *beside = middle + (i % 2 == 0 ? -1 : 1);
        ptrdiff_t down = i / 2 == 0 ? -nodes->stride : nodes->stride;
        if ((*beside == 0) + (middle[down] == 0) + (beside[down] == 0) == 1) {
            return true;
        }
    }
    return false;
}

static void scan_node(const struct wall_scan *scan, struct cell node)
{
    int bits = tile_bits(scan->lattice);
    budget_spend_overhead(scan->budget, 1 + 2 * bits);
    for (int32_t down = 0; down <= bits; down++) {
        for (int32_t across = 0; across <= bits; across++) {
            struct cell tile = cell_add(cell_refine(node, bits), (struct cell){across, down});
            if (tile_is_free(scan->lattice, tile)) {
                scan_tile(scan, tile);
            }
        }
    }
}

static bool misses_triangle(const struct wall_scan *scan, struct cell_rect nodes)
{
    int bits = tile_bits(scan->lattice);
    struct point2 min = tile_bounds(scan->lattice, cell_refine(nodes.min, bits)).min;
    struct point2 max = tile_bounds(scan->lattice, cell_refine(nodes.end, bits)).min;
    for (int i = 0; scan->triangle && i < 3; i++) {
        struct point2 a = scan->triangle[i];
        struct point2 b = scan->triangle[(i + 1) % 3];
        struct point2 leftmost = {b.z > a.z ? max.x : min.x, b.x > a.x ? min.z : max.z};
        if (turn(a, b, leftmost) < 0) {
            return true;
        }
    }
    return false;
}

static void scan_zone(const struct wall_scan *scan, struct cell place)
{
    const struct cell_map *nodes = scan->lattice->nodes;
    struct cell first = cell_refine(place, ZONE_SIDE_BITS);
    struct cell_rect rect = {first, cell_add(first, (struct cell){ZONE_SIDE, ZONE_SIDE})};
    rect = cell_rect_overlap(rect, scan->nodes);
    budget_spend_overhead(scan->budget, place.column % 4 == 0);
    if (misses_triangle(scan, rect)) {
        return;
    }
    budget_spend_overhead(scan->budget, rect.end.row - rect.min.row);
    bool plain = cell_map_plain(nodes, place) != 0;
    for (struct cell node = rect.min; node.row < rect.end.row; node.row++) {
        // A plain zone can have walls only round its rim.
        bool rim_only = plain && node.row > rect.min.row && node.row + 1 < rect.end.row;
        int32_t step = rim_only ? (int32_t)max_i64(1, rect.end.column - rect.min.column - 1) : 1;
        for (node.column = rect.min.column; node.column < rect.end.column; node.column += step) {
            struct cell_rect alone = {node, cell_add(node, (struct cell){1, 1})};
            if (is_beside_wall(nodes, node) &&
                (scan->walls || (is_beside_corner(nodes, node) && !misses_triangle(scan, alone)))) {
                scan_node(scan, node);
            }
        }
    }
}

static void scan_bounds(struct wall_scan *scan, struct bounds bounds)
{
    const struct cell_map *nodes = scan->lattice->nodes;
    scan->nodes =
        cell_rect_clip(lattice_nodes_near(scan->lattice, bounds), nodes->columns, nodes->rows);
    if (cell_rect_is_empty(scan->nodes)) {
        return;
    }
    struct cell_rect zones = cell_rect_coarsen(scan->nodes, ZONE_SIDE_BITS);
    for (struct cell place = zones.min; place.row < zones.end.row; place.row++) {
        for (place.column = zones.min.column; place.column < zones.end.column; place.column++) {
            scan_zone(scan, place);
        }
    }
}

static void walls_near(struct terrain *terrain, struct bounds bounds, wall_array *walls)
{
    struct wall_scan scan = {
        .lattice = lattice_of(terrain), .budget = budget_of(terrain), .walls = walls};
    scan_bounds(&scan, bounds);
}

static void corners_in(struct terrain *terrain, uint32_t cell, const struct point2 triangle[3],
                       corner_array *corners)
{
    (void)cell;
    struct wall_scan scan = {
        .lattice = lattice_of(terrain),
        .budget = budget_of(terrain),
        .corners = corners,
        .triangle = triangle,
    };
    scan_bounds(&scan, bounds_include(bounds_of(triangle[0], triangle[1]), triangle[2]));
}

static struct wall wall_beside(struct terrain *terrain, const struct wall *wall, bool backwards)
{
    const struct lattice *lattice = lattice_of(terrain);
    struct tile_edge edge = {tile_numbered(lattice, wall->cell), (int)wall->id};
    return tile_wall(lattice, tile_wall_beside(lattice, edge, backwards));
}

static int64_t cost(struct terrain *terrain, struct point2 from, struct point2 to)
{
    budget_spend_overhead(budget_of(terrain),
                          2 * lattice_line_ticks(lattice_of(terrain), from, to));
    return line_cost(lattice_of(terrain), from, to);
}

struct grid_terrain grid_terrain_of(const struct lattice *lattice, int32_t y, struct budget *budget)
{
    struct point2 size = {lattice->cells->columns * lattice->cell_mm,
                          lattice->cells->rows * lattice->cell_mm};
    struct terrain terrain = {
        .locate = locate,
        .walk = walk,
        .height = height,
        .corners_in = corners_in,
        .walls_near = walls_near,
        .wall_beside = wall_beside,
        .cost = cost,
        .bounds = {lattice->grid_origin, point2_add(lattice->grid_origin, size)},
        .is_flat = true,
    };
    return (struct grid_terrain){terrain, *lattice, y, budget};
}
