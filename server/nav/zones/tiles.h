// The free ground of a lattice, cut into rectangles, and the walls round it.
//
// With no excess, a tile is a node's square. Otherwise there are twice as many each way: even
// ones are the free ground round a node, and odd ones the strips between neighbours.
#pragma once

#include "nav/terrain.h"
#include "nav/zones/lattice.h"

// Headings in the order of left turns, from +X.
enum {
    HEADING_COUNT = 4
};

// The edge of a free tile along which one has this heading, with the tile on one's left.
struct tile_edge {
    struct cell tile;
    int heading;
};

// 1 if there are two tiles to a node each way, and otherwise 0.
static inline int tile_bits(const struct lattice *lattice)
{
    return lattice->excess_mm > 0;
}

// Says whether a tile is free. A tile outside the map is not.
bool tile_is_free(const struct lattice *lattice, struct cell tile);
struct bounds tile_bounds(const struct lattice *lattice, struct cell tile);

// Finds a free tile that holds the point.
bool tile_locate(const struct lattice *lattice, struct point2 point, struct cell *tile);

// These convert a free tile to a terrain's cell number, and back.
uint32_t tile_number(const struct lattice *lattice, struct cell tile);
struct cell tile_numbered(const struct lattice *lattice, uint32_t number);

// The edge that one crosses by stepping out of a tile this way.
struct tile_edge tile_edge_facing(struct cell tile, struct cell step);
bool tile_edge_is_wall(const struct lattice *lattice, struct tile_edge edge);

// The wall that follows or precedes this one.
struct tile_edge tile_wall_beside(const struct lattice *lattice, struct tile_edge edge,
                                  bool backwards);
struct wall tile_wall(const struct lattice *lattice, struct tile_edge edge);
