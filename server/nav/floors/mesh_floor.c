#include "nav/floors/mesh_floor.h"

#include "baking/cache.h"
#include "nav/floors/cell_reliefs.h"
#include "nav/floors/cost_lines.h"
#include "nav/floors/sheet_bands.h"
#include "nav/floors/sheet_joins.h"
#include "nav/floors/sheet_objects.h"
#include "nav/floors/sheet_outline.h"
#include "world/disjoint_sets.h"

enum {
    // Progress is reported after each round of this many sheets.
    SHEETS_PER_ROUND = 2048
};

struct outline_worker {
    struct overlay overlay;
    bool has_failed;
    struct error error;
};

struct outlining {
    const struct mesh_ground *ground;
    // These have an item for each sheet.
    struct convex_list *cuts;
    const point2_array *cost_lines;
    struct region *regions;
    size_t first_sheet;
    struct outline_worker *workers;
};

static void outline_sheet(void *context, size_t worker_index, size_t index)
{
    struct outlining *outlining = context;
    struct outline_worker *worker = &outlining->workers[worker_index];
    size_t sheet = outlining->first_sheet + index;
    worker->has_failed =
        worker->has_failed ||
        !sheet_outline_find(&worker->overlay, outlining->ground,
                            &outlining->ground->sheets.items[sheet], &outlining->cuts[sheet],
                            &outlining->regions[sheet], &worker->error) ||
        !overlay_divide(&worker->overlay, &outlining->cost_lines[sheet], &outlining->regions[sheet],
                        &worker->error);
    convex_list_finish(&outlining->cuts[sheet]);
}

static bool outline_sheets(struct outlining *outlining, const struct workers *workers,
                           struct error *error)
{
    size_t count = outlining->ground->sheets.count;
    outlining->workers = memory_alloc(workers->count, sizeof *outlining->workers);
    for (size_t i = 0; i < workers->count; i++) {
        overlay_init(&outlining->workers[i].overlay);
    }
    for (; outlining->first_sheet < count; outlining->first_sheet += SHEETS_PER_ROUND) {
        size_t left = count - outlining->first_sheet;
        workers_report(workers, "keeping off walls", outlining->first_sheet, count);
        workers_run(workers, left < SHEETS_PER_ROUND ? left : SHEETS_PER_ROUND, outline_sheet,
                    outlining);
    }
    bool ok = true;
    for (size_t i = 0; i < workers->count; i++) {
        if (outlining->workers[i].has_failed) {
            ok = error_set(error, "%s", outlining->workers[i].error.text);
        }
        overlay_finish(&outlining->workers[i].overlay);
    }
    free(outlining->workers);
    return ok;
}

// A ready-made navmesh keeps even its smallest islands.
static void drop_small_islands(const struct mesh_ground *ground, struct sheet_triangles *triangles)
{
    const struct point3 *vertices = triangles->floor.vertices.items;
    uint32_t *corners = triangles->floor.corners.items;
    uint32_t *parents = sets_create(triangles->floor.vertices.count);
    int64_t *twice_areas = memory_alloc(triangles->floor.vertices.count + 1, sizeof *twice_areas);
    for (size_t i = 0; i < triangles->floor.corners.count; i++) {
        sets_unite(parents, corners[i], corners[i - i % 3]);
    }
    for (size_t i = 0; i < triangles->floor.corners.count; i += 3) {
        int64_t *sum = &twice_areas[sets_find(parents, corners[i])];
        *sum = min_i64(2 * (int64_t)MESH_LEAST_ISLAND_MM2,
                       *sum + turn(xz_of(vertices[corners[i]]), xz_of(vertices[corners[i + 1]]),
                                   xz_of(vertices[corners[i + 2]])));
    }
    size_t kept = 0;
    for (size_t i = 0; i < triangles->sheets.count; i++) {
        uint32_t sheet = triangles->sheets.items[i];
        if (ground->sheets.items[sheet].is_navmesh ||
            twice_areas[sets_find(parents, corners[3 * i])] == 2 * (int64_t)MESH_LEAST_ISLAND_MM2) {
            memmove(&corners[3 * kept], &corners[3 * i], 3 * sizeof *corners);
            triangles->sheets.items[kept++] = sheet;
        }
    }
    triangles->sheets.count = kept;
    triangles->floor.corners.count = 3 * kept;
    free(parents);
    free(twice_areas);
}

// `cuts` holds those of the static objects, and is consumed.
static bool make_triangles(const struct mesh_ground *ground, int32_t radius_mm,
                           struct convex_list *cuts, const point2_array *cost_lines,
                           const struct workers *workers, struct sheet_triangles *triangles,
                           struct error *error)
{
    struct outlining outlining = {
        ground, cuts, cost_lines,
        .regions = memory_alloc(ground->sheets.count + 1, sizeof *outlining.regions)};
    sheet_bands_add(ground, radius_mm, cuts);
    bool ok = outline_sheets(&outlining, workers, error) &&
              sheets_join(ground, outlining.regions, triangles, error);
    if (ok) {
        drop_small_islands(ground, triangles);
        cell_reliefs_find(ground, triangles);
    }
    for (size_t i = 0; i < ground->sheets.count; i++) {
        region_finish(&outlining.regions[i]);
    }
    free(outlining.regions);
    return ok;
}

static struct cache_key key_of(const struct mesh_ground *ground, int32_t radius_mm,
                               const struct convex_list *object_cuts,
                               const point2_array *cost_lines)
{
    struct cache_key key = cache_key_for("mesh floor 4");
    cache_key_add(&key, ground->hash, sizeof ground->hash);
    cache_key_add(&key, &radius_mm, sizeof radius_mm);
    for (size_t i = 0; i < ground->sheets.count; i++) {
        CACHE_KEY_ADD_ARRAY(&key, object_cuts[i].points);
        CACHE_KEY_ADD_ARRAY(&key, object_cuts[i].ends);
        CACHE_KEY_ADD_ARRAY(&key, cost_lines[i]);
    }
    return key;
}

static void code_triangles(struct cache_stream *stream, void *subject)
{
    struct sheet_triangles *triangles = subject;
    CACHE_ARRAY(stream, triangles->floor.vertices);
    CACHE_ARRAY(stream, triangles->floor.corners);
    CACHE_ARRAY(stream, triangles->floor.facets);
    CACHE_ARRAY(stream, triangles->sheets);
    CACHE_ARRAY(stream, triangles->reliefs);
}

static void sheet_triangles_finish(struct sheet_triangles *triangles)
{
    floor_triangles_finish(&triangles->floor);
    ARRAY_FREE(triangles->sheets);
    ARRAY_FREE(triangles->reliefs);
}

static void append(struct floor_triangles *all, const struct mesh_ground *ground,
                   struct sheet_triangles *added)
{
    for (size_t i = 0; i < all->corners.count; i += 3) {
        ARRAY_PUSH(all->reliefs,
                   (struct relief){.y = all->vertices.items[all->corners.items[i]].y});
    }
    for (size_t i = 0; i < added->floor.corners.count; i++) {
        ARRAY_PUSH(all->corners, (uint32_t)all->vertices.count + added->floor.corners.items[i]);
    }
    ARRAY_APPEND(all->vertices, added->floor.vertices.items, added->floor.vertices.count);
    for (size_t i = 0; i < added->sheets.count; i++) {
        ARRAY_PUSH(all->reliefs, cell_relief(ground, added, i));
    }
    all->facets = added->floor.facets;
    added->floor.facets = (box_array){0};
}

bool mesh_floor_add(const struct cost_field *costs, int32_t radius_mm,
                    const struct workers *workers, struct floor_triangles *triangles,
                    struct error *error)
{
    const struct world *world = costs->world;
    const struct mesh_ground *ground = world->mesh_ground;
    const char *directory = workers->options->cache_directory;
    struct convex_list *cuts = memory_alloc(ground->sheets.count + 1, sizeof *cuts);
    sheet_objects_add(world, radius_mm + OUTLINE_SKIN_MM, cuts);
    point2_array *cost_lines = memory_alloc(ground->sheets.count + 1, sizeof *cost_lines);
    for (size_t i = 0; i < ground->sheets.count; i++) {
        cost_lines_on_sheet(costs, &ground->sheets.items[i], &cost_lines[i]);
    }
    struct cache_key key = key_of(ground, radius_mm, cuts, cost_lines);
    struct sheet_triangles made = {0};
    bool ok = cache_load(directory, key, code_triangles, &made);
    if (!ok) {
        sheet_triangles_finish(&made);
        ok = make_triangles(ground, radius_mm, cuts, cost_lines, workers, &made, error);
        cache_save(ok ? directory : NULL, key, code_triangles, &made);
    }
    if (ok) {
        append(triangles, ground, &made);
    }
    for (size_t i = 0; i < ground->sheets.count; i++) {
        convex_list_finish(&cuts[i]);
        ARRAY_FREE(cost_lines[i]);
    }
    free(cost_lines);
    free(cuts);
    sheet_triangles_finish(&made);
    return ok;
}
