// Logs clients in, and begins, suspends, resumes and ends their sessions.
#include "net/ops/log.h"
#include "net/sessions/state.h"

#include <string.h>

static const uint32_t NO_PEER = UINT32_MAX;

static uint32_t find_by_ticket(const struct gateway *gateway, const char *ticket)
{
    size_t length = 2 * (size_t)TICKET_RANDOM_BYTES;
    if (!ticket || strlen(ticket) != length) {
        return NO_PEER;
    }
    for (uint32_t peer = 0; peer < gateway->sessions.count; peer++) {
        const struct gateway_session *session = &gateway->sessions.items[peer];
        if (session->state != SESSION_FREE && sodium_memcmp(session->ticket, ticket, length) == 0) {
            return peer;
        }
    }
    return NO_PEER;
}

static uint32_t find_by_identity(const struct gateway *gateway, const struct grant *grant)
{
    for (uint32_t peer = 0; peer < gateway->sessions.count; peer++) {
        const struct gateway_session *session = &gateway->sessions.items[peer];
        if (session->state != SESSION_FREE && grant_has_same_identity(session->grant, grant)) {
            return peer;
        }
    }
    return NO_PEER;
}

static bool is_exempt(uint32_t address)
{
    return address == 0 || address_is_loopback(address);
}

bool sessions_check_room(const struct gateway *gateway, uint32_t address, struct error *error)
{
    const struct policy *policy = &gateway->options.policy;
    if (gateway->sessions.count - gateway->free_peers.count - gateway->absent_count >=
        (size_t)policy->peer_limit) {
        return error_set(error, "the server is full, with %d clients", policy->peer_limit);
    }
    int32_t count = 0;
    for (size_t i = 0; !is_exempt(address) && i < gateway->sessions.count; i++) {
        const struct gateway_session *session = &gateway->sessions.items[i];
        count += session_is_local(session) && session->address == address;
    }
    return count < policy->address_limit ||
           error_set(error, "the server takes %d clients from one address", policy->address_limit);
}

// Each login costs a whole view, so logging in repeatedly would be a way to flood the server.
static bool check_login_rate(struct gateway *gateway, uint32_t address, struct error *error,
                             int64_t now_ms)
{
    int64_t limit = gateway->options.policy.address_limit;
    struct rate rate = {max_i64(limit / 4, 1), 4 * limit};
    uint32_t bucket = address_bucket(address, LOGIN_BUCKET_BITS);
    return is_exempt(address) ||
           leaky_bucket_take(&gateway->login_rates[bucket], rate, 1, now_ms) ||
           error_set(error, "clients from this address connect too often");
}

void session_reset_view(struct gateway *gateway, uint32_t peer)
{
    const struct grant *grant = gateway->sessions.items[peer].grant;
    struct interest_rights rights = {grant->sees_all, grant->spectates};
    interest_enter(gateway->interest, peer, rights, grant_oversees(grant));
}

static bool is_absent(enum session_state state)
{
    return state == SESSION_REMOTE || state == SESSION_AWAY;
}

void session_set_state(struct gateway *gateway, uint32_t peer, enum session_state state)
{
    struct gateway_session *session = &gateway->sessions.items[peer];
    gateway->absent_count -= is_absent(session->state);
    gateway->absent_count += is_absent(state);
    session->state = state;
    if (!session_is_local(session)) {
        interest_exit(gateway->interest, peer);
    }
}

static void enter(struct gateway *gateway, uint32_t peer, const struct grant *grant, int64_t now_ms)
{
    *gateway->sessions.items[peer].grant = *grant;
    struct sim_rights rights = grant_rights(grant, gateway->options.view_range_mm);
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_ENTER, now_ms, peer, .rights = rights});
}

void session_set_grant(struct gateway *gateway, uint32_t peer, const struct grant *grant,
                       int64_t now_ms)
{
    const struct grant *old = gateway->sessions.items[peer].grant;
    if (old->rights.is_persistent && grant->rights.is_persistent && !grant_equal(old, grant)) {
        enter(gateway, peer, grant, now_ms);
    }
}

static void add_session(struct gateway *gateway)
{
    struct gateway_session session = {.grant = memory_alloc(1, sizeof *session.grant)};
    ARRAY_PUSH(gateway->sessions, session);
}

void sessions_adopt_restored(struct gateway *gateway)
{
    for (uint32_t peer = 0; sim_rights_of(gateway->sim, peer); peer++) {
        add_session(gateway);
        *gateway->sessions.items[peer].grant =
            (struct grant){ROLE_HOST, .rights = *sim_rights_of(gateway->sim, peer)};
        session_reset_view(gateway, peer);
        session_set_state(gateway, peer, SESSION_AWAY);
    }
}

uint32_t session_begin(struct gateway *gateway, const struct grant *grant, int64_t now_ms)
{
    if (gateway->free_peers.count == 0) {
        ARRAY_PUSH(gateway->free_peers, (uint32_t)gateway->sessions.count);
        add_session(gateway);
    }
    uint32_t peer = gateway->free_peers.items[--gateway->free_peers.count];
    struct gateway_session *session = &gateway->sessions.items[peer];
    session->state = SESSION_SUSPENDED;
    session->rate_limit = (struct rate_limit){0};
    session->liveness = (struct liveness){.active_ms = gateway->listening_ms};
    enter(gateway, peer, grant, now_ms);
    session_reset_view(gateway, peer);
    return peer;
}

void session_end(struct gateway *gateway, uint32_t peer, int64_t now_ms)
{
    assert(gateway->sessions.items[peer].state != SESSION_FREE);
    session_set_state(gateway, peer, SESSION_FREE);
    liveness_cancel(gateway, peer);
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_EXIT, now_ms, .peer = peer});
    ARRAY_PUSH(gateway->free_peers, peer);
}

static bool owns_characters(const struct gateway *gateway, uint32_t peer)
{
    size_t count = 0;
    sim_owned(gateway->sim, peer, &count);
    return count > 0;
}

// A session store ends the session itself, since the client may have resumed it on another server.
static void expire(struct gateway *gateway, uint32_t peer, int64_t now_ms)
{
    const struct sim_driver *driver = &gateway->options.driver;
    struct gateway_session *session = &gateway->sessions.items[peer];
    if (driver->session_store) {
        session_set_state(gateway, peer, SESSION_REMOTE);
        driver->session_store->leave(driver->context, peer);
    } else if (session->grant->rights.is_persistent && owns_characters(gateway, peer)) {
        session_set_state(gateway, peer, SESSION_AWAY);
        sodium_memzero(session->ticket, sizeof session->ticket);
        liveness_stop_steering(gateway, peer);
    } else {
        session_end(gateway, peer, now_ms);
    }
}

bool session_detach(struct gateway *gateway, uint32_t peer)
{
    struct gateway_session *session = &gateway->sessions.items[peer];
    if (session->state != SESSION_OPEN) {
        return false;
    }
    gateway->connections.items[session->connection_id].has_session = false;
    session->state = SESSION_SUSPENDED;
    rate_limit_discard(gateway, peer);
    stamps_discard(gateway, peer);
    tiles_discard(gateway, peer);
    batch_clear(&session->batch);
    return true;
}

void session_release(struct gateway *gateway, uint32_t peer, int32_t grace_ms, int64_t now_ms)
{
    session_detach(gateway, peer);
    gateway->sessions.items[peer].expires_ms = now_ms + grace_ms;
    if (grace_ms <= 0) {
        expire(gateway, peer, now_ms);
    }
}

void sessions_expire(struct gateway *gateway, int64_t now_ms)
{
    for (uint32_t peer = 0; peer < gateway->sessions.count; peer++) {
        const struct gateway_session *session = &gateway->sessions.items[peer];
        if (session->state == SESSION_SUSPENDED && now_ms >= session->expires_ms) {
            expire(gateway, peer, now_ms);
        } else if (session->state == SESSION_AWAY && !owns_characters(gateway, peer)) {
            session_end(gateway, peer, now_ms);
        }
    }
}

// Rejects the session's old connection, which remains if the client noticed a drop first.
static void evict(struct gateway *gateway, uint32_t peer, int64_t now_ms)
{
    if (session_detach(gateway, peer)) {
        struct message_error cause = {REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE};
        gateway_reject(gateway, gateway->sessions.items[peer].connection_id, cause, now_ms);
    }
}

static bool is_private(const struct gateway_connection *connection)
{
    return connection->cipher || connection->transport.behind_local_proxy;
}

// A client that resumes, and a persistent host, are told what they own. Any other has started its
// game again, and finds its characters with the `join` requests that first made them.
static void return_characters(struct gateway *gateway, uint32_t peer, bool resumes)
{
    struct gateway_session *session = &gateway->sessions.items[peer];
    size_t count = 0;
    const uint32_t *owned = sim_owned(gateway->sim, peer, &count);
    session->unclaimed.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (resumes || session->grant->rights.is_persistent) {
            gateway_reply(gateway, peer,
                          (struct message){MESSAGE_JOINED, .character.id = owned[i]});
        } else if (session->grant->rights.character_limit > 1) {
            ARRAY_PUSH(session->unclaimed, owned[count - 1 - i]);
        }
    }
}

bool session_reclaim(struct gateway *gateway, uint32_t peer, uint32_t request)
{
    index_array *unclaimed = &gateway->sessions.items[peer].unclaimed;
    while (unclaimed->count > 0) {
        uint32_t id = unclaimed->items[--unclaimed->count];
        if (sim_owns(gateway->sim, peer, id)) {
            gateway_reply(gateway, peer,
                          (struct message){MESSAGE_JOINED, request, .character.id = id});
            return true;
        }
    }
    return false;
}

void session_attach(struct gateway *gateway, uint32_t id, uint32_t peer, bool resumes,
                    int64_t now_ms)
{
    // The world comes up to date first, so that the view misses nothing and repeats nothing.
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    struct gateway_connection *connection = &gateway->connections.items[id];
    struct gateway_session *session = &gateway->sessions.items[peer];
    assert(!connection->has_session && session->state == SESSION_SUSPENDED);
    connection->had_session = true;
    connection->has_session = true;
    connection->peer = peer;
    log_write(LOG_DEBUG, "%s has %s as a %s", gateway_connection_name(gateway, id).text,
              resumes ? "resumed" : "entered", ROLE_NAMES[session->grant->role]);
    session->state = SESSION_OPEN;
    session->connection_id = id;
    session->encrypted = connection->cipher != NULL;
    if (!resumes) {
        session->address = connection->transport.address;
    }
    struct message_welcome welcome = {PROTO_VERSION, session->grant->role,
                                      gateway_world_time_ms(gateway, now_ms),
                                      gateway->world->height_mm, .ticket = session->ticket};
    gateway_reply(gateway, peer, (struct message){MESSAGE_WELCOME, .welcome = welcome});
    if (gateway->options.driver.emit_welcome) {
        gateway->options.driver.emit_welcome(gateway->options.driver.context, peer);
    }
    session->liveness.may_steer = owns_characters(gateway, peer) || session_is_host(session);
    liveness_note_activity(gateway, peer);
    return_characters(gateway, peer, resumes);
}

static struct credentials credentials_of(const struct gateway *gateway, uint32_t id,
                                         const struct message_hello *hello)
{
    const struct gateway_connection *connection = &gateway->connections.items[id];
    return (struct credentials){
        .role = hello->role,
        .token = hello->token,
        .local = connection->transport.trusted,
        .is_exposed = !is_private(connection) && !is_exempt(connection->transport.address),
        .now_s = gateway->options.unix_s ? gateway->options.unix_s() : 0,
    };
}

static struct login_match match_of(const struct gateway *gateway, uint32_t peer)
{
    if (peer == NO_PEER) {
        return (struct login_match){0};
    }
    const struct gateway_session *session = &gateway->sessions.items[peer];
    return (struct login_match){session->grant, session->encrypted, session_is_local(session)};
}

// Decides from the gateway's own sessions. Sets `peer` to the session that was found, or NO_PEER.
static struct login_decision decide(const struct gateway *gateway,
                                    const struct login_request *request, uint32_t *peer)
{
    *peer = find_by_ticket(gateway, request->ticket);
    if (*peer != NO_PEER) {
        return login_with_ticket(request, match_of(gateway, *peer));
    }
    struct login_decision decision = login_without_ticket(request);
    if (decision.action != LOGIN_FIND_IDENTITY) {
        return decision;
    }
    *peer = find_by_identity(gateway, &request->grant);
    return login_with_identity(request, match_of(gateway, *peer));
}

static void apply_login(struct gateway *gateway, uint32_t id, const struct grant *grant,
                        enum login_action action, uint32_t peer, int64_t now_ms)
{
    assert(action == LOGIN_BEGIN || peer != NO_PEER);
    if (action != LOGIN_BEGIN) {
        evict(gateway, peer, now_ms);
    }
    if (action == LOGIN_RESUME) {
        session_attach(gateway, id, peer, true, now_ms);
        interest_show(gateway->interest, peer);
        return;
    }
    if (action == LOGIN_REPLACE) {
        session_end(gateway, peer, now_ms);
    }
    if (action == LOGIN_TAKE_OVER) {
        session_set_state(gateway, peer, SESSION_SUSPENDED);
        session_set_grant(gateway, peer, grant, now_ms);
        session_reset_view(gateway, peer);
    } else {
        peer = session_begin(gateway, grant, now_ms);
    }
    uint8_t drawn[TICKET_RANDOM_BYTES];
    randombytes_buf(drawn, sizeof drawn);
    sodium_bin2hex(gateway->sessions.items[peer].ticket, TICKET_LIMIT_BYTES + 1, drawn,
                   sizeof drawn);
    session_attach(gateway, id, peer, false, now_ms);
}

// The next two return 0, or a refusal with its cause in `error`.

static enum refusal ask_session_store(struct gateway *gateway, uint32_t id,
                                      struct login_request *request, struct error *error)
{
    struct gateway_connection *connection = &gateway->connections.items[id];
    gateway->last_login_request = gateway->last_login_request % UINT32_MAX + 1;
    request->number = (uint64_t)gateway->last_login_request << 32 | id;
    connection->login_request = request->number;
    connection->asks_as_host = request->refusal.code == 0 && request->grant.role == ROLE_HOST;
    return gateway->options.driver.session_store->log_in(gateway->options.driver.context, request,
                                                         error);
}

static enum refusal log_in(struct gateway *gateway, uint32_t id, const struct message_hello *hello,
                           struct error *error, int64_t now_ms)
{
    const struct policy *policy = &gateway->options.policy;
    const struct gateway_connection *connection = &gateway->connections.items[id];
    if (hello->version < PROTO_VERSION) {
        error_set(error, "the client's protocol is too old");
        return REFUSAL_VERSION;
    }
    if (!check_login_rate(gateway, connection->transport.address, error, now_ms)) {
        return REFUSAL_LIMIT;
    }
    if (policy->require_encryption && !is_private(connection)) {
        error_set(error, "%s", SESSION_CLEAR_CAUSE);
        return REFUSAL_UNAUTHENTICATED;
    }
    struct credentials credentials = credentials_of(gateway, id, hello);
    struct error cause = {""};
    struct error full;
    struct login_request request = {
        .ticket = hello->ticket,
        .encrypted = connection->cipher != NULL,
        .is_private = is_private(connection),
        .full_cause =
            sessions_check_room(gateway, connection->transport.address, &full) ? NULL : full.text,
        .refusal.text = cause.text,
    };
    request.refusal.code = policy_admit(policy, credentials, &request.grant, &cause);
    // A ticket must not let in a client that sends its token in the clear beside it.
    bool is_secret = policy_check_secrecy(policy, credentials, error);
    if (gateway->options.driver.session_store) {
        return is_secret ? ask_session_store(gateway, id, &request, error)
                         : REFUSAL_UNAUTHENTICATED;
    }
    uint32_t peer = NO_PEER;
    struct login_decision decision = decide(gateway, &request, &peer);
    if (decision.action == LOGIN_REFUSE) {
        error_set(error, "%s", decision.refusal.text);
        return decision.refusal.code;
    }
    if (!is_secret) {
        return REFUSAL_UNAUTHENTICATED;
    }
    apply_login(gateway, id, &request.grant, decision.action, peer, now_ms);
    return 0;
}

void session_log_in(struct gateway *gateway, uint32_t id, const struct message_hello *hello,
                    int64_t now_ms)
{
    struct error error;
    enum refusal code = log_in(gateway, id, hello, &error, now_ms);
    if (code != 0) {
        gateway_reject(gateway, id, (struct message_error){code, error.text}, now_ms);
    }
}
