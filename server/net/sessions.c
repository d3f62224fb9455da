// A session's life: who gets one, how it is held after a drop and resumed, and when it ends.
#include "net/hub_state.h"
#include "net/log.h"

#include <string.h>

static const uint32_t NO_PEER = UINT32_MAX;

static uint32_t find_by_ticket(const struct hub *hub, const char *ticket)
{
    size_t length = 2 * (size_t)TICKET_RANDOM_BYTES;
    if (!ticket || strlen(ticket) != length) {
        return NO_PEER;
    }
    for (uint32_t peer = 0; peer < hub->sessions.count; peer++) {
        const struct session *session = &hub->sessions.items[peer];
        if (session->state != SESSION_FREE && sodium_memcmp(session->ticket, ticket, length) == 0) {
            return peer;
        }
    }
    return NO_PEER;
}

static uint32_t find_by_identity(const struct hub *hub, const char *identity)
{
    for (uint32_t peer = 0; peer < hub->sessions.count; peer++) {
        const struct session *session = &hub->sessions.items[peer];
        if (session->state != SESSION_FREE &&
            strcmp(session->grant.rights.identity, identity) == 0) {
            return peer;
        }
    }
    return NO_PEER;
}

static bool is_here(const struct session *session)
{
    return session->state == SESSION_OPEN || session->state == SESSION_HELD;
}

static bool is_exempt(uint32_t address)
{
    return address == 0 || address_is_loopback(address);
}

bool sessions_check_room(const struct hub *hub, uint32_t address, struct error *error)
{
    const struct policy *policy = &hub->options.policy;
    if (hub->sessions.count - hub->free_peers.count - hub->away_count >=
        (size_t)policy->peer_limit) {
        return error_set(error, "the server is full, with %d clients", policy->peer_limit);
    }
    int32_t count = 0;
    for (size_t i = 0; !is_exempt(address) && i < hub->sessions.count; i++) {
        const struct session *session = &hub->sessions.items[i];
        count += is_here(session) && session->address == address;
    }
    return count < policy->address_limit ||
           error_set(error, "the server takes %d clients from one address", policy->address_limit);
}

// Each greeting costs a whole view, so coming and going would be a flood too.
static bool check_login_request_rate(struct hub *hub, uint32_t address, struct error *error,
                                     int64_t now_ms)
{
    int64_t limit = hub->options.policy.address_limit;
    struct rate rate = {max_i64(limit / 4, 1), 4 * limit};
    uint32_t bucket = address_bucket(address, LOGIN_REQUEST_BUCKET_BITS);
    return is_exempt(address) || allowance_take(&hub->login_requests[bucket], rate, 1, now_ms) ||
           error_set(error, "clients from this address connect too often");
}

void session_reset_view(struct hub *hub, uint32_t peer)
{
    const struct grant *grant = &hub->sessions.items[peer].grant;
    struct interest_rights sight = {grant->sees_all, grant->spectates};
    interest_enter(hub->interest, peer, sight, grant_oversees(grant));
}

void session_set_state(struct hub *hub, uint32_t peer, enum session_state state)
{
    struct session *session = &hub->sessions.items[peer];
    hub->away_count -= session->state == SESSION_AWAY;
    hub->away_count += state == SESSION_AWAY;
    session->state = state;
    if (!is_here(session)) {
        interest_exit(hub->interest, peer);
    }
}

uint32_t session_begin(struct hub *hub, const struct grant *grant, int64_t now_ms)
{
    if (hub->free_peers.count == 0) {
        ARRAY_PUSH(hub->free_peers, (uint32_t)hub->sessions.count);
        ARRAY_PUSH(hub->sessions, (struct session){0});
    }
    uint32_t peer = hub->free_peers.items[--hub->free_peers.count];
    struct session *session = &hub->sessions.items[peer];
    session->state = SESSION_HELD;
    session->grant = *grant;
    session->pace = (struct pace){0};
    session->liveness = (struct liveness){.heard_ms = hub->listened_ms};
    struct sim_rights rights = grant_rights(grant, hub->options.view_range_mm);
    hub_apply(hub, &(struct sim_input){SIM_INPUT_ENTER, now_ms, peer, .rights = rights});
    session_reset_view(hub, peer);
    return peer;
}

void session_end(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    session_set_state(hub, peer, SESSION_FREE);
    liveness_cancel(hub, peer);
    hub_apply(hub, &(struct sim_input){SIM_INPUT_EXIT, now_ms, .peer = peer});
    ARRAY_PUSH(hub->free_peers, peer);
}

// Only a registrar knows whether the client has resumed it elsewhere.
static void give_up(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    const struct sim_driver *driver = &hub->options.driver;
    if (driver->session_store) {
        session_set_state(hub, peer, SESSION_AWAY);
        driver->session_store->leave(driver->context, peer);
    } else {
        session_end(hub, peer, now_ms);
    }
}

bool session_vacate(struct hub *hub, uint32_t peer)
{
    struct session *session = &hub->sessions.items[peer];
    if (session->state != SESSION_OPEN) {
        return false;
    }
    hub->callers.items[session->caller].has_session = false;
    session->state = SESSION_HELD;
    pace_discard(hub, peer);
    batch_clear(&session->batch);
    return true;
}

void session_release(struct hub *hub, uint32_t peer, int32_t hold_ms, int64_t now_ms)
{
    session_vacate(hub, peer);
    hub->sessions.items[peer].held_until_ms = now_ms + hold_ms;
    if (hold_ms <= 0) {
        give_up(hub, peer, now_ms);
    }
}

void sessions_tend(struct hub *hub, int64_t now_ms)
{
    for (uint32_t peer = 0; peer < hub->sessions.count; peer++) {
        const struct session *session = &hub->sessions.items[peer];
        if (session->state == SESSION_HELD && now_ms >= session->held_until_ms) {
            give_up(hub, peer, now_ms);
        }
    }
}

// A client may notice a drop before the server does, so its old caller can still be there.
static void unseat(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    if (session_vacate(hub, peer)) {
        struct message_error cause = {REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE};
        hub_turn_away(hub, hub->sessions.items[peer].caller, cause, now_ms);
    }
}

static bool is_private(const struct caller *caller)
{
    return caller->cipher || caller->line.sheltered;
}

void session_seat(struct hub *hub, uint32_t number, uint32_t peer, bool resumes, int64_t now_ms)
{
    // The world comes up to date first, so that the view misses nothing and repeats nothing.
    hub_apply(hub, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    struct caller *caller = &hub->callers.items[number];
    struct session *session = &hub->sessions.items[peer];
    caller->was_seated = true;
    caller->has_session = true;
    caller->peer = peer;
    log_write(LOG_DEBUG, "%s has %s as a %s", hub_name_caller(hub, number).text,
              resumes ? "resumed" : "entered", ROLE_NAMES[session->grant.role]);
    session->state = SESSION_OPEN;
    session->caller = number;
    session->encrypted = caller->cipher != NULL;
    if (!resumes) {
        session->address = caller->line.address;
    }
    struct message_welcome welcome = {PROTO_VERSION, session->grant.role,
                                      hub_world_time_ms(hub, now_ms), hub->world->height_mm,
                                      .ticket = session->ticket};
    hub_reply(hub, peer, (struct message){MESSAGE_WELCOME, .welcome = welcome});
    if (hub->options.driver.greet) {
        hub->options.driver.greet(hub->options.driver.context, peer);
    }
    size_t count = 0;
    const uint32_t *owned = sim_owned(hub->sim, peer, &count);
    session->liveness.may_steer = count > 0;
    liveness_hear(hub, peer);
    for (size_t i = 0; resumes && i < count; i++) {
        hub_reply(hub, peer, (struct message){MESSAGE_JOINED, .character.id = owned[i]});
    }
}

static struct applicant applicant_of(const struct hub *hub, uint32_t number,
                                     const struct message_hello *hello)
{
    const struct caller *caller = &hub->callers.items[number];
    return (struct applicant){
        .role = hello->role,
        .token = hello->token,
        .local = caller->line.trusted,
        .is_exposed = !is_private(caller) && !is_exempt(caller->line.address),
        .now_s = hub->options.unix_s ? hub->options.unix_s() : 0,
    };
}

static struct login_match match_of(const struct hub *hub, uint32_t peer)
{
    if (peer == NO_PEER) {
        return (struct login_match){0};
    }
    const struct session *session = &hub->sessions.items[peer];
    return (struct login_match){&session->grant, session->encrypted, .is_local = true};
}

// Decides from the hub's own sessions. `peer` gets the session that was found, or NO_PEER.
static struct login_decision decide(const struct hub *hub, const struct login_request *request,
                                    uint32_t *peer)
{
    *peer = find_by_ticket(hub, request->ticket);
    if (*peer != NO_PEER) {
        return login_with_ticket(request, match_of(hub, *peer));
    }
    struct login_decision decision = login_without_ticket(request);
    if (decision.action != LOGIN_FIND_IDENTITY) {
        return decision;
    }
    *peer = find_by_identity(hub, request->grant.rights.identity);
    return login_with_identity(request, match_of(hub, *peer));
}

static void carry_out(struct hub *hub, uint32_t number, const struct grant *grant,
                      enum login_action action, uint32_t peer, int64_t now_ms)
{
    if (action != LOGIN_BEGIN) {
        unseat(hub, peer, now_ms);
    }
    if (action == LOGIN_RESUME) {
        session_seat(hub, number, peer, true, now_ms);
        interest_show(hub->interest, peer);
        return;
    }
    if (action == LOGIN_REPLACE) {
        session_end(hub, peer, now_ms);
    }
    if (action == LOGIN_TAKE_OVER) {
        session_reset_view(hub, peer);
    } else {
        peer = session_begin(hub, grant, now_ms);
    }
    uint8_t drawn[TICKET_RANDOM_BYTES];
    randombytes_buf(drawn, sizeof drawn);
    sodium_bin2hex(hub->sessions.items[peer].ticket, TICKET_LIMIT_BYTES + 1, drawn, sizeof drawn);
    session_seat(hub, number, peer, false, now_ms);
}

// The next two return 0, or a refusal with its cause in `error`.

static enum refusal ask_session_store(struct hub *hub, uint32_t number,
                                      struct login_request *request, struct error *error)
{
    struct caller *caller = &hub->callers.items[number];
    hub->last_login_request = hub->last_login_request % UINT32_MAX + 1;
    request->number = (uint64_t)hub->last_login_request << 32 | number;
    caller->login_request = request->number;
    caller->asks_as_host = request->refusal.code == 0 && request->grant.role == ROLE_HOST;
    return hub->options.driver.session_store->greet(hub->options.driver.context, request, error);
}

static enum refusal greet(struct hub *hub, uint32_t number, const struct message_hello *hello,
                          struct error *error, int64_t now_ms)
{
    const struct policy *policy = &hub->options.policy;
    const struct caller *caller = &hub->callers.items[number];
    if (hello->version < PROTO_VERSION) {
        error_set(error, "the client's protocol is too old");
        return REFUSAL_VERSION;
    }
    if (!check_login_request_rate(hub, caller->line.address, error, now_ms)) {
        return REFUSAL_LIMIT;
    }
    if (policy->require_encryption && !is_private(caller)) {
        error_set(error, "%s", SESSION_CLEAR_CAUSE);
        return REFUSAL_UNAUTHENTICATED;
    }
    struct applicant applicant = applicant_of(hub, number, hello);
    struct error cause = {""};
    struct error full;
    struct login_request request = {
        .ticket = hello->ticket,
        .encrypted = caller->cipher != NULL,
        .is_private = is_private(caller),
        .crowding = sessions_check_room(hub, caller->line.address, &full) ? NULL : full.text,
        .refusal.text = cause.text,
    };
    request.refusal.code = policy_admit(policy, applicant, &request.grant, &cause);
    // A ticket must not let in a client that sends its token in the clear beside it.
    bool is_secret = policy_check_secrecy(policy, applicant, error);
    if (hub->options.driver.session_store) {
        return is_secret ? ask_session_store(hub, number, &request, error)
                         : REFUSAL_UNAUTHENTICATED;
    }
    uint32_t peer = NO_PEER;
    struct login_decision decision = decide(hub, &request, &peer);
    if (decision.action == LOGIN_REFUSE) {
        error_set(error, "%s", decision.refusal.text);
        return decision.refusal.code;
    }
    if (!is_secret) {
        return REFUSAL_UNAUTHENTICATED;
    }
    carry_out(hub, number, &request.grant, decision.action, peer, now_ms);
    return 0;
}

void session_greet(struct hub *hub, uint32_t number, const struct message_hello *hello,
                   int64_t now_ms)
{
    struct error error;
    enum refusal code = greet(hub, number, hello, &error, now_ms);
    if (code != 0) {
        hub_turn_away(hub, number, (struct message_error){code, error.text}, now_ms);
    }
}
