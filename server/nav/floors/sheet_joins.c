#include "nav/floors/sheet_joins.h"

#include "world/disjoint_sets.h"

// A point on a border.
struct stitch {
    int32_t along;
    // This is the first vertex that was made there, or MESH_NONE.
    uint32_t vertex;
};

typedef ARRAY(struct stitch) stitch_array;

struct joiner {
    const struct mesh_ground *ground;
    // For each sheet, its borders. For each border, its stitches in order.
    index_array *borders;
    stitch_array *stitches;
    struct sheet_triangles *triangles;
    // Vertices that are the same, as two numbers each.
    index_array equal_vertices;
};

static bool is_on_border(const struct mesh_border *border, struct point2 point)
{
    int32_t along = coordinate(point, other_axis(border->axis));
    return coordinate(point, border->axis) == border->at && along >= border->from &&
           along <= border->to;
}

static bool is_on_rectangle(const struct mesh_sheet *sheet, struct point2 point)
{
    return !bounds_hold(bounds_grown(sheet->bounds, -1), point);
}

// Returns the place of the first stitch at or after a point.
static size_t find_stitch(const struct joiner *joiner, uint32_t border, struct point2 point)
{
    const stitch_array *stitches = &joiner->stitches[border];
    int32_t along = coordinate(point, other_axis(joiner->ground->borders.items[border].axis));
    size_t place = 0;
    ARRAY_BISECT(*stitches, place, stitches->items[place].along < along);
    return place;
}

static void add_stitches(struct joiner *joiner, uint32_t sheet, struct point2 point)
{
    for (size_t i = 0; i < joiner->borders[sheet].count; i++) {
        uint32_t index = joiner->borders[sheet].items[i];
        const struct mesh_border *border = &joiner->ground->borders.items[index];
        if (!is_on_border(border, point)) {
            continue;
        }
        stitch_array *stitches = &joiner->stitches[index];
        struct stitch stitch = {coordinate(point, other_axis(border->axis)), MESH_NONE};
        size_t place = find_stitch(joiner, index, point);
        if (place == stitches->count || stitches->items[place].along != stitch.along) {
            ARRAY_INSERT(*stitches, place, stitch);
        }
    }
}

// Appends the stitches that lie strictly between the ends of an edge, in its direction.
static void add_points_between(const struct joiner *joiner, uint32_t sheet, struct point2 from,
                               struct point2 to, point2_array *points)
{
    enum axis along = from.x == to.x ? AXIS_Z : AXIS_X;
    int32_t sense = coordinate(to, along) > coordinate(from, along) ? 1 : -1;
    index_array distances = {0};
    for (size_t i = 0; i < joiner->borders[sheet].count; i++) {
        uint32_t index = joiner->borders[sheet].items[i];
        const struct mesh_border *border = &joiner->ground->borders.items[index];
        const stitch_array *stitches = &joiner->stitches[index];
        if (border->axis == along || coordinate(from, border->axis) != border->at) {
            continue;
        }
        for (size_t j = find_stitch(joiner, index, sense > 0 ? from : to); j < stitches->count;
             j++) {
            int32_t distance = sense * (stitches->items[j].along - coordinate(from, along));
            if (distance > 0 &&
                distance < sense * (coordinate(to, along) - coordinate(from, along))) {
                ARRAY_PUSH(distances, (uint32_t)distance);
            }
        }
    }
    index_array_sort(&distances);
    for (size_t i = 0; i < distances.count; i++) {
        struct point2 point = from;
        *coordinate_of(&point, along) += sense * (int32_t)distances.items[i];
        ARRAY_PUSH(*points, point);
    }
    ARRAY_FREE(distances);
}

static bool triangulate_sheet(struct joiner *joiner, uint32_t sheet, const struct region *region,
                              struct error *error)
{
    struct region sewn = {0};
    for (size_t i = 0; i < region->rings.count; i++) {
        struct region_ring ring = region->rings.items[i];
        uint32_t first = (uint32_t)sewn.points.count;
        for (size_t j = 0; j < ring.count; j++) {
            struct point2 from = region_point(region, ring, j);
            struct point2 to = region_point(region, ring, j + 1);
            ARRAY_PUSH(sewn.points, from);
            if ((from.x == to.x || from.z == to.z) &&
                is_on_rectangle(&joiner->ground->sheets.items[sheet], from)) {
                add_points_between(joiner, sheet, from, to, &sewn.points);
            }
        }
        ARRAY_PUSH(sewn.rings,
                   (struct region_ring){first, (uint32_t)sewn.points.count - first, ring.polygon});
    }
    bool ok = triangulate_region(&sewn, 0, &joiner->triangles->floor, error);
    region_finish(&sewn);
    return ok;
}

static void share_vertex(struct joiner *joiner, uint32_t sheet, uint32_t vertex)
{
    struct point2 at = xz_of(joiner->triangles->floor.vertices.items[vertex]);
    for (size_t i = 0; i < joiner->borders[sheet].count; i++) {
        uint32_t index = joiner->borders[sheet].items[i];
        if (!is_on_border(&joiner->ground->borders.items[index], at)) {
            continue;
        }
        // A point that a neighbouring border put on this one's very end has no stitch here.
        size_t place = find_stitch(joiner, index, at);
        stitch_array *stitches = &joiner->stitches[index];
        int32_t along = coordinate(at, other_axis(joiner->ground->borders.items[index].axis));
        if (place == stitches->count || stitches->items[place].along != along) {
            continue;
        }
        struct stitch *stitch = &stitches->items[place];
        stitch->vertex = stitch->vertex == MESH_NONE ? vertex : stitch->vertex;
        ARRAY_PUSH(joiner->equal_vertices, stitch->vertex);
        ARRAY_PUSH(joiner->equal_vertices, vertex);
    }
}

static bool add_sheet(struct joiner *joiner, uint32_t index, const struct region *region,
                      struct error *error)
{
    const struct mesh_sheet *sheet = &joiner->ground->sheets.items[index];
    struct floor_triangles *floor = &joiner->triangles->floor;
    struct relief relief = mesh_relief(joiner->ground, sheet);
    uint32_t first_vertex = (uint32_t)floor->vertices.count;
    if (!triangulate_sheet(joiner, index, region, error)) {
        return false;
    }
    for (uint32_t i = first_vertex; i < floor->vertices.count; i++) {
        struct point3 *vertex = &floor->vertices.items[i];
        vertex->y = relief_height(&relief, xz_of(*vertex));
        if (is_on_rectangle(sheet, xz_of(*vertex))) {
            share_vertex(joiner, index, i);
        }
    }
    while (joiner->triangles->sheets.count < floor->corners.count / 3) {
        ARRAY_PUSH(joiner->triangles->sheets, index);
    }
    return true;
}

static void merge_vertices(struct joiner *joiner)
{
    struct floor_triangles *floor = &joiner->triangles->floor;
    uint32_t *parents = sets_create(floor->vertices.count);
    for (size_t i = 0; i < joiner->equal_vertices.count; i += 2) {
        sets_unite(parents, joiner->equal_vertices.items[i], joiner->equal_vertices.items[i + 1]);
    }
    for (size_t i = 0; i < floor->corners.count; i++) {
        floor->corners.items[i] = sets_find(parents, floor->corners.items[i]);
    }
    free(parents);
}

bool sheets_join(const struct mesh_ground *ground, const struct region *regions,
                 struct sheet_triangles *triangles, struct error *error)
{
    struct joiner joiner = {
        .ground = ground,
        .borders = mesh_list_borders(ground),
        .stitches = memory_alloc(ground->borders.count + 1, sizeof *joiner.stitches),
        .triangles = triangles,
    };
    for (uint32_t i = 0; i < ground->sheets.count; i++) {
        for (size_t j = 0; j < regions[i].points.count; j++) {
            if (is_on_rectangle(&ground->sheets.items[i], regions[i].points.items[j])) {
                add_stitches(&joiner, i, regions[i].points.items[j]);
            }
        }
    }
    bool ok = true;
    for (uint32_t i = 0; ok && i < ground->sheets.count; i++) {
        ok = add_sheet(&joiner, i, &regions[i], error);
    }
    merge_vertices(&joiner);
    for (size_t i = 0; i < ground->borders.count; i++) {
        ARRAY_FREE(joiner.stitches[i]);
    }
    mesh_free_borders(ground, joiner.borders);
    free(joiner.stitches);
    ARRAY_FREE(joiner.equal_vertices);
    return ok;
}
