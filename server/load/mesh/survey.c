#include "load/mesh/survey.h"

#include "load/mesh/facets.h"
#include "load/mesh/hints.h"
#include "load/mesh/patches.h"
#include "load/mesh/sheets.h"

enum {
    // As in Recast's demo: a floor is at least this many voxels square, and walls are split at this
    // many.
    LEAST_FLOOR_SIDE = 8,
    LONGEST_WALL = 40,
};

static int64_t divide_up(int64_t length_mm, int32_t step_mm)
{
    return (length_mm + step_mm - 1) / step_mm;
}

static bool size_request(const struct soup *soup, const struct survey_settings *settings,
                         struct recast_request *request, struct error *error)
{
    struct point3 size = {soup->max.x - soup->min.x, soup->max.y - soup->min.y,
                          soup->max.z - soup->min.z};
    int64_t columns = max_i64(1, fixed_divide(size.x, settings->cell_mm));
    int64_t rows = max_i64(1, fixed_divide(size.z, settings->cell_mm));
    int64_t layers = size.y / settings->cell_height_mm + 1;
    if (max_i64(size.x, max_i64(size.y, size.z)) > MESH_EXTENT_LIMIT_MM) {
        error_set(error, "a mesh may span at most %d m; correct its \"scale\"",
                  MESH_EXTENT_LIMIT_MM / 1000);
        return hint_size(soup, error);
    }
    if (columns * rows > SURVEY_COLUMN_LIMIT || max_i64(columns, rows) > SURVEY_SIDE_LIMIT ||
        layers > RECAST_HEIGHT_LIMIT) {
        error_set(
            error,
            "that is %lld by %lld by %lld voxels, and the most is %d in plan, %d along a side "
            "and %d up. If the size is wrong, give the mesh a \"scale\" in a world file; if "
            "not, a larger \"cell\" or \"cell_height\"",
            (long long)columns, (long long)layers, (long long)rows, SURVEY_COLUMN_LIMIT,
            SURVEY_SIDE_LIMIT, RECAST_HEIGHT_LIMIT);
        return hint_size(soup, error);
    }
    request->columns = (int)columns;
    request->rows = (int)rows;
    request->layers = (int)layers;
    return true;
}

// A triangle touches about as many columns as lie under it, and as lie along its extent in plan.
static bool check_cover(const struct soup *soup, int32_t cell_mm, struct error *error)
{
    double columns = 0;
    for (size_t i = 0; i < soup->corners.count; i += 3) {
        const struct point3 *corners = &soup->corners.items[i];
        struct point2 plan[] = {xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])};
        struct bounds bounds = bounds_of_points(plan, COUNT_OF(plan));
        struct point2 size = point2_sub(bounds.max, bounds.min);
        columns += (double)llabs(turn(plan[0], plan[1], plan[2])) / 2 / cell_mm / cell_mm +
                   (double)(size.x + size.z) / cell_mm;
    }
    return columns <= SURVEY_COVER_LIMIT ||
           error_set(error,
                     "its triangles together lie over %.0f columns of voxels, and the most is %d; "
                     "give the mesh a larger \"cell\" in a world file",
                     columns, SURVEY_COVER_LIMIT);
}

static struct recast *voxelise(const struct soup *soup, const struct survey_settings *settings,
                               int32_t headroom_mm, struct error *error)
{
    struct recast_request request = {
        .triangle_count = soup->corners.count / 3,
        .cell_m = (float)(settings->cell_mm / 1e3),
        .cell_height_m = (float)(settings->cell_height_mm / 1e3),
        .slope_degrees = (float)(settings->slope_mdeg / 1e3),
        .headroom = (int)divide_up(headroom_mm, settings->cell_height_mm),
        .climb = settings->climb_mm / settings->cell_height_mm,
    };
    if (request.headroom > RECAST_HEADROOM_LIMIT) {
        error_set(error, "the world's \"height\" may be at most %d times \"cell_height\"",
                  RECAST_HEADROOM_LIMIT);
        return NULL;
    }
    if (!size_request(soup, settings, &request, error) ||
        !check_cover(soup, settings->cell_mm, error)) {
        return NULL;
    }
    float *corners = memory_alloc(soup->corners.count, 3 * sizeof *corners);
    for (size_t i = 0; i < soup->corners.count; i++) {
        corners[3 * i] = (float)((soup->corners.items[i].x - soup->min.x) / 1e3);
        corners[3 * i + 1] = (float)((soup->corners.items[i].y - soup->min.y) / 1e3);
        corners[3 * i + 2] = (float)((soup->corners.items[i].z - soup->min.z) / 1e3);
    }
    request.corners = corners;
    struct recast *recast = recast_create(&request);
    free(corners);
    if (!recast) {
        error_set(error,
                  "it has over %d voxels to stand on or %d solid runs of them, or memory ran out; "
                  "give the mesh a larger \"cell\"",
                  RECAST_FLOOR_SPAN_LIMIT, RECAST_SPAN_LIMIT);
    }
    return recast;
}

// An outline that strays by 0.71 voxels can swallow a pillar or wall of one voxel. Erosion thickens
// those, and then allows the error of Recast's demo.
static struct recast_outline outline_for(int erosion)
{
    int side = (int)max_i64(2, LEAST_FLOOR_SIDE - 2 * erosion);
    return (struct recast_outline){
        .erosion = erosion,
        .error = fminf(0.6F + 0.4F * (float)erosion, 1.3F),
        .longest_wall = LONGEST_WALL,
        .least_area = side * side,
    };
}

static bool add_surface(struct world_mesh *mesh, const struct voxels *voxels, int erosion,
                        struct error *error)
{
    struct recast_outline outline = outline_for(erosion);
    struct recast_polygons polygons;
    if (!recast_find_polygons(voxels->recast, &outline, &polygons)) {
        return error_set(error, "its floors have more corners than the 65534 that Recast can "
                                "number; give the mesh a larger \"cell\"");
    }
    struct mesh_surface surface = {.erosion_mm = erosion * mesh->cell_mm};
    index_array regions = {0};
    patches_make(mesh, voxels, &polygons, &surface, &regions);
    facets_find(mesh, voxels, &regions, &surface);
    ARRAY_FREE(regions);
    ARRAY_PUSH(mesh->surfaces, surface);
    return true;
}

// The world's radii get surfaces of their own. Any other radius starts from the nearest smaller
// one, so there are always the two smallest.
static bool add_surfaces(struct world_mesh *mesh, const struct voxels *voxels,
                         const struct world *world, struct error *error)
{
    bool ok = add_surface(mesh, voxels, 0, error) && add_surface(mesh, voxels, 1, error);
    for (size_t i = 0; ok && i < world->radii_mm.count; i++) {
        int erosion =
            (int)min_i64(divide_up(world->radii_mm.items[i], mesh->cell_mm), RECAST_EROSION_LIMIT);
        if (erosion * mesh->cell_mm > ARRAY_LAST(mesh->surfaces).erosion_mm) {
            ok = add_surface(mesh, voxels, erosion, error);
        }
    }
    return ok;
}

struct world_mesh *survey_level(const struct soup *soup, const struct survey_settings *settings,
                                const struct world *world, struct error *error)
{
    struct voxels voxels = {voxelise(soup, settings, world->height_mm, error), soup->min};
    if (!voxels.recast) {
        return NULL;
    }
    struct world_mesh *mesh = memory_alloc(1, sizeof *mesh);
    mesh->cell_mm = settings->cell_mm;
    mesh->cell_height_mm = settings->cell_height_mm;
    mesh->climb_mm = settings->climb_mm;
    mesh->bounds = bounds_of(xz_of(soup->min), xz_of(soup->max));
    sheets_make(mesh, soup, settings->slope_mdeg, world->height_mm);
    bool ok = add_surfaces(mesh, &voxels, world, error) &&
              (mesh->surfaces.items[0].patches.count > 0 || hint_no_ground(soup, error));
    recast_destroy(voxels.recast);
    if (!ok) {
        mesh_destroy(mesh);
        return NULL;
    }
    mesh_index_patches(mesh->surfaces.items, &mesh->patch_tree);
    return mesh;
}
