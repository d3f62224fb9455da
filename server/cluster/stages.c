// Starting and stopping, and what /healthz says.
#include "cluster/state.h"

enum {
    // A start fails if the bucket has been silent for this long.
    START_SILENCE_MS = 10 * 1000,
    // What keeps a node out may be the lease of one that has crashed. A living one writes by then.
    ADMISSION_MS = 1000,
    STOP_MS = 10 * 1000,
    // Clients get this long to follow their `handoff`.
    FOLLOW_MS = 2000,
    LEAVE_MS = 1000,
    // An error of NATS that goes on is logged again after the first of these. Errors that take
    // turns are logged no more often than the second allows.
    SAME_FAULT_MS = 60 * 1000,
    OTHER_FAULT_MS = 1000,
    // An error explains the node's trouble for this long.
    FAULT_LIFE_MS = 5000,
};

static const char UNRENEWED_CAUSE[] =
    "this node cannot renew its lease in NATS. If JetStream has lost its files, restart the node";
static const char STOPPING_CAUSE[] = "this node is stopping";

void cluster_enter_stage(struct cluster *cluster, enum stage stage)
{
    if (stage >= cluster->stage) {
        cluster->stage = stage;
        cluster->stage_ms = cluster->now_ms;
    }
}

void cluster_fail(struct cluster *cluster, const struct error *cause)
{
    cluster->fault = *cause;
    cluster_enter_stage(cluster, STAGE_LEAVING);
}

// Only the others that have written count, or with `doubts` all that have a lease.
static bool check_admission(const struct cluster *cluster, bool doubts, struct error *error)
{
    const struct node_lease *own = &cluster->leases.own;
    size_t serving = 0;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        const struct fellow *fellow = &cluster->fellows.slots[i];
        const struct node_lease *other = &fellow->lease;
        if (!other->serves || (!doubts && fellow->received == 0)) {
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

// Having seen its own lease, it has seen every edit from before that.
static void start(struct cluster *cluster)
{
    struct error error;
    if (cluster->now_ms - cluster->world_heard_ms >= START_SILENCE_MS) {
        error_set(&error, "JetStream does not answer. Check that NATS runs, and that it lets this "
                          "user publish and subscribe");
        cluster_fail(cluster, &error);
    } else if (!cluster->leases.fit) {
        return;
    } else if (!check_admission(cluster, false, &error)) {
        cluster_fail(cluster, &error);
    } else if (check_admission(cluster, true, &error) ||
               cluster->now_ms - cluster->leases.steady_ms >= ADMISSION_MS) {
        cluster->has_served = true;
        cluster_enter_stage(cluster, STAGE_SERVING);
        if (cluster->fellows.count >= regions_count(&cluster->regions)) {
            cluster_say(cluster, CLUSTER_NEWS,
                        "there are more nodes than --regions, so some stand by");
        }
    }
}

// With nobody to hand over to, its own sessions end as those of a lone server do.
static bool wind_up(struct cluster *cluster)
{
    for (uint32_t peer = 0; peer < cluster->members.by_peer.count; peer++) {
        struct member *member = members_at(cluster, peer);
        if (member && member->is_here) {
            member_end(cluster, member);
        }
    }
    return members_count_here(cluster) == 0 && wards_count(cluster, AUTHORITY_ERASING) == 0;
}

static bool has_handed_over(struct cluster *cluster)
{
    bool is_empty = wards_count(cluster, AUTHORITY_ELSEWHERE) == cluster->wards.list.count;
    if (!is_empty || cluster->emptied_ms == 0) {
        cluster->emptied_ms = is_empty ? cluster->now_ms : 0;
    }
    return is_empty && cluster->members.arrivals.count == 0 &&
           (members_count_here(cluster) == 0 || cluster->now_ms - cluster->emptied_ms >= FOLLOW_MS);
}

// Those that are left may resume at another node.
static void unseat_all(struct cluster *cluster)
{
    for (uint32_t peer = 0; peer < cluster->members.by_peer.count; peer++) {
        struct member *member = members_at(cluster, peer);
        if (member && member->is_here) {
            member_unseat(cluster, member,
                          (struct message_error){REFUSAL_UNAVAILABLE, STOPPING_CAUSE});
        }
    }
}

// If the others all have the wrong time, the characters wait in their records.
static bool is_ready_to_leave(struct cluster *cluster)
{
    bool has_heir = false;
    bool has_company = false;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        has_heir = has_heir || cluster->fellows.slots[i].lease.takes_regions;
        has_company = has_company || cluster->fellows.slots[i].lease.serves;
    }
    if (has_heir) {
        return has_handed_over(cluster) && cluster->changes.open.count == 0;
    }
    return cluster->changes.open.count == 0 && (has_company || wind_up(cluster));
}

static void stop(struct cluster *cluster)
{
    bool is_done = is_ready_to_leave(cluster);
    if (!is_done && leases_can_write(cluster) && cluster->now_ms - cluster->stage_ms < STOP_MS) {
        return;
    }
    if (!is_done) {
        cluster_say(
            cluster, CLUSTER_WARNING,
            "this node stops before it has handed everything over; the others take the rest");
    }
    unseat_all(cluster);
    cluster_enter_stage(cluster, STAGE_LEAVING);
}

static void note_trouble(struct cluster *cluster)
{
    struct error *trouble = &cluster->trouble;
    if (cluster->stage != STAGE_SERVING) {
        error_set(trouble, "%s",
                  cluster->stage == STAGE_STARTING ? "this node is starting" : STOPPING_CAUSE);
    } else if (!leases_can_write(cluster)) {
        bool is_explained = cluster->nats_fault.text[0] != '\0' &&
                            cluster->now_ms - cluster->nats_fault_ms < FAULT_LIFE_MS;
        error_set(trouble, "%s%s%s", bus_is_connected(cluster->bus) ? UNRENEWED_CAUSE : UNFIT_CAUSE,
                  is_explained ? ". " : "", is_explained ? cluster->nats_fault.text : "");
    } else if (cluster->leases.clock_is_off) {
        error_set(trouble,
                  "this machine's clock is %lld ms off the NATS server's, so it takes no region",
                  llabs(shared_clock_offset_ms(&cluster->clock)));
    } else {
        trouble->text[0] = '\0';
    }
}

static void note_connection(struct cluster *cluster)
{
    bool is_cut_off = !bus_is_connected(cluster->bus);
    if (is_cut_off != cluster->is_cut_off) {
        cluster->is_cut_off = is_cut_off;
        cluster_say(cluster, CLUSTER_WARNING, "%s",
                    is_cut_off ? UNFIT_CAUSE ", so it refuses edits and new clients"
                               : "this node has reached NATS again");
    }
}

static void note_nats_fault(struct cluster *cluster)
{
    struct error fault;
    if (!bus_take_fault(cluster->bus, &fault)) {
        return;
    }
    bool is_same = strcmp(fault.text, cluster->nats_fault.text) == 0;
    cluster->nats_fault_ms = cluster->now_ms;
    if (cluster->now_ms - cluster->nats_fault_logged_ms >=
        (is_same ? SAME_FAULT_MS : OTHER_FAULT_MS)) {
        cluster->nats_fault = fault;
        cluster->nats_fault_logged_ms = cluster->now_ms;
        cluster_say(cluster, CLUSTER_WARNING, "%s", fault.text);
    }
}

void stages_tend(struct cluster *cluster)
{
    note_connection(cluster);
    note_nats_fault(cluster);
    if (cluster->stage == STAGE_STARTING) {
        start(cluster);
    } else if (cluster->stage == STAGE_STOPPING) {
        stop(cluster);
    } else if (cluster->stage == STAGE_LEAVING &&
               (cluster->is_cut_off || cluster->now_ms - cluster->stage_ms >= LEAVE_MS)) {
        cluster_enter_stage(cluster, STAGE_ENDED);
    }
    note_trouble(cluster);
}
