// A client's copy of the world, with no I/O: packets and time go in, packets and events come out.
//
// The replica sends `hello`, keeps its clock in step with the server's, stores the objects and each
// character's paths, and reports the coming collisions of the characters that it owns. Each frame,
// call:
//
//     replica_receive() for each packet that came
//     replica_update()
//     replica_send() for each command
//     replica_next_packet() until it returns false, sending each reliably and in order
//     replica_next_event() until it returns false
//
// `local_us` is the caller's own clock in microseconds, from any origin.
#pragma once

#include "client/src/replica/known_nodes.h"
#include "client/src/replica/smoothing.h"
#include "proto/batch.h"

enum {
    // With more unread events than this, the oldest are dropped.
    REPLICA_EVENT_LIMIT = 1 << 18,
    // A client looks this far ahead for collisions, plus a round trip.
    REPLICA_LOOK_AHEAD_MS = 300,
};

struct replica;

struct replica_options {
    enum role role;
    // Report no collisions, and leave them all to the server.
    bool silent;
    // How far in the past others' characters are drawn.
    int32_t delay_ms;
    // The token is copied, and may be NULL.
    const char *token;
    // Predict the character of a player that owns just one.
    bool predicts;
};

// The first packet holds `hello`.
struct replica *replica_create(struct replica_options options);
void replica_destroy(struct replica *replica);

// Applies a packet from the server. Fails if it is malformed or refuses the client: close the
// connection then.
bool replica_receive(struct replica *replica, struct bytes packet, int64_t local_us,
                     struct error *error);

// Advances the clock, pings when that is due, looks ahead for collisions and notices arrivals.
void replica_update(struct replica *replica, int64_t local_us);

// Only advances the clock and notices arrivals, while there is no connection.
void replica_idle(struct replica *replica, int64_t local_us);

// Returns true once the server has given the replica a ticket.
bool replica_can_resume(const struct replica *replica);

// Prepares for a new connection: the next packet holds `hello`, and unanswered requests are refused
// as lost. The old view stays until the server's `welcome`.
void replica_reconnect(struct replica *replica);

// Returns true if the server's last message was a refusal that another node, or a later try, may
// not repeat.
bool replica_may_try_elsewhere(const struct replica *replica);

// Returns the nodes that `node` and `handoff` messages have named. The caller adds the first node.
struct known_nodes *replica_nodes(struct replica *replica);

// How far a hand-off to another node has got. The replica stays ready throughout.
enum replica_handoff_state {
    REPLICA_HANDOFF_NONE,
    // `handoff` has come, and the replica awaits the answers to its requests.
    REPLICA_HANDOFF_DRAINING,
    // The replica awaits `welcome`: from the new node, or from the previous one if that has failed.
    REPLICA_HANDOFF_CONNECTING,
    REPLICA_HANDOFF_RETURNING,
    // The replica awaits the rest of the fresh view.
    REPLICA_HANDOFF_MERGING,
};

enum replica_handoff_state replica_handoff_state(const struct replica *replica);

// Returns true if the state is REPLICA_HANDOFF_DRAINING and nothing more is worth waiting for.
bool replica_handoff_is_due(const struct replica *replica);
// Both prepare for a new connection. The first needs the state REPLICA_HANDOFF_DRAINING, and
// returns the new node. The second needs REPLICA_HANDOFF_CONNECTING, and is for going back to the
// previous node.
struct known_node *replica_follow_handoff(struct replica *replica);
void replica_abort_handoff(struct replica *replica);

// Queues a request under a fresh number, which it returns and which is never 0. Between two
// connections, the request is deferred until `welcome`.
uint32_t replica_send(struct replica *replica, struct message message);

// Takes the next packet for the server. It is valid until the next call of this function.
bool replica_next_packet(struct replica *replica, struct bytes *packet);

enum replica_event_kind {
    // The server sent `message`, and it has been applied. `pong` raises no event, and neither
    // does a path whose `seq` is not the character's highest so far. `handoff` raises one only once
    // it has been followed, and only if it has a character.
    REPLICA_RECEIVED,
    // The replica sent `message`, a `collision`.
    REPLICA_REPORTED,
    // A character came to the end of its newest path, which `message` holds with only its last
    // point. Paths that were over before this client saw the character raise none. A path of
    // one point does only if it ends a journey, as the answer to a `move` or a replan.
    REPLICA_ARRIVED,
    // replica_reconnect ended a connection that had been welcomed. `message` is empty.
    REPLICA_DROPPED,
};

struct replica_event {
    enum replica_event_kind kind;
    const struct message *message;
};

// Takes the oldest event. It is valid until the next call of this function.
bool replica_next_event(struct replica *replica, struct replica_event *event);

// The estimate of the server's time at the last update. Only a `clock` message sets it back.
int64_t replica_time_ms(const struct replica *replica);
int64_t replica_round_trip_us(const struct replica *replica);

// Returns the text of the last message if that was an `error` that answers no request, and
// otherwise an empty text. Such an error is how a server says why it closes a connection.
const char *replica_close_reason(const struct replica *replica);

bool replica_is_welcomed(const struct replica *replica);
// Returns true once the whole view has arrived.
bool replica_is_ready(const struct replica *replica);

// What these two return is valid until the next packet or update.

// The character's path with the highest `seq`, or NULL if there is none.
const struct replica_path *replica_newest_path(const struct replica *replica, uint32_t character);

// The path in force at a time, or NULL. Paths that were replaced over a second before the time at
// which the character is drawn are forgotten, and the oldest that is left stands in for them.
const struct replica_path *replica_path_at(const struct replica *replica, uint32_t character,
                                           int64_t time_ms);

// All of the character's paths that are remembered, or NULL if it has none.
const struct replica_path_queue *replica_paths(const struct replica *replica, uint32_t character);

size_t replica_character_count(const struct replica *replica);
size_t replica_object_count(const struct replica *replica);

// Both list ids in ascending order. `index` must be below the count.
uint32_t replica_character_id(const struct replica *replica, size_t index);
uint32_t replica_object_id(const struct replica *replica, size_t index);

// The message that last described an object, or NULL. It is valid until the next packet.
const struct message_object *replica_object(const struct replica *replica, uint32_t object);

// The same for a character.
const struct message_character *replica_character(const struct replica *replica,
                                                  uint32_t character);

// How the server has a character facing at a time, from 0 up to a full turn. It must have a path.
int32_t replica_yaw_at(const struct replica *replica, uint32_t character, int64_t time_ms);

// The kind of the stretch on which a character is drawn, or LEG_WALK if it has no path.
enum leg_kind replica_drawn_kind(struct replica *replica, uint32_t character);
// The server's time at which a character is drawn.
int64_t replica_drawn_us(const struct replica *replica, uint32_t character);

// The data is empty if the character is not in view. It is valid until the next packet.
struct bytes replica_character_data(const struct replica *replica, uint32_t character);

bool replica_owns(const struct replica *replica, uint32_t character);

// Both give the pose to draw at the time of the last update. Smoothing is worked out on demand, so
// what is never drawn costs nothing.
bool replica_character_pose(struct replica *replica, uint32_t character,
                            struct smoothed_pose *pose);
bool replica_object_pose(struct replica *replica, uint32_t object, struct smoothed_pose *pose);
