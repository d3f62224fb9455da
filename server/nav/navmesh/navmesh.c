#include "nav/navmesh/navmesh.h"

#include "nav/navmesh/locate.h"
#include "nav/navmesh/runs.h"
#include "nav/navmesh/walk.h"
#include "world/large_array.h"

#include <string.h>

// Pairs each edge with the one that runs the other way, through lists of the edges at each point.
static void join_twins(struct navmesh *navmesh, const struct floor_triangles *triangles)
{
    const uint32_t *corners = triangles->corners.items;
    uint32_t edge_count = (uint32_t)triangles->corners.count;
    uint32_t *latest = memory_alloc(triangles->vertices.count, sizeof *latest);
    uint32_t *earlier = memory_alloc(edge_count, sizeof *earlier);
    memset(latest, 0xFF, triangles->vertices.count * sizeof *latest);
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        struct point3 from = triangles->vertices.items[corners[edge]];
        navmesh->edges[edge] = (struct navmesh_edge){xz_of(from), NO_NODE, NO_EDGE};
        for (uint32_t other = latest[corners[edge_next(edge)]]; other != NO_EDGE;
             other = earlier[other]) {
            if (corners[edge_next(other)] == corners[edge] &&
                navmesh->edges[other].twin == NO_EDGE) {
                navmesh->edges[edge].twin = other;
                navmesh->edges[other].twin = edge;
                break;
            }
        }
        earlier[edge] = latest[corners[edge]];
        latest[corners[edge]] = edge;
    }
    free(latest);
    free(earlier);
}

static void add_fan(struct navmesh *navmesh, uint32_t first_edge, int32_t y)
{
    uint32_t index = (uint32_t)navmesh->vertices.count;
    struct navmesh_vertex vertex = {y, first_edge, NO_EDGE, NO_NODE};
    uint32_t edge = first_edge;
    do {
        navmesh->edges[edge].vertex = index;
        vertex.wall_in = edge_previous(edge);
        edge = navmesh->edges[vertex.wall_in].twin;
    } while (edge != NO_EDGE && edge != first_edge);

    if (edge == first_edge) {
        vertex.wall_in = NO_EDGE;
    } else {
        struct corner corner = navmesh_corner(navmesh, &vertex);
        if (turn(corner.before, corner.at, corner.after) <= 0) {
            vertex.corner = (uint32_t)navmesh->corners.count;
            ARRAY_PUSH(navmesh->corners, index);
        }
    }
    ARRAY_PUSH(navmesh->vertices, vertex);
}

static void split_fans(struct navmesh *navmesh, const struct floor_triangles *triangles)
{
    // Fans that start at a wall go first. What is left over then are whole rings of cells.
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t edge = 0; edge < triangles->corners.count; edge++) {
            const struct navmesh_edge *item = &navmesh->edges[edge];
            if (item->vertex == NO_NODE && (pass == 1 || item->twin == NO_EDGE)) {
                add_fan(navmesh, edge, triangles->vertices.items[triangles->corners.items[edge]].y);
            }
        }
    }
}

static void flood_part(struct navmesh *navmesh, uint32_t seed, index_array *pending)
{
    uint32_t part = (uint32_t)navmesh->part_count++;
    navmesh->parts[seed] = part;
    ARRAY_PUSH(*pending, seed);
    while (pending->count > 0) {
        const struct navmesh_edge *edges = navmesh_cell(navmesh, pending->items[--pending->count]);
        for (int i = 0; i < 3; i++) {
            if (edges[i].twin != NO_EDGE && navmesh->parts[edges[i].twin / 3] != part) {
                navmesh->parts[edges[i].twin / 3] = part;
                ARRAY_PUSH(*pending, edges[i].twin / 3);
            }
        }
    }
}

static void find_parts(struct navmesh *navmesh)
{
    index_array pending = {0};
    navmesh->parts = memory_alloc(navmesh->cell_count, sizeof *navmesh->parts);
    memset(navmesh->parts, 0xFF, navmesh->cell_count * sizeof *navmesh->parts);
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        if (navmesh->parts[cell] == UINT32_MAX) {
            flood_part(navmesh, cell, &pending);
        }
    }
    ARRAY_FREE(pending);
}

static void measure(struct navmesh *navmesh)
{
    navmesh->single_floor = navmesh->is_flat;
    if (navmesh->cell_count > 0) {
        navmesh->bounds = bounds_of(navmesh->edges[0].from, navmesh->edges[0].from);
    }
    for (uint32_t edge = 0; edge < 3 * navmesh->cell_count; edge++) {
        int32_t y = navmesh_origin(navmesh, edge)->y;
        navmesh->bounds = bounds_include(navmesh->bounds, navmesh->edges[edge].from);
        navmesh->single_floor = navmesh->single_floor && y == navmesh_origin(navmesh, 0)->y;
    }
}

int32_t navmesh_height(const struct navmesh *navmesh, uint32_t cell, struct point2 point)
{
    if (!navmesh->is_flat) {
        struct relief relief = navmesh_relief(navmesh, cell);
        return relief_height(&relief, point);
    }
    // On a single floor every vertex has the same height, and the first is likely to be in the
    // cache.
    return navmesh->single_floor ? navmesh->vertices.items->y
                                 : navmesh_origin(navmesh, 3 * cell)->y;
}

// By Euler's formula, a part can be laid flat just if its vertices, cells and rings of walls
// together outnumber its edges by 2. Everything is counted twice, as most edges have two sides.
static void find_planar_parts(struct navmesh *navmesh)
{
    int64_t *sums = memory_alloc(navmesh->part_count, sizeof *sums);
    bool *is_in_ring = memory_alloc(navmesh->vertices.count, sizeof *is_in_ring);
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        sums[navmesh->parts[cell]] += 2 - 3;
    }
    for (uint32_t i = 0; i < navmesh->vertices.count; i++) {
        const struct navmesh_vertex *vertices = navmesh->vertices.items;
        int64_t *sum = &sums[navmesh->parts[vertices[i].first_edge / 3]];
        bool is_on_wall = vertices[i].wall_in != NO_EDGE;
        *sum += 2 - is_on_wall + 2 * (is_on_wall && !is_in_ring[i]);
        for (uint32_t j = i; is_on_wall && !is_in_ring[j];
             j = navmesh->edges[vertices[j].wall_in].vertex) {
            is_in_ring[j] = true;
        }
    }
    navmesh->is_planar = memory_alloc(navmesh->part_count, sizeof *navmesh->is_planar);
    for (size_t part = 0; part < navmesh->part_count; part++) {
        navmesh->is_planar[part] = sums[part] == 4;
    }
    free(sums);
    free(is_in_ring);
}

static void find_level_parts(struct navmesh *navmesh)
{
    navmesh->is_level = memory_alloc(navmesh->part_count, sizeof *navmesh->is_level);
    memset(navmesh->is_level, true, navmesh->part_count * sizeof *navmesh->is_level);
    for (uint32_t edge = 0; !navmesh->is_flat && edge < 3 * navmesh->cell_count; edge++) {
        uint32_t twin = navmesh->edges[edge].twin;
        struct listed_relief own = navmesh->reliefs.items[edge / 3];
        if (own.count != 0 || (twin != NO_EDGE && navmesh->reliefs.items[twin / 3].y != own.y)) {
            navmesh->is_level[navmesh->parts[edge / 3]] = false;
        }
    }
}

static int32_t terrain_height(struct terrain *terrain, uint32_t cell, struct point2 point)
{
    terrain->cells_read += terrain->is_flat ? 0 : RELIEF_HEIGHT_CELLS;
    return navmesh_height(navmesh_of(terrain), cell, point);
}

struct navmesh_terrain navmesh_terrain_of(const struct navmesh *navmesh)
{
    struct terrain terrain = {
        .locate = navmesh_locate,
        .prefetch = navmesh_prefetch,
        .walk = navmesh_walk,
        .height = terrain_height,
        .corners_in = navmesh_corners_in,
        .walls_near = navmesh_walls_near,
        .wall_beside = navmesh_wall_beside,
        .wall_run = navmesh_wall_run,
        .bounds = navmesh->bounds,
        .is_flat = navmesh->is_flat,
        .same_floor_mm = navmesh->same_floor_mm,
    };
    return (struct navmesh_terrain){terrain, .navmesh = navmesh};
}

void navmesh_terrain_finish(struct navmesh_terrain *terrain)
{
    free(terrain->visits);
    ARRAY_FREE(terrain->pending);
}

struct navmesh_terrain *navmesh_begin_flood(struct terrain *terrain)
{
    struct navmesh_terrain *flood = (struct navmesh_terrain *)terrain;
    if (!flood->visits) {
        flood->visits = memory_alloc(flood->navmesh->cell_count, sizeof *flood->visits);
    }
    if (++flood->visit == 0) {
        memset(flood->visits, 0, flood->navmesh->cell_count * sizeof *flood->visits);
        flood->visit = 1;
    }
    return flood;
}

void navmesh_init(struct navmesh *navmesh, struct floor_triangles *triangles,
                  const struct world *world)
{
    bool is_flat = triangles->reliefs.count == 0;
    *navmesh = (struct navmesh){
        .is_flat = is_flat,
        // A mesh's floors lie at least the headroom apart.
        .same_floor_mm = is_flat ? 0 : world->height_mm / 2,
        .cell_count = triangles->corners.count / 3,
        .edges = large_array_alloc(triangles->corners.count, sizeof *navmesh->edges),
        .reliefs = triangles->reliefs,
        .ground = world->mesh_ground,
        .facets = triangles->facets,
    };
    triangles->reliefs = (listed_reliefs){0};
    triangles->facets = (box_array){0};
    join_twins(navmesh, triangles);
    split_fans(navmesh, triangles);
    find_parts(navmesh);
    find_planar_parts(navmesh);
    find_level_parts(navmesh);
    measure(navmesh);
    navmesh_build_tiles(navmesh);
    navmesh_build_runs(navmesh);
}

void navmesh_finish(struct navmesh *navmesh)
{
    free(navmesh->edges);
    ARRAY_FREE(navmesh->vertices);
    ARRAY_FREE(navmesh->corners);
    ARRAY_FREE(navmesh->reliefs);
    ARRAY_FREE(navmesh->facets);
    free(navmesh->prices);
    free(navmesh->parts);
    free(navmesh->is_planar);
    free(navmesh->is_level);
    tile_lists_finish(&navmesh->tiles);
    free(navmesh->wall_numbers);
    free(navmesh->walls);
    for (int level = 0; level < WALL_RUN_LEVELS; level++) {
        free(navmesh->runs[level]);
    }
}

int64_t navmesh_area_mm2(const struct navmesh *navmesh)
{
    int128 twice = 0;
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        twice += navmesh_twice_area_mm2(navmesh, cell);
    }
    return twice / 2 > INT64_MAX ? INT64_MAX : (int64_t)(twice / 2);
}

void navmesh_cells_at(const struct navmesh *navmesh, struct place place, index_array *cells)
{
    struct point2 point = xz_of(place.at);
    cells->count = 0;
    ARRAY_PUSH(*cells, place.cell);
    for (uint32_t edge = 3 * place.cell; edge < 3 * place.cell + 3; edge++) {
        struct wall side = navmesh_wall(navmesh, edge);
        if (point2_equal(side.from, point)) {
            cells->count = 0;
            for (uint32_t spoke = navmesh_origin(navmesh, edge)->first_edge; spoke != NO_EDGE;
                 spoke = navmesh_fan_next(navmesh, spoke)) {
                ARRAY_PUSH(*cells, spoke / 3);
            }
            return;
        }
        if (turn(side.from, side.to, point) == 0 && navmesh->edges[edge].twin != NO_EDGE) {
            ARRAY_PUSH(*cells, navmesh->edges[edge].twin / 3);
        }
    }
}
