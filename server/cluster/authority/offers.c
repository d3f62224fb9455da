// Hands a character off to the node whose region it has walked into.
#include "cluster/authority/authority.h"
#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/membership/region_leases.h"
#include "cluster/replication/replication.h"

#include <assert.h>

enum {
    // A character must be this far from all of its holder's regions, so that a walk along a border
    // causes no hand-offs.
    HYSTERESIS_MM = 2000,
    // The holder claims an offered character back if it hears of no claim within this time.
    OFFER_TIMEOUT_MS = 1000,
    // This many offers can be claimed well within OFFER_TIMEOUT_MS.
    OPEN_OFFER_LIMIT = OPEN_CALL_LIMIT / 4,
};

static struct cluster_node *find_recipient(struct cluster *cluster,
                                           const struct cluster_character *character,
                                           const struct authority_status *status)
{
    // A hand-off would restart a path search, and the character stands still until its search ends.
    bool may_wait = status->is_searching && cluster->stage == STAGE_SERVING;
    if (may_wait ||
        region_leases_is_near(cluster, status->at,
                              character->placement == PLACEMENT_JUST_JOINED ? 0 : HYSTERESIS_MM)) {
        return NULL;
    }
    struct cluster_node *recipient =
        nodes_find(cluster, region_leases_at(cluster, status->at)->lease.holder);
    return nodes_is_responsive(cluster, recipient) && recipient->lease.takes_regions ? recipient
                                                                                     : NULL;
}

static void offer(struct cluster *cluster, struct cluster_character *character,
                  struct cluster_node *recipient)
{
    // Flush this node's last updates first, so that subscribers get them before the recipient's.
    nodes_flush_set(cluster, character->subscribers & ~nodes_bit(cluster, recipient));
    struct node_item item = {ITEM_OFFER, character->id, character->revision,
                             .bytes = bytes_of(&character->record)};
    nodes_send(cluster, recipient, item);
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        const struct cluster_node *node = &cluster->nodes->slots[i];
        if (node->id != 0 && node != recipient &&
            character->subscribers & nodes_bit(cluster, node)) {
            nodes_send(cluster, recipient,
                       (struct node_item){ITEM_SUBSCRIBER, character->id, .node_id = node->id});
        }
    }
    character->stale_subscribers |= nodes_bit(cluster, recipient);
    cluster_set_state(cluster, character, CHARACTER_OFFERED_OUT);
    character->claim_ms = cluster->now_ms + OFFER_TIMEOUT_MS;
}

void offers_consider(struct cluster *cluster, struct cluster_character *character)
{
    assert(character->state == CHARACTER_AUTHORITATIVE);
    if (character->call_in_flight || character->sync == SYNC_UNKNOWN || character->revision == 0 ||
        character->owes_joined || cluster->now_ms < character->settled_ms ||
        cluster->characters.open_offers >= OPEN_OFFER_LIMIT || !leases_can_write(cluster)) {
        return;
    }
    struct authority_status status;
    authority_status_of(cluster->sim, character->id, &status);
    struct cluster_node *recipient = find_recipient(cluster, character, &status);
    bool was_new = character->placement == PLACEMENT_JUST_JOINED;
    if (was_new && (recipient || region_leases_at(cluster, status.at)->is_own)) {
        character->placement = PLACEMENT_SETTLED;
    }
    if (!recipient) {
        return;
    }
    // Execute any command that the recorder has delayed, while the character is still here.
    if (cluster->inner.flush) {
        cluster->inner.flush(cluster->inner.context, status.owner);
        authority_status_of(cluster->sim, character->id, &status);
    }
    replication_introduce(cluster, recipient, status.target);
    claims_suspend(cluster, character);
    // A character whose record is too large is not offered. It is claimed back and then stopped.
    if (character->record.count <= CHARACTER_LIMIT_BYTES) {
        character->placement = was_new ? PLACEMENT_SETTLED : PLACEMENT_CROSSED;
        offer(cluster, character, recipient);
    }
}

static void accept_offer(struct cluster *cluster, struct cluster_node *node,
                         const struct node_item *item)
{
    struct character_record record = {0};
    struct codec codec = codec_reader(item->bytes);
    code_character(&codec, &record);
    if (codec.failed || cluster->stage != STAGE_SERVING || !leases_can_write(cluster)) {
        return;
    }
    struct cluster_character *character = cluster_get_character(cluster, item->character);
    // A character may be offered back before this node hears of the claim that took it away.
    if (character_is_frozen(character) && record.epoch > character->epoch) {
        claims_yield(cluster, character);
    }
    if (!character_is_remote(character) || record.epoch < character->epoch) {
        return;
    }
    claims_begin(cluster, character, CHARACTER_OFFERED_IN, item->bytes, item->number);
    character->stale_subscribers = nodes_bit(cluster, node);
    character->commander = node->id;
    character->commanded_ms = cluster->now_ms;
}

void offers_on_item(struct cluster *cluster, struct cluster_node *node,
                    const struct node_item *item)
{
    struct cluster_character *character = cluster_find_character(cluster, item->character);
    const struct cluster_node *subscriber = nodes_find(cluster, item->node_id);
    if (item->kind == ITEM_OFFER && item->character != 0) {
        accept_offer(cluster, node, item);
    } else if (character && subscriber && !character_is_remote(character)) {
        character->stale_subscribers |= nodes_bit(cluster, subscriber);
    }
}
