#include "cluster/state.h"

enum {
    OPEN_LIMIT = 256,
    PATIENCE_MS = 5000,
};

static void change_finish(struct change *change)
{
    free(change->request);
    ARRAY_FREE(change->value);
}

void changes_finish(struct changes *changes)
{
    for (size_t i = 0; i < changes->open.count; i++) {
        change_finish(&changes->open.items[i]);
    }
    ARRAY_FREE(changes->open);
    table_finish(&changes->revisions, free);
}

// These bytes are part of the stored format.
static uint64_t subject_of(struct cluster *cluster, const struct message *request)
{
    struct message edit = *request;
    struct codec codec = cluster_writer(cluster);
    const char *name = edit.type == MESSAGE_PUT ? edit.put.name : edit.remove.name;
    if (edit.type == MESSAGE_PAINT) {
        codec_number(&codec, MESSAGE_PAINT, 0, INT32_MAX);
        codec_bounds(&codec, &edit.cells.area);
        // One that fails late must not have replaced another.
        codec_i32(&codec, &edit.cells.cost, 0, INT32_MAX);
        return id_of_bytes(bytes_of(&cluster->value));
    }
    if (edit.type == MESSAGE_SET_EDGE) {
        name = edit.edge.name;
        codec_number(&codec, MESSAGE_SET_EDGE, 0, INT32_MAX);
        codec_u32(&codec, &edit.edge.index);
    } else {
        codec_number(&codec, MESSAGE_PUT, 0, INT32_MAX);
    }
    codec_bytes(&codec, (struct bytes){(const uint8_t *)name, strlen(name)});
    return id_of_bytes(bytes_of(&cluster->value));
}

static uint64_t revision_of(const struct changes *changes, uint64_t subject)
{
    const uint64_t *revision = table_find(&changes->revisions, subject);
    return revision ? *revision : 0;
}

static struct change *find_open(struct changes *changes, uint64_t subject)
{
    for (size_t i = 0; i < changes->open.count; i++) {
        if (changes->open.items[i].subject == subject) {
            return &changes->open.items[i];
        }
    }
    return NULL;
}

static void hear_reply(void *context, uint64_t tag, const struct bus_reply *reply)
{
    struct changes *changes = &((struct cluster *)context)->changes;
    for (size_t i = 0; i < changes->open.count; i++) {
        struct change *change = &changes->open.items[i];
        if (change->tag == tag) {
            change->has_reply = true;
            change->result = reply->result;
            change->revision = reply->revision;
            return;
        }
    }
}

// Returns false if the request is wrong, and has been refused.
static bool write_change(struct cluster *cluster, uint32_t peer, struct change *change)
{
    struct sim_input input = {SIM_INPUT_REQUEST, .peer = peer, .message = change->request};
    struct message *draft = sim_draft_edit(cluster->sim, &input);
    if (!draft) {
        return false;
    }
    byte_array_set(&change->value, cluster_pack(cluster, draft));
    free(draft);
    change->replaces = revision_of(&cluster->changes, change->subject);
    change->tag = ++cluster->changes.last_tag;
    change->has_reply = false;
    bus_write(cluster->bus, key_for(BUCKET_WORLD, EDIT_PREFIX, change->subject),
              bytes_of(&change->value), change->replaces,
              (struct bus_call){hear_reply, change->tag});
    return true;
}

// Either may have to be written again, and would then land on top of the other.
static bool overlaps_own_repaint(const struct changes *changes, uint64_t session,
                                 const struct message *request)
{
    for (size_t i = 0; request->type == MESSAGE_PAINT && i < changes->open.count; i++) {
        const struct change *open = &changes->open.items[i];
        if (open->session == session && open->request->type == MESSAGE_PAINT &&
            bounds_meet(bounds_grown(open->request->cells.area, -1), request->cells.area)) {
            return true;
        }
    }
    return false;
}

bool changes_begin(struct cluster *cluster, struct member *member, const struct message *request)
{
    struct changes *changes = &cluster->changes;
    if (changes->open.count >= OPEN_LIMIT) {
        return false;
    }
    // A repaint's key is that of its whole cells.
    struct sim_input input = {SIM_INPUT_REQUEST, .peer = member->peer, .message = request};
    struct message *own = request->type == MESSAGE_PAINT ? sim_draft_edit(cluster->sim, &input)
                                                         : message_copy(request);
    if (!own) {
        return true;
    }
    struct change change = {subject_of(cluster, own), member->record.name.id, own,
                            .deadline_ms = cluster->now_ms + PATIENCE_MS};
    if (find_open(changes, change.subject) || overlaps_own_repaint(changes, change.session, own)) {
        change_finish(&change);
        return false;
    }
    if (write_change(cluster, member->peer, &change)) {
        ARRAY_PUSH(changes->open, change);
        member->open_edits++;
    } else {
        change_finish(&change);
    }
    return true;
}

void changes_hear(struct cluster *cluster, uint64_t subject, const struct bus_entry *entry)
{
    struct changes *changes = &cluster->changes;
    if (subject == 0) {
        return;
    }
    free(table_put(&changes->revisions, subject,
                   memory_copy(&entry->revision, 1, sizeof entry->revision)));
    struct message *message = cluster_unpack(cluster, entry->value);
    if (!message) {
        return;
    }
    if (message->type == MESSAGE_SET_EDGE || message->type == MESSAGE_PAINT) {
        changes->ground_revision = entry->revision;
    }
    // Only a repaint can fail this late, over the number of different costs.
    struct change *own = message->type == MESSAGE_PAINT ? find_open(changes, subject) : NULL;
    const struct member *member = own && bytes_equal(bytes_of(&own->value), entry->value)
                                      ? members_find(cluster, own->session)
                                      : NULL;
    changes->applying = member ? own : NULL;
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_CHANGE, .message = message,
                                              .peer = member ? member->peer : SIM_NOBODY});
    changes->applying = NULL;
    if (member && own->refused) {
        bus_delete(cluster->bus, key_for(BUCKET_WORLD, EDIT_PREFIX, subject), entry->revision,
                   (struct bus_call){0});
    }
    free(message);
}

// Returns true once the request has its answer.
static bool pursue(struct cluster *cluster, const struct member *member, struct change *change)
{
    uint32_t request = change->request->request;
    bool is_stored = change->has_reply && change->result == BUS_DONE;
    bool was_beaten = change->has_reply && change->result == BUS_CONFLICT;
    bool is_late = cluster->now_ms >= change->deadline_ms;
    if (is_stored && (cluster->world_revision >= change->revision || is_late)) {
        if (request != 0 && !change->refused) {
            cluster_tell(cluster, member->peer, (struct message){MESSAGE_DONE, .request = request});
        }
        return true;
    }
    if (is_late || (change->has_reply && change->result == BUS_UNKNOWN)) {
        cluster_refuse(cluster, member->peer, request, REFUSAL_NOT_STORED,
                       "NATS has not confirmed the edit, which may or may not take effect");
        return true;
    }
    if (was_beaten && revision_of(&cluster->changes, change->subject) > change->replaces) {
        return !write_change(cluster, member->peer, change);
    }
    return false;
}

void changes_tend(struct cluster *cluster)
{
    struct changes *changes = &cluster->changes;
    size_t kept = 0;
    for (size_t i = 0; i < changes->open.count; i++) {
        struct change *change = &changes->open.items[i];
        struct member *member = members_find(cluster, change->session);
        if (member && !pursue(cluster, member, change)) {
            changes->open.items[kept++] = *change;
            continue;
        }
        if (member && member->open_edits > 0) {
            member->open_edits--;
        }
        change_finish(change);
    }
    changes->open.count = kept;
}
