#include "load/tiled/shapes.h"

#include "shared/geometry/shape.h"

static const double HALF_TURN = 3.14159265358979323846;
// How far a polygon's corners may stand out from the curve that it encloses.
static const double CURVE_ERROR_MM = 10;
static const double SAME_PIXELS = 1e-6;

enum {
    FEWEST_QUARTER_SIDES = 3,
    MOST_QUARTER_SIDES = 32,
};

struct tiled_transform transform_shift(double x, double y)
{
    return (struct tiled_transform){.xx = 1, .yy = 1, .shift = {x, y}};
}

struct tiled_transform transform_scale(double x, double y)
{
    return (struct tiled_transform){.xx = x, .yy = y};
}

struct tiled_transform transform_rotation(double degrees)
{
    double angle = fmod(degrees, 360) * HALF_TURN / 180;
    return (struct tiled_transform){cos(angle), -sin(angle), sin(angle), cos(angle), {0, 0}};
}

struct tiled_point transform_point(struct tiled_transform transform, struct tiled_point pixel)
{
    return (struct tiled_point){transform.xx * pixel.x + transform.xy * pixel.y + transform.shift.x,
                                transform.yx * pixel.x + transform.yy * pixel.y +
                                    transform.shift.y};
}

struct tiled_transform transform_then(struct tiled_transform first, struct tiled_transform second)
{
    return (struct tiled_transform){
        .xx = second.xx * first.xx + second.xy * first.yx,
        .xy = second.xx * first.xy + second.xy * first.yy,
        .yx = second.yx * first.xx + second.yy * first.yx,
        .yy = second.yx * first.xy + second.yy * first.yy,
        .shift = transform_point(second, first.shift),
    };
}

bool tiled_pose_read(const json_t *object, struct tiled_transform projection,
                     struct tiled_transform *pose, struct error *error)
{
    struct tiled_point at = {0};
    double rotation = 0;
    bool read = node_number(object, "x", &at.x, error) && node_number(object, "y", &at.y, error) &&
                node_number(object, "rotation", &rotation, error);
    at = transform_point(projection, at);
    *pose = transform_then(transform_rotation(rotation), transform_shift(at.x, at.y));
    return read;
}

static struct tiled_shape *add_shape(tiled_shape_array *shapes, enum tiled_shape_kind kind)
{
    ARRAY_PUSH(*shapes, (struct tiled_shape){.kind = kind});
    return &ARRAY_LAST(*shapes);
}

static bool read_points(const json_t *object, const char *key, tiled_shape_array *shapes,
                        struct error *error)
{
    const json_t *points = json_object_get(object, key);
    size_t count = json_array_size(points);
    if (!node_check_list(object, key, error)) {
        return false;
    }
    // One extra point is allowed, since the last may repeat the first.
    if (count == 0 || count > SHAPE_POINT_LIMIT + 1) {
        return error_set(error, "a %s must have 1 to %d points, not %zu", key, SHAPE_POINT_LIMIT,
                         count);
    }
    bool is_area = count > 2 && !json_object_get(object, "polyline");
    struct tiled_shape *shape = add_shape(shapes, count == 1 ? TILED_POINT : TILED_LINE);
    shape->kind = is_area ? TILED_AREA : shape->kind;
    for (size_t i = 0; i < count; i++) {
        struct tiled_point pixel = {0};
        const json_t *point = json_array_get(points, i);
        if (!node_number(point, "x", &pixel.x, error) ||
            !node_number(point, "y", &pixel.y, error)) {
            return error_prefix(error, "point %zu", i + 1);
        }
        ARRAY_PUSH(shape->points, pixel);
    }
    return true;
}

void tiled_shapes_add_box(tiled_shape_array *shapes, struct tiled_point size)
{
    struct tiled_shape *shape = add_shape(shapes, TILED_POINT);
    ARRAY_PUSH(shape->points, (struct tiled_point){0, 0});
    if (size.x != 0 && size.y != 0) {
        shape->kind = TILED_AREA;
        ARRAY_PUSH(shape->points, (struct tiled_point){0, size.y});
        ARRAY_PUSH(shape->points, size);
        ARRAY_PUSH(shape->points, (struct tiled_point){size.x, 0});
    } else if (size.x != 0 || size.y != 0) {
        shape->kind = TILED_LINE;
        ARRAY_PUSH(shape->points, size);
    }
}

// Adds a box whose corners are quarters of an ellipse. Each side of the polygon is a tangent to the
// curve, and the box's own sides are among them.
static void add_rounded_box(tiled_shape_array *shapes, struct tiled_point size,
                            struct tiled_point radius, double mm_per_pixel)
{
    double radius_mm = fmax(fabs(radius.x), fabs(radius.y)) * mm_per_pixel;
    double widest_step = 2 * acos(radius_mm / (radius_mm + CURVE_ERROR_MM));
    int sides = (int)fmax(FEWEST_QUARTER_SIDES,
                          fmin(MOST_QUARTER_SIDES, ceil(HALF_TURN / 2 / widest_step)));
    double step = HALF_TURN / 2 / sides;
    struct tiled_shape *shape = add_shape(shapes, TILED_AREA);
    for (int i = 0; i < 4 * sides; i++) {
        double x = cos((i + 0.5) * step) / cos(step / 2);
        double y = sin((i + 0.5) * step) / cos(step / 2);
        struct tiled_point centre = {x > 0 ? size.x - radius.x : radius.x,
                                     y > 0 ? size.y - radius.y : radius.y};
        ARRAY_PUSH(shape->points,
                   (struct tiled_point){centre.x + x * radius.x, centre.y + y * radius.y});
    }
}

bool tiled_shape_read(const json_t *object, double mm_per_pixel, tiled_shape_array *shapes,
                      struct error *error)
{
    if (json_object_get(object, "polyline")) {
        return read_points(object, "polyline", shapes, error);
    }
    if (json_object_get(object, "polygon")) {
        return read_points(object, "polygon", shapes, error);
    }
    struct tiled_point size = {0};
    if (!node_flag(object, "point") && (!node_number(object, "width", &size.x, error) ||
                                        !node_number(object, "height", &size.y, error))) {
        return false;
    }
    bool has_area = size.x != 0 && size.y != 0;
    if (has_area && node_flag(object, "ellipse")) {
        add_rounded_box(shapes, size, (struct tiled_point){size.x / 2, size.y / 2}, mm_per_pixel);
    } else if (has_area && node_flag(object, "capsule")) {
        double radius = fmin(fabs(size.x), fabs(size.y)) / 2;
        add_rounded_box(shapes, size,
                        (struct tiled_point){copysign(radius, size.x), copysign(radius, size.y)},
                        mm_per_pixel);
    } else {
        tiled_shapes_add_box(shapes, size);
    }
    return true;
}

void tiled_shapes_copy(tiled_shape_array *into, const tiled_shape_array *shapes,
                       struct tiled_transform transform)
{
    for (size_t i = 0; i < shapes->count; i++) {
        const struct tiled_shape *shape = &shapes->items[i];
        struct tiled_shape *copy = add_shape(into, shape->kind);
        for (size_t j = 0; j < shape->points.count; j++) {
            ARRAY_PUSH(copy->points, transform_point(transform, shape->points.items[j]));
        }
    }
}

void tiled_shapes_transform(const tiled_shape_array *shapes, struct tiled_transform transform)
{
    for (size_t i = 0; i < shapes->count; i++) {
        const struct tiled_shape *shape = &shapes->items[i];
        for (size_t j = 0; j < shape->points.count; j++) {
            shape->points.items[j] = transform_point(transform, shape->points.items[j]);
        }
    }
}

void tiled_shapes_extent(const tiled_shape_array *shapes, struct tiled_point *min,
                         struct tiled_point *max)
{
    *min = (struct tiled_point){INFINITY, INFINITY};
    *max = (struct tiled_point){-INFINITY, -INFINITY};
    for (size_t i = 0; i < shapes->count; i++) {
        const struct tiled_shape *shape = &shapes->items[i];
        for (size_t j = 0; j < shape->points.count; j++) {
            struct tiled_point pixel = shape->points.items[j];
            *min = (struct tiled_point){fmin(min->x, pixel.x), fmin(min->y, pixel.y)};
            *max = (struct tiled_point){fmax(max->x, pixel.x), fmax(max->y, pixel.y)};
        }
    }
}

bool tiled_shapes_are_box(const tiled_shape_array *shapes)
{
    if (shapes->count != 1 || shapes->items[0].kind != TILED_AREA ||
        shapes->items[0].points.count != 4) {
        return false;
    }
    // The sides must be horizontal and vertical in turn.
    const struct tiled_point *points = shapes->items[0].points.items;
    bool is_across = fabs(points[0].y - points[1].y) < SAME_PIXELS;
    for (size_t i = 0; i < 4; i++, is_across = !is_across) {
        struct tiled_point next = points[(i + 1) % 4];
        if (fabs(is_across ? points[i].y - next.y : points[i].x - next.x) >= SAME_PIXELS) {
            return false;
        }
    }
    return true;
}

void tiled_shapes_finish(tiled_shape_array *shapes)
{
    for (size_t i = 0; i < shapes->count; i++) {
        ARRAY_FREE(shapes->items[i].points);
    }
    ARRAY_FREE(*shapes);
}
