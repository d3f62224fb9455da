#include "nav/zones/tiles.h"

static const struct cell HEADINGS[HEADING_COUNT] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};

static int turned(int heading, int left_turns)
{
    return (heading + left_turns + HEADING_COUNT) % HEADING_COUNT;
}

bool tile_is_free(const struct lattice *lattice, struct cell tile)
{
    int bits = tile_bits(lattice);
    struct cell first = cell_coarsen(tile, bits);
    struct cell last = cell_coarsen(cell_add(tile, (struct cell){bits, bits}), bits);
    return lattice_block_is_open(lattice, first, last);
}

static int32_t tile_start(const struct lattice *lattice, int32_t index)
{
    int bits = tile_bits(lattice);
    return (index >> bits) * lattice->cell_mm +
           (index & bits) * (lattice->cell_mm - lattice->excess_mm);
}

struct bounds tile_bounds(const struct lattice *lattice, struct cell tile)
{
    struct point2 min = {tile_start(lattice, tile.column), tile_start(lattice, tile.row)};
    struct point2 max = {tile_start(lattice, tile.column + 1), tile_start(lattice, tile.row + 1)};
    return (struct bounds){point2_add(lattice->origin, min), point2_add(lattice->origin, max)};
}

bool tile_locate(const struct lattice *lattice, struct point2 point, struct cell *tile)
{
    struct cell node;
    if (!lattice_locate(lattice, point, &node)) {
        return false;
    }
    *tile = cell_refine(node, tile_bits(lattice));
    struct bounds own = tile_bounds(lattice, *tile);
    tile->column += (point.x > own.max.x) - (point.x < own.min.x);
    tile->row += (point.z > own.max.z) - (point.z < own.min.z);
    return true;
}

static uint32_t tiles_across(const struct lattice *lattice)
{
    return (uint32_t)lattice->nodes->columns << tile_bits(lattice);
}

uint32_t tile_number(const struct lattice *lattice, struct cell tile)
{
    return (uint32_t)tile.row * tiles_across(lattice) + (uint32_t)tile.column;
}

struct cell tile_numbered(const struct lattice *lattice, uint32_t number)
{
    return (struct cell){(int32_t)(number % tiles_across(lattice)),
                         (int32_t)(number / tiles_across(lattice))};
}

static struct cell outwards(int heading)
{
    return HEADINGS[turned(heading, -1)];
}

struct tile_edge tile_edge_facing(struct cell tile, struct cell step)
{
    int heading = 0;
    while (!cell_equal(outwards(heading), step)) {
        heading++;
    }
    return (struct tile_edge){tile, heading};
}

bool tile_edge_is_wall(const struct lattice *lattice, struct tile_edge edge)
{
    return !tile_is_free(lattice, cell_add(edge.tile, outwards(edge.heading)));
}

// Testing the tile straight ahead first keeps the wall on this side of a pinch.
struct tile_edge tile_wall_beside(const struct lattice *lattice, struct tile_edge edge,
                                  bool backwards)
{
    int left_turn = backwards ? -1 : 1;
    struct cell ahead = cell_add(edge.tile, HEADINGS[turned(edge.heading, backwards ? 2 : 0)]);
    struct cell round = cell_add(ahead, outwards(edge.heading));
    if (!tile_is_free(lattice, ahead)) {
        return (struct tile_edge){edge.tile, turned(edge.heading, left_turn)};
    }
    if (tile_is_free(lattice, round)) {
        return (struct tile_edge){round, turned(edge.heading, -left_turn)};
    }
    return (struct tile_edge){ahead, edge.heading};
}

struct wall tile_wall(const struct lattice *lattice, struct tile_edge edge)
{
    struct bounds box = tile_bounds(lattice, edge.tile);
    struct point2 starts[HEADING_COUNT] = {
        {box.min.x, box.max.z}, box.max, {box.max.x, box.min.z}, box.min};
    return (struct wall){
        .from = starts[edge.heading],
        .to = starts[turned(edge.heading, 1)],
        .cell = tile_number(lattice, edge.tile),
        .id = (uint32_t)edge.heading,
    };
}
