// What a node asks of NATS once, between nats_client_create and nats_start. All of it blocks.
#pragma once

#include "cluster/nats/client.h"

// Why a try at starting has failed.
struct setup_failure {
    struct error *error;
    // JetStream may be electing a leader or making a bucket, so a later try may work.
    bool is_transient;
};

struct nats_version {
    int major;
    int minor;
    int patch;
};

// Like nats_fail, for a call to JetStream. Returns false.
bool setup_fail(struct setup_failure *failure, natsStatus status, const char *doing);

// Fails in NATS's own words if it has denied this node anything so far. A call that was denied
// only times out.
bool setup_check_permissions(const struct nats_client *nats, struct error *error);
// Tries the subjects whose denial no other call at the start would show. It changes nothing.
bool setup_try_subjects(struct nats_client *nats, struct error *error);

// Opens the bucket, or makes it with `wanted` replicas. `replicas` becomes the number that it has.
bool setup_open_bucket(struct nats_client *nats, enum bucket bucket, int32_t wanted,
                       int32_t *replicas, struct setup_failure *failure);

// That of the server which the bus is connected to. Returns false if it does not say.
bool setup_find_version(const struct nats_client *nats, struct nats_version *version);
