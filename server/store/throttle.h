// Bounds what one client can make the journal keep.
//
// Each client has a budget of bytes a second for each class of request. A command that finds its
// budget spent waits, and a newer one of its kind replaces it and shares its answer. The newest
// command wins in any case, so a game that sends too many loses only the ones in between. Neither
// the simulation nor the journal sees a replaced command, and so a replay needs none of this.
//
// Hosts and edits have no budget, since whoever may send those is trusted with the world.
#pragma once

#include "sim/sim.h"

enum throttle_budget {
    // This budget pays for paths and for the commands and reports that ask for them.
    THROTTLE_MOVEMENT,
    // This one pays for game data, and for coming and going.
    THROTTLE_DATA,
    // This one pays for the queries that become searches.
    THROTTLE_QUERIES,
    THROTTLE_BUDGET_COUNT,
};

struct throttle_options {
    // This function carries a request out, and charges for it.
    void (*execute)(void *context, uint32_t peer, const struct message *request);
    // This function sends a client a message.
    void (*send)(void *context, uint32_t peer, const struct message *message);
    void *context;
};

struct throttle;

// The simulation must outlive every call but throttle_destroy, which accepts NULL.
struct throttle *throttle_create(const struct sim *sim, struct throttle_options options);
void throttle_destroy(struct throttle *throttle);

// Sets the time, and carries out the waiting commands that can now be afforded.
void throttle_advance(struct throttle *throttle, int64_t now_ms);

// A player with an identity finds its budgets as it left them.
void throttle_enter(struct throttle *throttle, uint32_t peer, const struct sim_rights *rights);
void throttle_exit(struct throttle *throttle, uint32_t peer);
bool throttle_limits(const struct throttle *throttle, uint32_t peer);

// Carries a request out, has it wait, or refuses it.
void throttle_request(struct throttle *throttle, uint32_t peer, const struct message *request);
// Carries out all of a peer's waiting commands, whatever they cost.
void throttle_flush(struct throttle *throttle, uint32_t peer);

// Sends a client a message. If that is an answer, the commands that share it get it first.
void throttle_send(struct throttle *throttle, uint32_t peer, const struct message *message);

// The budget that pays for a request or an event of that type.
enum throttle_budget throttle_budget_for(enum message_type type);
// Accepts any number as the peer, and does nothing for one that has no budgets.
void throttle_charge(struct throttle *throttle, uint32_t peer, enum throttle_budget budget,
                     size_t bytes);
