#include "tests/net/network.h"

#include "shared/base/random.h"
#include "tests/net/work_by_hand.h"
#include "tests/support/test.h"

enum {
    JITTER_MS = 80,
    // A connection stalls about this often, for up to this long.
    STALL_EVERY_MS = 15 * 1000,
    LONGEST_STALL_MS = 2500,
    WORK_STEPS = 2500,
};

static void enqueue(struct network *network, struct pipe *pipe, struct bytes packet)
{
    int64_t jitter_ms = network->faulty ? random_between(&network->random, 0, JITTER_MS) : 0;
    struct queued_packet queued_packet = {network->now_ms + pipe->delay_ms + jitter_ms,
                                          memory_copy(packet.data, packet.size, 1), packet.size};
    ARRAY_PUSH(pipe->packets, queued_packet);
}

// A packet that is late holds up those behind it.
static bool dequeue(const struct network *network, struct pipe *pipe, struct bytes *packet)
{
    if (pipe->delivered == pipe->packets.count || network->now_ms < pipe->stalled_until_ms ||
        network->now_ms < pipe->packets.items[pipe->delivered].due_ms) {
        return false;
    }
    struct queued_packet queued_packet = pipe->packets.items[pipe->delivered++];
    *packet = (struct bytes){queued_packet.data, queued_packet.size};
    return true;
}

static void send_down(void *context, struct bytes packet)
{
    struct client *client = context;
    enqueue(client->network, &client->down, packet);
}

static void close_client(void *context)
{
    ((struct client *)context)->closed = true;
}

struct client *network_join(struct network *network, struct replica_options options, bool trusted)
{
    struct client *client = memory_alloc(1, sizeof *client);
    client->network = network;
    client->replica = replica_create(options);
    client->up.delay_ms = random_between(&network->random, 50, 300);
    client->down.delay_ms = random_between(&network->random, 50, 300);
    client->clock_offset_us = random_between(&network->random, 0, (int64_t)1 << 44);
    client->clock_drift = random_between(&network->random, -2000, 2000);
    struct transport line = {send_down, close_client, client, .trusted = trusted};
    client->peer = gateway_connect(network->gateway, line, network->now_ms);
    ARRAY_PUSH(network->clients, client);
    return client;
}

void network_drop(struct client *client)
{
    gateway_disconnect(client->network->gateway, client->peer, client->network->now_ms);
    client->closed = true;
}

static void maybe_stall(struct network *network, struct pipe *pipe, int64_t step_ms)
{
    if (network->faulty && random_between(&network->random, 1, STALL_EVERY_MS) <= step_ms) {
        pipe->stalled_until_ms =
            network->now_ms + random_between(&network->random, 1, LONGEST_STALL_MS);
    }
}

static void run_client(struct network *network, struct client *client)
{
    int64_t local_us = client->clock_offset_us + network->now_ms * US_PER_MS +
                       network->now_ms * client->clock_drift / 1000;
    struct bytes packet;
    struct error error;
    while (dequeue(network, &client->down, &packet)) {
        if (!replica_receive(client->replica, packet, local_us, &error)) {
            fail_msg("a replica rejects the server's packet: %s", error.text);
        }
    }
    replica_update(client->replica, local_us);
    while (replica_next_packet(client->replica, &packet)) {
        enqueue(network, &client->up, packet);
    }
    while (!client->closed && dequeue(network, &client->up, &packet)) {
        gateway_receive(network->gateway, client->peer, packet, network->now_ms);
    }
}

void network_step(struct network *network, int64_t step_ms)
{
    network->now_ms += step_ms;
    for (size_t i = 0; i < network->clients.count; i++) {
        struct client *client = network->clients.items[i];
        if (!client->closed) {
            maybe_stall(network, &client->up, step_ms);
            maybe_stall(network, &client->down, step_ms);
            run_client(network, client);
        }
    }
    work_by_hand(network->gateway, WORK_STEPS, network->now_ms);
    gateway_send_replies(network->gateway);
    if (network->now_ms % GATEWAY_TICK_MS < step_ms) {
        gateway_tick(network->gateway, network->now_ms);
    }
}

static void finish_pipe(struct pipe *pipe)
{
    for (size_t i = 0; i < pipe->packets.count; i++) {
        free(pipe->packets.items[i].data);
    }
    ARRAY_FREE(pipe->packets);
}

void network_finish(struct network *network)
{
    gateway_destroy(network->gateway);
    for (size_t i = 0; i < network->clients.count; i++) {
        struct client *client = network->clients.items[i];
        replica_destroy(client->replica);
        finish_pipe(&client->up);
        finish_pipe(&client->down);
        free(client);
    }
    ARRAY_FREE(network->clients);
}
