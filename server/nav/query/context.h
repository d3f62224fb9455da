// The query context holds what the stages of one query share: its filter, its budget, its views of
// the world and their working space. Each thread and each job has its own.
#pragma once

#include "nav/links/link_points.h"
#include "nav/obstacles/detour.h"
#include "nav/obstacles/nearest.h"
#include "nav/query/exit.h"
#include "nav/query/planner.h"

// A node that a cast has reached. If it came by the ground, the ground beyond has been tried.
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
    // These show the terrain with the obstacle set, with only the static objects, and with no
    // object.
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
    // The links near a line, and the links near a point. A cast needs both lists at once.
    index_array line_links;
    index_array point_links;
};

// `obstacles` has all that the bake leaves out, and `statics` has the static objects.
void context_init(struct query_context *context, const struct baked_level *level,
                  struct terrain *terrain, const struct obstacle_set *obstacles,
                  const struct obstacle_set *statics);
void context_finish(struct query_context *context);

// Takes the objects as they now stand. `passable` and the agent's closed links are borrowed.
void context_open(struct query_context *context, const struct nav_agent *agent,
                  const bool *passable);

// Returns the island of a spot, which is on the ground or on a link.
static inline uint32_t context_island(const struct query_context *context,
                                      const struct waypoint *spot)
{
    const struct baked_level *level = context->level;
    return spot->place.cell == NO_CELL
               ? level->link_node_islands[level->links->items.items[spot->link].from]
               : level->planner->island_of(context->planner_state, spot->place.cell);
}

// Returns the steps spent since the context was opened, leaving out those that depend on earlier
// edits.
static inline int64_t context_steps(const struct query_context *context)
{
    return budget_repeatable_steps(&context->budget);
}

// Walks round the objects on the context's route, which is all on the ground.
enum detour_result context_detour(struct query_context *context);
