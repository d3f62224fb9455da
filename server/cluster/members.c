#include "cluster/state.h"

enum {
    // How often the record of a session that is not here is read.
    CHECK_MS = 3000,
    RETRY_MS = 100,
    // A client needs this long to find another node, whatever the grace period.
    SHORTEST_GRACE_MS = 10 * 1000,
};

static void member_destroy(void *value)
{
    struct member *member = value;
    queue_clear(&member->requests);
    free(member);
}

void members_finish(struct members *members)
{
    arrivals_finish(members);
    table_finish(&members->by_id, member_destroy);
    ARRAY_FREE(members->by_peer);
    rota_finish(&members->rota);
}

struct member *members_find(const struct cluster *cluster, uint64_t id)
{
    return table_find(&cluster->members.by_id, id);
}

struct member *members_at(const struct cluster *cluster, uint32_t peer)
{
    return peer < cluster->members.by_peer.count ? cluster->members.by_peer.items[peer] : NULL;
}

struct member *members_get(struct cluster *cluster, const struct session_name *name)
{
    struct members *members = &cluster->members;
    struct member *member = members_find(cluster, name->id);
    if (member) {
        return member;
    }
    member = memory_alloc(1, sizeof *member);
    member->peer = cluster->session_host.open(cluster->session_host.hub, &name->grant);
    member->record.name = *name;
    member->due_ms = cluster->now_ms + CHECK_MS / 4;
    while (members->by_peer.count <= member->peer) {
        ARRAY_PUSH(members->by_peer, NULL);
    }
    members->by_peer.items[member->peer] = member;
    table_put(&members->by_id, name->id, member);
    return member;
}

size_t members_count_here(const struct cluster *cluster)
{
    size_t count = 0;
    for (uint32_t peer = 0; peer < cluster->members.by_peer.count; peer++) {
        count += members_at(cluster, peer) && members_at(cluster, peer)->is_here;
    }
    return count;
}

void member_hurry(struct cluster *cluster, struct member *member)
{
    if (!member->is_urgent) {
        member->is_urgent = true;
        ARRAY_PUSH(cluster->members.rota.urgent, member->peer);
    }
}

uint64_t member_change(struct cluster *cluster, struct member *member)
{
    member_hurry(cluster, member);
    return ++member->version;
}

bool member_has_saved(const struct member *member, uint64_t version)
{
    return !member->is_here || member->saved_version >= version;
}

void member_end(struct cluster *cluster, struct member *member)
{
    member->is_over = true;
    member_hurry(cluster, member);
}

void member_unseat(struct cluster *cluster, struct member *member, struct message_error cause)
{
    cluster->session_host.unseat(cluster->session_host.hub, member->peer, cause);
    queue_clear(&member->requests);
    relay_forget(cluster, member->record.name.id, false);
    member->is_here = false;
    member->is_over = false;
    member->due_ms = cluster->now_ms + CHECK_MS;
}

void members_check_soon(struct cluster *cluster, uint64_t id)
{
    struct member *member = members_find(cluster, id);
    if (member) {
        member->must_read = true;
        member_hurry(cluster, member);
    }
}

// Its characters that are held here leave the world.
static void close_member(struct cluster *cluster, struct member *member, struct message_error cause)
{
    member_unseat(cluster, member, cause);
    cluster->session_host.close(cluster->session_host.hub, member->peer);
    relay_forget(cluster, member->record.name.id, true);
    cluster->members.by_peer.items[member->peer] = NULL;
    table_remove(&cluster->members.by_id, member->record.name.id);
    member_destroy(member);
}

// Counts its characters that this node knows of, and is or is not acting for.
static size_t count_characters(const struct cluster *cluster, const struct member *member,
                               bool held)
{
    size_t count = 0;
    size_t matching = 0;
    const uint32_t *ids = sim_owned(cluster->sim, member->peer, &count);
    for (size_t i = 0; i < count; i++) {
        matching += (wards_find(cluster, ids[i])->authority == AUTHORITY_HELD) == held;
    }
    return matching;
}

// Returns NULL if the reply has been overtaken by a seating, which knows better.
static struct member *end_call(struct cluster *cluster, uint64_t id)
{
    struct member *member = members_find(cluster, id);
    member->busy = false;
    member_hurry(cluster, member);
    return member->called_seatings == member->seatings ? member : NULL;
}

static void hear_saved(void *context, uint64_t id, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct member *member = end_call(cluster, id);
    if (member && reply->result == BUS_DONE) {
        member->revision = reply->revision;
        member->saved_version = member->writing_version;
        member->due_ms = cluster->now_ms + REFRESH_MS;
        if (member->record.is_silent) {
            fellows_write(cluster, (struct item){ITEM_CHECK, .session = id});
        }
        size_t count = 0;
        const uint32_t *ids = sim_owned(cluster->sim, member->peer, &count);
        for (size_t i = count; i-- > 0 && wards_find(cluster, ids[i])->owes_joined;) {
            ward_hurry(cluster, wards_find(cluster, ids[i]));
        }
    } else if (member) {
        member->must_read = true;
    }
}

static void hear_deleted(void *context, uint64_t id, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct member *member = end_call(cluster, id);
    if (member && reply->result == BUS_DONE) {
        if (count_characters(cluster, member, false) > 0) {
            fellows_write(cluster, (struct item){ITEM_CHECK, .session = id});
        }
        close_member(cluster, member, (struct message_error){0});
    } else if (member) {
        member->must_read = true;
    }
}

// A node that has failed can no longer say that its clients are silent.
static bool is_node_silent(struct cluster *cluster, uint64_t node)
{
    const struct fellow *fellow = fellows_find(cluster, node);
    return leases_is_dead(cluster, node) ||
           (fellow && fellow->received > 0 &&
            cluster->now_ms - fellow->received_ms >= SESSION_SILENCE_MS);
}

// A client that speaks again has its commands passed on before its record says so.
static bool has_commanded_lately(const struct cluster *cluster, const struct member *member)
{
    size_t count = 0;
    const uint32_t *ids = sim_owned(cluster->sim, member->peer, &count);
    for (size_t i = 0; i < count; i++) {
        if (cluster->now_ms - wards_find(cluster, ids[i])->commanded_ms < SESSION_SILENCE_MS / 2) {
            return true;
        }
    }
    return false;
}

// Acts on what the record of a session that is not here says about its client.
static void note_silence(struct cluster *cluster, struct member *member,
                         const struct session_record *record)
{
    bool is_home_silent = is_node_silent(cluster, record->home);
    member->watched_home = is_home_silent ? 0 : record->home;
    if (!is_home_silent && !record->is_silent) {
        return;
    }
    if (has_commanded_lately(cluster, member)) {
        member->due_ms = cluster->now_ms + SESSION_SILENCE_MS / 2;
    } else {
        cluster->session_host.stop_steering(cluster->session_host.hub, member->peer);
    }
}

static void note_home(struct cluster *cluster, struct member *member,
                      const struct session_record *record)
{
    bool is_same_seating = secret_equal(&record->handoff, &member->record.handoff);
    if (member->is_here && !is_same_seating && record->home != cluster->leases.id) {
        member_unseat(cluster, member,
                      (struct message_error){REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE});
    }
    if (member->is_here) {
        // Another seating is that of a greeting here, which is about to say so or has given up.
        member->must_read = !is_same_seating && arrivals_await(cluster, record->name.key);
        member->due_ms = cluster->now_ms;
        return;
    }
    member->due_ms = cluster->now_ms + CHECK_MS;
    note_silence(cluster, member, record);
    if (!leases_is_dead(cluster, record->home)) {
        member->homeless_ms = 0;
    } else if (member->homeless_ms == 0) {
        member->homeless_ms = cluster->now_ms;
    }
    int64_t grace_ms = max_i64(cluster->options.grace_ms, SHORTEST_GRACE_MS);
    member->is_over = member->homeless_ms != 0 && cluster->now_ms - member->homeless_ms >= grace_ms;
}

static void hear_read(void *context, uint64_t id, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct member *member = end_call(cluster, id);
    if (!member) {
        return;
    }
    if (reply->result == BUS_UNKNOWN) {
        member->must_read = true;
        member->failed_ms = cluster->now_ms;
        return;
    }
    struct session_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_session(&codec, &record);
    ARRAY_FREE(record.characters);
    if (codec.failed || record.name.id != id) {
        close_member(cluster, member,
                     (struct message_error){REFUSAL_FORBIDDEN, codec.failed
                                                                   ? "the session has ended"
                                                                   : SESSION_TAKEN_CAUSE});
        return;
    }
    member->revision = reply->revision;
    note_home(cluster, member, &record);
    member->failed_ms = member->must_read ? cluster->now_ms : member->failed_ms;
}

static void save(struct cluster *cluster, struct member *member, struct bus_key key)
{
    member->record.home = cluster->leases.id;
    member->writing_version = member->version;
    struct session_record record = member->record;
    record.characters.items =
        (uint32_t *)sim_owned(cluster->sim, member->peer, &record.characters.count);
    struct codec codec = cluster_writer(cluster);
    code_session(&codec, &record);
    bus_write(cluster->bus, key, bytes_of(&cluster->value), member->revision,
              (struct bus_call){hear_saved, record.name.id});
}

// Returns false if there is no call to make.
static bool make_call(struct cluster *cluster, struct member *member)
{
    struct bus_key key = key_for(BUCKET_LIVE, SESSION_PREFIX, member->record.name.key);
    uint64_t id = member->record.name.id;
    bool is_due = cluster->now_ms >= member->due_ms;
    if (member->must_read || (is_due && !member->is_here)) {
        member->must_read = false;
        bus_read(cluster->bus, key, (struct bus_call){hear_read, id});
    } else if (member->is_over) {
        bus_delete(cluster->bus, key, member->revision, (struct bus_call){hear_deleted, id});
    } else if (member->is_here && (is_due || member->saved_version < member->version ||
                                   member->record.home != cluster->leases.id)) {
        save(cluster, member, key);
    } else {
        return false;
    }
    return true;
}

// The home tells the holders of a silent client's characters through the session's record. A holder
// reads that record again when the home itself falls silent, since the client may have moved.
static void watch_silence(struct cluster *cluster, struct member *member)
{
    if (member->is_here) {
        bool is_silent = cluster->session_host.is_silent(cluster->session_host.hub, member->peer) &&
                         (member->record.is_silent || count_characters(cluster, member, false) > 0);
        if (is_silent != member->record.is_silent) {
            member->record.is_silent = is_silent;
            member_change(cluster, member);
        }
    } else if (member->watched_home != 0 && is_node_silent(cluster, member->watched_home)) {
        member->watched_home = 0;
        member->must_read = true;
    }
}

static void attend(struct cluster *cluster, struct member *member)
{
    watch_silence(cluster, member);
    if (member->is_here) {
        relay_requests(cluster, member);
        member_consider_handoff(cluster, member);
    }
    if (member->busy || !leases_can_write(cluster) ||
        cluster->now_ms - member->failed_ms < RETRY_MS) {
        return;
    }
    if (!member->is_here && cluster->now_ms >= member->due_ms &&
        count_characters(cluster, member, true) == 0) {
        close_member(cluster, member, (struct message_error){0});
        return;
    }
    member->called_seatings = member->seatings;
    member->busy = make_call(cluster, member);
}

void members_tend(struct cluster *cluster)
{
    struct members *members = &cluster->members;
    for (size_t left = rota_urgent_count(&members->rota); left > 0; left--) {
        struct member *member = members_at(cluster, rota_take_urgent(&members->rota));
        if (member) {
            member->is_urgent = false;
            attend(cluster, member);
        }
    }
    size_t count = members->by_peer.count;
    for (size_t turns = rota_turns(&members->rota, count, cluster->now_ms); turns > 0; turns--) {
        struct member *member = members_at(cluster, (uint32_t)rota_next(&members->rota, count));
        if (member) {
            attend(cluster, member);
        }
    }
}
