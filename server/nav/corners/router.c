#include "nav/corners/router.h"

#include "nav/corners/lookup.h"
#include "nav/corners/terminals.h"

enum {
    // Ellipses pay only on a level where this many corners are usually in sight.
    WIDE_VIEW = 100,
    // The first ellipse has this slack, and this fraction of the straight line besides.
    LEAST_SLACK_MM = 100,
    LEAST_SLACK_DIVISOR = 10000,
    // Each of the others has this many times the slack of the one before.
    SLACK_GROWTH = 3,
    ELLIPSE_COUNT = 6,
    // Ellipses do not pay for a route that must be this fraction longer than the straight line.
    DETOUR_DIVISOR = 50,
};

void router_init_on(struct router *router, const struct corner_bake *bake, struct routing routing,
                    struct budget *budget)
{
    *router = (struct router){bake, routing, .budget = budget};
    if (routing.labels->nodes.count > 0) {
        router->hub_table = memory_alloc(routing.graph->node_count, sizeof *router->hub_table);
    }
}

void router_init(struct router *router, const struct corner_bake *bake, struct terrain *terrain,
                 struct budget *budget)
{
    struct routing routing = {&bake->graph, &bake->labels, &bake->landmarks, COST_PLAIN};
    router_init_on(router, bake, routing, budget);
    router->terrain = terrain;
}

void router_finish(struct router *router)
{
    sweep_finish(&router->sweep);
    ARRAY_FREE(router->wedges);
    ARRAY_FREE(router->nodes);
    ARRAY_FREE(router->starts);
    ARRAY_FREE(router->goals);
    free(router->hub_table);
    astar_finish(&router->astar);
}

static bool is_direct(struct router *router, const struct waypoint *from, const struct waypoint *to)
{
    if (from->place.cell == NO_CELL || to->place.cell == NO_CELL) {
        return from->place.cell == to->place.cell && from->link == to->link;
    }
    const struct wedges *wedges = &router->bake->wedges;
    if (wedges->first.count > 0) {
        // The wedges load from memory while the line is walked.
        wedges_prefetch(wedges, from->place.cell, to->place.cell);
        wedges_prefetch(wedges, to->place.cell, from->place.cell);
    }
    return terrain_sees(router->terrain, from->place, to->place);
}

static void allow_any_edge(const struct labels *labels, terminal_array *terminals)
{
    for (size_t i = 0; i < terminals->count; i++) {
        terminals->items[i].range = labels_all(labels, terminals->items[i].node);
    }
}

static const struct terminal *look_up(struct router *router, waypoint_array *route)
{
    lookup_scatter(router);
    const struct terminal *goal = lookup_route(router, route);
    if (!goal) {
        // Rounding can make a label's first edge one that bends the wrong way by a hair.
        allow_any_edge(router->routing.labels, &router->starts);
        allow_any_edge(router->routing.labels, &router->goals);
        lookup_scatter(router);
        goal = lookup_route(router, route);
    }
    return goal;
}

// Drops the corners that the route passes in a straight line, and notes how it bends at the rest.
static void set_bends(waypoint_array *route)
{
    struct waypoint *items = route->items;
    struct point2 before = waypoint_xz(items);
    size_t kept = 1;
    for (size_t i = 1; i + 1 < route->count; i++) {
        struct point2 at = waypoint_xz(&items[i]);
        enum side solid = (enum side)sign_of(turn(before, at, waypoint_xz(&items[i + 1])));
        bool stays = (solid != SIDE_NONE) | (items[i].link != NAV_NO_LINK) |
                     (items[i + 1].link != NAV_NO_LINK);
        // No branch, since in a maze the corners that are passed straight cannot be predicted.
        items[kept].place = items[i].place;
        items[kept].link = items[i].link;
        items[kept].solid = solid;
        kept += stays;
        before = stays ? at : before;
    }
    items[kept] = ARRAY_LAST(*route);
    route->count = kept + 1;
}

// The bake sees to it that every distance fits the labels, but a costly leg may still be too much.
static bool fits_labels(const struct router *router, const terminal_array *terminals)
{
    if (!router->hub_table || terminals->count > router->routing.labels->format.hub_mask) {
        return false;
    }
    if (router->routing.graph == &router->bake->graph) {
        return true;
    }
    int64_t bits = 0;
    for (size_t i = 0; i < terminals->count; i++) {
        bits |= terminals->items[i].cost;
    }
    return bits < LABEL_COST_LIMIT;
}

// `limit` is as for astar_route.
static bool join(struct router *router, const struct waypoint *from, const struct waypoint *to,
                 bool ground_only, int64_t limit, waypoint_array *route)
{
    // A weighted search expands some nodes again, which does not pay if each takes a sweep.
    bool is_weighted =
        limit < COST_INFINITE && !router->is_exact && !router->routing.graph->lacks_sights;
    struct astar_request request = {waypoint_xz(from), waypoint_xz(to), ground_only, is_weighted,
                                    limit};
    struct waypoint last = *to;
    route->count = 0;
    ARRAY_PUSH(*route, *from);
    const struct terminal *goal =
        !ground_only && fits_labels(router, &router->starts) && fits_labels(router, &router->goals)
            ? look_up(router, route)
            : astar_route(router, request, route);
    if (goal) {
        last.link = goal->link;
        ARRAY_PUSH(*route, last);
    }
    return goal != NULL;
}

bool router_join(struct router *router, const struct waypoint *from, const struct waypoint *to,
                 bool ground_only, waypoint_array *route)
{
    return join(router, from, to, ground_only, COST_INFINITE, route);
}

// Looks for a route that is almost straight, in a few ever wider ellipses. Any route that leaves
// an ellipse is longer than one that is found in it.
static bool find_almost_straight(struct router *router, const struct waypoint *from,
                                 const struct waypoint *to, bool ground_only, waypoint_array *route)
{
    int64_t straight = cost_between(waypoint_xz(from), waypoint_xz(to));
    if (router->hub_table || router->bake->graph.mean_view < WIDE_VIEW ||
        from->place.cell == NO_CELL || to->place.cell == NO_CELL) {
        return false;
    }
    int64_t slack_mm = LEAST_SLACK_MM + straight / COST_PER_MM / LEAST_SLACK_DIVISOR;
    for (int i = 0; i < ELLIPSE_COUNT; i++, slack_mm *= SLACK_GROWTH) {
        int64_t slack = slack_mm * COST_PER_MM;
        terminals_find_within(router, from->place, to->place, straight + slack);
        if (router->starts.count == 0 || router->goals.count == 0) {
            continue;
        }
        if (astar_bound(router) >
            straight + max_i64(SLACK_GROWTH * slack, straight / DETOUR_DIVISOR)) {
            return false;
        }
        if (join(router, from, to, ground_only, straight + slack, route)) {
            return true;
        }
    }
    return false;
}

static bool find(struct router *router, const struct waypoint *from, const struct waypoint *to,
                 bool ground_only, waypoint_array *route)
{
    budget_spend(router->budget, TICKS_PER_STEP);
    if (is_direct(router, from, to)) {
        route->count = 0;
        ARRAY_PUSH(*route, *from);
        ARRAY_PUSH(*route, *to);
        return true;
    }
    if (!find_almost_straight(router, from, to, ground_only, route)) {
        terminals_find(router, from, to, ground_only);
        if (!router_join(router, from, to, ground_only, route)) {
            return false;
        }
    }
    set_bends(route);
    return true;
}

bool router_find(struct router *router, const struct waypoint *from, const struct waypoint *to,
                 waypoint_array *route)
{
    return find(router, from, to, false, route);
}

bool router_find_on_ground(struct router *router, struct place from, struct place to,
                           waypoint_array *route)
{
    struct waypoint start = waypoint_on_ground(from);
    struct waypoint goal = waypoint_on_ground(to);
    return find(router, &start, &goal, true, route);
}

void router_aim_at_goals(struct router *router, struct point2 goal)
{
    const struct landmarks *landmarks = router->routing.landmarks;
    router->goal = goal;
    router->has_scattered = fits_labels(router, &router->goals);
    if (router->has_scattered) {
        lookup_scatter(router);
        return;
    }
    landmark_end_init(&router->landmark_goal);
    for (size_t i = 0; i < router->goals.count; i++) {
        const struct terminal *terminal = &router->goals.items[i];
        landmark_end_add(&router->landmark_goal, landmarks, terminal->node, terminal->cost);
    }
}

void router_aim(struct router *router, const struct waypoint *goal)
{
    terminals_find_all(router, goal, &router->goals);
    router_aim_at_goals(router, waypoint_xz(goal));
}

int64_t router_estimate(const struct router *router, uint32_t node)
{
    const struct routing *routing = &router->routing;
    if (router->has_scattered) {
        return lookup_cost(router, node);
    }
    int64_t least =
        router_least_cost(router, routing->graph->nodes.items[node].corner.at, router->goal);
    return max_i64(least, landmarks_bound(routing->landmarks, node, &router->landmark_goal));
}
