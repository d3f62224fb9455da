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
    for (uint32_t peer = 0; *identity && peer < hub->sessions.count; peer++) {
        const struct session *session = &hub->sessions.items[peer];
        if (session->state != SESSION_FREE &&
            strcmp(session->pass.rights.identity, identity) == 0) {
            return peer;
        }
    }
    return NO_PEER;
}

static bool is_exempt(uint32_t address)
{
    return address == 0 || address_is_loopback(address);
}

static bool check_room(const struct hub *hub, uint32_t address, struct error *error)
{
    const struct policy *policy = &hub->options.policy;
    if (hub->sessions.count - hub->free_peers.count >= (size_t)policy->peer_limit) {
        return error_set(error, "the server is full, with %d clients", policy->peer_limit);
    }
    int32_t count = 0;
    for (size_t i = 0; !is_exempt(address) && i < hub->sessions.count; i++) {
        const struct session *session = &hub->sessions.items[i];
        count += session->state != SESSION_FREE && session->address == address;
    }
    return count < policy->address_limit ||
           error_set(error, "the server takes %d clients from one address", policy->address_limit);
}

// Each greeting costs a whole view, so coming and going would be a flood too.
static bool check_greeting_rate(struct hub *hub, uint32_t address, struct error *error,
                                int64_t now_ms)
{
    static const uint32_t golden_ratio = 2654435769U;
    int64_t limit = hub->options.policy.address_limit;
    struct rate rate = {max_i64(limit / 4, 1), 4 * limit};
    uint32_t bucket = address * golden_ratio >> (32 - GREETING_BUCKET_BITS);
    return is_exempt(address) || allowance_take(&hub->greetings[bucket], rate, 1, now_ms) ||
           error_set(error, "clients from this address connect too often");
}

static void begin_watching(struct hub *hub, uint32_t peer, const struct pass *pass)
{
    struct interest_rights sight = {pass->sees_all, pass->role == ROLE_SPECTATOR};
    interest_enter(hub->interest, peer, sight, pass->sees_all && pass->role != ROLE_PLAYER);
}

static uint32_t begin_session(struct hub *hub, const struct pass *pass, int64_t now_ms)
{
    if (hub->free_peers.count == 0) {
        ARRAY_PUSH(hub->free_peers, (uint32_t)hub->sessions.count);
        ARRAY_PUSH(hub->sessions, (struct session){0});
    }
    uint32_t peer = hub->free_peers.items[--hub->free_peers.count];
    struct session *session = &hub->sessions.items[peer];
    session->state = SESSION_HELD;
    session->pass = *pass;
    session->pace = (struct pace){0};
    hub_apply(hub, &(struct sim_input){SIM_INPUT_ENTER, now_ms, peer, .rights = pass->rights});
    begin_watching(hub, peer, pass);
    return peer;
}

static void end_session(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    interest_exit(hub->interest, peer);
    hub_apply(hub, &(struct sim_input){SIM_INPUT_EXIT, now_ms, .peer = peer});
    hub->sessions.items[peer].state = SESSION_FREE;
    ARRAY_PUSH(hub->free_peers, peer);
}

void session_release(struct hub *hub, uint32_t peer, bool dropped, int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    hub->callers.items[session->caller].has_session = false;
    pace_discard(hub, peer);
    batch_clear(&session->batch);
    session->state = SESSION_HELD;
    session->held_until_ms = now_ms + hub->options.policy.grace_ms;
    if (!dropped || session->held_until_ms <= now_ms) {
        end_session(hub, peer, now_ms);
    }
}

void sessions_tend(struct hub *hub, int64_t now_ms)
{
    for (uint32_t peer = 0; peer < hub->sessions.count; peer++) {
        const struct session *session = &hub->sessions.items[peer];
        if (session->state == SESSION_HELD && now_ms >= session->held_until_ms) {
            end_session(hub, peer, now_ms);
        }
    }
}

// A client may notice a drop before the server does, so its old caller can still be there.
static void unseat(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    if (session->state != SESSION_OPEN) {
        return;
    }
    hub->callers.items[session->caller].has_session = false;
    session->state = SESSION_HELD;
    pace_discard(hub, peer);
    batch_clear(&session->batch);
    struct message_error cause = {REFUSAL_FORBIDDEN,
                                  "another connection has taken this one's place"};
    hub_turn_away(hub, session->caller, cause, now_ms);
}

static bool is_private(const struct caller *caller)
{
    return caller->cipher || caller->line.sheltered;
}

static void seat(struct hub *hub, uint32_t number, uint32_t peer, bool resumes, int64_t now_ms)
{
    // The world comes up to date first, so that the view misses nothing and repeats nothing.
    hub_apply(hub, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    struct caller *caller = &hub->callers.items[number];
    struct session *session = &hub->sessions.items[peer];
    caller->was_seated = true;
    caller->has_session = true;
    caller->peer = peer;
    log_write(LOG_DEBUG, "%s has %s as a %s", hub_name_caller(hub, number).text,
              resumes ? "resumed" : "entered", ROLE_NAMES[session->pass.role]);
    session->state = SESSION_OPEN;
    session->caller = number;
    session->encrypted = caller->cipher != NULL;
    if (!resumes) {
        uint8_t drawn[TICKET_RANDOM_BYTES];
        randombytes_buf(drawn, sizeof drawn);
        sodium_bin2hex(session->ticket, sizeof session->ticket, drawn, sizeof drawn);
        session->address = caller->line.address;
    }
    struct message_welcome welcome = {PROTO_VERSION, session->pass.role,
                                      hub_world_time_ms(hub, now_ms), hub->world->height_mm,
                                      .ticket = session->ticket};
    hub_reply(hub, peer, (struct message){MESSAGE_WELCOME, .welcome = welcome});
    if (hub->options.driver.greet) {
        hub->options.driver.greet(hub->options.driver.context, peer);
    }
    size_t count = 0;
    const uint32_t *owned = sim_owned(hub->sim, peer, &count);
    for (size_t i = 0; resumes && i < count; i++) {
        hub_reply(hub, peer, (struct message){MESSAGE_JOINED, .character.id = owned[i]});
    }
}

// The next two return 0, or a refusal with its cause in `error`.

static enum refusal admit(struct hub *hub, uint32_t number, const struct message_hello *hello,
                          struct error *error, int64_t now_ms)
{
    struct hub_line line = hub->callers.items[number].line;
    struct applicant applicant = {hello, line.trusted,
                                  hub->options.unix_s ? hub->options.unix_s() : 0};
    struct pass pass;
    enum refusal code = policy_admit(&hub->options.policy, applicant, &pass, error);
    if (code != 0) {
        return code;
    }
    uint32_t peer = find_by_identity(hub, pass.rights.identity);
    if (peer != NO_PEER) {
        unseat(hub, peer, now_ms);
        if (pass_equal(&pass, &hub->sessions.items[peer].pass)) {
            interest_exit(hub->interest, peer);
            begin_watching(hub, peer, &pass);
        } else {
            // Its character may be too large or too fast for the new token.
            end_session(hub, peer, now_ms);
            peer = begin_session(hub, &pass, now_ms);
        }
    } else if (check_room(hub, line.address, error)) {
        peer = begin_session(hub, &pass, now_ms);
    } else {
        return REFUSAL_LIMIT;
    }
    seat(hub, number, peer, false, now_ms);
    return 0;
}

static enum refusal greet(struct hub *hub, uint32_t number, const struct message_hello *hello,
                          struct error *error, int64_t now_ms)
{
    const struct caller *caller = &hub->callers.items[number];
    if (hello->version < PROTO_VERSION) {
        error_set(error, "the client's protocol is too old");
        return REFUSAL_VERSION;
    }
    if (!check_greeting_rate(hub, caller->line.address, error, now_ms)) {
        return REFUSAL_LIMIT;
    }
    uint32_t peer = find_by_ticket(hub, hello->ticket);
    bool was_encrypted = peer != NO_PEER && hub->sessions.items[peer].encrypted;
    if ((hub->options.policy.require_encryption || was_encrypted) && !is_private(caller)) {
        error_set(error, "the connection must be encrypted, with the server's public key");
        return REFUSAL_UNAUTHENTICATED;
    }
    if (peer == NO_PEER) {
        return admit(hub, number, hello, error, now_ms);
    }
    unseat(hub, peer, now_ms);
    seat(hub, number, peer, true, now_ms);
    interest_show(hub->interest, peer);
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
