#include "load/mesh/patches.h"

// A side, filed under its two vertices whichever way it runs.
struct patch_side_key {
    uint32_t vertices;
    uint32_t side;
};

typedef ARRAY(struct patch_side_key) side_keys;

static int compare_keys(const void *left, const void *right)
{
    const struct patch_side_key *a = left;
    const struct patch_side_key *b = right;
    return sign_of(a->vertices != b->vertices ? (int64_t)a->vertices - b->vertices
                                              : (int64_t)a->side - b->side);
}

static void join_sides(struct mesh_surface *surface, side_keys *keys)
{
    struct mesh_side *sides = surface->sides.items;
    if (keys->count > 0) {
        qsort(keys->items, keys->count, sizeof *keys->items, compare_keys);
    }
    for (size_t i = 0; i < keys->count; i++) {
        uint32_t side = keys->items[i].side;
        for (size_t j = i + 1;
             j < keys->count && keys->items[j].vertices == keys->items[i].vertices; j++) {
            uint32_t other = keys->items[j].side;
            if (sides[side].twin == MESH_WALL && sides[other].twin == MESH_WALL &&
                !point2_equal(sides[side].from, sides[other].from)) {
                sides[side].twin = other;
                sides[other].twin = side;
            }
        }
    }
}

// Recast's triangulation of a tangled outline can give polygons that are flat or inside out.
static bool is_sound(const struct point3 *points, size_t count)
{
    bool has_area = false;
    for (size_t i = 0; i < count; i++) {
        struct point2 from = xz_of(points[i]);
        struct point2 to = xz_of(points[(i + 1) % count]);
        int64_t bend = turn(from, to, xz_of(points[(i + 2) % count]));
        if (bend < 0 || point2_equal(from, to)) {
            return false;
        }
        has_area = has_area || bend > 0;
    }
    return has_area;
}

static void add_patch(struct mesh_surface *surface, const struct point3 *points,
                      const uint16_t *corners, size_t count, side_keys *keys)
{
    struct mesh_patch patch = {(uint32_t)surface->sides.count, (uint32_t)count, .y = points->y};
    for (size_t i = 0; i < count; i++) {
        int64_t low = min_i64(corners[i], corners[(i + 1) % count]);
        int64_t high = max_i64(corners[i], corners[(i + 1) % count]);
        struct mesh_side side = {xz_of(points[i]), (uint32_t)surface->patches.count, MESH_WALL};
        ARRAY_PUSH(*keys, (struct patch_side_key){(uint32_t)(low << 16 | high),
                                                  (uint32_t)surface->sides.count});
        ARRAY_PUSH(surface->sides, side);
    }
    ARRAY_PUSH(surface->patches, patch);
}

void patches_make(const struct world_mesh *mesh, const struct voxels *voxels,
                  const struct recast_polygons *polygons, struct mesh_surface *surface,
                  index_array *regions)
{
    side_keys keys = {0};
    for (size_t i = 0; i < polygons->count; i++) {
        const uint16_t *corners = polygons->corners + i * 2 * RECAST_POLYGON_SIDES;
        struct point3 points[RECAST_POLYGON_SIDES];
        size_t count = 0;
        for (; count < RECAST_POLYGON_SIDES && corners[count] != RECAST_NO_VERTEX; count++) {
            const uint16_t *vertex = polygons->vertices + 3 * (size_t)corners[count];
            points[count] = (struct point3){
                voxels->origin.x + vertex[0] * mesh->cell_mm,
                voxels->origin.y + vertex[1] * mesh->cell_height_mm,
                voxels->origin.z + vertex[2] * mesh->cell_mm,
            };
        }
        if (is_sound(points, count)) {
            add_patch(surface, points, corners, count, &keys);
            ARRAY_PUSH(*regions, polygons->regions[i]);
        }
    }
    join_sides(surface, &keys);
    ARRAY_FREE(keys);
}
