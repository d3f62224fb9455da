#include "nav/zones/stamped_search.h"

#include "nav/zones/sight.h"

enum {
    // An end whose own node is covered or hidden may use one this many nodes away.
    NODE_REACH = 3
};

bool stamped_line_is_clear(void *user_data, struct point2 from, struct point2 to)
{
    struct stamped_search *search = user_data;
    struct leg leg = {at_height(from, search->y), at_height(to, search->y), FRACTION_ZERO, NO_CELL};
    struct passage passage;
    return !view_first_passage(search->view, &leg, &passage);
}

static bool allows_step(void *user_data, struct cell from, struct cell to)
{
    struct stamped_search *search = user_data;
    const struct grid_route *route = search->route;
    struct point2 point = lattice_point(&route->lattice, to);
    if (!stamped_line_is_clear(search, lattice_point(&route->lattice, from), point)) {
        return false;
    }
    if (distance_squared(point, route->to) <
        distance_squared(lattice_point(&route->lattice, search->nearest), route->to)) {
        search->nearest = to;
    }
    return true;
}

// Finds the nearest node that is in sight. Without one, `node` is still a node near the point.
static bool find_node(struct stamped_search *search, struct point2 point, struct cell *node)
{
    const struct lattice *lattice = &search->route->lattice;
    lattice_locate(lattice, point, node);
    struct cell centre = *node;
    int64_t best = INT64_MAX;
    for (int32_t down = -NODE_REACH; down <= NODE_REACH; down++) {
        for (int32_t across = -NODE_REACH; across <= NODE_REACH; across++) {
            struct cell other = cell_add(centre, (struct cell){across, down});
            struct point2 there = lattice_point(lattice, other);
            if (distance_squared(point, there) < best && lattice_sees(lattice, point, there) &&
                stamped_line_is_clear(search, point, there)) {
                best = distance_squared(point, there);
                *node = other;
            }
        }
    }
    return best < INT64_MAX;
}

bool stamped_search_begin(struct stamped_search *search, struct grid_route *route,
                          struct world_view *view, int32_t y, bool diagonals)
{
    *search = (struct stamped_search){route, view, y, {0, 0}};
    struct wave_request request = grid_route_wave_request(route, diagonals, true);
    request.allows = allows_step;
    request.user_data = search;
    find_node(search, route->to, &request.target);
    if (!find_node(search, route->from, &request.source)) {
        return false;
    }
    search->nearest = request.source;
    wave_start(&route->wave, &request);
    return true;
}

bool stamped_search_read(struct stamped_search *search, bool smoothed)
{
    struct grid_route *route = search->route;
    struct cell last = route->wave.request.target;
    bool arrived = wave_label(&route->wave, last) != WAVE_UNREACHED &&
                   stamped_line_is_clear(search, lattice_point(&route->lattice, last), route->to);
    if (!arrived) {
        last = search->nearest;
        route->to = lattice_point(&route->lattice, last);
    }
    route->smoother.is_clear = stamped_line_is_clear;
    route->smoother.user_data = search;
    grid_route_read_wave(route, last, smoothed);
    return arrived;
}
