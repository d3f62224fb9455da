#include "cli/check/passages.h"

#include "cli/check/crossing.h"
#include "nav/floors/floors.h"
#include "nav/floors/sheet_bands.h"
#include "nav/navmesh/navmesh.h"
#include "world/disjoint_sets.h"

enum {
    // A level with more cells than this is not triangulated a second time.
    CELL_LIMIT = 40 * 1000,
    // The small character is this much narrower than the least gap that is reported.
    CLEARANCE_MM = 40,
};

#define NO_ISLAND UINT32_MAX

// The way through a cell from one open edge to another, round the corner that they share.
struct opening {
    // This edge leaves the corner.
    uint32_t edge;
    // This is the room that the small character's centre has, and `at` is the middle of it.
    int32_t width_mm;
    struct point3 at;
};

typedef ARRAY(struct opening) opening_array;

static bool is_wall(const struct navmesh *navmesh, uint32_t edge)
{
    return navmesh->edges[edge].twin == NO_EDGE;
}

// An open edge and its twin share one number.
static uint32_t portal_of(const struct navmesh *navmesh, uint32_t edge)
{
    return (uint32_t)min_i64(edge, navmesh->edges[edge].twin);
}

static struct point3 origin_of(const struct navmesh *navmesh, uint32_t edge)
{
    return at_height(navmesh->edges[edge].from, navmesh_origin(navmesh, edge)->y);
}

static void narrow_to(struct opening *opening, struct point3 corner, struct point3 wall)
{
    int64_t width_mm = xz_distance_mm(corner, wall);
    if (width_mm < opening->width_mm) {
        opening->width_mm = (int32_t)width_mm;
        opening->at = point3_between(corner, wall, 1, 2);
    }
}

// Looks for the wall that faces a corner, on an edge or beyond it.
static void look_across(const struct navmesh *navmesh, struct opening *opening, uint32_t edge)
{
    struct point3 corner = origin_of(navmesh, opening->edge);
    index_array pending = {0};
    ARRAY_PUSH(pending, edge);
    while (pending.count > 0) {
        edge = pending.items[--pending.count];
        struct wall side = navmesh_wall(navmesh, edge);
        struct point2 foot = segment_nearest(side.from, side.to, xz_of(corner));
        if (point2_equal(foot, side.from) || point2_equal(foot, side.to) ||
            turn(side.from, side.to, xz_of(corner)) <= 0 ||
            xz_distance_mm(corner, at_height(foot, 0)) >= opening->width_mm) {
            continue;
        }
        if (is_wall(navmesh, edge)) {
            narrow_to(opening, corner, at_height(foot, navmesh_height(navmesh, edge / 3, foot)));
        } else {
            ARRAY_PUSH(pending, edge_next(navmesh->edges[edge].twin));
            ARRAY_PUSH(pending, edge_previous(navmesh->edges[edge].twin));
        }
    }
    ARRAY_FREE(pending);
}

// An opening that is wider than `ample_mm` is given that width.
static struct opening measure_opening(const struct navmesh *navmesh, uint32_t edge,
                                      int32_t ample_mm)
{
    struct opening opening = {edge, .width_mm = ample_mm};
    if (navmesh_origin(navmesh, edge)->wall_in == NO_EDGE) {
        return opening;
    }
    for (uint32_t other = edge_next(edge); other != edge; other = edge_next(other)) {
        if (navmesh_origin(navmesh, other)->wall_in != NO_EDGE) {
            narrow_to(&opening, origin_of(navmesh, edge), origin_of(navmesh, other));
        }
    }
    look_across(navmesh, &opening, edge_next(edge));
    return opening;
}

static int compare_openings(const void *left, const void *right)
{
    const struct opening *a = left;
    const struct opening *b = right;
    return sign_of(a->width_mm != b->width_mm ? b->width_mm - a->width_mm
                                              : (int64_t)a->edge - b->edge);
}

// Returns the openings with the widest first.
static opening_array list_openings(const struct navmesh *navmesh, int32_t ample_mm)
{
    opening_array openings = {0};
    for (uint32_t edge = 0; edge < 3 * navmesh->cell_count; edge++) {
        if (!is_wall(navmesh, edge) && !is_wall(navmesh, edge_previous(edge))) {
            ARRAY_PUSH(openings, measure_opening(navmesh, edge, ample_mm));
        }
    }
    if (openings.count > 0) {
        qsort(openings.items, openings.count, sizeof *openings.items, compare_openings);
    }
    return openings;
}

// Returns the longest open edge of the cell that holds a point, or NO_EDGE.
static uint32_t find_portal(const struct navmesh *navmesh, struct box_run cells,
                            struct point3 point)
{
    uint32_t best = NO_EDGE;
    int64_t longest = 0;
    struct box_search search;
    box_search_begin(&search, cells, bounds_of(xz_of(point), xz_of(point)));
    for (const struct box_entry *cell; (cell = box_search_next(&search));) {
        if (!navmesh_cell_holds(navmesh, cell->item, xz_of(point)) ||
            abs(navmesh_height(navmesh, cell->item, xz_of(point)) - point.y) >
                (navmesh->is_flat ? 0 : MESH_TOLERANCE_MM)) {
            continue;
        }
        for (uint32_t edge = 3 * cell->item; edge < 3 * cell->item + 3; edge++) {
            struct wall side = navmesh_wall(navmesh, edge);
            if (!is_wall(navmesh, edge) && distance_squared(side.from, side.to) > longest) {
                longest = distance_squared(side.from, side.to);
                best = portal_of(navmesh, edge);
            }
        }
    }
    return best;
}

// Returns an island or NO_ISLAND for each portal. An island starts from its largest cell.
static uint32_t *seed_islands(const struct island_survey *survey, const struct navmesh *navmesh)
{
    uint32_t *islands = memory_alloc(3 * navmesh->cell_count + 1, sizeof *islands);
    memset(islands, 0xFF, 3 * navmesh->cell_count * sizeof *islands);
    box_array tree = {0};
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
        struct bounds plan = bounds_include(bounds_of(edges[0].from, edges[1].from), edges[2].from);
        ARRAY_PUSH(tree, (struct box_entry){plan, .item = cell});
    }
    box_tree_build(tree.items, tree.count);
    struct nav_cell *largest = memory_alloc(survey->islands.count, sizeof *largest);
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct nav_cell cell = survey_cell(survey, i);
        if (cell_twice_area(&cell) > cell_twice_area(&largest[cell.island])) {
            largest[cell.island] = cell;
        }
    }
    for (size_t rank = survey->by_area.count; rank > 0; rank--) {
        uint32_t island = survey->by_area.items[rank - 1];
        uint32_t portal = find_portal(navmesh, box_tree_of(&tree), cell_middle(&largest[island]));
        if (portal != NO_EDGE && cell_twice_area(&largest[island]) > 0) {
            islands[portal] = island;
        }
    }
    free(largest);
    ARRAY_FREE(tree);
    return islands;
}

// Returns how far a cell's wall lies from the level's own. Shrinking adds a skin to the radius.
static int32_t margin_mm(const struct world *world, int32_t radius_mm)
{
    const struct mesh_ground *ground = world->mesh_ground;
    bool has_sheets = ground && ground->sheets.count > 0;
    return radius_mm +
           (has_sheets ? (int32_t)sheet_allowance_mm(ground->sheets.items) : OUTLINE_SKIN_MM);
}

static near_miss_array spread_islands(const struct island_survey *survey,
                                      const struct navmesh *navmesh, int32_t small_radius_mm)
{
    int32_t margins_mm = 2 * margin_mm(survey->world, small_radius_mm);
    int32_t ample_mm = crossing_passing_gap_mm(survey->radius_mm) - margins_mm;
    opening_array openings = list_openings(navmesh, ample_mm);
    uint32_t *islands = seed_islands(survey, navmesh);
    uint32_t *portal_sets = sets_create(3 * navmesh->cell_count);
    uint32_t *island_sets = sets_create(survey->islands.count);
    near_miss_array gaps = {0};
    for (size_t i = 0; i < openings.count; i++) {
        const struct opening *opening = &openings.items[i];
        uint32_t a = sets_find(portal_sets, portal_of(navmesh, opening->edge));
        uint32_t b = sets_find(portal_sets, portal_of(navmesh, edge_previous(opening->edge)));
        if (islands[a] == NO_ISLAND || islands[b] == NO_ISLAND) {
            sets_unite(portal_sets, a, b);
            islands[a] = islands[b] = (uint32_t)min_i64(islands[a], islands[b]);
        } else if (sets_find(island_sets, islands[a]) != sets_find(island_sets, islands[b])) {
            sets_unite(island_sets, islands[a], islands[b]);
            struct near_miss gap = {NEAR_MISS_GAP, opening->at, opening->width_mm + margins_mm,
                                    survey->radius_mm, .islands = {islands[a], islands[b]}};
            if (opening->width_mm < ample_mm && crossing_rate_gap(&gap)) {
                ARRAY_PUSH(gaps, gap);
            }
        }
    }
    free(island_sets);
    free(portal_sets);
    free(islands);
    ARRAY_FREE(openings);
    return gaps;
}

near_miss_array passages_find(const struct island_survey *survey,
                              const struct baking_options *baking)
{
    struct workers workers = workers_for(baking);
    int32_t small_radius_mm = (crossing_least_gap_mm(survey->radius_mm) - CLEARANCE_MM) / 2;
    struct floor_triangles triangles;
    struct error error;
    if (small_radius_mm <= 0 || survey->cell_count > CELL_LIMIT ||
        !floors_triangulate(survey->world, small_radius_mm, &workers, &triangles, &error)) {
        return (near_miss_array){0};
    }
    struct navmesh navmesh = {0};
    navmesh_init(&navmesh, &triangles, survey->world);
    floor_triangles_finish(&triangles);
    near_miss_array gaps = spread_islands(survey, &navmesh, small_radius_mm);
    navmesh_finish(&navmesh);
    return gaps;
}
