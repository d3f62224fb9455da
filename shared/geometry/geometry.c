#include "shared/geometry/geometry.h"

static bool coordinate_in_limits(int32_t value)
{
    return value >= -COORDINATE_LIMIT_MM && value <= COORDINATE_LIMIT_MM;
}

bool point_in_limits(struct point3 point)
{
    return coordinate_in_limits(point.x) && coordinate_in_limits(point.y) &&
           coordinate_in_limits(point.z);
}

static int32_t between(int32_t a, int32_t b, int64_t numerator, int64_t denominator)
{
    return (int32_t)(a + fixed_divide(((int128)b - a) * numerator, denominator));
}

struct point2 point2_between(struct point2 a, struct point2 b, int64_t numerator,
                             int64_t denominator)
{
    return (struct point2){
        between(a.x, b.x, numerator, denominator),
        between(a.z, b.z, numerator, denominator),
    };
}

struct point3 point3_between(struct point3 a, struct point3 b, int64_t numerator,
                             int64_t denominator)
{
    struct point2 plan = point2_between(xz_of(a), xz_of(b), numerator, denominator);
    return at_height(plan, between(a.y, b.y, numerator, denominator));
}

struct point2 point2_rotate(struct point2 point, int32_t yaw_mdeg)
{
    int64_t sine = fixed_sin(yaw_mdeg);
    int64_t cosine = fixed_cos(yaw_mdeg);
    return (struct point2){
        (int32_t)fixed_divide(point.x * cosine + point.z * sine, TRIG_ONE),
        (int32_t)fixed_divide(point.z * cosine - point.x * sine, TRIG_ONE),
    };
}

struct point2 segment_nearest(struct point2 a, struct point2 b, struct point2 point)
{
    return xz_of(segment3_nearest(at_height(a, 0), at_height(b, 0), at_height(point, 0)));
}

struct point3 segment3_nearest(struct point3 a, struct point3 b, struct point3 point)
{
    int64_t along = dot(point2_sub(xz_of(b), xz_of(a)), point2_sub(xz_of(point), xz_of(a)));
    along += ((int64_t)b.y - a.y) * ((int64_t)point.y - a.y);
    if (along <= 0) {
        return a;
    }
    int64_t whole = distance3_squared(a, b);
    return along >= whole ? b : point3_between(a, b, along, whole);
}

bool segments_meet(struct point2 a, struct point2 b, struct point2 c, struct point2 d)
{
    return bounds_meet(bounds_of(a, b), bounds_of(c, d)) &&
           sign_of(turn(a, b, c)) * sign_of(turn(a, b, d)) <= 0 &&
           sign_of(turn(c, d, a)) * sign_of(turn(c, d, b)) <= 0;
}
