// A query answers one request. It snaps the start and the goal to spots where the agent can stand,
// and then runs its planner (see planner.h) until the path is done. It may pause or be abandoned at
// any stage (see budget.h).
#pragma once

#include "nav/drape/drape.h"
#include "nav/obstacles/tighten.h"
#include "nav/query/snap.h"

enum {
    // A detour is good enough if it adds no more than this fraction to the route.
    DETOUR_SLACK_DIVISOR = 20,
};

enum query_phase {
    QUERY_ROUTE,
    QUERY_SEARCH,
    QUERY_DONE,
};

struct path_query {
    // A copy of the level's pointer, so that a query can be finished after its level is gone.
    const struct planner *planner;
    struct query_context context;
    struct tightener tightener;
    struct drape drape;
    struct nav_request request;
    enum query_phase phase;
    enum nav_stage stage;
    // The request's two points, and the spots between which the path is planned.
    struct snap from;
    struct snap to;
    struct waypoint start;
    struct waypoint target;
    bool is_pinned;
    // Every object that affected the step out from the start meets this rectangle.
    struct bounds start_blockers;
    // True if objects keep the start from the first target. They all meet `enclosure`.
    bool is_cut_off;
    struct bounds enclosure;
    // The target is known to be reachable, or has been picked as such.
    bool is_proven;
    // The best path to the target so far, which may be empty, and working space for another.
    waypoint_array best;
    waypoint_array other;
    int64_t best_cost;
};

// The query must stay at one address, and the other arguments must outlive it.
void query_init(struct path_query *query, const struct baked_level *level,
                const struct obstacle_set *obstacles, const struct obstacle_set *statics);
void query_finish(struct path_query *query);

// `passable`, and the request's closed links and explanation, are borrowed until the query is done.
void query_begin(struct path_query *query, const struct nav_request *request, const bool *passable);

// Answers the request, whatever its kind, under the context's budget. It may be called again after
// it was abandoned.
void query_answer(struct path_query *query, struct nav_path *path);

// Finds the spot from which ways start. Returns false if there is no ground near.
bool query_find_start(struct path_query *query);

// Finds the best way from there towards a goal. Gives up, and returns false, at the first stage
// that ends after `limit_steps`. That does not depend on the budget.
bool query_find_way(struct path_query *query, struct point3 goal, int64_t limit_steps);

static inline bool query_is_reached(const struct path_query *query)
{
    return !query->is_pinned && points_touch(query->target.place.at, query->to.point);
}

// The functions from here on are for planners. This one records that objects which all meet
// `enclosure` cut the start off.
void query_cut_off(struct path_query *query, struct bounds enclosure);

// The first makes a path the best so far. The second starts on the route to a new target.
void query_keep(struct path_query *query, const waypoint_array *path);
void query_aim_at(struct path_query *query, struct waypoint target);
// Ends the query with a path that goes nowhere.
void query_end_at_start(struct path_query *query);
// Aims at the nearest place on a boundary that the detour has found to cut the start off.
void query_aim_at_boundary(struct path_query *query, struct place nearest);
