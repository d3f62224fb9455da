#include "nav/corners/sights.h"

struct onward_filter {
    const struct graph *graph;
    struct approach approach;
    const struct ellipse *ellipse;
};

static bool may_leave(const struct onward_filter *filter, struct point2 heading)
{
    struct approach approach = filter->approach;
    if (approach.solid == SIDE_NONE) {
        return graph_is_tangent(filter->graph, approach.node, heading);
    }
    return approach_is_taut(approach, heading) &&
           corner_side(&filter->graph->nodes.items[approach.node].corner, heading) ==
               approach.solid;
}

// The headings that may be taken lie next to a wall, so a cone that holds one has one as a ray.
static bool wants_cone(const void *context, const struct cone *cone)
{
    const struct onward_filter *filter = context;
    return (may_leave(filter, cone->right) || may_leave(filter, cone->left)) &&
           (!filter->ellipse || ellipse_meets_cone(filter->ellipse, cone));
}

void sights_find(struct sweep *sweep, const struct corner_bake *bake, struct approach approach,
                 const struct ellipse *ellipse, struct budget *budget)
{
    const struct graph *graph = &bake->graph;
    struct place place = graph_place(graph, approach.node);
    sweep->nodes.count = 0;
    if (place.cell == NO_CELL) {
        return;
    }
    struct onward_filter filter = {graph, approach, ellipse};
    sweep_run(sweep, &bake->navmesh, &bake->portals,
              (struct sweep_request){place, NO_CELL, .keep_cones = true, .wants = wants_cone,
                                     .context = &filter});
    sweep_add_cell_points(sweep, &bake->entrances, xz_of(place.at));
    size_t kept = 0;
    for (size_t i = 0; i < sweep->nodes.count; i++) {
        uint32_t other = sweep->nodes.items[i];
        struct point2 heading = point2_sub(graph->nodes.items[other].corner.at, xz_of(place.at));
        if (other != approach.node && may_leave(&filter, heading) &&
            graph_is_tangent(graph, other, heading)) {
            sweep->nodes.items[kept++] = other;
        }
    }
    sweep->nodes.count = kept;
    budget_spend(budget, 4 + (int64_t)sweep->cones.count / 2);
}
