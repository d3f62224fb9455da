#include "cluster/lifecycle.h"

#include "cluster/edits/edit_store.h"
#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/sessions/sessions.h"

enum {
    // A start fails if the watch delivers nothing for this long.
    START_SILENCE_MS = 10 * 1000,
    // A lease that conflicts with this node's may be that of a crashed node. A living node sends a
    // message within this time.
    ADMISSION_MS = 1000,
    STOP_MS = 10 * 1000,
    // A stopping node gives its clients this long to follow their `handoff`.
    FOLLOW_MS = 2000,
    LEAVE_MS = 1000,
    // A NATS error is logged at most this often if it repeats the last one, and if it differs.
    SAME_FAULT_MS = 60 * 1000,
    OTHER_FAULT_MS = 1000,
    // /healthz quotes a NATS error for this long after it occurred.
    FAULT_LIFE_MS = 5000,
};

static const char DISCONNECTED_CAUSE[] = "this node cannot reach NATS";
static const char UNRENEWED_CAUSE[] = "this node cannot renew its lease in NATS";
static const char UNRENEWED_ADVICE[] = ". If JetStream has lost its files, restart the node";
static const char STOPPING_CAUSE[] = "this node is stopping";

// Checks this node's key and address against the serving nodes. A node from which no message has
// come counts only with `includes_silent`.
static bool check_admission(const struct cluster *cluster, bool includes_silent,
                            struct error *error)
{
    const struct node_lease *own = &cluster->leases->own;
    size_t serving = 0;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        const struct cluster_node *node = &cluster->nodes->slots[i];
        const struct node_lease *other = &node->lease;
        if (!other->serves || (!includes_silent && node->received == 0)) {
            continue;
        }
        if (memcmp(&other->key, &own->key, sizeof own->key) != 0) {
            return error_set(error, "the node at %s:%d has another --key, and all need the same",
                             other->host, other->port);
        }
        if (other->port == own->port && strcmp(other->host, own->host) == 0) {
            return error_set(error,
                             "another node has the address %s:%d; give each its own --advertise",
                             own->host, own->port);
        }
        serving++;
    }
    return serving < NODE_LIMIT || error_set(error, "a cluster may have %d nodes", NODE_LIMIT);
}

// The watch delivers in order, so a node that has seen its own lease has seen every earlier edit.
static void start(struct cluster *cluster)
{
    struct error error;
    if (cluster->now_ms - cluster->world_seen_ms >= START_SILENCE_MS) {
        error_set(&error, "JetStream does not answer. Check that NATS runs, and that it lets this "
                          "user publish and subscribe");
        cluster_fail(cluster, &error);
    } else if (!cluster->leases->is_valid) {
        return;
    } else if (!check_admission(cluster, false, &error)) {
        cluster_fail(cluster, &error);
    } else if (check_admission(cluster, true, &error) ||
               cluster->now_ms - cluster->leases->steady_ms >= ADMISSION_MS) {
        cluster->has_served = true;
        cluster_enter_stage(cluster, STAGE_SERVING);
        if (cluster->nodes->count >= regions_count(&cluster->regions)) {
            cluster_log(cluster, CLUSTER_INFO,
                        "there are more nodes than --regions, so some stand by");
        }
    }
}

// The last node ends its sessions as a lone server does. Returns true once they are all gone.
static bool end_local_sessions(struct cluster *cluster)
{
    for (uint32_t peer = 0; peer < cluster->sessions.by_peer.count; peer++) {
        struct cluster_session *session = cluster_session_at(cluster, peer);
        if (session && session->is_local) {
            cluster_end_session(cluster, session);
        }
    }
    return cluster_count_local_sessions(cluster) == 0 &&
           cluster_count_characters(cluster, CHARACTER_DELETING) == 0;
}

static bool has_handed_over(struct cluster *cluster)
{
    bool is_empty = cluster_count_characters(cluster, CHARACTER_REMOTE) +
                        cluster_count_characters(cluster, CHARACTER_LOOKUP) ==
                    cluster->characters.by_id.count;
    if (!is_empty || cluster->emptied_ms == 0) {
        cluster->emptied_ms = is_empty ? cluster->now_ms : 0;
    }
    return is_empty && cluster->logins.count == 0 &&
           (cluster_count_local_sessions(cluster) == 0 ||
            cluster->now_ms - cluster->emptied_ms >= FOLLOW_MS);
}

// Disconnects the remaining clients, which may resume at another node.
static void detach_all(struct cluster *cluster)
{
    for (uint32_t peer = 0; peer < cluster->sessions.by_peer.count; peer++) {
        struct cluster_session *session = cluster_session_at(cluster, peer);
        if (session && session->is_local) {
            session_records_detach(cluster, session,
                                   (struct message_error){REFUSAL_UNAVAILABLE, STOPPING_CAUSE});
        }
    }
}

// If other nodes serve but none takes regions, because their clocks are wrong, the characters are
// left in their records for a later failover.
static bool is_ready_to_leave(struct cluster *cluster)
{
    bool has_successor = false;
    bool has_other_server = false;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        has_successor = has_successor || cluster->nodes->slots[i].lease.takes_regions;
        has_other_server = has_other_server || cluster->nodes->slots[i].lease.serves;
    }
    if (has_successor) {
        return has_handed_over(cluster) && cluster->edit_store->open.count == 0;
    }
    return cluster->edit_store->open.count == 0 &&
           (has_other_server || end_local_sessions(cluster));
}

static void stop(struct cluster *cluster)
{
    bool is_done = is_ready_to_leave(cluster);
    if (!is_done && leases_can_write(cluster) && cluster->now_ms - cluster->stage_ms < STOP_MS) {
        return;
    }
    if (!is_done) {
        cluster_log(
            cluster, CLUSTER_WARNING,
            "this node stops before it has handed everything over; the others take the rest");
    }
    detach_all(cluster);
    cluster_enter_stage(cluster, STAGE_LEAVING);
}

static void update_health(struct cluster *cluster)
{
    struct error *trouble = &cluster->trouble;
    if (cluster->stage != STAGE_SERVING) {
        error_set(trouble, "%s",
                  cluster->stage == STAGE_STARTING ? "this node is starting" : STOPPING_CAUSE);
    } else if (!leases_can_write(cluster)) {
        bool is_explained = cluster->nats_fault.text[0] != '\0' &&
                            cluster->now_ms - cluster->nats_fault_ms < FAULT_LIFE_MS;
        bool is_connected = nats_is_connected(cluster->nats);
        error_set(trouble, "%s%s%s%s", is_connected ? UNRENEWED_CAUSE : DISCONNECTED_CAUSE,
                  is_explained ? ". " : "", is_explained ? cluster->nats_fault.text : "",
                  is_connected ? UNRENEWED_ADVICE : "");
    } else if (cluster->leases->clock_is_off) {
        error_set(trouble,
                  "this machine's clock is %lld ms off the NATS server's, so it takes no region",
                  llabs(shared_clock_offset_ms(&cluster->clock)));
    } else {
        trouble->text[0] = '\0';
    }
}

static void log_connection_change(struct cluster *cluster)
{
    bool is_disconnected = !nats_is_connected(cluster->nats);
    if (is_disconnected != cluster->is_disconnected) {
        cluster->is_disconnected = is_disconnected;
        cluster_log(cluster, CLUSTER_WARNING, "%s",
                    is_disconnected
                        ? "this node cannot reach NATS, so it refuses edits and new clients"
                        : "this node has reached NATS again");
    }
}

static void log_nats_fault(struct cluster *cluster)
{
    struct error fault;
    if (!nats_take_fault(cluster->nats, &fault)) {
        return;
    }
    bool is_same = strcmp(fault.text, cluster->nats_fault.text) == 0;
    cluster->nats_fault_ms = cluster->now_ms;
    if (cluster->now_ms - cluster->nats_fault_logged_ms >=
        (is_same ? SAME_FAULT_MS : OTHER_FAULT_MS)) {
        cluster->nats_fault = fault;
        cluster->nats_fault_logged_ms = cluster->now_ms;
        cluster_log(cluster, CLUSTER_WARNING, "%s", fault.text);
    }
}

void lifecycle_update(struct cluster *cluster)
{
    log_connection_change(cluster);
    log_nats_fault(cluster);
    if (cluster->stage == STAGE_STARTING) {
        start(cluster);
    } else if (cluster->stage == STAGE_STOPPING) {
        stop(cluster);
    } else if (cluster->stage == STAGE_LEAVING &&
               (cluster->is_disconnected || cluster->now_ms - cluster->stage_ms >= LEAVE_MS)) {
        cluster_enter_stage(cluster, STAGE_ENDED);
    }
    update_health(cluster);
}
