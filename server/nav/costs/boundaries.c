#include "nav/costs/boundaries.h"

enum {
    CLEARANCE_MM = 4,
    // A crossing is found to within this fraction of a boundary.
    CROSSING_STEPS = 32,
};

// The way meets the boundary at the critical angle, whose sine is the ratio of the two prices.
struct refraction boundary_refract(const struct navmesh *navmesh,
                                   const struct navmesh_vertex *vertex, struct point2 point,
                                   int32_t price)
{
    struct point2 offset = point2_sub(point, navmesh->edges[vertex->first_edge].from);
    struct refraction best = {cost_at_price(cost_between((struct point2){0, 0}, offset), price),
                              .edge = NO_EDGE};
    for (uint32_t edge = boundary_first(navmesh, vertex); edge != NO_EDGE;
         edge = boundary_next(navmesh, edge)) {
        struct boundary boundary = boundary_of(navmesh, edge);
        struct point2 course = point2_sub(boundary.to, boundary.from);
        int64_t side = cross(course, offset);
        int64_t low = side > 0 ? boundary.right_price : boundary.left_price;
        int64_t high = side > 0 ? boundary.left_price : boundary.right_price;
        // A leg that ends a little on the cheap side has a mean price a little under the high one.
        bool crosses_high = price <= high && 4 * (int64_t)price > 3 * high;
        if (!crosses_high || low > high || dot(course, offset) <= 0) {
            continue;
        }
        int64_t length_mm = fixed_sqrt(dot(course, course));
        int64_t foot_mm = dot(course, offset) / length_mm;
        int64_t aside_mm = llabs(side) / length_mm;
        int64_t across = fixed_sqrt(high * high - low * low) + 1;
        int64_t along_mm = foot_mm - aside_mm * low / across;
        int64_t cost = (aside_mm * across + foot_mm * low) * COST_PER_MM / COST_PLAIN;
        if (along_mm > 0 && along_mm < length_mm && cost < best.cost) {
            best = (struct refraction){cost, edge, along_mm};
        }
    }
    return best;
}

static struct point2 point_at_step(const struct boundary *boundary, int64_t step)
{
    struct point2 course = point2_sub(boundary->to, boundary->from);
    return point2_add(boundary->from, (struct point2){(int32_t)(course.x * step / CROSSING_STEPS),
                                                      (int32_t)(course.z * step / CROSSING_STEPS)});
}

// Says whether the legs get cheaper as their common point moves on along the boundary.
static bool falls_at(const struct boundary *boundary, const struct priced_end ends[2], int64_t step)
{
    struct point2 course = point2_sub(boundary->to, boundary->from);
    struct point2 point = point_at_step(boundary, step);
    int64_t slope = 0;
    for (int i = 0; i < 2; i++) {
        struct point2 leg = point2_sub(point, ends[i].at);
        slope += dot(leg, course) / max_i64(1, fixed_sqrt(dot(leg, leg))) * ends[i].price;
    }
    return slope < 0;
}

// The cost is convex along the boundary, so the sign of its slope can be bisected.
struct point2 boundary_best_crossing(const struct boundary *boundary,
                                     const struct priced_end ends[2])
{
    if (!falls_at(boundary, ends, 1)) {
        return boundary->from;
    }
    int64_t low = 1;
    int64_t high = CROSSING_STEPS + 1;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(falls_at(boundary, ends, middle) ? &low : &high) = middle;
    }
    return point_at_step(boundary, low);
}

struct point2 boundary_clearance(const struct boundary *boundary)
{
    struct point2 course = point2_sub(boundary->to, boundary->from);
    int64_t left_mm = boundary->left_price < boundary->right_price ? CLEARANCE_MM : -CLEARANCE_MM;
    return point2_between((struct point2){0, 0}, (struct point2){course.z, -course.x}, left_mm,
                          fixed_sqrt(dot(course, course)));
}
