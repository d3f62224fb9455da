// Questions about the world that move no one. They see each patrol where it stands.
#include "sim/core/events.h"
#include "sim/movement/planning.h"
#include "sim/requests/requests.h"

// Adds the patrols that may matter within the bounds, each where it stands now.
static void add_patrols(struct planning *planning, struct bounds bounds, index_array *patrols)
{
    planning_add_sweeps(planning, bounds_grown(bounds, 2 * planning->radius_mm), 0, patrols);
}

// A player asks with the keys and the layer of its character nearest to the query's start. Any
// other peer asks with those of its token.
static struct character_filter filter_for_query(const struct sim *sim,
                                                const struct sim_input *input)
{
    const struct peer *peer = &sim->peers.items[input->peer];
    struct character_filter filter = peer->rights.preset.filter;
    int64_t nearest_mm = INT64_MAX;
    for (size_t i = 0; !sim_is_host(sim, input->peer) && i < peer->characters.count; i++) {
        const struct character *own = characters_find(&sim->characters, peer->characters.items[i]);
        int64_t distance_mm = xz_distance_mm(path_queue_position(&own->paths, sim->now_ms),
                                             input->message->query.from);
        if (distance_mm < nearest_mm) {
            nearest_mm = distance_mm;
            filter = own->replicated.filter;
        }
    }
    return filter;
}

static int64_t range_left_mm(const struct sim *sim, const struct sim_input *input,
                             struct point3 point)
{
    return request_range_left_mm(sim, input->peer, filter_for_query(sim, input).layer, point);
}

static bool check_in_range(const struct sim *sim, const struct sim_input *input,
                           struct point3 point)
{
    return range_left_mm(sim, input, point) >= 0 ||
           refuse_request(sim, input, REFUSAL_FORBIDDEN,
                          "a player's `%s` must keep within %.10g m of its character",
                          message_type_name(input->message->type),
                          sim->peers.items[input->peer].rights.range_mm / 1000.0);
}

static void cast(struct planning *planning, const struct sim_input *input)
{
    struct sim *sim = planning->sim;
    static const enum hit_kind kinds[] = {
        [NAV_HIT_NOTHING] = HIT_NOTHING,
        [NAV_HIT_WALL] = HIT_WALL,
        [NAV_HIT_OBJECT] = HIT_OBJECT,
        [NAV_HIT_NO_START] = HIT_NO_START,
    };
    const struct message_query *query = &input->message->query;
    if (!check_in_range(sim, input, query->from) || !check_in_range(sim, input, query->to)) {
        return;
    }
    index_array patrols = {0};
    add_patrols(planning, bounds_of(xz_of(query->from), xz_of(query->to)), &patrols);
    struct nav_agent agent = planning_agent(planning);
    struct nav_hit hit = nav_cast(sim->nav, &agent, query->from, xz_of(query->to));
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
    emit_message(sim, input->peer,
                 (struct message){MESSAGE_HIT, input->message->request, .hit = answer});
}

void request_answer_query(struct sim *sim, uint32_t peer, uint32_t request,
                          enum nav_request_kind kind, const struct nav_path *path)
{
    struct message answer = {.type = MESSAGE_POINT, .request = request};
    if (kind == NAV_FIND_PATH) {
        answer.type = MESSAGE_ROUTE;
        answer.route = (struct message_route){sim_path_status(path->status),
                                              {path->points.items, path->points.count}};
    } else if (path->status == NAV_REACHED) {
        answer.point = (struct message_point){true, path->points.items[0]};
    }
    emit_message(sim, peer, answer);
}

// Answers at once if the planner's budget allows, and otherwise after a search.
static void ask_planner(struct planning *planning, const struct sim_input *input,
                        struct nav_request request)
{
    struct sim *sim = planning->sim;
    if (searches_query_count(&sim->searches, input->peer) >= SIM_PEER_SEARCH_LIMIT) {
        refuse_request(sim, input, REFUSAL_LIMIT,
                       "%d of this connection's queries are being searched for",
                       SIM_PEER_SEARCH_LIMIT);
    } else if (planning_run(planning, request)) {
        request_answer_query(sim, input->peer, input->message->request, request.kind,
                             &planning->answer);
    } else {
        struct search_purpose purpose = {sim->last_plan, input->peer,
                                         .request = input->message->request};
        planning_defer(planning, request, purpose);
    }
}

static void find_point(struct planning *planning, const struct sim_input *input)
{
    struct sim *sim = planning->sim;
    const struct message_query *query = &input->message->query;
    if (!check_in_range(sim, input, query->from)) {
        return;
    }
    int32_t range_mm = (int32_t)min_i64(query->range_mm, range_left_mm(sim, input, query->from));
    add_patrols(planning, bounds_around(xz_of(query->from), range_mm), NULL);
    struct nav_request request = {
        .from = query->from,
        .kind = input->message->type == MESSAGE_FIND_NEAREST ? NAV_FIND_NEAREST : NAV_FIND_RANDOM,
        .range_mm = range_mm,
        .seed = query->seed,
    };
    ask_planner(planning, input, request);
}

static void find_route(struct planning *planning, const struct sim_input *input)
{
    const struct message_query *query = &input->message->query;
    add_patrols(planning, EVERYWHERE, NULL);
    ask_planner(planning, input,
                (struct nav_request){.from = query->from, .to = query->to, .exact = query->exact});
}

void request_query(struct sim *sim, const struct sim_input *input)
{
    size_t index = 0;
    if (!request_radius_index(sim, input, input->message->query.radius_mm, &index)) {
        return;
    }
    struct nav_agent agent = {sim->radii_mm.items[index], .filter = filter_for_query(sim, input)};
    struct planning planning = planning_for_agent(sim, agent);
    if (input->message->type == MESSAGE_FIND_ROUTE) {
        find_route(&planning, input);
    } else if (input->message->type == MESSAGE_CAST) {
        cast(&planning, input);
    } else {
        assert(input->message->type == MESSAGE_FIND_NEAREST ||
               input->message->type == MESSAGE_FIND_RANDOM);
        find_point(&planning, input);
    }
    planning_finish(&planning);
}
