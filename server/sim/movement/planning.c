#include "sim/movement/planning.h"

enum {
    // A sweep is made of at most this many straight moves. Beyond that it cuts corners.
    SWEEP_PIECE_LIMIT = 16,
    // This leaves room among the planner's extra obstacles for the fence that route.c adds.
    OBSTACLE_LIMIT = NAV_EXTRA_LIMIT - 1,
};

struct planning planning_for_agent(struct sim *sim, struct nav_agent agent)
{
    return (struct planning){.sim = sim, .radius_mm = agent.radius_mm, .filter = agent.filter};
}

struct planning planning_for_character(struct sim *sim, const struct character *character)
{
    struct planning planning = planning_for_agent(sim, character_agent(character));
    for (size_t i = 0; i < character->markers.count; i++) {
        const struct marker *marker = &character->markers.items[i];
        if (marker->expires_ms <= sim->now_ms) {
            continue;
        }
        if (marker->link != NAV_NO_LINK) {
            ARRAY_PUSH(planning.closed_links, marker->link);
        }
        // A character on a closed link may leave it by either end, so it needs the obstacle too.
        ARRAY_PUSH(planning.obstacles, (struct obstacle){sim->marker_shape, .at = marker->at});
    }
    return planning;
}

void planning_finish(struct planning *planning)
{
    ARRAY_FREE(planning->obstacles);
    ARRAY_FREE(planning->closed_links);
    nav_path_finish(&planning->answer);
}

void planning_add_sweep(struct planning *planning, uint32_t patrol, int64_t from_ms,
                        int64_t until_ms)
{
    struct mover mover = object_mover(objects_get(&planning->sim->objects, patrol));
    assert(mover.motion && from_ms <= until_ms);
    int64_t shortest_ms = (until_ms - from_ms) / SWEEP_PIECE_LIMIT + 1;
    while (planning->obstacles.count < OBSTACLE_LIMIT) {
        int64_t corner_ms = motion_leg_at(mover.motion, from_ms * US_PER_MS).end_us / US_PER_MS + 1;
        int64_t to_ms = min_i64(max_i64(corner_ms, from_ms + shortest_ms), until_ms);
        struct obstacle piece = mover_obstacle_at(&mover, from_ms);
        piece.sweep = point2_sub(xz_of(motion_position(mover.motion, to_ms)), xz_of(piece.at));
        ARRAY_PUSH(planning->obstacles, piece);
        if (to_ms == until_ms) {
            break;
        }
        from_ms = to_ms;
    }
}

void planning_add_loop(struct planning *planning, uint32_t patrol)
{
    const struct object *object = objects_get(&planning->sim->objects, patrol);
    const point3_array *points = &object->patrol.points;
    // A patrol between two points comes back the way that it went.
    size_t legs = points->count == 2 ? 1 : points->count;
    for (size_t i = 0; i < legs && planning->obstacles.count < OBSTACLE_LIMIT; i++) {
        struct obstacle piece = object->obstacle;
        piece.at = points->items[i];
        piece.sweep = point2_sub(xz_of(points->items[(i + 1) % points->count]), xz_of(piece.at));
        ARRAY_PUSH(planning->obstacles, piece);
    }
}

void planning_add_sweeps(struct planning *planning, struct bounds bounds, int64_t duration_ms,
                         index_array *patrols)
{
    struct sim *sim = planning->sim;
    index_array near = object_index_find_patrols(sim, bounds, planning->filter);
    workload_add(&sim->workload, WORK_OBJECT_SKIPPED, (int64_t)sim->object_index.patrols.count);
    workload_add(&sim->workload, WORK_CONTACT_TEST, (int64_t)near.count);
    for (size_t i = 0; i < near.count; i++) {
        planning_add_sweep(planning, near.items[i], sim->now_ms, sim->now_ms + duration_ms);
        while (patrols && patrols->count < planning->obstacles.count) {
            ARRAY_PUSH(*patrols, near.items[i]);
        }
    }
    ARRAY_FREE(near);
}

struct nav_agent planning_agent(const struct planning *planning)
{
    return (struct nav_agent){
        .radius_mm = planning->radius_mm,
        .extra_obstacles = planning->obstacles.items,
        .extra_obstacle_count = planning->obstacles.count,
        .closed_links = planning->closed_links.items,
        .closed_link_count = planning->closed_links.count,
        .filter = planning->filter,
    };
}

static void report_timing(const struct sim *sim, enum sim_plan_mark mark)
{
    if (sim->options.timing) {
        sim->options.timing(sim->options.context, mark);
    }
}

bool planning_run(struct planning *planning, struct nav_request request)
{
    struct sim *sim = planning->sim;
    const struct sim_options *options = &sim->options;
    uint64_t plan = ++sim->last_plan;
    int64_t steps = options->budget ? options->budget(options->context, plan)
                                    : workload_plan_steps(&sim->workload);
    request.agent = planning_agent(planning);
    report_timing(sim, SIM_PLAN_BEGINS);
    bool is_done = steps > 0 && nav_plan(sim->nav, &request, steps, &planning->answer);
    workload_add_steps(&sim->workload, steps > 0 ? planning->answer.steps : 0);
    workload_add(&sim->workload, is_done ? WORK_PLAN : WORK_OVERRUN, 1);
    report_timing(sim, is_done ? (enum sim_plan_mark)planning->answer.stage : SIM_PLAN_OVERRAN);
    if (!is_done && options->overran) {
        options->overran(options->context, plan);
    }
    return is_done;
}

void planning_defer(const struct planning *planning, struct nav_request request,
                    struct search_purpose purpose)
{
    request.agent = planning_agent(planning);
    searches_add(&planning->sim->searches, purpose, &request);
}
