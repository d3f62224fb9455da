// Who hears what. It turns the simulation's news for everyone into news for those who see its
// subject, and tells each peer of what comes into its view and what leaves it.
//
// A peer sees everything, or else what lies within range of its eyes: its oldest characters, and a
// point that it may choose. It also sees its own characters, those that they follow, and the
// objects along their paths as far as its rights let it look. This only reads the simulation, and
// is no part of its state.
#pragma once

#include "proto/batch.h"
#include "sim/sim.h"

enum {
    INTEREST_DEFAULT_RANGE_MM = 40 * 1000,
    // What is in view stays so until it is farther off than the range and this share of it.
    INTEREST_HYSTERESIS_DIVISOR = 8,
    // Each view is checked this often.
    INTEREST_REVIEW_MS = 250,
    // How many of a peer's characters see for it.
    INTEREST_EYE_LIMIT = 16,
};

struct interest_options {
    // The usual range, and the farthest for a peer that may not see all. 0 is the default.
    int32_t range_mm;
    // Takes messages that are encoded already. It may not call back.
    void (*deliver)(void *context, uint32_t peer, const struct batch *news);
    void *context;
};

struct interest_rights {
    // It may ask for everything, or for any range round any point.
    bool sees_all;
    // It may look round any point, and looks round the first spawn until it does.
    bool roams;
};

struct interest;

struct interest *interest_create(const struct sim *sim, struct interest_options options);
void interest_destroy(struct interest *interest);

// Peers have the simulation's numbers. One hears nothing until interest_show.
void interest_enter(struct interest *interest, uint32_t peer, struct interest_rights rights,
                    bool everything);
void interest_exit(struct interest *interest, uint32_t peer);

// Forgets what the peer was told, and sends it its whole view and then `ready`. Some of that
// comes as the simulation's own events for that peer.
void interest_show(struct interest *interest, uint32_t peer);
// The same, unless the peer has been shown its view already.
void interest_show_once(struct interest *interest, uint32_t peer);

// Starts afresh after the simulation's whole state has been replaced. Each peer that has been shown
// its view gets `reset` and the new one.
void interest_restart(struct interest *interest);

// Changes what a peer looks at, and sends it the difference. Fails if that is beyond its rights.
bool interest_aim(struct interest *interest, uint32_t peer, const struct message_view *view,
                  struct error *error);

// Passes on an event for SIM_EVERYONE. Call it while the simulation emits that.
void interest_route(struct interest *interest, const struct message *message);

// Both keep up with the simulation's time, and do only what is due. Call them at least once a tick.
void interest_track(struct interest *interest);
void interest_review(struct interest *interest, uint32_t peer);

// Passes on the ground that each limited view covers. Returns true if some peer sees everything.
bool interest_survey(const struct interest *interest,
                     void (*visit)(void *context, struct bounds horizon), void *context);

// How many characters and objects are in view, summed over the peers that do not see everything.
size_t interest_visible_count(const struct interest *interest);
