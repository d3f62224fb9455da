#include "ground/import.h"

#include "baking/clock.h"
#include "baking/ground_key.h"
#include "ground/flat_pieces.h"
#include "ground/steps.h"

enum {
    GRID_BYTES_PER_FACET = 48
};

// Real levels take up to about 3,000 units a triangle.
static const int64_t BASE_WORK_LIMIT = 1000 * 1000 * 1000;
static const int64_t TRIANGLE_WORK_LIMIT = 10 * 1000;

static bool goes_on(const struct import *import)
{
    return !effort_is_exhausted(import->effort);
}

static void sort_faces(struct import *import)
{
    workers_report(import->effort->workers, "sorting triangles", 0, 1);
    size_t vertex_count = 0;
    uint32_t *vertices = faces_number_vertices(&import->faces, &vertex_count);
    if (!import->is_navmesh) {
        import->face_tree = faces_index(&import->faces, 0);
        bool *is_loose = demote_crumbs(import, vertices, vertex_count);
        demote_heaps(import, is_loose);
        free(is_loose);
        find_bevels(import);
    }
    import->twins = faces_find_twins(&import->faces, vertices, vertex_count);
    free(vertices);
}

// The fillers are cut by the level, and then by each other.
static void close_cracks(struct import *import)
{
    size_t first_filler = import->faces.count;
    fill_cracks(import);
    if (import->faces.count == first_filler) {
        return;
    }
    struct pieces fillers = {0};
    pieces_add_faces(&fillers, &import->faces, first_filler);
    pieces_cut(import, &fillers, &import->face_tree);
    volume_tree filler_tree = faces_index(&import->faces, first_filler);
    pieces_cut(import, &fillers, &filler_tree);
    ARRAY_FREE(filler_tree);
    pieces_append(&import->pieces, &fillers);
    pieces_finish(&fillers);
    stitch_pieces(import);
}

static void run_steps(struct import *import)
{
    sort_faces(import);
    import->is_covered = memory_alloc(import->faces.count + 1, sizeof *import->is_covered);
    pieces_add_faces(&import->pieces, &import->faces, 0);
    if (!import->is_navmesh) {
        pieces_cut(import, &import->pieces, &import->face_tree);
    }
    stitch_pieces(import);
    if (goes_on(import) && !import->is_navmesh) {
        close_cracks(import);
    }
    if (goes_on(import)) {
        find_islands(import);
        if (!import->has_drops) {
            ARRAY_FREE(import->face_tree);
        }
        make_walls(import);
        if (import->has_drops) {
            find_drops(import);
            ARRAY_FREE(import->face_tree);
        }
        make_facets(import);
        make_sheets(import);
    }
}

static void import_finish(struct import *import)
{
    ARRAY_FREE(import->faces);
    ARRAY_FREE(import->face_tree);
    ARRAY_FREE(import->twins);
    free(import->is_covered);
    pieces_finish(&import->pieces);
    stitching_finish(&import->stitching);
    for (size_t i = 0; i < import->islands.count; i++) {
        ARRAY_FREE(import->islands.items[i].pieces);
    }
    ARRAY_FREE(import->islands);
    ARRAY_FREE(import->piece_islands);
    ARRAY_FREE(import->first_facets);
}

// Meshes join each other, and so do ready-made navmeshes that were made for one radius.
static bool are_imported_together(const struct world_mesh *a, const struct world_mesh *b)
{
    return a && b && a->is_navmesh == b->is_navmesh && a->inset_mm == b->inset_mm;
}

static bool is_first_of_group(const struct world *world, size_t index)
{
    const struct world_ground *pieces = world->ground.items;
    bool is_first = pieces[index].mesh != NULL;
    for (size_t i = 0; i < index && is_first; i++) {
        is_first = !are_imported_together(pieces[i].mesh, pieces[index].mesh);
    }
    return is_first;
}

static bool check_extent(const face_array *faces, struct error *error)
{
    struct volume all = VOLUME_EMPTY;
    for (size_t i = 0; i < faces->count; i++) {
        all = volume_union(all, face_volume(&faces->items[i]));
    }
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent_mm = (int64_t)all.max[axis] - all.min[axis];
        if (extent_mm > MESH_EXTENT_LIMIT_MM) {
            return error_set(
                error,
                "the meshes and the flat pieces that meet them span %.6g m, and the most "
                "is %d m; check each \"scale\" and \"origin\"",
                (double)extent_mm / 1e3, MESH_EXTENT_LIMIT_MM / 1000);
        }
    }
    return true;
}

// A heightmap yields by less than a step, so that the ground on both sides of a road stays joined.
static void let_faces_yield(face_array *faces, size_t first, int32_t tolerance_mm)
{
    for (size_t i = first; i < faces->count; i++) {
        struct face *face = &faces->items[i];
        face->yield_mm = (int32_t)min_i64(tolerance_mm, max_i64(0, face->climb_mm - 4 * SLACK_MM));
    }
}

// Of faces that coincide the first is the ground, so those with a cost of their own come first.
static void add_meshes(struct import *import, const struct world *world,
                       const struct world_mesh *first)
{
    for (int pass = 0; pass < 2; pass++) {
        bool has_costs = import->faces.count > 0;
        for (size_t i = 0; i < world->ground.count; i++) {
            const struct world_mesh *mesh = world->ground.items[i].mesh;
            if (are_imported_together(first, mesh)) {
                size_t first_face = import->faces.count;
                faces_add_mesh(&import->faces, mesh, import->headroom_mm, pass == 0);
                let_faces_yield(&import->faces, first_face, has_costs ? mesh->tolerance_mm : 0);
                import->has_drops |= mesh->drop_mm > 0;
            }
        }
    }
}

static bool import_group(const struct world *world, const struct world_mesh *first,
                         struct effort *effort, struct mesh_ground *ground, struct error *error)
{
    struct import import = {
        .headroom_mm = (int32_t)max_i64(1, world->height_mm - SLACK_MM),
        .default_radius_mm = world->default_radius_mm,
        .radii_mm = world->radii_mm.items,
        .radius_count = world->radii_mm.count,
        .is_navmesh = first->is_navmesh,
        .inset_mm = first->inset_mm,
        .effort = effort,
        .ground = ground,
    };
    add_meshes(&import, world, first);
    for (size_t i = 0; i < import.faces.count; i++) {
        import.climb_mm = (int32_t)max_i64(import.climb_mm, import.faces.items[i].climb_mm);
    }
    ground->climb_mm = (int32_t)max_i64(ground->climb_mm, import.climb_mm);
    bool ok = (import.is_navmesh ||
               flat_pieces_add_faces(world, import.climb_mm, &import.faces, error)) &&
              check_extent(&import.faces, error);
    if (ok) {
        effort->limit += TRIANGLE_WORK_LIMIT * (int64_t)import.faces.count;
        run_steps(&import);
    }
    import_finish(&import);
    struct point3 place = effort->place;
    return ok && (!effort_is_exhausted(effort) ||
                  error_set(error,
                            "too many triangles overlap near [%.1f, %.1f, %.1f]; simplify the mesh "
                            "there, or leave out what no one walks on",
                            place.x / 1e3, place.y / 1e3, place.z / 1e3));
}

static void index_sheet(void *context, size_t worker, size_t index)
{
    (void)worker;
    struct mesh_ground *ground = context;
    const struct mesh_sheet *sheet = &ground->sheets.items[index];
    if (sheet->facet_count > 0) {
        box_tree_build(&ground->sheet_facets.items[sheet->first_facet], sheet->facet_count);
    }
}

static void add_sheet_grid(struct mesh_ground *ground, const struct mesh_sheet *sheet)
{
    struct box_run facets = mesh_sheet_facets(ground, sheet);
    struct grid_triangle *triangles = memory_alloc(facets.count + 1, sizeof *triangles);
    for (size_t i = 0; i < facets.count; i++) {
        uint32_t facet = facets.entries[i].item;
        const struct point3 *corners = ground->facets.items[facet].corners;
        triangles[i] = (struct grid_triangle){
            {xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])}, facet};
    }
    struct bounds bounds =
        facets.count > 0 ? facets.entries[facets.count / 2].subtree : sheet->bounds;
    struct grid_request request = {bounds, triangles, facets.count,
                                   GRID_BYTES_PER_FACET * facets.count};
    ARRAY_PUSH(ground->sheet_grids, triangle_grid_add(&ground->tiles, request));
    free(triangles);
}

static void forget_plain_costs(struct mesh_ground *ground)
{
    for (size_t i = 0; i < ground->facet_costs.count; i++) {
        if (ground->facet_costs.items[i] != COST_PLAIN) {
            return;
        }
    }
    ARRAY_FREE(ground->facet_costs);
}

static bool find_ground(const struct world *world, const struct workers *workers,
                        struct mesh_ground *ground, struct error *error)
{
    struct effort effort = {.workers = workers, .limit = BASE_WORK_LIMIT};
    for (size_t i = 0; i < world->ground.count; i++) {
        if (is_first_of_group(world, i) &&
            !import_group(world, world->ground.items[i].mesh, &effort, ground, error)) {
            return false;
        }
    }
    order_facets(ground);
    forget_plain_costs(ground);
    workers_run(workers, ground->sheets.count, index_sheet, ground);
    for (uint32_t i = 0; i < ground->sheets.count; i++) {
        ARRAY_PUSH(ground->sheet_tree,
                   (struct box_entry){ground->sheets.items[i].bounds, .item = i});
        add_sheet_grid(ground, &ground->sheets.items[i]);
    }
    box_tree_build(ground->sheet_tree.items, ground->sheet_tree.count);
    box_tree_build(ground->fringe_tree.items, ground->fringe_tree.count);
    return true;
}

static struct cache_key key_of(const struct world *world)
{
    struct cache_key key = cache_key_for("mesh ground 7");
    const int32_t settings[] = {world->height_mm, world->default_radius_mm};
    cache_key_add(&key, settings, sizeof settings);
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_ground *piece = &world->ground.items[i];
        if (piece->is_joined) {
            cache_key_add_ground(&key, piece);
        }
        if (piece->mesh && piece->mesh->drop_mm > 0) {
            CACHE_KEY_ADD_ARRAY(&key, world->radii_mm);
        }
    }
    return key;
}

static void code_ground(struct cache_stream *stream, void *subject)
{
    struct mesh_ground *ground = subject;
    CACHE_ARRAY(stream, ground->facets);
    CACHE_ARRAY(stream, ground->walked_facets);
    CACHE_ARRAY(stream, ground->twins);
    CACHE_ARRAY(stream, ground->neighbours);
    CACHE_ARRAY(stream, ground->facet_costs);
    CACHE_ARRAY(stream, ground->walls);
    CACHE_ARRAY(stream, ground->wall_parts);
    CACHE_ARRAY(stream, ground->sheets);
    CACHE_ARRAY(stream, ground->sheet_tree);
    CACHE_ARRAY(stream, ground->sheet_facets);
    CACHE_ARRAY(stream, ground->sheet_grids);
    CACHE_ARRAY(stream, ground->tiles.starts);
    CACHE_ARRAY(stream, ground->tiles.items);
    CACHE_ARRAY(stream, ground->borders);
    CACHE_ARRAY(stream, ground->fringe_tree);
    CACHE_ARRAY(stream, ground->drops);
    CACHE_VALUE(stream, ground->climb_mm);
    CACHE_VALUE(stream, ground->crowded_count);
    CACHE_VALUE(stream, ground->crowded_at);
}

static bool has_mesh(const struct world *world)
{
    for (size_t i = 0; i < world->ground.count; i++) {
        if (world->ground.items[i].mesh) {
            return true;
        }
    }
    return false;
}

bool ground_import(struct world *world, const struct baking_options *options, struct error *error)
{
    static const struct baking_options defaults = {0};
    if (world->mesh_ground || !has_mesh(world)) {
        return true;
    }
    int64_t started_ns = clock_now_ns();
    struct workers workers = workers_for(options ? options : &defaults);
    const char *directory = workers.options->cache_directory;
    flat_pieces_choose(world);
    struct cache_key key = key_of(world);
    struct mesh_ground *ground = memory_alloc(1, sizeof *ground);
    if (!cache_map(directory, key, code_ground, ground, &ground->mapping)) {
        *ground = (struct mesh_ground){0};
        if (!find_ground(world, &workers, ground, error)) {
            mesh_ground_destroy(ground);
            return false;
        }
        cache_share(directory, key, code_ground, ground, &ground->mapping);
    }
    memcpy(ground->hash, key.halves, sizeof ground->hash);
    ground->import_ns = clock_now_ns() - started_ns;
    world->mesh_ground = ground;
    return true;
}
