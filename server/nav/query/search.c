#include "nav/query/search.h"

#include "nav/query/sights.h"

enum {
    // How many of the closed nodes that see a place are tried as a way to it.
    REACH_TRIES = 3
};

static void restart(struct search *search)
{
    const struct graph *graph = graph_of(search);
    uint32_t start = (uint32_t)graph->corner_count + search->setting->deck.start;
    search->visit++;
    search->sights.count = 0;
    search->offers.count = 0;
    search->heap.count = 0;
    search->nearby.count = 0;
    landings_clear(&search->landings);
    meeting_clear(&search->meeting);
    frontier_reserve(search, search->first_corner);
    // The goal goes first, since the others take their estimates from it, and the start last.
    for (uint32_t node = search->goal; node <= search->first_corner; node++) {
        uint32_t next = node < search->first_corner ? node : start;
        if (place_of(search, next).cell != NO_CELL) {
            sights_join(search, next);
        }
    }
    if (frontier_estimate(search, start, COST_INFINITE) == COST_INFINITE) {
        mark_of(search, start)->estimate = straight_cost(search, start);
    }
    frontier_close(search, start, (struct search_offer){0, NO_NODE, NAV_NO_LINK});
}

void search_begin(struct search *search, struct setting *setting, const struct waypoint *goal,
                  bool exact)
{
    uint32_t corner_count = (uint32_t)setting->atlas->graph.corner_count;
    search->setting = setting;
    search->exact = exact;
    search->is_hasty = !exact;
    search->first_corner = corner_count + (uint32_t)setting->deck.vertices.count;
    search->goal = corner_count + setting->deck.goal;
    router_aim(&setting->router, goal);
    restart(search);
}

// In a crowd most long legs are blocked at once, so what is near their start is looked at first.
static const struct piece *find_blocker(struct search *search, uint32_t from, uint32_t to)
{
    struct view *view = &search->setting->view;
    struct leg leg = leg_between(place_of(search, from), place_of(search, to).at);
    struct point2 start = plan_of(leg.from);
    int64_t length_mm = fixed_sqrt(distance_squared(start, plan_of(leg.to)));
    struct passage passage;
    if (is_in_crowd(search, from) && length_mm > 4 * (int64_t)CROWD_REACH_MM) {
        struct point2 near = point2_between(start, plan_of(leg.to), CROWD_REACH_MM, length_mm);
        view_gather(view, (struct point2[2]){start, near}, 2, &view->found);
        if (view_first_of(view, &leg, &view->found, &passage)) {
            return passage.piece;
        }
    }
    return view_first_passage(view, &leg, &passage) ? passage.piece : NULL;
}

enum search_state search_step(struct search *search, int64_t known_cost)
{
    struct view *view = &search->setting->view;
    if (search->heap.count == 0) {
        if (!search->is_hasty) {
            return SEARCH_EXHAUSTED;
        }
        search->is_hasty = false;
        restart(search);
        return SEARCH_RUNNING;
    }
    struct heap_item item = heap_pop(&search->heap);
    struct search_offer way = search->offers.items[item.data];
    budget_spend(view->budget, 1);
    if (item.key > known_cost && known_cost < COST_INFINITE) {
        return SEARCH_OUTDONE;
    }
    if (is_settled(search, item.id, way.cost)) {
        return SEARCH_RUNNING;
    }
    const struct piece *blocker =
        way.link == NAV_NO_LINK ? find_blocker(search, way.parent, item.id) : NULL;
    if (blocker) {
        sights_meet(search, way.parent, blocker);
        return SEARCH_RUNNING;
    }
    frontier_close(search, item.id, way);
    return item.id == search->goal ? SEARCH_FOUND : SEARCH_RUNNING;
}

void search_read(struct search *search, waypoint_array *walk)
{
    walk->count = 0;
    for (uint32_t node = search->goal; node != NO_NODE; node = search->marks.items[node].parent) {
        const struct search_mark *mark = &search->marks.items[node];
        struct waypoint waypoint = {.place = place_of(search, node), .link = mark->link};
        const struct corner *corner = corner_of(search, node);
        if (corner) {
            struct point2 in = point2_sub(corner->at, point_of(search, mark->parent));
            struct point2 out = point2_sub(waypoint_plan(&ARRAY_LAST(*walk)), corner->at);
            enum side solid = corner_side(corner, in);
            waypoint.solid = solid == corner_side(corner, out) ? solid : SIDE_NONE;
        }
        ARRAY_PUSH(*walk, waypoint);
    }
    waypoints_reverse(walk, 0);
}

bool search_reached_vertex(struct search *search, uint32_t vertex)
{
    return mark_of(search, (uint32_t)graph_of(search)->corner_count + vertex)->closed;
}

bool search_reaches(struct search *search, struct place place)
{
    struct setting *setting = search->setting;
    int tries = 0;
    sights_look(search, place);
    for (size_t i = 0; i < search->sweep.nodes.count; i++) {
        uint32_t node = search->sweep.nodes.items[i];
        if (!mark_of(search, node)->closed) {
            continue;
        }
        if (view_sees(&setting->view, place_of(search, node), place)) {
            return true;
        }
        // The objects between them may be ones that the search never had cause to go round.
        if (tries++ < REACH_TRIES) {
            setting->route.count = 0;
            ARRAY_PUSH(setting->route, waypoint_on_ground(place_of(search, node)));
            ARRAY_PUSH(setting->route, waypoint_on_ground(place));
            if (setting_detour(setting) <= DETOUR_FOUND) {
                return true;
            }
        }
    }
    return false;
}

void search_finish(struct search *search)
{
    ARRAY_FREE(search->marks);
    ARRAY_FREE(search->sights);
    ARRAY_FREE(search->offers);
    ARRAY_FREE(search->heap);
    sweep_finish(&search->sweep);
    landings_finish(&search->landings);
    meeting_finish(&search->meeting);
    ARRAY_FREE(search->nearby);
}
