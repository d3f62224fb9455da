// The navmesh: the triangles on which a character of one radius may stand, and how they join.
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

struct navmesh_edge {
    struct point2 from;
    uint32_t vertex;
    // The same edge in the neighbouring cell, or NO_EDGE at a wall.
    uint32_t twin;
};

struct navmesh_vertex {
    int32_t y;
    // The edge that leaves the vertex at the clockwise end of its fan. It is a wall if the vertex
    // is on one.
    uint32_t first_edge;
    // The wall that arrives here, or NO_EDGE if cells surround the vertex.
    uint32_t wall_in;
    // Its index among the corners, or NO_NODE.
    uint32_t corner;
};

// A wall, in the order of runs.h.
struct numbered_wall {
    struct point2 from;
    uint32_t edge;
    // The first and the last wall of a loop have each other's number here. Any other has its own.
    uint32_t other_end;
};

struct navmesh {
    // These three are as in `struct terrain`.
    struct bounds bounds;
    bool is_flat;
    int32_t same_floor_mm;
    size_t cell_count;
    struct navmesh_edge *edges;
    ARRAY(struct navmesh_vertex) vertices;
    // The vertices whose fan spans at least half a turn.
    index_array corners;
    // With mesh ground, what gives each cell its heights. Otherwise it is empty, and all cells are
    // level. Read it with navmesh_relief.
    listed_reliefs reliefs;
    const struct mesh_ground *ground;
    box_array facets;
    // For each cell, what a metre of it costs in thousandths. It is NULL in a world with no costs.
    int32_t *prices;
    // For each cell, which connected part of the ground it is in.
    uint32_t *parts;
    size_t part_count;
    // For each part, whether it could be laid flat, so that every closed curve on it divides it.
    bool *is_planar;
    // For each part, whether all of it is at one height.
    bool *is_level;
    // All the ground is at one height.
    bool single_floor;
    // The tiles of this grid list the cells that may touch them.
    struct triangle_grid grid;
    struct tile_lists tiles;
    // For each vertex, the number of the wall that leaves it. See runs.h.
    uint32_t *wall_numbers;
    struct numbered_wall *walls;
    struct wall_run *runs[WALL_RUN_LEVELS];
};

// A navmesh as one query's terrain. The mesh is only read, and all that changes is kept here.
struct navmesh_terrain {
    struct terrain terrain;
    const struct navmesh *navmesh;
    // For each cell, the number of the last flood that visited it. NULL until the first flood.
    uint32_t *visits;
    uint32_t visit;
    index_array pending;
};

// The navmesh takes over the triangles' `reliefs` and `facets`.
void navmesh_init(struct navmesh *navmesh, struct floor_triangles *triangles,
                  const struct world *world);
void navmesh_finish(struct navmesh *navmesh);

int64_t navmesh_area_mm2(const struct navmesh *navmesh);

struct navmesh_terrain navmesh_terrain_of(const struct navmesh *navmesh);
void navmesh_terrain_finish(struct navmesh_terrain *terrain);
// Starts a flood in which no cell has been visited yet.
struct navmesh_terrain *navmesh_begin_flood(struct terrain *terrain);

// The terrain must have come from navmesh_terrain_of.
static inline const struct navmesh *navmesh_of(const struct terrain *terrain)
{
    return ((const struct navmesh_terrain *)terrain)->navmesh;
}

static inline uint32_t edge_next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline uint32_t edge_previous(uint32_t edge)
{
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static inline const struct navmesh_edge *navmesh_cell(const struct navmesh *navmesh, uint32_t cell)
{
    return &navmesh->edges[3 * (size_t)cell];
}

static inline const struct navmesh_vertex *navmesh_origin(const struct navmesh *navmesh,
                                                          uint32_t edge)
{
    return &navmesh->vertices.items[navmesh->edges[edge].vertex];
}

static inline struct wall navmesh_wall(const struct navmesh *navmesh, uint32_t edge)
{
    return (struct wall){navmesh->edges[edge].from, navmesh->edges[edge_next(edge)].from, edge / 3,
                         edge, 0};
}

// The next edge anticlockwise that leaves the same vertex, or NO_EDGE at the end of its fan.
static inline uint32_t navmesh_fan_next(const struct navmesh *navmesh, uint32_t edge)
{
    uint32_t next = navmesh->edges[edge_previous(edge)].twin;
    return next == navmesh_origin(navmesh, edge)->first_edge ? NO_EDGE : next;
}

// Returns the corner at a vertex, which must be on a wall.
static inline struct corner navmesh_corner(const struct navmesh *navmesh,
                                           const struct navmesh_vertex *vertex)
{
    struct wall out = navmesh_wall(navmesh, vertex->first_edge);
    return (struct corner){out.from, navmesh->edges[vertex->wall_in].from, out.to};
}

static inline int64_t navmesh_twice_area_mm2(const struct navmesh *navmesh, uint32_t cell)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    return turn(edges[0].from, edges[1].from, edges[2].from);
}

// Says whether the point is in the cell or on its edge.
static inline bool navmesh_cell_holds(const struct navmesh *navmesh, uint32_t cell,
                                      struct point2 point)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    return triangle_holds(edges[0].from, edges[1].from, edges[2].from, point);
}

static inline bool navmesh_cell_has_vertex(const struct navmesh *navmesh, uint32_t cell,
                                           struct point2 point)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    return point2_equal(edges[0].from, point) || point2_equal(edges[1].from, point) ||
           point2_equal(edges[2].from, point);
}

// Replaces `cells` with those that hold the place: one, two on an edge, or a vertex's whole fan.
void navmesh_cells_at(const struct navmesh *navmesh, struct place place, index_array *cells);

static inline struct relief navmesh_relief(const struct navmesh *navmesh, uint32_t cell)
{
    if (navmesh->is_flat) {
        return (struct relief){.y = navmesh_origin(navmesh, 3 * cell)->y};
    }
    const struct mesh_ground *ground = navmesh->ground;
    struct listed_relief listed = navmesh->reliefs.items[cell];
    struct relief relief = {listed.sheet == MESH_NONE ? NULL : ground, .y = listed.y,
                            .sheet = listed.sheet};
    if (listed.count == MESH_NONE) {
        relief.facets = mesh_sheet_facets(ground, &ground->sheets.items[listed.sheet]);
        relief.y = ground->sheets.items[listed.sheet].y;
    } else if (listed.count > 0) {
        relief.facets = (struct box_run){&navmesh->facets.items[listed.first], listed.count};
    }
    return relief;
}

int32_t navmesh_height(const struct navmesh *navmesh, uint32_t cell, struct point2 point);
