// The whole state of a simulation, which only its own files see.
#pragma once

#include "proto/batch.h"
#include "sim/core/characters.h"
#include "sim/core/object_index.h"
#include "sim/core/offline_characters.h"
#include "sim/core/openings.h"
#include "sim/core/paints.h"
#include "sim/core/searches.h"
#include "sim/core/spawns.h"
#include "sim/core/steerers.h"
#include "sim/core/workload.h"
#include "sim/sim.h"

#include <assert.h>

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

// Buffers that are kept only to save allocating them. No function passes a result through them.
struct scratch {
    struct tile_set tiles;
    index_array objects;
    character_list characters;
    struct outline outline;
    struct path probe;
    // NULL until it is needed.
    struct batch_reader *reader;
};

struct sim {
    const struct world *world;
    // A replayed state has no planner, and is given only to functions that use the tables alone.
    struct nav *nav;
    struct sim_options options;
    // The world's radii, none below SIM_SMALLEST_RADIUS_MM, and the spawns for each.
    ARRAY(int32_t) radii_mm;
    ARRAY(struct spawns) spawns;
    struct shape *marker_shape;
    struct shape *fence_shape;

    int64_t now_ms;
    uint32_t last_character;
    // The last id that this simulation may give a character, or 0 if it may give any.
    uint32_t final_character;
    uint64_t last_plan;
    ARRAY(struct peer) peers;
    struct characters characters;
    struct offline_characters offline_characters;
    struct objects objects;
    struct object_index object_index;
    // The links that edits have closed in this run.
    index_array closed_links;
    struct paints paints;
    struct searches searches;
    waiter_list waiters;
    // The ids of characters whose owner has gone, and that have yet to be removed.
    index_array ownerless;
    // Maps a character's id to the host that last steered it, unless its owner has done so since.
    struct hash_map steerers;
    struct workload workload;

    struct scratch scratch;
};

static inline bool sim_has_peer(const struct sim *sim, uint32_t peer)
{
    return peer < sim->peers.count && sim->peers.items[peer].present;
}

static inline bool character_is_solid(const struct sim *sim, const struct character *character)
{
    enum solidity solidity = character->replicated.solidity;
    return solidity == SOLIDITY_AS_WORLD ? !sim->world->is_passable : solidity == SOLIDITY_SOLID;
}

// Is the radius one of those that the planner has prepared?
static inline bool sim_has_radius(const struct sim *sim, int32_t radius_mm)
{
    bool found = false;
    for (size_t i = 0; i < sim->radii_mm.count; i++) {
        found = found || sim->radii_mm.items[i] == radius_mm;
    }
    return found;
}

// Are the peer's characters kept through a restart, and a player's also while it is offline?
static inline bool peer_is_stored(const struct sim *sim, const struct peer *peer)
{
    return sim->offline_characters.kept && peer->rights.identity[0] != '\0';
}

// Returns the peer's oldest character, or NULL if it has none.
static inline struct character *peer_character(const struct sim *sim, const struct peer *peer)
{
    return peer->characters.count > 0 ? characters_find(&sim->characters, peer->characters.items[0])
                                      : NULL;
}
