#include "nav/corners/router.h"

#include "nav/corners/ellipse.h"
#include "nav/corners/lookup.h"

enum {
    // Ellipses pay only on a level where this many corners are usually in sight.
    WIDE_VIEW = 300,
    // The first ellipse has this slack, and this fraction of the straight line besides.
    LEAST_SLACK_MM = 100,
    LEAST_SLACK_DIVISOR = 10000,
    // Each of the others has this many times the slack of the one before.
    SLACK_GROWTH = 3,
    ELLIPSE_COUNT = 4,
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

static void add_terminal(const struct corner_bake *bake, struct terminal terminal,
                         struct point2 heading, enum side solid, terminal_array *terminals)
{
    terminal.cost = cost_between((struct point2){0, 0}, heading);
    if (corner_bake_is_labelled(bake)) {
        terminal.range = labels_select(&bake->labels, &bake->graph,
                                       (struct approach){terminal.node, heading, solid});
    }
    ARRAY_PUSH(*terminals, terminal);
}

static void find_link_ends(const struct corner_bake *bake, const struct waypoint *spot,
                           terminal_array *terminals)
{
    const struct baked_link *link = &bake->links.items.items[spot->link];
    uint32_t ends[2] = {link->from, link->to};
    for (int i = 0; i < 2; i++) {
        struct terminal terminal = {.node = (uint32_t)bake->graph.corner_count + ends[i],
                                    .link = spot->link};
        struct point2 end = xz_of(bake->links.nodes.items[ends[i]].at);
        add_terminal(bake, terminal, point2_sub(end, waypoint_xz(spot)), SIDE_NONE, terminals);
    }
}

// Appends a terminal for each of the router's `wedges`.
static void add_wedges(struct router *router, struct point2 point, terminal_array *terminals)
{
    const struct wedges *wedges = &router->bake->wedges;
    const struct labels *labels = &router->bake->labels;
    size_t count = router->wedges.count;
    ARRAY_RESERVE(*terminals, terminals->count + count);
    struct terminal *added = terminals->items + terminals->count;
    const struct wedge *items = wedges->items.items;
    const struct point2 *points = wedges->points.items;
    const uint32_t *found = router->wedges.items;
    for (size_t i = 0; i < count; i++) {
        const struct wedge *wedge = &items[found[i]];
        struct label_range range = wedge_range(wedge, labels);
        labels_prefetch(labels, range);
        added[i] = (struct terminal){wedge_node(wedge), NAV_NO_LINK,
                                     cost_between(point, points[wedge_node(wedge)]), range,
                                     wedge->is_in_nook};
    }
    terminals->count += count;
    budget_spend(router->budget, TICKS_PER_STEP * (1 + (int64_t)count / 32));
}

static void find_by_sweep(struct router *router, struct sweep_request request,
                          terminal_array *terminals)
{
    const struct corner_bake *bake = router->bake;
    struct sweep *sweep = &router->sweep;
    struct point2 point = xz_of(request.from.at);
    request.keep_cones = bake->entrances.entries.count > 0;
    sweep_run(sweep, &bake->navmesh, &bake->portals, request);
    sweep_add_cell_points(sweep, &bake->entrances, point);
    for (size_t i = 0; i < sweep->nodes.count; i++) {
        uint32_t node = sweep->nodes.items[i];
        bool is_corner = node < bake->graph.corner_count;
        struct terminal terminal = {node, NAV_NO_LINK, .may_have_nook = is_corner};
        const struct corner *corner = &bake->graph.nodes.items[node].corner;
        struct point2 heading = point2_sub(corner->at, point);
        enum side solid = is_corner ? corner_side(corner, heading) : SIDE_NONE;
        if (solid != SIDE_NONE || !is_corner) {
            add_terminal(bake, terminal, heading, solid, terminals);
        }
    }
    budget_spend(router->budget, TICKS_PER_STEP * (2 + (int64_t)sweep->nodes.count / 16));
}

// A vertex sees into many cells, and what the bake knows of one of them may not hold for it.
static bool is_in_one_cell(const struct router *router, struct place place)
{
    return place.cell != NO_CELL &&
           !navmesh_cell_has_vertex(&router->bake->navmesh, place.cell, xz_of(place.at));
}

static void find_in_wedges(struct router *router, struct place place, struct place other,
                           terminal_array *terminals)
{
    const struct wedges *wedges = &router->bake->wedges;
    uint32_t district =
        is_in_one_cell(router, other) ? wedges->districts.items[other.cell] : ANY_DISTRICT;
    router->wedges.count = 0;
    if (wedges_have_table(wedges, place.cell)) {
        wedges_find(wedges, place, district, &router->wedges);
    } else {
        find_by_sweep(router,
                      (struct sweep_request){place, other.cell, .stops = wedges->first.items},
                      terminals);
        for (size_t i = 0; i < router->sweep.stopped.count; i++) {
            wedges_find_along(wedges, xz_of(place.at), &router->sweep.stopped.items[i], district,
                              &router->wedges);
        }
    }
    add_wedges(router, xz_of(place.at), terminals);
}

// Finds the entrances in sight of a spot, and the corners that can be passed at a tangent. Some
// that cannot lead to `other`, the route's other end, are left out unless that is NULL. Returns
// true if wedges were used, so that add_nook_corners must follow.
static bool find_terminals(struct router *router, const struct waypoint *spot,
                           const struct waypoint *other, terminal_array *terminals)
{
    const struct corner_bake *bake = router->bake;
    terminals->count = 0;
    if (spot->place.cell == NO_CELL) {
        find_link_ends(bake, spot, terminals);
        return false;
    }
    if (other && bake->wedges.first.count > 0 && is_in_one_cell(router, spot->place)) {
        find_in_wedges(router, spot->place, other->place, terminals);
        return true;
    }
    uint32_t towards_cell = other ? other->place.cell : NO_CELL;
    find_by_sweep(router, (struct sweep_request){spot->place, .towards_cell = towards_cell},
                  terminals);
    return false;
}

// Adds the terminals of a place that its wedges leave out, which are corners in whose nook the
// other end lies. They are among that end's own terminals.
static void add_nook_corners(struct router *router, struct place place, struct point2 other,
                             const terminal_array *others, terminal_array *terminals)
{
    const struct graph *graph = &router->bake->graph;
    for (size_t i = 0; i < others->count; i++) {
        if (!others->items[i].may_have_nook) {
            continue;
        }
        uint32_t node = others->items[i].node;
        const struct corner *corner = &graph->nodes.items[node].corner;
        struct point2 heading = point2_sub(corner->at, xz_of(place.at));
        struct approach approach = {node, heading, corner_side(corner, heading)};
        if (approach.solid != SIDE_NONE &&
            approach_is_taut(approach, point2_sub(other, corner->at)) &&
            approach_is_last(graph, approach) &&
            terrain_sees(router->terrain, graph_place(graph, node), place)) {
            int64_t cost = cost_between(xz_of(place.at), corner->at);
            ARRAY_PUSH(*terminals, (struct terminal){node, NAV_NO_LINK, .cost = cost});
        }
    }
}

static void find_both_ends(struct router *router, const struct waypoint *from,
                           const struct waypoint *to)
{
    bool may_lack_starts = find_terminals(router, from, to, &router->starts);
    bool may_lack_goals = find_terminals(router, to, from, &router->goals);
    if (may_lack_starts) {
        add_nook_corners(router, from->place, waypoint_xz(to), &router->goals, &router->starts);
    }
    if (may_lack_goals) {
        add_nook_corners(router, to->place, waypoint_xz(from), &router->starts, &router->goals);
    }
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

// Finds the terminals of a place that a route of at most this cost may have.
static void find_in_ellipse(struct router *router, struct place place, struct place other,
                            int64_t limit, terminal_array *terminals)
{
    struct ellipse ellipse;
    bool is_thin =
        ellipse_init(&ellipse, &router->bake->navmesh, xz_of(place.at), xz_of(other.at), limit);
    terminals->count = 0;
    find_by_sweep(router,
                  (struct sweep_request){place, other.cell,
                                         .wants = is_thin ? ellipse_meets_cone : NULL,
                                         .context = &ellipse},
                  terminals);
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
        find_in_ellipse(router, from->place, to->place, straight + slack, &router->starts);
        find_in_ellipse(router, to->place, from->place, straight + slack, &router->goals);
        if (router->starts.count == 0 || router->goals.count == 0) {
            continue;
        }
        if (astar_bound(router) > straight + SLACK_GROWTH * slack) {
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
        find_both_ends(router, from, to);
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
    find_terminals(router, goal, NULL, &router->goals);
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
