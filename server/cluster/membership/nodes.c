#include "cluster/membership/nodes.h"

#include "cluster/membership/leases.h"

#include <assert.h>

static_assert(NODE_LIMIT <= 8 * sizeof(node_set), "each slot needs a bit");

enum {
    HEARTBEAT_MS = 400,
    UNRESPONSIVE_MS = 3 * HEARTBEAT_MS,
    FULL_MESSAGE_BYTES = NATS_PAYLOAD_BYTES / 4,
};

static void clear_slot(struct cluster_node *node)
{
    ARRAY_FREE(node->items);
    *node = (struct cluster_node){0};
}

void cluster_nodes_finish(struct cluster_nodes *nodes)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        clear_slot(&nodes->slots[i]);
    }
    ARRAY_FREE(nodes->message);
}

static struct cluster_node *slot_with(struct cluster *cluster, uint64_t node_id)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (cluster->nodes->slots[i].id == node_id) {
            return &cluster->nodes->slots[i];
        }
    }
    return NULL;
}

struct cluster_node *nodes_find(struct cluster *cluster, uint64_t node_id)
{
    return node_id != 0 ? slot_with(cluster, node_id) : NULL;
}

size_t nodes_slot(const struct cluster *cluster, const struct cluster_node *node)
{
    return (size_t)(node - cluster->nodes->slots);
}

node_set nodes_bit(const struct cluster *cluster, const struct cluster_node *node)
{
    return (node_set)1 << nodes_slot(cluster, node);
}

bool nodes_is_responsive(const struct cluster *cluster, const struct cluster_node *node)
{
    return node && node->received > 0 && cluster->now_ms - node->received_ms < UNRESPONSIVE_MS;
}

void nodes_on_lease(struct cluster *cluster, uint64_t node_id, const struct node_lease *lease,
                    const struct kv_entry *entry)
{
    struct cluster_node *known = nodes_find(cluster, node_id);
    struct cluster_node *node = known ? known : slot_with(cluster, 0);
    if (!node) {
        return;
    }
    if (!known) {
        cluster->nodes->count++;
        node->event_acknowledged = cluster->nodes->event_number;
        node->sent_ms = cluster->now_ms - HEARTBEAT_MS;
    }
    bool begins = lease->serves && !node->lease.serves;
    node->id = node_id;
    node->lease = *lease;
    node->revision = entry->revision;
    node->renewed_ms = max_i64(cluster->now_ms, entry->received_ms);
    if (begins) {
        cluster_log(cluster, CLUSTER_INFO, "the node at %s:%d has joined", lease->host,
                    lease->port);
        cluster->nodes->listener->list_changed(cluster);
    }
}

void nodes_remove(struct cluster *cluster, uint64_t node_id)
{
    struct cluster_node *node = nodes_find(cluster, node_id);
    if (!node) {
        return;
    }
    cluster_log(cluster, CLUSTER_INFO, "the node at %s:%d has gone", node->lease.host,
                node->lease.port);
    cluster->nodes->listener->leaving(cluster, node);
    clear_slot(node);
    cluster->nodes->count--;
    cluster->nodes->listener->list_changed(cluster);
}

void nodes_request_resync(struct cluster *cluster)
{
    cluster->nodes->resync_number++;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        cluster->nodes->slots[i].sent_ms = cluster->now_ms - HEARTBEAT_MS;
    }
}

bool nodes_have_resynced(const struct cluster *cluster, uint64_t resync_number)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        const struct cluster_node *node = &cluster->nodes->slots[i];
        bool is_new = node->id != 0 && node->received == 0;
        if ((is_new || nodes_is_responsive(cluster, node)) && node->resync_done < resync_number) {
            return false;
        }
    }
    return true;
}

static void recover_from_loss(struct cluster *cluster, const struct cluster_node *node)
{
    nodes_request_resync(cluster);
    cluster->nodes->listener->messages_lost(cluster, node);
}

void nodes_reset(struct cluster *cluster)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        struct cluster_node *node = &cluster->nodes->slots[i];
        node->resync_number = 0;
        node->received = 0;
        if (node->id != 0) {
            recover_from_loss(cluster, node);
        }
    }
}

static void send_message(struct cluster *cluster, struct cluster_node *node)
{
    byte_array *message = &cluster->nodes->message;
    message->count = 0;
    struct codec codec = codec_writer(message);
    code_header(&codec, &(struct node_message_header){cluster->leases->id, node->id, ++node->sent,
                                                      cluster->nodes->resync_number});
    codec_bytes(&codec, bytes_of(&node->items));
    nats_send_to_node(cluster->nats, node->lease.address, bytes_of(message));
    cluster->counters.message_bytes += message->count;
    node->items.count = 0;
    node->sent_ms = cluster->now_ms;
}

void nodes_send(struct cluster *cluster, struct cluster_node *node, struct node_item item)
{
    struct codec codec = codec_writer(&node->items);
    code_item(&codec, &item);
    if (node->items.count >= FULL_MESSAGE_BYTES) {
        send_message(cluster, node);
    }
}

void nodes_broadcast(struct cluster *cluster, struct node_item item)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (cluster->nodes->slots[i].id != 0) {
            nodes_send(cluster, &cluster->nodes->slots[i], item);
        }
    }
}

void nodes_flush_set(struct cluster *cluster, node_set nodes)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (nodes >> i & 1 && cluster->nodes->slots[i].items.count > 0) {
            send_message(cluster, &cluster->nodes->slots[i]);
        }
    }
}

// A node with no valid lease sends no heartbeats, so that no character is offered to it.
void nodes_flush(struct cluster *cluster)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        struct cluster_node *node = &cluster->nodes->slots[i];
        bool is_heartbeat_due =
            cluster->leases->is_valid && cluster->now_ms - node->sent_ms >= HEARTBEAT_MS;
        if (node->id != 0 && (node->items.count > 0 || is_heartbeat_due)) {
            send_message(cluster, node);
        }
    }
}

void nodes_on_message(struct cluster *cluster, struct bytes message)
{
    struct codec codec = codec_reader(message);
    struct node_message_header header = {0};
    code_header(&codec, &header);
    struct codec items = codec_reader(codec_bytes(&codec, (struct bytes){0}));
    struct cluster_node *node = nodes_find(cluster, header.from);
    if (codec.failed || !node || header.to != cluster->leases->id ||
        header.number <= node->received) {
        return;
    }
    if (node->received == 0 && header.number > 1) {
        // The sender's first messages came before its lease did. That is usual, and is not counted
        // as a gap.
        nodes_request_resync(cluster);
    } else if (header.number > node->received + 1) {
        cluster_log(cluster, CLUSTER_INFO, "news from the node at %s:%d was lost, and is asked for",
                    node->lease.host, node->lease.port);
        cluster->counters.gaps++;
        recover_from_loss(cluster, node);
    }
    node->received = header.number;
    node->received_ms = cluster->now_ms;
    while (items.at != items.end && !items.failed) {
        struct node_item item = {0};
        code_item(&items, &item);
        if (!items.failed && item.kind == ITEM_RESYNC_DONE) {
            node->resync_done = item.number;
        } else if (!items.failed) {
            cluster->nodes->listener->item(cluster, node, &item);
        }
    }
    if (header.resync_number != node->resync_number) {
        node->resync_number = header.resync_number;
        cluster->nodes->listener->resync(cluster, node);
        nodes_send(cluster, node,
                   (struct node_item){ITEM_RESYNC_DONE, .number = header.resync_number});
    }
}
