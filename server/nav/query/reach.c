#include "nav/query/reach.h"

#include "nav/objects/boundary.h"

struct part_filter {
    const struct ground *ground;
    uint32_t part;
};

static struct place place_of(const struct reach *reach, size_t vertex)
{
    return reach->setting->deck.vertices.items[vertex].node.place;
}

static void visit(struct reach *reach, uint32_t vertex)
{
    if (!reach->marks.items[vertex].reached) {
        reach->marks.items[vertex].reached = true;
        ARRAY_PUSH(reach->pending, vertex);
    }
    reach->has_goal = reach->has_goal || vertex == reach->setting->deck.goal;
}

static void leave(struct reach *reach, uint32_t vertex)
{
    struct setting *setting = reach->setting;
    const struct deck *deck = &setting->deck;
    for (uint32_t i = deck->vertices.items[vertex].first_edge; i != NO_DECK_EDGE;
         i = deck->edges.items[i].next) {
        visit(reach, deck->edges.items[i].to);
    }
    deck_nearest(deck, vertex, reach->point, &reach->nearest_squared, &reach->nearest);
    struct place place = place_of(reach, vertex);
    if (place.cell != NO_CELL && !reach->marks.items[vertex].surveyed &&
        !view_cover(&setting->view, place.at)) {
        reach->marks.items[vertex].surveyed = true;
        ARRAY_PUSH(reach->regions, vertex);
        reach->untried = deck->vertices.count;
    }
}

static enum detour_result try_ground(struct setting *setting, struct place from, struct place to)
{
    if (!setting->view.has_pieces) {
        return DETOUR_CLEAR;
    }
    bool routed = router_find_on_ground(&setting->router, from, to, &setting->route);
    return routed ? setting_detour(setting) : DETOUR_UNSURE;
}

// Notes the objects with which the detour has just cut `from` off from what is wanted.
static void note_boundary(struct reach *reach, struct place from, struct bounds wanted)
{
    struct setting *setting = reach->setting;
    reach->blockers =
        bounds_union(reach->blockers,
                     boundary_blockers(&setting->detour, &setting->view, plan_of(from.at), wanted));
}

// From the last vertex down, so that the goal comes before the links' nodes.
static void try_vertex(struct reach *reach)
{
    struct setting *setting = reach->setting;
    const uint32_t *parts = setting->atlas->ground.parts;
    uint32_t vertex = (uint32_t)--reach->untried;
    struct place from = place_of(reach, ARRAY_LAST(reach->regions));
    struct place to = place_of(reach, vertex);
    if (to.cell == NO_CELL || reach->marks.items[vertex].surveyed ||
        parts[to.cell] != parts[from.cell] || view_cover(&setting->view, to.at)) {
        return;
    }
    if (try_ground(setting, from, to) == DETOUR_CUT_OFF) {
        note_boundary(reach, from, bounds_around(plan_of(to.at), 0));
    } else {
        reach->marks.items[vertex].surveyed = true;
        visit(reach, vertex);
    }
}

static bool is_in_part(void *context, uint32_t cell)
{
    const struct part_filter *filter = context;
    return filter->ground->parts[cell] == filter->part;
}

// If objects keep a region from the nearest point of its part of the ground, the boundary that the
// detour walks is the one between the region and the point.
static void try_region(struct reach *reach, struct place from)
{
    struct setting *setting = reach->setting;
    const struct ground *ground = &setting->atlas->ground;
    struct part_filter filter = {ground, ground->parts[from.cell]};
    struct nearest_request request = {
        .point = reach->point,
        .range_mm = fixed_sqrt(reach->nearest_squared) + 1,
        .may_hold = is_in_part,
        .context = &filter,
    };
    struct place place;
    if (!nearest_find(&setting->nearest, &setting->bare, &request, &place) ||
        setting->nearest.best_squared > reach->nearest_squared) {
        return;
    }
    if (try_ground(setting, from, place) == DETOUR_CUT_OFF) {
        bool found =
            boundary_nearest(&setting->detour, &setting->view, plan_of(reach->point), &place);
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

static void begin(struct reach *reach, struct setting *setting, const struct waypoint *start,
                  struct point3 point)
{
    reach->setting = setting;
    reach->point = point;
    reach->marks.count = 0;
    for (size_t i = 0; i < setting->deck.vertices.count; i++) {
        ARRAY_PUSH(reach->marks, (struct reach_mark){0});
    }
    reach->pending.count = 0;
    reach->regions.count = 0;
    reach->untried = 0;
    reach->has_goal = false;
    reach->blockers = setting->deck.blockers;
    reach->nearest = *start;
    reach->nearest_squared = distance3_squared(start->place.at, point);
    visit(reach, setting->deck.start);
}

void reach_run(struct reach *reach, struct setting *setting, const struct waypoint *start,
               struct point3 point)
{
    begin(reach, setting, start, point);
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
        budget_spend_overhead(&setting->budget, 1);
    }
}

void reach_finish(struct reach *reach)
{
    ARRAY_FREE(reach->marks);
    ARRAY_FREE(reach->pending);
    ARRAY_FREE(reach->regions);
}
