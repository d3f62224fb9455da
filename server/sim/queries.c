// Questions about the world that move no one. They see each patrol where it stands.
#include "sim/requests.h"
#include "sim/route.h"
#include "sim/tell.h"

static const struct bounds EVERYWHERE = {
    {-COORDINATE_LIMIT_MM, -COORDINATE_LIMIT_MM},
    {COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM},
};

static struct nav_walker walker_within(struct sim *sim, int32_t radius_mm, struct bounds bounds,
                                       index_array *patrols)
{
    route_reset(sim, NULL);
    route_add_sweeps(sim, bounds_grown(bounds, 2 * radius_mm), sim->now_ms, sim->now_ms, patrols);
    return route_walker(sim, radius_mm);
}

static void find_point(struct sim *sim, const struct sim_input *input, int32_t radius_mm)
{
    const struct message_query *query = &input->message->query;
    struct nav_walker walker =
        walker_within(sim, radius_mm, bounds_around(plan_of(query->from), query->range_mm), NULL);
    struct message answer = {.type = MESSAGE_POINT, .request = input->message->request};
    struct point3 at;
    if (input->message->type == MESSAGE_FIND_NEAREST
            ? nav_nearest(sim->nav, &walker, query->from, query->range_mm, &at)
            : nav_random(sim->nav, &walker, query->from, query->range_mm, query->seed, &at)) {
        answer.point = (struct message_point){true, at};
    }
    tell(sim, input->peer, answer);
}

static void cast(struct sim *sim, const struct sim_input *input, int32_t radius_mm)
{
    static const enum hit_kind kinds[] = {
        [NAV_HIT_NOTHING] = HIT_NOTHING,
        [NAV_HIT_WALL] = HIT_WALL,
        [NAV_HIT_OBJECT] = HIT_OBJECT,
        [NAV_HIT_NO_START] = HIT_NO_START,
    };
    const struct message_query *query = &input->message->query;
    index_array patrols = {0};
    struct nav_walker walker = walker_within(
        sim, radius_mm, bounds_of(plan_of(query->from), plan_of(query->to)), &patrols);
    struct nav_hit hit = nav_cast(sim->nav, &walker, query->from, plan_of(query->to));
    struct message_hit answer = {.kind = kinds[hit.kind]};
    if (hit.kind != NAV_HIT_NO_START) {
        answer.at = hit.at;
        answer.along = hit.along;
    }
    if (hit.kind == NAV_HIT_OBJECT) {
        size_t extra = hit.object - NAV_OBJECT_ID_LIMIT;
        answer.object = extra < patrols.count ? patrols.items[extra] : hit.object;
    }
    ARRAY_FREE(patrols);
    tell(sim, input->peer, (struct message){MESSAGE_HIT, input->message->request, .hit = answer});
}

void request_answer_route(struct sim *sim, uint32_t peer, uint32_t request)
{
    const struct nav_path *path = &sim->scratch.path;
    struct message_route route = {sim_path_status(path->status),
                                  {path->points.items, path->points.count}};
    tell(sim, peer, (struct message){MESSAGE_ROUTE, request, .route = route});
}

static void find_route(struct sim *sim, const struct sim_input *input, int32_t radius_mm)
{
    const struct message_query *query = &input->message->query;
    if (searches_query_count(&sim->searches, input->peer) >= SIM_PEER_SEARCH_LIMIT) {
        refuse(sim, input, REFUSAL_LIMIT, "%d of this connection's routes are being searched for",
               SIM_PEER_SEARCH_LIMIT);
        return;
    }
    struct nav_request request = {
        .walker = walker_within(sim, radius_mm, EVERYWHERE, NULL),
        .from = query->from,
        .to = query->to,
        .exact = query->exact,
    };
    if (route_plan(sim, &request)) {
        request_answer_route(sim, input->peer, input->message->request);
        return;
    }
    struct search_purpose purpose = {
        .plan = sim->last_plan,
        .peer = input->peer,
        .request = input->message->request,
    };
    searches_add(&sim->searches, purpose, &request);
}

void request_query(struct sim *sim, const struct sim_input *input)
{
    size_t index = 0;
    if (!sim_radius_index(sim, input, input->message->query.radius_mm, &index)) {
        return;
    }
    int32_t radius_mm = sim->radii_mm.items[index];
    if (input->message->type == MESSAGE_FIND_ROUTE) {
        find_route(sim, input, radius_mm);
    } else if (input->message->type == MESSAGE_CAST) {
        cast(sim, input, radius_mm);
    } else {
        find_point(sim, input, radius_mm);
    }
}
