#include "load/tiled/figure.h"

#include "shared/geometry/shape.h"

static const double HALF_TURN = 3.14159265358979323846;
// How far a polygon's corners may stand out from the curve that it encloses.
static const double CURVE_ERROR_MM = 10;
static const double SAME_PIXELS = 1e-6;

enum {
    FEWEST_QUARTER_SIDES = 3,
    MOST_QUARTER_SIDES = 32,
};

struct transform transform_shift(double x, double y)
{
    return (struct transform){.xx = 1, .yy = 1, .shift = {x, y}};
}

struct transform transform_scale(double x, double y)
{
    return (struct transform){.xx = x, .yy = y};
}

// Clockwise on the screen, as Tiled turns things.
static struct transform transform_turn(double degrees)
{
    double angle = fmod(degrees, 360) * HALF_TURN / 180;
    return (struct transform){cos(angle), -sin(angle), sin(angle), cos(angle), {0, 0}};
}

static struct spot transform_spot(struct transform transform, struct spot spot)
{
    return (struct spot){transform.xx * spot.x + transform.xy * spot.y + transform.shift.x,
                         transform.yx * spot.x + transform.yy * spot.y + transform.shift.y};
}

struct transform transform_then(struct transform first, struct transform second)
{
    return (struct transform){
        .xx = second.xx * first.xx + second.xy * first.yx,
        .xy = second.xx * first.xy + second.xy * first.yy,
        .yx = second.yx * first.xx + second.yy * first.yx,
        .yy = second.yx * first.xy + second.yy * first.yy,
        .shift = transform_spot(second, first.shift),
    };
}

bool figure_read_pose(const json_t *object, struct transform *pose, struct error *error)
{
    struct spot at = {0};
    double rotation = 0;
    bool read = node_number(object, "x", &at.x, error) && node_number(object, "y", &at.y, error) &&
                node_number(object, "rotation", &rotation, error);
    *pose = transform_then(transform_turn(rotation), transform_shift(at.x, at.y));
    return read;
}

static struct figure *add_figure(figure_array *figures, enum figure_kind kind)
{
    ARRAY_PUSH(*figures, (struct figure){.kind = kind});
    return &ARRAY_LAST(*figures);
}

static bool read_points(const json_t *object, const char *key, figure_array *figures,
                        struct error *error)
{
    const json_t *points = json_object_get(object, key);
    size_t count = json_array_size(points);
    if (!node_check_list(object, key, error)) {
        return false;
    }
    // One more, since the last may repeat the first.
    if (count == 0 || count > SHAPE_POINT_LIMIT + 1) {
        return error_set(error, "a %s must have 1 to %d points, not %zu", key, SHAPE_POINT_LIMIT,
                         count);
    }
    bool is_area = count > 2 && !json_object_get(object, "polyline");
    struct figure *figure = add_figure(figures, count == 1 ? FIGURE_POINT : FIGURE_LINE);
    figure->kind = is_area ? FIGURE_AREA : figure->kind;
    for (size_t i = 0; i < count; i++) {
        struct spot spot = {0};
        const json_t *point = json_array_get(points, i);
        if (!node_number(point, "x", &spot.x, error) || !node_number(point, "y", &spot.y, error)) {
            return error_prefix(error, "point %zu", i + 1);
        }
        ARRAY_PUSH(figure->spots, spot);
    }
    return true;
}

void figure_add_box(figure_array *figures, struct spot size)
{
    struct figure *figure = add_figure(figures, FIGURE_POINT);
    ARRAY_PUSH(figure->spots, (struct spot){0, 0});
    if (size.x != 0 && size.y != 0) {
        figure->kind = FIGURE_AREA;
        ARRAY_PUSH(figure->spots, (struct spot){0, size.y});
        ARRAY_PUSH(figure->spots, size);
        ARRAY_PUSH(figure->spots, (struct spot){size.x, 0});
    } else if (size.x != 0 || size.y != 0) {
        figure->kind = FIGURE_LINE;
        ARRAY_PUSH(figure->spots, size);
    }
}

// A box whose corners are quarters of an ellipse. Each side of the polygon touches the curve, and
// the box's own sides are among them.
static void add_rounded_box(figure_array *figures, struct spot size, struct spot radius,
                            double mm_per_pixel)
{
    double radius_mm = fmax(fabs(radius.x), fabs(radius.y)) * mm_per_pixel;
    double widest_step = 2 * acos(radius_mm / (radius_mm + CURVE_ERROR_MM));
    int sides = (int)fmax(FEWEST_QUARTER_SIDES,
                          fmin(MOST_QUARTER_SIDES, ceil(HALF_TURN / 2 / widest_step)));
    double step = HALF_TURN / 2 / sides;
    struct figure *figure = add_figure(figures, FIGURE_AREA);
    for (int i = 0; i < 4 * sides; i++) {
        double x = cos((i + 0.5) * step) / cos(step / 2);
        double y = sin((i + 0.5) * step) / cos(step / 2);
        struct spot centre = {x > 0 ? size.x - radius.x : radius.x,
                              y > 0 ? size.y - radius.y : radius.y};
        ARRAY_PUSH(figure->spots, (struct spot){centre.x + x * radius.x, centre.y + y * radius.y});
    }
}

bool figure_read(const json_t *object, double mm_per_pixel, figure_array *figures,
                 struct error *error)
{
    if (json_object_get(object, "polyline")) {
        return read_points(object, "polyline", figures, error);
    }
    if (json_object_get(object, "polygon")) {
        return read_points(object, "polygon", figures, error);
    }
    struct spot size = {0};
    if (!node_flag(object, "point") && (!node_number(object, "width", &size.x, error) ||
                                        !node_number(object, "height", &size.y, error))) {
        return false;
    }
    bool has_area = size.x != 0 && size.y != 0;
    if (has_area && node_flag(object, "ellipse")) {
        add_rounded_box(figures, size, (struct spot){size.x / 2, size.y / 2}, mm_per_pixel);
    } else if (has_area && node_flag(object, "capsule")) {
        double radius = fmin(fabs(size.x), fabs(size.y)) / 2;
        add_rounded_box(figures, size,
                        (struct spot){copysign(radius, size.x), copysign(radius, size.y)},
                        mm_per_pixel);
    } else {
        figure_add_box(figures, size);
    }
    return true;
}

void figures_copy(figure_array *into, const figure_array *figures, struct transform transform)
{
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        struct figure *copy = add_figure(into, figure->kind);
        for (size_t j = 0; j < figure->spots.count; j++) {
            ARRAY_PUSH(copy->spots, transform_spot(transform, figure->spots.items[j]));
        }
    }
}

void figures_move(const figure_array *figures, struct transform transform)
{
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        for (size_t j = 0; j < figure->spots.count; j++) {
            figure->spots.items[j] = transform_spot(transform, figure->spots.items[j]);
        }
    }
}

void figures_extent(const figure_array *figures, struct spot *min, struct spot *max)
{
    *min = (struct spot){INFINITY, INFINITY};
    *max = (struct spot){-INFINITY, -INFINITY};
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        for (size_t j = 0; j < figure->spots.count; j++) {
            struct spot spot = figure->spots.items[j];
            *min = (struct spot){fmin(min->x, spot.x), fmin(min->y, spot.y)};
            *max = (struct spot){fmax(max->x, spot.x), fmax(max->y, spot.y)};
        }
    }
}

bool figures_are_box(const figure_array *figures)
{
    if (figures->count != 1 || figures->items[0].kind != FIGURE_AREA ||
        figures->items[0].spots.count != 4) {
        return false;
    }
    // Its sides run across and down by turns.
    const struct spot *spots = figures->items[0].spots.items;
    bool is_across = fabs(spots[0].y - spots[1].y) < SAME_PIXELS;
    for (size_t i = 0; i < 4; i++, is_across = !is_across) {
        struct spot next = spots[(i + 1) % 4];
        if (fabs(is_across ? spots[i].y - next.y : spots[i].x - next.x) >= SAME_PIXELS) {
            return false;
        }
    }
    return true;
}

void figures_finish(figure_array *figures)
{
    for (size_t i = 0; i < figures->count; i++) {
        ARRAY_FREE(figures->items[i].spots);
    }
    ARRAY_FREE(*figures);
}
