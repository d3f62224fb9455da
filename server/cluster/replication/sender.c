// The holder's side of replication, which sends a character's updates to its subscribers.
#include "cluster/membership/nodes.h"
#include "cluster/replication/replication.h"
#include "cluster/replication/subscriptions.h"

enum {
    // A subscriber keeps a character until it is this far outside the subscribed areas.
    HYSTERESIS_MM = 8000,
    // A node that sends a command gets updates for this long, by when it has subscribed to the
    // character by id.
    COMMANDER_MS = 2000,
};

static void send_update(struct cluster *cluster, struct cluster_node *node, struct node_item update)
{
    // An oversized path is skipped. Its character is about to be stopped, which sends a short one.
    if (update.bytes.size <= CHARACTER_LIMIT_BYTES) {
        nodes_send(cluster, node, update);
    }
}

static void send_full_state(struct cluster *cluster, struct cluster_node *node,
                            const struct cluster_character *character)
{
    batch_clear(&cluster->batch);
    authority_introduce(cluster->sim, character->id, &cluster->batch);
    send_update(
        cluster, node,
        (struct node_item){ITEM_UPDATE, character->id, character->epoch,
                           batch_bytes(&cluster->batch), .session_id = character->session_id,
                           .node_id = character_is_remote(character) ? character->holder : 0});
}

static bool is_subscribed(const struct cluster *cluster, const struct cluster_character *character,
                          const struct cluster_node *node, struct bounds extent)
{
    if (character->subscribers & nodes_bit(cluster, node)) {
        extent = bounds_grown(extent, HYSTERESIS_MM);
    }
    const struct subscription *subscription =
        &cluster->subscriptions->of_nodes[nodes_slot(cluster, node)];
    return subscription_covers(subscription, extent) ||
           subscription_has_character(subscription, character->id) ||
           (character->commander == node->id &&
            cluster->now_ms - character->commanded_ms < COMMANDER_MS);
}

// Finds a box around where the character is and will be a second later, which is long after its
// next review. Returns false if the simulation has no status for it yet.
static bool find_extent(const struct cluster *cluster, const struct cluster_character *character,
                        struct bounds *extent)
{
    struct authority_status status;
    if (!authority_status_of(cluster->sim, character->id, &status)) {
        return false;
    }
    *extent = bounds_of(status.at, status.ahead);
    return true;
}

static void review_for(struct cluster *cluster, struct cluster_character *character,
                       struct cluster_node *node, struct bounds extent)
{
    node_set bit = nodes_bit(cluster, node);
    bool subscribed = is_subscribed(cluster, character, node, extent);
    if (subscribed && !(character->subscribers & bit)) {
        send_full_state(cluster, node, character);
    } else if (!subscribed && (character->subscribers | character->stale_subscribers) & bit) {
        nodes_send(cluster, node,
                   (struct node_item){ITEM_GONE, character->id, character->epoch, .flag = true});
    }
    character->subscribers =
        subscribed ? character->subscribers | bit : character->subscribers & ~bit;
    character->stale_subscribers &= ~bit;
}

void replication_review(struct cluster *cluster, struct cluster_character *character)
{
    struct bounds extent;
    if (!find_extent(cluster, character, &extent)) {
        return;
    }
    for (size_t i = 0, left = cluster->nodes->count; left > 0; i++) {
        if (cluster->nodes->slots[i].id != 0) {
            review_for(cluster, character, &cluster->nodes->slots[i], extent);
            left--;
        }
    }
    character->stale_subscribers = 0;
}

void replication_send_event(struct cluster *cluster, struct cluster_character *character,
                            const struct message *message)
{
    bool is_gone = message->type == MESSAGE_CHARACTER_GONE;
    node_set recipients =
        is_gone ? character->subscribers | character->stale_subscribers : character->subscribers;
    struct node_item item = {is_gone ? ITEM_GONE : ITEM_UPDATE, character->id,
                             .number = character->epoch};
    if (recipients != 0 && !is_gone) {
        item.bytes = cluster_pack(cluster, message);
    }
    for (size_t i = 0; i < NODE_LIMIT && recipients >> i != 0; i++) {
        if (recipients >> i & 1 && cluster->nodes->slots[i].id != 0) {
            send_update(cluster, &cluster->nodes->slots[i], item);
        }
    }
    if (message->type == MESSAGE_PATH) {
        replication_review(cluster, character);
    }
}

void replication_review_node(struct cluster *cluster, struct cluster_node *node, bool is_resync)
{
    node_set forgotten = is_resync ? nodes_bit(cluster, node) : 0;
    for (size_t i = 0; i < cluster->characters.by_id.count; i++) {
        struct cluster_character *character = cluster->characters.by_id.entries[i].pointer;
        character->stale_subscribers |= character->subscribers & forgotten;
        character->subscribers &= ~forgotten;
        struct bounds extent;
        if (character->state == CHARACTER_AUTHORITATIVE &&
            find_extent(cluster, character, &extent)) {
            review_for(cluster, character, node, extent);
        }
    }
}

void replication_introduce(struct cluster *cluster, struct cluster_node *node, uint32_t id)
{
    struct cluster_character *character = cluster_find_character(cluster, id);
    struct bounds extent;
    if (!character || character->holder == node->id ||
        character->subscribers & nodes_bit(cluster, node) ||
        !find_extent(cluster, character, &extent)) {
        return;
    }
    if (character->state == CHARACTER_AUTHORITATIVE) {
        character->commander = node->id;
        character->commanded_ms = cluster->now_ms;
        character->subscribers |= nodes_bit(cluster, node);
    }
    send_full_state(cluster, node, character);
}

void replication_forget_node(struct cluster *cluster, const struct cluster_node *node)
{
    subscription_finish(&cluster->subscriptions->of_nodes[nodes_slot(cluster, node)]);
    for (size_t i = 0; i < cluster->characters.by_id.count; i++) {
        struct cluster_character *character = cluster->characters.by_id.entries[i].pointer;
        character->subscribers &= ~nodes_bit(cluster, node);
    }
}
