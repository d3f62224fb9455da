// A tile is the walkable ground in one square of the plan, as baked for one character. The server
// cuts tiles from its planner's terrain, and a client predicts its own character on them.
//
// Floors that lie over each other are a character's height apart. So a tile needs no topology: the
// walls and facets that count for a character are those near its own height.
#pragma once

#include "shared/geometry/geometry.h"

#define GROUND_NO_LINK UINT32_MAX

enum {
    // Tile (column, row) has its least corner at these multiples of the side.
    GROUND_TILE_MM = 8000,
    GROUND_TILE_INDEX_LIMIT = COORDINATE_LIMIT_MM / GROUND_TILE_MM,
    // In plan, no point of a tile's contents lies farther than this from the tile along an axis.
    GROUND_TILE_REACH_MM = 1000 * 1000,
};

// A straight piece of the ground's boundary, with the ground on its left.
struct ground_wall {
    struct point3 from;
    struct point3 to;
    // The direction in which the boundary goes on from `to`.
    struct point2 onward;
};

// A triangle of ground. Its corners run anticlockwise as seen from above.
struct ground_facet {
    struct point3 corners[3];
};

struct ground_node {
    struct point3 at;
    // One steps between an entrance and the ground, which lies at `ground_y` there.
    bool is_entrance;
    int32_t ground_y;
};

// An edge of an authored graph.
struct ground_link {
    struct ground_node ends[2];
    // This is GROUND_NO_LINK for the step from a node in a wall's margin to the ground. A tile does
    // not keep the other numbers.
    uint32_t number;
    // The heading, at any length, that leads up an upright link. Any other link has zero.
    struct point2 ascent;
    // The link is open, and the character holds any key that it needs.
    bool is_open;
    bool is_one_way;
    // An `enum leg_kind`, and the link's own speed or 0.
    uint32_t kind;
    int32_t speed_mm_s;
};

typedef ARRAY(struct ground_link) ground_link_array;

// All zeros is an empty tile, which is open ground at any height.
struct ground_tile {
    int32_t column;
    int32_t row;
    ARRAY(struct ground_wall) walls;
    // Level floors have facets only where a link is near.
    ARRAY(struct ground_facet) facets;
    ground_link_array links;
};

// The column of an x, or the row of a z.
static inline int32_t ground_tile_index(int32_t coordinate)
{
    return coordinate / GROUND_TILE_MM - (coordinate % GROUND_TILE_MM < 0);
}

static inline struct bounds ground_tile_bounds(int32_t column, int32_t row)
{
    struct point2 corner = {column * GROUND_TILE_MM, row * GROUND_TILE_MM};
    return (struct bounds){corner, {corner.x + GROUND_TILE_MM, corner.z + GROUND_TILE_MM}};
}

static inline void ground_tile_finish(struct ground_tile *tile)
{
    ARRAY_FREE(tile->walls);
    ARRAY_FREE(tile->facets);
    ARRAY_FREE(tile->links);
}
