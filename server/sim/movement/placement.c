#include "sim/movement/placement.h"

#include "sim/movement/push.h"

enum {
    // How far a start that is inside something may be moved to get it out.
    STEP_OUT_RANGE_MM = 100 * 1000,
    SPAWN_ATTEMPTS = 16,
};

// The planning has the ground that the patrols near the point will cover in the next moment.
static struct planning planning_at(struct sim *sim, struct nav_agent agent, struct point3 point)
{
    struct planning planning = planning_for_agent(sim, agent);
    planning_add_sweeps(&planning,
                        bounds_around(xz_of(point), STEP_OUT_RANGE_MM + 2 * agent.radius_mm),
                        2 * SIM_REPLAN_LEAD_MS, NULL);
    return planning;
}

// If the plan overruns, the result is PLACEMENT_COVERED at the point itself.
static struct placement ask(struct planning *planning, struct point3 point,
                            enum nav_request_kind kind, int32_t range_mm)
{
    const struct nav_path *answer = &planning->answer;
    struct nav_request request = {.from = point, .kind = kind, .range_mm = range_mm};
    if (!planning_run(planning, request)) {
        return (struct placement){PLACEMENT_COVERED, point};
    }
    return answer->status == NAV_REACHED
               ? (struct placement){PLACEMENT_FREE, answer->points.items[0]}
               : (struct placement){.result = PLACEMENT_NONE};
}

// Places a point that is in a wall's margin, in a static object, or off the ground.
static struct placement place_on_ground(struct planning *planning, struct point3 point)
{
    struct placement placement = ask(planning, point, NAV_FIND_NEAREST, NAV_START_RANGE_MM);
    // Only a plan tells a start deep inside a static object from one that is far from any ground.
    if (placement.result == PLACEMENT_NONE &&
        planning_run(planning, (struct nav_request){.from = point, .to = point}) &&
        planning->answer.status != NAV_NO_START) {
        placement = ask(planning, point, NAV_FIND_NEAREST, STEP_OUT_RANGE_MM);
    }
    // There is no ground here on which to wait for a search.
    placement.result = placement.result == PLACEMENT_FREE ? PLACEMENT_FREE : PLACEMENT_NONE;
    return placement;
}

// Places a point that is on the ground and under an object.
static struct placement place_from_under(struct planning *planning, struct point3 point,
                                         bool may_pass_through)
{
    struct placement placement = ask(planning, point, NAV_FIND_EXIT, STEP_OUT_RANGE_MM);
    if (placement.result == PLACEMENT_NONE && may_pass_through) {
        placement = ask(planning, point, NAV_FIND_NEAREST, STEP_OUT_RANGE_MM);
    }
    return placement;
}

static struct placement place(struct sim *sim, struct nav_agent agent, struct point3 point,
                              bool may_pass_through)
{
    struct planning planning = planning_at(sim, agent, point);
    const struct nav_path *answer = &planning.answer;
    // With no range, this request only looks at what the point stands on and under.
    struct nav_request spot = {planning_agent(&planning), point, .kind = NAV_FIND_EXIT};
    nav_plan(sim->nav, &spot, NAV_UNLIMITED, &planning.answer);
    struct placement placement;
    if (answer->status == NAV_NO_START) {
        placement = place_on_ground(&planning, point);
    } else if (answer->status == NAV_REACHED) {
        placement = (struct placement){PLACEMENT_FREE, answer->points.items[0]};
    } else {
        placement = place_from_under(&planning, answer->points.items[0], may_pass_through);
    }
    planning_finish(&planning);
    return placement;
}

struct placement placement_near(struct sim *sim, struct nav_agent agent, struct point3 point)
{
    return place(sim, agent, point, true);
}

struct placement placement_on_return(struct sim *sim, struct nav_agent agent, struct point3 point)
{
    struct placement placement = place(sim, agent, point, false);
    placement.result = placement.result == PLACEMENT_FREE ? PLACEMENT_FREE : PLACEMENT_NONE;
    return placement;
}

struct placement placement_at_spawn(struct sim *sim, size_t radius_index,
                                    struct character_filter filter)
{
    struct nav_agent agent = {sim->radii_mm.items[radius_index], .filter = filter};
    struct placement placement = {.result = PLACEMENT_NONE};
    for (uint64_t i = 0; i < SPAWN_ATTEMPTS && placement.result == PLACEMENT_NONE; i++) {
        struct point3 point;
        if (spawns_pick(&sim->spawns.items[radius_index], sim->last_character + i, &point)) {
            placement = placement_near(sim, agent, point);
        }
    }
    return placement;
}

void placement_begin_search(struct sim *sim, struct character *character)
{
    struct point3 at = path_queue_position(&character->paths, sim->now_ms);
    struct planning planning = planning_at(sim, character_agent(character), at);
    struct nav_request request = {
        .from = at, .kind = NAV_FIND_NEAREST, .range_mm = STEP_OUT_RANGE_MM};
    push_begin_search(&planning, character, request);
    planning_finish(&planning);
}
