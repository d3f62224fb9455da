#include "regions/triangulate.h"

#include "regions/delaunay.h"
#include "shared/base/random.h"

enum {
    // Each round of points is about this many times as large as the one before.
    ROUND_GROWTH = 8,
    LAST_ROUND = 7,
};

// A point's place in the order of insertion. Random rounds of growing size keep the flips few
// whatever the input, and a Z-order curve within each round keeps the walks short.
struct insertion {
    uint64_t curve;
    uint32_t round;
    uint32_t point;
};

// Moves bit i to bit 2i.
static uint64_t spread_bits(uint32_t value)
{
    uint64_t bits = value;
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFFU;
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FFU;
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0FU;
    bits = (bits | bits << 2) & 0x3333333333333333U;
    return (bits | bits << 1) & 0x5555555555555555U;
}

static struct insertion insertion_of(struct point2 offset, uint32_t point)
{
    uint64_t curve = spread_bits((uint32_t)offset.x) | spread_bits((uint32_t)offset.z) << 1;
    uint64_t state = curve;
    uint32_t round = LAST_ROUND;
    while (round > 0 && random_next(&state) % ROUND_GROWTH == 0) {
        round--;
    }
    return (struct insertion){curve, round, point};
}

static int compare_insertions(const void *left, const void *right)
{
    const struct insertion *a = left;
    const struct insertion *b = right;
    return (a->curve > b->curve) - (a->curve < b->curve);
}

// Starts the mesh, and returns the vertex of each point. `along_curve` gets each vertex once, in
// Z-order.
static uint32_t *add_points(struct delaunay *mesh, const point2_array *points,
                            index_array *along_curve)
{
    struct bounds bounds = bounds_of(points->items[0], points->items[0]);
    for (size_t i = 1; i < points->count; i++) {
        bounds = bounds_include(bounds, points->items[i]);
    }
    delaunay_init(mesh, bounds);
    struct insertion *order = memory_alloc(points->count, sizeof *order);
    for (uint32_t i = 0; i < points->count; i++) {
        order[i] = insertion_of(point2_sub(points->items[i], bounds.min), i);
    }
    qsort(order, points->count, sizeof *order, compare_insertions);
    uint32_t *vertices = memory_alloc(points->count, sizeof *vertices);
    for (uint32_t round = 0; round <= LAST_ROUND; round++) {
        for (size_t i = 0; i < points->count; i++) {
            bool is_new = i == 0 || order[i].curve != order[i - 1].curve;
            if (order[i].round == round) {
                vertices[order[i].point] =
                    is_new ? delaunay_add_point(mesh, points->items[order[i].point])
                           : vertices[order[i - 1].point];
            }
        }
    }
    for (size_t i = 0; i < points->count; i++) {
        if (i == 0 || order[i].curve != order[i - 1].curve) {
            ARRAY_PUSH(*along_curve, vertices[order[i].point]);
        }
    }
    free(order);
    return vertices;
}

static bool add_walls(struct delaunay *mesh, const struct region *region, const uint32_t *vertices,
                      struct error *error)
{
    for (size_t i = 0; i < region->rings.count; i++) {
        struct region_ring ring = region->rings.items[i];
        const uint32_t *corners = vertices + ring.first;
        for (size_t j = 0; j < ring.count; j++) {
            if (!delaunay_add_wall(mesh, corners[j], corners[(j + 1) % ring.count])) {
                struct point2 at = region_point(region, ring, j);
                return error_set(error, "the wall from [%.10g, %.10g] crosses another", at.x / 1e3,
                                 at.z / 1e3);
            }
        }
    }
    return true;
}

// Returns, for each edge, how many rings wind round its triangle. It is 0 at the frame, and
// changes only across a wall.
static int16_t *find_windings(const struct delaunay *mesh)
{
    const struct delaunay_edge *edges = mesh->edges.items;
    int16_t *windings = memory_alloc(mesh->edges.count, sizeof *windings);
    bool *seen = memory_alloc(mesh->edges.count, sizeof *seen);
    for (size_t i = 1; i < DELAUNAY_FRAME_EDGES; i += 2) {
        seen[i] = true;
    }
    index_array entries = {0};
    ARRAY_PUSH(entries, 0);
    while (entries.count > 0) {
        uint32_t edge = entries.items[--entries.count];
        int16_t winding = (int16_t)(windings[edge ^ 1] + edges[edge].walls);
        for (; !seen[edge]; edge = edges[edge].next) {
            seen[edge] = true;
            windings[edge] = winding;
            if (!seen[edge ^ 1]) {
                ARRAY_PUSH(entries, edge ^ 1);
            }
        }
    }
    ARRAY_FREE(entries);
    free(seen);
    return windings;
}

// The triangles follow the curve, and vertices are numbered as the triangles first use them. That
// keeps neighbours near in memory.
static void append_inside(const struct delaunay *mesh, const index_array *along_curve, int32_t y,
                          struct floor_triangles *triangles)
{
    const struct delaunay_edge *edges = mesh->edges.items;
    int16_t *windings = find_windings(mesh);
    // One more than each vertex's number, or 0 while it has none.
    uint32_t *numbers = memory_alloc(mesh->points.count, sizeof *numbers);
    for (size_t i = 0; i < along_curve->count; i++) {
        uint32_t first = mesh->leaving.items[along_curve->items[i]];
        uint32_t spoke = first;
        do {
            for (uint32_t edge = spoke; windings[edge] > 0; edge = edges[edge].next) {
                windings[edge] = 0;
                uint32_t vertex = edges[edge].origin;
                if (numbers[vertex] == 0) {
                    ARRAY_PUSH(triangles->vertices, at_height(mesh->points.items[vertex], y));
                    numbers[vertex] = (uint32_t)triangles->vertices.count;
                }
                ARRAY_PUSH(triangles->corners, numbers[vertex] - 1);
            }
            spoke = edges[spoke ^ 1].next;
        } while (spoke != first);
    }
    free(numbers);
    free(windings);
}

bool triangulate_region(const struct region *region, int32_t y, struct floor_triangles *triangles,
                        struct error *error)
{
    if (region->points.count == 0) {
        return true;
    }
    struct delaunay mesh;
    index_array along_curve = {0};
    uint32_t *vertices = add_points(&mesh, &region->points, &along_curve);
    bool ok = add_walls(&mesh, region, vertices, error);
    if (ok) {
        append_inside(&mesh, &along_curve, y, triangles);
    }
    ARRAY_FREE(along_curve);
    free(vertices);
    delaunay_finish(&mesh);
    return ok;
}

void floor_triangles_finish(struct floor_triangles *triangles)
{
    ARRAY_FREE(triangles->vertices);
    ARRAY_FREE(triangles->corners);
    ARRAY_FREE(triangles->reliefs);
    ARRAY_FREE(triangles->facets);
}
