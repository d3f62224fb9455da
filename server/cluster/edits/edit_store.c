#include "cluster/edits/edit_store.h"

enum {
    OPEN_LIMIT = 256,
    WRITE_TIMEOUT_MS = 5000,
};

static void pending_edit_finish(struct pending_edit *edit)
{
    free(edit->request);
    ARRAY_FREE(edit->value);
}

void edit_store_finish(struct edit_store *store)
{
    for (size_t i = 0; i < store->open.count; i++) {
        pending_edit_finish(&store->open.items[i]);
    }
    ARRAY_FREE(store->open);
    hash_map_finish(&store->revisions, free);
}

// Returns the number in an edit's key. The hashed bytes are part of the stored format.
static uint64_t key_of(struct cluster *cluster, const struct message *request)
{
    struct message copy = *request;
    struct codec codec = cluster_writer(cluster);
    const char *name = copy.type == MESSAGE_PUT ? copy.put.name : copy.remove.name;
    if (copy.type == MESSAGE_PAINT) {
        codec_number(&codec, MESSAGE_PAINT, 0, INT32_MAX);
        codec_bounds(&codec, &copy.cells.area);
        // The cost is part of the key, so that a repaint that fails after it is stored has not
        // overwritten an earlier one.
        codec_i32(&codec, &copy.cells.cost, 0, INT32_MAX);
        return id_of_bytes(bytes_of(&cluster->value));
    }
    if (copy.type == MESSAGE_SET_EDGE) {
        name = copy.edge.name;
        codec_number(&codec, MESSAGE_SET_EDGE, 0, INT32_MAX);
        codec_u32(&codec, &copy.edge.index);
    } else {
        codec_number(&codec, MESSAGE_PUT, 0, INT32_MAX);
    }
    codec_bytes(&codec, (struct bytes){(const uint8_t *)name, strlen(name)});
    return id_of_bytes(bytes_of(&cluster->value));
}

static uint64_t revision_of(const struct edit_store *store, uint64_t key)
{
    const uint64_t *revision = hash_map_get(&store->revisions, number_key(key));
    return revision ? *revision : 0;
}

static struct pending_edit *find_open(struct edit_store *store, uint64_t key)
{
    for (size_t i = 0; i < store->open.count; i++) {
        if (store->open.items[i].key == key) {
            return &store->open.items[i];
        }
    }
    return NULL;
}

static void on_reply(void *context, uint64_t tag, const struct kv_reply *reply)
{
    struct edit_store *store = ((struct cluster *)context)->edit_store;
    for (size_t i = 0; i < store->open.count; i++) {
        struct pending_edit *edit = &store->open.items[i];
        if (edit->tag == tag) {
            edit->has_reply = true;
            edit->result = reply->result;
            edit->revision = reply->revision;
            return;
        }
    }
}

// Returns false if the request is invalid, in which case the simulation has refused it.
static bool write_edit(struct cluster *cluster, uint32_t peer, struct pending_edit *edit)
{
    struct sim_input input = {SIM_INPUT_REQUEST, .peer = peer, .message = edit->request};
    struct message *draft = sim_draft_edit(cluster->sim, &input);
    if (!draft) {
        return false;
    }
    byte_array_set(&edit->value, cluster_pack(cluster, draft));
    free(draft);
    edit->replaces = revision_of(cluster->edit_store, edit->key);
    edit->tag = ++cluster->edit_store->last_tag;
    edit->has_reply = false;
    kv_write(cluster->nats, key_for(BUCKET_WORLD, EDIT_PREFIX, edit->key), bytes_of(&edit->value),
             edit->replaces, (struct kv_call){on_reply, edit->tag});
    return true;
}

// Two overlapping repaints of one session are not written at once, because a retry of the first
// would overwrite the second.
static bool overlaps_own_repaint(const struct edit_store *store, uint64_t session_id,
                                 const struct message *request)
{
    for (size_t i = 0; request->type == MESSAGE_PAINT && i < store->open.count; i++) {
        const struct pending_edit *open = &store->open.items[i];
        if (open->session_id == session_id && open->request->type == MESSAGE_PAINT &&
            bounds_meet(bounds_grown(open->request->cells.area, -1), request->cells.area)) {
            return true;
        }
    }
    return false;
}

bool edit_store_begin(struct cluster *cluster, struct cluster_session *session,
                      const struct message *request)
{
    struct edit_store *store = cluster->edit_store;
    if (store->open.count >= OPEN_LIMIT) {
        return false;
    }
    // A repaint's key uses its area rounded to whole cells, which drafting the edit computes.
    struct sim_input input = {SIM_INPUT_REQUEST, .peer = session->peer, .message = request};
    struct message *own = request->type == MESSAGE_PAINT ? sim_draft_edit(cluster->sim, &input)
                                                         : message_copy(request);
    if (!own) {
        return true;
    }
    struct pending_edit edit = {key_of(cluster, own), session->record.name.id, own,
                                .deadline_ms = cluster->now_ms + WRITE_TIMEOUT_MS};
    if (find_open(store, edit.key) || overlaps_own_repaint(store, edit.session_id, own)) {
        pending_edit_finish(&edit);
        return false;
    }
    if (write_edit(cluster, session->peer, &edit)) {
        ARRAY_PUSH(store->open, edit);
        session->open_edits++;
    } else {
        pending_edit_finish(&edit);
    }
    return true;
}

void edit_store_on_change(struct cluster *cluster, uint64_t key, const struct kv_entry *entry)
{
    struct edit_store *store = cluster->edit_store;
    if (key == 0) {
        return;
    }
    free(hash_map_put(&store->revisions, number_key(key),
                      memory_copy(&entry->revision, 1, sizeof entry->revision)));
    struct message *message = cluster_unpack(cluster, entry->value);
    if (!message) {
        return;
    }
    if (message->type == MESSAGE_SET_EDGE || message->type == MESSAGE_PAINT) {
        store->ground_revision = entry->revision;
    }
    // Only a repaint can fail after it is stored, when the level has too many different costs.
    struct pending_edit *own = message->type == MESSAGE_PAINT ? find_open(store, key) : NULL;
    const struct cluster_session *session = own && bytes_equal(bytes_of(&own->value), entry->value)
                                                ? cluster_find_session(cluster, own->session_id)
                                                : NULL;
    store->applying = session ? own : NULL;
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_CHANGE, .message = message,
                                              .peer = session ? session->peer : SIM_NOBODY});
    store->applying = NULL;
    if (session && own->refused) {
        kv_delete(cluster->nats, key_for(BUCKET_WORLD, EDIT_PREFIX, key), entry->revision,
                  (struct kv_call){0});
    }
    free(message);
}

// Returns true once the request has been answered.
static bool advance_edit(struct cluster *cluster, const struct cluster_session *session,
                         struct pending_edit *edit)
{
    uint32_t request = edit->request->request;
    bool is_stored = edit->has_reply && edit->result == KV_DONE;
    bool has_conflict = edit->has_reply && edit->result == KV_CONFLICT;
    bool is_late = cluster->now_ms >= edit->deadline_ms;
    if (is_stored && (cluster->world_revision >= edit->revision || is_late)) {
        if (request != 0 && !edit->refused) {
            cluster_send(cluster, session->peer,
                         (struct message){MESSAGE_DONE, .request = request});
        }
        return true;
    }
    if (is_late || (edit->has_reply && edit->result == KV_UNKNOWN)) {
        cluster_refuse(cluster, session->peer, request, REFUSAL_NOT_STORED,
                       "NATS has not confirmed the edit, which may or may not take effect");
        return true;
    }
    if (has_conflict && revision_of(cluster->edit_store, edit->key) > edit->replaces) {
        return !write_edit(cluster, session->peer, edit);
    }
    return false;
}

void edit_store_update(struct cluster *cluster)
{
    struct edit_store *store = cluster->edit_store;
    size_t kept = 0;
    for (size_t i = 0; i < store->open.count; i++) {
        struct pending_edit *edit = &store->open.items[i];
        struct cluster_session *session = cluster_find_session(cluster, edit->session_id);
        if (session && !advance_edit(cluster, session, edit)) {
            store->open.items[kept++] = *edit;
            continue;
        }
        if (session && session->open_edits > 0) {
            session->open_edits--;
        }
        pending_edit_finish(edit);
    }
    store->open.count = kept;
}
