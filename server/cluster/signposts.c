// Telling clients where else to go: `node` and `handoff`.
#include "cluster/state.h"

enum {
    NAMED_NODE_COUNT = 4,
    // A client that has stayed or come back cannot reach that node, or does not follow hand-offs.
    RESEND_MS = 30 * 1000,
};

static struct message_node address_of(const struct fellow *fellow)
{
    return (struct message_node){fellow->lease.host, fellow->lease.port, .url = fellow->lease.url};
}

// Each peer begins at another one, so that a failed node's clients spread out.
static size_t list_servers(struct cluster *cluster, uint32_t peer, struct fellow **servers)
{
    struct fellow *all[NODE_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (cluster->fellows.slots[i].lease.serves) {
            all[count++] = &cluster->fellows.slots[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        servers[i] = all[(peer + i) % count];
    }
    return count;
}

void member_name_nodes(struct cluster *cluster, uint32_t peer)
{
    struct fellow *servers[NODE_LIMIT];
    size_t count = list_servers(cluster, peer, servers);
    for (size_t i = 0; i < count && i < NAMED_NODE_COUNT; i++) {
        cluster_tell(cluster, peer, (struct message){MESSAGE_NODE, .node = address_of(servers[i])});
    }
}

void members_name_nodes(struct cluster *cluster)
{
    for (uint32_t peer = 0; peer < cluster->members.by_peer.count; peer++) {
        if (members_at(cluster, peer) && members_at(cluster, peer)->is_here) {
            member_name_nodes(cluster, peer);
        }
    }
}

// A player goes where its first character is. Returns NULL for one that has none, and for others.
static struct ward *find_leader(const struct cluster *cluster, const struct member *member)
{
    size_t count = 0;
    const uint32_t *ids = sim_owned(cluster->sim, member->peer, &count);
    bool follows = member->record.name.grant.role == ROLE_PLAYER && count > 0;
    return follows ? wards_find(cluster, ids[0]) : NULL;
}

static bool is_open(const struct cluster *cluster, const struct fellow *fellow)
{
    return fellow && fellow->lease.serves && fellow_is_awake(cluster, fellow);
}

static struct fellow *find_destination(struct cluster *cluster, const struct member *member,
                                       const struct ward *leader)
{
    if (leader && leader->authority != AUTHORITY_ELSEWHERE) {
        return NULL;
    }
    struct fellow *holder = leader ? fellows_find(cluster, leader->holder) : NULL;
    if (is_open(cluster, holder) || cluster->stage != STAGE_STOPPING) {
        return is_open(cluster, holder) ? holder : NULL;
    }
    struct fellow *servers[NODE_LIMIT];
    size_t count = list_servers(cluster, member->peer, servers);
    for (size_t i = 0; i < count; i++) {
        if (is_open(cluster, servers[i])) {
            return servers[i];
        }
    }
    return NULL;
}

// A node that begins to stop tries once more.
static bool was_sent_lately(const struct cluster *cluster, const struct member *member,
                            const struct fellow *destination)
{
    return destination->id == member->sent_to && member->sent_ms >= cluster->stage_ms &&
           cluster->now_ms - member->sent_ms < RESEND_MS;
}

void member_consider_handoff(struct cluster *cluster, struct member *member)
{
    struct ward *leader = find_leader(cluster, member);
    struct fellow *destination = find_destination(cluster, member, leader);
    if (!destination || member->is_over || member->saved_version < member->version ||
        was_sent_lately(cluster, member, destination)) {
        return;
    }
    struct message_node handoff = address_of(destination);
    struct ticket_text ticket =
        ticket_write((struct ticket){member->record.name.key, member->record.handoff, true});
    handoff.ticket = ticket.text;
    if (leader) {
        handoff.character = leader->has_crossed ? leader->id : 0;
        leader->has_crossed = false;
    }
    member->sent_to = destination->id;
    member->sent_ms = cluster->now_ms;
    cluster_tell(cluster, member->peer, (struct message){MESSAGE_HANDOFF, .node = handoff});
}
