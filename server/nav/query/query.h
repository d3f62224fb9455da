// One path query, taken through its stages a little at a time.
//
//     route -> detour -> tighten -> done, if within 5% of the route
//                 |         '-----> search -> tighten -> done
//                 '-- cut off ----> the nearest reachable point becomes the target; route again
//
// With links, a goal that one floor cuts off may be reached by another, so `reach` decides. On
// sloping ground only an exhausted search proves a goal cut off, and `salvage` finds the new
// target.
#pragma once

#include "nav/drape/drape.h"
#include "nav/objects/tighten.h"
#include "nav/query/footing.h"
#include "nav/query/reach.h"
#include "nav/query/search.h"

enum {
    // A detour is good enough if it adds no more than this fraction to the route.
    DETOUR_SLACK_DIVISOR = 20,
};

enum query_phase {
    QUERY_ENDS,
    QUERY_ROUTE,
    QUERY_SEARCH,
    QUERY_REACH,
    QUERY_SALVAGE,
    QUERY_DONE,
};

struct query {
    struct setting setting;
    // Not NULL if zones or the wave serve the query.
    struct on_grid *on_grid;
    struct tightener tightener;
    struct search search;
    struct reach reach;
    struct drape drape;
    struct nav_request request;
    enum query_phase phase;
    enum nav_stage stage;
    // The request's two points, and the spots between which the path is planned.
    struct footing from;
    struct footing to;
    struct waypoint start;
    struct waypoint target;
    bool is_pinned;
    // The target is known to be reachable, or has been picked as such.
    bool is_proven;
    bool is_salvaged;
    int64_t search_start_steps;
    // The best way to the target so far, or empty, and room for another.
    waypoint_array best;
    waypoint_array other;
    int64_t best_cost;
};

void query_init(struct query *query, struct atlas *atlas, struct object_hash *objects,
                struct object_hash *statics);
void query_finish(struct query *query);

// `passable`, and the request's closed links and explanation, are borrowed until the query is done.
void query_begin(struct query *query, const struct nav_request *request, const bool *passable);

// Works for about `budget_steps`. Returns true once `path` holds the answer.
bool query_run(struct query *query, int64_t budget_steps, struct nav_path *path);

// For the stages: makes a path the best so far, and starts on the route to a new target.
void query_keep(struct query *query, const waypoint_array *path);
void query_aim_at(struct query *query, struct waypoint target);
