#include "nav/planners/reach.h"

#include "nav/obstacles/boundary.h"
#include "nav/planners/corner_query.h"

struct part_filter {
    const struct navmesh *navmesh;
    uint32_t part;
};

static struct place place_of(const struct reach *reach, size_t vertex)
{
    return corners_of(reach->context)->link_graph.vertices.items[vertex].node.place;
}

static void visit(struct reach *reach, uint32_t vertex)
{
    if (!reach->states.items[vertex].reached) {
        reach->states.items[vertex].reached = true;
        ARRAY_PUSH(reach->pending, vertex);
    }
    reach->has_goal = reach->has_goal || vertex == corners_of(reach->context)->link_graph.goal;
}

static void leave(struct reach *reach, uint32_t vertex)
{
    struct query_context *context = reach->context;
    const struct link_graph *link_graph = &corners_of(context)->link_graph;
    for (uint32_t i = link_graph->vertices.items[vertex].first_edge; i != NO_LINK_GRAPH_EDGE;
         i = link_graph->edges.items[i].next) {
        visit(reach, link_graph->edges.items[i].to);
    }
    link_graph_nearest(link_graph, vertex, reach->point, &reach->nearest_squared, &reach->nearest);
    struct place place = place_of(reach, vertex);
    if (place.cell != NO_CELL && !reach->states.items[vertex].is_flooded &&
        !view_cover(&context->view, place.at)) {
        reach->states.items[vertex].is_flooded = true;
        ARRAY_PUSH(reach->regions, vertex);
        reach->untried = link_graph->vertices.count;
    }
}

static enum detour_result try_ground(struct query_context *context, struct place from,
                                     struct place to)
{
    if (!context->view.has_pieces || !context->terrain->is_flat) {
        return DETOUR_CLEAR;
    }
    bool routed = router_find_on_ground(&corners_of(context)->router, from, to, &context->route);
    return routed ? context_detour(context) : DETOUR_UNSURE;
}

// Adds to the blockers the objects that the detour has just found to cut `from` off from `wanted`.
static void note_boundary(struct reach *reach, struct place from, struct bounds wanted)
{
    struct query_context *context = reach->context;
    reach->blockers =
        bounds_union(reach->blockers,
                     boundary_blockers(&context->detour, &context->view, xz_of(from.at), wanted));
}

// Tries the next vertex against the latest region. It counts down, so that the goal comes before
// the links' nodes.
static void try_vertex(struct reach *reach)
{
    struct query_context *context = reach->context;
    const uint32_t *parts = corners_of(context)->bake->navmesh.parts;
    uint32_t vertex = (uint32_t)--reach->untried;
    struct place from = place_of(reach, ARRAY_LAST(reach->regions));
    struct place to = place_of(reach, vertex);
    if (to.cell == NO_CELL || reach->states.items[vertex].is_flooded ||
        parts[to.cell] != parts[from.cell] || view_cover(&context->view, to.at)) {
        return;
    }
    if (try_ground(context, from, to) == DETOUR_CUT_OFF) {
        note_boundary(reach, from, bounds_around(xz_of(to.at), 0));
    } else {
        reach->states.items[vertex].is_flooded = true;
        visit(reach, vertex);
    }
}

static bool is_in_part(void *user_data, uint32_t cell)
{
    const struct part_filter *filter = user_data;
    return filter->navmesh->parts[cell] == filter->part;
}

// If objects keep a region from the nearest point of its part of the ground, the boundary that the
// detour walks is the one between the region and the point.
static void try_region(struct reach *reach, struct place from)
{
    struct query_context *context = reach->context;
    const struct navmesh *navmesh = &corners_of(context)->bake->navmesh;
    struct part_filter filter = {navmesh, navmesh->parts[from.cell]};
    struct nearest_request request = {
        .point = reach->point,
        .range_mm = fixed_sqrt(reach->nearest_squared) + 1,
        .may_hold = is_in_part,
        .user_data = &filter,
    };
    struct world_view *view = context->terrain->is_flat ? &context->bare : &context->view;
    struct place place;
    if (!nearest_find(&context->nearest, view, &request, &place) ||
        context->nearest.best_squared > reach->nearest_squared) {
        return;
    }
    if (try_ground(context, from, place) == DETOUR_CUT_OFF) {
        bool found =
            boundary_nearest(&context->detour, &context->view, xz_of(reach->point), &place);
        note_boundary(reach, from, bounds_nearer(reach->point, found ? place.at : from.at));
        if (!found) {
            return;
        }
    }
    if (distance3_squared(place.at, reach->point) <= reach->nearest_squared) {
        reach->nearest_squared = distance3_squared(place.at, reach->point);
        reach->nearest = waypoint_on_ground(place);
    }
}

static void begin(struct reach *reach, struct query_context *context, const struct waypoint *start,
                  struct point3 point)
{
    reach->context = context;
    reach->point = point;
    reach->states.count = 0;
    for (size_t i = 0; i < corners_of(context)->link_graph.vertices.count; i++) {
        ARRAY_PUSH(reach->states, (struct reach_node){0});
    }
    reach->pending.count = 0;
    reach->regions.count = 0;
    reach->untried = 0;
    reach->has_goal = false;
    reach->blockers = corners_of(context)->link_graph.blockers;
    reach->nearest = *start;
    reach->nearest_squared = distance3_squared(start->place.at, point);
    visit(reach, corners_of(context)->link_graph.start);
}

void reach_run(struct reach *reach, struct query_context *context, const struct waypoint *start,
               struct point3 point)
{
    begin(reach, context, start, point);
    while (!reach->has_goal) {
        if (reach->untried > 0) {
            try_vertex(reach);
        } else if (reach->pending.count > 0) {
            leave(reach, reach->pending.items[--reach->pending.count]);
        } else if (reach->regions.count > 0) {
            try_region(reach, place_of(reach, reach->regions.items[--reach->regions.count]));
        } else {
            return;
        }
        budget_spend_overhead(&context->budget, 1);
    }
}

void reach_finish(struct reach *reach)
{
    ARRAY_FREE(reach->states);
    ARRAY_FREE(reach->pending);
    ARRAY_FREE(reach->regions);
}
