#include "nav/ground/walk.h"

#include <assert.h>

// Where a line leaves a cell: across an edge, or through the vertex at which the edge starts.
struct exit {
    uint32_t edge;
    bool at_vertex;
};

static struct exit find_exit(const struct ground *ground, uint32_t cell, struct point2 from,
                             struct point2 heading)
{
    const struct ground_edge *edges = ground_cell(ground, cell);
    int64_t sides[3];
    for (int i = 0; i < 3; i++) {
        sides[i] = cross(heading, point2_sub(edges[i].from, from));
    }
    struct exit exit = {NO_EDGE, true};
    int64_t farthest = INT64_MIN;
    for (uint32_t i = 0; i < 3; i++) {
        if (sides[i] < 0 && sides[(i + 1) % 3] > 0) {
            return (struct exit){3 * cell + i, false};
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

// The same for a cell that was entered across `edge`, where only the far vertex is in question.
static struct exit next_exit(const struct ground *ground, uint32_t edge, struct point2 from,
                             struct point2 heading)
{
    uint32_t apex = edge_previous(edge);
    int64_t side = cross(heading, point2_sub(ground->edges[apex].from, from));
    return (struct exit){side > 0 ? edge_next(edge) : apex, side == 0};
}

// The cell of a vertex's fan into which a heading leads, or NO_CELL.
static uint32_t cell_towards(const struct ground *ground, const struct ground_vertex *vertex,
                             struct point2 heading)
{
    for (uint32_t edge = vertex->first_edge; edge != NO_EDGE;
         edge = ground_fan_next(ground, edge)) {
        struct point2 at = ground->edges[edge].from;
        if (cross(point2_sub(ground->edges[edge_next(edge)].from, at), heading) >= 0 &&
            cross(heading, point2_sub(ground->edges[edge_previous(edge)].from, at)) >= 0) {
            return edge / 3;
        }
    }
    return NO_CELL;
}

// `exits` may be NULL.
static inline struct walk_end walk(struct ground *ground, uint32_t cell, struct point2 from,
                                   struct point2 to, struct fraction limit, cell_exits *exits)
{
    struct point2 heading = point2_sub(to, from);
    if (point2_equal(from, to)) {
        return (struct walk_end){.cell = cell};
    }
    struct exit exit = find_exit(ground, cell, from, heading);
    for (;;) {
        struct wall side = ground_wall(ground, exit.edge);
        struct fraction at = exit.at_vertex
                                 ? (struct fraction){dot(heading, point2_sub(side.from, from)),
                                                     dot(heading, heading)}
                                 : fraction_at_crossing(from, to, side.from, side.to);
        ground->terrain.cells_read++;
        if (exits) {
            ARRAY_PUSH(*exits, (struct cell_exit){side.cell, at});
        }
        if (!fraction_less(at, limit)) {
            return (struct walk_end){.cell = side.cell};
        }
        if (exit.at_vertex) {
            const struct ground_vertex *vertex = ground_origin(ground, exit.edge);
            uint32_t next = cell_towards(ground, vertex, heading);
            if (next == NO_CELL) {
                return (struct walk_end){side.cell, true, at,
                                         ground_wall(ground, vertex->first_edge),
                                         ground_wall(ground, vertex->wall_in)};
            }
            exit = find_exit(ground, next, from, heading);
        } else if (ground->edges[exit.edge].twin == NO_EDGE) {
            return (struct walk_end){side.cell, true, at, side, side};
        } else {
            exit = next_exit(ground, ground->edges[exit.edge].twin, from, heading);
        }
    }
}

struct walk_end ground_walk(struct terrain *terrain, uint32_t cell, struct point2 from,
                            struct point2 to, struct fraction limit)
{
    return walk((struct ground *)terrain, cell, from, to, limit, NULL);
}

void ground_walk_cells(struct ground *ground, uint32_t cell, struct point2 from, struct point2 to,
                       cell_exits *exits)
{
    exits->count = 0;
    walk(ground, cell, from, to, FRACTION_ONE, exits);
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

void ground_corners_in(struct terrain *terrain, uint32_t cell, const struct point2 triangle[3],
                       corner_array *corners)
{
    struct ground *ground = (struct ground *)terrain;
    ground->visits[cell] = ++ground->visit;
    ARRAY_PUSH(ground->pending, cell);
    while (ground->pending.count > 0) {
        uint32_t current = ground->pending.items[--ground->pending.count];
        const struct ground_edge *edges = ground_cell(ground, current);
        unsigned outside[3];
        terrain->cells_read += 2;
        for (int i = 0; i < 3; i++) {
            outside[i] = outside_bits(triangle, edges[i].from);
        }
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t next = (i + 1) % 3;
            // A corner is reported by its outgoing wall, so once.
            if (edges[i].twin == NO_EDGE) {
                const struct ground_vertex *vertex = &ground->vertices.items[edges[i].vertex];
                if (outside[i] == 0 && vertex->corner != NO_NODE) {
                    ARRAY_PUSH(*corners, ground_corner(ground, vertex));
                }
            } else if (ground->visits[edges[i].twin / 3] != ground->visit &&
                       (outside[i] & outside[next]) == 0 &&
                       line_meets(triangle, edges[i].from, edges[next].from)) {
                ground->visits[edges[i].twin / 3] = ground->visit;
                ARRAY_PUSH(ground->pending, edges[i].twin / 3);
            }
        }
    }
}
