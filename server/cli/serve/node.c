#include "cli/serve/node.h"

#include "cluster/level_fingerprint.h"
#include "net/ops/log.h"
#include "store/level.h"
#include "store/recovery.h"

#include <string.h>

enum {
    // This leaves room for the scheme, port and path in a URL.
    HOST_LIMIT = PROTO_NAME_LIMIT - 16,
};

#define DIGITS "0123456789"
#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_" DIGITS

static void log_cluster_text(enum cluster_log_level severity, const char *text)
{
    static const enum log_level levels[] = {
        [CLUSTER_WARNING] = LOG_WARN,
        [CLUSTER_INFO] = LOG_INFO,
        [CLUSTER_DEBUG] = LOG_DEBUG,
    };
    log_write(levels[severity], "%s", text);
}

void node_init(struct node_config *node, struct cli_option *options)
{
    *node = (struct node_config){
        .options = {.nats = {.name = "wend"}, .write_log = log_cluster_text}, .table = options};
    struct nats_options *nats = &node->options.nats;
    const struct cli_option own[NODE_OPTION_COUNT] = {
        {"--nats", "URL", "share the world with other nodes, through this NATS server or a list",
         .text = &nats->urls},
        {"--regions", "CxR", "columns along X and rows along Z (default: the cluster's, or 1x1)",
         .text = &node->regions},
        {"--advertise", "HOST[:PORT]", "where clients reach this node (default: --bind and --port)",
         .text = &node->advertise},
        {"--advertise-ws", "URL", "where browsers reach it (default: that host and --http-port)",
         .text = &node->options.url},
        {"--cluster", "NAME", "tells worlds on one NATS server apart (default wend)",
         .text = &nats->name},
        {"--nats-creds", "FILE", "a .creds file, or one that holds USER:PASSWORD or a token",
         .text = &nats->credentials_path},
        {"--nats-ca", "FILE", "use TLS, and trust this certificate authority",
         .text = &nats->authority_path},
        {"--nats-cert", "FILE", "this node's certificate for NATS",
         .text = &nats->certificate_path},
        {"--nats-key", "FILE", "that certificate's private key", .text = &nats->key_path},
        {"--nats-replicas", "N", "copies of a new cluster's data in JetStream (default 1)",
         .integer = &nats->replicas, .min = 1, .max = CLUSTER_REPLICA_LIMIT},
    };
    for (size_t i = 0; i < NODE_OPTION_COUNT; i++) {
        options[i] = own[i];
        options[i].given = &node->given[i];
    }
}

// Reads a number from 1 to `max`, and returns what follows it. Returns NULL if there is none.
static const char *read_count(const char *text, int32_t max, int32_t *count)
{
    size_t digits = strspn(text, DIGITS);
    long long value = digits > 0 ? strtoll(text, NULL, 10) : 0;
    *count = (int32_t)min_i64(value, max);
    return value >= 1 && value <= max ? text + digits : NULL;
}

static bool read_regions(struct node_config *node, struct error *error)
{
    struct cluster_options *options = &node->options;
    const char *rest = read_count(node->regions, INT32_MAX, &options->columns);
    bool has_cross = rest && (*rest == 'x' || *rest == 'X');
    rest = has_cross ? read_count(rest + 1, INT32_MAX, &options->rows) : NULL;
    if (!rest || *rest != '\0') {
        return error_set(error, "--regions takes columns and rows, such as 4x2, not \"%s\"",
                         node->regions);
    }
    return (int64_t)options->columns * options->rows <= REGION_LIMIT ||
           error_set(error, "--regions %s is over the limit of %d regions", node->regions,
                     REGION_LIMIT);
}

static bool read_advertise(struct node_config *node, struct error *error)
{
    size_t length = strspn(node->advertise, WORD_LETTERS ".");
    const char *rest = node->advertise + length;
    if (*rest == ':') {
        rest = read_count(rest + 1, UINT16_MAX, &node->options.port);
    }
    if (length == 0 || length > HOST_LIMIT || !rest || *rest != '\0') {
        return error_set(error,
                         "--advertise takes an IPv4 address or a name, and may add :PORT, "
                         "not \"%s\"",
                         node->advertise);
    }
    memcpy(node->host, node->advertise, length);
    node->options.host = node->host;
    return true;
}

static bool check_url(const char *url, struct error *error)
{
    bool is_plain = strlen(url) <= PROTO_NAME_LIMIT;
    for (const char *letter = url; *letter; letter++) {
        is_plain = is_plain && *letter > ' ' && *letter <= '~';
    }
    return (is_plain && (strstr(url, "ws://") == url || strstr(url, "wss://") == url)) ||
           error_set(error, "--advertise-ws takes a URL such as wss://HOST/ws, of up to %d letters",
                     PROTO_NAME_LIMIT);
}

static bool check_nats(const struct nats_options *nats, struct error *error)
{
    size_t length = strspn(nats->name, WORD_LETTERS);
    if (length == 0 || length > CLUSTER_NAME_LIMIT || nats->name[length] != '\0') {
        return error_set(error, "--cluster takes 1 to %d letters, digits, - and _, not \"%s\"",
                         CLUSTER_NAME_LIMIT, nats->name);
    }
    return !nats->certificate_path == !nats->key_path ||
           error_set(error, "--nats-cert and --nats-key go together");
}

bool node_check(struct node_config *node, const struct listener *listener, struct error *error)
{
    for (size_t i = 0; i < NODE_OPTION_COUNT && !node->options.nats.urls; i++) {
        if (node->given[i]) {
            return error_set(error, "%s needs --nats", node->table[i].name);
        }
    }
    const char *address = node->advertise ? node->advertise : listener->bind;
    if (node->options.nats.urls && strncmp(address, "0.0.0.0", strlen("0.0.0.0")) == 0) {
        return error_set(error, "no client can connect to 0.0.0.0, so this node needs --advertise "
                                "with its own address");
    }
    return (!node->regions || read_regions(node, error)) &&
           (!node->advertise || read_advertise(node, error)) &&
           (!node->options.url || check_url(node->options.url, error)) &&
           check_nats(&node->options.nats, error);
}

static struct fingerprint fingerprint_of(struct bytes bytes)
{
    struct fingerprint print;
    crypto_generichash(print.bytes, sizeof print.bytes, bytes.data, bytes.size, NULL, 0);
    return print;
}

static bool take_fingerprint(const struct world *world, struct fingerprint *fingerprint)
{
    byte_array level = {0};
    bool encoded = level_encode(world, &level);
    *fingerprint = level_fingerprint(bytes_of(&level));
    ARRAY_FREE(level);
    return encoded;
}

static bool describe_world(struct cluster_options *options, const struct listener *listener,
                           const struct world *world, struct error *error)
{
    struct nav_choice choice;
    if (!nav_choose(world, (enum nav_planner)listener->planner, &choice, error)) {
        return false;
    }
    options->planner = choice.planner;
    options->has_mesh_ground = world->mesh_ground != NULL;
    for (size_t i = 0; i < world->models.count; i++) {
        options->has_mesh_model |= world->models.items[i].is_from_mesh;
    }
    struct world bare = world_without_named_areas(world);
    return (take_fingerprint(world, &options->level) &&
            (world->named_area_count == 0 ||
             take_fingerprint(&bare, &options->level_without_named_areas))) ||
           error_set(error, "the level is beyond what can be shared");
}

bool node_open(struct node_config *node, const struct listener *listener,
               struct storage_config *storage, const struct world *world, struct error *error)
{
    struct cluster_options *options = &node->options;
    if (!options->nats.urls) {
        return true;
    }
    if (listener->policy.key) {
        struct key_text public_key = key_public_text(listener->policy.key);
        options->key =
            fingerprint_of((struct bytes){(uint8_t *)public_key.text, strlen(public_key.text)});
    }
    options->takes_new_level = storage->options.takes_new_level;
    options->view_range_mm =
        listener->view_range_mm > 0 ? listener->view_range_mm : INTEREST_DEFAULT_RANGE_MM;
    options->grace_ms = policy_complete(listener->policy).grace_ms;
    if (describe_world(options, listener, world, error) &&
        (!storage->options.path || recovery_check_upgrade(world, &storage->options, error))) {
        // The cluster may log before the server starts.
        log_configure((enum log_level)listener->log_level, listener->log_json);
        node->cluster = cluster_create(world, *options, error);
    }
    if (node->cluster) {
        storage->options.epoch_ms = cluster_epoch_ms(node->cluster);
        storage->options.start_ms = cluster_time_ms(node->cluster);
    }
    return node->cluster != NULL;
}
