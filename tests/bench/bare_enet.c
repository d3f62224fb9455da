// The least that ENet costs a server: it carries a given flow of reliable packets and does nothing
// with them. A child process plays the clients. Prints the server's share of a core, as JSON.
#include "client/monotonic.h"
#include "shared/base/memory.h"
#include "shared/base/time_units.h"

#include <enet/enet.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PULSE_US = 5000,
    PEERS_PER_CLIENT_HOST = 100,
    DATAGRAMS_PER_SERVICE = 256,
    SOCKET_BUFFER_BYTES = 4 << 20,
    CONNECT_LIMIT_S = 30,
    ARGUMENT_COUNT = 7,
};

// Packets that go to each peer in turn, at an even rate.
struct flow {
    double packets_per_s;
    size_t packet_bytes;
    int64_t began_us;
    int64_t sent;
};

struct side {
    ARRAY(ENetHost *) hosts;
    ARRAY(ENetPeer *) peers;
    int64_t received;
    bool hung_up;
};

static ENetHost *add_host(struct side *side, const ENetAddress *address, size_t peer_count)
{
    ENetHost *host = enet_host_create(address, peer_count, 1, 0, 0);
    if (!host) {
        perror("cannot open a socket");
        _exit(2);
    }
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);
    ARRAY_PUSH(side->hosts, host);
    return host;
}

static void service(struct side *side, ENetHost *host)
{
    do {
        host->totalReceivedPackets = 0;
        host->recalculateBandwidthLimits = 0;
        enet_host_service(host, NULL, 0);
        ENetEvent event;
        while (enet_host_check_events(host, &event) > 0) {
            if (event.type == ENET_EVENT_TYPE_CONNECT) {
                event.peer->packetThrottleDeceleration = 0;
                ARRAY_PUSH(side->peers, event.peer);
            } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                side->received++;
                enet_packet_destroy(event.packet);
            } else {
                side->hung_up = true;
            }
        }
    } while (host->totalReceivedPackets >= DATAGRAMS_PER_SERVICE);
}

static void send_due(struct side *side, struct flow *flow)
{
    static const uint8_t zeros[ENET_PROTOCOL_MAXIMUM_MTU];
    double due = (double)(monotonic_us() - flow->began_us) / US_PER_S * flow->packets_per_s;
    size_t size = flow->packet_bytes < sizeof zeros ? flow->packet_bytes : sizeof zeros;
    for (; side->peers.count > 0 && (double)flow->sent < due; flow->sent++) {
        ENetPacket *packet = enet_packet_create(zeros, size, ENET_PACKET_FLAG_RELIABLE);
        if (enet_peer_send(side->peers.items[(size_t)flow->sent % side->peers.count], 0, packet)) {
            enet_packet_destroy(packet);
        }
    }
}

static void pulse(struct side *side)
{
    for (size_t i = 0; i < side->hosts.count; i++) {
        service(side, side->hosts.items[i]);
    }
    struct timespec pause = {.tv_nsec = (PULSE_US - monotonic_us() % PULSE_US) * 1000};
    nanosleep(&pause, NULL);
}

static bool await_peers(struct side *side, size_t count)
{
    int64_t end_us = monotonic_us() + (int64_t)CONNECT_LIMIT_S * US_PER_S;
    while (side->peers.count < count && monotonic_us() < end_us) {
        pulse(side);
    }
    return side->peers.count == count;
}

static void carry(struct side *side, struct flow *flow, double seconds)
{
    flow->began_us = monotonic_us();
    while (!side->hung_up && (double)(monotonic_us() - flow->began_us) < seconds * US_PER_S) {
        send_due(side, flow);
        pulse(side);
    }
}

static _Noreturn void play_clients(ENetAddress server, size_t count, struct flow flow,
                                   double seconds)
{
    struct side side = {0};
    for (size_t i = 0; i < count; i++) {
        if (i % PEERS_PER_CLIENT_HOST == 0) {
            pulse(&side);
            add_host(&side, NULL, PEERS_PER_CLIENT_HOST);
        }
        enet_host_connect(ARRAY_LAST(side.hosts), &server, 1, 0);
    }
    if (await_peers(&side, count)) {
        carry(&side, &flow, seconds + 1);
    }
    _exit(0);
}

static struct flow flow_of(char **words)
{
    return (struct flow){strtod(words[0], NULL), .packet_bytes = strtoul(words[1], NULL, 10)};
}

int main(int argc, char **argv)
{
    if (argc != ARGUMENT_COUNT || enet_initialize() != 0) {
        fputs("usage: bench_enet PEERS SECONDS OUT_PER_S OUT_BYTES IN_PER_S IN_BYTES\n", stderr);
        return 2;
    }
    size_t count = strtoul(argv[1], NULL, 10);
    double seconds = strtod(argv[2], NULL);
    struct flow out = flow_of(argv + 3);
    struct side side = {0};
    ENetAddress address = {0};
    enet_address_set_host_ip(&address, "127.0.0.1");
    ENetHost *host = add_host(&side, &address, ENET_PROTOCOL_MAXIMUM_PEER_ID);
    pid_t child = fork();
    if (child == 0) {
        play_clients(host->address, count, flow_of(argv + 5), seconds);
    }
    bool connected = child > 0 && await_peers(&side, count);
    if (connected) {
        clock_t began = clock();
        side.received = 0;
        carry(&side, &out, seconds);
        printf("{\"cores\": %f, \"sent_per_s\": %f, \"received_per_s\": %f}\n",
               (double)(clock() - began) / CLOCKS_PER_SEC / seconds, (double)out.sent / seconds,
               (double)side.received / seconds);
    }
    wait(NULL);
    if (!connected || side.hung_up) {
        fputs("some peers did not connect, or were lost\n", stderr);
    }
    enet_host_destroy(host);
    ARRAY_FREE(side.hosts);
    ARRAY_FREE(side.peers);
    return connected && !side.hung_up ? 0 : 1;
}
