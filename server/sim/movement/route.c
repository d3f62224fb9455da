#include "sim/movement/route.h"

#include "sim/movement/follow.h"
#include "sim/movement/side.h"
#include "sim/movement/steer.h"

enum {
    // Whatever stops a steering character lies this near to its way.
    STEER_REACH_MM = 2000,
    // A sweep is made of at most this many straight moves. Beyond that it cuts corners.
    SWEEP_PIECE_LIMIT = 16,
    // Leaves room among the planner's extra obstacles for a fence.
    EXTRA_LIMIT = NAV_EXTRA_LIMIT - 1,
};

void route_reset(struct sim *sim, const struct character *character)
{
    struct scratch *scratch = &sim->scratch;
    scratch->extras.count = 0;
    scratch->closed_links.count = 0;
    for (size_t i = 0; character && i < character->marks.count; i++) {
        const struct mark *mark = &character->marks.items[i];
        if (mark->expires_ms <= sim->now_ms) {
            continue;
        }
        if (mark->link != NAV_NO_LINK) {
            ARRAY_PUSH(scratch->closed_links, mark->link);
        }
        // One who is on a closed link may leave by either end, so this is needed there too.
        ARRAY_PUSH(scratch->extras, (struct obstacle){sim->mark_shape, .at = mark->at});
    }
}

void route_add_sweep(struct sim *sim, uint32_t object, int64_t from_ms, int64_t until_ms)
{
    struct contact_body body = object_body(objects_get(&sim->objects, object));
    int64_t shortest_ms = (until_ms - from_ms) / SWEEP_PIECE_LIMIT + 1;
    while (sim->scratch.extras.count < EXTRA_LIMIT) {
        int64_t corner_ms = motion_leg_at(body.patrol, from_ms * US_PER_MS).end_us / US_PER_MS + 1;
        int64_t to_ms = min_i64(max_i64(corner_ms, from_ms + shortest_ms), until_ms);
        struct obstacle piece = contact_obstacle_at(&body, from_ms);
        piece.sweep = point2_sub(plan_of(motion_position(body.patrol, to_ms)), plan_of(piece.at));
        ARRAY_PUSH(sim->scratch.extras, piece);
        if (to_ms == until_ms) {
            break;
        }
        from_ms = to_ms;
    }
}

void route_add_loop(struct sim *sim, uint32_t object)
{
    const struct object *patrol = objects_get(&sim->objects, object);
    const point3_array *points = &patrol->patrol.points;
    // A patrol between two points comes back the way that it went.
    size_t legs = points->count == 2 ? 1 : points->count;
    for (size_t i = 0; i < legs && sim->scratch.extras.count < EXTRA_LIMIT; i++) {
        struct obstacle piece = patrol->obstacle;
        piece.at = points->items[i];
        piece.sweep =
            point2_sub(plan_of(points->items[(i + 1) % points->count]), plan_of(piece.at));
        ARRAY_PUSH(sim->scratch.extras, piece);
    }
}

void route_add_sweeps(struct sim *sim, struct bounds bounds, int64_t from_ms, int64_t until_ms,
                      index_array *ids)
{
    struct scratch *scratch = &sim->scratch;
    objects_find_patrols(&sim->objects, bounds, &scratch->objects);
    workload_add(&sim->workload, WORK_OBJECT_SKIPPED, (int64_t)sim->objects.patrols.count);
    workload_add(&sim->workload, WORK_CONTACT_TEST, (int64_t)scratch->objects.count);
    for (size_t i = 0; i < scratch->objects.count; i++) {
        uint32_t id = scratch->objects.items[i];
        route_add_sweep(sim, id, from_ms, until_ms);
        while (ids && ids->count < scratch->extras.count) {
            ARRAY_PUSH(*ids, id);
        }
    }
}

struct nav_agent route_agent(const struct sim *sim, int32_t radius_mm)
{
    return (struct nav_agent){
        .radius_mm = radius_mm,
        .extra_obstacles = sim->scratch.extras.items,
        .extra_obstacle_count = sim->scratch.extras.count,
        .closed_links = sim->scratch.closed_links.items,
        .closed_link_count = sim->scratch.closed_links.count,
    };
}

static void mark_time(const struct sim *sim, enum sim_plan_mark mark)
{
    if (sim->options.timing) {
        sim->options.timing(sim->options.context, mark);
    }
}

bool route_plan(struct sim *sim, const struct nav_request *request)
{
    const struct sim_options *options = &sim->options;
    uint64_t plan = ++sim->last_plan;
    int64_t steps = options->budget ? options->budget(options->context, plan)
                                    : workload_plan_steps(&sim->workload);
    mark_time(sim, SIM_PLAN_BEGINS);
    bool is_done = steps > 0 && nav_plan(sim->nav, request, steps, &sim->scratch.path);
    workload_add_steps(&sim->workload, steps > 0 ? sim->scratch.path.steps : 0);
    workload_add(&sim->workload, is_done ? WORK_PLAN : WORK_OVERRUN, 1);
    if (is_done) {
        mark_time(sim, (enum sim_plan_mark)sim->scratch.path.stage);
        return true;
    }
    mark_time(sim, SIM_PLAN_OVERRAN);
    if (options->overran) {
        options->overran(options->context, plan);
    }
    return false;
}

struct nav_request route_request(const struct sim *sim, const struct character *character,
                                 struct point3 from)
{
    return (struct nav_request){
        .agent = route_agent(sim, character->radius_mm),
        .from = from,
        .to = character->goal,
    };
}

void route_adopt(struct sim *sim, const struct character *character, struct start start,
                 struct walk *walk)
{
    const struct nav_path *path = &sim->scratch.path;
    struct motion_plan plan = {start.time_ms, character->speed_mm_s, &start.at, 1};
    walk->status = path->status == NAV_REACHED ? STATUS_REACHED : STATUS_PARTIAL;
    sim->scratch.blockers = path->status == NAV_PARTIAL
                                ? bounds_include(path->blockers, plan_of(ARRAY_LAST(path->points)))
                                : EVERYWHERE;
    if (path->points.count == 0) {
        walk_set(walk, plan, NULL);
        return;
    }
    plan.points = path->points.items;
    plan.count = path->points.count;
    walk_set(walk, plan, path->links.items);
    if (character->intent == INTENT_FOLLOW) {
        follow_fit(character, walk);
    }
}

bool route_find(struct sim *sim, const struct character *character, struct start start,
                bool keep_side, struct walk *walk)
{
    if (character->intent == INTENT_STEER) {
        steer_walk(sim, character, start, walk);
        sim->scratch.blockers = bounds_grown(walk->motion.bounds, STEER_REACH_MM);
        return true;
    }
    struct nav_request request = route_request(sim, character, start.at);
    if (!route_plan(sim, &request)) {
        return false;
    }
    route_adopt(sim, character, start, walk);
    if (keep_side && character->intent == INTENT_GO) {
        side_keep(sim, character, start, walk);
    }
    return true;
}
