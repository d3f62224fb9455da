// The settings of the connection to NATS.
#pragma once

#include <stdint.h>

enum {
    CLUSTER_NAME_LIMIT = 32,
    CLUSTER_REPLICA_LIMIT = 5,
};

struct nats_options {
    // One URL, or several with commas between.
    const char *urls;
    // Separates this cluster from others on the same NATS. It may have letters, digits, `-` and
    // `_`.
    const char *name;
    // Each path may be NULL.
    const char *credentials_path;
    const char *authority_path;
    const char *certificate_path;
    const char *key_path;
    // The number of replicas for a new bucket. 0 means one, and accepts any number in an existing
    // bucket without a warning.
    int32_t replicas;
};
