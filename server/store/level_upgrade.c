#include "store/level_upgrade.h"

#include "world/topmost.h"

#include <math.h>

enum {
    // The old reader's single-precision transforms moved a vertex by up to ROUNDING_MM, and by a
    // millimetre more for each FLOAT_STEP_MM from the origin.
    ROUNDING_MM = 2,
    FLOAT_STEP_MM = 2 * 1000 * 1000,
    // A float holds a map coordinate of 10,000 km to within this.
    MISREADING_MM = 500,
    // Rounding can make a footprint simplify differently. That moves its outline by up to this, and
    // by this fraction of its reach.
    OUTLINE_ROUNDING_MM = 10,
    OUTLINE_ROUNDING_DIVISOR = 25,
};

// A mesh with a tree of its triangles, whose bounds are grown by the tolerance.
struct indexed_mesh {
    const struct world_mesh *mesh;
    box_array tree;
    int32_t tolerance_mm;
};

struct vector {
    double x;
    double y;
    double z;
};

static struct indexed_mesh index_mesh(const struct world_mesh *mesh, int32_t tolerance_mm)
{
    struct indexed_mesh indexed = {mesh, .tolerance_mm = tolerance_mm};
    for (size_t i = 0; i < mesh_triangle_count(mesh); i++) {
        const struct point3 *corners = &mesh->corners.items[3 * i];
        struct bounds bounds =
            bounds_include(bounds_of(xz_of(corners[0]), xz_of(corners[1])), xz_of(corners[2]));
        ARRAY_PUSH(indexed.tree,
                   (struct box_entry){bounds_grown(bounds, tolerance_mm), .item = (uint32_t)i});
    }
    box_tree_build(indexed.tree.items, indexed.tree.count);
    return indexed;
}

static const struct point3 *corners_of(const struct indexed_mesh *indexed,
                                       const struct box_entry *entry)
{
    return &indexed->mesh->corners.items[3 * (size_t)entry->item];
}

static bool has_corner(const struct indexed_mesh *indexed, struct point3 point)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&indexed->tree), bounds_around(xz_of(point), 0));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct point3 *corners = corners_of(indexed, entry);
        for (int i = 0; i < 3; i++) {
            int64_t plan_mm = max_i64(llabs((int64_t)corners[i].x - point.x),
                                      llabs((int64_t)corners[i].z - point.z));
            if (max_i64(plan_mm, llabs((int64_t)corners[i].y - point.y)) <= indexed->tolerance_mm) {
                return true;
            }
        }
    }
    return false;
}

// Does `indexed` have all the corners of `mesh`, but for at most `allowed` of them?
static bool has_corners(const struct indexed_mesh *indexed, const struct world_mesh *mesh,
                        size_t allowed)
{
    size_t missing = 0;
    for (size_t i = 0; i < mesh->corners.count && missing <= allowed; i++) {
        missing += !has_corner(indexed, mesh->corners.items[i]);
    }
    return missing <= allowed;
}

static struct vector offset_of(struct point3 point, struct point3 origin)
{
    return (struct vector){(double)point.x - origin.x, (double)point.y - origin.y,
                           (double)point.z - origin.z};
}

static struct vector vector_cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double vector_dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct vector normal_of(const struct point3 corners[3])
{
    return vector_cross(offset_of(corners[1], corners[0]), offset_of(corners[2], corners[0]));
}

// Does the line through `centre` along the unit vector `axis` pass through a triangle, to within
// `slack_mm`, at most `reach_mm` from `centre`?
static bool pierces(const struct point3 corners[3], struct point3 centre, struct vector axis,
                    double reach_mm, double slack_mm)
{
    struct vector normal = normal_of(corners);
    double facing = vector_dot(normal, axis);
    if (facing == 0 ||
        fabs(vector_dot(normal, offset_of(corners[0], centre))) > reach_mm * fabs(facing)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        struct vector side = offset_of(corners[(i + 1) % 3], corners[i]);
        double inside = vector_dot(vector_cross(side, offset_of(centre, corners[i])), axis);
        if ((facing > 0 ? inside : -inside) < -slack_mm * sqrt(vector_dot(side, side))) {
            return false;
        }
    }
    return true;
}

static bool has_surface_along(const struct indexed_mesh *indexed, struct point3 centre,
                              struct vector axis, double reach_mm)
{
    struct box_search search;
    int32_t plan_mm = (int32_t)(reach_mm * hypot(axis.x, axis.z));
    box_search_begin(&search, box_tree_of(&indexed->tree), bounds_around(xz_of(centre), plan_mm));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        if (pierces(corners_of(indexed, entry), centre, axis, reach_mm, indexed->tolerance_mm)) {
            return true;
        }
    }
    return false;
}

// Is there a surface at a triangle's centre? The two ways to cut a face that is not flat lie apart,
// so the surface may be a third of the triangle's longest side away along its normal.
static bool has_surface_at(const struct indexed_mesh *indexed, const struct point3 corners[3])
{
    struct vector normal = normal_of(corners);
    double twice_area = sqrt(vector_dot(normal, normal));
    double longest_mm = 0;
    for (int i = 0; i < 3; i++) {
        struct vector side = offset_of(corners[(i + 1) % 3], corners[i]);
        longest_mm = fmax(longest_mm, sqrt(vector_dot(side, side)));
    }
    // Rounding decides which way a sliver faces.
    if (twice_area <= 10 * longest_mm * indexed->tolerance_mm) {
        return true;
    }
    struct vector axis = {normal.x / twice_area, normal.y / twice_area, normal.z / twice_area};
    struct point3 centre =
        point3_between(corners[0], point3_between(corners[1], corners[2], 1, 2), 2, 3);
    // The short search is the quick one, and nearly always succeeds.
    return has_surface_along(indexed, centre, axis, 2 * indexed->tolerance_mm) ||
           has_surface_along(indexed, centre, axis, longest_mm / 3);
}

static bool has_surfaces(const struct indexed_mesh *indexed, const struct world_mesh *mesh)
{
    for (size_t i = 0; i < mesh->corners.count; i += 3) {
        if (!has_surface_at(indexed, &mesh->corners.items[i])) {
            return false;
        }
    }
    return true;
}

static int32_t rounding_mm(const struct world_mesh *mesh)
{
    int64_t farthest_mm = max_i64(max_i64(llabs(mesh->min.x), llabs(mesh->max.x)),
                                  max_i64(llabs(mesh->min.z), llabs(mesh->max.z)));
    return ROUNDING_MM + (int32_t)(farthest_mm / FLOAT_STEP_MM);
}

// Equal corners are not enough: a wall of blocks has the same ones wherever its gap is. The old
// reader could cover the notch of a concave face, so its triangles need not all lie on the new
// surface, as long as none has been removed.
static bool has_same_faces(const struct world_mesh *stored, const struct world_mesh *served)
{
    struct indexed_mesh before = index_mesh(stored, rounding_mm(served));
    struct indexed_mesh after = index_mesh(served, rounding_mm(served));
    bool same = has_corners(&before, served, 0) && has_corners(&after, stored, 0) &&
                has_surfaces(&before, served) &&
                (stored->corners.count <= served->corners.count || has_surfaces(&after, stored));
    ARRAY_FREE(before.tree);
    ARRAY_FREE(after.tree);
    return same;
}

// What the old reader made of some files cannot be worked out from what they give now. Morph
// weights and skins may move any corner, but keep the number of triangles. Otherwise half of such a
// file's corners must still be about where they were.
static bool is_roughly_same(const struct world_mesh *stored, const struct world_mesh *served)
{
    if (stored->corners.count == served->corners.count) {
        return true;
    }
    struct indexed_mesh before = index_mesh(stored, MISREADING_MM);
    bool same = has_corners(&before, served, served->corners.count / 2);
    ARRAY_FREE(before.tree);
    return same;
}

static void upgrade_mesh(struct world_ground *stored, const struct world_ground *served)
{
    const struct world_mesh *mesh = served->mesh;
    bool has_same_climb = stored->mesh->climb_mm == mesh->climb_mm ||
                          (stored->mesh->climb_mm == LEVEL_UPGRADE_OLD_CLIMB_MM &&
                           mesh->climb_mm == MESH_DEFAULT_CLIMB_MM);
    if (!has_same_climb || mesh->is_navmesh ||
        !(mesh->was_misread ? is_roughly_same : has_same_faces)(stored->mesh, mesh)) {
        return;
    }
    mesh_destroy(stored->mesh);
    stored->y = served->y;
    stored->mesh = memory_alloc(1, sizeof *mesh);
    stored->mesh->slope_mdeg = mesh->slope_mdeg;
    stored->mesh->climb_mm = mesh->climb_mm;
    ARRAY_APPEND(stored->mesh->corners, mesh->corners.items, mesh->corners.count);
    ARRAY_APPEND(stored->mesh->double_sided, mesh->double_sided.items, mesh->double_sided.count);
    mesh_measure(stored->mesh);
}

static bool lies_along(const point2_array *points, const struct shape *shape)
{
    const point2_array *outline = &shape->outline;
    int64_t slack_mm = OUTLINE_ROUNDING_MM + shape->reach_mm / OUTLINE_ROUNDING_DIVISOR;
    for (size_t i = 0; i < points->count; i++) {
        bool is_near = false;
        for (size_t j = 0; j < outline->count && !is_near; j++) {
            struct point2 foot = segment_nearest(
                outline->items[j], outline->items[(j + 1) % outline->count], points->items[i]);
            is_near = distance_squared(foot, points->items[i]) <= slack_mm * slack_mm;
        }
        if (!is_near) {
            return false;
        }
    }
    return true;
}

static void upgrade_model(struct world_model *stored, const struct world_model *served)
{
    const struct shape *before = stored->shape;
    const struct shape *after = served->shape;
    if (!served->is_from_mesh || !before || before->kind != after->kind) {
        return;
    }
    if (served->was_misread ||
        (llabs(before->size_mm.y - after->size_mm.y) <= ROUNDING_MM &&
         lies_along(&before->outline, after) && lies_along(&after->outline, before))) {
        shape_release(stored->shape);
        stored->shape = shape_retain(served->shape);
    }
}

// A point at the height that its [x, z] resolves to may have been written without a height.
static void upgrade_height(const struct ground_index *ground, struct point3 *stored,
                           struct point3 served)
{
    int32_t y = 0;
    if (ground->world->mesh_ground && stored->y != served.y &&
        ground_index_topmost(ground, xz_of(served), &y) && y == served.y) {
        stored->y = y;
    }
}

static void upgrade_heights(const struct ground_index *ground, point3_array *stored,
                            const point3_array *served)
{
    for (size_t i = 0; i < stored->count && i < served->count; i++) {
        upgrade_height(ground, &stored->items[i], served->items[i]);
    }
}

static void add_named_areas(struct world *stored, const struct world *served)
{
    struct world before = world_without_named_areas(served);
    if (stored->objects.count != before.objects.count ||
        stored->models.count != before.models.count) {
        return;
    }
    for (size_t i = before.objects.count; i < served->objects.count; i++) {
        struct world_object object = served->objects.items[i];
        object.id = memory_copy_text(object.id);
        ARRAY_PUSH(stored->objects, object);
        ARRAY_PUSH(
            stored->models,
            (struct world_model){.shape = shape_retain(served->models.items[object.model].shape)});
    }
}

void level_upgrade(struct world *stored, const struct world *served)
{
    for (size_t i = 0; i < stored->ground.count && i < served->ground.count; i++) {
        if (stored->ground.items[i].mesh && served->ground.items[i].mesh) {
            upgrade_mesh(&stored->ground.items[i], &served->ground.items[i]);
        }
    }
    for (size_t i = 0; i < stored->models.count && i < served->models.count; i++) {
        upgrade_model(&stored->models.items[i], &served->models.items[i]);
    }
    struct ground_index ground;
    ground_index_init(&ground, served);
    for (size_t i = 0; i < stored->objects.count && i < served->objects.count; i++) {
        struct world_object *object = &stored->objects.items[i];
        upgrade_height(&ground, &object->at, served->objects.items[i].at);
        upgrade_heights(&ground, &object->patrol, &served->objects.items[i].patrol);
    }
    upgrade_heights(&ground, &stored->spawns, &served->spawns);
    ground_index_finish(&ground);
    add_named_areas(stored, served);
}
