#include "tests/net/network.h"

#include "shared/base/random.h"
#include "tests/support/test.h"

enum {
    JITTER_MS = 80,
    // A connection stalls about this often, for up to this long.
    STALL_EVERY_MS = 15 * 1000,
    LONGEST_STALL_MS = 2500,
    WORK_STEPS = 2500,
};

static void post(struct network *network, struct pipe *pipe, struct bytes packet)
{
    int64_t jitter_ms = network->faulty ? random_between(&network->random, 0, JITTER_MS) : 0;
    struct parcel parcel = {network->now_ms + pipe->delay_ms + jitter_ms,
                            memory_copy(packet.data, packet.size, 1), packet.size};
    ARRAY_PUSH(pipe->parcels, parcel);
}

// A parcel that is late holds up those behind it.
static bool collect(const struct network *network, struct pipe *pipe, struct bytes *packet)
{
    if (pipe->delivered == pipe->parcels.count || network->now_ms < pipe->stalled_until_ms ||
        network->now_ms < pipe->parcels.items[pipe->delivered].due_ms) {
        return false;
    }
    struct parcel parcel = pipe->parcels.items[pipe->delivered++];
    *packet = (struct bytes){parcel.data, parcel.size};
    return true;
}

static void send_down(void *context, struct bytes packet)
{
    struct station *station = context;
    post(station->network, &station->down, packet);
}

static void close_station(void *context)
{
    ((struct station *)context)->closed = true;
}

struct station *network_join(struct network *network, struct replica_options options, bool trusted)
{
    struct station *station = memory_alloc(1, sizeof *station);
    station->network = network;
    station->replica = replica_create(options);
    station->up.delay_ms = random_between(&network->random, 50, 300);
    station->down.delay_ms = random_between(&network->random, 50, 300);
    station->clock_offset_us = random_between(&network->random, 0, (int64_t)1 << 44);
    station->clock_drift = random_between(&network->random, -2000, 2000);
    struct hub_line line = {send_down, close_station, station, .trusted = trusted};
    station->peer = hub_connect(network->hub, line, network->now_ms);
    ARRAY_PUSH(network->stations, station);
    return station;
}

void network_drop(struct station *station)
{
    hub_disconnect(station->network->hub, station->peer, station->network->now_ms);
    station->closed = true;
}

static void maybe_stall(struct network *network, struct pipe *pipe, int64_t step_ms)
{
    if (network->faulty && random_between(&network->random, 1, STALL_EVERY_MS) <= step_ms) {
        pipe->stalled_until_ms =
            network->now_ms + random_between(&network->random, 1, LONGEST_STALL_MS);
    }
}

static void run_station(struct network *network, struct station *station)
{
    int64_t local_us = station->clock_offset_us + network->now_ms * US_PER_MS +
                       network->now_ms * station->clock_drift / 1000;
    struct bytes packet;
    struct error error;
    while (collect(network, &station->down, &packet)) {
        if (!replica_receive(station->replica, packet, local_us, &error)) {
            fail_msg("a replica rejects the server's packet: %s", error.text);
        }
    }
    replica_update(station->replica, local_us);
    while (replica_next_packet(station->replica, &packet)) {
        post(network, &station->up, packet);
    }
    while (!station->closed && collect(network, &station->up, &packet)) {
        hub_receive(network->hub, station->peer, packet, network->now_ms);
    }
}

void network_step(struct network *network, int64_t step_ms)
{
    network->now_ms += step_ms;
    for (size_t i = 0; i < network->stations.count; i++) {
        struct station *station = network->stations.items[i];
        if (!station->closed) {
            maybe_stall(network, &station->up, step_ms);
            maybe_stall(network, &station->down, step_ms);
            run_station(network, station);
        }
    }
    hub_work(network->hub, WORK_STEPS, network->now_ms);
    hub_answer(network->hub);
    if (network->now_ms % HUB_TICK_MS < step_ms) {
        hub_tick(network->hub, network->now_ms);
    }
}

static void finish_pipe(struct pipe *pipe)
{
    for (size_t i = 0; i < pipe->parcels.count; i++) {
        free(pipe->parcels.items[i].data);
    }
    ARRAY_FREE(pipe->parcels);
}

void network_finish(struct network *network)
{
    hub_destroy(network->hub);
    for (size_t i = 0; i < network->stations.count; i++) {
        struct station *station = network->stations.items[i];
        replica_destroy(station->replica);
        finish_pipe(&station->up);
        finish_pipe(&station->down);
        free(station);
    }
    ARRAY_FREE(network->stations);
}
