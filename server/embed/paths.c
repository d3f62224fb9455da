// The public bake and query.
#include "embed/arguments.h"
#include "embed/handle.h"

static const enum wend_status STATUSES[] = {
    [NAV_REACHED] = WEND_STATUS_REACHED,
    [NAV_PARTIAL] = WEND_STATUS_PARTIAL,
    [NAV_NO_START] = WEND_STATUS_NO_START,
};

static bool prepare(struct wend_nav *nav, double radius, int32_t *radius_mm)
{
    if (radius == 0) {
        *radius_mm = nav->scene->world->default_radius_mm;
    } else if (radius == WEND_NO_RADIUS) {
        *radius_mm = 0;
    } else if (!argument_milli("radius", radius, 0, RADIUS_LIMIT_MM, radius_mm, &nav->error)) {
        return false;
    }
    return scene_prepare(nav->scene, *radius_mm, &nav->error);
}

bool wend_nav_bake(struct wend_nav *nav, double radius)
{
    int32_t radius_mm = 0;
    return handle_begin(nav) && prepare(nav, radius, &radius_mm);
}

static const struct wend_nav_path *lend_path(struct wend_nav *nav)
{
    const point3_array *points = &nav->planned.points;
    nav->points.count = 0;
    for (size_t i = 0; i < points->count; i++) {
        struct point3 at = points->items[i];
        ARRAY_PUSH(nav->points, (struct wend_point){milli_to_number(at.x), milli_to_number(at.y),
                                                    milli_to_number(at.z)});
    }
    nav->path = (struct wend_nav_path){
        .size = sizeof nav->path,
        .status = STATUSES[nav->planned.status],
        .length = milli_to_number(scene_length_mm(points->items, points->count)),
        .points = nav->points.items,
        .point_count = nav->points.count,
    };
    return &nav->path;
}

const struct wend_nav_path *wend_nav_find_route(struct wend_nav *nav, struct wend_point from,
                                                struct wend_point to, double radius, bool exact)
{
    struct nav_request request = {.exact = exact};
    if (!handle_begin(nav) || !argument_point("from", from, &request.from, &nav->error) ||
        !argument_point("to", to, &request.to, &nav->error) ||
        !prepare(nav, radius, &request.agent.radius_mm)) {
        return NULL;
    }
    nav_plan(nav->scene->nav, &request, NAV_UNLIMITED, &nav->planned);
    return lend_path(nav);
}
