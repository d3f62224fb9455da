#include "load/tiled/solids.h"

#include "load/load_limits.h"
#include "shared/geometry/polygon.h"

#include <string.h>

enum {
    // Solids are low enough not to block a floor above them.
    SOLID_HEIGHT_MM = 1000,
    LINE_HALF_WIDTH_MM = 5,
};

bool solids_to_world(const struct tiled_builder *builder, struct tiled_point pixel,
                     struct point2 *point)
{
    const struct level_file *level = builder->level;
    double x = round(pixel.x / builder->layout->cell.x * level->cell_mm) + level->origin.x;
    double z = round(pixel.y / builder->layout->cell.y * level->cell_mm) + level->origin.z;
    if (!(fabs(x) <= COORDINATE_LIMIT_MM && fabs(z) <= COORDINATE_LIMIT_MM)) {
        return error_set(level->error, "it lies over %d m from the world's origin",
                         COORDINATE_LIMIT_MM / 1000);
    }
    *point = (struct point2){(int32_t)x, (int32_t)z};
    return true;
}

// Appends the shape's points in world coordinates.
static bool take_points(struct tiled_builder *builder, const struct tiled_shape *shape,
                        point2_array *points)
{
    builder->group->point_count += shape->points.count;
    if (builder->group->point_count > LOAD_LEVEL_POINT_LIMIT) {
        return error_set(builder->level->error, "a map's shapes may have at most %d points in all",
                         LOAD_LEVEL_POINT_LIMIT);
    }
    for (size_t i = 0; i < shape->points.count; i++) {
        struct point2 point = {0};
        if (!solids_to_world(builder, shape->points.items[i], &point)) {
            return false;
        }
        ARRAY_PUSH(*points, point);
    }
    return true;
}

// Appends the corners of a thin wall, which runs a little past its ends to close the joints.
static void thicken(struct point2 from, struct point2 to, point2_array *corners)
{
    struct point2 step = point2_equal(from, to) ? (struct point2){1, 0} : point2_sub(to, from);
    double scale = LINE_HALF_WIDTH_MM / hypot(step.x, step.z);
    struct point2 along = {(int32_t)lround(step.x * scale), (int32_t)lround(step.z * scale)};
    struct point2 side = {along.z, -along.x};
    ARRAY_PUSH(*corners, point2_add(point2_sub(from, along), side));
    ARRAY_PUSH(*corners, point2_sub(point2_sub(from, along), side));
    ARRAY_PUSH(*corners, point2_sub(point2_add(to, along), side));
    ARRAY_PUSH(*corners, point2_add(point2_add(to, along), side));
}

static bool has_area(const point2_array *points)
{
    size_t other = 1;
    for (size_t i = 1; i < points->count; i++) {
        if (point2_equal(points->items[0], points->items[other])) {
            other = i;
        } else if (turn(points->items[0], points->items[other], points->items[i]) != 0) {
            return true;
        }
    }
    return false;
}

static bool find_model(struct tiled_builder *builder, const point2_array *outline, size_t *model)
{
    struct world *world = builder->level->world;
    struct hash_key key = bytes_key(outline->items, outline->count * sizeof *outline->items);
    const struct hash_map_entry *known = hash_map_find(&builder->model_indices, key);
    *model = known ? known->index : world->models.count;
    if (known) {
        return true;
    }
    struct shape *prism = shape_create_outline(outline->items, outline->count, SOLID_HEIGHT_MM,
                                               builder->level->error);
    if (!prism) {
        return false;
    }
    ARRAY_PUSH(world->models, (struct world_model){.shape = prism});
    hash_map_insert(&builder->model_indices, key)->index = *model;
    return true;
}

static struct point2 middle_of(const point2_array *points)
{
    struct bounds bounds = bounds_of_points(points->items, points->count);
    return point2_between(bounds.min, bounds.max, 1, 2);
}

// Moves an outline from world space to that of an object at its centre. Returns that centre.
static struct point2 centre_outline(const point2_array *outline, int32_t yaw_mdeg)
{
    struct point2 pivot = middle_of(outline);
    for (size_t i = 0; i < outline->count; i++) {
        outline->items[i] = point2_rotate(point2_sub(outline->items[i], pivot), -yaw_mdeg);
    }
    struct point2 middle = middle_of(outline);
    for (size_t i = 0; i < outline->count; i++) {
        outline->items[i] = point2_sub(outline->items[i], middle);
    }
    return point2_add(pivot, point2_rotate(middle, yaw_mdeg));
}

static char *make_unique_id(struct tiled_builder *builder, const char *wanted)
{
    char id[NAME_LIMIT_BYTES + 1];
    snprintf(id, sizeof id, "%s", wanted);
    for (size_t number = builder->level->world->objects.count + 1;
         id[0] == '\0' || hash_map_find(&builder->group->taken_ids, text_key(id)); number++) {
        snprintf(id, sizeof id, "%s#%zu", wanted, number);
    }
    hash_map_insert(&builder->group->taken_ids, text_key(id));
    return memory_copy_text(id);
}

// Sets the object's place, and moves the outline into its space. The object has its yaw already.
static bool place_object(const struct level_file *level, point2_array *outline,
                         struct world_object *object)
{
    if (level->world->objects.count + level->named_areas->count >= LOAD_LIST_LIMIT) {
        return error_set(level->error, "a world may have at most %d objects", LOAD_LIST_LIMIT);
    }
    // Check the outline before centring it, so that an error gives points that are on the map.
    if (!polygon_normalise(outline->items, &outline->count, level->error)) {
        return false;
    }
    object->at = at_height(centre_outline(outline, object->yaw_mdeg), level->origin.y);
    return point_in_limits(object->at) ||
           error_set(level->error, "it lies too far from the world's origin");
}

// `id` is "" for a static object.
static bool add_object(struct tiled_builder *builder, point2_array *outline,
                       struct world_object object, const char *id)
{
    if (!place_object(builder->level, outline, &object) ||
        !find_model(builder, outline, &object.model)) {
        return false;
    }
    object.id = make_unique_id(builder, id);
    ARRAY_PUSH(builder->level->world->objects, object);
    builder->has_solid = builder->has_solid || !object.dynamic;
    return true;
}

static bool add_walls(struct tiled_builder *builder, const point2_array *points)
{
    point2_array wall = {0};
    bool added = true;
    for (size_t i = 1; added && i < points->count; i++) {
        wall.count = 0;
        thicken(points->items[i - 1], points->items[i], &wall);
        added = add_object(builder, &wall, (struct world_object){0}, "");
    }
    ARRAY_FREE(wall);
    return added;
}

bool solids_add_static(struct tiled_builder *builder, const tiled_shape_array *shapes)
{
    point2_array points = {0};
    bool added = true;
    for (size_t i = 0; added && i < shapes->count; i++) {
        points.count = 0;
        added = take_points(builder, &shapes->items[i], &points);
        if (added && shapes->items[i].kind == TILED_AREA && has_area(&points)) {
            added = add_object(builder, &points, (struct world_object){0}, "");
        } else if (added) {
            added = add_walls(builder, &points);
        }
    }
    ARRAY_FREE(points);
    return added;
}

static void replace_with_hull(point2_array *points)
{
    if (!has_area(points)) {
        point2_array thick = {0};
        for (size_t i = 1; i < points->count; i++) {
            thicken(points->items[i - 1], points->items[i], &thick);
        }
        ARRAY_FREE(*points);
        *points = thick;
    }
    point2_array hull = {0};
    ARRAY_RESERVE(hull, points->count + 1);
    hull.count = polygon_hull(points->items, points->count, hull.items);
    ARRAY_FREE(*points);
    *points = hull;
}

bool solids_add_dynamic(struct tiled_builder *builder, const tiled_shape_array *shapes,
                        struct world_object object, const char *id)
{
    point2_array points = {0};
    bool added = true;
    for (size_t i = 0; added && i < shapes->count; i++) {
        added = take_points(builder, &shapes->items[i], &points);
    }
    if (added && points.count < 2) {
        added = error_set(builder->level->error,
                          "a dynamic object needs a size; draw it as a shape, not a point");
    } else if (added) {
        if (shapes->count > 1 || shapes->items[0].kind != TILED_AREA || !has_area(&points)) {
            replace_with_hull(&points);
        }
        added = add_object(builder, &points, object, id);
    }
    ARRAY_FREE(points);
    return added;
}

bool solids_add_named_area(struct tiled_builder *builder, const struct tiled_shape *shape,
                           struct named_area area, const char *name)
{
    const struct level_file *level = builder->level;
    point2_array points = {0};
    if (take_points(builder, shape, &points) && place_object(level, &points, &area.object)) {
        area.shape =
            shape_create_outline(points.items, points.count, SOLID_HEIGHT_MM, level->error);
    }
    ARRAY_FREE(points);
    if (area.shape) {
        area.object.id = memory_copy_text(name);
        ARRAY_PUSH(*level->named_areas, area);
    }
    return area.shape != NULL;
}

bool solids_add_spawn(struct tiled_builder *builder, struct tiled_point pixel)
{
    const struct level_file *level = builder->level;
    struct point2 point = {0};
    if (level->world->spawns.count >= LOAD_LIST_LIMIT) {
        return error_set(level->error, "a world may have at most %d spawns", LOAD_LIST_LIMIT);
    }
    if (!solids_to_world(builder, pixel, &point)) {
        return false;
    }
    ARRAY_PUSH(level->world->spawns, at_height(point, level->origin.y));
    return true;
}
