#include "cluster/membership/config.h"

#include "cluster/membership/leases.h"
#include "cluster/nats/setup.h"
#include "shared/base/time_units.h"

enum {
    CLOCK_SAMPLES = 3,
    ATTEMPTS = 5,
    LISTING_MS = 10 * 1000,
    // A starting node waits this long for JetStream to elect a leader or to create a bucket.
    STARTUP_TIMEOUT_S = 45,
    RETRY_MS = 250,
    // A shorter wait than this is not logged.
    QUIET_MS = 2000,
};

static const char CLOCK_KEY[] = "clock";
static const char NEW_LEVEL_REFUSAL[] = "--new-level needs all other nodes to be stopped";
static const char UPGRADE_REFUSAL[] =
    "nodes of an earlier release serve this cluster, and they read level files differently. To "
    "upgrade, stop them all, and then start the new nodes on the same files. The edits are kept";

// Estimates the NATS server's clock from the timestamps of a few writes. A node that starts at the
// same time may overwrite the entry, but its later timestamp serves as well.
static bool set_clock(struct cluster *cluster, struct setup_failure *failure)
{
    kvStore *bucket = kv_bucket(cluster->nats, BUCKET_LIVE);
    shared_clock_init(&cluster->clock);
    for (int i = 0; i < CLOCK_SAMPLES; i++) {
        int64_t sent_ms = nats_clock_ms();
        uint64_t revision = 0;
        kvEntry *entry = NULL;
        natsStatus status = kvStore_PutString(&revision, bucket, CLOCK_KEY, "now");
        if (status != NATS_OK) {
            return setup_fail(failure, status, "write to JetStream");
        }
        if (kvStore_Get(&entry, bucket, CLOCK_KEY) == NATS_OK &&
            kvEntry_Revision(entry) >= revision) {
            shared_clock_sample(&cluster->clock, sent_ms, kvEntry_Created(entry) / NS_PER_MS,
                                nats_clock_ms());
        }
        kvEntry_Destroy(entry);
    }
    return true;
}

static int64_t nats_time_ms(const struct cluster *cluster)
{
    return nats_clock_ms() + cluster->clock.skew_ms;
}

// Builds this node's config from its options. `stored`, which may be NULL, supplies the rest.
static struct cluster_config own_config(const struct cluster *cluster,
                                        const struct cluster_config *stored)
{
    const struct cluster_options *options = &cluster->options;
    struct cluster_config config = {
        .format = options->has_mesh_ground ? CONFIG_FORMAT : CONFIG_FORMAT_WITHOUT_MESHES,
        .epoch_ms = stored ? stored->epoch_ms : nats_time_ms(cluster),
        .level = options->level,
        .planner = options->planner,
        .columns = options->columns,
        .rows = options->rows,
        .is_level_comparable = true,
    };
    if (config.columns == 0) {
        config.columns = stored ? stored->columns : 1;
        config.rows = stored ? stored->rows : 1;
    }
    return config;
}

static bool check_agreement(const struct cluster_config *own, const struct cluster_config *stored,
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

static bool read_config(struct bytes value, struct cluster_config *config, struct error *error)
{
    struct codec codec = codec_reader(value);
    *config = (struct cluster_config){0};
    code_config(&codec, config);
    if (config->format > CONFIG_FORMAT) {
        return error_set(error, "the cluster was made by a later release of Wend");
    }
    return !codec.failed || error_set(error, "the cluster's bucket holds no world of Wend's");
}

static bool check_none_runs(const struct cluster *cluster, const char *refusal,
                            struct setup_failure *failure)
{
    kvWatchOptions options;
    kvWatchOptions_Init(&options);
    options.IgnoreDeletes = true;
    kvWatcher *watcher = NULL;
    natsStatus status =
        kvStore_Watch(&watcher, kv_bucket(cluster->nats, BUCKET_WORLD), NODE_PREFIX "*", &options);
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
        return setup_fail(failure, status, "list the cluster's nodes");
    }
    return !runs || error_set(failure->error, "%s", refusal);
}

// Decides whether this node may replace a stored config that differs from its own. If so, it drops
// the characters and the sessions that crashed nodes have left on the old ground.
static bool prepare_replacement(struct cluster *cluster, struct cluster_config stored,
                                struct setup_failure *failure)
{
    const struct cluster_options *options = &cluster->options;
    bool lacks_named_areas =
        memcmp(&stored.level, &options->level_without_named_areas, sizeof stored.level) == 0;
    bool is_upgrade = !stored.is_level_comparable &&
                      (options->has_mesh_ground || options->has_mesh_model || lacks_named_areas);
    if (is_upgrade) {
        stored.level = options->level;
    }
    struct error difference;
    if (!options->takes_new_level && !check_agreement(&cluster->config, &stored, &difference)) {
        return error_set(failure->error,
                         "%s. To change that, stop every node and start one with --new-level. For "
                         "another world, give another --cluster",
                         difference.text);
    }
    if (!check_none_runs(cluster, is_upgrade ? UPGRADE_REFUSAL : NEW_LEVEL_REFUSAL, failure) ||
        !kv_purge_live(cluster->nats, failure->error)) {
        return false;
    }
    if (is_upgrade && !options->takes_new_level) {
        cluster_log(cluster, CLUSTER_WARNING,
                    "an earlier release made this cluster, and read level files differently. This "
                    "node's level is now the cluster's, and the edits are kept");
    }
    return true;
}

// Sets `cluster->config`, and `is_current` if the stored config need not be written. `revision`
// becomes that of the stored config, if there is one. Returns false if this node may not join.
static bool compare_with_stored(struct cluster *cluster, uint64_t *revision, bool *is_current,
                                struct setup_failure *failure)
{
    kvEntry *entry = NULL;
    natsStatus status = kvStore_Get(&entry, kv_bucket(cluster->nats, BUCKET_WORLD), CONFIG_KEY);
    if (status != NATS_OK) {
        cluster->config = own_config(cluster, NULL);
        return status == NATS_NOT_FOUND || setup_fail(failure, status, "read from JetStream");
    }
    struct cluster_config stored;
    struct bytes value = {kvEntry_Value(entry), (size_t)kvEntry_ValueLen(entry)};
    bool readable = read_config(value, &stored, failure->error);
    *revision = kvEntry_Revision(entry);
    kvEntry_Destroy(entry);
    if (!readable) {
        return false;
    }
    cluster->config = own_config(cluster, &stored);
    struct error difference;
    bool agrees = check_agreement(&cluster->config, &stored, &difference);
    // A config of the first release is written again even if it agrees, so that it is never taken
    // for that of a mesh level.
    *is_current = agrees && stored.is_level_comparable;
    return agrees || prepare_replacement(cluster, stored, failure);
}

static bool load_or_store(struct cluster *cluster, struct setup_failure *failure)
{
    kvStore *bucket = kv_bucket(cluster->nats, BUCKET_WORLD);
    natsStatus status = NATS_ERR;
    // The write fails if another node has stored a config since the read.
    for (int i = 0; i < ATTEMPTS && status != NATS_OK; i++) {
        uint64_t revision = 0;
        bool is_current = false;
        if (!compare_with_stored(cluster, &revision, &is_current, failure) || is_current) {
            return is_current;
        }
        struct codec codec = cluster_writer(cluster);
        code_config(&codec, &cluster->config);
        const uint8_t *value = cluster->value.items;
        int size = (int)cluster->value.count;
        status = revision == 0 ? kvStore_Create(NULL, bucket, CONFIG_KEY, value, size)
                               : kvStore_Update(NULL, bucket, CONFIG_KEY, value, size, revision);
    }
    return status == NATS_OK || setup_fail(failure, status, "write to JetStream");
}

// This is safe to repeat after a failure at any point.
static bool try_to_join(struct cluster *cluster, int32_t replicas[BUCKET_COUNT],
                        struct setup_failure *failure)
{
    int32_t wanted = cluster->options.nats.replicas > 0 ? cluster->options.nats.replicas : 1;
    // The live bucket gets as many replicas as the world bucket, which another node may have
    // created.
    return setup_open_bucket(cluster->nats, BUCKET_WORLD, wanted, &replicas[BUCKET_WORLD],
                             failure) &&
           setup_open_bucket(cluster->nats, BUCKET_LIVE, replicas[BUCKET_WORLD],
                             &replicas[BUCKET_LIVE], failure) &&
           set_clock(cluster, failure) && load_or_store(cluster, failure);
}

// In NATS 2.9, two writes to a replicated bucket that expect the same revision can both succeed.
// Before 2.10.19, a replica that restarts can also number its entries differently from the rest,
// after which no compare-and-set works. 2.10.19 fixes that, but has another fault in the same
// place.
static bool has_unsafe_replicas(struct nats_version version)
{
    static const struct nats_version first_safe = {2, 10, 20};
    if (version.major != first_safe.major) {
        return version.major < first_safe.major;
    }
    return version.minor != first_safe.minor ? version.minor < first_safe.minor
                                             : version.patch < first_safe.patch;
}

static void warn_of_replicas(const struct cluster *cluster, const int32_t replicas[BUCKET_COUNT])
{
    int32_t wanted = cluster->options.nats.replicas;
    int32_t found = replicas[replicas[BUCKET_WORLD] != wanted ? BUCKET_WORLD : BUCKET_LIVE];
    if (wanted > 0 && found != wanted) {
        cluster_log(cluster, CLUSTER_WARNING,
                    "--nats-replicas %d has no effect, as the cluster's buckets were made with %d",
                    wanted, found);
    }
}

static bool check_replicas(const struct cluster *cluster, int32_t replicas, struct error *error)
{
    struct nats_version version;
    return replicas <= 1 || !setup_find_version(cluster->nats, &version) ||
           !has_unsafe_replicas(version) ||
           error_set(error,
                     "replicated buckets are not safe on NATS %d.%d.%d: two nodes could hold one "
                     "character. Use NATS 2.10.20 or later, or one replica",
                     version.major, version.minor, version.patch);
}

bool cluster_config_join(struct cluster *cluster, struct error *error)
{
    int64_t began_ms = nats_clock_ms();
    int32_t replicas[BUCKET_COUNT] = {0};
    bool has_logged = false;
    struct setup_failure failure = {.error = error};
    if (!check_replicas(cluster, cluster->options.nats.replicas, error)) {
        return false;
    }
    while (!try_to_join(cluster, replicas, &failure)) {
        int64_t waited_ms = nats_clock_ms() - began_ms;
        if (!setup_check_permissions(cluster->nats, error) || !failure.is_transient) {
            return false;
        }
        if (waited_ms >= (int64_t)STARTUP_TIMEOUT_S * MS_PER_S) {
            return error_prefix(error, "JetStream was not ready within %d s", STARTUP_TIMEOUT_S);
        }
        if (!has_logged && waited_ms >= QUIET_MS) {
            cluster_log(cluster, CLUSTER_WARNING, "waiting up to %d s for JetStream: %s",
                        STARTUP_TIMEOUT_S, error->text);
            has_logged = true;
        }
        failure.is_transient = false;
        nats_Sleep(RETRY_MS);
    }
    warn_of_replicas(cluster, replicas);
    return check_replicas(cluster, (int32_t)max_i64(replicas[BUCKET_WORLD], replicas[BUCKET_LIVE]),
                          error);
}

void cluster_config_on_change(struct cluster *cluster, const struct kv_entry *entry)
{
    struct cluster_config stored;
    struct error error;
    if (!read_config(entry->value, &stored, &error) ||
        !check_agreement(&cluster->config, &stored, &error)) {
        error_prefix(&error, "another node has replaced the world");
        cluster_fail(cluster, &error);
    }
}
