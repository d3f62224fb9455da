#include "cluster/bus/setup.h"
#include "cluster/state.h"
#include "shared/base/time_units.h"

enum {
    CLOCK_SAMPLES = 3,
    ATTEMPTS = 5,
    LISTING_MS = 10 * 1000,
    // For a JetStream that is electing a leader or making a bucket.
    PATIENCE_S = 45,
    RETRY_MS = 250,
    // A shorter wait is not worth a line in the log.
    QUIET_MS = 2000,
};

static const char CLOCK_KEY[] = "clock";

// Nodes that start at once overwrite each other's stamp, but a later one is as good.
static bool set_clock(struct cluster *cluster, struct setback *setback)
{
    kvStore *bucket = bus_bucket(cluster->bus, BUCKET_LIVE);
    shared_clock_init(&cluster->clock);
    for (int i = 0; i < CLOCK_SAMPLES; i++) {
        int64_t sent_ms = bus_clock_ms();
        uint64_t revision = 0;
        kvEntry *entry = NULL;
        natsStatus status = kvStore_PutString(&revision, bucket, CLOCK_KEY, "now");
        if (status != NATS_OK) {
            return setup_fail(setback, status, "write to JetStream");
        }
        if (kvStore_Get(&entry, bucket, CLOCK_KEY) == NATS_OK &&
            kvEntry_Revision(entry) >= revision) {
            shared_clock_sample(&cluster->clock, sent_ms, kvEntry_Created(entry) / NS_PER_MS,
                                bus_clock_ms());
        }
        kvEntry_Destroy(entry);
    }
    return true;
}

static int64_t nats_time_ms(const struct cluster *cluster)
{
    return bus_clock_ms() + cluster->clock.skew_ms;
}

// Completes the options' charter from the stored one, which may be NULL.
static struct charter own_charter(const struct cluster *cluster, const struct charter *stored)
{
    const struct cluster_options *options = &cluster->options;
    struct charter charter = {CHARTER_FORMAT,   stored ? stored->epoch_ms : nats_time_ms(cluster),
                              options->level,   options->planner,
                              options->columns, options->rows};
    if (charter.columns == 0) {
        charter.columns = stored ? stored->columns : 1;
        charter.rows = stored ? stored->rows : 1;
    }
    return charter;
}

static bool check_agreement(const struct charter *own, const struct charter *stored,
                            struct error *error)
{
    if (memcmp(&own->level, &stored->level, sizeof own->level) != 0) {
        return error_set(error, "this level differs from the cluster's");
    }
    if (own->planner != stored->planner) {
        return error_set(error, "the cluster uses --planner %s, not %s",
                         NAV_PLANNER_NAMES[stored->planner], NAV_PLANNER_NAMES[own->planner]);
    }
    return (own->columns == stored->columns && own->rows == stored->rows) ||
           error_set(error, "the cluster has --regions %dx%d, not %dx%d", stored->columns,
                     stored->rows, own->columns, own->rows);
}

static bool read_charter(struct bytes value, struct charter *charter, struct error *error)
{
    struct codec codec = codec_reader(value);
    *charter = (struct charter){0};
    code_charter(&codec, charter);
    if (charter->format > CHARTER_FORMAT) {
        return error_set(error, "the cluster was made by a later release of Wend");
    }
    return !codec.failed || error_set(error, "the cluster's bucket holds no world of Wend's");
}

static bool check_none_runs(const struct cluster *cluster, struct setback *setback)
{
    kvWatchOptions options;
    kvWatchOptions_Init(&options);
    options.IgnoreDeletes = true;
    kvWatcher *watcher = NULL;
    natsStatus status =
        kvStore_Watch(&watcher, bus_bucket(cluster->bus, BUCKET_WORLD), NODE_PREFIX "*", &options);
    bool runs = false;
    bool has_more = status == NATS_OK;
    while (has_more) {
        kvEntry *entry = NULL;
        status = kvWatcher_Next(&entry, watcher, LISTING_MS);
        has_more = entry != NULL;
        runs = runs ||
               (entry && nats_time_ms(cluster) - kvEntry_Created(entry) / NS_PER_MS < LEASE_MS);
        kvEntry_Destroy(entry);
    }
    kvWatcher_Destroy(watcher);
    if (status != NATS_OK) {
        return setup_fail(setback, status, "list the cluster's nodes");
    }
    return !runs || error_set(setback->error, "--new-level needs all other nodes to be stopped");
}

// Sets the node's own charter. `revision` becomes that of the stored one, or 0 if there is none.
static bool consult(struct cluster *cluster, uint64_t *revision, bool *agrees,
                    struct setback *setback)
{
    kvEntry *entry = NULL;
    natsStatus status = kvStore_Get(&entry, bus_bucket(cluster->bus, BUCKET_WORLD), CHARTER_KEY);
    if (status != NATS_OK) {
        cluster->charter = own_charter(cluster, NULL);
        return status == NATS_NOT_FOUND || setup_fail(setback, status, "read from JetStream");
    }
    struct charter stored;
    struct bytes value = {kvEntry_Value(entry), (size_t)kvEntry_ValueLen(entry)};
    bool readable = read_charter(value, &stored, setback->error);
    *revision = kvEntry_Revision(entry);
    kvEntry_Destroy(entry);
    if (!readable) {
        return false;
    }
    cluster->charter = own_charter(cluster, &stored);
    struct error difference;
    *agrees = check_agreement(&cluster->charter, &stored, &difference);
    if (*agrees || cluster->options.takes_new_level) {
        return *agrees ||
               (check_none_runs(cluster, setback) && bus_empty_live(cluster->bus, setback->error));
    }
    return error_set(setback->error,
                     "%s. To change that, stop every node and start one with --new-level. For "
                     "another world, give another --cluster",
                     difference.text);
}

static bool agree(struct cluster *cluster, struct setback *setback)
{
    kvStore *bucket = bus_bucket(cluster->bus, BUCKET_WORLD);
    natsStatus status = NATS_ERR;
    // A write fails if another node has got there first.
    for (int i = 0; i < ATTEMPTS && status != NATS_OK; i++) {
        uint64_t revision = 0;
        bool agrees = false;
        if (!consult(cluster, &revision, &agrees, setback) || agrees) {
            return agrees;
        }
        struct codec codec = cluster_writer(cluster);
        code_charter(&codec, &cluster->charter);
        const uint8_t *value = cluster->value.items;
        int size = (int)cluster->value.count;
        status = revision == 0 ? kvStore_Create(NULL, bucket, CHARTER_KEY, value, size)
                               : kvStore_Update(NULL, bucket, CHARTER_KEY, value, size, revision);
    }
    return status == NATS_OK || setup_fail(setback, status, "write to JetStream");
}

// It may be done again after a failure at any point.
static bool try_to_sign(struct cluster *cluster, int32_t replicas[BUCKET_COUNT],
                        struct setback *setback)
{
    int32_t wanted = cluster->options.nats.replicas > 0 ? cluster->options.nats.replicas : 1;
    // The second bucket follows the first, which another node may have made.
    return setup_open_bucket(cluster->bus, BUCKET_WORLD, wanted, &replicas[BUCKET_WORLD],
                             setback) &&
           setup_open_bucket(cluster->bus, BUCKET_LIVE, replicas[BUCKET_WORLD],
                             &replicas[BUCKET_LIVE], setback) &&
           set_clock(cluster, setback) && agree(cluster, setback);
}

// In 2.9, two writes to a replicated bucket that expect the same revision can both succeed. Until
// 2.10.19, a replica that restarts can also number its entries otherwise than the rest, after which
// no compare-and-set works. That release mends it, but has a fault of its own there.
static bool has_unsafe_replicas(struct nats_release release)
{
    static const struct nats_release mended = {2, 10, 20};
    if (release.major != mended.major) {
        return release.major < mended.major;
    }
    return release.minor != mended.minor ? release.minor < mended.minor
                                         : release.patch < mended.patch;
}

static void warn_of_replicas(const struct cluster *cluster, const int32_t replicas[BUCKET_COUNT])
{
    int32_t wanted = cluster->options.nats.replicas;
    int32_t found = replicas[replicas[BUCKET_WORLD] != wanted ? BUCKET_WORLD : BUCKET_LIVE];
    if (wanted > 0 && found != wanted) {
        cluster_say(cluster, CLUSTER_WARNING,
                    "--nats-replicas %d has no effect, as the cluster's buckets were made with %d",
                    wanted, found);
    }
}

static bool check_replicas(const struct cluster *cluster, int32_t replicas, struct error *error)
{
    struct nats_release release;
    return replicas <= 1 || !setup_find_release(cluster->bus, &release) ||
           !has_unsafe_replicas(release) ||
           error_set(error,
                     "replicated buckets are not safe on NATS %d.%d.%d: two nodes could hold one "
                     "character. Use NATS 2.10.27 or later, or one replica",
                     release.major, release.minor, release.patch);
}

bool charter_sign(struct cluster *cluster, struct error *error)
{
    int64_t began_ms = bus_clock_ms();
    int32_t replicas[BUCKET_COUNT] = {0};
    bool has_said = false;
    struct setback setback = {.error = error};
    if (!check_replicas(cluster, cluster->options.nats.replicas, error)) {
        return false;
    }
    while (!try_to_sign(cluster, replicas, &setback)) {
        int64_t waited_ms = bus_clock_ms() - began_ms;
        if (!setup_check_permissions(cluster->bus, error) || !setback.may_pass) {
            return false;
        }
        if (waited_ms >= (int64_t)PATIENCE_S * MS_PER_S) {
            return error_prefix(error, "JetStream was not ready within %d s", PATIENCE_S);
        }
        if (!has_said && waited_ms >= QUIET_MS) {
            cluster_say(cluster, CLUSTER_WARNING, "waiting up to %d s for JetStream: %s",
                        PATIENCE_S, error->text);
            has_said = true;
        }
        setback.may_pass = false;
        nats_Sleep(RETRY_MS);
    }
    warn_of_replicas(cluster, replicas);
    return check_replicas(cluster, (int32_t)max_i64(replicas[BUCKET_WORLD], replicas[BUCKET_LIVE]),
                          error);
}

void charter_hear(struct cluster *cluster, const struct bus_entry *entry)
{
    struct charter stored;
    struct error error;
    if (!read_charter(entry->value, &stored, &error) ||
        !check_agreement(&cluster->charter, &stored, &error)) {
        error_prefix(&error, "another node has replaced the world");
        cluster_fail(cluster, &error);
    }
}
