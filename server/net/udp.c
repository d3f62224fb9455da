#include "net/udp.h"

#include <enet/enet.h>
#include <errno.h>
#include <string.h>

enum {
    // One enet_host_service reads at most this many datagrams.
    DATAGRAMS_PER_SERVICE = 256,
    SERVICE_ROUND_LIMIT = 32,
    // The default of 256 KiB overflows with the acknowledgements of one tick to thousands of peers.
    SOCKET_BUFFER_BYTES = 4 << 20,
    WAITING_DATA_BYTES = 16 * PROTO_CLIENT_BATCH_LIMIT,
    // A connection that is never completed would hold its slot for half a minute.
    HALF_OPEN_TIMEOUT_MS = 3000,
    GOODBYE_MS = 500,
    LOOPBACK_NETWORK = 127,
};

// The server's side of one ENet peer.
struct connection {
    ENetPeer *enet;
    // Whether the hub has it, and under what number.
    bool joined;
    uint32_t peer;
    // ENet's queues have no bound, and no count of their own.
    size_t queued_bytes;
    int64_t caught_up_ms;
};

struct udp {
    struct hub *hub;
    ENetHost *host;
    struct connection connections[ENET_PROTOCOL_MAXIMUM_PEER_ID];
};

static void count_delivered(ENetPacket *packet)
{
    struct connection *connection = packet->userData;
    connection->queued_bytes -= packet->dataLength;
}

static void send_packet(void *context, struct bytes bytes)
{
    struct connection *connection = context;
    ENetHost *host = connection->enet->host;
    ENetPacket *packet = enet_packet_create(bytes.data, bytes.size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet) {
        abort();
    }
    packet->userData = connection;
    packet->freeCallback = count_delivered;
    connection->queued_bytes += bytes.size;
    // ENet has one limit for both directions.
    host->maximumPacketSize = PROTO_SERVER_BATCH_LIMIT;
    if (enet_peer_send(connection->enet, 0, packet) != 0) {
        enet_packet_destroy(packet);
    }
    host->maximumPacketSize = PROTO_CLIENT_BATCH_LIMIT;
}

static void close_connection(void *context)
{
    struct connection *connection = context;
    connection->joined = false;
    enet_peer_disconnect_later(connection->enet, 0);
}

struct udp *udp_create(struct hub *hub, const char *address, uint16_t port, struct error *error)
{
    ENetAddress bound = {.port = port};
    if (enet_initialize() != 0 || enet_address_set_host_ip(&bound, address) != 0) {
        error_set(error, "cannot listen on %s", address);
        return NULL;
    }
    ENetHost *host =
        enet_host_create(&bound, ENET_PROTOCOL_MAXIMUM_PEER_ID, PROTO_CHANNEL_COUNT, 0, 0);
    if (!host) {
        error_set(error, "cannot listen on %s:%u (UDP): %s", address, port, strerror(errno));
        return NULL;
    }
    host->maximumPacketSize = PROTO_CLIENT_BATCH_LIMIT;
    host->maximumWaitingData = WAITING_DATA_BYTES;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);
    struct udp *udp = memory_alloc(1, sizeof *udp);
    udp->hub = hub;
    udp->host = host;
    for (size_t i = 0; i < host->peerCount; i++) {
        udp->connections[i].enet = &host->peers[i];
    }
    return udp;
}

static bool has_peers(const ENetHost *host)
{
    for (size_t i = 0; i < host->peerCount; i++) {
        if (host->peers[i].state != ENET_PEER_STATE_DISCONNECTED) {
            return true;
        }
    }
    return false;
}

void udp_destroy(struct udp *udp)
{
    if (!udp) {
        return;
    }
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        enet_peer_disconnect_later(&udp->host->peers[i], 0);
    }
    enet_uint32 began_ms = enet_time_get();
    while (has_peers(udp->host) && enet_time_get() - began_ms < GOODBYE_MS) {
        ENetEvent event;
        if (enet_host_service(udp->host, &event, UDP_SERVICE_MS) > 0 &&
            event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
        }
    }
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        enet_peer_disconnect_now(&udp->host->peers[i], 0);
    }
    enet_host_destroy(udp->host);
    enet_deinitialize();
    free(udp);
}

uint16_t udp_port(const struct udp *udp)
{
    return udp->host->address.port;
}

int udp_socket(const struct udp *udp)
{
    return udp->host->socket;
}

static void leave(struct udp *udp, struct connection *connection, int64_t now_ms)
{
    if (connection->joined) {
        hub_disconnect(udp->hub, connection->peer, now_ms);
        connection->joined = false;
    }
}

static void arrive(struct udp *udp, struct connection *connection, int64_t now_ms)
{
    ENetPeer *enet = connection->enet;
    struct hub_line line = {
        .send = send_packet,
        .close = close_connection,
        .context = connection,
        .trusted = ENET_NET_TO_HOST_32(enet->address.host) >> 24 == LOOPBACK_NETWORK,
    };
    // Back to the usual timeouts. And a busy server must not be taken for a congested network.
    enet_peer_timeout(enet, 0, 0, 0);
    enet->packetThrottleDeceleration = 0;
    leave(udp, connection, now_ms);
    connection->peer = hub_connect(udp->hub, line, now_ms);
    connection->joined = true;
    connection->caught_up_ms = now_ms;
}

static void dispatch(struct udp *udp, const ENetEvent *event, int64_t now_ms)
{
    struct connection *connection = &udp->connections[event->peer - udp->host->peers];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        arrive(udp, connection, now_ms);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        leave(udp, connection, now_ms);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        if (connection->joined) {
            struct bytes packet = {event->packet->data, event->packet->dataLength};
            hub_receive(udp->hub, connection->peer, packet, now_ms);
        }
        enet_packet_destroy(event->packet);
    }
}

// ENet's own counts have 32 bits.
static void take_counts(ENetHost *host, struct metrics *metrics)
{
    metrics->udp_sent += host->totalSentPackets;
    metrics->udp_received += host->totalReceivedPackets;
    metrics->udp_bytes_sent += host->totalSentData;
    metrics->udp_bytes_received += host->totalReceivedData;
    host->totalSentPackets = 0;
    host->totalReceivedPackets = 0;
    host->totalSentData = 0;
    host->totalReceivedData = 0;
}

// Each service scans every peer slot, so calling it once an event, as is usual, collapses with
// thousands of peers. This reads a whole round of datagrams and then drains their events.
void udp_service(struct udp *udp, int64_t now_ms)
{
    ENetHost *host = udp->host;
    bool has_events = false;
    bool has_more = true;
    for (int round = 0; round < SERVICE_ROUND_LIMIT && has_more; round++) {
        enet_uint32 received = host->totalReceivedPackets;
        // No bandwidth is limited, so a join or a leave need not be announced to every peer.
        host->recalculateBandwidthLimits = 0;
        // Given an event to fill, it stops reading at a new connection. With none it would read on,
        // and drop that peer's `hello` as too early, to be resent half a second later.
        ENetEvent event;
        int result = enet_host_service(host, &event, 0);
        // An oversize datagram makes it fail, also with the rest still to be read.
        bool cut_short = result < 0 || (result > 0 && event.type != ENET_EVENT_TYPE_RECEIVE);
        has_more = cut_short || host->totalReceivedPackets - received >= DATAGRAMS_PER_SERVICE;
        for (bool got = result > 0; got || enet_host_check_events(host, &event) > 0; got = false) {
            dispatch(udp, &event, now_ms);
            has_events = true;
        }
    }
    if (has_events) {
        hub_answer(udp->hub);
        enet_host_flush(host);
    }
    take_counts(host, hub_metrics(udp->hub));
}

void udp_tend(struct udp *udp, int64_t now_ms)
{
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        struct connection *connection = &udp->connections[i];
        if (connection->enet->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
            enet_peer_timeout(connection->enet, 0, HALF_OPEN_TIMEOUT_MS, HALF_OPEN_TIMEOUT_MS);
        }
        if (connection->queued_bytes <= UDP_BACKLOG_BYTES) {
            connection->caught_up_ms = now_ms;
        } else if (now_ms - connection->caught_up_ms > UDP_BACKLOG_MS) {
            leave(udp, connection, now_ms);
            enet_peer_disconnect_now(connection->enet, 0);
        }
    }
}
