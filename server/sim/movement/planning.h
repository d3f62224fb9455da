// One use of the planner by the simulation: the obstacles that count for this agent alone, and the
// planner's answer. Every plan is numbered and budgeted here.
#pragma once

#include "sim/core/context.h"

struct planning {
    struct sim *sim;
    int32_t radius_mm;
    struct character_filter filter;
    // The planner holds the objects that are still. These are in the way as well.
    obstacle_list obstacles;
    index_array closed_links;
    // The answer to the last planning_run that returned true.
    struct nav_path answer;
};

// Both start a planning, which planning_finish frees. The first takes only the agent's radius and
// filter. A character's has its bump markers too.
struct planning planning_for_agent(struct sim *sim, struct nav_agent agent);
struct planning planning_for_character(struct sim *sim, const struct character *character);
void planning_finish(struct planning *planning);

// Adds as obstacles all the ground that a patrol covers from one time to another.
void planning_add_sweep(struct planning *planning, uint32_t patrol, int64_t from_ms,
                        int64_t until_ms);

// Adds as obstacles all the ground of a patrol's loop.
void planning_add_loop(struct planning *planning, uint32_t patrol);

// Adds the sweep from now on of each patrol that may come within `bounds`. `patrols`, if not NULL,
// is given the id of the patrol behind each obstacle.
void planning_add_sweeps(struct planning *planning, struct bounds bounds, int64_t duration_ms,
                         index_array *patrols);

// The agent borrows the planning's obstacles and links, until they next change.
struct nav_agent planning_agent(const struct planning *planning);

// Answers a request for the planning's agent, under the next plan number. Returns false if the plan
// overran its budget.
bool planning_run(struct planning *planning, struct nav_request request);

// Queues a request for the planning's agent as a search, which SIM_INPUT_SEARCHED will end.
void planning_defer(const struct planning *planning, struct nav_request request,
                    struct search_purpose purpose);
