// Limits how fast one client can grow the journal.
//
// Each client has budgets in bytes a second. A command whose budget is spent waits, and a newer
// command of the same kind for the same character replaces it and shares its answer. A client that
// sends too many therefore loses only commands that the next would have overridden. Neither the
// simulation nor the journal sees a replaced command, so a replay needs no throttle.
//
// A squad has a player's budgets for movement and data once for each character that it may own.
// Hosts and edits have no budget, since whoever may send those is trusted with the world.
#pragma once

#include "sim/sim.h"

enum throttle_budget {
    // Pays for paths, and for the commands and reports that cause them.
    THROTTLE_MOVEMENT,
    // Pays for game data, joining and leaving.
    THROTTLE_DATA,
    // Pays for the queries that become searches.
    THROTTLE_QUERIES,
    THROTTLE_BUDGET_COUNT,
};

struct throttle_options {
    // Executes a request, and calls throttle_charge for the bytes that it journalled.
    void (*execute)(void *context, uint32_t peer, const struct message *request);
    void (*send)(void *context, uint32_t peer, const struct message *message);
    void *context;
};

struct throttle;

// The simulation must outlive every call but throttle_destroy, which accepts NULL.
struct throttle *throttle_create(const struct sim *sim, struct throttle_options options);
void throttle_destroy(struct throttle *throttle);

// Sets the time, and executes the waiting commands that their budgets now allow.
void throttle_advance(struct throttle *throttle, int64_t now_ms);

// A player with an identity keeps its spending when it reconnects.
void throttle_enter(struct throttle *throttle, uint32_t peer, const struct sim_rights *rights);
void throttle_exit(struct throttle *throttle, uint32_t peer);
// Returns true if the peer has budgets. Any number may be given as the peer.
bool throttle_limits(const struct throttle *throttle, uint32_t peer);

// Executes a request, delays it, or refuses it.
void throttle_request(struct throttle *throttle, uint32_t peer, const struct message *request);
// Executes all of a peer's waiting commands, whatever they cost.
void throttle_flush(struct throttle *throttle, uint32_t peer);

// Sends a client a message. An answer is first sent for each request that its command replaced.
void throttle_send(struct throttle *throttle, uint32_t peer, const struct message *message);

// Returns the budget that pays for a request or an event of that type.
enum throttle_budget throttle_budget_for(enum message_type type);
// Charges journal bytes to a budget. It does nothing for a peer that has no budgets.
void throttle_charge(struct throttle *throttle, uint32_t peer, enum throttle_budget budget,
                     size_t bytes);
