#include "nav/query/query.h"

#include "nav/objects/boundary.h"
#include "nav/query/enclosure.h"
#include "nav/query/on_grid.h"
#include "nav/query/outcome.h"
#include "nav/query/probes.h"

#include <string.h>

enum {
    // A walk is not worth tightening if it has this many turns more than its route, and is also
    // this many times as long.
    WALK_TURN_LIMIT = 400,
    WALK_LENGTH_FACTOR = 4,
    // Most searches end sooner than it would take to prove that their target can be reached.
    UNPROVEN_SEARCH_STEPS = 300,
};

void query_init(struct query *query, struct atlas *atlas, struct object_hash *objects,
                struct object_hash *statics)
{
    *query = (struct query){0};
    setting_init(&query->setting, atlas, objects, statics);
}

void query_finish(struct query *query)
{
    setting_finish(&query->setting);
    on_grid_destroy(query->on_grid);
    tightener_finish(&query->tightener);
    search_finish(&query->search);
    reach_finish(&query->reach);
    drape_finish(&query->drape);
    ARRAY_FREE(query->best);
    ARRAY_FREE(query->other);
}

void query_begin(struct query *query, const struct nav_request *request, const bool *passable)
{
    setting_open(&query->setting, &request->agent, passable);
    query->request = *request;
    query->request.exact = request->exact && request->kind == NAV_FIND_PATH;
}

void query_keep(struct query *query, const waypoint_array *path)
{
    ARRAY_RESERVE(query->best, path->count);
    query->best.count = path->count;
    memcpy(query->best.items, path->items, path->count * sizeof *path->items);
}

static void stay_put(struct query *query)
{
    query->target = query->start;
    query->best.count = 0;
    ARRAY_PUSH(query->best, query->start);
    query->phase = QUERY_DONE;
}

// Someone who is already as near to a blocked goal as one can get does not shuffle about.
void query_aim_at(struct query *query, struct waypoint target)
{
    struct point3 goal = query->to.point;
    int64_t gain_mm = fixed_sqrt(distance3_squared(query->start.place.at, goal)) -
                      fixed_sqrt(distance3_squared(target.place.at, goal));
    query->target = target;
    query->phase = QUERY_ROUTE;
    // On a pinch, one point may settle on one side as a start and on the other as a goal.
    bool is_there =
        point3_equal(query->from.point, goal) && points_touch(query->start.place.at, goal);
    if (is_there || point3_equal(target.place.at, query->start.place.at) ||
        (!points_touch(target.place.at, goal) && gain_mm <= TOUCHING_MM)) {
        stay_put(query);
    }
}

void query_cut_off(struct query *query, struct bounds enclosure)
{
    query->enclosure = query->is_cut_off ? bounds_union(query->enclosure, enclosure) : enclosure;
    query->is_cut_off = true;
}

void query_aim_at_boundary(struct query *query, struct place nearest)
{
    struct setting *setting = &query->setting;
    struct bounds nearer = bounds_nearer(query->to.point, nearest.at);
    query->is_proven = true;
    query_cut_off(query, boundary_blockers(&setting->detour, &setting->view,
                                           waypoint_plan(&query->start), nearer));
    query_aim_at(query, waypoint_on_ground(nearest));
}

// Is the link by which the route arrives at a waypoint open, and clear of objects?
static bool is_link_free(struct query *query, const struct waypoint *to)
{
    struct setting *setting = &query->setting;
    const struct links *links = &setting->atlas->links;
    const struct waypoint *from = to - 1;
    struct nav_segment segment = {outcome_on_link(links, from, to->link),
                                  outcome_on_link(links, to, to->link)};
    struct leg leg = {segment.from, segment.to, FRACTION_ZERO, NO_CELL};
    struct passage passage;
    bool is_free = gates_allow_leg(&setting->gates, links, &links->items.items[to->link], &segment,
                                   from == setting->route.items) &&
                   !view_first_passage(&setting->view, &leg, &passage);
    if (!is_free && setting->detour.explanation) {
        ARRAY_PUSH(setting->detour.explanation->impassable, segment);
    }
    return is_free;
}

// Takes each stretch of the route that is on the ground through the detour.
static enum detour_result walk_route(struct query *query)
{
    struct setting *setting = &query->setting;
    const waypoint_array *route = &setting->route;
    enum detour_result worst = DETOUR_CLEAR;
    setting->walk.count = 0;
    ARRAY_PUSH(setting->walk, route->items[0]);
    for (size_t first = 0, end = 1; end < route->count && worst <= DETOUR_FOUND; first = end - 1) {
        enum detour_result result = DETOUR_CLEAR;
        if (route->items[end].link != NAV_NO_LINK) {
            result = is_link_free(query, &route->items[end]) ? DETOUR_CLEAR : DETOUR_UNSURE;
            ARRAY_PUSH(setting->walk, route->items[end]);
            end++;
        } else {
            while (end < route->count && route->items[end].link == NAV_NO_LINK) {
                end++;
            }
            result = detour_run(&setting->detour, &setting->view, route->items + first, end - first,
                                &setting->walk);
        }
        worst = result > worst ? result : worst;
    }
    return worst;
}

static void begin_search(struct query *query)
{
    struct setting *setting = &query->setting;
    struct deck_request request = {
        &setting->atlas->links, &setting->gates, &setting->view,
        &setting->statics,      &query->start,   &query->target,
    };
    deck_build(&setting->deck, &request);
    search_begin(&query->search, setting, &query->target, query->request.exact);
    query->search_start_steps = setting_steps(setting);
    query->stage = NAV_STAGE_SEARCH;
    query->phase = QUERY_SEARCH;
}

// Returns true if the tightened walk is good enough to be the answer.
static bool take_detour(struct query *query)
{
    struct setting *setting = &query->setting;
    int64_t route_cost = waypoints_cost(&setting->route);
    bool is_far_round = setting->walk.count > setting->route.count + WALK_TURN_LIMIT &&
                        waypoints_cost(&setting->walk) > WALK_LENGTH_FACTOR * route_cost;
    if (query->request.exact || is_far_round ||
        !tighten(&query->tightener, &setting->view, &setting->walk, &query->other)) {
        return false;
    }
    query_keep(query, &query->other);
    query->best_cost = waypoints_cost(&query->best);
    return query->best_cost <= route_cost + route_cost / DETOUR_SLACK_DIVISOR;
}

static enum detour_result route_and_walk(struct query *query)
{
    struct setting *setting = &query->setting;
    struct nav_explanation *explanation = query->request.explanation;
    setting->detour.have_met = false;
    if (!router_find(&setting->router, &query->start, &query->target, &setting->route)) {
        return DETOUR_UNSURE;
    }
    if (!setting->view.has_pieces && setting->atlas->links.items.count == 0 && !explanation) {
        return DETOUR_CLEAR;
    }
    setting->detour.explanation = explanation;
    enum detour_result result = walk_route(query);
    setting->detour.explanation = NULL;
    if (explanation) {
        explanation_set_ways(explanation, &setting->route, &setting->walk);
    }
    return result;
}

// Returns true if the detour has shown the target to be cut off, and another has taken its place.
static bool prove_cut_off(struct query *query, enum detour_result result)
{
    struct setting *setting = &query->setting;
    if (query->is_proven || setting->atlas->links.items.count > 0) {
        return false;
    }
    struct enclosure enclosure;
    if (result == DETOUR_CUT_OFF &&
        boundary_nearest(&setting->detour, &setting->view, plan_of(query->to.point),
                         &enclosure.nearest)) {
        query_aim_at_boundary(query, enclosure.nearest);
        return true;
    }
    if (result != DETOUR_UNSURE || setting->view.terrain->level || query->request.exact ||
        !enclosure_prove(setting, query->to.point, &enclosure)) {
        return false;
    }
    query->is_proven = true;
    query_cut_off(query, enclosure.blockers);
    query_aim_at(query, waypoint_on_ground(enclosure.nearest));
    return true;
}

static void run_route(struct query *query)
{
    struct setting *setting = &query->setting;
    query->best.count = 0;
    query->best_cost = COST_INFINITE;
    query->phase = QUERY_DONE;
    enum detour_result result = route_and_walk(query);
    if (result == DETOUR_CLEAR) {
        query_keep(query, &setting->route);
        return;
    }
    query->stage = query->stage == NAV_STAGE_ROUTE ? NAV_STAGE_DETOUR : query->stage;
    if (prove_cut_off(query, result)) {
        return;
    }
    query->is_proven = query->is_proven || result == DETOUR_FOUND;
    if (result != DETOUR_FOUND || !take_detour(query)) {
        begin_search(query);
    }
}

static void run_reach(struct query *query)
{
    reach_run(&query->reach, &query->setting, &query->start, query->to.point);
    query->is_proven = true;
    if (!query->reach.has_goal) {
        query_cut_off(query, query->reach.blockers);
        query_aim_at(query, query->reach.nearest);
    }
}

static bool is_searched(void *context, struct place place)
{
    return search_reaches(context, place);
}

static void run_salvage(struct query *query)
{
    struct setting *setting = &query->setting;
    struct nearest_request request = {
        .point = query->to.point,
        .range_mm = fixed_sqrt(distance3_squared(query->start.place.at, query->to.point)) + 1,
        .accepts = is_searched,
        .context = &query->search,
    };
    struct place place;
    bool found = nearest_find(&setting->nearest, &setting->view, &request, &place);
    int64_t squared = setting->nearest.best_squared;
    struct waypoint best = found ? waypoint_on_ground(place) : query->start;
    for (uint32_t vertex = 0; vertex < setting->deck.vertices.count; vertex++) {
        if (search_reached_vertex(&query->search, vertex)) {
            deck_nearest(&setting->deck, vertex, query->to.point, &squared, &best);
        }
    }
    query->is_proven = true;
    query->is_salvaged = true;
    query_cut_off(query, BOUNDS_EVERYWHERE);
    query_aim_at(query, best);
}

static void take_search(struct query *query)
{
    struct setting *setting = &query->setting;
    search_read(&query->search, &setting->walk);
    bool is_tight = tighten(&query->tightener, &setting->view, &setting->walk, &query->other);
    const waypoint_array *found = is_tight ? &query->other : &setting->walk;
    if (waypoints_cost(found) < query->best_cost) {
        query_keep(query, found);
    }
    query->phase = QUERY_DONE;
}

static void run_search(struct query *query)
{
    struct setting *setting = &query->setting;
    enum search_state state = search_step(&query->search, query->best_cost);
    bool can_prove = !query->is_proven && setting->atlas->ground.terrain.level;
    if (state == SEARCH_FOUND) {
        take_search(query);
    } else if (state == SEARCH_RUNNING) {
        if (can_prove &&
            setting_steps(setting) > query->search_start_steps + UNPROVEN_SEARCH_STEPS) {
            run_reach(query);
        }
    } else if (query->best.count > 0) {
        query->phase = QUERY_DONE;
    } else if (can_prove) {
        run_reach(query);
    } else if (query->is_salvaged) {
        stay_put(query);
    } else {
        run_salvage(query);
    }
}

bool query_find_start(struct query *query)
{
    struct setting *setting = &query->setting;
    if (query->on_grid) {
        on_grid_refresh(query);
    }
    query->from = footing_find(setting, query->request.from, true);
    query->start_blockers = BOUNDS_EMPTY;
    enum step_out step =
        footing_step_out(setting, &query->from, -1, &query->start, &query->start_blockers);
    if (step == STEP_OUT_NO_GROUND) {
        return false;
    }
    if (!query->from.has_floor) {
        query->from.point.y = query->start.place.at.y;
    }
    query->is_pinned = step == STEP_OUT_PINNED;
    if (query->is_pinned) {
        query->start.place.at = query->from.point;
    }
    return true;
}

bool query_find_way(struct query *query, struct point3 goal, int64_t limit_steps)
{
    struct setting *setting = &query->setting;
    int64_t first_step = setting_steps(setting);
    query->is_proven = false;
    query->is_salvaged = false;
    query->is_cut_off = false;
    query->to = footing_find(setting, goal, false);
    if (query->to.point.y == POINT_TOPMOST) {
        query->to.point.y = query->start.place.at.y;
    }
    if (query->is_pinned) {
        stay_put(query);
        return true;
    }
    query_aim_at(query, query->on_grid ? on_grid_target(query)
                                       : footing_target(setting, &query->to, &query->start));
    while (query->phase != QUERY_DONE && setting_steps(setting) - first_step <= limit_steps) {
        if (query->on_grid) {
            on_grid_step(query);
        } else if (query->phase == QUERY_ROUTE) {
            run_route(query);
        } else {
            run_search(query);
        }
    }
    return query->phase == QUERY_DONE;
}

void query_answer(struct query *query, struct nav_path *path)
{
    query->stage = NAV_STAGE_ROUTE;
    query->best.count = 0;
    query->setting.detour.explanation = NULL;
    if (query->request.explanation) {
        explanation_clear(query->request.explanation);
    }
    view_build_extras(&query->setting.view);
    switch (query->request.kind) {
    case NAV_FIND_PATH:
        if (query_find_start(query)) {
            query_find_way(query, query->request.to, NAV_UNLIMITED);
        }
        outcome_write(query, path);
        break;
    case NAV_FIND_NEAREST:
        probe_nearest(query, path);
        break;
    case NAV_FIND_EXIT:
        probe_exit(query, path);
        break;
    case NAV_FIND_RANDOM:
        probe_random(query, path);
        break;
    }
}
