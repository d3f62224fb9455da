// What the stages of one query share: the world as it sees it, and their common working space.
#pragma once

#include "nav/links/link_points.h"
#include "nav/obstacles/detour.h"
#include "nav/obstacles/nearest.h"
#include "nav/query/exit.h"
#include "nav/query/planner.h"

// A node that a cast has got to. If it came by the ground, the ground beyond has been tried.
struct cast_node {
    const struct link_node *node;
    bool by_ground;
};

typedef ARRAY(struct cast_node) cast_node_array;

struct query_context {
    const struct baked_level *level;
    // The working space of the level's planner, and the terrain that is part of it.
    void *planner_state;
    struct terrain *terrain;
    struct query_filter filter;
    struct budget budget;
    // The ground with the dynamic objects, with the static ones, and with none.
    struct world_view view;
    struct world_view statics;
    struct world_view bare;
    struct detour detour;
    struct nearest nearest;
    struct exit_search exit_search;
    struct link_scratch link_scratch;
    waypoint_array route;
    waypoint_array walk;
    cast_node_array cast_nodes;
    // For each node of the links, the number of the latest cast that got to it.
    ARRAY(uint64_t) cast_visits;
    uint64_t cast_number;
    // The links near a line, and those near a point while the first are gone through.
    index_array line_links;
    index_array point_links;
};

// `obstacles` has all that the bake leaves out, and `statics` has the static objects.
void context_init(struct query_context *context, const struct baked_level *level,
                  struct terrain *terrain, const struct obstacle_set *obstacles,
                  const struct obstacle_set *statics);
void context_finish(struct query_context *context);

// Takes the objects as they now stand. `passable` and the walker's closed links are borrowed.
void context_open(struct query_context *context, const struct nav_agent *agent,
                  const bool *passable);

// `spot` is on the ground or on a link.
static inline uint32_t context_island(const struct query_context *context,
                                      const struct waypoint *spot)
{
    const struct baked_level *level = context->level;
    return spot->place.cell == NO_CELL
               ? level->link_node_islands[level->links->items.items[spot->link].from]
               : level->planner->island_of(context->planner_state, spot->place.cell);
}

// The work done since it was opened, as far as it is the same every time.
static inline int64_t context_steps(const struct query_context *context)
{
    return budget_repeatable_steps(&context->budget);
}

// Walks round the objects on the setting's route, which is all on the ground.
enum detour_result context_detour(struct query_context *context);
