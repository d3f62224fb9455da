// Answers a `hello`: reads the session's record, asks the rules of login what to do, writes the
// record with this node as its home, and waits for the session's characters.
#include "sim/hosting/login.h"
#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/replication/replication.h"
#include "cluster/replication/subscriptions.h"
#include "cluster/sessions/sessions.h"

#include <sodium.h>

enum {
    // How often a login tries to write the record while other nodes keep changing it.
    ATTEMPT_LIMIT = 4,
    // A host, or a client that sees the whole world, waits at most this long for the other nodes'
    // characters.
    VIEW_TIMEOUT_MS = 1000,
    LOGIN_TIMEOUT_MS = 8000,
};

enum pending_login_step {
    // A read or a write of the session's record is in flight.
    STEP_CALLING,
    // The client has been refused because the write was not confirmed. It may still have succeeded,
    // so the record must be read: otherwise no node would ever end the session.
    STEP_UNCONFIRMED,
    // The record names this node as the home, and the login waits for the session's characters.
    STEP_WRITTEN,
};

struct pending_login {
    struct login_request *request;
    enum pending_login_step step;
    bool has_ticket;
    struct cluster_ticket ticket;
    int attempts;
    // True if the ticket resumes a session.
    bool resumes;
    // The home and the session that the record named before this login.
    uint64_t last_home;
    uint64_t last_session;

    // The record as it is being written, and then the revision that it got, and when.
    struct session_record record;
    uint64_t revision;
    int64_t written_ms;
    bool has_begun_lookups;
};

static void begin(struct cluster *cluster, struct pending_login *login);

static void pending_login_destroy(void *pointer)
{
    struct pending_login *login = pointer;
    ARRAY_FREE(login->record.characters);
    free(login->request);
    free(login);
}

void cluster_logins_finish(struct cluster *cluster)
{
    hash_map_finish(&cluster->logins, pending_login_destroy);
}

static void end_login(struct cluster *cluster, struct pending_login *login)
{
    pending_login_destroy(hash_map_remove(&cluster->logins, number_key(login->request->number)));
}

static void refuse(struct cluster *cluster, const struct pending_login *login, enum refusal code,
                   const char *cause)
{
    cluster->session_host.refuse(cluster->session_host.context, login->request->number,
                                 (struct message_error){code, cause});
}

static void refuse_and_end(struct cluster *cluster, struct pending_login *login, enum refusal code,
                           const char *cause)
{
    refuse(cluster, login, code, cause);
    end_login(cluster, login);
}

static void set_written(struct cluster *cluster, struct pending_login *login, uint64_t revision)
{
    login->step = STEP_WRITTEN;
    login->written_ms = cluster->now_ms;
    login->revision = revision;
}

static void on_written(void *context, uint64_t number, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct pending_login *login = hash_map_get(&cluster->logins, number_key(number));
    if (reply->result == KV_DONE) {
        set_written(cluster, login, reply->revision);
    } else if (reply->result == KV_UNKNOWN) {
        refuse(cluster, login, REFUSAL_UNAVAILABLE, NO_NATS_CAUSE);
        login->step = STEP_UNCONFIRMED;
    } else if (++login->attempts < ATTEMPT_LIMIT) {
        begin(cluster, login);
    } else {
        refuse_and_end(cluster, login, REFUSAL_UNAVAILABLE, "others keep resuming this session");
    }
}

// If the unconfirmed write did succeed, the session becomes local, like any whose client has
// dropped.
static void on_write_checked(void *context, uint64_t number, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct pending_login *login = hash_map_get(&cluster->logins, number_key(number));
    struct session_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_session(&codec, &record);
    ARRAY_FREE(record.characters);
    login->step = STEP_UNCONFIRMED;
    if (!codec.failed && secret_equal(&record.handoff, &login->record.handoff)) {
        set_written(cluster, login, reply->revision);
    } else if (reply->result != KV_UNKNOWN) {
        end_login(cluster, login);
    }
}

static void write_record(struct cluster *cluster, struct pending_login *login, uint64_t replaces)
{
    struct session_record *record = &login->record;
    if (!login->resumes) {
        randombytes_buf(&record->ticket, sizeof record->ticket);
    }
    randombytes_buf(&record->handoff, sizeof record->handoff);
    record->home = cluster->leases->id;
    record->encrypted = login->request->encrypted;
    record->is_silent = false;
    struct codec codec = cluster_writer(cluster);
    code_session(&codec, record);
    kv_write(cluster->nats, key_for(BUCKET_LIVE, SESSION_PREFIX, record->name.key),
             bytes_of(&cluster->value), replaces,
             (struct kv_call){on_written, login->request->number});
}

static void read_record(struct cluster *cluster, uint64_t key, struct kv_call call)
{
    kv_read(cluster->nats, key_for(BUCKET_LIVE, SESSION_PREFIX, key), call);
}

// Returns false if the read found no record.
static bool decode_record(struct pending_login *login, const struct kv_reply *reply)
{
    ARRAY_FREE(login->record.characters);
    login->record = (struct session_record){0};
    struct codec codec = codec_reader(reply->value);
    code_session(&codec, &login->record);
    return !codec.failed;
}

// Remembers the session in `login->record` as the previous one, and describes it for the rules.
static struct login_match match_record(const struct cluster *cluster, struct pending_login *login)
{
    const struct session_record *record = &login->record;
    const struct cluster_session *session = cluster_find_session(cluster, record->name.id);
    login->last_home = record->home;
    login->last_session = record->name.id;
    return (struct login_match){&record->name.grant, record->encrypted,
                                session && session->is_local};
}

// All sessions of one identity share a key, so that only one exists at a time. A host's key also
// covers the identity's final zero, which keeps it apart from a player's.
static uint64_t key_for_grant(const struct grant *grant)
{
    const char *identity = grant->rights.identity;
    size_t size = strlen(identity) + (grant->rights.is_persistent ? 1 : 0);
    return size > 0 ? id_of_bytes((struct bytes){(const uint8_t *)identity, size}) : id_at_random();
}

static void on_identity_record(void *context, uint64_t number, const struct kv_reply *reply);

// `revision` is that of the record on which the decision rests, or 0 if none was read.
static void carry_out(struct cluster *cluster, struct pending_login *login,
                      struct login_decision decision, uint64_t revision)
{
    const struct grant *grant = &login->request->grant;
    login->resumes = decision.action == LOGIN_RESUME;
    switch (decision.action) {
    case LOGIN_REFUSE:
        refuse_and_end(cluster, login, decision.refusal.code, decision.refusal.text);
        break;
    case LOGIN_FIND_IDENTITY:
        read_record(cluster, key_for_grant(grant),
                    (struct kv_call){on_identity_record, login->request->number});
        break;
    case LOGIN_TAKE_OVER:
        login->record.name.grant = *grant;
        write_record(cluster, login, revision);
        break;
    case LOGIN_RESUME:
        write_record(cluster, login, revision);
        break;
    case LOGIN_REPLACE:
    case LOGIN_BEGIN:
        ARRAY_FREE(login->record.characters);
        login->record.name = (struct session_name){id_at_random(), key_for_grant(grant), *grant};
        write_record(cluster, login, revision);
        break;
    }
}

static void on_identity_record(void *context, uint64_t number, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct pending_login *login = hash_map_get(&cluster->logins, number_key(number));
    if (reply->result == KV_UNKNOWN) {
        refuse_and_end(cluster, login, REFUSAL_UNAVAILABLE, NO_NATS_CAUSE);
        return;
    }
    bool exists = decode_record(login, reply);
    struct login_match match = match_record(cluster, login);
    match.grant = exists ? match.grant : NULL;
    carry_out(cluster, login, login_with_identity(login->request, match), reply->revision);
}

static void on_ticket_record(void *context, uint64_t number, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct pending_login *login = hash_map_get(&cluster->logins, number_key(number));
    const struct session_record *record = &login->record;
    const struct cluster_ticket *ticket = &login->ticket;
    if (reply->result == KV_UNKNOWN) {
        refuse_and_end(cluster, login, REFUSAL_UNAVAILABLE, NO_NATS_CAUSE);
    } else if (decode_record(login, reply) &&
               secret_equal(&ticket->secret,
                            ticket->is_single_use ? &record->handoff : &record->ticket)) {
        carry_out(cluster, login, login_with_ticket(login->request, match_record(cluster, login)),
                  reply->revision);
    } else if (ticket->is_single_use) {
        refuse_and_end(cluster, login, REFUSAL_UNAUTHENTICATED,
                       "the hand-off's ticket has been used");
    } else {
        login->has_ticket = false;
        begin(cluster, login);
    }
}

static void begin(struct cluster *cluster, struct pending_login *login)
{
    if (login->has_ticket) {
        read_record(cluster, login->ticket.key,
                    (struct kv_call){on_ticket_record, login->request->number});
    } else {
        carry_out(cluster, login, login_without_ticket(login->request), 0);
    }
}

enum refusal cluster_login_begin(struct cluster *cluster, const struct login_request *request,
                                 struct error *error)
{
    struct cluster_ticket ticket = {0};
    bool has_ticket = cluster_ticket_read(request->ticket, &ticket);
    // A bad token is reported as such even while NATS is unreachable.
    if (!has_ticket && request->refusal.code != 0) {
        error_set(error, "%s", request->refusal.text);
        return request->refusal.code;
    }
    if (cluster->stage != STAGE_SERVING || !leases_can_write(cluster)) {
        error_set(error, "%s", cluster->trouble.text[0] ? cluster->trouble.text : NO_NATS_CAUSE);
        return REFUSAL_UNAVAILABLE;
    }
    struct pending_login *login = memory_alloc(1, sizeof *login);
    *login = (struct pending_login){login_request_copy(request), STEP_CALLING, has_ticket,
                                    .ticket = ticket};
    hash_map_put(&cluster->logins, number_key(request->number), login);
    begin(cluster, login);
    return 0;
}

// Returns true once each of the session's characters is in the simulation or known to be gone. The
// first call starts a lookup for each that is missing.
static bool has_its_characters(struct cluster *cluster, struct pending_login *login)
{
    const index_array *ids = &login->record.characters;
    struct authority_status status;
    bool has_all = true;
    for (size_t i = 0; i < ids->count; i++) {
        if (authority_status_of(cluster->sim, ids->items[i], &status)) {
            continue;
        }
        if (!login->has_begun_lookups) {
            ghosts_look_up(cluster, cluster_get_character(cluster, ids->items[i]));
        }
        const struct cluster_character *character = cluster_find_character(cluster, ids->items[i]);
        has_all = has_all && !(character && (character->state == CHARACTER_LOOKUP ||
                                             character_is_frozen(character)));
    }
    login->has_begun_lookups = true;
    return has_all;
}

static void notify_previous_home(struct cluster *cluster, const struct pending_login *login)
{
    struct node_item check = {ITEM_SESSION_CHANGED, .session_id = login->last_session};
    struct cluster_node *last_home = nodes_find(cluster, login->last_home);
    if (login->last_session != 0 && login->last_session != login->record.name.id) {
        nodes_broadcast(cluster, check);
        cluster_reread_session(cluster, login->last_session);
    } else if (login->record.name.grant.rights.is_persistent) {
        // The holders of its characters may have another grant, and take it for silent.
        nodes_broadcast(cluster, check);
    } else if (last_home) {
        nodes_send(cluster, last_home, check);
    }
}

static void make_home(struct cluster *cluster, struct cluster_session *session,
                      const struct pending_login *login)
{
    // A client that returns from a hand-off that failed, or that led back here, keeps
    // `redirected_to`, so that it is not redirected again at once.
    if (!login->resumes ||
        (login->ticket.is_single_use && login->last_home != cluster->leases->id)) {
        session->redirected_to = 0;
    }
    const struct cluster_node *missed = nodes_find(cluster, session->redirected_to);
    if (missed && session->is_local && missed->lease.serves) {
        cluster_log(cluster, CLUSTER_WARNING,
                    "a client has come back from a hand-off to %s:%d; is that node full, or its "
                    "--advertise wrong?",
                    missed->lease.host, missed->lease.port);
    }
    session->record = login->record;
    session->record.characters = (index_array){0};
    session->revision = login->revision;
    session->is_local = true;
    session->has_ended = false;
    session->login_count++;
    // While the login waited for the characters, the client may have moved to yet another node.
    session->must_read = cluster->now_ms > login->written_ms;
    session->due_ms = cluster->now_ms + REFRESH_MS;
    session->home_died_ms = 0;
    request_queue_clear(&session->requests);
    recall_cancel(session);
    cluster->session_host.set_grant(cluster->session_host.context, session->peer,
                                    &session->record.name.grant);
    cluster_wake_session(cluster, session);
}

static void accept_login(struct cluster *cluster, struct pending_login *login)
{
    const struct session_record *record = &login->record;
    struct cluster_session *session = cluster_get_session(cluster, &record->name);
    if (session->is_local && session->revision > login->revision) {
        refuse_and_end(cluster, login, REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE);
        return;
    }
    make_home(cluster, session, login);
    for (size_t i = 0; i < record->characters.count; i++) {
        const struct cluster_character *character =
            cluster_find_character(cluster, record->characters.items[i]);
        if (character && character->session_id == record->name.id) {
            ghosts_bind_owner(cluster, character);
        }
    }
    notify_previous_home(cluster, login);
    struct cluster_ticket_text ticket =
        cluster_ticket_write((struct cluster_ticket){record->name.key, .secret = record->ticket});
    cluster->session_host.attach(cluster->session_host.context, login->request->number,
                                 session->peer, ticket.text, login->resumes);
    if (cluster->session_host.is_connected(cluster->session_host.context, session->peer)) {
        paused_events_end(cluster, session, login->resumes);
    }
    end_login(cluster, login);
}

static void finish_when_ready(struct cluster *cluster, struct pending_login *login)
{
    int64_t waited_ms = cluster->now_ms - login->written_ms;
    const struct grant *grant = &login->record.name.grant;
    if ((grant_oversees(grant) || grant_is_hosts(grant)) &&
        !nodes_have_resynced(cluster, subscriptions_request_all(cluster)) &&
        waited_ms < VIEW_TIMEOUT_MS) {
        return;
    }
    if (has_its_characters(cluster, login)) {
        accept_login(cluster, login);
    } else if (waited_ms >= LOGIN_TIMEOUT_MS) {
        refuse(cluster, login, REFUSAL_UNAVAILABLE, NO_NATS_CAUSE);
    }
}

bool cluster_login_is_pending(const struct cluster *cluster, uint64_t key)
{
    for (size_t i = 0; i < cluster->logins.count; i++) {
        const struct pending_login *login = cluster->logins.entries[i].pointer;
        if (login->record.name.key == key) {
            return true;
        }
    }
    return false;
}

void cluster_logins_update(struct cluster *cluster)
{
    // The loop runs backwards because a login that ends is removed from the map.
    for (size_t i = cluster->logins.count; i-- > 0;) {
        struct pending_login *login = cluster->logins.entries[i].pointer;
        if (login->step == STEP_WRITTEN) {
            finish_when_ready(cluster, login);
        } else if (login->step == STEP_UNCONFIRMED && leases_can_write(cluster)) {
            login->step = STEP_CALLING;
            read_record(cluster, login->record.name.key,
                        (struct kv_call){on_write_checked, login->request->number});
        }
    }
}
