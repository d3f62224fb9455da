// Tells clients about other nodes, with the `node` and `handoff` messages.
#include "cluster/membership/nodes.h"
#include "cluster/sessions/sessions.h"

enum {
    ANNOUNCED_NODE_LIMIT = 4,
    // A client that stays or returns cannot reach the other node, or ignores hand-offs. It is not
    // redirected there again for this long.
    RESEND_MS = 30 * 1000,
};

static struct message_node address_of(const struct cluster_node *node)
{
    return (struct message_node){node->lease.host, node->lease.port, .url = node->lease.url};
}

// Lists the other serving nodes. The order depends on the peer, so that a failed node's clients
// spread out.
static size_t list_servers(struct cluster *cluster, uint32_t peer, struct cluster_node **servers)
{
    struct cluster_node *all[NODE_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (cluster->nodes->slots[i].lease.serves) {
            all[count++] = &cluster->nodes->slots[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        servers[i] = all[(peer + i) % count];
    }
    return count;
}

void redirects_announce_nodes(struct cluster *cluster, uint32_t peer)
{
    struct cluster_node *servers[NODE_LIMIT];
    size_t count = list_servers(cluster, peer, servers);
    for (size_t i = 0; i < count && i < ANNOUNCED_NODE_LIMIT; i++) {
        cluster_send(cluster, peer, (struct message){MESSAGE_NODE, .node = address_of(servers[i])});
    }
}

void redirects_announce_to_all(struct cluster *cluster)
{
    for (uint32_t peer = 0; peer < cluster->sessions.by_peer.count; peer++) {
        if (cluster_session_at(cluster, peer) && cluster_session_at(cluster, peer)->is_local) {
            redirects_announce_nodes(cluster, peer);
        }
    }
}

// A player follows its first character. Returns NULL for a player with none, and for other roles.
static struct cluster_character *find_first_character(const struct cluster *cluster,
                                                      const struct cluster_session *session)
{
    size_t count = 0;
    const uint32_t *ids = sim_owned(cluster->sim, session->peer, &count);
    bool follows = session->record.name.grant.role == ROLE_PLAYER && count > 0;
    return follows ? cluster_find_character(cluster, ids[0]) : NULL;
}

static bool accepts_clients(const struct cluster *cluster, const struct cluster_node *node)
{
    return node && node->lease.serves && nodes_is_responsive(cluster, node);
}

static struct cluster_node *find_destination(struct cluster *cluster,
                                             const struct cluster_session *session,
                                             const struct cluster_character *character)
{
    if (character && !character_is_remote(character)) {
        return NULL;
    }
    struct cluster_node *holder = character ? nodes_find(cluster, character->holder) : NULL;
    if (accepts_clients(cluster, holder) || cluster->stage != STAGE_STOPPING) {
        return accepts_clients(cluster, holder) ? holder : NULL;
    }
    struct cluster_node *servers[NODE_LIMIT];
    size_t count = list_servers(cluster, session->peer, servers);
    for (size_t i = 0; i < count; i++) {
        if (accepts_clients(cluster, servers[i])) {
            return servers[i];
        }
    }
    return NULL;
}

// A redirect from an earlier stage does not count, so a node that begins to stop tries once more.
static bool was_sent_lately(const struct cluster *cluster, const struct cluster_session *session,
                            const struct cluster_node *destination)
{
    return destination->id == session->redirected_to &&
           session->redirected_ms >= cluster->stage_ms &&
           cluster->now_ms - session->redirected_ms < RESEND_MS;
}

void redirects_consider_handoff(struct cluster *cluster, struct cluster_session *session)
{
    struct cluster_character *character = find_first_character(cluster, session);
    struct cluster_node *destination = find_destination(cluster, session, character);
    if (!destination || session->has_ended || session->saved_version < session->version ||
        was_sent_lately(cluster, session, destination)) {
        return;
    }
    struct message_node handoff = address_of(destination);
    struct cluster_ticket_text ticket = cluster_ticket_write(
        (struct cluster_ticket){session->record.name.key, session->record.handoff, true});
    handoff.ticket = ticket.text;
    if (character && character->placement == PLACEMENT_CROSSED) {
        handoff.character = character->id;
        character->placement = PLACEMENT_SETTLED;
    }
    session->redirected_to = destination->id;
    session->redirected_ms = cluster->now_ms;
    paused_events_begin(cluster, session, destination->id);
    cluster_send(cluster, session->peer, (struct message){MESSAGE_HANDOFF, .node = handoff});
}
