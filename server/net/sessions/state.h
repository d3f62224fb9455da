// The gateway's state, which only the files of this folder share.
//
// A connection gets a session by sending `hello`. A session is a peer of the simulation, and can
// outlive its connection: after a drop it is suspended, and a new connection may resume it. The
// session of a host with an identity lasts for as long as it owns characters.
#pragma once

#include "net/sessions/gateway.h"
#include "net/sessions/leaky_bucket.h"
#include "shared/base/heap.h"
#include "shared/base/indices.h"

#include <assert.h>

enum {
    TICKET_RANDOM_BYTES = 16,
    // Addresses are hashed to this many bits, to pick the bucket that limits their rate of logins.
    LOGIN_BUCKET_BITS = 12,
};

struct gateway_connection {
    bool is_open;
    struct transport transport;
    int64_t connected_ms;
    // NULL unless the connection is encrypted.
    struct cipher *cipher;
    struct leaky_bucket bytes;
    // The connection has had the session `peer`, though another may have taken that over since.
    bool had_session;
    bool has_session;
    uint32_t peer;
    // The number of the login request that the session store has yet to answer, or 0.
    uint64_t login_request;
    // The messages that have arrived while that request waits.
    message_list early_messages;
    size_t early_bytes;
    bool asks_as_host;
    // When the client was last not behind with reading.
    int64_t caught_up_ms;
    // The size of the backlog when the client fell behind, or 0 if it is not behind.
    size_t fell_behind_bytes;
};

enum session_state {
    SESSION_FREE,
    SESSION_OPEN,
    // The session has lost its connection. It gets no updates until a client resumes it.
    SESSION_SUSPENDED,
    // The session store controls the session: its client is on another server, or it is ending.
    SESSION_REMOTE,
    // A persistent host has gone, and its characters wait for a login with its identity.
    SESSION_AWAY,
};

// What a session has used of its limits, and its requests that wait for processor time.
struct rate_limit {
    struct leaky_bucket messages;
    struct leaky_bucket excess;
    struct leaky_bucket work_us;
    struct leaky_bucket sends;
    struct leaky_bucket sent_bytes;
    ARRAY(struct message *) waiting;
    size_t first_waiting;
    size_t waiting_bytes;
};

// When a session's client was last active. Times are by the gateway's `listening_ms`.
struct liveness {
    int64_t active_ms;
    int64_t probed_ms;
    // The client has steered, or has come with characters that may be steering.
    bool may_steer;
    // When the characters are next checked, if the client is silent then.
    int64_t check_ms;
    // The steering characters are being stopped, and those before `next_character` are done.
    bool is_stopping;
    size_t next_character;
};

struct held_request {
    int64_t due_ms;
    struct message *message;
};

// A session's requests that wait for the time of a stamp. Those before `first` have been run.
struct held_requests {
    ARRAY(struct held_request) requests;
    size_t first;
};

// The tiles that a session has asked for, and the last `prediction` that its connection was sent.
struct tile_orders {
    ARRAY(struct message_tile) waiting;
    struct leaky_bucket bytes;
    struct message_prediction told;
};

struct gateway_session {
    enum session_state state;
    struct batch batch;
    // The session is listed in the gateway's `replying`.
    bool has_reply;
    uint32_t connection_id;
    uint32_t address;
    bool encrypted;
    int64_t expires_ms;
    char ticket[TICKET_LIMIT_BYTES + 1];
    struct rate_limit rate_limit;
    struct held_requests held;
    struct tile_orders tile_orders;
    struct liveness liveness;
    // The characters that a squad had when its session was taken over, and that the new connection
    // has yet to `join`. The oldest comes last.
    index_array unclaimed;
    // The grant is large and seldom read, so it is kept apart from what each update touches.
    struct grant *grant;
};

struct gateway {
    struct gateway_options options;
    const struct world *world;
    struct sim *sim;
    ARRAY(struct gateway_connection) connections;
    index_array free_connections;
    ARRAY(struct gateway_session) sessions;
    index_array free_peers;
    // How many sessions are remote or away, and so take no room on this server.
    size_t absent_count;
    uint32_t last_login_request;
    // The time of the gateway_update_session_store that is under way.
    int64_t session_host_ms;
    // The peers whose batch holds a reply.
    index_array replying;
    // The peers with waiting requests. They take turns, and share the time in `catch_up_us`.
    index_array throttled;
    size_t turn;
    struct leaky_bucket catch_up_us;
    // An entry for each held request, keyed by its time. Some entries may be out of date.
    min_heap held_peers;
    // The peers that wait for tiles. They take turns, and share the time in `tile_work_us`.
    index_array tile_peers;
    size_t tile_turn;
    struct leaky_bucket tile_work_us;
    struct leaky_bucket login_rates[1 << LOGIN_BUCKET_BITS];
    struct batch_reader *reader;
    byte_array decrypted;
    byte_array encrypted;
    struct batch reply;
    struct interest *interest;
    int64_t ticked_ms;
    // A clock that leaves out the server's own stalls, during which it can receive nothing.
    int64_t listening_ms;
    // The peers whose steering characters are being stopped. Some entries may be out of date.
    index_array stopping;
    uint32_t skipped_ticks;
    struct metrics metrics;
};

static inline bool session_is_host(const struct gateway_session *session)
{
    return session->grant->role == ROLE_HOST;
}

// Returns true if the session's client is connected to this server, or is expected back.
static inline bool session_is_local(const struct gateway_session *session)
{
    return session->state == SESSION_OPEN || session->state == SESSION_SUSPENDED;
}

// gateway.c

// Passes an input to the driver or the simulation. Its time is by the gateway's clock.
void gateway_apply(struct gateway *gateway, const struct sim_input *input);
// Converts a time by the gateway's clock to the world's time, which is what clients see.
int64_t gateway_world_time_ms(const struct gateway *gateway, int64_t now_ms);

// Adds a message to the peer's batch, which then goes out at the next gateway_send_replies.
void gateway_reply(struct gateway *gateway, uint32_t peer, struct message message);
// Answers a request with `done`, unless its number is 0.
void gateway_reply_done(struct gateway *gateway, uint32_t peer, uint32_t request);
void gateway_refuse(struct gateway *gateway, uint32_t peer, uint32_t request, enum refusal code,
                    const char *cause);
void gateway_send_batch(struct gateway *gateway, struct gateway_session *session);
void gateway_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                     int64_t now_ms);

// connections.c

void connection_send(struct gateway *gateway, uint32_t id, struct bytes batch);
// Handles the messages that arrived while the connection's login request was waiting.
void connection_read_early_messages(struct gateway *gateway, uint32_t id, int64_t now_ms);
void connection_finish(struct gateway_connection *connection);
// Rejects the connections that have not logged in within GATEWAY_HELLO_TIMEOUT_MS.
void connections_expire(struct gateway *gateway, int64_t now_ms);

// sessions.c

// Gives the connection a session, or rejects it.
void session_log_in(struct gateway *gateway, uint32_t id, const struct message_hello *hello,
                    int64_t now_ms);
// Detaches the session and suspends it for `grace_ms`. If that is not positive, it expires now.
void session_release(struct gateway *gateway, uint32_t peer, int32_t grace_ms, int64_t now_ms);
// Ends the suspended sessions whose grace period is over, and those of hosts that are away and have
// no character left.
void sessions_expire(struct gateway *gateway, int64_t now_ms);
// Gives a session to each persistent host that a new simulation has restored.
void sessions_adopt_restored(struct gateway *gateway);
// Answers a squad's `join` with a character that it has already. Returns false if there is none.
bool session_reclaim(struct gateway *gateway, uint32_t peer, uint32_t request);

// The session host also uses the steps below, in its own order. A new session begins suspended.
uint32_t session_begin(struct gateway *gateway, const struct grant *grant, int64_t now_ms);
void session_end(struct gateway *gateway, uint32_t peer, int64_t now_ms);
// Replaces the grant of a persistent host's session, if it differs.
void session_set_grant(struct gateway *gateway, uint32_t peer, const struct grant *grant,
                       int64_t now_ms);
void session_set_state(struct gateway *gateway, uint32_t peer, enum session_state state);
// Forgets what the session has seen and asked to see.
void session_reset_view(struct gateway *gateway, uint32_t peer);
// Parts the session from its connection and suspends it. Returns false if it had no connection.
bool session_detach(struct gateway *gateway, uint32_t peer);
// Gives the session to the connection, and sends `welcome` with the session's ticket.
void session_attach(struct gateway *gateway, uint32_t id, uint32_t peer, bool resumes,
                    int64_t now_ms);
// Fails if the server, or that address, has as many sessions as the policy allows.
bool sessions_check_room(const struct gateway *gateway, uint32_t address, struct error *error);

// game_messages.c

// Checks a `send`, passes it on and answers it.
void game_messages_send(struct gateway *gateway, uint32_t peer, const struct message *request,
                        int64_t now_ms);

// slow_readers.c

// Drops the connections whose backlog is too large, or has been large for too long.
void slow_readers_drop(struct gateway *gateway, int64_t now_ms);

// liveness.c

void liveness_note_activity(struct gateway *gateway, uint32_t peer);
bool liveness_is_silent(const struct gateway *gateway, uint32_t peer);
// Begins to stop the peer's steering characters. Calls of liveness_update do the work.
void liveness_stop_steering(struct gateway *gateway, uint32_t peer);
// Cancels liveness_stop_steering, as liveness_note_activity also does.
void liveness_cancel(struct gateway *gateway, uint32_t peer);
// Probes quiet clients and stops the characters of silent ones. Call it before `ticked_ms` moves.
void liveness_update(struct gateway *gateway, int64_t now_ms);

// stamps.c

// Passes a request on to rate_limit_request, now or when its stamp and those before it are due.
void stamps_take_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                         int64_t now_ms);
// Runs each request that is due, at its own time. Call it before the simulation gets `now_ms`.
void stamps_run_due(struct gateway *gateway, int64_t now_ms);
// Also runs the rest of one peer's requests, ahead of their stamps.
void stamps_run_all(struct gateway *gateway, uint32_t peer, int64_t now_ms);
void stamps_discard(struct gateway *gateway, uint32_t peer);

// tiles.c

void tiles_take_order(struct gateway *gateway, uint32_t peer, const struct message_tile *order);
// Sends as many tiles as the limits on bytes and processor time allow.
void tiles_work(struct gateway *gateway, int64_t now_ms);
// Sends `prediction` again if what it said has changed.
void tiles_review_terms(struct gateway *gateway, uint32_t peer);
void tiles_discard(struct gateway *gateway, uint32_t peer);

// rate_limit.c

// The next three return false if the client is flooding the server and must be rejected.
bool rate_limit_packet(struct gateway *gateway, struct gateway_connection *connection, size_t size,
                       int64_t now_ms);
// Runs, queues or refuses a message. `fault` says why the message is invalid, or is NULL.
bool rate_limit_message(struct gateway *gateway, uint32_t peer, const struct message *message,
                        const char *fault, int64_t now_ms);
// Keeps a message that arrives before the session store has answered the login request.
bool rate_limit_early_message(struct gateway_connection *connection, const struct message *message,
                              const char *fault);
// Runs a request, or queues it if its session is throttled.
void rate_limit_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                        int64_t now_ms);
// Runs as many waiting requests as the limits on processor time allow.
void rate_limit_run_waiting(struct gateway *gateway, int64_t now_ms);
// Forgets the peer's waiting requests.
void rate_limit_discard(struct gateway *gateway, uint32_t peer);
