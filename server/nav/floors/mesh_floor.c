#include "nav/floors/mesh_floor.h"

#include "nav/floors/mesh_cuts.h"
#include "nav/floors/triangulate.h"

#define NO_VERTEX UINT32_MAX

// A point on a seam between two patches. The lower of the seam's two side numbers identifies it.
struct stitch {
    uint32_t seam;
    int64_t along;
    struct point2 at;
    // The first vertex that was made there.
    uint32_t vertex;
};

struct seam_joiner {
    const struct world_mesh *mesh;
    const struct mesh_surface *surface;
    // What is left of each patch.
    struct region *regions;
    // The stitches are sorted, and no two are equal.
    ARRAY(struct stitch) stitches;
    struct floor_triangles *triangles;
    // For each vertex, an earlier one that it is the same as, or itself.
    index_array parents;
};

static bool cut_patch(struct seam_joiner *seam_joiner, struct overlay *overlay, size_t index,
                      area_array *cuts, struct error *error)
{
    const struct mesh_patch *patch = &seam_joiner->surface->patches.items[index];
    struct region *region = &seam_joiner->regions[index];
    for (size_t i = 0; i < patch->side_count; i++) {
        ARRAY_PUSH(region->points, seam_joiner->surface->sides.items[patch->first_side + i].from);
    }
    ARRAY_PUSH(region->rings, (struct region_ring){.count = patch->side_count});
    return cuts->count == 0 ||
           overlay_snap(overlay, overlay_subtract(overlay, overlay_region(overlay, region), cuts),
                        region, error);
}

// Is the side a seam, and the point on it but for rounding?
static bool make_stitch(const struct mesh_surface *surface, uint32_t side, struct point2 point,
                        struct stitch *stitch)
{
    uint32_t twin = surface->sides.items[side].twin;
    uint32_t seam = side < twin ? side : twin;
    struct point2 from = surface->sides.items[seam].from;
    struct point2 heading = point2_sub(mesh_side_end(surface, seam), from);
    struct point2 offset = point2_sub(point, from);
    *stitch = (struct stitch){seam, dot(heading, offset), point, NO_VERTEX};
    return twin != MESH_WALL && stitch->along >= 0 && stitch->along <= dot(heading, heading) &&
           2 * llabs(cross(heading, offset)) <= llabs(heading.x) + llabs(heading.z);
}

static int compare_stitches(const void *left, const void *right)
{
    const struct stitch *a = left;
    const struct stitch *b = right;
    if (a->seam != b->seam) {
        return sign_of((int64_t)a->seam - b->seam);
    }
    if (a->along != b->along) {
        return sign_of(a->along - b->along);
    }
    return sign_of(a->at.x != b->at.x ? a->at.x - b->at.x : a->at.z - b->at.z);
}

static void list_stitches(struct seam_joiner *seam_joiner)
{
    const struct mesh_surface *surface = seam_joiner->surface;
    for (uint32_t side = 0; side < surface->sides.count; side++) {
        const point2_array *points = &seam_joiner->regions[surface->sides.items[side].patch].points;
        for (size_t i = 0; i < points->count; i++) {
            struct stitch stitch;
            if (make_stitch(surface, side, points->items[i], &stitch)) {
                ARRAY_PUSH(seam_joiner->stitches, stitch);
            }
        }
    }
    if (seam_joiner->stitches.count == 0) {
        return;
    }
    struct stitch *stitches = seam_joiner->stitches.items;
    qsort(stitches, seam_joiner->stitches.count, sizeof *stitches, compare_stitches);
    size_t kept = 1;
    for (size_t i = 1; i < seam_joiner->stitches.count; i++) {
        if (compare_stitches(&stitches[kept - 1], &stitches[i]) != 0) {
            stitches[kept++] = stitches[i];
        }
    }
    seam_joiner->stitches.count = kept;
}

static struct stitch *find_stitch(const struct seam_joiner *seam_joiner, uint32_t side,
                                  struct point2 point)
{
    struct stitch key;
    if (seam_joiner->stitches.count == 0 || !make_stitch(seam_joiner->surface, side, point, &key)) {
        return NULL;
    }
    return bsearch(&key, seam_joiner->stitches.items, seam_joiner->stitches.count, sizeof key,
                   compare_stitches);
}

// If an edge of a patch's region runs along a seam, appends the seam's points between its ends.
static void add_stitches(const struct seam_joiner *seam_joiner, const struct mesh_patch *patch,
                         struct point2 from, struct point2 to, point2_array *points)
{
    for (uint32_t side = patch->first_side; side < patch->first_side + patch->side_count; side++) {
        const struct stitch *first = find_stitch(seam_joiner, side, from);
        const struct stitch *last = first ? find_stitch(seam_joiner, side, to) : NULL;
        int step = first && first->seam == side ? 1 : -1;
        if (last && (last - first) * step > 0) {
            for (const struct stitch *stitch = first + step; stitch != last; stitch += step) {
                ARRAY_PUSH(*points, stitch->at);
            }
            return;
        }
    }
}

static bool triangulate_patch(struct seam_joiner *seam_joiner, size_t index, struct error *error)
{
    const struct mesh_patch *patch = &seam_joiner->surface->patches.items[index];
    const struct region *region = &seam_joiner->regions[index];
    struct region sewn = {0};
    for (size_t i = 0; i < region->rings.count; i++) {
        struct region_ring ring = region->rings.items[i];
        uint32_t first = (uint32_t)sewn.points.count;
        for (size_t j = 0; j < ring.count; j++) {
            struct point2 from = region_point(region, ring, j);
            ARRAY_PUSH(sewn.points, from);
            add_stitches(seam_joiner, patch, from, region_point(region, ring, j + 1), &sewn.points);
        }
        ARRAY_PUSH(sewn.rings,
                   (struct region_ring){first, (uint32_t)sewn.points.count - first, ring.polygon});
    }
    // A stitch can tangle a part that is under a millimetre wide. That seam then stays a wall.
    bool ok = triangulate_region(&sewn, 0, seam_joiner->triangles, error) ||
              triangulate_region(region, 0, seam_joiner->triangles, error);
    region_finish(&sewn);
    return ok;
}

static uint32_t root_of(const struct seam_joiner *seam_joiner, uint32_t vertex)
{
    while (seam_joiner->parents.items[vertex] != vertex) {
        vertex = seam_joiner->parents.items[vertex];
    }
    return vertex;
}

static void share_vertex(struct seam_joiner *seam_joiner, const struct mesh_patch *patch,
                         uint32_t vertex)
{
    struct point2 at = xz_of(seam_joiner->triangles->vertices.items[vertex]);
    for (uint32_t side = patch->first_side; side < patch->first_side + patch->side_count; side++) {
        struct stitch *stitch = find_stitch(seam_joiner, side, at);
        if (stitch && stitch->vertex == NO_VERTEX) {
            stitch->vertex = vertex;
        } else if (stitch) {
            uint32_t ours = root_of(seam_joiner, vertex);
            uint32_t theirs = root_of(seam_joiner, stitch->vertex);
            seam_joiner->parents.items[max_i64(ours, theirs)] = (uint32_t)min_i64(ours, theirs);
        }
    }
}

static bool add_patch(struct seam_joiner *seam_joiner, size_t index, struct error *error)
{
    struct floor_triangles *triangles = seam_joiner->triangles;
    const struct mesh_patch *patch = &seam_joiner->surface->patches.items[index];
    struct relief relief = mesh_relief(seam_joiner->mesh, seam_joiner->surface, patch);
    if (!triangulate_patch(seam_joiner, index, error)) {
        return false;
    }
    for (uint32_t i = (uint32_t)seam_joiner->parents.count; i < triangles->vertices.count; i++) {
        struct point3 *vertex = &triangles->vertices.items[i];
        vertex->y = relief_height(&relief, xz_of(*vertex));
        ARRAY_PUSH(seam_joiner->parents, i);
        share_vertex(seam_joiner, patch, i);
    }
    while (triangles->reliefs.count < triangles->corners.count / 3) {
        ARRAY_PUSH(triangles->reliefs, relief);
    }
    return true;
}

static bool sew(struct seam_joiner *seam_joiner, struct error *error)
{
    struct floor_triangles *triangles = seam_joiner->triangles;
    for (size_t i = 3 * triangles->reliefs.count; i < triangles->corners.count; i += 3) {
        int32_t y = triangles->vertices.items[triangles->corners.items[i]].y;
        ARRAY_PUSH(triangles->reliefs, (struct relief){.y = y});
    }
    for (uint32_t i = 0; i < triangles->vertices.count; i++) {
        ARRAY_PUSH(seam_joiner->parents, i);
    }
    list_stitches(seam_joiner);
    for (size_t i = 0; i < seam_joiner->surface->patches.count; i++) {
        if (!add_patch(seam_joiner, i, error)) {
            return false;
        }
    }
    for (size_t i = 0; seam_joiner->parents.count > 0 && i < triangles->corners.count; i++) {
        triangles->corners.items[i] = root_of(seam_joiner, triangles->corners.items[i]);
    }
    return true;
}

bool mesh_floor_add(struct overlay *overlay, const struct world *world,
                    const struct world_mesh *mesh, int32_t radius_mm,
                    struct floor_triangles *triangles, struct error *error)
{
    const struct mesh_surface *surface = mesh_surface_for(mesh, radius_mm);
    size_t count = surface->patches.count;
    struct seam_joiner seam_joiner = {
        .mesh = mesh,
        .surface = surface,
        .regions = memory_alloc(count + 1, sizeof *seam_joiner.regions),
        .triangles = triangles,
    };
    area_array *cuts = memory_alloc(count + 1, sizeof *cuts);
    mesh_cuts_find(overlay, world, mesh, radius_mm, cuts);
    bool ok = true;
    // Every patch is cut even after a failure, since that is what frees its cuts.
    for (size_t i = 0; i < count; i++) {
        ok = cut_patch(&seam_joiner, overlay, i, &cuts[i], error) && ok;
    }
    ok = ok && sew(&seam_joiner, error);
    for (size_t i = 0; i < count; i++) {
        region_finish(&seam_joiner.regions[i]);
    }
    free(seam_joiner.regions);
    free(cuts);
    ARRAY_FREE(seam_joiner.stitches);
    ARRAY_FREE(seam_joiner.parents);
    return ok;
}
