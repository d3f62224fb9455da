// A simulated network between a gateway and real replicas. Packets are the protocol's own bytes,
// and arrive reliably and in order, as over ENet, but late.
#pragma once

#include "client/src/replica/replica.h"
#include "net/sessions/gateway.h"

struct queued_packet {
    int64_t due_ms;
    uint8_t *data;
    size_t size;
};

// One direction of a connection.
struct pipe {
    ARRAY(struct queued_packet) packets;
    size_t delivered;
    int64_t delay_ms;
    int64_t stalled_until_ms;
};

struct client {
    struct network *network;
    struct replica *replica;
    uint32_t peer;
    struct pipe up;
    struct pipe down;
    // The client's clock starts anywhere, and gains `clock_drift` microseconds a second.
    int64_t clock_offset_us;
    int64_t clock_drift;
    bool closed;
};

struct network {
    struct gateway *gateway;
    int64_t now_ms;
    uint64_t random;
    // While set, packets suffer jitter and connections stall.
    bool faulty;
    ARRAY(struct client *) clients;
};

// The connection's delay is from 50 to 300 ms each way.
struct client *network_join(struct network *network, struct replica_options options, bool trusted);
void network_drop(struct client *client);

// Advances time, delivers what is due, and runs the gateway and each replica.
void network_step(struct network *network, int64_t step_ms);

// Destroys the clients and the gateway.
void network_finish(struct network *network);
