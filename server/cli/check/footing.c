// An object whose middle does not reach a floor is a suspect. A suspect is cleared if its bounding
// box touches any ground, any triangle of a mesh, a wall of a grid, a graph's edge, or an object
// that is clear itself. That covers a sign on a wall, a lamp under a ceiling and a stack of crates.
#include "cli/check/footing.h"

#include "cli/check/spawn_places.h"
#include "world/topmost.h"

enum {
    // Things that are this near count as touching.
    TOUCH_MM = 250,
    // A flat floor has no thickness, so what hangs from it may end this far below.
    CEILING_MM = 500,
    // An object this far from an edge, or from its bypass, may stand on the walkway.
    WALKWAY_MM = 1000,
};

struct volume {
    struct bounds bounds;
    int32_t low_y;
    int32_t high_y;
};

struct suspect {
    struct footing_fault fault;
    // Whatever meets this volume holds the object up.
    struct volume reach;
    bool is_clear;
};

struct footing {
    const struct world *world;
    struct ground_index ground;
    ARRAY(struct suspect) suspects;
    box_array suspect_tree;
    // These objects are clear, and have yet to clear the suspects that they touch.
    ARRAY(const struct world_object *) supports;
    struct outline outline;
};

static bool meets_heights(const struct volume *volume, int32_t low_y, int32_t high_y)
{
    return low_y <= volume->high_y && high_y >= volume->low_y;
}

static const struct shape *shape_of(const struct world *world, const struct world_object *object)
{
    return world->models.items[object->model].shape;
}

// Leaves the object's outline in `footing->outline`.
static struct volume trace_object(struct footing *footing, const struct world_object *object)
{
    struct obstacle obstacle = world_obstacle(footing->world, object);
    outline_build(&footing->outline, &obstacle, OUTLINE_SKIN_MM);
    const point2_array *points = &footing->outline.points;
    return (struct volume){bounds_of_points(points->items, points->count), object->at.y,
                           object->at.y + obstacle.shape->size_mm.y};
}

static struct point2 middle_of(struct bounds bounds)
{
    return point2_between(bounds.min, bounds.max, 1, 2);
}

// A sensor or a patrol may hover, so long as characters meet it.
static int32_t allowed_gap_mm(const struct world *world, const struct world_object *object)
{
    return object->filter.is_sensor || object->patrol.count > 0 ? world->height_mm - 1 : TOUCH_MM;
}

// Returns true if there is ground at the point, and an object with its base there would miss it.
// `*floor_y` is then the nearest.
static bool misses_floor(const struct footing *footing, const struct world_object *object,
                         struct point3 base, int32_t *floor_y)
{
    int32_t low_y = base.y - allowed_gap_mm(footing->world, object);
    int32_t top_y = base.y + shape_of(footing->world, object)->size_mm.y;
    struct point3 middle = at_height(xz_of(base), low_y + (top_y - low_y) / 2);
    return ground_index_floor_near(&footing->ground, middle, floor_y) &&
           (*floor_y < low_y || *floor_y >= top_y);
}

static bool patrol_misses_floor(const struct footing *footing, const struct world_object *object)
{
    for (size_t i = 0; i < object->patrol.count; i++) {
        int32_t floor_y = 0;
        if (!misses_floor(footing, object, object->patrol.items[i], &floor_y)) {
            return false;
        }
    }
    return true;
}

// An object that hangs in a room floats above that room's floor, even if the next storey is nearer.
static int32_t floor_to_report(const struct footing *footing, struct point3 base, int32_t nearest_y)
{
    int32_t headroom_mm = footing->world->height_mm;
    int32_t y = nearest_y;
    ground_index_floor_near(&footing->ground, at_height(xz_of(base), base.y - headroom_mm / 2), &y);
    return y < base.y && y >= base.y - headroom_mm ? y : nearest_y;
}

static void add_suspect(struct footing *footing, const struct world_object *object,
                        struct volume body, int32_t floor_y)
{
    struct volume reach = {bounds_grown(body.bounds, TOUCH_MM),
                           body.low_y - allowed_gap_mm(footing->world, object),
                           body.high_y + CEILING_MM};
    ARRAY_PUSH(footing->suspect_tree,
               (struct box_entry){reach.bounds, .item = (uint32_t)footing->suspects.count});
    ARRAY_PUSH(footing->suspects,
               (struct suspect){{object, .rise_mm = object->at.y - floor_y}, .reach = reach});
}

// An object with a graph has the warnings about graphs.
static bool is_judged(const struct world *world, const struct world_object *object)
{
    return shape_of(world, object) && world->models.items[object->model].edges.count == 0;
}

// An object that has no ground above or below it is scenery.
static void sort_objects(struct footing *footing)
{
    const struct world *world = footing->world;
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        if (!shape_of(world, object)) {
            continue;
        }
        struct volume body = trace_object(footing, object);
        struct point3 base = at_height(middle_of(body.bounds), body.low_y);
        int32_t floor_y = 0;
        if (is_judged(world, object) && misses_floor(footing, object, base, &floor_y) &&
            patrol_misses_floor(footing, object)) {
            add_suspect(footing, object, body, floor_to_report(footing, base, floor_y));
        } else {
            ARRAY_PUSH(footing->supports, object);
        }
    }
    box_tree_build(footing->suspect_tree.items, footing->suspect_tree.count);
}

static void clear_suspect(struct footing *footing, struct suspect *suspect)
{
    suspect->is_clear = true;
    ARRAY_PUSH(footing->supports, suspect->fault.object);
}

// Returns the search's next suspect that is not yet clear and that meets the heights, or NULL.
static struct suspect *next_suspect(struct footing *footing, struct box_search *search,
                                    int32_t low_y, int32_t high_y)
{
    for (const struct box_entry *entry; (entry = box_search_next(search));) {
        struct suspect *suspect = &footing->suspects.items[entry->item];
        if (!suspect->is_clear && meets_heights(&suspect->reach, low_y, high_y)) {
            return suspect;
        }
    }
    return NULL;
}

enum {
    // Each of the four cuts at most doubles the corners of a triangle.
    CLIPPED_CORNER_LIMIT = 3 << 4,
};

struct clipped {
    struct point3 corners[CLIPPED_CORNER_LIMIT];
    size_t count;
};

// Keeps the part of a polygon where `sense` times the coordinate is at least `sense` times `limit`.
static struct clipped clip(const struct clipped *polygon, enum axis axis, int32_t limit, int sense)
{
    struct clipped kept = {0};
    for (size_t i = 0; i < polygon->count; i++) {
        struct point3 from = polygon->corners[i];
        struct point3 to = polygon->corners[(i + 1) % polygon->count];
        int64_t from_mm = sense * ((int64_t)coordinate(xz_of(from), axis) - limit);
        int64_t to_mm = sense * ((int64_t)coordinate(xz_of(to), axis) - limit);
        if (from_mm >= 0) {
            kept.corners[kept.count++] = from;
        }
        if ((from_mm >= 0) != (to_mm >= 0)) {
            kept.corners[kept.count++] =
                point3_between(from, to, llabs(from_mm), llabs(from_mm - to_mm));
        }
    }
    return kept;
}

static struct volume volume_of(const struct point3 *corners, size_t count)
{
    struct volume volume = {bounds_around(xz_of(corners[0]), 0), corners[0].y, corners[0].y};
    for (size_t i = 1; i < count; i++) {
        volume.bounds = bounds_include(volume.bounds, xz_of(corners[i]));
        volume.low_y = (int32_t)min_i64(volume.low_y, corners[i].y);
        volume.high_y = (int32_t)max_i64(volume.high_y, corners[i].y);
    }
    return volume;
}

// Finds the heights of the part of a segment or a triangle that lies over a rectangle.
static bool find_part_over(const struct point3 *corners, size_t count, struct bounds bounds,
                           struct volume *part)
{
    struct clipped polygon = {.count = count};
    memcpy(polygon.corners, corners, count * sizeof *corners);
    for (enum axis axis = AXIS_X; axis <= AXIS_Z; axis++) {
        polygon = clip(&polygon, axis, coordinate(bounds.min, axis), 1);
        polygon = clip(&polygon, axis, coordinate(bounds.max, axis), -1);
    }
    *part = volume_of(polygon.corners, polygon.count);
    return polygon.count > 0;
}

// Clears the suspects that come within `margin_mm`, in plan, of a segment or a triangle.
static void touch_face(struct footing *footing, const struct point3 *corners, size_t count,
                       int32_t margin_mm)
{
    struct volume whole = volume_of(corners, count);
    struct box_search search;
    box_search_begin(&search, box_tree_of(&footing->suspect_tree),
                     bounds_grown(whole.bounds, margin_mm));
    for (struct suspect *suspect;
         (suspect = next_suspect(footing, &search, whole.low_y, whole.high_y));) {
        struct volume part;
        if (find_part_over(corners, count, bounds_grown(suspect->reach.bounds, margin_mm), &part) &&
            meets_heights(&suspect->reach, part.low_y, part.high_y)) {
            clear_suspect(footing, suspect);
        }
    }
}

static bool has_blocked_cell(const struct world_grid *grid, struct bounds bounds)
{
    struct point2 min = point2_sub(bounds.min, grid->origin);
    struct point2 max = point2_sub(bounds.max, grid->origin);
    int64_t last_row = min_i64(max.z / grid->cell_mm, grid->rows - 1);
    int64_t last_column = min_i64(max.x / grid->cell_mm, grid->columns - 1);
    for (int64_t row = max_i64(min.z / grid->cell_mm, 0); row <= last_row; row++) {
        for (int64_t column = max_i64(min.x / grid->cell_mm, 0); column <= last_column; column++) {
            if (grid->cells[row * grid->columns + column] == 0) {
                return true;
            }
        }
    }
    return false;
}

// A grid's walls have no height, so they hold up anything above its floor.
static void touch_grid(struct footing *footing, const struct world_ground *piece)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&footing->suspect_tree), world_ground_bounds(piece));
    for (struct suspect *suspect;
         (suspect = next_suspect(footing, &search, piece->y, INT32_MAX));) {
        if (suspect->reach.low_y <= piece->y ||
            has_blocked_cell(&piece->grid, suspect->reach.bounds)) {
            clear_suspect(footing, suspect);
        }
    }
}

// A suspect's middle is off every polygon at its height, so only the polygon's border can touch it.
static void touch_polygon(struct footing *footing, const struct world_ground *piece)
{
    for (size_t i = 0; i < piece->rings.count; i++) {
        const point2_array *ring = &piece->rings.items[i];
        for (size_t j = 0; j < ring->count; j++) {
            const struct point3 ends[] = {at_height(ring->items[j], piece->y),
                                          at_height(ring->items[(j + 1) % ring->count], piece->y)};
            touch_face(footing, ends, COUNT_OF(ends), 0);
        }
    }
}

// What hangs from a floor may lie wholly within its border.
static void touch_ceilings(struct footing *footing)
{
    for (size_t i = 0; i < footing->suspects.count; i++) {
        struct suspect *suspect = &footing->suspects.items[i];
        struct volume reach = suspect->reach;
        struct point3 top = at_height(middle_of(reach.bounds), reach.high_y - CEILING_MM / 2);
        int32_t y = 0;
        if (ground_index_floor_near(&footing->ground, top, &y) && meets_heights(&reach, y, y)) {
            clear_suspect(footing, suspect);
        }
    }
}

static void touch_ground(struct footing *footing)
{
    for (size_t i = 0; i < footing->world->ground.count; i++) {
        const struct world_ground *piece = &footing->world->ground.items[i];
        if (piece->kind == GROUND_GRID) {
            touch_grid(footing, piece);
        } else if (piece->kind == GROUND_POLYGON) {
            touch_polygon(footing, piece);
        }
        for (size_t j = 0; piece->mesh && j < piece->mesh->corners.count; j += 3) {
            touch_face(footing, &piece->mesh->corners.items[j], 3, 0);
        }
    }
}

static void touch_edges(struct footing *footing)
{
    const struct world *world = footing->world;
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        for (size_t j = 0; j < model->edges.count; j++) {
            const struct world_edge *edge = &model->edges.items[j];
            const struct point3 ends[] = {world_node(world, object, edge->from),
                                          world_node(world, object, edge->to)};
            touch_face(footing, ends, COUNT_OF(ends),
                       WALKWAY_MM + (edge->bypass == BYPASS_NONE ? 0 : edge->bypass_width_mm));
        }
    }
}

static bool outline_meets(const struct outline *outline, struct bounds bounds)
{
    for (size_t i = 0; i < outline->pieces.count; i++) {
        const struct outline_piece *piece = &outline->pieces.items[i];
        const struct point2 *points = &outline->points.items[piece->first];
        for (uint32_t j = 0; j < piece->count; j++) {
            struct point2 to = points[(j + 1) % piece->count];
            struct box_line line = box_line_of(points[j], point2_sub(to, points[j]));
            if (box_meets(bounds_of(points[j], to), &line, bounds)) {
                return true;
            }
        }
    }
    return outline_contains(outline, middle_of(bounds));
}

static void touch_objects(struct footing *footing)
{
    while (footing->supports.count > 0) {
        const struct world_object *object = footing->supports.items[--footing->supports.count];
        if (object->filter.is_sensor) {
            continue;
        }
        struct volume body = trace_object(footing, object);
        struct box_search search;
        box_search_begin(&search, box_tree_of(&footing->suspect_tree), body.bounds);
        for (struct suspect *suspect;
             (suspect = next_suspect(footing, &search, body.low_y, body.high_y));) {
            if (outline_meets(&footing->outline, suspect->reach.bounds)) {
                clear_suspect(footing, suspect);
            }
        }
    }
}

// Returns true if the lowest ground lies above an object, at its middle and at each corner that has
// any. Such an object is buried even if it touches something, such as a plane under a hill.
static bool is_under_all_ground(const struct footing *footing, struct volume body, int32_t *floor_y)
{
    struct point2 min = body.bounds.min;
    struct point2 max = body.bounds.max;
    const struct point2 points[] = {
        middle_of(body.bounds), min, max, {min.x, max.z}, {max.x, min.z}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        int32_t y = i == 0 ? INT32_MIN : INT32_MAX;
        ground_index_floor_near(&footing->ground, at_height(points[i], -COORDINATE_LIMIT_MM), &y);
        if (y < body.high_y) {
            return false;
        }
        *floor_y = i == 0 ? y : *floor_y;
    }
    return true;
}

// Returns true if the ground above comes down to about head height all round an island.
static bool is_under_slopes(const struct footing *footing, const struct island_facts *island,
                            int32_t radius_mm)
{
    struct point2 min = island->bounds.min;
    struct point2 max = island->bounds.max;
    const struct point2 corners[] = {min, max, {min.x, max.z}, {max.x, min.z}};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        int32_t y = island->high_y;
        ground_index_topmost(&footing->ground, corners[i], &y);
        if (y > island->high_y + footing->world->height_mm + radius_mm + TOUCH_MM) {
            return false;
        }
    }
    return true;
}

// A hill with double-sided faces leaves the plane beneath it as an island, which no one can reach.
// Unlike a roof, the hill is walkable from the height of that plane.
static bool is_inside_hill(const struct footing *footing, struct nav *nav,
                           const struct island_survey *survey, struct volume body, int32_t *floor_y)
{
    struct point2 middle = middle_of(body.bounds);
    if (!footing->world->mesh_ground || !ground_index_topmost(&footing->ground, middle, floor_y) ||
        *floor_y < body.high_y) {
        return false;
    }
    struct spawn_place inside = spawn_place_of(nav, survey, at_height(middle, body.low_y));
    struct spawn_place above = spawn_place_of(nav, survey, at_height(middle, *floor_y));
    if (inside.area_mm2 == 0 || above.area_mm2 == 0 || inside.island == above.island) {
        return false;
    }
    const struct island_facts *plane = &survey->islands.items[inside.island];
    const struct island_facts *hill = &survey->islands.items[above.island];
    return hill->low_y <= plane->high_y + TOUCH_MM && bounds_cover(hill->bounds, plane->bounds) &&
           is_under_slopes(footing, plane, survey->radius_mm);
}

static footing_faults list_faults(struct footing *footing, struct nav *nav,
                                  const struct island_survey *survey)
{
    const struct world *world = footing->world;
    footing_faults faults = {0};
    for (size_t i = 0, next = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        bool is_suspect =
            next < footing->suspects.count && footing->suspects.items[next].fault.object == object;
        const struct suspect *suspect = is_suspect ? &footing->suspects.items[next++] : NULL;
        if (suspect && !suspect->is_clear) {
            ARRAY_PUSH(faults, suspect->fault);
        } else if (is_judged(world, object) && object->patrol.count == 0) {
            struct volume body = trace_object(footing, object);
            int32_t floor_y = 0;
            if (is_under_all_ground(footing, body, &floor_y) ||
                is_inside_hill(footing, nav, survey, body, &floor_y)) {
                ARRAY_PUSH(faults, (struct footing_fault){object, .rise_mm = body.low_y - floor_y});
            }
        }
    }
    return faults;
}

footing_faults footing_find_faults(struct nav *nav, const struct island_survey *survey)
{
    struct footing footing = {.world = survey->world};
    ground_index_init(&footing.ground, footing.world);
    sort_objects(&footing);
    if (footing.suspects.count > 0) {
        touch_ceilings(&footing);
        touch_ground(&footing);
        touch_edges(&footing);
        touch_objects(&footing);
    }
    footing_faults faults = list_faults(&footing, nav, survey);
    ground_index_finish(&footing.ground);
    ARRAY_FREE(footing.suspects);
    ARRAY_FREE(footing.suspect_tree);
    ARRAY_FREE(footing.supports);
    outline_finish(&footing.outline);
    return faults;
}
