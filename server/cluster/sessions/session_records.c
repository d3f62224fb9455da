// Keeps each open session in step with its record in NATS.
#include "cluster/authority/relay.h"
#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/sessions/sessions.h"

#include <sodium.h>

enum {
    RETRY_MS = 100,
    // A client may need this long to find another node, whatever the grace period is.
    SHORTEST_GRACE_MS = 10 * 1000,
};

void session_records_detach(struct cluster *cluster, struct cluster_session *session,
                            struct message_error cause)
{
    cluster->session_host.detach(cluster->session_host.context, session->peer, cause);
    request_queue_clear(&session->requests);
    recall_cancel(session);
    relay_forget(cluster, session->record.name.id, false);
    session->is_local = false;
    session->has_ended = false;
    session->due_ms = cluster->now_ms + SESSION_CHECK_MS;
}

// Closes the session on this node, which removes its authoritative characters from the world.
static void close_session(struct cluster *cluster, struct cluster_session *session,
                          struct message_error cause)
{
    session_records_detach(cluster, session, cause);
    session->is_closing = true;
    cluster->session_host.close(cluster->session_host.context, session->peer);
    relay_forget(cluster, session->record.name.id, true);
    cluster_forget_session(cluster, session);
}

// Counts the session's characters that this node simulates or, if `authoritative` is false, the
// others.
static size_t count_characters(const struct cluster *cluster, const struct cluster_session *session,
                               bool authoritative)
{
    size_t count = 0;
    size_t matching = 0;
    const uint32_t *ids = sim_owned(cluster->sim, session->peer, &count);
    for (size_t i = 0; i < count; i++) {
        matching += (cluster_find_character(cluster, ids[i])->state == CHARACTER_AUTHORITATIVE) ==
                    authoritative;
    }
    return matching;
}

// Returns true if other nodes may act for the session, so that they must hear of its silence and
// end.
static bool concerns_other_nodes(const struct cluster *cluster,
                                 const struct cluster_session *session)
{
    return grant_is_hosts(&session->record.name.grant) ||
           count_characters(cluster, session, false) > 0;
}

// Returns true if this node must keep a session open that is not local.
static bool is_needed_here(const struct cluster *cluster, const struct cluster_session *session)
{
    if (count_characters(cluster, session, true) > 0) {
        return true;
    }
    if (!grant_is_hosts(&session->record.name.grant)) {
        return false;
    }
    index_array steered = sim_steered_for_others(cluster->sim, session->peer);
    bool steers = steered.count > 0;
    ARRAY_FREE(steered);
    return steers || cluster->now_ms - session->commanded_ms < SESSION_CHECK_MS ||
           pending_requests_has_session(&cluster->relay->owed, session->record.name.id);
}

// Returns NULL if a login has completed since the call was made, which makes the reply out of date.
static struct cluster_session *end_call(struct cluster *cluster, uint64_t id)
{
    struct cluster_session *session = cluster_find_session(cluster, id);
    session->call_in_flight = false;
    cluster_wake_session(cluster, session);
    return session->login_count_at_call == session->login_count ? session : NULL;
}

// The characters that have just joined are the newest, unless a stored one has come back.
static void wake_joining_characters(struct cluster *cluster, const struct cluster_session *session)
{
    size_t count = 0;
    const uint32_t *ids = sim_owned(cluster->sim, session->peer, &count);
    for (size_t i = count; i-- > 0;) {
        struct cluster_character *character = cluster_find_character(cluster, ids[i]);
        if (character->owes_joined) {
            cluster_wake_character(cluster, character);
        } else if (!session_is_stored_player(session)) {
            break;
        }
    }
}

static void on_saved(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_session *session = end_call(cluster, id);
    if (session && reply->result == KV_DONE) {
        session->revision = reply->revision;
        session->saved_version = session->writing_version;
        session->due_ms = cluster->now_ms + REFRESH_MS;
        if (session->record.is_silent) {
            nodes_broadcast(cluster, (struct node_item){ITEM_SESSION_CHANGED, .session_id = id});
        }
        wake_joining_characters(cluster, session);
        if (session->record.home == 0) {
            session_records_detach(cluster, session, (struct message_error){0});
            session->due_ms = cluster->now_ms;
        }
    } else if (session) {
        session->must_read = true;
    }
}

static void on_deleted(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_session *session = end_call(cluster, id);
    if (session && reply->result == KV_DONE) {
        if (concerns_other_nodes(cluster, session)) {
            nodes_broadcast(cluster, (struct node_item){ITEM_SESSION_CHANGED, .session_id = id});
        }
        close_session(cluster, session, (struct message_error){0});
    } else if (session) {
        session->must_read = true;
    }
}

// A failed node cannot report that its clients are silent, so its own silence counts as theirs.
static bool is_node_silent(struct cluster *cluster, uint64_t node_id)
{
    const struct cluster_node *node = nodes_find(cluster, node_id);
    return leases_is_dead(cluster, node_id) ||
           (node && node->received > 0 &&
            cluster->now_ms - node->received_ms >= SESSION_SILENCE_MS);
}

// Stops what is steered by a session that is not local, if its client or its home is
// silent.
static void apply_silence(struct cluster *cluster, struct cluster_session *session,
                          const struct session_record *record)
{
    bool is_home_silent = is_node_silent(cluster, record->home);
    session->watched_home = is_home_silent ? 0 : record->home;
    if (!is_home_silent && !record->is_silent) {
        return;
    }
    // When a silent client sends again, its commands are relayed before its record is updated.
    if (cluster->now_ms - session->commanded_ms < SESSION_SILENCE_MS / 2) {
        session->due_ms = cluster->now_ms + SESSION_SILENCE_MS / 2;
    } else {
        cluster->session_host.stop_steering(cluster->session_host.context, session->peer);
    }
}

static void apply_record(struct cluster *cluster, struct cluster_session *session,
                         const struct session_record *record)
{
    bool is_same_login = secret_equal(&record->handoff, &session->record.handoff);
    if (session->is_local && !is_same_login && record->home != cluster->leases->id) {
        session_records_detach(cluster, session,
                               (struct message_error){REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE});
    }
    if (session->is_local) {
        // A different secret comes from a login on this node, which is about to complete or has
        // given up.
        session->must_read = !is_same_login && cluster_login_is_pending(cluster, record->name.key);
        session->due_ms = cluster->now_ms;
        return;
    }
    session->due_ms = cluster->now_ms + SESSION_CHECK_MS;
    apply_silence(cluster, session, record);
    if (record->name.grant.rights.is_persistent) {
        session->record.name = record->name;
        cluster->session_host.set_grant(cluster->session_host.context, session->peer,
                                        &record->name.grant);
        return;
    }
    if (!leases_is_dead(cluster, record->home)) {
        session->home_died_ms = 0;
    } else if (session->home_died_ms == 0) {
        session->home_died_ms = cluster->now_ms;
    }
    int64_t grace_ms = max_i64(cluster->options.grace_ms, SHORTEST_GRACE_MS);
    session->has_ended =
        session->home_died_ms != 0 && cluster->now_ms - session->home_died_ms >= grace_ms;
}

// No home keeps the record of a persistent host that is away from expiring, so each node that has
// the session open writes it back unchanged.
static void refresh_homeless(struct cluster *cluster, struct cluster_session *session,
                             const struct session_record *record, const struct kv_reply *reply)
{
    if (record->name.grant.rights.is_persistent && !session->is_local &&
        (record->home == 0 || leases_is_dead(cluster, record->home)) &&
        cluster->now_ms >= session->refresh_ms) {
        session->refresh_ms = cluster->now_ms + REFRESH_MS / 2;
        kv_write(cluster->nats, key_for(BUCKET_LIVE, SESSION_PREFIX, record->name.key),
                 reply->value, reply->revision, (struct kv_call){0});
    }
}

static void on_read(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_session *session = end_call(cluster, id);
    if (!session) {
        return;
    }
    if (reply->result == KV_UNKNOWN) {
        session->must_read = true;
        session->failed_ms = cluster->now_ms;
        return;
    }
    struct session_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_session(&codec, &record);
    ARRAY_FREE(record.characters);
    if (codec.failed || record.name.id != id) {
        close_session(cluster, session,
                      (struct message_error){REFUSAL_FORBIDDEN, codec.failed
                                                                    ? "the session has ended"
                                                                    : SESSION_TAKEN_CAUSE});
        return;
    }
    session->revision = reply->revision;
    apply_record(cluster, session, &record);
    refresh_homeless(cluster, session, &record, reply);
    session->failed_ms = session->must_read ? cluster->now_ms : session->failed_ms;
}

static void save(struct cluster *cluster, struct cluster_session *session, struct kv_key key,
                 uint64_t home)
{
    session->record.home = home;
    session->writing_version = session->version;
    struct session_record record = session->record;
    record.characters.items =
        (uint32_t *)sim_owned(cluster->sim, session->peer, &record.characters.count);
    struct codec codec = cluster_writer(cluster);
    code_session(&codec, &record);
    kv_write(cluster->nats, key, bytes_of(&cluster->value), session->revision,
             (struct kv_call){on_saved, record.name.id});
}

static bool outlasts_its_client(const struct cluster *cluster,
                                const struct cluster_session *session)
{
    size_t count = 0;
    sim_owned(cluster->sim, session->peer, &count);
    return session->record.name.grant.rights.is_persistent && count > 0;
}

// Only a login with the host's identity continues the session after this.
static void save_as_away(struct cluster *cluster, struct cluster_session *session,
                         struct kv_key key)
{
    randombytes_buf(&session->record.ticket, sizeof session->record.ticket);
    randombytes_buf(&session->record.handoff, sizeof session->record.handoff);
    session->record.is_silent = true;
    save(cluster, session, key, 0);
}

// Starts the NATS call that is due for the session. Returns false if none is.
static bool make_call(struct cluster *cluster, struct cluster_session *session)
{
    struct kv_key key = key_for(BUCKET_LIVE, SESSION_PREFIX, session->record.name.key);
    uint64_t id = session->record.name.id;
    bool is_due = cluster->now_ms >= session->due_ms;
    if (session->must_read || (is_due && !session->is_local)) {
        session->must_read = false;
        kv_read(cluster->nats, key, (struct kv_call){on_read, id});
    } else if (session->has_ended && outlasts_its_client(cluster, session)) {
        save_as_away(cluster, session, key);
    } else if (session->has_ended) {
        kv_delete(cluster->nats, key, session->revision, (struct kv_call){on_deleted, id});
    } else if (session->is_local && (is_due || session->saved_version < session->version ||
                                     session->record.home != cluster->leases->id)) {
        save(cluster, session, key, cluster->leases->id);
    } else {
        return false;
    }
    return true;
}

// The home reports a silent client in the session's record, for the holders of its characters. A
// holder reads the record again when the home itself falls silent, since the client may have moved.
static void watch_silence(struct cluster *cluster, struct cluster_session *session)
{
    if (session->is_local && !session->has_ended) {
        bool is_silent =
            cluster->session_host.is_silent(cluster->session_host.context, session->peer) &&
            (session->record.is_silent || concerns_other_nodes(cluster, session));
        if (is_silent != session->record.is_silent) {
            session->record.is_silent = is_silent;
            cluster_change_session(cluster, session);
        }
    } else if (!session->is_local && session->watched_home != 0 &&
               is_node_silent(cluster, session->watched_home)) {
        session->watched_home = 0;
        session->must_read = true;
    }
}

static void review_session(struct cluster *cluster, struct cluster_session *session)
{
    watch_silence(cluster, session);
    if (session->is_local) {
        requests_retry(cluster, session);
        redirects_consider_handoff(cluster, session);
    }
    if (session->call_in_flight || !leases_can_write(cluster) ||
        cluster->now_ms - session->failed_ms < RETRY_MS) {
        return;
    }
    if (!session->is_local && cluster->now_ms >= session->due_ms &&
        !is_needed_here(cluster, session)) {
        close_session(cluster, session, (struct message_error){0});
        return;
    }
    session->login_count_at_call = session->login_count;
    session->call_in_flight = make_call(cluster, session);
}

void session_records_update(struct cluster *cluster)
{
    struct cluster_sessions *sessions = &cluster->sessions;
    for (size_t left = round_robin_urgent_count(&sessions->round_robin); left > 0; left--) {
        struct cluster_session *session =
            cluster_session_at(cluster, round_robin_take_urgent(&sessions->round_robin));
        if (session) {
            session->is_urgent = false;
            review_session(cluster, session);
        }
    }
    size_t count = sessions->by_peer.count;
    for (size_t due_count = round_robin_due_count(&sessions->round_robin, count, cluster->now_ms);
         due_count > 0; due_count--) {
        struct cluster_session *session =
            cluster_session_at(cluster, (uint32_t)round_robin_next(&sessions->round_robin, count));
        if (session) {
            review_session(cluster, session);
        }
    }
}
