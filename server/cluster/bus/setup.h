// What a node asks of NATS once, between bus_create and bus_start. All of it blocks.
#pragma once

#include "cluster/bus/bus.h"

// Why a try at starting has failed.
struct setback {
    struct error *error;
    // JetStream may be electing a leader or making a bucket, so a later try may work.
    bool may_pass;
};

struct nats_release {
    int major;
    int minor;
    int patch;
};

// Like bus_fail, for a call to JetStream. Returns false.
bool setup_fail(struct setback *setback, natsStatus status, const char *doing);

// Fails in NATS's own words if it has denied this node anything so far. A call that was denied
// only times out.
bool setup_check_permissions(const struct bus *bus, struct error *error);
// Tries the subjects whose denial no other call at the start would show. It changes nothing.
bool setup_try_subjects(struct bus *bus, struct error *error);

// Opens the bucket, or makes it with `wanted` replicas. `replicas` becomes the number that it has.
bool setup_open_bucket(struct bus *bus, enum bucket bucket, int32_t wanted, int32_t *replicas,
                       struct setback *setback);

// That of the server which the bus is connected to. Returns false if it does not say.
bool setup_find_release(const struct bus *bus, struct nats_release *release);
