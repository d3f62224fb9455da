#include "nav/corners/tangent_cones.h"

enum {
    NODES_PER_ROUND = 1024
};

// The headings from `right` to `left`, both included, which are less than half a turn apart.
struct sector {
    struct point2 right;
    struct point2 left;
};

// One thread's part of a visit.
struct visitor {
    // The alignment keeps threads from writing to one cache line.
    _Alignas(CACHE_LINE_BYTES) struct sweep sweep;
    const struct cone_visit *visit;
    uint32_t node;
    size_t cone_count;
};

struct visit_round {
    struct visitor visitors[WORKER_LIMIT];
    size_t first_node;
};

static struct point2 reversed(struct point2 heading)
{
    return (struct point2){-heading.x, -heading.z};
}

static bool spans(struct sector sector, struct point2 heading)
{
    return cross(sector.right, heading) >= 0 && cross(heading, sector.left) >= 0 &&
           (dot(sector.right, heading) > 0 || cross(sector.right, sector.left) > 0);
}

static void take(struct visitor *visitor, uint32_t cell, struct sector sector, enum side solid)
{
    struct point2 apex = visitor->visit->graph->nodes.items[visitor->node].corner.at;
    struct tangent_cone cone = {visitor->node, cell, apex, sector.right, sector.left, solid};
    visitor->cone_count++;
    visitor->visit->take(visitor->visit->context, &cone);
}

static void take_overlap(struct visitor *visitor, uint32_t cell, struct sector view,
                         struct sector tangents, enum side solid)
{
    if (spans(tangents, view.right) || spans(view, tangents.right)) {
        struct sector overlap = {spans(tangents, view.right) ? view.right : tangents.right,
                                 spans(tangents, view.left) ? view.left : tangents.left};
        take(visitor, cell, overlap, solid);
    }
}

static void take_view(struct visitor *visitor, uint32_t cell, struct sector view)
{
    const struct graph *graph = visitor->visit->graph;
    if (visitor->node >= graph->corner_count) {
        take(visitor, cell, view, SIDE_NONE);
        return;
    }
    const struct corner *corner = &graph->nodes.items[visitor->node].corner;
    struct point2 after = point2_sub(corner->after, corner->at);
    struct point2 before = point2_sub(corner->before, corner->at);
    take_overlap(visitor, cell, view, (struct sector){after, reversed(before)}, SIDE_LEFT);
    take_overlap(visitor, cell, view, (struct sector){reversed(after), before}, SIDE_RIGHT);
}

static struct sector view_of_home(const struct visitor *visitor, uint32_t cell, struct point2 apex)
{
    const struct navmesh_edge *edges = navmesh_cell(visitor->visit->source->navmesh, cell);
    for (int i = 0; i < 3 && visitor->node < visitor->visit->graph->corner_count; i++) {
        if (point2_equal(edges[i].from, apex)) {
            return (struct sector){point2_sub(edges[(i + 1) % 3].from, apex),
                                   point2_sub(edges[(i + 2) % 3].from, apex)};
        }
    }
    return (struct sector){0};
}

static void visit_node(void *context, size_t worker, size_t index)
{
    struct visit_round *round = context;
    struct visitor *visitor = &round->visitors[worker];
    const struct graph_source *source = visitor->visit->source;
    struct sweep *sweep = &visitor->sweep;
    visitor->node = (uint32_t)(round->first_node + index);
    struct place place = graph_place(visitor->visit->graph, visitor->node);
    if (place.cell == NO_CELL) {
        return;
    }
    sweep_run(sweep, source->navmesh, source->portals,
              (struct sweep_request){place, NO_CELL, .keep_cones = true});
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        uint32_t cell = sweep->home_cells.items[i];
        take_view(visitor, cell, view_of_home(visitor, cell, xz_of(place.at)));
    }
    for (size_t i = 0; i < sweep->cones.count; i++) {
        const struct cone *cone = &sweep->cones.items[i];
        take_view(visitor, cone->edge / 3, (struct sector){cone->right, cone->left});
    }
}

bool tangent_cones_visit(const struct cone_visit *visit, size_t limit)
{
    const struct workers *workers = visit->workers;
    size_t node_count = visit->graph->node_count;
    struct visit_round round = {0};
    for (size_t i = 0; i < workers->count; i++) {
        round.visitors[i].visit = visit;
    }
    size_t cone_count = 0;
    for (; round.first_node < node_count && cone_count <= limit;
         round.first_node += NODES_PER_ROUND) {
        workers_report(workers, visit->stage, round.first_node, node_count);
        int64_t size = min_i64((int64_t)(node_count - round.first_node), NODES_PER_ROUND);
        workers_run(workers, (size_t)size, visit_node, &round);
        cone_count = 0;
        for (size_t i = 0; i < workers->count; i++) {
            cone_count += round.visitors[i].cone_count;
        }
    }
    for (size_t i = 0; i < workers->count; i++) {
        sweep_finish(&round.visitors[i].sweep);
    }
    return cone_count <= limit;
}

static struct point2 inner_ray(const struct tangent_cone *cone)
{
    return cone->solid == SIDE_LEFT ? cone->right : cone->left;
}

struct approach tangent_cone_way_in(const struct tangent_cone *cone)
{
    return (struct approach){cone->node, reversed(inner_ray(cone)), cone->solid};
}

struct approach tangent_cone_way_out(const struct tangent_cone *cone)
{
    return (struct approach){cone->node, inner_ray(cone), other_side(cone->solid)};
}

struct bounds tangent_cone_bounds(const struct tangent_cone *cone, const struct navmesh *navmesh)
{
    struct bounds bounds = {{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}};
    for (uint32_t edge = 3 * cone->cell; edge < 3 * cone->cell + 3; edge++) {
        struct wall side = navmesh_wall(navmesh, edge);
        struct point2 from = point2_sub(side.from, cone->apex);
        struct point2 to = point2_sub(side.to, cone->apex);
        if (cross(cone->right, from) >= 0 && cross(from, cone->left) >= 0) {
            bounds = bounds_include(bounds, side.from);
        }
        for (int i = 0; i < 2; i++) {
            struct point2 ray = i == 0 ? cone->right : cone->left;
            int64_t before = cross(ray, from);
            int64_t after = cross(ray, to);
            if (sign_of(before) * sign_of(after) < 0) {
                bounds = bounds_include(bounds,
                                        point2_between(side.from, side.to, before, before - after));
            }
        }
    }
    // The crossings were rounded.
    return (struct bounds){bounds_around(bounds.min, 1).min, bounds_around(bounds.max, 1).max};
}
