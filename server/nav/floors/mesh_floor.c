#include "nav/floors/mesh_floor.h"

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

static void sheet_triangles_finish(struct sheet_triangles *triangles)
{
    floor_triangles_finish(&triangles->floor);
    ARRAY_FREE(triangles->sheets);
}

static void append(struct floor_triangles *all, struct floor_triangles *added)
{
    for (size_t i = 0; i < all->corners.count; i += 3) {
        ARRAY_PUSH(all->reliefs, (struct listed_relief){
                                     MESH_NONE, .y = all->vertices.items[all->corners.items[i]].y});
    }
    for (size_t i = 0; i < added->corners.count; i++) {
        ARRAY_PUSH(all->corners, (uint32_t)all->vertices.count + added->corners.items[i]);
    }
    ARRAY_APPEND(all->vertices, added->vertices.items, added->vertices.count);
    ARRAY_APPEND(all->reliefs, added->reliefs.items, added->reliefs.count);
    all->facets = added->facets;
    added->facets = (box_array){0};
}

bool mesh_floor_add(const struct cost_field *costs, int32_t radius_mm,
                    const struct workers *workers, struct floor_triangles *triangles,
                    struct error *error)
{
    const struct world *world = costs->world;
    const struct mesh_ground *ground = world->mesh_ground;
    struct convex_list *cuts = memory_alloc(ground->sheets.count + 1, sizeof *cuts);
    sheet_objects_add(world, radius_mm + OUTLINE_SKIN_MM, cuts);
    point2_array *cost_lines = memory_alloc(ground->sheets.count + 1, sizeof *cost_lines);
    for (size_t i = 0; i < ground->sheets.count; i++) {
        cost_lines_on_sheet(costs, &ground->sheets.items[i], &cost_lines[i]);
    }
    struct sheet_triangles made = {0};
    bool ok = make_triangles(ground, radius_mm, cuts, cost_lines, workers, &made, error);
    if (ok) {
        append(triangles, &made.floor);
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
