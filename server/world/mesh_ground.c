#include "world/mesh_ground.h"

#include <assert.h>

enum {
    // A floor's fringe may lie this much above or below its ground, besides one step.
    FRINGE_RISE_MM = 200,
    FIRST_SEARCH_MM = 4,
    // A tile that lists more facets than this is slower than a relief's tree.
    CROWDED_TILE_FACETS = 24,
    SMALL_SHEET_FACET_LIMIT = 256,
};

static void free_arrays(struct mesh_ground *ground)
{
    ARRAY_FREE(ground->facets);
    ARRAY_FREE(ground->walked_facets);
    ARRAY_FREE(ground->twins);
    ARRAY_FREE(ground->neighbours);
    ARRAY_FREE(ground->facet_costs);
    ARRAY_FREE(ground->walls);
    ARRAY_FREE(ground->wall_parts);
    ARRAY_FREE(ground->sheets);
    ARRAY_FREE(ground->sheet_tree);
    ARRAY_FREE(ground->sheet_facets);
    ARRAY_FREE(ground->sheet_grids);
    tile_lists_finish(&ground->tiles);
    ARRAY_FREE(ground->borders);
    ARRAY_FREE(ground->fringe_tree);
    ARRAY_FREE(ground->drops);
}

void mesh_ground_destroy(struct mesh_ground *ground)
{
    if (ground && ground->mapping.bytes) {
        file_mapping_finish(&ground->mapping);
    } else if (ground) {
        free_arrays(ground);
    }
    free(ground);
}

index_array *mesh_list_borders(const struct mesh_ground *ground)
{
    index_array *borders = memory_alloc(ground->sheets.count + 1, sizeof *borders);
    for (uint32_t i = 0; i < ground->borders.count; i++) {
        ARRAY_PUSH(borders[ground->borders.items[i].sheets[0]], i);
        ARRAY_PUSH(borders[ground->borders.items[i].sheets[1]], i);
    }
    return borders;
}

void mesh_free_borders(const struct mesh_ground *ground, index_array *borders)
{
    for (size_t i = 0; i < ground->sheets.count; i++) {
        ARRAY_FREE(borders[i]);
    }
    free(borders);
}

struct relief mesh_relief(const struct mesh_ground *ground, const struct mesh_sheet *sheet)
{
    struct relief relief = {ground, .y = sheet->y,
                            .sheet = (uint32_t)(sheet - ground->sheets.items)};
    if (!sheet->is_level) {
        relief.facets = mesh_sheet_facets(ground, sheet);
    }
    return relief;
}

// Finds the triangle's height at a point. Returns false if the point is outside it in X-Z.
static inline bool triangle_height(const struct mesh_triangle *triangle, struct point2 point,
                                   int32_t *y)
{
    const struct point3 *corners = triangle->corners;
    const struct point2 rays[] = {point2_sub(xz_of(corners[0]), point),
                                  point2_sub(xz_of(corners[1]), point),
                                  point2_sub(xz_of(corners[2]), point)};
    const int64_t weights[] = {cross(rays[1], rays[2]), cross(rays[2], rays[0]),
                               cross(rays[0], rays[1])};
    if ((weights[0] | weights[1] | weights[2]) < 0) {
        return false;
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

// Searches ever larger squares. The relief must have a facet, or the search would never end.
static int32_t nearest_facet_height(const struct relief *relief, struct point2 point)
{
    assert(relief->facets.count > 0);
    int64_t best_squared = INT64_MAX;
    int32_t y = relief->y;
    for (int64_t reach_mm = FIRST_SEARCH_MM;; reach_mm *= 4) {
        struct box_search search;
        box_search_begin(&search, relief->facets, bounds_within(point, reach_mm));
        for (const struct box_entry *facet; (facet = box_search_next(&search));) {
            struct point3 foot =
                triangle_nearest(&relief->ground->facets.items[facet->item], point);
            int64_t squared = distance_squared(xz_of(foot), point);
            if (squared < best_squared || (squared == best_squared && foot.y > y)) {
                best_squared = squared;
                y = foot.y;
            }
        }
        if (best_squared < INT64_MAX && fixed_sqrt(best_squared) <= reach_mm) {
            return y;
        }
    }
}

// The highest of the facets that have been offered, and its height.
struct highest_facet {
    uint32_t facet;
    int32_t y;
};

static inline void offer_facet(const struct mesh_ground *ground, uint32_t facet,
                               struct point2 point, struct highest_facet *highest)
{
    int32_t y = 0;
    if (triangle_height(&ground->facets.items[facet], point, &y) &&
        (highest->facet == MESH_NONE || y > highest->y)) {
        *highest = (struct highest_facet){facet, y};
    }
}

static struct highest_facet search_tree(const struct relief *relief, struct point2 point)
{
    struct highest_facet highest = {MESH_NONE, 0};
    struct box_search search;
    box_search_begin(&search, relief->facets, (struct bounds){point, point});
    for (const struct box_entry *facet; (facet = box_search_next(&search));) {
        offer_facet(relief->ground, facet->item, point, &highest);
    }
    return highest;
}

static struct highest_facet search_grid(const struct relief *relief, struct point2 point)
{
    const struct mesh_ground *ground = relief->ground;
    const struct triangle_grid *grid = &ground->sheet_grids.items[relief->sheet];
    const uint32_t *starts = &ground->tiles.starts.items[triangle_grid_tile_at(grid, point)];
    if (starts[1] - starts[0] > CROWDED_TILE_FACETS || !bounds_hold(grid->bounds, point)) {
        return search_tree(relief, point);
    }
    struct highest_facet highest = {MESH_NONE, 0};
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        offer_facet(ground, ground->tiles.items.items[i], point, &highest);
    }
    return highest;
}

uint32_t relief_facet(const struct relief *relief, struct point2 point, int32_t *y)
{
    if (relief->facets.count == 0) {
        return MESH_NONE;
    }
    struct highest_facet highest = search_grid(relief, point);
    *y = highest.facet == MESH_NONE ? *y : highest.y;
    return highest.facet;
}

int32_t relief_height(const struct relief *relief, struct point2 point)
{
    int32_t y = relief->y;
    bool is_found = relief->facets.count == 0 || relief_facet(relief, point, &y) != MESH_NONE;
    return is_found ? y : nearest_facet_height(relief, point);
}

// Does a sheet have ground within `reach_mm` of a point in plan, and within a step of its height? A
// height of POINT_TOPMOST stands for any.
static bool is_near_sheet(const struct mesh_ground *ground, const struct mesh_sheet *sheet,
                          struct point3 point, int32_t reach_mm)
{
    struct box_search search;
    box_search_begin(&search, mesh_sheet_facets(ground, sheet),
                     bounds_around(xz_of(point), reach_mm));
    for (const struct box_entry *facet; (facet = box_search_next(&search));) {
        struct point3 foot = triangle_nearest(&ground->facets.items[facet->item], xz_of(point));
        int64_t run_mm = xz_distance_mm(foot, point);
        if (run_mm <= reach_mm &&
            (point.y == POINT_TOPMOST || llabs((int64_t)foot.y - point.y) <=
                                             min_i64(run_mm, ground->climb_mm) + FRINGE_RISE_MM)) {
            return true;
        }
    }
    return false;
}

bool mesh_sheet_reaches(const struct mesh_ground *ground, const struct mesh_sheet *sheet,
                        struct point2 point, int32_t reach_mm)
{
    return is_near_sheet(ground, sheet, at_height(point, POINT_TOPMOST), reach_mm);
}

// Is a sheet a whole island, and too small to keep any ground once a radius is kept from its walls?
// A square keeps the most for its area.
static bool is_too_small(const struct mesh_ground *ground, uint32_t index, int32_t radius_mm)
{
    const struct mesh_sheet *sheet = &ground->sheets.items[index];
    struct box_run facets = mesh_sheet_facets(ground, sheet);
    int64_t side_mm = 2 * (int64_t)radius_mm + fixed_sqrt(MESH_LEAST_ISLAND_MM2);
    if (sheet->is_navmesh || facets.count > SMALL_SHEET_FACET_LIMIT) {
        return false;
    }
    int64_t twice_area = 0;
    for (size_t i = 0; i < facets.count; i++) {
        const struct point3 *corners = ground->facets.items[facets.entries[i].item].corners;
        twice_area += turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2]));
    }
    bool is_small = twice_area < 2 * side_mm * side_mm;
    for (size_t i = 0; i < ground->borders.count && is_small; i++) {
        const uint32_t *sheets = ground->borders.items[i].sheets;
        is_small = sheets[0] != index && sheets[1] != index;
    }
    return is_small;
}

static bool is_near_floor(const struct mesh_ground *ground, struct point3 point, int32_t reach_mm)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&ground->sheet_tree),
                     bounds_around(xz_of(point), reach_mm));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct mesh_sheet *sheet = &ground->sheets.items[entry->item];
        if (!sheet->is_ledge && is_near_sheet(ground, sheet, point, reach_mm)) {
            return true;
        }
    }
    return false;
}

bool mesh_is_ledge(const struct mesh_ground *ground, struct point3 point, int32_t radius_mm)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&ground->sheet_tree),
                     bounds_around(xz_of(point), FIRST_SEARCH_MM));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct mesh_sheet *sheet = &ground->sheets.items[entry->item];
        if (is_near_sheet(ground, sheet, point, FIRST_SEARCH_MM) &&
            (sheet->is_ledge || is_too_small(ground, entry->item, radius_mm))) {
            return true;
        }
    }
    return false;
}

// The height that is nearest to a wanted one, of those offered so far.
struct nearest_height {
    int64_t gap_mm;
    int32_t y;
};

static bool is_nearer(const struct nearest_height *nearest, int64_t gap_mm, int32_t y)
{
    return gap_mm < nearest->gap_mm || (gap_mm == nearest->gap_mm && y < nearest->y);
}

static void offer_sheets(const struct mesh_ground *ground, struct point3 point,
                         struct nearest_height *floor, struct nearest_height *ledge)
{
    struct point2 xz = xz_of(point);
    struct box_search search;
    box_search_begin(&search, box_tree_of(&ground->sheet_tree), (struct bounds){xz, xz});
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct mesh_sheet *sheet = &ground->sheets.items[entry->item];
        struct relief relief = {ground, mesh_sheet_facets(ground, sheet), sheet->y, entry->item};
        int32_t y = 0;
        if (relief_facet(&relief, xz, &y) == MESH_NONE) {
            continue;
        }
        int64_t gap_mm = llabs((int64_t)y - point.y);
        struct nearest_height *best = sheet->is_ledge && gap_mm > ground->climb_mm ? ledge : floor;
        if (is_nearer(best, gap_mm, y)) {
            *best = (struct nearest_height){gap_mm, y};
        }
    }
}

static void offer_fringes(const struct mesh_ground *ground, struct point3 point,
                          struct nearest_height *floor)
{
    struct point2 xz = xz_of(point);
    struct box_search search;
    box_search_begin(&search, box_tree_of(&ground->fringe_tree), (struct bounds){xz, xz});
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        int32_t y = 0;
        if (!triangle_height(&ground->facets.items[entry->item], xz, &y)) {
            continue;
        }
        int64_t gap_mm = llabs((int64_t)y - point.y);
        if (is_nearer(floor, gap_mm, y) &&
            (gap_mm <= ground->climb_mm ||
             is_near_floor(ground, at_height(xz, y), MESH_FRINGE_MM))) {
            *floor = (struct nearest_height){gap_mm, y};
        }
    }
}

bool mesh_floor_near(const struct mesh_ground *ground, struct point3 point, int32_t *y)
{
    struct nearest_height floor = {.gap_mm = INT64_MAX};
    struct nearest_height ledge = floor;
    offer_sheets(ground, point, &floor, &ledge);
    offer_fringes(ground, point, &floor);
    struct nearest_height best = floor.gap_mm < INT64_MAX ? floor : ledge;
    if (best.gap_mm < INT64_MAX) {
        *y = best.y;
    }
    return best.gap_mm < INT64_MAX;
}
