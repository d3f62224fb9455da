#include "world/mesh.h"

#include <assert.h>

void mesh_destroy(struct world_mesh *mesh)
{
    if (!mesh) {
        return;
    }
    for (size_t i = 0; i < mesh->surfaces.count; i++) {
        ARRAY_FREE(mesh->surfaces.items[i].sides);
        ARRAY_FREE(mesh->surfaces.items[i].patches);
        ARRAY_FREE(mesh->surfaces.items[i].facets);
    }
    ARRAY_FREE(mesh->surfaces);
    ARRAY_FREE(mesh->triangles);
    ARRAY_FREE(mesh->triangle_tree);
    ARRAY_FREE(mesh->twins);
    ARRAY_FREE(mesh->walls);
    ARRAY_FREE(mesh->patch_tree);
    free(mesh);
}

const struct mesh_surface *mesh_surface_for(const struct world_mesh *mesh, int32_t radius_mm)
{
    assert(mesh->surfaces.count > 0 && radius_mm + mesh->cell_mm > 0);
    const struct mesh_surface *surface = &ARRAY_LAST(mesh->surfaces);
    while (surface->erosion_mm >= radius_mm + mesh->cell_mm) {
        surface--;
    }
    return surface;
}

struct bounds mesh_patch_bounds(const struct mesh_surface *surface, const struct mesh_patch *patch)
{
    const struct mesh_side *sides = &surface->sides.items[patch->first_side];
    struct bounds bounds = bounds_of(sides->from, sides->from);
    for (size_t i = 1; i < patch->side_count; i++) {
        bounds = bounds_include(bounds, sides[i].from);
    }
    return bounds;
}

void mesh_index_patches(const struct mesh_surface *surface, box_array *tree)
{
    for (uint32_t i = 0; i < surface->patches.count; i++) {
        struct bounds bounds = mesh_patch_bounds(surface, &surface->patches.items[i]);
        ARRAY_PUSH(*tree, (struct box_entry){.bounds = bounds, .item = i});
    }
    box_tree_build(tree->items, tree->count);
}

struct relief mesh_relief(const struct world_mesh *mesh, const struct mesh_surface *surface,
                          const struct mesh_patch *patch)
{
    struct relief relief = {.mesh = mesh, .y = patch->y};
    if (patch->facet_count > 0) {
        relief.facets =
            (struct box_run){&surface->facets.items[patch->first_facet], patch->facet_count};
    }
    return relief;
}

// Finds the triangle's height at a point. Returns false if the point is outside it in X-Z.
static bool triangle_height(const struct mesh_triangle *triangle, struct point2 point, int32_t *y)
{
    const struct point3 *corners = triangle->corners;
    int64_t weights[3];
    for (int i = 0; i < 3; i++) {
        weights[i] = turn(xz_of(corners[(i + 1) % 3]), xz_of(corners[(i + 2) % 3]), point);
        if (weights[i] < 0) {
            return false;
        }
    }
    int128 rise = (int128)weights[1] * (corners[1].y - corners[0].y) +
                  (int128)weights[2] * (corners[2].y - corners[0].y);
    *y = corners[0].y;
    if (rise != 0) {
        *y += (int32_t)fixed_divide(rise, weights[0] + weights[1] + weights[2]);
    }
    return true;
}

// Returns the point of the triangle that is nearest in the X-Z plane.
static struct point3 triangle_nearest(const struct mesh_triangle *triangle, struct point2 point)
{
    struct point3 best = at_height(point, 0);
    if (triangle_height(triangle, point, &best.y)) {
        return best;
    }
    for (int i = 0; i < 3; i++) {
        struct point3 from = triangle->corners[i];
        struct point3 to = triangle->corners[(i + 1) % 3];
        struct point2 heading = point2_sub(xz_of(to), xz_of(from));
        int64_t whole = dot(heading, heading);
        int64_t along = clamp_i64(dot(heading, point2_sub(point, xz_of(from))), 0, whole);
        struct point3 foot = point3_between(from, to, along, whole);
        if (i == 0 || distance_squared(xz_of(foot), point) < distance_squared(xz_of(best), point)) {
            best = foot;
        }
    }
    return best;
}

static struct point2 clamp_into(struct bounds bounds, struct point2 point)
{
    return bounds_of(bounds_of(bounds.min, point).max, bounds.max).min;
}

// Searches ever larger squares. The relief must have a facet, or the search would never end.
static int32_t nearest_facet_height(const struct relief *relief, struct point2 point)
{
    assert(relief->facets.count > 0);
    int64_t best_squared = INT64_MAX;
    int32_t y = relief->y;
    for (int32_t reach_mm = relief->mesh->cell_mm; best_squared == INT64_MAX; reach_mm *= 2) {
        struct box_search search;
        box_search_begin(&search, relief->facets, bounds_around(point, reach_mm));
        for (const struct box_entry *facet; (facet = box_search_next(&search));) {
            struct point3 foot = triangle_nearest(&relief->mesh->triangles.items[facet->item],
                                                  clamp_into(facet->bounds, point));
            int64_t squared = distance_squared(xz_of(foot), point);
            if (squared < best_squared || (squared == best_squared && foot.y > y)) {
                best_squared = squared;
                y = foot.y;
            }
        }
    }
    return y;
}

uint32_t relief_triangle(const struct relief *relief, struct point2 point, int32_t *y)
{
    uint32_t highest = MESH_WALL;
    struct box_search search;
    box_search_begin(&search, relief->facets, (struct bounds){point, point});
    for (const struct box_entry *facet; (facet = box_search_next(&search));) {
        int32_t here = 0;
        if (triangle_height(&relief->mesh->triangles.items[facet->item], point, &here) &&
            (highest == MESH_WALL || here > *y)) {
            highest = facet->item;
            *y = here;
        }
    }
    return highest;
}

int32_t relief_height(const struct relief *relief, struct point2 point)
{
    int32_t y = relief->y;
    bool is_found = relief->facets.count == 0 || relief_triangle(relief, point, &y) != MESH_WALL;
    return is_found ? y : nearest_facet_height(relief, point);
}

static struct point2 patch_nearest(const struct mesh_surface *surface,
                                   const struct mesh_patch *patch, struct point2 point)
{
    struct point2 best = point;
    int64_t best_squared = INT64_MAX;
    for (uint32_t side = patch->first_side; side < patch->first_side + patch->side_count; side++) {
        struct point2 from = surface->sides.items[side].from;
        struct point2 to = mesh_side_end(surface, side);
        if (turn(from, to, point) >= 0) {
            continue;
        }
        struct point2 foot = segment_nearest(from, to, point);
        if (distance_squared(foot, point) < best_squared) {
            best_squared = distance_squared(foot, point);
            best = foot;
        }
    }
    return best;
}

// Returns true if a point on one of the level's triangles is on a walkable floor or in its fringe.
static bool is_floor(const struct world_mesh *mesh, struct point3 point)
{
    const struct mesh_surface *surface = mesh->surfaces.items;
    int64_t fringe_mm = mesh_fringe_mm(mesh);
    struct box_search search;
    box_search_begin(&search, box_tree_of(&mesh->patch_tree),
                     bounds_around(xz_of(point), (int32_t)fringe_mm));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct mesh_patch *patch = &surface->patches.items[entry->item];
        struct point2 foot = patch_nearest(surface, patch, xz_of(point));
        int64_t run_mm = fixed_sqrt(distance_squared(foot, xz_of(point)));
        struct relief relief = mesh_relief(mesh, surface, patch);
        if (run_mm <= fringe_mm && llabs((int64_t)relief_height(&relief, foot) - point.y) <=
                                       min_i64(run_mm, mesh->climb_mm) + mesh->cell_height_mm) {
            return true;
        }
    }
    return false;
}

bool mesh_floor_near(const struct world_mesh *mesh, struct point3 point, int32_t *y)
{
    struct point2 xz = xz_of(point);
    int64_t best_gap = INT64_MAX;
    struct box_search search;
    box_search_begin(&search, box_tree_of(&mesh->triangle_tree), (struct bounds){xz, xz});
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        int32_t here = 0;
        if (!triangle_height(&mesh->triangles.items[entry->item], xz, &here)) {
            continue;
        }
        int64_t gap = llabs((int64_t)here - point.y);
        if ((gap < best_gap || (gap == best_gap && here < *y)) &&
            (gap <= mesh->climb_mm || is_floor(mesh, at_height(xz, here)))) {
            best_gap = gap;
            *y = here;
        }
    }
    return best_gap < INT64_MAX;
}
