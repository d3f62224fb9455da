// The cell mesh: the triangles on which a character of one radius may stand, and how they join.
//
// Cell c owns the edges 3c, 3c + 1 and 3c + 2, anticlockwise. Where cells meet at a point only,
// each fan of them has a vertex of its own there, so nothing passes from one to the other.
#pragma once

#include "nav/floors/floors.h"
#include "nav/terrain.h"

#define NO_EDGE UINT32_MAX
#define NO_NODE UINT32_MAX

enum {
    // Finding a height on a mesh costs about as much as reading this many cells.
    RELIEF_HEIGHT_CELLS = 8
};

struct ground_edge {
    struct point2 from;
    uint32_t vertex;
    // The same edge in the neighbouring cell, or NO_EDGE at a wall.
    uint32_t twin;
};

struct ground_vertex {
    int32_t y;
    // The edge that leaves the vertex at the clockwise end of its fan. A wall, if it has any.
    uint32_t first_edge;
    // The wall that arrives here, or NO_EDGE if cells surround the vertex.
    uint32_t wall_in;
    // Its index among the corners, or NO_NODE.
    uint32_t corner;
};

// A wall, and the numbers of those on either side of it.
struct numbered_wall {
    struct wall wall;
    uint32_t before;
    uint32_t after;
};

// For each square of a grid over the ground, the cells that may touch it.
struct ground_tiles {
    int shift;
    int32_t columns;
    int32_t rows;
    // Tile t has the cells from first[t] up to first[t + 1].
    uint32_t *first;
    uint32_t *cells;
};

struct ground {
    struct terrain terrain;
    size_t cell_count;
    struct ground_edge *edges;
    ARRAY(struct ground_vertex) vertices;
    // The vertices whose fan spans at least half a turn.
    index_array corners;
    // With mesh ground, what gives each cell its heights. Otherwise NULL, and all cells are level.
    struct relief *reliefs;
    // For each cell, which connected part of the ground it is in.
    uint32_t *parts;
    size_t part_count;
    // For each part, whether it could be laid flat, so that every closed curve on it divides it.
    bool *is_planar;
    // All the ground is at one height.
    bool single_floor;
    struct ground_tiles tiles;
    // For each vertex, the number of the wall that leaves it. See runs.h.
    uint32_t *wall_numbers;
    struct numbered_wall *walls;
    struct wall_run *runs[WALL_RUN_LEVELS];
    // Working space of the terrain's functions.
    uint64_t *visits;
    uint64_t visit;
    index_array pending;
};

void ground_init(struct ground *ground, const struct floor_triangles *triangles);
void ground_finish(struct ground *ground);

size_t ground_memory_bytes(const struct ground *ground);
int64_t ground_area_mm2(const struct ground *ground);

static inline uint32_t edge_next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline uint32_t edge_previous(uint32_t edge)
{
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static inline const struct ground_edge *ground_cell(const struct ground *ground, uint32_t cell)
{
    return &ground->edges[3 * (size_t)cell];
}

static inline const struct ground_vertex *ground_origin(const struct ground *ground, uint32_t edge)
{
    return &ground->vertices.items[ground->edges[edge].vertex];
}

static inline struct wall ground_wall(const struct ground *ground, uint32_t edge)
{
    return (struct wall){ground->edges[edge].from, ground->edges[edge_next(edge)].from, edge / 3,
                         edge, 0};
}

// The next edge anticlockwise that leaves the same vertex, or NO_EDGE at the end of its fan.
static inline uint32_t ground_fan_next(const struct ground *ground, uint32_t edge)
{
    uint32_t next = ground->edges[edge_previous(edge)].twin;
    return next == ground_origin(ground, edge)->first_edge ? NO_EDGE : next;
}

// The vertex is on a wall.
static inline struct corner ground_corner(const struct ground *ground,
                                          const struct ground_vertex *vertex)
{
    struct wall out = ground_wall(ground, vertex->first_edge);
    return (struct corner){out.from, ground->edges[vertex->wall_in].from, out.to};
}

// Its edges included.
static inline bool ground_cell_holds(const struct ground *ground, uint32_t cell,
                                     struct point2 point)
{
    const struct ground_edge *edges = ground_cell(ground, cell);
    return triangle_holds(edges[0].from, edges[1].from, edges[2].from, point);
}

static inline bool ground_cell_has_vertex(const struct ground *ground, uint32_t cell,
                                          struct point2 point)
{
    const struct ground_edge *edges = ground_cell(ground, cell);
    return point2_equal(edges[0].from, point) || point2_equal(edges[1].from, point) ||
           point2_equal(edges[2].from, point);
}

// Replaces `cells` with those that hold the place: one, two on an edge, or a vertex's whole fan.
void ground_cells_at(const struct ground *ground, struct place place, index_array *cells);

int32_t ground_height(const struct ground *ground, uint32_t cell, struct point2 point);
