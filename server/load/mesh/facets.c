#include "load/mesh/facets.h"

#include "load/mesh/soup.h"

#include <assert.h>

enum {
    // How many columns a polygon may stray from its region.
    STRAY_LIMIT = 3,
    NO_FLOOR = -1,
};

// The heights at which a column's ground may lie. It is empty outside the patch.
struct height_range {
    int32_t low_y;
    int32_t high_y;
};

// A patch among the voxels. Points count columns along x and rows along z.
struct patch_columns {
    const struct world_mesh *mesh;
    const struct voxels *voxels;
    const struct mesh_surface *surface;
    const struct mesh_patch *patch;
    int region;
    struct bounds columns;
    // Each of those columns has a height range, row by row.
    ARRAY(struct height_range) ranges;
};

// The columns that meet an area.
static struct bounds columns_of(const struct patch_columns *site, struct bounds area)
{
    struct point2 min = point2_sub(area.min, xz_of(site->voxels->origin));
    struct point2 max = point2_sub(area.max, xz_of(site->voxels->origin));
    int32_t cell_mm = site->mesh->cell_mm;
    return (struct bounds){
        {(min.x + cell_mm - 1) / cell_mm - 1, (min.z + cell_mm - 1) / cell_mm - 1},
        {max.x / cell_mm, max.z / cell_mm}};
}

static struct bounds square_of(const struct patch_columns *site, struct point2 column)
{
    int32_t cell_mm = site->mesh->cell_mm;
    struct point2 min = {site->voxels->origin.x + column.x * cell_mm,
                         site->voxels->origin.z + column.z * cell_mm};
    return (struct bounds){min, {min.x + cell_mm, min.z + cell_mm}};
}

// Does any of the square lie on or to the left of the line?
static bool reaches_left(struct bounds square, struct point2 from, struct point2 to)
{
    struct point2 leftmost = {to.z > from.z ? square.max.x : square.min.x,
                              to.x > from.x ? square.min.z : square.max.z};
    return turn(from, to, leftmost) >= 0;
}

// Finds a column's span nearest to `y`, in voxels. Region 0 accepts any span within a step.
static int span_near(const struct patch_columns *site, struct point2 column, int region, int y)
{
    const struct recast *recast = site->voxels->recast;
    int climb = site->mesh->climb_mm / site->mesh->cell_height_mm;
    int best = NO_FLOOR;
    for (size_t i = recast_span_count(recast, column.x, column.z); i-- > 0;) {
        struct recast_span span = recast_span_at(recast, column.x, column.z, i);
        bool admits = region == 0 ? abs(span.y - y) <= climb : span.region == region;
        if (admits && (best == NO_FLOOR || abs(span.y - y) < abs(best - y))) {
            best = span.y;
        }
    }
    return best;
}

// Returns the top of the patch's floor in a column, taken from the nearest column of its region.
static int floor_of(const struct patch_columns *site, struct point2 column)
{
    int guess = (site->patch->y - site->voxels->origin.y) / site->mesh->cell_height_mm;
    for (int reach = 0; reach <= STRAY_LIMIT; reach++) {
        struct bounds around = bounds_around(column, reach);
        for (struct point2 at = around.min; at.z <= around.max.z; at.z++) {
            for (at.x = around.min.x; at.x <= around.max.x; at.x++) {
                int near = span_near(site, at, site->region, guess);
                if (near != NO_FLOOR) {
                    int own = reach == 0 ? near : span_near(site, column, 0, near);
                    return own == NO_FLOOR ? near : own;
                }
            }
        }
    }
    return NO_FLOOR;
}

// A voxel's top is that of the highest thing in it, so the range reaches down to the lowest of its
// neighbours. A crack narrower than a voxel thus has no ground in it, and is bridged.
static struct height_range height_range_of(const struct patch_columns *site, struct point2 column)
{
    const struct height_range empty = {INT32_MAX, INT32_MIN};
    const struct mesh_patch *patch = site->patch;
    for (uint32_t side = patch->first_side; side < patch->first_side + patch->side_count; side++) {
        if (!reaches_left(square_of(site, column), site->surface->sides.items[side].from,
                          mesh_side_end(site->surface, side))) {
            return empty;
        }
    }
    int top = floor_of(site, column);
    if (top == NO_FLOOR) {
        return empty;
    }
    int lowest = top;
    for (int i = 0; i < 9; i++) {
        struct point2 beside = {column.x + i % 3 - 1, column.z + i / 3 - 1};
        int y = span_near(site, beside, 0, top);
        lowest = y != NO_FLOOR && y < lowest ? y : lowest;
    }
    int32_t step_mm = site->mesh->cell_height_mm;
    int32_t base_y = site->voxels->origin.y;
    return (struct height_range){base_y + (lowest - 1) * step_mm - step_mm / 4,
                                 base_y + top * step_mm + step_mm / 4};
}

static void find_windows(struct patch_columns *site)
{
    site->columns = columns_of(site, mesh_patch_bounds(site->surface, site->patch));
    site->ranges.count = 0;
    for (struct point2 at = site->columns.min; at.z <= site->columns.max.z; at.z++) {
        for (at.x = site->columns.min.x; at.x <= site->columns.max.x; at.x++) {
            ARRAY_PUSH(site->ranges, height_range_of(site, at));
        }
    }
}

static struct height_range height_range_at(const struct patch_columns *site, struct point2 column)
{
    assert(site->ranges.items);
    struct point2 offset = point2_sub(column, site->columns.min);
    size_t width = (size_t)site->columns.max.x - (size_t)site->columns.min.x + 1;
    return site->ranges.items[(size_t)offset.z * width + (size_t)offset.x];
}

static bool meets_window(const struct point3 corners[3], const double normal[3],
                         struct bounds square, struct height_range range)
{
    if (range.low_y > max_i64(corners[0].y, max_i64(corners[1].y, corners[2].y)) ||
        range.high_y < min_i64(corners[0].y, min_i64(corners[1].y, corners[2].y))) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        if (!reaches_left(square, xz_of(corners[i]), xz_of(corners[(i + 1) % 3]))) {
            return false;
        }
    }
    double half_mm = (square.max.x - square.min.x) / 2.0;
    double middle_y = corners->y - (normal[0] * (square.min.x + half_mm - corners->x) +
                                    normal[2] * (square.min.z + half_mm - corners->z)) /
                                       normal[1];
    double spread_mm = half_mm * (fabs(normal[0]) + fabs(normal[2])) / normal[1];
    return middle_y + spread_mm >= range.low_y && middle_y - spread_mm <= range.high_y;
}

static struct bounds overlap_of(struct bounds a, struct bounds b)
{
    return (struct bounds){bounds_of(a.min, b.min).max, bounds_of(a.max, b.max).min};
}

// Adds a triangle, bounded by the columns in which it is the ground, if there are any.
static void try_triangle(const struct patch_columns *site, const struct box_entry *entry,
                         box_array *facets)
{
    const struct point3 *corners = site->mesh->triangles.items[entry->item].corners;
    double normal[3];
    soup_normal(corners, normal);
    struct bounds columns = overlap_of(site->columns, columns_of(site, entry->bounds));
    struct bounds used = BOUNDS_EMPTY;
    for (struct point2 at = columns.min; at.z <= columns.max.z; at.z++) {
        for (at.x = columns.min.x; at.x <= columns.max.x; at.x++) {
            struct bounds square = square_of(site, at);
            if (meets_window(corners, normal, square, height_range_at(site, at))) {
                used = bounds_union(used, square);
            }
        }
    }
    if (used.min.x <= used.max.x) {
        struct box_entry facet = {.bounds = overlap_of(used, entry->bounds), .item = entry->item};
        ARRAY_PUSH(*facets, facet);
    }
}

// A patch whose facets are all at one height needs none.
static void flatten_level_patch(const struct world_mesh *mesh, struct mesh_patch *patch,
                                box_array *facets)
{
    size_t count = facets->count - patch->first_facet;
    if (count == 0) {
        return;
    }
    struct box_entry *own = &facets->items[patch->first_facet];
    patch->y = mesh->triangles.items[own->item].corners[0].y;
    for (size_t i = 0; i < 3 * count; i++) {
        if (mesh->triangles.items[own[i / 3].item].corners[i % 3].y != patch->y) {
            patch->facet_count = (uint32_t)count;
            box_tree_build(own, count);
            return;
        }
    }
    facets->count = patch->first_facet;
}

void facets_find(const struct world_mesh *mesh, const struct voxels *voxels,
                 const index_array *regions, struct mesh_surface *surface)
{
    struct patch_columns site = {.mesh = mesh, .voxels = voxels, .surface = surface};
    struct box_run triangles = box_tree_of(&mesh->triangle_tree);
    for (size_t i = 0; i < surface->patches.count; i++) {
        struct mesh_patch *patch = &surface->patches.items[i];
        patch->first_facet = (uint32_t)surface->facets.count;
        site.patch = patch;
        site.region = (int)regions->items[i];
        find_windows(&site);
        struct box_search search;
        box_search_begin(&search, triangles, mesh_patch_bounds(surface, patch));
        for (const struct box_entry *entry; (entry = box_search_next(&search));) {
            try_triangle(&site, entry, &surface->facets);
        }
        flatten_level_patch(mesh, patch, &surface->facets);
    }
    ARRAY_FREE(site.ranges);
}
