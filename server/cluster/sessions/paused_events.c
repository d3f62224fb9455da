// Gives a client that changes nodes each of its game events once.
//
// Nobody knows what a client still reads of the connection that it is leaving. So its home stops
// sending it events along with the `handoff`, and tells the next node the number of the last one
// that it had from each node. Every node hears of every event, so whichever the client turns up at
// sends it the later ones.
#include "cluster/membership/leases.h"
#include "cluster/replication/game_events.h"
#include "cluster/sessions/sessions.h"

enum {
    // A client that is still connected this long after a `handoff` is not following it.
    STAY_MS = 1500,
    // By then the events after the pause are being forgotten.
    EXPIRY_MS = 10 * 1000,
    // Another node may hear of an event this much sooner than the client's home.
    SKEW_MS = 1000,
};

struct event_mark {
    uint64_t origin;
    uint64_t number;
};

struct event_pause {
    int64_t since_ms;
    // The node to which this one has redirected the client, or 0 if another node made the pause.
    uint64_t destination;
    ARRAY(struct event_mark) marks;
};

static void destroy_pause(void *pointer)
{
    struct event_pause *pause = pointer;
    if (pause) {
        ARRAY_FREE(pause->marks);
        free(pause);
    }
}

void paused_events_finish(struct cluster *cluster)
{
    hash_map_finish(&cluster->event_pauses, destroy_pause);
}

static void code_marks(struct codec *codec, struct event_pause *pause)
{
    CODEC_ARRAY(codec, pause->marks);
    for (size_t i = 0; i < pause->marks.count; i++) {
        codec_u64(codec, &pause->marks.items[i].origin);
        codec_u64(codec, &pause->marks.items[i].number);
    }
}

static struct event_pause *add_pause(struct cluster *cluster, uint64_t session_id)
{
    struct event_pause *pause = memory_alloc(1, sizeof *pause);
    pause->since_ms = cluster->now_ms;
    destroy_pause(hash_map_put(&cluster->event_pauses, number_key(session_id), pause));
    return pause;
}

static void tell_destination(struct cluster *cluster, uint64_t session_id,
                             const struct event_pause *pause, struct bytes marks)
{
    struct cluster_node *destination = nodes_find(cluster, pause->destination);
    if (destination) {
        nodes_send(
            cluster, destination,
            (struct node_item){ITEM_EVENTS_PAUSED, .bytes = marks, .session_id = session_id});
    }
}

void paused_events_begin(struct cluster *cluster, const struct cluster_session *session,
                         uint64_t destination)
{
    uint64_t id = session->record.name.id;
    struct event_pause *pause = hash_map_get(&cluster->event_pauses, number_key(id));
    if (pause && pause->destination != 0) {
        tell_destination(cluster, id, pause, (struct bytes){0});
    } else {
        pause = add_pause(cluster, id);
        ARRAY_PUSH(pause->marks,
                   (struct event_mark){cluster->leases->id, cluster->nodes->event_number});
        for (size_t i = 0; i < NODE_LIMIT; i++) {
            const struct cluster_node *node = &cluster->nodes->slots[i];
            if (node->id != 0) {
                ARRAY_PUSH(pause->marks, (struct event_mark){node->id, node->event_received});
            }
        }
    }
    pause->destination = destination;
    cluster->session_host.pause(cluster->session_host.context, session->peer, true);
    struct codec codec = cluster_writer(cluster);
    code_marks(&codec, pause);
    tell_destination(cluster, id, pause, bytes_of(&cluster->value));
}

void paused_events_on_item(struct cluster *cluster, const struct node_item *item)
{
    const struct event_pause *known =
        hash_map_get(&cluster->event_pauses, number_key(item->session_id));
    if (item->bytes.size > 0) {
        struct codec codec = codec_reader(item->bytes);
        code_marks(&codec, add_pause(cluster, item->session_id));
    } else if (known && known->destination == 0) {
        destroy_pause(hash_map_remove(&cluster->event_pauses, number_key(item->session_id)));
    }
}

static bool was_missed(const struct event_pause *pause, const struct game_event *event)
{
    for (size_t i = 0; i < pause->marks.count; i++) {
        if (pause->marks.items[i].origin == event->origin) {
            return event->number > pause->marks.items[i].number &&
                   event->since_ms >= pause->since_ms - SKEW_MS;
        }
    }
    return false;
}

// A crossing is for the hosts, and also names a character. Watchers are never paused.
static bool is_addressed_to(const struct cluster *cluster, const struct game_event *event,
                            uint32_t peer)
{
    return (event->audience == AUDIENCE_HOSTS && sim_is_host(cluster->sim, peer)) ||
           (event->audience != AUDIENCE_WATCHERS && sim_owns(cluster->sim, peer, event->character));
}

void paused_events_end(struct cluster *cluster, const struct cluster_session *session, bool sends)
{
    uint64_t id = session->record.name.id;
    struct event_pause *pause = hash_map_remove(&cluster->event_pauses, number_key(id));
    if (!pause) {
        return;
    }
    tell_destination(cluster, id, pause, (struct bytes){0});
    cluster->session_host.pause(cluster->session_host.context, session->peer, false);
    const struct game_event_log *recent = &cluster->game_events->recent;
    for (size_t i = recent->first; sends && i < recent->list.count; i++) {
        const struct game_event *event = &recent->list.items[i];
        struct message *message =
            was_missed(pause, event) && is_addressed_to(cluster, event, session->peer)
                ? game_event_unpack(cluster, event)
                : NULL;
        if (message) {
            cluster_send(cluster, session->peer, *message);
            free(message);
        }
    }
    destroy_pause(pause);
}

void paused_events_update(struct cluster *cluster)
{
    const struct session_host *host = &cluster->session_host;
    for (size_t i = cluster->event_pauses.count; i-- > 0;) {
        struct hash_map_entry entry = cluster->event_pauses.entries[i];
        const struct event_pause *pause = entry.pointer;
        const struct cluster_session *session = cluster_find_session(cluster, entry.key.number);
        bool is_own = pause->destination != 0;
        bool is_here = session && session->is_local;
        int64_t age_ms = cluster->now_ms - pause->since_ms;
        if (is_own && is_here && age_ms >= STAY_MS &&
            host->is_connected(host->context, session->peer)) {
            paused_events_end(cluster, session, true);
        } else if ((is_own && !is_here) || age_ms >= EXPIRY_MS) {
            destroy_pause(hash_map_remove(&cluster->event_pauses, entry.key));
        }
    }
}
