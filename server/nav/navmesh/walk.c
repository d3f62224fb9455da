#include "nav/navmesh/walk.h"

#include <assert.h>

// Where a line leaves a cell: across an edge, or through the vertex at which the edge starts.
struct edge_exit {
    uint32_t edge;
    bool at_vertex;
};

static struct edge_exit find_exit(const struct navmesh *navmesh, uint32_t cell, struct point2 from,
                                  struct point2 heading)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    int64_t sides[3];
    for (int i = 0; i < 3; i++) {
        sides[i] = cross(heading, point2_sub(edges[i].from, from));
    }
    struct edge_exit exit = {NO_EDGE, true};
    int64_t farthest = INT64_MIN;
    for (uint32_t i = 0; i < 3; i++) {
        if (sides[i] < 0 && sides[(i + 1) % 3] > 0) {
            return (struct edge_exit){3 * cell + i, false};
        }
        int64_t along = dot(heading, point2_sub(edges[i].from, from));
        if (sides[i] == 0 && along > farthest) {
            farthest = along;
            exit.edge = 3 * cell + i;
        }
    }
    assert(exit.edge != NO_EDGE);
    return exit;
}

// The same for a cell that was entered across `edge`, where only the far vertex is in question. Its
// side cannot be predicted, so a mask chooses the edge and no branch.
static inline struct edge_exit next_exit(const struct navmesh *navmesh, uint32_t edge,
                                         struct point2 from, struct point2 heading)
{
    uint32_t apex = edge_previous(edge);
    int64_t side = cross(heading, point2_sub(navmesh->edges[apex].from, from));
    uint32_t is_left = -(uint32_t)(side > 0);
    return (struct edge_exit){apex ^ (is_left & (apex ^ edge_next(edge))), side == 0};
}

// The cell of a vertex's fan into which a heading leads, or NO_CELL.
static uint32_t cell_towards(const struct navmesh *navmesh, const struct navmesh_vertex *vertex,
                             struct point2 heading)
{
    for (uint32_t edge = vertex->first_edge; edge != NO_EDGE;
         edge = navmesh_fan_next(navmesh, edge)) {
        struct point2 at = navmesh->edges[edge].from;
        if (cross(point2_sub(navmesh->edges[edge_next(edge)].from, at), heading) >= 0 &&
            cross(heading, point2_sub(navmesh->edges[edge_previous(edge)].from, at)) >= 0) {
            return edge / 3;
        }
    }
    return NO_CELL;
}

// `exits` may be NULL. Each caller gets its own copy, since most know the limit and `exits`.
__attribute__((always_inline)) static inline struct walk_end
walk(struct terrain *terrain, uint32_t cell, struct point2 from, struct point2 to,
     struct fraction limit, cell_exits *exits)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    struct point2 heading = point2_sub(to, from);
    if (point2_equal(from, to)) {
        return (struct walk_end){.cell = cell};
    }
    struct edge_exit exit = find_exit(navmesh, cell, from, heading);
    for (;;) {
        struct wall side = navmesh_wall(navmesh, exit.edge);
        struct fraction at = exit.at_vertex
                                 ? (struct fraction){dot(heading, point2_sub(side.from, from)),
                                                     dot(heading, heading)}
                                 : fraction_at_crossing(from, to, side.from, side.to);
        terrain->cells_read++;
        if (exits) {
            ARRAY_PUSH(*exits, (struct cell_exit){side.cell, at});
        }
        if (!fraction_less(at, limit)) {
            return (struct walk_end){.cell = side.cell};
        }
        if (exit.at_vertex) {
            const struct navmesh_vertex *vertex = navmesh_origin(navmesh, exit.edge);
            uint32_t next = cell_towards(navmesh, vertex, heading);
            if (next == NO_CELL) {
                return (struct walk_end){side.cell, true, at,
                                         navmesh_wall(navmesh, vertex->first_edge),
                                         navmesh_wall(navmesh, vertex->wall_in)};
            }
            exit = find_exit(navmesh, next, from, heading);
        } else if (navmesh->edges[exit.edge].twin == NO_EDGE) {
            return (struct walk_end){side.cell, true, at, side, side};
        } else {
            exit = next_exit(navmesh, navmesh->edges[exit.edge].twin, from, heading);
        }
    }
}

struct walk_end navmesh_walk(struct terrain *terrain, uint32_t cell, struct point2 from,
                             struct point2 to, struct fraction limit)
{
    return limit.over == limit.under ? walk(terrain, cell, from, to, FRACTION_ONE, NULL)
                                     : walk(terrain, cell, from, to, limit, NULL);
}

struct walk_end navmesh_walk_cells(struct terrain *terrain, uint32_t cell, struct point2 from,
                                   struct point2 to, cell_exits *exits)
{
    exits->count = 0;
    return walk(terrain, cell, from, to, FRACTION_ONE, exits);
}

// One bit for each edge of the triangle that has the point strictly outside it.
static unsigned outside_bits(const struct point2 triangle[3], struct point2 point)
{
    return (unsigned)(turn(triangle[0], triangle[1], point) < 0) |
           (unsigned)(turn(triangle[1], triangle[2], point) < 0) << 1 |
           (unsigned)(turn(triangle[2], triangle[0], point) < 0) << 2;
}

static bool line_meets(const struct point2 triangle[3], struct point2 a, struct point2 b)
{
    int sum = 0;
    for (int i = 0; i < 3; i++) {
        sum += sign_of(turn(a, b, triangle[i]));
    }
    return sum != 3 && sum != -3;
}

void navmesh_corners_in(struct terrain *terrain, uint32_t cell, const struct point2 triangle[3],
                        corner_array *corners)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    struct navmesh_terrain *flood = navmesh_begin_flood(terrain);
    flood->visits[cell] = flood->visit;
    ARRAY_PUSH(flood->pending, cell);
    while (flood->pending.count > 0) {
        uint32_t current = flood->pending.items[--flood->pending.count];
        const struct navmesh_edge *edges = navmesh_cell(navmesh, current);
        unsigned outside[3];
        terrain->cells_read += 2;
        for (int i = 0; i < 3; i++) {
            outside[i] = outside_bits(triangle, edges[i].from);
        }
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t next = (i + 1) % 3;
            // Only a corner's outgoing wall reports it, so it is listed once.
            if (edges[i].twin == NO_EDGE) {
                const struct navmesh_vertex *vertex = &navmesh->vertices.items[edges[i].vertex];
                if (outside[i] == 0 && vertex->corner != NO_NODE) {
                    ARRAY_PUSH(*corners, navmesh_corner(navmesh, vertex));
                }
            } else if (flood->visits[edges[i].twin / 3] != flood->visit &&
                       (outside[i] & outside[next]) == 0 &&
                       line_meets(triangle, edges[i].from, edges[next].from)) {
                flood->visits[edges[i].twin / 3] = flood->visit;
                ARRAY_PUSH(flood->pending, edges[i].twin / 3);
            }
        }
    }
}
