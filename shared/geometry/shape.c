#include "shared/geometry/shape.h"

#include "shared/geometry/polygon.h"

enum {
    CYLINDER_FEWEST_SIDES = 16,
    CYLINDER_MOST_SIDES = 64,
    // A cylinder gets more sides until its polygon's corners stand out no more than this.
    CYLINDER_SLACK_MM = 10,
};

static struct point2 unit_vector(struct point2 vector)
{
    // Scale a short vector up first, so that its rounded length is still precise.
    while (dot(vector, vector) < (int64_t)1 << 56) {
        vector = point2_add(vector, vector);
    }
    int64_t length = fixed_sqrt(dot(vector, vector));
    return point2_between((struct point2){0, 0}, vector, SHAPE_PUSH_ONE, length);
}

static struct point2 outward_normal(struct point2 from, struct point2 to)
{
    struct point2 along = unit_vector(point2_sub(to, from));
    return (struct point2){-along.z, along.x};
}

// Where two edges meet after each has moved one unit along its normal.
static struct point2 mitre(struct point2 a, struct point2 b)
{
    int64_t one_squared = (int64_t)SHAPE_PUSH_ONE * SHAPE_PUSH_ONE;
    return point2_between((struct point2){0, 0}, point2_add(a, b), one_squared,
                          one_squared + dot(a, b));
}

static void add_spoke(struct shape *shape, struct point2 at, struct point2 push)
{
    ARRAY_PUSH(shape->spokes, (struct shape_spoke){at, push});
}

// A corner sharper than a right angle is cut square, so that no mitre exceeds 1.42 margins.
static void add_mitre(struct shape *shape, struct point2 before, struct point2 at,
                      struct point2 after)
{
    struct point2 in = outward_normal(before, at);
    struct point2 out = outward_normal(at, after);
    int64_t nearly_square = -(int64_t)SHAPE_PUSH_ONE * SHAPE_PUSH_ONE / 200;
    if (dot(in, out) >= nearly_square) {
        add_spoke(shape, at, mitre(in, out));
        return;
    }
    struct point2 tip = unit_vector(
        point2_add(unit_vector(point2_sub(at, before)), unit_vector(point2_sub(at, after))));
    add_spoke(shape, at, mitre(in, tip));
    add_spoke(shape, at, mitre(tip, out));
}

// A piece takes the whole outline's mitre at a convex corner. Where it was cut, it also moves out
// along its own edges' normals, so that neighbouring pieces overlap and leave no seam.
static void add_piece(struct shape *shape, const index_array *ring)
{
    const struct point2 *points = shape->outline.items;
    size_t count = shape->outline.count;
    uint32_t first = (uint32_t)shape->spokes.count;
    for (size_t i = 0; i < ring->count; i++) {
        size_t index = ring->items[i];
        struct point2 at = points[index];
        struct point2 before = points[(index + count - 1) % count];
        struct point2 after = points[(index + 1) % count];
        struct point2 piece_before = points[ring->items[(i + ring->count - 1) % ring->count]];
        struct point2 piece_after = points[ring->items[(i + 1) % ring->count]];
        bool convex = turn(before, at, after) > 0;
        if (convex) {
            add_mitre(shape, before, at, after);
        }
        if (!convex || !point2_equal(piece_before, before)) {
            add_spoke(shape, at, outward_normal(piece_before, at));
        }
        if (!convex || !point2_equal(piece_after, after)) {
            add_spoke(shape, at, outward_normal(at, piece_after));
        }
    }
    ARRAY_PUSH(shape->pieces, (struct shape_piece){first, (uint32_t)shape->spokes.count - first});
}

static struct shape *create(enum shape_kind kind, struct point3 size_mm,
                            const struct point2 *points, size_t count, struct error *error)
{
    struct shape *shape = memory_alloc(1, sizeof *shape);
    shape->kind = kind;
    shape->size_mm = size_mm;
    shape->references = 1;
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(shape->outline, points[i]);
        int64_t reach_mm = fixed_sqrt(dot(points[i], points[i])) + 1;
        shape->reach_mm = (int32_t)max_i64(shape->reach_mm, reach_mm);
    }
    if (!polygon_normalise(shape->outline.items, &shape->outline.count, error)) {
        shape_release(shape);
        return NULL;
    }
    index_arrays rings = {0};
    polygon_split_convex(shape->outline.items, shape->outline.count, &rings);
    for (size_t i = 0; i < rings.count; i++) {
        add_piece(shape, &rings.items[i]);
        ARRAY_FREE(rings.items[i]);
    }
    ARRAY_FREE(rings);
    return shape;
}

static bool check_size(const char *name, int32_t size_mm, struct error *error)
{
    if (size_mm < 1 || size_mm > SHAPE_EXTENT_LIMIT_MM) {
        return error_set(error, "%s must be from 0.001 to %d m, not %.10g", name,
                         SHAPE_EXTENT_LIMIT_MM / 1000, size_mm / 1e3);
    }
    return true;
}

struct shape *shape_create_box(struct point3 size_mm, struct error *error)
{
    if (!check_size("a box's size in x", size_mm.x, error) ||
        !check_size("a box's height", size_mm.y, error) ||
        !check_size("a box's size in z", size_mm.z, error)) {
        return NULL;
    }
    int32_t x = (size_mm.x + 1) / 2;
    int32_t z = (size_mm.z + 1) / 2;
    struct point2 corners[] = {{-x, -z}, {-x, z}, {x, z}, {x, -z}};
    return create(SHAPE_BOX, size_mm, corners, COUNT_OF(corners), error);
}

// How far from the centre the corners of a regular polygon round a circle lie. It allows for the
// rounding of their angles and then of their positions.
static int32_t corner_distance(int32_t radius_mm, int32_t sides)
{
    int32_t cosine = fixed_cos(FULL_TURN_MDEG / 2 / sides + 1);
    return (int32_t)((int64_t)radius_mm * TRIG_ONE / cosine) + 2;
}

struct shape *shape_create_cylinder(int32_t radius_mm, int32_t height_mm, struct error *error)
{
    if (!check_size("a cylinder's radius", radius_mm, error) ||
        !check_size("a cylinder's height", height_mm, error)) {
        return NULL;
    }
    int32_t sides = CYLINDER_FEWEST_SIDES;
    while (sides < CYLINDER_MOST_SIDES &&
           corner_distance(radius_mm, sides) - radius_mm > CYLINDER_SLACK_MM) {
        sides += 4;
    }
    // Flat sides face the axes, so that a cylinder is no wider than it says along them.
    struct point2 spoke = {corner_distance(radius_mm, sides), 0};
    struct point2 corners[CYLINDER_MOST_SIDES];
    for (int32_t i = 0; i < sides; i++) {
        corners[i] = point2_rotate(spoke, FULL_TURN_MDEG / 2 * (2 * i + 1) / sides);
    }
    struct point2 hull[CYLINDER_MOST_SIDES + 1];
    size_t count = polygon_hull(corners, (size_t)sides, hull);
    struct point3 size_mm = {radius_mm, height_mm, radius_mm};
    return create(SHAPE_CYLINDER, size_mm, hull, count, error);
}

struct shape *shape_create_outline(const struct point2 *points, size_t count, int32_t height_mm,
                                   struct error *error)
{
    if (!check_size("an outline's height", height_mm, error)) {
        return NULL;
    }
    if (count > SHAPE_POINT_LIMIT) {
        error_set(error, "an outline has at most %d points, not %zu", SHAPE_POINT_LIMIT, count);
        return NULL;
    }
    struct bounds allowed = bounds_around((struct point2){0, 0}, SHAPE_EXTENT_LIMIT_MM);
    for (size_t i = 0; i < count; i++) {
        if (!bounds_hold(allowed, points[i])) {
            error_set(error,
                      "point %zu of the outline is over %d m from the object's origin; give "
                      "points relative to \"at\"",
                      i, SHAPE_EXTENT_LIMIT_MM / 1000);
            return NULL;
        }
    }
    return create(SHAPE_OUTLINE, (struct point3){0, height_mm, 0}, points, count, error);
}

struct shape *shape_retain(struct shape *shape)
{
    if (shape) {
        shape->references++;
    }
    return shape;
}

void shape_release(struct shape *shape)
{
    if (!shape || --shape->references > 0) {
        return;
    }
    ARRAY_FREE(shape->outline);
    ARRAY_FREE(shape->spokes);
    ARRAY_FREE(shape->pieces);
    free(shape);
}
