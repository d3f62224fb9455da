#include "cluster/replication/game_events.h"

#include "cluster/membership/leases.h"

enum {
    // A log forgets an event after this long, by when a node that has not acknowledged it has lost
    // its lease, or once it holds this much.
    KEEP_MS = 10 * 1000,
    KEEP_BYTES = 64 << 20,
};

static size_t size_of(const struct game_event *event)
{
    return sizeof *event + event->packet.capacity;
}

// The log takes a copy of the packet. Returns the new entry.
static const struct game_event *log_add(struct game_event_log *log, struct game_event event,
                                        struct bytes packet)
{
    byte_array_set(&event.packet, packet);
    ARRAY_PUSH(log->list, event);
    log->bytes += size_of(&event);
    return &ARRAY_LAST(log->list);
}

// Forgets the events that are too old or too many, and those numbered up to `last_unneeded`.
static void log_trim(struct game_event_log *log, uint64_t last_unneeded, int64_t now_ms)
{
    for (; log->first < log->list.count; log->first++) {
        struct game_event *oldest = &log->list.items[log->first];
        if (oldest->number > last_unneeded && now_ms - oldest->since_ms < KEEP_MS &&
            log->bytes <= KEEP_BYTES) {
            break;
        }
        log->bytes -= size_of(oldest);
        ARRAY_FREE(oldest->packet);
    }
    ARRAY_DROP_TAKEN(log->list, log->first);
}

void game_events_finish(struct game_events *events)
{
    log_trim(&events->sent, UINT64_MAX, 0);
    log_trim(&events->recent, UINT64_MAX, 0);
    ARRAY_FREE(events->sent.list);
    ARRAY_FREE(events->recent.list);
}

static void send_event(struct cluster *cluster, struct cluster_node *node,
                       const struct game_event *event)
{
    const struct game_event_log *sent = &cluster->game_events->sent;
    bool is_first =
        event == &sent->list.items[sent->first] || event->number == node->event_acknowledged + 1;
    nodes_send(cluster, node,
               (struct node_item){ITEM_GAME_EVENT, event->character, event->number,
                                  bytes_of(&event->packet), is_first, .audience = event->audience});
}

static void share(struct cluster *cluster, enum audience audience, uint32_t character,
                  const struct message *message)
{
    struct game_event event = {cluster->leases->id, ++cluster->nodes->event_number, cluster->now_ms,
                               audience, .character = character};
    struct bytes packet = cluster_pack(cluster, message);
    log_add(&cluster->game_events->recent, event, packet);
    const struct game_event *kept = log_add(&cluster->game_events->sent, event, packet);
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (cluster->nodes->slots[i].id != 0) {
            send_event(cluster, &cluster->nodes->slots[i], kept);
        }
    }
}

void game_events_share_crossing(struct cluster *cluster, const struct message *crossing)
{
    share(cluster, AUDIENCE_HOSTS, crossing->crossing.character, crossing);
}

void game_events_share_message(struct cluster *cluster, const struct game_message *message)
{
    share(cluster, message->audience, message->character,
          &(struct message){MESSAGE_MESSAGE, .payload = message->payload});
}

void game_events_resend(struct cluster *cluster, struct cluster_node *node)
{
    const struct game_event_log *sent = &cluster->game_events->sent;
    for (size_t i = sent->first; i < sent->list.count; i++) {
        if (sent->list.items[i].number > node->event_acknowledged) {
            send_event(cluster, node, &sent->list.items[i]);
        }
    }
}

struct message *game_event_unpack(struct cluster *cluster, const struct game_event *event)
{
    struct message *message = cluster_unpack(cluster, bytes_of(&event->packet));
    if (message && (message->type == MESSAGE_ENTERED || message->type == MESSAGE_EXITED)) {
        // Each node has its own numbers for objects.
        message->crossing.object = authority_object_id(cluster->sim, message->crossing.name);
    } else if (message && message->type != MESSAGE_MESSAGE) {
        free(message);
        return NULL;
    }
    return message;
}

static void deliver(struct cluster *cluster, const struct game_event *event)
{
    struct message *message = game_event_unpack(cluster, event);
    if (message && message->type == MESSAGE_MESSAGE) {
        cluster->session_host.tell(
            cluster->session_host.context,
            &(struct game_message){event->audience, event->character, message->payload});
    } else if (message) {
        cluster_send(cluster, SIM_EVERYONE, *message);
    }
    free(message);
}

void game_events_on_item(struct cluster *cluster, struct cluster_node *node,
                         const struct node_item *item)
{
    if (item->kind == ITEM_GAME_EVENT_ACK) {
        node->event_acknowledged =
            (uint64_t)max_i64((int64_t)node->event_acknowledged, (int64_t)item->number);
        return;
    }
    node->owes_event_ack = true;
    if (item->number == node->event_received + 1 ||
        (item->flag && item->number > node->event_received)) {
        node->event_received = item->number;
        struct game_event event = {node->id, item->number, cluster->now_ms, item->audience,
                                   .character = item->character};
        deliver(cluster, log_add(&cluster->game_events->recent, event, item->bytes));
    }
}

void game_events_update(struct cluster *cluster)
{
    uint64_t acknowledged = cluster->nodes->event_number;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        struct cluster_node *node = &cluster->nodes->slots[i];
        if (node->id != 0 && node->event_acknowledged < acknowledged) {
            acknowledged = node->event_acknowledged;
        }
        if (node->owes_event_ack) {
            node->owes_event_ack = false;
            nodes_send(cluster, node,
                       (struct node_item){ITEM_GAME_EVENT_ACK, .number = node->event_received});
        }
    }
    log_trim(&cluster->game_events->sent, acknowledged, cluster->now_ms);
    log_trim(&cluster->game_events->recent, 0, cluster->now_ms);
}
