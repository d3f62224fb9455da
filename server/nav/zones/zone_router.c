#include "nav/zones/zone_router.h"

#include "nav/zones/fill.h"

enum {
    // The first search is at the lowest level where the ends are at most this many zones apart.
    ZONES_APART_LIMIT = 6,
    FREE_SEARCH_EXPANSION_LIMIT = 600,
    // A corridor allows this share of the known weight, which more than covers rounding over all
    // the levels.
    CORRIDOR_SLACK_PERCENT = 102,
    TICKS_PER_EXPANSION = 4,
    // The budget is looked at after this many expansions.
    SLICE_EXPANSIONS = 1024,
};

void zone_router_init(struct zone_router *router, const struct hierarchy *hierarchy,
                      struct budget *budget)
{
    *router = (struct zone_router){.hierarchy = hierarchy, .budget = budget};
    window_init(&router->window, hierarchy->map, hierarchy->prices, hierarchy->diagonals);
    portal_search_init(&router->search, hierarchy);
}

void zone_router_finish(struct zone_router *router)
{
    window_finish(&router->window);
    portal_search_finish(&router->search);
    for (int level = 0; level < LEVEL_LIMIT; level++) {
        ARRAY_FREE(router->start.reach[level].weights);
        ARRAY_FREE(router->goal.reach[level].weights);
        ARRAY_FREE(router->exits[level]);
    }
    ARRAY_FREE(router->trace);
}

// Returns the weight of the way to `other` inside the zone, or PORTAL_UNREACHED.
static int64_t join_leaf(struct zone_router *router, struct route_end *end, struct cell other)
{
    const struct hierarchy *hierarchy = router->hierarchy;
    struct portal_reach *reach = &end->reach[0];
    reach->place = cell_coarsen(end->cell, ZONE_SIDE_BITS);
    reach->weights.count = 0;
    const struct zone *zone = level_zone(&hierarchy->levels[0], reach->place);
    bool plain = cell_map_plain(hierarchy->map, reach->place) != 0;
    if (!plain) {
        window_move(&router->window, reach->place);
        window_open(&router->window, reach->place);
        window_flood(&router->window, end->cell, zone->cheapest);
    }
    for (uint32_t i = 0; i < zone->portal_count; i++) {
        struct cell cell = portal_cell(zone->portals[i]);
        int64_t inside = plain
                             ? zone->cheapest * cell_distance(end->cell, cell, hierarchy->diagonals)
                             : window_label(&router->window, cell);
        ARRAY_PUSH(reach->weights, inside == WAVE_UNREACHED ? PORTAL_UNREACHED
                                                            : inside + half_step(hierarchy, cell));
    }
    if (!cell_equal(cell_coarsen(other, ZONE_SIDE_BITS), reach->place)) {
        return PORTAL_UNREACHED;
    }
    return plain ? 0 : min_i64(window_label(&router->window, other), PORTAL_UNREACHED);
}

// Returns false if the portal search was not over after that many expansions.
static bool run_search(struct zone_router *router, int64_t expansion_limit)
{
    struct portal_search *search = &router->search;
    bool is_over = false;
    for (int64_t left = expansion_limit; !is_over && left >= 0; left -= search->expansions) {
        search->expansions = 0;
        is_over = portal_search_run(search, min_i64(left, SLICE_EXPANSIONS));
        budget_spend(router->budget, search->expansions * TICKS_PER_EXPANSION);
    }
    return is_over;
}

static void join_branch(struct zone_router *router, struct route_end *end, int level)
{
    struct portal_reach *reach = &end->reach[level];
    reach->place = cell_coarsen(end->reach[level - 1].place, LEVEL_BITS);
    reach->weights.count = 0;
    const struct zone *zone = level_zone(&router->hierarchy->levels[level], reach->place);
    portal_search_begin(&router->search, level - 1, zone->cheapest);
    portal_search_allow(&router->search, reach->place, ALL_CHILDREN);
    portal_search_leave(&router->search, &end->reach[level - 1]);
    run_search(router, INT64_MAX);
    for (uint32_t i = 0; i < zone->portal_count; i++) {
        ARRAY_PUSH(reach->weights, portal_search_weight(&router->search, zone->portals[i]));
    }
}

// Runs a search that has been begun. If it finds no exit, the route lies within the zone of the
// start and the goal.
static bool search_level(struct zone_router *router, int32_t guide, int64_t expansion_limit)
{
    struct portal_search *search = &router->search;
    int level = search->level;
    portal_search_aim(search, &router->goal.reach[level], router->goal.cell, guide);
    if (level == 0) {
        search->best = router->direct;
    }
    portal_search_leave(search, &router->start.reach[level]);
    bool finished = run_search(router, expansion_limit);
    portal_search_trace(search, &router->exits[level]);
    return finished;
}

// Ends that are close may still have a long way between them. Then the search is cut short, and
// tried again a level higher.
static bool search_freely(struct zone_router *router, int level)
{
    const struct hierarchy *hierarchy = router->hierarchy;
    struct cell apart = cell_sub(router->goal.reach[level].place, router->start.reach[level].place);
    bool highest = level + 2 == hierarchy->level_count;
    if (!highest && max_i64(abs(apart.column), abs(apart.row)) > ZONES_APART_LIMIT) {
        return false;
    }
    int32_t cheapest = hierarchy->prices->cheapest;
    portal_search_begin(&router->search, level, cheapest);
    return search_level(router, cheapest, highest ? INT64_MAX : FREE_SEARCH_EXPANSION_LIMIT);
}

// How far the range from `first` to `last` lies outside the one between `a` and `b`.
static int32_t detour_to(int32_t a, int32_t b, int32_t first, int32_t last)
{
    return (int32_t)max_i64(0, max_i64(first - max_i64(a, b), min_i64(a, b) - last));
}

// The children of a zone that a way between two of its exits could visit without weighing much
// more than the known one. The known one visits no others.
static uint32_t children_near_leg(const struct hierarchy *hierarchy, int level,
                                  struct route_exit in, struct route_exit out)
{
    const struct zone_level *below = &hierarchy->levels[level - 1];
    struct cell from = portal_beyond(in.portal);
    struct cell to = portal_cell(out.portal);
    struct cell place = cell_coarsen(to, hierarchy->levels[level].bits);
    int32_t cheapest = level_zone(&hierarchy->levels[level], place)->cheapest;
    int64_t reach = (out.weight - in.weight) / cheapest * CORRIDOR_SLACK_PERCENT / 100;
    int32_t extent = (1 << below->bits) - 1;
    struct cell_rect all = level_children(below, place);
    uint32_t children = 0;
    for (struct cell child = all.min; child.row < all.end.row; child.row++) {
        for (child.column = all.min.column; child.column < all.end.column; child.column++) {
            struct cell first = cell_refine(child, below->bits);
            struct cell walk = {
                abs(to.column - from.column) +
                    2 * detour_to(from.column, to.column, first.column, first.column + extent),
                abs(to.row - from.row) +
                    2 * detour_to(from.row, to.row, first.row, first.row + extent),
            };
            bool near = cell_distance((struct cell){0, 0}, walk, hierarchy->diagonals) <= reach;
            children |= near ? child_bit(child) : 0;
        }
    }
    return children;
}

static void search_corridor(struct zone_router *router, int level)
{
    const struct zone_level *above = &router->hierarchy->levels[level + 1];
    const exit_array *exits = &router->exits[level + 1];
    struct cell last = router->goal.reach[level + 1].place;
    int32_t cheapest = level_zone(above, last)->cheapest;
    for (size_t i = 0; i < exits->count; i++) {
        struct cell place = cell_coarsen(portal_cell(exits->items[i].portal), above->bits);
        cheapest = (int32_t)min_i64(cheapest, level_zone(above, place)->cheapest);
    }
    portal_search_begin(&router->search, level, cheapest);
    portal_search_allow(&router->search, router->start.reach[level + 1].place, ALL_CHILDREN);
    portal_search_allow(&router->search, last, ALL_CHILDREN);
    for (size_t i = 1; i < exits->count; i++) {
        budget_spend(router->budget, TICKS_PER_EXPANSION);
        portal_search_allow(
            &router->search, cell_coarsen(portal_cell(exits->items[i].portal), above->bits),
            children_near_leg(router->hierarchy, level + 1, exits->items[i - 1], exits->items[i]));
    }
    search_level(router, cheapest, INT64_MAX);
}

void zone_router_find(struct zone_router *router, const struct lattice *lattice, struct cell from,
                      struct cell to, cell_array *way)
{
    router->start.cell = from;
    router->goal.cell = to;
    join_leaf(router, &router->goal, from);
    router->direct = join_leaf(router, &router->start, to);
    int level = 0;
    while (!search_freely(router, level)) {
        level++;
        join_branch(router, &router->start, level);
        join_branch(router, &router->goal, level);
    }
    router->top_level = level;
    while (level-- > 0) {
        search_corridor(router, level);
    }
    fill_way(router, lattice, way);
}
