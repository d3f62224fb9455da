// The blocking requests that a node makes once, between nats_client_create and nats_start.
#pragma once

#include "cluster/nats/client.h"

// Why an attempt to start has failed.
struct setup_failure {
    struct error *error;
    // True if a later attempt may succeed, as when JetStream is electing a leader or creating a
    // bucket.
    bool is_transient;
};

struct nats_version {
    int major;
    int minor;
    int patch;
};

// Like nats_fail, for a call to JetStream. It also sets `is_transient`. Returns false.
bool setup_fail(struct setup_failure *failure, natsStatus status, const char *doing);

// Fails with the server's own message if it has denied this node any subject so far. The denied
// call itself only times out.
bool setup_check_permissions(const struct nats_client *nats, struct error *error);
// Publishes to the subjects whose denial no other call at the start would reveal. It stores
// nothing.
bool setup_try_subjects(struct nats_client *nats, struct error *error);

// Opens the bucket, or creates it with `wanted` replicas. Sets `replicas` to the number that it
// has.
bool setup_open_bucket(struct nats_client *nats, enum bucket bucket, int32_t wanted,
                       int32_t *replicas, struct setup_failure *failure);

// Finds the version of the connected server. Returns false if the server does not report it.
bool setup_find_version(const struct nats_client *nats, struct nats_version *version);
