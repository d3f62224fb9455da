// All that a hub holds, for its own files to share.
//
// A caller is one connection. Its `hello` gets it a session, which is a peer of the simulation and
// may outlive it: the session of a dropped caller is held for a while, for another to resume.
#pragma once

#include "net/sessions/gateway.h"
#include "net/sessions/leaky_bucket.h"
#include "shared/base/indices.h"

enum {
    TICKET_RANDOM_BYTES = 16,
    // Addresses share this many allowances for new sessions.
    LOGIN_BUCKET_BITS = 12,
};

struct gateway_connection {
    bool present;
    struct transport transport;
    int64_t connected_ms;
    // NULL unless it is encrypted.
    struct cipher *cipher;
    struct leaky_bucket bytes;
    // It has had `peer`'s session, even if another caller has taken that since.
    bool had_session;
    bool has_session;
    uint32_t peer;
    // The number of the greeting that a registrar has yet to answer, or 0, and the messages since.
    uint64_t login_request;
    message_list early;
    size_t early_bytes;
    bool asks_as_host;
    // When it was last not behind with reading, and its backlog as it then fell behind, or 0.
    int64_t caught_up_ms;
    size_t fell_behind_bytes;
};

enum session_state {
    SESSION_FREE,
    SESSION_OPEN,
    // It has no caller, and gets no news.
    SESSION_SUSPENDED,
    // It is the registrar's alone: its caller is at another server, or it is about to end.
    SESSION_REMOTE,
};

// What a session has used, and the requests that wait for its turn.
struct rate_limit {
    struct leaky_bucket messages;
    struct leaky_bucket excess;
    struct leaky_bucket work_us;
    ARRAY(struct message *) waiting;
    size_t first_waiting;
    size_t waiting_bytes;
};

// When a session's client was last heard from. The times are those of the hub's `listening_ms`.
struct liveness {
    int64_t active_ms;
    int64_t probed_ms;
    // The client has steered, or has come with characters that may be steering.
    bool may_steer;
    // When its characters are next checked, if it is silent then.
    int64_t check_ms;
    // Its steering characters are being stopped, and those before this index have been checked.
    bool is_stopping;
    size_t next_character;
};

struct gateway_session {
    enum session_state state;
    struct batch batch;
    // It is listed in `answered`.
    bool has_reply;
    uint32_t connection_id;
    uint32_t address;
    bool encrypted;
    int64_t expires_ms;
    char ticket[TICKET_LIMIT_BYTES + 1];
    struct rate_limit rate_limit;
    struct liveness liveness;
    struct grant grant;
};

struct gateway {
    struct gateway_options options;
    const struct world *world;
    struct sim *sim;
    ARRAY(struct gateway_connection) connections;
    index_array free_connections;
    ARRAY(struct gateway_session) sessions;
    index_array free_peers;
    size_t remote_count;
    uint32_t last_login_request;
    // The time of the gateway_update_session_store that is under way.
    int64_t session_host_ms;
    index_array replying;
    // The peers with waiting requests, whose turn it is, and the time that all of those have taken.
    index_array throttled;
    size_t turn;
    struct leaky_bucket catch_up_us;
    struct leaky_bucket login_rates[1 << LOGIN_BUCKET_BITS];
    struct batch_reader *reader;
    byte_array decrypted;
    byte_array encrypted;
    struct interest *interest;
    int64_t ticked_ms;
    // A clock that leaves out the server's own stalls, during which it can hear nobody.
    int64_t listening_ms;
    // The peers whose steering characters are being stopped, and some for whom that is over.
    index_array stopping;
    uint32_t skipped_ticks;
    struct metrics metrics;
};

static inline bool session_is_host(const struct gateway_session *session)
{
    return session->grant.role == ROLE_HOST;
}

// Is the session's client connected to this server, or expected back?
static inline bool session_is_local(const struct gateway_session *session)
{
    return session->state == SESSION_OPEN || session->state == SESSION_SUSPENDED;
}

// hub.c

// Every input goes through this, with its time by the hub's clock.
void gateway_apply(struct gateway *gateway, const struct sim_input *input);
// The time that peers are told.
int64_t gateway_world_time_ms(const struct gateway *gateway, int64_t now_ms);

// Adds a message to the peer's batch, which then goes out at the next gateway_send_replies.
void gateway_reply(struct gateway *gateway, uint32_t peer, struct message message);
void gateway_send_batch(struct gateway *gateway, struct gateway_session *session);
void gateway_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                     int64_t now_ms);

// callers.c

void connection_send(struct gateway *gateway, uint32_t id, struct bytes batch);
// Reads the messages that came while the caller's greeting waited.
void connection_read_early_messages(struct gateway *gateway, uint32_t id, int64_t now_ms);
void connection_finish(struct gateway_connection *connection);
// Turns away those that are late with `hello`.
void connections_expire(struct gateway *gateway, int64_t now_ms);

// sessions.c

// Gives the caller a session, or turns it away.
void session_log_in(struct gateway *gateway, uint32_t id, const struct message_hello *hello,
                    int64_t now_ms);
// Parts the session from its caller, and holds it for that long. With no time it ends.
void session_release(struct gateway *gateway, uint32_t peer, int32_t grace_ms, int64_t now_ms);
// Ends those whose grace period is over.
void sessions_expire(struct gateway *gateway, int64_t now_ms);

// The steps of a session's life, for a lobby to take in its own order. A new session is held.
uint32_t session_begin(struct gateway *gateway, const struct grant *grant, int64_t now_ms);
void session_end(struct gateway *gateway, uint32_t peer, int64_t now_ms);
void session_set_state(struct gateway *gateway, uint32_t peer, enum session_state state);
// Forgets what the session has seen and asked to see.
void session_reset_view(struct gateway *gateway, uint32_t peer);
// Parts it from its caller, if it has one, and holds it. Returns false if it had none.
bool session_detach(struct gateway *gateway, uint32_t peer);
// Welcomes the caller, with the ticket that the session has.
void session_attach(struct gateway *gateway, uint32_t id, uint32_t peer, bool resumes,
                    int64_t now_ms);
bool sessions_check_room(const struct gateway *gateway, uint32_t address, struct error *error);

// slow_readers.c

// Drops the callers for whom too much waits, or has waited for too long.
void slow_readers_drop(struct gateway *gateway, int64_t now_ms);

// liveness.c

void liveness_note_activity(struct gateway *gateway, uint32_t peer);
bool liveness_is_silent(const struct gateway *gateway, uint32_t peer);
// Has the peer's steering characters stopped in the next calls of liveness_update.
void liveness_stop_steering(struct gateway *gateway, uint32_t peer);
// Drops the work that liveness_stop_steering has begun. liveness_note_activity does so too.
void liveness_cancel(struct gateway *gateway, uint32_t peer);
// Call it before `ticked_ms` is advanced.
void liveness_update(struct gateway *gateway, int64_t now_ms);

// pace.c

// Both return false if the caller floods the server, and must go.
bool rate_limit_packet(struct gateway *gateway, struct gateway_connection *connection, size_t size,
                       int64_t now_ms);
// `fault` is why the message is invalid, or NULL.
bool rate_limit_message(struct gateway *gateway, uint32_t peer, const struct message *message,
                        const char *fault, int64_t now_ms);
// Keeps one that comes before the registrar has answered. It also returns false for a flood.
bool rate_limit_early_message(struct gateway_connection *connection, const struct message *message,
                              const char *fault);
// Carries out some of the waiting requests.
void rate_limit_run_waiting(struct gateway *gateway, int64_t now_ms);
// Forgets the peer's waiting requests.
void rate_limit_discard(struct gateway *gateway, uint32_t peer);
