// What the stages of one query share: the world as it sees it, and their common working space.
#pragma once

#include "nav/corners/router.h"
#include "nav/links/deck.h"
#include "nav/objects/detour.h"
#include "nav/objects/nearest.h"
#include "nav/query/exit.h"

// What never moves, as the stages that every planner shares see it.
struct land {
    const struct world *world;
    struct terrain *terrain;
    const struct links *links;
    bool single_floor;
    uint32_t (*island_of)(const void *context, uint32_t cell);
    const void *context;
};

// A node that a cast has got to. If it came by the ground, the ground beyond has been tried.
struct cast_node {
    const struct link_node *node;
    bool by_ground;
};

typedef ARRAY(struct cast_node) cast_node_array;

struct setting {
    struct land land;
    // NULL on a grid that zones or the wave serve. Static objects are then in `view` too.
    struct atlas *atlas;
    struct gates gates;
    struct budget budget;
    // The ground with the dynamic objects, with the static ones, and with none.
    struct view view;
    struct view statics;
    struct view bare;
    struct router router;
    struct detour detour;
    struct nearest nearest;
    struct exit_search exit_search;
    struct standing standing;
    struct deck deck;
    waypoint_array route;
    waypoint_array walk;
    cast_node_array cast_nodes;
    // For each node of the links, the number of the latest cast that got to it.
    ARRAY(uint64_t) cast_marks;
    uint64_t cast_number;
    // The links near a line, and those near a point while the first are gone through.
    index_array line_links;
    index_array point_links;
};

void setting_init(struct setting *setting, struct atlas *atlas, struct object_hash *objects,
                  struct object_hash *statics);
void setting_init_land(struct setting *setting, const struct land *land,
                       struct object_hash *objects, struct object_hash *statics);
void setting_finish(struct setting *setting);

// Takes the objects as they now stand. `passable` and the walker's closed links are borrowed.
void setting_open(struct setting *setting, const struct nav_agent *agent, const bool *passable);

// `spot` is on the ground or on a link.
static inline uint32_t setting_island(const struct setting *setting, const struct waypoint *spot)
{
    return spot->place.cell == NO_CELL
               ? atlas_link_island(setting->atlas, spot->link)
               : setting->land.island_of(setting->land.context, spot->place.cell);
}

// The work done since it was opened, as far as it is the same every time.
static inline int64_t setting_steps(const struct setting *setting)
{
    return budget_repeatable_steps(&setting->budget);
}

// Walks round the objects on the setting's route, which is all on the ground.
enum detour_result setting_detour(struct setting *setting);
