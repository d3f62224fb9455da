// How to reach NATS.
#pragma once

#include <stdint.h>

enum {
    CLUSTER_NAME_LIMIT = 32,
    CLUSTER_REPLICA_LIMIT = 5,
};

struct nats_options {
    // One URL, or several with commas between.
    const char *urls;
    // Keeps this cluster apart from others on the same NATS: letters, digits, `-` and `_`.
    const char *name;
    // Each file may be NULL.
    const char *credentials_path;
    const char *authority_path;
    const char *certificate_path;
    const char *key_path;
    // For buckets that do not exist yet. 0 is one, and takes those that do as they are.
    int32_t replicas;
};
