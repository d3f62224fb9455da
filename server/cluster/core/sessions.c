#include "cluster/core/context.h"

#include <assert.h>

static void destroy_session(void *value)
{
    struct cluster_session *session = value;
    request_queue_clear(&session->requests);
    ARRAY_FREE(session->recall.state);
    free(session);
}

void cluster_sessions_finish(struct cluster_sessions *sessions)
{
    hash_map_finish(&sessions->by_id, destroy_session);
    ARRAY_FREE(sessions->by_peer);
    round_robin_finish(&sessions->round_robin);
}

struct cluster_session *cluster_find_session(const struct cluster *cluster, uint64_t id)
{
    return hash_map_get(&cluster->sessions.by_id, number_key(id));
}

struct cluster_session *cluster_session_at(const struct cluster *cluster, uint32_t peer)
{
    return peer < cluster->sessions.by_peer.count ? cluster->sessions.by_peer.items[peer] : NULL;
}

struct cluster_session *cluster_get_session(struct cluster *cluster,
                                            const struct session_name *name)
{
    struct cluster_sessions *sessions = &cluster->sessions;
    struct cluster_session *session = cluster_find_session(cluster, name->id);
    if (session) {
        return session;
    }
    session = memory_alloc(1, sizeof *session);
    session->peer = cluster->session_host.open(cluster->session_host.context, &name->grant);
    session->record.name = *name;
    session->due_ms = cluster->now_ms + SESSION_CHECK_MS / 4;
    while (sessions->by_peer.count <= session->peer) {
        ARRAY_PUSH(sessions->by_peer, NULL);
    }
    sessions->by_peer.items[session->peer] = session;
    hash_map_put(&sessions->by_id, number_key(name->id), session);
    return session;
}

void cluster_forget_session(struct cluster *cluster, struct cluster_session *session)
{
    assert(!session->call_in_flight);
    cluster->sessions.by_peer.items[session->peer] = NULL;
    destroy_session(hash_map_remove(&cluster->sessions.by_id, number_key(session->record.name.id)));
}

size_t cluster_count_local_sessions(const struct cluster *cluster)
{
    size_t count = 0;
    for (uint32_t peer = 0; peer < cluster->sessions.by_peer.count; peer++) {
        count += cluster_session_at(cluster, peer) && cluster_session_at(cluster, peer)->is_local;
    }
    return count;
}

void cluster_wake_session(struct cluster *cluster, struct cluster_session *session)
{
    if (!session->is_urgent) {
        session->is_urgent = true;
        ARRAY_PUSH(cluster->sessions.round_robin.urgent, session->peer);
    }
}

uint64_t cluster_change_session(struct cluster *cluster, struct cluster_session *session)
{
    cluster_wake_session(cluster, session);
    return ++session->version;
}

bool cluster_session_is_saved(const struct cluster_session *session, uint64_t version)
{
    return !session->is_local || session->saved_version >= version;
}

void cluster_end_session(struct cluster *cluster, struct cluster_session *session)
{
    session->has_ended = true;
    cluster_wake_session(cluster, session);
}

void cluster_reread_session(struct cluster *cluster, uint64_t id)
{
    struct cluster_session *session = cluster_find_session(cluster, id);
    if (session) {
        session->must_read = true;
        cluster_wake_session(cluster, session);
    }
}
