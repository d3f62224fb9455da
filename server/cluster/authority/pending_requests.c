#include "cluster/authority/pending_requests.h"

#include "shared/base/random.h"

void pending_requests_finish(struct pending_requests *pending)
{
    hash_map_finish(&pending->map, free);
}

static struct hash_key key_of(uint64_t session_id, uint32_t request)
{
    uint64_t seed = session_id + request;
    return number_key(random_next(&seed));
}

void pending_requests_add(struct pending_requests *pending, uint64_t session_id, uint32_t request,
                          uint64_t node_id)
{
    if (request == 0) {
        return;
    }
    struct pending_request *entry = hash_map_get(&pending->map, key_of(session_id, request));
    if (!entry) {
        entry = memory_alloc(1, sizeof *entry);
        hash_map_put(&pending->map, key_of(session_id, request), entry);
    }
    *entry = (struct pending_request){session_id, request, node_id, entry->count + 1};
}

uint64_t pending_requests_remove(struct pending_requests *pending, uint64_t session_id,
                                 uint32_t request)
{
    struct pending_request *entry = hash_map_get(&pending->map, key_of(session_id, request));
    uint64_t node_id = entry ? entry->node_id : 0;
    if (entry && --entry->count == 0) {
        free(hash_map_remove(&pending->map, key_of(session_id, request)));
    }
    return node_id;
}

bool pending_requests_has_session(const struct pending_requests *pending, uint64_t session_id)
{
    for (size_t i = 0; i < pending->map.count; i++) {
        const struct pending_request *entry = pending->map.entries[i].pointer;
        if (entry->session_id == session_id) {
            return true;
        }
    }
    return false;
}

pending_request_list pending_requests_take(struct pending_requests *pending, uint64_t session_id,
                                           uint64_t node_id)
{
    pending_request_list taken = {0};
    for (size_t i = pending->map.count; i-- > 0;) {
        const struct pending_request *entry = pending->map.entries[i].pointer;
        if (entry->session_id == session_id || entry->node_id == node_id) {
            ARRAY_PUSH(taken, *entry);
            free(hash_map_remove(&pending->map, pending->map.entries[i].key));
        }
    }
    return taken;
}
