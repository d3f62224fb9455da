// All that the simulation holds, for its own files to share.
#pragma once

#include "proto/batch.h"
#include "sim/core/characters.h"
#include "sim/core/objects.h"
#include "sim/core/offline_characters.h"
#include "sim/core/openings.h"
#include "sim/core/paints.h"
#include "sim/core/searches.h"
#include "sim/core/spawns.h"
#include "sim/core/workload.h"
#include "sim/sim.h"

#define EVERYWHERE                                                 \
    ((struct bounds){{-COORDINATE_LIMIT_MM, -COORDINATE_LIMIT_MM}, \
                     {COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM}})

struct peer {
    bool present;
    struct sim_rights rights;
    // The ids of its characters, ascending.
    index_array characters;
};

typedef ARRAY(struct obstacle) obstacle_list;

// Working space. Nothing in it outlasts an input.
struct scratch {
    struct tile_set tiles;
    index_array objects;
    character_list characters;
    struct outline outline;
    struct nav_path path;
    point3_array points;
    // What the next plan must go round besides the planner's own objects.
    obstacle_list extras;
    index_array closed_links;
    // A route that ignores patrols, one that clears them, and others being tried.
    struct walk route;
    struct walk passage;
    struct walk detour;
    struct walk onward;
    struct walk same_side;
    struct walk pause;
    struct walk probe;
    itinerary stages;
    // If the route that was found last falls short, the objects that cause that lie within this.
    struct bounds blockers;
    // NULL until it is needed.
    struct batch_reader *reader;
};

struct sim {
    const struct world *world;
    // NULL in a mirror.
    struct nav *nav;
    struct sim_options options;
    // The world's radii, none below SIM_SMALLEST_RADIUS_MM, and the spawns for each.
    ARRAY(int32_t) radii_mm;
    ARRAY(struct spawns) spawns;
    struct shape *mark_shape;
    struct shape *fence_shape;

    int64_t now_ms;
    uint32_t last_character;
    // Where the ids at its disposal end, or 0 if it has them all.
    uint32_t final_character;
    uint64_t last_plan;
    ARRAY(struct peer) peers;
    struct roster roster;
    struct offline_characters offline_characters;
    struct objects objects;
    // The links that edits have closed.
    index_array closed_links;
    struct paints paints;
    struct searches searches;
    waiter_list waiters;
    // The ids of characters whose owner has gone, and that have yet to be removed.
    index_array ownerless;
    struct workload workload;

    struct scratch scratch;
};

// The index of the smallest prepared radius that holds `radius_mm`, where 0 is the world's default.
// Returns false, and refuses the request, if there is none.
bool sim_radius_index(const struct sim *sim, const struct sim_input *input, int32_t radius_mm,
                      size_t *index);

// Changes an edge of a static object, in the planner too if there is one. Nobody hears of it.
// Returns false if it was so already.
bool sim_set_edge(struct sim *sim, uint32_t id, uint32_t index, bool passable);
bool sim_has_peer(const struct sim *sim, uint32_t peer);
// Is it one of the prepared radii?
bool sim_has_radius(const struct sim *sim, int32_t radius_mm);
