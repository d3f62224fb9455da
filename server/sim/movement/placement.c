#include "sim/movement/placement.h"

#include "sim/movement/push.h"
#include "sim/movement/route.h"

enum {
    // How far a start that is inside something may be moved to get it out.
    STEP_OUT_RANGE_MM = 100 * 1000,
    SPAWN_ATTEMPTS = 16,
};

static struct nav_request request_at(struct sim *sim, int32_t radius_mm, struct point3 point)
{
    route_reset(sim, NULL);
    route_add_sweeps(sim, bounds_around(plan_of(point), STEP_OUT_RANGE_MM + 2 * radius_mm),
                     sim->now_ms, sim->now_ms + 2 * SIM_REPLAN_LEAD_MS, NULL);
    return (struct nav_request){route_agent(sim, radius_mm), .from = point, .to = point};
}

// If the plan overruns, the result is PLACEMENT_COVERED at the request's own point.
static struct placement ask(struct sim *sim, struct nav_request request, enum nav_request_kind kind,
                            int32_t range_mm)
{
    const struct nav_path *path = &sim->scratch.path;
    request.kind = kind;
    request.range_mm = range_mm;
    if (!route_plan(sim, &request)) {
        return (struct placement){PLACEMENT_COVERED, request.from};
    }
    return path->status == NAV_REACHED ? (struct placement){PLACEMENT_FREE, path->points.items[0]}
                                       : (struct placement){.result = PLACEMENT_NONE};
}

// For a point in a wall's margin, in a static object, or off the ground.
static struct placement place_on_ground(struct sim *sim, struct nav_request request)
{
    struct placement placement = ask(sim, request, NAV_FIND_NEAREST, NAV_START_RANGE_MM);
    // Only a plan tells a start deep inside a static object from one that is far from any ground.
    if (placement.result == PLACEMENT_NONE && route_plan(sim, &request) &&
        sim->scratch.path.status != NAV_NO_START) {
        placement = ask(sim, request, NAV_FIND_NEAREST, STEP_OUT_RANGE_MM);
    }
    // There is no place here at which to wait for a search.
    placement.result = placement.result == PLACEMENT_FREE ? PLACEMENT_FREE : PLACEMENT_NONE;
    return placement;
}

static struct placement place(struct sim *sim, int32_t radius_mm, struct point3 point,
                              bool may_pass_through)
{
    const struct nav_path *path = &sim->scratch.path;
    struct nav_request request = request_at(sim, radius_mm, point);
    // With no range, this only looks at what the point stands on and under.
    struct nav_request spot = request;
    spot.kind = NAV_FIND_EXIT;
    nav_plan(sim->nav, &spot, NAV_UNLIMITED, &sim->scratch.path);
    if (path->status == NAV_NO_START) {
        return place_on_ground(sim, request);
    }
    request.from = path->points.items[0];
    if (path->status == NAV_REACHED) {
        return (struct placement){PLACEMENT_FREE, request.from};
    }
    struct placement placement = ask(sim, request, NAV_FIND_EXIT, STEP_OUT_RANGE_MM);
    if (placement.result == PLACEMENT_NONE && may_pass_through) {
        placement = ask(sim, request, NAV_FIND_NEAREST, STEP_OUT_RANGE_MM);
    }
    return placement;
}

struct placement placement_near(struct sim *sim, int32_t radius_mm, struct point3 point)
{
    return place(sim, radius_mm, point, true);
}

struct placement placement_on_return(struct sim *sim, int32_t radius_mm, struct point3 point)
{
    struct placement placement = place(sim, radius_mm, point, false);
    placement.result = placement.result == PLACEMENT_FREE ? PLACEMENT_FREE : PLACEMENT_NONE;
    return placement;
}

struct placement placement_at_spawn(struct sim *sim, size_t radius_index)
{
    struct placement placement = {.result = PLACEMENT_NONE};
    for (uint64_t i = 0; i < SPAWN_ATTEMPTS && placement.result == PLACEMENT_NONE; i++) {
        struct point3 point;
        if (spawns_pick(&sim->spawns.items[radius_index], sim->last_character + i, &point)) {
            placement = placement_near(sim, sim->radii_mm.items[radius_index], point);
        }
    }
    return placement;
}

void placement_begin_search(struct sim *sim, struct character *character)
{
    struct nav_request request =
        request_at(sim, character->radius_mm, itinerary_position(&character->walks, sim->now_ms));
    request.kind = NAV_FIND_NEAREST;
    request.range_mm = STEP_OUT_RANGE_MM;
    push_begin_search(sim, character, &request);
}
