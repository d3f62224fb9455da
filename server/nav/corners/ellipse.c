#include "nav/corners/ellipse.h"

bool ellipse_init(struct ellipse *ellipse, const struct navmesh *navmesh, struct point2 focus,
                  struct point2 other, int64_t limit)
{
    int64_t length_mm = fixed_sqrt(distance_squared(focus, other));
    // The further millimetres allow for the rounding of costs.
    int64_t slack_mm = max_i64(0, limit / COST_PER_MM - length_mm) + 2;
    *ellipse = (struct ellipse){navmesh, focus, point2_sub(other, focus), length_mm, slack_mm};
    return slack_mm < length_mm;
}

// A ray from a focus, at an angle t to an axis of length d, leaves the ellipse with slack s at
//
//     s (d + s / 2) / (s + d (1 - cos t)).
//
// That falls as t grows, so the cone's ray that is nearer to the axis decides. The other focus lies
// a distance m from that ray, and d (1 - cos t) is at least m m / 2 d. All rounding keeps the cone.
bool ellipse_meets_cone(const void *context, const struct cone *cone)
{
    const struct ellipse *ellipse = context;
    struct point2 axis = ellipse->axis;
    bool starts_left = cross(axis, cone->right) > 0;
    bool ends_right = cross(axis, cone->left) < 0;
    if (starts_left == ends_right &&
        (!starts_left || dot(axis, cone->right) > 0 || dot(axis, cone->left) > 0)) {
        return true;
    }
    struct point2 ray = starts_left ? cone->right : cone->left;
    struct wall portal = navmesh_wall(ellipse->navmesh, cone->edge);
    int64_t ray_mm = fixed_sqrt(dot(ray, ray)) + 1;
    int64_t reached_mm = min_i64(dot(ray, point2_sub(portal.from, ellipse->focus)),
                                 dot(ray, point2_sub(portal.to, ellipse->focus))) /
                         ray_mm;
    int64_t miss_mm = dot(axis, ray) > 0 ? cross(axis, ray) / ray_mm : ellipse->length_mm;
    int64_t most_mm = ellipse->length_mm + 1;
    int64_t loss_mm = miss_mm * miss_mm / (2 * most_mm);
    return reached_mm * (ellipse->slack_mm + loss_mm) <=
           ellipse->slack_mm * (most_mm + ellipse->slack_mm);
}
