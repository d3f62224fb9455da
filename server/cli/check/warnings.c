#include "cli/check/warnings.h"

#include "cli/check/footing.h"
#include "nav/survey/floor_choice.h"
#include "shared/cli/output.h"
#include "shared/cli/units.h"
#include "world/topmost.h"

enum {
    // A spawn may lie this far above or below the ground.
    SPAWN_HEIGHT_MM = 2000,
    // An island is small if it has less area than this, and than this fraction of the largest.
    SMALL_ISLAND_MM2 = 25 * 1000 * 1000,
    SMALL_ISLAND_FRACTION = 10,
    LISTED_SPAWN_LIMIT = 10,
    LISTED_OBJECT_LIMIT = 10,
    LISTED_AREA_LIMIT = 10,
    LISTED_GRAPH_LIMIT = 20,
};

// A height that was written out shows that a roof or a small island is meant. `kinds` is NULL in a
// world with no mesh.
static bool find_spawn_fault(const struct reach_report *report, const enum island_kind *kinds,
                             size_t index, struct error *text)
{
    const struct island_survey *survey = &report->survey;
    const struct world *world = survey->world;
    const struct spawn_place *place = &report->places.items[index];
    int32_t rise_mm = world->spawns.items[index].y - place->at.y;
    enum island_kind kind = kinds && place->area_mm2 > 0 ? kinds[place->island] : ISLAND_FLOOR;
    bool is_guess = index < world->spawn_lacks_height.count &&
                    world->spawn_lacks_height.items[index] && place->area_mm2 > 0;
    if (!place->is_found) {
        error_set(text, "is over %d m from walkable ground", NAV_START_RANGE_MM / 1000);
    } else if (kind == ISLAND_IN_SOLID) {
        error_set(text, "is sealed inside a solid");
    } else if (abs(rise_mm) > SPAWN_HEIGHT_MM) {
        error_set(text, "is %.15g m %s the ground at %s", milli_to_number(abs(rise_mm)),
                  rise_mm > 0 ? "above" : "below", point_text(place->at).text);
    } else if (is_guess && place->area_mm2 < SMALL_ISLAND_MM2 &&
               2 * place->area_mm2 * SMALL_ISLAND_FRACTION <
                   survey->islands.items[survey->by_area.items[0]].twice_area_mm2) {
        error_set(text, "is cut off on %.1f m2 of ground; move it, or write [x, y, z]",
                  (double)place->area_mm2 / 1e6);
    } else if (is_guess && kind == ISLAND_ROOF) {
        error_set(text, "is on a roof, since [x, z] means the highest ground; write [x, y, z]");
    } else {
        return false;
    }
    return true;
}

void warn_of_spawns(const char *path, const struct reach_report *report)
{
    const struct world *world = report->survey.world;
    bool has_kinds = world->mesh_ground && report->survey.cell_count > 0 && !report->is_chosen;
    enum island_kind *kinds = has_kinds ? floor_classify(&report->survey) : NULL;
    size_t count = 0;
    for (size_t i = 0; i < report->places.count; i++) {
        struct error text;
        if (find_spawn_fault(report, kinds, i, &text) && count++ < LISTED_SPAWN_LIMIT) {
            output_warn(CHECK_COMMAND, "%s: the spawn at %s %s", path,
                        point_text(world->spawns.items[i]).text, text.text);
        }
    }
    if (count > LISTED_SPAWN_LIMIT) {
        output_warn(CHECK_COMMAND, "%s: and %zu more about spawns", path,
                    count - LISTED_SPAWN_LIMIT);
    }
    free(kinds);
}

void warn_of_objects(const char *path, struct nav *nav, const struct island_survey *survey)
{
    footing_faults faults = footing_find_faults(nav, survey);
    for (size_t i = 0; i < faults.count && i < LISTED_OBJECT_LIMIT; i++) {
        const struct world_object *object = faults.items[i].object;
        int32_t rise_mm = faults.items[i].rise_mm;
        output_warn(
            CHECK_COMMAND,
            "%s: the object \"%s\" at %s %s %.15g m %s the ground, which is at height %.15g", path,
            object->id, point_text(object->at).text, rise_mm > 0 ? "floats" : "is buried",
            milli_to_number(abs(rise_mm)), rise_mm > 0 ? "above" : "below",
            milli_to_number(object->at.y - rise_mm));
    }
    if (faults.count > LISTED_OBJECT_LIMIT) {
        output_warn(CHECK_COMMAND, "%s: and %zu more about objects", path,
                    faults.count - LISTED_OBJECT_LIMIT);
    }
    ARRAY_FREE(faults);
}

// The heights of the ground that has been found within an area's bounds.
struct area_search {
    const struct world_area *area;
    struct bounds bounds;
    int64_t low_y;
    int64_t high_y;
};

// Returns true if the ground lies within the area's heights.
static bool note_ground(struct area_search *search, int64_t low_y, int64_t high_y)
{
    search->low_y = min_i64(search->low_y, low_y);
    search->high_y = max_i64(search->high_y, high_y);
    return low_y <= search->area->high_y && high_y >= search->area->low_y;
}

static bool meets_flat_ground(struct area_search *search, const struct ground_index *index)
{
    struct box_search pieces;
    box_search_begin(&pieces, box_tree_of(&index->pieces), search->bounds);
    for (const struct box_entry *entry; (entry = box_search_next(&pieces));) {
        const struct world_ground *piece = &index->world->ground.items[entry->item];
        if (!piece->mesh && note_ground(search, piece->y, piece->y)) {
            return true;
        }
    }
    return false;
}

static bool meets_mesh_ground(struct area_search *search, const struct mesh_ground *ground)
{
    struct box_search sheets;
    box_search_begin(&sheets, box_tree_of(&ground->sheet_tree), search->bounds);
    for (const struct box_entry *sheet; (sheet = box_search_next(&sheets));) {
        struct box_search facets;
        box_search_begin(&facets, mesh_sheet_facets(ground, &ground->sheets.items[sheet->item]),
                         search->bounds);
        for (const struct box_entry *facet; (facet = box_search_next(&facets));) {
            const struct point3 *at = ground->facets.items[facet->item].corners;
            if (note_ground(search, min_i64(at[0].y, min_i64(at[1].y, at[2].y)),
                            max_i64(at[0].y, max_i64(at[1].y, at[2].y)))) {
                return true;
            }
        }
    }
    return false;
}

// Only bounding boxes are compared, so a warning is never false, but a near miss may get none.
void warn_of_areas(const char *path, const struct world *world)
{
    struct ground_index index;
    ground_index_init(&index, world);
    for (size_t i = 0, count = 0; i < world->areas.count && count < LISTED_AREA_LIMIT; i++) {
        const struct world_area *area = &world->areas.items[i];
        struct area_search search = {area, bounds_of_points(area->ring.items, area->ring.count),
                                     INT64_MAX, INT64_MIN};
        if (meets_flat_ground(&search, &index) ||
            (world->mesh_ground && meets_mesh_ground(&search, world->mesh_ground))) {
            continue;
        }
        struct error cause;
        error_set(&cause, "it lies outside the ground");
        if (search.low_y <= search.high_y) {
            error_set(&cause, "its \"y\" misses the ground there, at heights from %g to %g",
                      (double)search.low_y / 1e3, (double)search.high_y / 1e3);
        }
        output_warn(CHECK_COMMAND, "%s: the area within [%g, %g, %g, %g] covers no ground; %s",
                    path, search.bounds.min.x / 1e3, search.bounds.min.z / 1e3,
                    search.bounds.max.x / 1e3, search.bounds.max.z / 1e3, cause.text);
        count++;
    }
    ground_index_finish(&index);
}

// Finds the graph node that is vertically nearest to a floor, and its height above that floor.
static bool find_nearest_node(const struct world *world, const struct world_object *object,
                              uint32_t *node, int32_t *rise_mm)
{
    bool found = false;
    for (uint32_t i = 0; i < world->models.items[object->model].nodes.count; i++) {
        struct point3 at = world_node(world, object, i);
        int32_t y = 0;
        if (world_floor_near(world, at, &y) && (!found || abs(at.y - y) < abs(*rise_mm))) {
            found = true;
            *node = i;
            *rise_mm = at.y - y;
        }
    }
    return found;
}

static void describe_no_entrance(const struct world *world, const struct world_object *object,
                                 struct error *text)
{
    uint32_t node = 0;
    int32_t rise_mm = 0;
    if (!find_nearest_node(world, object, &node, &rise_mm)) {
        error_set(text, "no node is over the ground; check the object's \"at\" and \"yaw\"");
    } else if (abs(rise_mm) > NAV_ENTRANCE_HEIGHT_MM) {
        error_set(text, "node %u is %.15g m %s the ground; bring it within %.15g m", node,
                  milli_to_number(abs(rise_mm)), rise_mm > 0 ? "above" : "below",
                  milli_to_number(NAV_ENTRANCE_HEIGHT_MM));
    } else {
        error_set(text, "a character cannot stand by node %u; move it onto open ground", node);
    }
    error_prefix(text, "the graph of \"%s\" has no entrance", object->id);
}

static void describe_graph_warning(const struct world *world, const struct nav_warning *warning,
                                   struct error *text)
{
    const struct world_object *object = &world->objects.items[warning->object];
    if (warning->kind == NAV_WARNING_NO_ENTRANCE) {
        describe_no_entrance(world, object, text);
        return;
    }
    error_set(text,
              "edge %u of \"%s\" goes through \"%s\", and so will characters; move one of them, "
              "or make that object dynamic if it should block the edge",
              warning->edge, object->id, world->objects.items[warning->other].id);
}

void warn_of_graphs(const char *path, const struct scene *scene, int32_t radius_mm)
{
    nav_warnings warnings = {0};
    nav_audit(scene->nav, radius_mm, &warnings);
    for (size_t i = 0; i < warnings.count && i < LISTED_GRAPH_LIMIT; i++) {
        struct error text;
        describe_graph_warning(scene->world, &warnings.items[i], &text);
        output_warn(CHECK_COMMAND, "%s: %s", path, text.text);
    }
    if (warnings.count > LISTED_GRAPH_LIMIT) {
        output_warn(CHECK_COMMAND, "%s: and %zu more about graphs", path,
                    warnings.count - LISTED_GRAPH_LIMIT);
    }
    ARRAY_FREE(warnings);
}
