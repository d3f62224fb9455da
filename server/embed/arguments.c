#include "embed/arguments.h"

#include "shared/cli/units.h"
#include "world/world.h"

bool argument_milli(const char *name, double number, int32_t min_milli, int32_t max_milli,
                    int32_t *milli, struct error *error)
{
    return milli_from_number(number, min_milli, max_milli, milli, error) ||
           error_prefix(error, "%s", name);
}

static bool read_coordinate(const char *name, char axis, double metres, int32_t *mm,
                            struct error *error)
{
    return milli_from_number(metres, -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM, mm, error) ||
           error_prefix(error, "%s.%c", name, axis);
}

bool argument_xz(const char *name, struct wend_point given, struct point2 *point,
                 struct error *error)
{
    return read_coordinate(name, 'x', given.x, &point->x, error) &&
           read_coordinate(name, 'z', given.z, &point->z, error);
}

bool argument_point(const char *name, struct wend_point given, struct point3 *point,
                    struct error *error)
{
    struct point2 plan = {0, 0};
    int32_t y = POINT_TOPMOST;
    bool read = argument_xz(name, given, &plan, error) &&
                (given.y == WEND_TOPMOST || read_coordinate(name, 'y', given.y, &y, error));
    *point = at_height(plan, y);
    return read;
}

bool argument_name(const char *name, const char *text, struct error *error)
{
    return (text && text[0] != '\0' && strlen(text) <= NAME_LIMIT_BYTES) ||
           error_set(error, "%s: must be 1 to %d bytes long", name, NAME_LIMIT_BYTES);
}

static bool read_size(const char *name, double metres, int32_t *mm, struct error *error)
{
    return argument_milli(name, metres, 1, SHAPE_EXTENT_LIMIT_MM, mm, error);
}

static struct shape *read_outline(const struct wend_shape *given, int32_t height_mm,
                                  struct error *error)
{
    if (!given->outline || given->outline_count < 3 || given->outline_count > SHAPE_POINT_LIMIT) {
        error_set(error, "outline: must have 3 to %d points", SHAPE_POINT_LIMIT);
        return NULL;
    }
    struct point2 points[SHAPE_POINT_LIMIT];
    for (size_t i = 0; i < given->outline_count; i++) {
        if (!argument_xz("point", given->outline[i], &points[i], error)) {
            error_prefix(error, "outline[%zu]", i);
            return NULL;
        }
    }
    return shape_create_outline(points, given->outline_count, height_mm, error);
}

struct shape *argument_shape(const struct wend_shape *given, struct error *error)
{
    struct point3 size_mm = {0, 0, 0};
    struct shape *shape = NULL;
    switch (given->kind) {
    case WEND_SHAPE_BOX:
        if (read_size("size.x", given->size.x, &size_mm.x, error) &&
            read_size("size.y", given->size.y, &size_mm.y, error) &&
            read_size("size.z", given->size.z, &size_mm.z, error)) {
            shape = shape_create_box(size_mm, error);
        }
        break;
    case WEND_SHAPE_CYLINDER:
        if (read_size("size.x", given->size.x, &size_mm.x, error) &&
            read_size("size.y", given->size.y, &size_mm.y, error)) {
            shape = shape_create_cylinder(size_mm.x, size_mm.y, error);
        }
        break;
    case WEND_SHAPE_OUTLINE:
        if (read_size("size.y", given->size.y, &size_mm.y, error)) {
            shape = read_outline(given, size_mm.y, error);
        }
        break;
    default:
        error_set(error, "kind: must be a box, a cylinder or an outline");
    }
    if (!shape) {
        error_prefix(error, "shape");
    }
    return shape;
}
