// Seeded inputs that reach every part of the simulation's state, and a simulation that hashes what
// it emits.
#pragma once

#include "sim/sim.h"
#include "tests/sim/crowd.h"

struct stage {
    const struct world *world;
    enum nav_planner planner;
};

// With a bridge, a gate and patrols.
struct world *yard_create(void);
// The same objects on a grid with costs, which the zone planner serves and edits can repaint.
struct world *field_create(void);

struct actor {
    struct nav *nav;
    struct sim *sim;
    // Of each event so far, with its time and its peer.
    uint64_t hash;
    uint64_t events;
    // A replayed state that follows the events, or NULL.
    struct sim *replayed_state;
};

// The actor must stay in place. `cache` may be NULL.
void actor_init(struct actor *actor, struct stage stage, const char *cache);
void actor_finish(struct actor *actor);
void actor_apply(struct actor *actor, const struct sim_input *input);

// Set `random` and zero the rest.
struct script {
    uint64_t random;
    int64_t now_ms;
    uint32_t requests;
    struct message message;
    struct point3 points[CROWD_POINT_COUNT];
};

// An input that suits the actor, valid until the next.
struct sim_input script_next(struct script *script, struct actor *actor);
