// The corner planner's bake and working space, as its stages share them.
#pragma once

#include "nav/costs/cost_search.h"
#include "nav/planners/common_legs.h"
#include "nav/planners/pocket.h"
#include "nav/planners/reach.h"
#include "nav/planners/search.h"

struct corner_level {
    struct baked_level level;
    struct corner_bake *bake;
    // This is NULL if nothing that the radius can walk on has a cost.
    struct cost_graph *costs;
    struct common_legs legs;
};

struct corner_query {
    const struct corner_bake *bake;
    struct navmesh_terrain terrain;
    struct router router;
    struct link_graph link_graph;
    struct corner_search search;
    struct reach reach;
    struct pocket pocket;
    // These two are used only if the level has a cost graph.
    struct cost_router cost_router;
    struct cost_search cost_search;
    // True once an exhausted search has replaced the target with the nearest point that it reached.
    bool has_fallback;
    // True once the links have been flooded on sloping ground.
    bool has_flooded;
    int64_t search_start_steps;
    // The steps that have gone to the pocket since then.
    int64_t pocket_steps;
};

static inline const struct corner_bake *corner_bake_of(const struct baked_level *level)
{
    return ((const struct corner_level *)level)->bake;
}

static inline struct corner_query *corners_of(const struct query_context *context)
{
    return context->planner_state;
}

// The stages for costs share these with the stages for shortest paths. The first takes the
// context's route round the objects on it. The last works on the query's phase as if there were no
// costs.
enum detour_result corner_planner_walk_route(struct path_query *query);
void corner_planner_build_link_graph(struct path_query *query, const struct waypoint *start,
                                     const struct waypoint *goal);
void corner_planner_shorten(struct path_query *query);
