#include "nav/zones/grid_route.h"

#include "nav/zones/fill.h"
#include "nav/zones/line_cost.h"
#include "nav/zones/sight.h"

#include <assert.h>

enum {
    // A wave's way is read back this many cells at a time.
    TRACE_SLICE_CELLS = 1024
};

void grid_route_finish(struct grid_route *route)
{
    ARRAY_FREE(route->points);
    ARRAY_FREE(route->way);
    ARRAY_FREE(route->trace);
    wave_finish(&route->wave);
    smoother_finish(&route->smoother);
}

void grid_route_begin(struct grid_route *route, const struct lattice *lattice, struct point2 from,
                      struct point2 to)
{
    route->lattice = *lattice;
    route->from = from;
    route->to = to;
    route->way.count = 0;
    route->smoother.lattice = &route->lattice;
    route->smoother.is_clear = NULL;
}

static struct cell node_at(const struct grid_route *route, struct point2 point)
{
    struct cell node = {0};
    bool is_free = lattice_locate(&route->lattice, point, &node);
    assert(is_free);
    (void)is_free;
    return node;
}

// Ends that share a node need not go by way of it, if they see each other.
static void place_way(struct grid_route *route)
{
    bool is_direct =
        route->way.count == 1 && smoother_sees(&route->smoother, route->from, route->to);
    route->points.count = 0;
    ARRAY_PUSH(route->points, route->from);
    for (size_t i = 0; !is_direct && i < route->way.count; i++) {
        ARRAY_PUSH(route->points, lattice_point(&route->lattice, route->way.items[i]));
    }
    ARRAY_PUSH(route->points, route->to);
}

// Nothing beats a clear line over the cheapest ground.
static bool line_is_best(const struct grid_route *route)
{
    const struct lattice *lattice = &route->lattice;
    return lattice_sees(lattice, route->from, route->to) &&
           line_cost(lattice, route->from, route->to) <=
               line_cost_at(route->from, route->to, lattice->prices->cheapest);
}

void grid_route_find_way(struct grid_route *route, struct zone_router *router)
{
    zone_router_find(router, &route->lattice, node_at(route, route->from),
                     node_at(route, route->to), &route->way);
}

void grid_route_by_zones(struct grid_route *route, struct zone_router *router)
{
    if (!line_is_best(route)) {
        grid_route_find_way(route, router);
    }
    place_way(route);
    smooth_path(&route->smoother, &route->points);
}

struct wave_request grid_route_wave_request(const struct grid_route *route, bool diagonals,
                                            bool guided)
{
    const struct cost_table *prices = route->lattice.prices;
    return (struct wave_request){
        .map = route->lattice.nodes,
        .prices = prices,
        .diagonals = diagonals,
        .cheapest = prices->cheapest,
        .source = node_at(route, route->from),
        .has_target = true,
        .target = node_at(route, route->to),
        .guide = guided ? prices->cheapest : 0,
    };
}

void grid_route_read_wave(struct grid_route *route, struct cell last, bool smoothed)
{
    route->trace.count = 0;
    route->way.count = 0;
    ARRAY_PUSH(route->trace, last);
    while (!wave_backtrace(&route->wave, TRACE_SLICE_CELLS, &route->trace)) {
        budget_spend(route->smoother.budget, 2 * (int64_t)TRACE_SLICE_CELLS);
    }
    way_append_trace(&route->way, route->trace.items, route->trace.count);
    place_way(route);
    if (smoothed) {
        smooth_path(&route->smoother, &route->points);
    } else {
        path_drop_straight(&route->points);
    }
}
