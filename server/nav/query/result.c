#include "nav/query/result.h"

#include "nav/drape/draped_legs.h"

struct point3 result_on_link(const struct links *links, const struct waypoint *waypoint,
                             uint32_t link)
{
    uint32_t ends[2] = {links->items.items[link].from, links->items.items[link].to};
    for (int i = 0; i < 2; i++) {
        const struct link_node *node = &links->nodes.items[ends[i]];
        if (point3_equal(node->place.at, waypoint->place.at)) {
            return node->at;
        }
    }
    return waypoint->place.at;
}

static inline void add_point(struct nav_path *path, struct point3 point, uint32_t link)
{
    if (path->points.count == 0 || !point3_equal(ARRAY_LAST(path->points), point)) {
        ARRAY_PUSH(path->points, point);
        ARRAY_PUSH(path->links, link);
    }
}

uint32_t result_link_number(const struct links *links, const struct waypoint *waypoint)
{
    return waypoint->link == NAV_NO_LINK ? NAV_NO_LINK : links->items.items[waypoint->link].number;
}

// Drapes a leg from its end if `is_backward`. The points are added in the leg's own order.
static void drape_anew(struct path_query *query, struct place from, struct place to,
                       bool is_backward, struct nav_path *path)
{
    struct drape *drape = &query->drape;
    drape_leg(drape, query->context.terrain, is_backward ? to : from,
              is_backward ? from.at : to.at);
    budget_spend_overhead(&query->context.budget, 2 + (int64_t)drape->profile.samples.count / 2);
    size_t count = drape->points.count;
    for (size_t i = 0; i < count; i++) {
        add_point(path, drape->points.items[is_backward ? count - 1 - i : i], NAV_NO_LINK);
    }
}

// Adds the points that follow the ground on the way to a waypoint of the best path.
static void add_draped(struct path_query *query, size_t index, struct nav_path *path)
{
    const struct waypoint *to = &query->best.items[index];
    if (index == 0 || to->link != NAV_NO_LINK) {
        return;
    }
    const struct draped_legs *legs = query->context.level->draped_legs;
    bool is_last = index + 1 == query->best.count;
    const struct draped_leg *leg =
        index > 1 && !is_last ? draped_legs_find(legs, to[-1].place.at, to->place.at) : NULL;
    if (!leg) {
        // The ground at the goal has just been read, so the last leg is quicker from there.
        bool is_backward = index > 1 && is_last && to->place.cell != NO_CELL;
        drape_anew(query, to[-1].place, to->place, is_backward, path);
        return;
    }
    budget_spend_overhead(&query->context.budget, 1 + leg->count / 16);
    for (uint32_t i = leg->first; i < leg->first + leg->count; i++) {
        add_point(path, legs->points.items[i], NAV_NO_LINK);
    }
}

// The baked legs load from memory while the first leg is draped.
__attribute__((always_inline)) static inline void prefetch_legs(const struct path_query *query)
{
    const struct waypoint *waypoints = query->best.items;
    for (size_t i = 2; i + 1 < query->best.count; i++) {
        draped_legs_prefetch(query->context.level->draped_legs, waypoints[i - 1].place.at,
                             waypoints[i].place.at);
    }
}

// Does the work of add_waypoints on level ground with no links, where a long path is mostly this.
static void add_plain_waypoints(const struct waypoint *waypoints, size_t count,
                                struct nav_path *path)
{
    size_t length = path->points.count;
    ARRAY_RESERVE(path->points, length + count);
    ARRAY_RESERVE(path->links, length + count);
    struct point3 *points = path->points.items;
    uint32_t *links = path->links.items;
    struct point3 last = points[length - 1];
    for (size_t i = 0; i < count; i++) {
        struct point3 at = waypoints[i].place.at;
        points[length] = at;
        links[length] = NAV_NO_LINK;
        length += ((at.x ^ last.x) | (at.y ^ last.y) | (at.z ^ last.z)) != 0;
        last = at;
    }
    path->points.count = length;
    path->links.count = length;
}

// Adds the waypoints of the best path from `first` up to `end`.
static void add_waypoints(struct path_query *query, size_t first, size_t end, struct nav_path *path)
{
    const struct links *links = query->context.level->links;
    const waypoint_array *best = &query->best;
    bool is_level = query->context.terrain->is_flat;
    if (is_level && links->items.count == 0 && first < end) {
        add_plain_waypoints(best->items + first, end - first, path);
        return;
    }
    for (size_t i = first; i < end; i++) {
        const struct waypoint *waypoint = &best->items[i];
        if (!is_level) {
            add_draped(query, i, path);
        }
        if (i > 0 && waypoint->link == NAV_NO_LINK) {
            add_point(path, waypoint->place.at, NAV_NO_LINK);
        } else if (i > 0 && i + 1 < best->count && waypoint[1].link != NAV_NO_LINK) {
            add_point(path, result_on_link(links, waypoint, waypoint->link),
                      result_link_number(links, waypoint));
        } else {
            add_point(path, waypoint->place.at,
                      result_link_number(links, i > 0 ? waypoint : &query->start));
        }
    }
}

// Unless objects cut the start off, the path ends at the free spot of its island that is nearest to
// the goal. Only an object that covers a nearer spot can then be in the way.
static struct bounds blockers_of(const struct path_query *query)
{
    struct point3 end = ARRAY_LAST(query->best).place.at;
    struct bounds blockers = bounds_include(query->start_blockers, xz_of(end));
    if (query->is_pinned) {
        return blockers;
    }
    if (query->is_cut_off) {
        return bounds_union(blockers, query->enclosure);
    }
    return bounds_union(blockers, bounds_nearer(query->to.point, end));
}

void result_write(struct path_query *query, struct nav_path *path)
{
    const struct links *links = query->context.level->links;
    const waypoint_array *best = &query->best;
    path->points.count = 0;
    path->links.count = 0;
    path->stage = query->stage;
    path->status = NAV_NO_START;
    path->blockers = BOUNDS_EMPTY;
    if (best->count == 0) {
        return;
    }
    bool is_reached = query_is_reached(query);
    path->status = is_reached ? NAV_REACHED : NAV_PARTIAL;
    if (!is_reached) {
        path->blockers = blockers_of(query);
    }

    if (!query->context.terrain->is_flat) {
        prefetch_legs(query);
    }
    // The caller gets its own start and goal back, in place of spots that they touch.
    add_point(path, query->from.point, NAV_NO_LINK);
    size_t first = points_touch(query->from.point, query->start.place.at) ? 1 : 0;
    add_waypoints(query, first, best->count - is_reached, path);
    if (is_reached) {
        if (!query->context.terrain->is_flat) {
            add_draped(query, best->count - 1, path);
        }
        add_point(path, query->to.point, result_link_number(links, &ARRAY_LAST(*best)));
    }
}

void result_copy(const struct nav_path *source, struct nav_path *path)
{
    path->status = source->status;
    path->stage = source->stage;
    path->blockers = source->blockers;
    path->points.count = 0;
    path->links.count = 0;
    ARRAY_APPEND(path->points, source->points.items, source->points.count);
    ARRAY_APPEND(path->links, source->links.items, source->links.count);
}

void explanation_clear(struct nav_explanation *explanation)
{
    explanation->route.count = 0;
    explanation->crossings.count = 0;
    explanation->merged.count = 0;
    explanation->impassable.count = 0;
    explanation->walk.count = 0;
    explanation->zones.count = 0;
    explanation->coarse.count = 0;
    explanation->wave.count = 0;
}

void explanation_set_ways(struct nav_explanation *explanation, const waypoint_array *route,
                          const waypoint_array *walk)
{
    if (explanation->route.count > 0) {
        return;
    }
    for (size_t i = 0; i < route->count; i++) {
        ARRAY_PUSH(explanation->route, route->items[i].place.at);
    }
    for (size_t i = 0; i < walk->count; i++) {
        ARRAY_PUSH(explanation->walk, walk->items[i].place.at);
    }
}

void nav_path_finish(struct nav_path *path)
{
    ARRAY_FREE(path->points);
    ARRAY_FREE(path->links);
}

void nav_explanation_finish(struct nav_explanation *explanation)
{
    ARRAY_FREE(explanation->route);
    ARRAY_FREE(explanation->crossings);
    ARRAY_FREE(explanation->merged);
    ARRAY_FREE(explanation->impassable);
    ARRAY_FREE(explanation->walk);
    ARRAY_FREE(explanation->zones);
    ARRAY_FREE(explanation->coarse);
    ARRAY_FREE(explanation->wave);
}
