// Interest management: which peer is sent what. It passes each broadcast of the simulation to the
// peers that have its character or object in view, and tells each peer of what enters and leaves
// its view.
//
// A peer sees everything, or else what lies within range of its viewpoints: its oldest characters,
// and a point that it may choose. It also sees its own characters, those that they follow, and the
// objects along their paths as far as its rights let it look. Each viewpoint sees only its own
// layer, unless it is a host's. This module only reads the simulation, and is no part of its state.
#pragma once

#include "proto/batch.h"
#include "sim/sim.h"

enum {
    INTEREST_DEFAULT_RANGE_MM = 40 * 1000,
    // The most characters that serve as viewpoints of a peer that may own more than a squad.
    INTEREST_EYE_LIMIT = 16,
};

struct interest_options {
    // The usual range, and the farthest for a peer that may not see all. 0 is the default.
    int32_t range_mm;
    // This sends encoded messages to a peer. It may not call back into this module.
    void (*deliver)(void *context, uint32_t peer, const struct batch *encoded);
    void *context;
    // This is called after a delivery that should not wait for the peer's tick. May be NULL.
    void (*hurry)(void *context, uint32_t peer);
};

// These numbers pass between the nodes of a cluster.
enum audience {
    AUDIENCE_HOSTS = 0,
    AUDIENCE_OWNER = 1,
    AUDIENCE_WATCHERS = 2,
};

// A game's own message, on its way to those whom its `send` addressed.
struct game_message {
    enum audience audience;
    // The character whose owner or watchers are the audience.
    uint32_t character;
    // The `message` as a host gets it. Others get only its data.
    struct message_payload payload;
};

struct interest_rights {
    // The peer may ask for everything, or for any range round any point.
    bool sees_all;
    // The peer may look round any point, and looks round the first spawn until it does.
    bool roams;
};

struct interest;

struct interest *interest_create(const struct sim *sim, struct interest_options options);
void interest_destroy(struct interest *interest);

// Peers are numbered as in the simulation. A peer is sent nothing until interest_show.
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

// Returns a message as the peer may have it. Only hosts learn a character's identity and who sent
// a game's message, and only they and its owner learn a character's keys.
struct message interest_redact(const struct interest *interest, uint32_t peer,
                               struct message message);

// Delivers a game's message. `sender` is left out of the watchers, and may be SIM_NOBODY.
void interest_tell(struct interest *interest, uint32_t sender, const struct game_message *message);

// While a peer is paused, it gets no sensor crossing, and no game's message that is addressed to
// it. interest_enter ends a pause.
void interest_pause(struct interest *interest, uint32_t peer, bool is_paused);

// Both keep up with the simulation's time, and do only what is due. Call them at least once a tick.
void interest_track(struct interest *interest);
void interest_review(struct interest *interest, uint32_t peer);

// Calls `visit` with the ground that each limited view covers. Returns true if some peer sees
// everything, or is a host and so may command anyone.
bool interest_survey(const struct interest *interest,
                     void (*visit)(void *context, struct bounds horizon), void *context);

// How many characters and objects are in view, summed over the peers that do not see everything.
size_t interest_visible_count(const struct interest *interest);
