#include "sim/movement/steer.h"

#include "shared/geometry/profile.h"
#include "shared/motion/steering.h"
#include "sim/core/pace.h"

static_assert((int)PACE_WHOLE == (int)STEERING_WHOLE,
              "steering gives the shares that time a route");

// A position along a path is rounded, and may lie a millimetre inside the margin. On stairs it may
// also lie off the ground, and then it keeps its height, so that the paths join.
static struct point3 free_start(struct nav *nav, const struct nav_agent *agent, struct point3 from)
{
    struct point3 start;
    if (!nav_nearest(nav, agent, from, STEERING_TOUCH_MM, &start)) {
        return from;
    }
    bool keeps_height = !nav_is_flat(nav, agent->radius_mm) &&
                        llabs((int64_t)from.y - start.y) <= PROFILE_TOLERANCE_MM;
    return keeps_height ? at_height(xz_of(start), from.y) : start;
}

void steer_path(const struct planning *planning, const struct character *character,
                struct point3 from, int64_t start_ms, struct path *path)
{
    struct sim *sim = planning->sim;
    struct pace pace = pace_of(sim->nav, character);
    struct nav_agent agent = planning_agent(planning);
    struct steering_request request = {free_start(sim->nav, &agent, from), character->heading,
                                       pace.speed_mm_s, .length_limit_mm = INT32_MAX};
    struct steering_ground ground = nav_steering_ground(sim->nav, &agent);
    struct steered_way way = {0};
    path->status = steering_find_way(&ground, request, &way) ? STATUS_REACHED : STATUS_PARTIAL;
    workload_add(&sim->workload, WORK_CAST, way.cast_count);
    path_set(path,
             (struct motion_spec){start_ms, pace.speed_mm_s, way.points.items, way.points.count},
             way.links.items);
    pace_time_route(pace, path, way.shares.items);
    steered_way_finish(&way);
}
