#include "nav/floors/floors.h"

#include "nav/floors/bands.h"
#include "nav/floors/complexity.h"
#include "nav/floors/cost_lines.h"
#include "nav/floors/mesh_floor.h"
#include "regions/trace.h"
#include "regions/triangulate.h"
#include "world/topmost.h"

#include <assert.h>

struct floor_piece {
    const struct world_ground *ground;
    struct bounds bounds;
};

struct floor_builder {
    const struct world *world;
    int32_t radius_mm;
    struct overlay overlay;
    struct cost_field costs;
    struct floor_triangles *triangles;
    struct error *error;
    // This tree holds the static objects by the heights of the floors that they may reach, along X.
    box_array heights;
    // These are the indices of the objects that were found last, in the world's order.
    index_array found;
};

static void index_heights(struct floor_builder *builder)
{
    const struct world *world = builder->world;
    for (uint32_t i = 0; i < world->objects.count; i++) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
        if (!world->objects.items[i].dynamic && obstacle.shape) {
            struct bounds span = {{obstacle.at.y - world->height_mm, 0},
                                  {obstacle.at.y + obstacle.shape->size_mm.y, 0}};
            ARRAY_PUSH(builder->heights, (struct box_entry){span, .item = i});
        }
    }
    box_tree_build(builder->heights.items, builder->heights.count);
}

// Finds the static objects that may reach a floor's part within `bounds`.
static void find_objects(struct floor_builder *builder, int32_t y, struct bounds bounds)
{
    const struct world *world = builder->world;
    struct box_search search;
    builder->found.count = 0;
    box_search_begin(&search, box_tree_of(&builder->heights), (struct bounds){{y, 0}, {y, 0}});
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[entry->item]);
        if (obstacle_blocks_height(&obstacle, y, world->height_mm) &&
            bounds_meet(bounds, obstacle_bounds(&obstacle, builder->radius_mm + OUTLINE_SKIN_MM))) {
            ARRAY_PUSH(builder->found, entry->item);
        }
    }
    index_array_sort(&builder->found);
}

static void add_objects(struct floor_builder *builder, int32_t y, struct bounds bounds,
                        area_array *cuts)
{
    const struct world *world = builder->world;
    int32_t margin_mm = builder->radius_mm + OUTLINE_SKIN_MM;
    struct outline outline = {0};
    find_objects(builder, y, bounds);
    for (size_t i = 0; i < builder->found.count; i++) {
        struct obstacle obstacle =
            world_obstacle(world, &world->objects.items[builder->found.items[i]]);
        outline_build(&outline, &obstacle, margin_mm);
        for (size_t j = 0; j < outline.pieces.count; j++) {
            struct outline_piece piece = outline.pieces.items[j];
            const struct point2 *points = outline.points.items + piece.first;
            if (piece.count >= 3) {
                ARRAY_PUSH(*cuts, overlay_polygon(&builder->overlay, points, piece.count));
            }
        }
    }
    outline_finish(&outline);
}

// Takes `cuts` and the static objects out of the region, and triangulates what is left.
static bool finish_region(struct floor_builder *builder, struct region *region, int32_t y,
                          struct bounds bounds, area_array *cuts)
{
    struct overlay *overlay = &builder->overlay;
    add_objects(builder, y, bounds, cuts);
    if (cuts->count > 0) {
        GEOSGeometry *rest = overlay_subtract(overlay, overlay_region(overlay, region), cuts);
        if (!overlay_snap(overlay, rest, region, builder->error)) {
            return false;
        }
    }
    point2_array cost_lines = {0};
    cost_lines_on_floor(&builder->costs, y, bounds, &cost_lines);
    bool is_divided = overlay_divide(overlay, &cost_lines, region, builder->error);
    ARRAY_FREE(cost_lines);
    return is_divided && triangulate_region(region, y, builder->triangles, builder->error);
}

static bool add_lone_grid(struct floor_builder *builder, const struct floor_piece *piece)
{
    struct region region = {0};
    area_array cuts = {0};
    trace_grid(&piece->ground->grid, builder->radius_mm, &region);
    bool ok = finish_region(builder, &region, piece->ground->y, piece->bounds, &cuts);
    region_finish(&region);
    return ok;
}

// The union is rounded before it is shrunk. That closes the crack, which would otherwise become a
// wall, where one piece's corner was rounded off another's oblique edge.
static bool add_united(struct floor_builder *builder, area_array *areas, int32_t y,
                       struct bounds bounds)
{
    struct overlay *overlay = &builder->overlay;
    struct region region = {0};
    area_array cuts = {0};
    bool ok = overlay_snap(overlay, overlay_unite(overlay, areas), &region, builder->error);
    if (ok && builder->radius_mm > 0) {
        bands_add(overlay, &region, builder->radius_mm, &cuts);
    }
    ok = ok && finish_region(builder, &region, y, bounds, &cuts);
    region_finish(&region);
    return ok;
}

static bool is_lone_grid(const struct floor_piece *pieces, size_t count, size_t index)
{
    bool lone = pieces[index].ground->kind == GROUND_GRID;
    for (size_t i = 0; i < count && lone; i++) {
        lone = i == index || !bounds_meet(pieces[i].bounds, pieces[index].bounds);
    }
    return lone;
}

static bool add_floor(struct floor_builder *builder, const struct floor_piece *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_lone_grid(pieces, count, i) && !add_lone_grid(builder, &pieces[i])) {
            return false;
        }
    }
    area_array areas = {0};
    struct bounds bounds = pieces->bounds;
    for (size_t i = 0; i < count; i++) {
        if (!is_lone_grid(pieces, count, i)) {
            ARRAY_PUSH(areas, overlay_ground(&builder->overlay, pieces[i].ground));
            bounds = bounds_include(bounds, pieces[i].bounds.min);
            bounds = bounds_include(bounds, pieces[i].bounds.max);
        }
    }
    return areas.count == 0 || add_united(builder, &areas, pieces->ground->y, bounds);
}

// Orders pieces by height, and then as the world lists them.
static int compare_pieces(const void *left, const void *right)
{
    const struct world_ground *a = ((const struct floor_piece *)left)->ground;
    const struct world_ground *b = ((const struct floor_piece *)right)->ground;
    return sign_of(a->y != b->y ? (int64_t)a->y - b->y : a - b);
}

// The pieces from `first` up to the result are at one height.
static size_t end_of_floor(const struct floor_piece *pieces, size_t count, size_t first)
{
    size_t end = first;
    while (end < count && pieces[end].ground->y == pieces[first].ground->y) {
        end++;
    }
    return end;
}

static void count_areas(const struct floor_builder *builder, struct complexity *complexity,
                        struct bounds bounds, int32_t low_y, int32_t high_y)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&builder->costs.area_tree), bounds);
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct world_area *area = &builder->world->areas.items[entry->item];
        if (area->low_y <= high_y && area->high_y >= low_y) {
            complexity_add_area(complexity, area);
        }
    }
}

static bool count_floor(struct floor_builder *builder, struct complexity *complexity,
                        const struct floor_piece *pieces, size_t count)
{
    const struct world *world = builder->world;
    struct bounds bounds = pieces->bounds;
    for (size_t i = 0; i < count; i++) {
        complexity_add_ground(complexity, pieces[i].ground);
        bounds = bounds_union(bounds, pieces[i].bounds);
    }
    count_areas(builder, complexity, bounds, pieces->ground->y, pieces->ground->y);
    find_objects(builder, pieces->ground->y, bounds);
    for (size_t i = 0; i < builder->found.count; i++) {
        struct obstacle obstacle =
            world_obstacle(world, &world->objects.items[builder->found.items[i]]);
        complexity_add_obstacle(complexity, &obstacle);
    }
    return complexity_end_floor(complexity, builder->error);
}

// All the floors of the mesh ground count as one.
static bool count_mesh_ground(struct floor_builder *builder, struct complexity *complexity)
{
    const struct world *world = builder->world;
    const box_array *sheets = &world->mesh_ground->sheet_tree;
    struct bounds bounds =
        sheets->count > 0 ? sheets->items[sheets->count / 2].subtree : BOUNDS_EMPTY;
    complexity->corners += (int64_t)world->mesh_ground->walls.count;
    if (sheets->count > 0) {
        count_areas(builder, complexity, bounds, INT32_MIN, INT32_MAX);
    }
    for (size_t i = 0; i < builder->heights.count; i++) {
        struct obstacle obstacle =
            world_obstacle(world, &world->objects.items[builder->heights.items[i].item]);
        if (bounds_meet(bounds, obstacle_bounds(&obstacle, builder->radius_mm))) {
            complexity_add_obstacle(complexity, &obstacle);
        }
    }
    return complexity_end_floor(complexity, builder->error);
}

static bool check_complexity(struct floor_builder *builder, const struct floor_piece *pieces,
                             size_t count)
{
    const struct world *world = builder->world;
    struct complexity complexity = {0};
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        end = end_of_floor(pieces, count, first);
        ok = count_floor(builder, &complexity, pieces + first, end - first);
    }
    ok = ok && (!world->mesh_ground || count_mesh_ground(builder, &complexity));
    complexity_finish(&complexity);
    return ok;
}

bool floors_triangulate(const struct world *world, int32_t radius_mm, const struct workers *workers,
                        struct floor_triangles *triangles, struct error *error)
{
    size_t count = 0;
    struct floor_piece *pieces = memory_alloc(world->ground.count, sizeof *pieces);
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_ground *ground = &world->ground.items[i];
        assert(ground->kind != GROUND_MESH || ground->is_joined);
        if (!ground->is_joined) {
            pieces[count++] = (struct floor_piece){ground, world_ground_bounds(ground)};
        }
    }
    qsort(pieces, count, sizeof *pieces, compare_pieces);

    *triangles = (struct floor_triangles){0};
    struct floor_builder builder = {
        .world = world, .radius_mm = radius_mm, .triangles = triangles, .error = error};
    overlay_init(&builder.overlay);
    cost_field_init(&builder.costs, world);
    index_heights(&builder);
    bool ok = check_complexity(&builder, pieces, count);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        int32_t y = pieces[first].ground->y;
        end = end_of_floor(pieces, count, first);
        if (!add_floor(&builder, pieces + first, end - first)) {
            ok = error_prefix(error, "the floor at y = %.10g", y / 1e3);
            floor_triangles_finish(triangles);
        }
    }
    if (ok && world->mesh_ground &&
        !mesh_floor_add(&builder.costs, radius_mm, workers, triangles, error)) {
        ok = error_prefix(error, "mesh ground");
        floor_triangles_finish(triangles);
    }
    overlay_finish(&builder.overlay);
    cost_field_finish(&builder.costs);
    ARRAY_FREE(builder.heights);
    ARRAY_FREE(builder.found);
    free(pieces);
    return ok;
}
