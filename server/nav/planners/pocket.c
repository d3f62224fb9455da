#include "nav/planners/pocket.h"

#include "nav/planners/clutter.h"

struct outside_filter {
    struct pocket *pocket;
    uint32_t island;
};

void pocket_clear(struct pocket *pocket)
{
    pocket->state = POCKET_FLOODING;
    pocket->sources.count = 0;
    pocket->reached.count = 0;
    pocket->next = 0;
}

void pocket_finish(struct pocket *pocket)
{
    search_finish(&pocket->search);
    ARRAY_FREE(pocket->sources);
    ARRAY_FREE(pocket->reached);
}

static void begin(struct corner_search *search, struct query_context *context)
{
    search->context = context;
    search->corners = corners_of(context);
    search->is_in_clutter = true;
    search->first_corner = (uint32_t)graph_of(search)->node_count;
    search->visit++;
    depth_scan_reset(&search->scan, search->corners->bake->navmesh.parts, true);
    obstacle_corners_clear(&search->obstacle_corners);
}

// Reaches the nodes of the latest scan, which was from this place.
static void spread(struct pocket *pocket, struct place from)
{
    struct corner_search *search = &pocket->search;
    for (size_t i = 0; i < search->in_sight.count; i++) {
        uint32_t node = search->in_sight.items[i];
        struct point2 heading = point2_sub(point_of(search, node), xz_of(from.at));
        if (state_of(search, node)->closed || !is_tangent(search, node, heading) ||
            !view_sees(&search->context->view, from, place_of(search, node))) {
            continue;
        }
        state_of(search, node)->closed = true;
        ARRAY_PUSH(pocket->reached, node);
        if (!corner_of(search, node)) {
            pocket->state = POCKET_OPEN;
        }
    }
}

void pocket_flood(struct pocket *pocket, struct query_context *context,
                  const struct waypoint *target)
{
    struct corner_search *search = &pocket->search;
    if (target->place.cell == NO_CELL) {
        pocket->state = POCKET_OPEN;
        return;
    }
    if (pocket->sources.count == 0) {
        begin(search, context);
    }
    pocket->state = POCKET_FLOODING;
    if (pocket->sources.count == 0 ||
        !point3_equal(ARRAY_LAST(pocket->sources).at, target->place.at)) {
        ARRAY_PUSH(pocket->sources, target->place);
        clutter_look_round(search, target->place);
        spread(pocket, target->place);
    } else if (pocket->next < pocket->reached.count) {
        uint32_t node = pocket->reached.items[pocket->next++];
        clutter_look_onward(search, node);
        spread(pocket, place_of(search, node));
    } else {
        pocket->state = POCKET_FULL;
    }
}

static bool holds(struct pocket *pocket, struct place place)
{
    for (size_t i = 0; i < pocket->sources.count; i++) {
        if (view_sees(&pocket->search.context->view, pocket->sources.items[i], place)) {
            return true;
        }
    }
    return search_reaches(&pocket->search, place);
}

static bool is_on_island(void *user_data, uint32_t cell)
{
    const struct outside_filter *filter = user_data;
    const struct corner_bake *bake = filter->pocket->search.corners->bake;
    return corner_bake_cell_island(bake, cell) == filter->island;
}

static bool is_outside(void *user_data, struct place place)
{
    const struct outside_filter *filter = user_data;
    return !holds(filter->pocket, place);
}

static bool is_link_nearer(struct query_context *context, struct point3 goal, struct place place)
{
    index_array *near = &context->link_scratch.links;
    links_near(context->level->links, xz_of(goal), xz_of(goal), distance3_mm(goal, place.at) + 1,
               near);
    return near->count > 0;
}

bool pocket_find_outside(struct pocket *pocket, const struct waypoint *start, struct point3 goal,
                         struct place *place)
{
    struct query_context *context = pocket->search.context;
    struct outside_filter filter = {pocket, context_island(context, start)};
    struct nearest_request request = {
        .point = goal,
        .range_mm = distance3_mm(start->place.at, goal) + 1,
        .may_hold = is_on_island,
        .accepts = is_outside,
        .user_data = &filter,
    };
    bool found = (start->place.cell == NO_CELL || !holds(pocket, start->place)) &&
                 nearest_find(&context->nearest, &context->view, &request, place) &&
                 !is_link_nearer(context, goal, *place);
    pocket->state = found ? POCKET_FLOODING : POCKET_OPEN;
    return found;
}
