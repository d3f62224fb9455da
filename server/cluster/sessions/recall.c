// Finds the stored character that a player's `join` brings back.
//
// The lookup reads the player's record, and takes its oldest character that the session does not
// own. It waits until that character's own record is absent, since an earlier session's holder may
// still be putting it away. Then it reads the player's record again, for the state that was left.
#include "cluster/authority/relay.h"
#include "cluster/replication/replication.h"
#include "cluster/sessions/sessions.h"

enum {
    RETRY_MS = 20,
    // A character that is still this session's after so long is not on its way out.
    OWN_CHARACTER_MS = 2000,
    // A result that no `join` has used for this long is out of date.
    READY_MS = 1000,
    // This is longer than a failover, after which a dead node's characters are put away.
    TIMEOUT_MS = 10 * 1000,
};

static void set_step(struct cluster *cluster, struct cluster_session *session,
                     enum recall_step step)
{
    session->recall.step = step;
    session->recall.step_ms = cluster->now_ms + (step == RECALL_WAITING ? RETRY_MS : 0);
    cluster_wake_session(cluster, session);
}

// Returns NULL if no lookup awaits the reply, or if the call failed and the lookup must try again.
static struct cluster_session *end_call(struct cluster *cluster, uint64_t id, enum recall_step step,
                                        const struct kv_reply *reply)
{
    struct cluster_session *session = cluster_find_session(cluster, id);
    if (!session || session->recall.step != step) {
        return NULL;
    }
    set_step(cluster, session, RECALL_WAITING);
    return reply->result != KV_UNKNOWN ? session : NULL;
}

static void read_player(struct cluster *cluster, struct cluster_session *session);

static void on_character(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_session *session = end_call(cluster, id, RECALL_READING_CHARACTER, reply);
    if (!session) {
        return;
    }
    struct recall *recall = &session->recall;
    struct character_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_character(&codec, &record);
    recall->is_absent = reply->result == KV_ABSENT;
    recall->deleted_revision = reply->revision;
    bool is_own = record.session.id == id && cluster->now_ms - recall->began_ms >= OWN_CHARACTER_MS;
    struct cluster_character *character = cluster_get_character(cluster, recall->id);
    // This removes a ghost that has outlived the character, or makes one that the session lacks.
    if ((recall->is_absent || is_own) && character_is_remote(character)) {
        ghosts_apply_record(cluster, character, reply);
    }
    if (recall->is_absent) {
        read_player(cluster, session);
    }
}

static void on_player(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_session *session = end_call(cluster, id, RECALL_READING_PLAYER, reply);
    if (!session) {
        return;
    }
    struct player_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_player(&codec, &record);
    struct stored_character found = {0};
    for (size_t i = 0; i < record.characters.count && found.id == 0; i++) {
        if (!sim_owns(cluster->sim, session->peer, record.characters.items[i].id)) {
            found = record.characters.items[i];
        }
    }
    ARRAY_FREE(record.characters);
    struct recall *recall = &session->recall;
    bool is_ready = found.id == 0 || (found.id == recall->id && recall->is_absent);
    recall->id = found.id;
    recall->epoch = found.epoch;
    byte_array_set(&recall->state, found.state);
    set_step(cluster, session, is_ready ? RECALL_READY : RECALL_READING_CHARACTER);
    if (!is_ready) {
        recall->is_absent = false;
        kv_read(cluster->nats, key_for(BUCKET_LIVE, CHARACTER_PREFIX, found.id),
                (struct kv_call){on_character, id});
    }
}

static void read_player(struct cluster *cluster, struct cluster_session *session)
{
    set_step(cluster, session, RECALL_READING_PLAYER);
    kv_read(cluster->nats, key_for(BUCKET_WORLD, PLAYER_PREFIX, session->record.name.key),
            (struct kv_call){on_player, session->record.name.id});
}

void recall_cancel(struct cluster_session *session)
{
    ARRAY_FREE(session->recall.state);
    session->recall = (struct recall){0};
}

// Forgets the character's last stay on this node. Returns false if that is not over yet.
static bool forget_last_stay(struct cluster *cluster, uint32_t id)
{
    struct cluster_character *character = cluster_find_character(cluster, id);
    struct authority_status status;
    if (!character) {
        return true;
    }
    if (character->state != CHARACTER_REMOTE || character->call_in_flight ||
        request_queue_length(&character->commands) > 0 ||
        authority_status_of(cluster->sim, id, &status)) {
        return false;
    }
    cluster_forget_character(cluster, character);
    return true;
}

static void set_offline(struct cluster *cluster, const struct cluster_session *session,
                        struct bytes state)
{
    cluster_apply(cluster,
                  (struct sim_input){SIM_INPUT_OFFLINE, .peer = session->peer, .bytes = state});
}

static void join(struct cluster *cluster, struct cluster_session *session,
                 const struct message *request)
{
    uint32_t id = session->recall.id;
    if (id != 0) {
        set_offline(cluster, session, bytes_of(&session->recall.state));
    }
    relay_execute(cluster, session, request);
    if (id != 0 && !sim_owns(cluster->sim, session->peer, id)) {
        set_offline(cluster, session, (struct bytes){0});
    }
    recall_cancel(session);
}

// A player that has all of its characters is answered with one of them, or is refused.
static bool needs_lookup(const struct cluster *cluster, const struct cluster_session *session)
{
    size_t count = 0;
    sim_owned(cluster->sim, session->peer, &count);
    return session_is_stored_player(session) &&
           count < session->record.name.grant.rights.character_limit;
}

bool recall_try_join(struct cluster *cluster, struct cluster_session *session,
                     const struct message *request)
{
    struct recall *recall = &session->recall;
    if (!needs_lookup(cluster, session)) {
        recall_cancel(session);
        relay_execute(cluster, session, request);
        return true;
    }
    if (recall->step == RECALL_READY && cluster->now_ms - recall->step_ms < READY_MS &&
        forget_last_stay(cluster, recall->id)) {
        join(cluster, session, request);
        return true;
    }
    if (recall->step == RECALL_IDLE) {
        recall->began_ms = cluster->now_ms;
        read_player(cluster, session);
    } else if (recall->step == RECALL_READY) {
        recall->is_absent = false;
        set_step(cluster, session, RECALL_WAITING);
    } else if (recall->step == RECALL_WAITING && cluster->now_ms - recall->began_ms >= TIMEOUT_MS) {
        recall_cancel(session);
        cluster_refuse(
            cluster, session->peer, request->request, REFUSAL_UNAVAILABLE,
            "the cluster has not yet stored this player's character from its last session");
        return true;
    } else if (recall->step == RECALL_WAITING && cluster->now_ms >= recall->step_ms) {
        read_player(cluster, session);
    }
    return false;
}
