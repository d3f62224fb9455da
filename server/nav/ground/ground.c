#include "nav/ground/ground.h"

#include "nav/ground/locate.h"
#include "nav/ground/runs.h"
#include "nav/ground/walk.h"
#include "world/table.h"

#include <string.h>

// Pairs each edge with the one that runs the other way, through lists of the edges at each point.
static void join_twins(struct ground *ground, const struct floor_triangles *triangles)
{
    const uint32_t *corners = triangles->corners.items;
    uint32_t edge_count = (uint32_t)triangles->corners.count;
    uint32_t *latest = memory_alloc(triangles->vertices.count, sizeof *latest);
    uint32_t *earlier = memory_alloc(edge_count, sizeof *earlier);
    memset(latest, 0xFF, triangles->vertices.count * sizeof *latest);
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        struct point3 from = triangles->vertices.items[corners[edge]];
        ground->edges[edge] = (struct ground_edge){plan_of(from), NO_NODE, NO_EDGE};
        for (uint32_t other = latest[corners[edge_next(edge)]]; other != NO_EDGE;
             other = earlier[other]) {
            if (corners[edge_next(other)] == corners[edge] &&
                ground->edges[other].twin == NO_EDGE) {
                ground->edges[edge].twin = other;
                ground->edges[other].twin = edge;
                break;
            }
        }
        earlier[edge] = latest[corners[edge]];
        latest[corners[edge]] = edge;
    }
    free(latest);
    free(earlier);
}

static void add_fan(struct ground *ground, uint32_t first_edge, int32_t y)
{
    uint32_t index = (uint32_t)ground->vertices.count;
    struct ground_vertex vertex = {y, first_edge, NO_EDGE, NO_NODE};
    uint32_t edge = first_edge;
    do {
        ground->edges[edge].vertex = index;
        vertex.wall_in = edge_previous(edge);
        edge = ground->edges[vertex.wall_in].twin;
    } while (edge != NO_EDGE && edge != first_edge);

    if (edge == first_edge) {
        vertex.wall_in = NO_EDGE;
    } else {
        struct corner corner = ground_corner(ground, &vertex);
        if (turn(corner.before, corner.at, corner.after) <= 0) {
            vertex.corner = (uint32_t)ground->corners.count;
            ARRAY_PUSH(ground->corners, index);
        }
    }
    ARRAY_PUSH(ground->vertices, vertex);
}

static void split_fans(struct ground *ground, const struct floor_triangles *triangles)
{
    // Fans that start at a wall go first. What is left over then are whole rings of cells.
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t edge = 0; edge < triangles->corners.count; edge++) {
            const struct ground_edge *item = &ground->edges[edge];
            if (item->vertex == NO_NODE && (pass == 1 || item->twin == NO_EDGE)) {
                add_fan(ground, edge, triangles->vertices.items[triangles->corners.items[edge]].y);
            }
        }
    }
}

static void flood_part(struct ground *ground, uint32_t seed)
{
    uint32_t part = (uint32_t)ground->part_count++;
    ground->parts[seed] = part;
    ARRAY_PUSH(ground->pending, seed);
    while (ground->pending.count > 0) {
        const struct ground_edge *edges =
            ground_cell(ground, ground->pending.items[--ground->pending.count]);
        for (int i = 0; i < 3; i++) {
            if (edges[i].twin != NO_EDGE && ground->parts[edges[i].twin / 3] != part) {
                ground->parts[edges[i].twin / 3] = part;
                ARRAY_PUSH(ground->pending, edges[i].twin / 3);
            }
        }
    }
}

static void find_parts(struct ground *ground)
{
    ground->parts = memory_alloc(ground->cell_count, sizeof *ground->parts);
    memset(ground->parts, 0xFF, ground->cell_count * sizeof *ground->parts);
    for (uint32_t cell = 0; cell < ground->cell_count; cell++) {
        if (ground->parts[cell] == UINT32_MAX) {
            flood_part(ground, cell);
        }
    }
}

static void measure(struct ground *ground)
{
    struct terrain *terrain = &ground->terrain;
    terrain->level = !ground->reliefs;
    ground->single_floor = terrain->level;
    if (ground->cell_count > 0) {
        terrain->bounds = bounds_of(ground->edges[0].from, ground->edges[0].from);
    }
    for (uint32_t edge = 0; edge < 3 * ground->cell_count; edge++) {
        int32_t y = ground_origin(ground, edge)->y;
        terrain->bounds = bounds_include(terrain->bounds, ground->edges[edge].from);
        ground->single_floor = ground->single_floor && y == ground_origin(ground, 0)->y;
    }
}

int32_t ground_height(const struct ground *ground, uint32_t cell, struct point2 point)
{
    if (ground->reliefs) {
        return relief_height(&ground->reliefs[cell], point);
    }
    // On a single floor any vertex will do, and the first is seldom far from the processor.
    return ground->single_floor ? ground->vertices.items->y : ground_origin(ground, 3 * cell)->y;
}

// By Euler's formula, a part can be laid flat just if its vertices, cells and rings of walls
// together outnumber its edges by 2. Everything is counted twice, as most edges have two sides.
static void find_planar_parts(struct ground *ground)
{
    int64_t *sums = memory_alloc(ground->part_count, sizeof *sums);
    bool *is_in_ring = memory_alloc(ground->vertices.count, sizeof *is_in_ring);
    for (uint32_t cell = 0; cell < ground->cell_count; cell++) {
        sums[ground->parts[cell]] += 2 - 3;
    }
    for (uint32_t i = 0; i < ground->vertices.count; i++) {
        const struct ground_vertex *vertices = ground->vertices.items;
        int64_t *sum = &sums[ground->parts[vertices[i].first_edge / 3]];
        bool is_on_wall = vertices[i].wall_in != NO_EDGE;
        *sum += 2 - is_on_wall + 2 * (is_on_wall && !is_in_ring[i]);
        for (uint32_t j = i; is_on_wall && !is_in_ring[j];
             j = ground->edges[vertices[j].wall_in].vertex) {
            is_in_ring[j] = true;
        }
    }
    ground->is_planar = memory_alloc(ground->part_count, sizeof *ground->is_planar);
    for (size_t part = 0; part < ground->part_count; part++) {
        ground->is_planar[part] = sums[part] == 4;
    }
    free(sums);
    free(is_in_ring);
}

static int32_t terrain_height(struct terrain *terrain, uint32_t cell, struct point2 point)
{
    terrain->cells_read += terrain->level ? 0 : RELIEF_HEIGHT_CELLS;
    return ground_height((struct ground *)terrain, cell, point);
}

void ground_init(struct ground *ground, const struct floor_triangles *triangles)
{
    *ground = (struct ground){
        .terrain =
            {
                .locate = ground_locate,
                .walk = ground_walk,
                .height = terrain_height,
                .corners_in = ground_corners_in,
                .walls_near = ground_walls_near,
                .wall_beside = ground_wall_beside,
                .wall_run = ground_wall_run,
            },
        .cell_count = triangles->corners.count / 3,
    };
    ground->edges = table_alloc(triangles->corners.count, sizeof *ground->edges);
    ground->visits = memory_alloc(ground->cell_count, sizeof *ground->visits);
    if (triangles->reliefs.count > 0) {
        ground->reliefs =
            memory_copy(triangles->reliefs.items, ground->cell_count, sizeof *ground->reliefs);
    }
    join_twins(ground, triangles);
    split_fans(ground, triangles);
    find_parts(ground);
    find_planar_parts(ground);
    measure(ground);
    ground_build_tiles(ground);
    ground_build_runs(ground);
}

void ground_finish(struct ground *ground)
{
    free(ground->edges);
    ARRAY_FREE(ground->vertices);
    ARRAY_FREE(ground->corners);
    free(ground->reliefs);
    free(ground->parts);
    free(ground->is_planar);
    free(ground->tiles.first);
    free(ground->tiles.cells);
    free(ground->wall_numbers);
    free(ground->walls);
    for (int level = 0; level < WALL_RUN_LEVELS; level++) {
        free(ground->runs[level]);
    }
    free(ground->visits);
    ARRAY_FREE(ground->pending);
}

size_t ground_memory_bytes(const struct ground *ground)
{
    size_t tile_count = (size_t)ground->tiles.columns * (size_t)ground->tiles.rows;
    size_t cell_bytes = 3 * sizeof *ground->edges + sizeof *ground->parts + sizeof *ground->visits;
    cell_bytes += ground->reliefs ? sizeof *ground->reliefs : 0;
    // The levels of runs together have a third as many as there are walls.
    size_t vertex_bytes = sizeof *ground->vertices.items + sizeof *ground->wall_numbers +
                          sizeof *ground->walls + sizeof(struct wall_run) / 3;
    return ground->cell_count * cell_bytes + ground->vertices.count * vertex_bytes +
           (ground->corners.count + tile_count + ground->tiles.first[tile_count]) *
               sizeof(uint32_t);
}

int64_t ground_area_mm2(const struct ground *ground)
{
    int128 twice = 0;
    for (uint32_t cell = 0; cell < ground->cell_count; cell++) {
        const struct ground_edge *edges = ground_cell(ground, cell);
        twice += turn(edges[0].from, edges[1].from, edges[2].from);
    }
    return twice / 2 > INT64_MAX ? INT64_MAX : (int64_t)(twice / 2);
}

void ground_cells_at(const struct ground *ground, struct place place, index_array *cells)
{
    struct point2 point = plan_of(place.at);
    cells->count = 0;
    ARRAY_PUSH(*cells, place.cell);
    for (uint32_t edge = 3 * place.cell; edge < 3 * place.cell + 3; edge++) {
        struct wall side = ground_wall(ground, edge);
        if (point2_equal(side.from, point)) {
            cells->count = 0;
            for (uint32_t spoke = ground_origin(ground, edge)->first_edge; spoke != NO_EDGE;
                 spoke = ground_fan_next(ground, spoke)) {
                ARRAY_PUSH(*cells, spoke / 3);
            }
            return;
        }
        if (turn(side.from, side.to, point) == 0 && ground->edges[edge].twin != NO_EDGE) {
            ARRAY_PUSH(*cells, ground->edges[edge].twin / 3);
        }
    }
}
