#include "shared/geometry/outline.h"

#include "shared/geometry/polygon.h"

enum {
    // SHAPE_PUSH_ONE times TRIG_ONE is 2 to this power.
    PLACED_FRACTION_BITS = 54,
};

static bool is_swept(const struct obstacle *obstacle)
{
    return obstacle->sweep.x != 0 || obstacle->sweep.z != 0;
}

// The finished pieces fill the front of `points`. The back half holds the piece being made.
static size_t half_capacity(const struct obstacle *obstacle)
{
    return obstacle->shape->spokes.count * (is_swept(obstacle) ? 2 : 1) + 1;
}

// Takes all the memory at once, so that pointers into it hold while the outline is built.
static void outline_reserve(struct outline *outline, const struct obstacle *obstacle)
{
    ARRAY_RESERVE(outline->points, 2 * half_capacity(obstacle));
    ARRAY_RESERVE(outline->pieces, obstacle->shape->pieces.count);
}

static int32_t round_placed(int128 value)
{
    return (int32_t)((value + ((int128)1 << (PLACED_FRACTION_BITS - 1))) >> PLACED_FRACTION_BITS);
}

// Grows, turns and only then rounds, so that the errors do not add up.
static struct point2 place_spoke(struct shape_spoke spoke, int32_t margin_mm, int64_t sine,
                                 int64_t cosine)
{
    int64_t x = (int64_t)spoke.at.x * SHAPE_PUSH_ONE + (int64_t)spoke.push.x * margin_mm;
    int64_t z = (int64_t)spoke.at.z * SHAPE_PUSH_ONE + (int64_t)spoke.push.z * margin_mm;
    return (struct point2){
        round_placed((int128)x * cosine + (int128)z * sine),
        round_placed((int128)z * cosine - (int128)x * sine),
    };
}

static void add_hull(struct outline *outline, struct point2 *corners, size_t count)
{
    struct point2 *hull = outline->points.items + outline->points.count;
    struct outline_piece piece = {
        .first = (uint32_t)outline->points.count,
        .count = (uint32_t)polygon_hull(corners, count, hull),
    };
    piece.bounds = bounds_of_points(hull, piece.count);
    outline->points.count += piece.count;
    ARRAY_PUSH(outline->pieces, piece);
}

void outline_build(struct outline *outline, const struct obstacle *obstacle, int32_t margin_mm)
{
    const struct shape *shape = obstacle->shape;
    outline_reserve(outline, obstacle);
    outline->points.count = 0;
    outline->pieces.count = 0;
    int64_t sine = fixed_sin(obstacle->yaw_mdeg);
    int64_t cosine = fixed_cos(obstacle->yaw_mdeg);
    struct point2 *corners = outline->points.items + half_capacity(obstacle);
    for (size_t i = 0; i < shape->pieces.count; i++) {
        struct shape_piece piece = shape->pieces.items[i];
        size_t count = 0;
        for (size_t j = piece.first; j < piece.first + piece.count; j++) {
            struct point2 offset = place_spoke(shape->spokes.items[j], margin_mm, sine, cosine);
            struct point2 corner = point2_add(xz_of(obstacle->at), offset);
            corners[count++] = corner;
            if (is_swept(obstacle)) {
                corners[count++] = point2_add(corner, obstacle->sweep);
            }
        }
        add_hull(outline, corners, count);
    }
}

void outline_finish(struct outline *outline)
{
    ARRAY_FREE(outline->points);
    ARRAY_FREE(outline->pieces);
}

bool outline_contains(const struct outline *outline, struct point2 point)
{
    for (size_t i = 0; i < outline->pieces.count; i++) {
        const struct outline_piece *piece = &outline->pieces.items[i];
        if (bounds_hold(piece->bounds, point) &&
            convex_contains(outline->points.items + piece->first, piece->count, point)) {
            return true;
        }
    }
    return false;
}

struct bounds obstacle_bounds(const struct obstacle *obstacle, int32_t margin_mm)
{
    int32_t reach_mm = obstacle->shape->reach_mm + margin_mm + margin_mm / 2 + 2;
    struct bounds still = bounds_around(xz_of(obstacle->at), reach_mm);
    struct bounds swept = bounds_include(still, point2_add(still.min, obstacle->sweep));
    return bounds_include(swept, point2_add(still.max, obstacle->sweep));
}
