#include "nav/corners/terminals.h"

#include "nav/corners/ellipse.h"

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
    budget_spend(router->budget, TICKS_PER_STEP * (1 + (int64_t)count / 32));
    if (count == 0) {
        return;
    }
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
                           bool ground_only, terminal_array *terminals)
{
    const struct wedges *wedges = &router->bake->wedges;
    // The horizons hold only for the shortest routes, which may take links.
    uint32_t district = !ground_only && is_in_one_cell(router, other)
                            ? wedges->districts.items[other.cell]
                            : ANY_DISTRICT;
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

// Dead ends that do not hold `towards_cell` are left out, unless that is NO_CELL.
static void find_without_wedges(struct router *router, const struct waypoint *spot,
                                uint32_t towards_cell, terminal_array *terminals)
{
    if (spot->place.cell == NO_CELL) {
        find_link_ends(router->bake, spot, terminals);
    } else {
        find_by_sweep(router, (struct sweep_request){spot->place, .towards_cell = towards_cell},
                      terminals);
    }
}

// Returns true if wedges were used, so that add_nook_corners must follow.
static bool find_end(struct router *router, const struct waypoint *spot, struct place other,
                     bool ground_only, terminal_array *terminals)
{
    terminals->count = 0;
    if (router->bake->wedges.first.count > 0 && is_in_one_cell(router, spot->place)) {
        find_in_wedges(router, spot->place, other, ground_only, terminals);
        return true;
    }
    find_without_wedges(router, spot, other.cell, terminals);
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

void terminals_find(struct router *router, const struct waypoint *from, const struct waypoint *to,
                    bool ground_only)
{
    bool may_lack_starts = find_end(router, from, to->place, ground_only, &router->starts);
    bool may_lack_goals = find_end(router, to, from->place, ground_only, &router->goals);
    if (may_lack_starts) {
        add_nook_corners(router, from->place, waypoint_xz(to), &router->goals, &router->starts);
    }
    if (may_lack_goals) {
        add_nook_corners(router, to->place, waypoint_xz(from), &router->starts, &router->goals);
    }
}

void terminals_find_all(struct router *router, const struct waypoint *spot,
                        terminal_array *terminals)
{
    terminals->count = 0;
    find_without_wedges(router, spot, NO_CELL, terminals);
}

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

void terminals_find_within(struct router *router, struct place from, struct place to, int64_t limit)
{
    find_in_ellipse(router, from, to, limit, &router->starts);
    find_in_ellipse(router, to, from, limit, &router->goals);
}
