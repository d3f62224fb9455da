// The corner planner's bake and working space, as its stages share them.
#pragma once

#include "nav/corners/router.h"
#include "nav/links/link_graph.h"
#include "nav/planners/reach.h"
#include "nav/planners/search.h"

struct corner_level {
    struct baked_level level;
    struct corner_bake *bake;
};

struct corner_query {
    const struct corner_bake *bake;
    struct navmesh_terrain terrain;
    struct router router;
    struct link_graph link_graph;
    struct corner_search search;
    struct reach reach;
    // True once an exhausted search has replaced the target with the nearest point that it reached.
    bool has_fallback;
    int64_t search_start_steps;
};

static inline const struct corner_bake *corner_bake_of(const struct baked_level *level)
{
    return ((const struct corner_level *)level)->bake;
}

static inline struct corner_query *corners_of(const struct query_context *context)
{
    return context->planner_state;
}
