#include "shared/cli/object_fields.h"

#include "shared/motion/motion.h"

static bool read_size(struct field field, int32_t *size_mm)
{
    return field_milli(field, 1, SHAPE_EXTENT_LIMIT_MM, size_mm);
}

static bool read_box(struct field box, struct shape **shape)
{
    int32_t mm[3] = {0};
    if (!field_coordinates(box, "[size x, size y, size z]", 3, mm)) {
        return false;
    }
    *shape = shape_create_box((struct point3){mm[0], mm[1], mm[2]}, box.error);
    return *shape || field_blame(box);
}

static bool read_cylinder(struct field cylinder, struct shape **shape)
{
    static const char *const keys[] = {"radius", "height", NULL};
    int32_t radius_mm = 0;
    int32_t height_mm = 0;
    if (!field_object(cylinder, keys) || !read_size(field_key(&cylinder, "radius"), &radius_mm) ||
        !read_size(field_key(&cylinder, "height"), &height_mm)) {
        return false;
    }
    *shape = shape_create_cylinder(radius_mm, height_mm, cylinder.error);
    return *shape || field_blame(cylinder);
}

static bool read_outline(struct field outline, struct field height, struct shape **shape)
{
    point2_array points = {0};
    int32_t height_mm = 0;
    bool read = field_ring(outline, SHAPE_POINT_LIMIT, &points) && read_size(height, &height_mm);
    if (read) {
        *shape = shape_create_outline(points.items, points.count, height_mm, outline.error);
        read = *shape || field_blame(outline);
    }
    ARRAY_FREE(points);
    return read;
}

bool field_shape(struct field object, struct shape **shape)
{
    struct field box = field_key(&object, "box");
    struct field cylinder = field_key(&object, "cylinder");
    struct field outline = field_key(&object, "outline");
    struct field height = field_key(&object, "height");
    struct field mesh = field_key(&object, "mesh");
    *shape = NULL;
    if (mesh.value) {
        return field_fail(mesh, "only a world file can name a mesh; make it a model there, and "
                                "give that \"model\" here");
    }
    if ((box.value != NULL) + (cylinder.value != NULL) + (outline.value != NULL) > 1) {
        return field_fail(object, "give only one of \"box\", \"cylinder\" and \"outline\"");
    }
    if (outline.value) {
        return read_outline(outline, height, shape);
    }
    if (height.value) {
        return field_fail(height, "goes only with \"outline\"; a box or cylinder holds its own");
    }
    if (box.value) {
        return read_box(box, shape);
    }
    return !cylinder.value || read_cylinder(cylinder, shape);
}

bool field_patrol(struct field patrol, point3_array *points, int32_t *speed_mm_s)
{
    static const char *const keys[] = {"points", "speed", NULL};
    struct field list = field_key(&patrol, "points");
    if (!field_object(patrol, keys) || !field_points(list, 2, PATROL_POINT_LIMIT, points) ||
        !field_milli(field_key(&patrol, "speed"), 1, MOTION_SPEED_LIMIT_MM_S, speed_mm_s)) {
        return false;
    }
    for (size_t i = 1; i < points->count; i++) {
        if (!point3_equal(points->items[i], points->items[0])) {
            return true;
        }
    }
    return field_fail(list, "a patrol needs two different points");
}
