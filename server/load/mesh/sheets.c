#include "load/mesh/sheets.h"

#include "load/mesh/cover.h"

enum {
    // Steeper faces are never ground, unless the slope allows them. Gentler ones may be the side of
    // a bump that one steps over.
    STEEPEST_BUMP_MDEG = 70000
};

// A triangle's side, with its ends in order whichever way it runs.
struct triangle_side_key {
    struct point3 ends[2];
    uint32_t side;
};

static void index_triangles(struct world_mesh *mesh)
{
    mesh->triangle_tree.count = 0;
    for (uint32_t i = 0; i < mesh->triangles.count; i++) {
        const struct point3 *corners = mesh->triangles.items[i].corners;
        struct bounds bounds = bounds_of(xz_of(corners[0]), xz_of(corners[1]));
        struct box_entry entry = {.bounds = bounds_include(bounds, xz_of(corners[2])), .item = i};
        ARRAY_PUSH(mesh->triangle_tree, entry);
    }
    box_tree_build(mesh->triangle_tree.items, mesh->triangle_tree.count);
}

static void sort_by_slope(struct world_mesh *mesh, const struct soup *soup, int32_t slope_mdeg)
{
    double least_cosine =
        (double)fixed_cos((int32_t)max_i64(slope_mdeg, STEEPEST_BUMP_MDEG)) / TRIG_ONE;
    for (size_t i = 0; i < soup->corners.count; i += 3) {
        const struct point3 *corners = &soup->corners.items[i];
        struct mesh_triangle triangle = {{corners[0], corners[1], corners[2]}};
        double normal[3];
        soup_normal(corners, normal);
        if (turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) > 0 &&
            normal[1] >= least_cosine * hypot(normal[1], hypot(normal[0], normal[2]))) {
            ARRAY_PUSH(mesh->triangles, triangle);
        } else {
            ARRAY_PUSH(mesh->walls, triangle);
        }
    }
    index_triangles(mesh);
}

// Moves the triangles that are covered all over to the walls. `flags` has one for each, all false,
// and is left so.
static void drop_covered(struct world_mesh *mesh, int32_t reach_mm, bool *flags)
{
    for (size_t i = 0; i < mesh->triangle_tree.count; i++) {
        const struct box_entry *entry = &mesh->triangle_tree.items[i];
        flags[entry->item] = cover_of(mesh, entry, flags, reach_mm) == COVER_ALL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        if (flags[i]) {
            ARRAY_PUSH(mesh->walls, mesh->triangles.items[i]);
        } else {
            mesh->triangles.items[kept++] = mesh->triangles.items[i];
        }
        flags[i] = false;
    }
    if (kept < mesh->triangles.count) {
        mesh->triangles.count = kept;
        index_triangles(mesh);
    }
}

static int compare_points(struct point3 a, struct point3 b)
{
    return sign_of(a.x != b.x ? a.x - b.x : a.z != b.z ? a.z - b.z : a.y - b.y);
}

static int compare_ends(const struct triangle_side_key *a, const struct triangle_side_key *b)
{
    int order = compare_points(a->ends[0], b->ends[0]);
    return order != 0 ? order : compare_points(a->ends[1], b->ends[1]);
}

static int compare_keys(const void *left, const void *right)
{
    const struct triangle_side_key *a = left;
    const struct triangle_side_key *b = right;
    int order = compare_ends(a, b);
    return order != 0 ? order : sign_of((int64_t)a->side - b->side);
}

static struct point3 start_of(const struct world_mesh *mesh, uint32_t side)
{
    return mesh->triangles.items[side / 3].corners[side % 3];
}

static void join_bare(struct world_mesh *mesh, int32_t reach_mm, const bool *is_gone)
{
    size_t side_count = 3 * mesh->triangles.count;
    struct triangle_side_key *keys = memory_alloc(side_count + 1, sizeof *keys);
    size_t count = 0;
    for (size_t i = 0; i < mesh->triangle_tree.count; i++) {
        const struct box_entry *entry = &mesh->triangle_tree.items[i];
        const struct point3 *corners = mesh->triangles.items[entry->item].corners;
        bool is_bare = cover_of(mesh, entry, is_gone, reach_mm) == COVER_NONE;
        for (uint32_t j = 0; is_bare && j < 3; j++) {
            bool is_backwards = compare_points(corners[j], corners[(j + 1) % 3]) > 0;
            keys[count].ends[is_backwards] = corners[j];
            keys[count].ends[!is_backwards] = corners[(j + 1) % 3];
            keys[count++].side = 3 * entry->item + j;
        }
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    while (mesh->twins.count < side_count) {
        ARRAY_PUSH(mesh->twins, MESH_WALL);
    }
    for (size_t i = 0; i + 1 < count; i++) {
        uint32_t side = keys[i].side;
        uint32_t other = keys[i + 1].side;
        if (compare_ends(&keys[i], &keys[i + 1]) == 0 &&
            !point3_equal(start_of(mesh, side), start_of(mesh, other))) {
            mesh->twins.items[side] = other;
            mesh->twins.items[other] = side;
        }
    }
    free(keys);
}

void sheets_make(struct world_mesh *mesh, const struct soup *soup, int32_t slope_mdeg,
                 int32_t headroom_mm)
{
    sort_by_slope(mesh, soup, slope_mdeg);
    bool *flags = memory_alloc(mesh->triangles.count + 1, sizeof *flags);
    // The two distances err on the safe side. A dropped triangle must be too low to stand on, and a
    // joined one must have nothing above it that is low enough to step onto.
    drop_covered(mesh, headroom_mm / 2, flags);
    join_bare(mesh, mesh->climb_mm + 2 * mesh->cell_height_mm, flags);
    free(flags);
}
