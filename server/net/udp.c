#include "net/udp.h"

#include "net/backlog.h"
#include "net/log.h"
#include "net/screen.h"
#include "net/succession.h"
#include "shared/enet/resend.h"

#include <errno.h>
#include <string.h>

enum {
    // One enet_host_service reads at most this many datagrams.
    DATAGRAMS_PER_SERVICE = 256,
    SERVICE_DATAGRAM_LIMIT = 32 * DATAGRAMS_PER_SERVICE,
    // The default of 256 KiB overflows with the acknowledgements of one tick to thousands of peers.
    SOCKET_BUFFER_BYTES = 4 << 20,
    WAITING_DATA_BYTES = 16 * PROTO_CLIENT_BATCH_LIMIT,
    GOODBYE_MS = 500,
    // A peer that acknowledges nothing for this long is lost, or after half of it on a quick line.
    SILENCE_MS = 10 * 1000,
    // ENet ignores a connect beyond its own limit for an address. These get to hear the cause.
    SPARE_SLOTS_PER_ADDRESS = 8,
    // Packets that come before their turn wait in ENet, and empty ones count towards no limit.
    EARLY_PACKET_LIMIT = 8192,
    // They are counted whenever this much has come, which is at most 400 more.
    EARLY_COUNT_BYTES = 2400,
};

// What the screen has seen of one connection.
struct conduct {
    enet_uint32 connect_id;
    // ENet raises the same event for a farewell and for a timeout.
    bool said_goodbye;
    // Since the early packets were last counted.
    size_t heard_bytes;
    struct message_error offence;
};

// The server's side of one ENet peer.
struct connection {
    struct udp *udp;
    ENetPeer *enet;
    // Whether the hub has it, and under what number.
    bool joined;
    uint32_t caller;
    struct conduct conduct;
    struct backlog backlog;
    int64_t joined_ms;
    // It is listed in `backlogged`.
    bool is_listed;
    bool is_behind;
    // Who had the slot at the last tick, and since when it has been unsettled.
    enet_uint32 tended_id;
    int64_t settled_ms;
};

struct udp {
    struct hub *hub;
    ENetHost *host;
    // No slot was free at the last tick.
    bool crowded;
    // udp_service is under way, at that time, and has queued answers since ENet last sent.
    bool serving;
    int64_t now_ms;
    bool has_answers;
    ARRAY(struct connection *) backlogged;
    struct connection connections[ENET_PROTOCOL_MAXIMUM_PEER_ID];
};

static void send_packet(void *context, struct bytes bytes)
{
    struct connection *connection = context;
    backlog_send(&connection->backlog, connection->enet, bytes);
    if (connection->backlog.held.count > 0 && !connection->is_listed) {
        connection->is_listed = true;
        ARRAY_PUSH(connection->udp->backlogged, connection);
    }
}

static void feed_backlogs(struct udp *udp)
{
    size_t kept = 0;
    for (size_t i = 0; i < udp->backlogged.count; i++) {
        struct connection *connection = udp->backlogged.items[i];
        backlog_feed(&connection->backlog, connection->enet, BACKLOG_FED_BYTES);
        connection->is_listed = connection->backlog.held.count > 0;
        if (connection->is_listed) {
            udp->backlogged.items[kept++] = connection;
        }
    }
    udp->backlogged.count = kept;
}

static void close_connection(void *context)
{
    struct connection *connection = context;
    connection->joined = false;
    backlog_feed(&connection->backlog, connection->enet, HUB_BACKLOG_BYTES);
    backlog_clear(&connection->backlog);
    enet_peer_disconnect_later(connection->enet, 0);
}

static size_t measure_backlog(void *context)
{
    return ((const struct connection *)context)->backlog.bytes;
}

static void abort_connection(void *context)
{
    struct connection *connection = context;
    connection->joined = false;
    backlog_clear(&connection->backlog);
    enet_peer_disconnect_now(connection->enet, PROTO_DISCONNECT_BEHIND);
}

static bool is_from(const ENetPeer *enet, const struct findings *findings)
{
    const ENetAddress *sender = &enet->host->receivedAddress;
    return enet->state != ENET_PEER_STATE_DISCONNECTED && sender->host == enet->address.host &&
           sender->port == enet->address.port && findings->session == enet->incomingSessionID;
}

static void screen_arrival(struct udp *udp)
{
    ENetHost *host = udp->host;
    struct findings findings = screen_datagram(host->receivedData, host->receivedDataLength);
    if (findings.offence.text) {
        host->receivedDataLength = findings.sound_size;
    }
    if (findings.connects) {
        succession_prepare(host);
        host->duplicatePeers =
            address_is_loopback(ENET_NET_TO_HOST_32(host->receivedAddress.host))
                ? host->peerCount
                : (size_t)hub_policy(udp->hub)->address_limit + SPARE_SLOTS_PER_ADDRESS;
    }
    if (findings.slot < host->peerCount && is_from(&host->peers[findings.slot], &findings)) {
        struct connection *connection = &udp->connections[findings.slot];
        struct conduct *conduct = &connection->conduct;
        if (connection->joined) {
            hub_hear(udp->hub, connection->caller);
        }
        if (conduct->connect_id != host->peers[findings.slot].connectID) {
            *conduct = (struct conduct){.connect_id = host->peers[findings.slot].connectID};
        }
        conduct->heard_bytes += host->receivedDataLength;
        conduct->said_goodbye = conduct->said_goodbye || findings.disconnects;
        conduct->offence = conduct->offence.text ? conduct->offence : findings.offence;
    }
}

static void enlarge_buffer(ENetSocket socket, ENetSocketOption option, int name, const char *cap)
{
    int size = 0;
    enet_socket_set_option(socket, option, SOCKET_BUFFER_BYTES);
    getsockopt(socket, SOL_SOCKET, name, &size, &(socklen_t){sizeof size});
    if (size < SOCKET_BUFFER_BYTES) {
        log_write(LOG_INFO, "a socket buffer has %d bytes; for thousands of clients, set %s to %d",
                  size, cap, SOCKET_BUFFER_BYTES);
    }
}

static int intercept(ENetHost *host, ENetEvent *event);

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
    host->intercept = intercept;
    host->maximumPacketSize = SCREEN_PACKET_LIMIT;
    host->maximumWaitingData = WAITING_DATA_BYTES;
    enlarge_buffer(host->socket, ENET_SOCKOPT_RCVBUF, SO_RCVBUF, "net.core.rmem_max");
    enlarge_buffer(host->socket, ENET_SOCKOPT_SNDBUF, SO_SNDBUF, "net.core.wmem_max");
    struct udp *udp = memory_alloc(1, sizeof *udp);
    udp->hub = hub;
    udp->host = host;
    host->peers[0].data = udp;
    for (size_t i = 0; i < host->peerCount; i++) {
        udp->connections[i].udp = udp;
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
        // One that has yet to read why it was turned away may be meant to resume elsewhere.
        udp->connections[i].is_behind =
            udp->host->peers[i].state == ENET_PEER_STATE_DISCONNECT_LATER;
        close_connection(&udp->connections[i]);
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
        enet_peer_disconnect_now(&udp->host->peers[i],
                                 udp->connections[i].is_behind ? PROTO_DISCONNECT_BEHIND : 0);
    }
    enet_host_destroy(udp->host);
    enet_deinitialize();
    ARRAY_FREE(udp->backlogged);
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

// `data` is that of the client's disconnect, or 0.
static void leave(struct udp *udp, struct connection *connection, uint32_t data, int64_t now_ms)
{
    if (connection->joined && data == PROTO_DISCONNECT_MOVING) {
        hub_move(udp->hub, connection->caller, now_ms);
    } else if (connection->joined && connection->conduct.said_goodbye) {
        hub_disconnect(udp->hub, connection->caller, now_ms);
    } else if (connection->joined) {
        hub_drop(udp->hub, connection->caller, now_ms);
    }
    connection->joined = false;
    backlog_clear(&connection->backlog);
}

static void arrive(struct udp *udp, struct connection *connection, int64_t now_ms)
{
    ENetPeer *enet = connection->enet;
    uint32_t address = ENET_NET_TO_HOST_32(enet->address.host);
    struct hub_line line = {
        .send = send_packet,
        .close = close_connection,
        .context = connection,
        .trusted = address_is_loopback(address),
        .address = address,
        .backlog_bytes = measure_backlog,
        .abort = abort_connection,
    };
    // A busy server must not be taken for a congested network.
    enet->packetThrottleDeceleration = 0;
    enet_peer_timeout(enet, 0, SILENCE_MS / 2, SILENCE_MS);
    leave(udp, connection, 0, now_ms);
    connection->caller = hub_connect(udp->hub, line, now_ms);
    connection->joined = true;
    connection->joined_ms = now_ms;
}

static void dispatch(struct udp *udp, const ENetEvent *event, int64_t now_ms)
{
    struct connection *connection = &udp->connections[event->peer - udp->host->peers];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        arrive(udp, connection, now_ms);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        leave(udp, connection, event->data, now_ms);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        if (connection->joined) {
            struct bytes packet = {event->packet->data, event->packet->dataLength};
            hub_receive(udp->hub, connection->caller, packet, now_ms);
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

static void dispatch_waiting(struct udp *udp)
{
    ENetEvent event;
    while (enet_host_check_events(udp->host, &event) > 0) {
        dispatch(udp, &event, udp->now_ms);
    }
}

// ENet calls this before it takes in each datagram. Answering the one before now lets that answer
// share a datagram with its acknowledgement, which ENet sends as soon as it has read them all.
static int intercept(ENetHost *host, ENetEvent *event)
{
    (void)event;
    struct udp *udp = host->peers[0].data;
    // See read_and_send.
    host->peerCount = COUNT_OF(udp->connections);
    if (udp->serving) {
        dispatch_waiting(udp);
        hub_answer(udp->hub);
    }
    screen_arrival(udp);
    return 0;
}

// A service sends, reads and sends again, and each sending scans every slot. The first is needless,
// and resends packets whose acknowledgements lie unread. So the slots are hidden from ENet until
// `intercept` sees a datagram.
static int read_and_send(struct udp *udp, ENetEvent *event)
{
    ENetHost *host = udp->host;
    if (host->bandwidthLimitedPeers > 0) {
        // ENet reviews those before it reads.
        return enet_host_service(host, event, 0);
    }
    host->peerCount = 0;
    int result = enet_host_service(host, event, 0);
    bool has_read = host->peerCount > 0;
    host->peerCount = COUNT_OF(udp->connections);
    return has_read || result != 0 ? result : enet_host_service(host, event, 0);
}

// Each service scans every peer slot, so calling it once an event, as is usual, collapses with
// thousands of peers. This reads a whole round of datagrams, and takes the effort of that from
// `budget`. Returns true if more may be waiting.
static bool serve_round(struct udp *udp, int *budget)
{
    ENetHost *host = udp->host;
    enet_uint32 before = host->totalReceivedPackets;
    // No bandwidth is limited, so a join or a leave need not be announced to every peer.
    host->recalculateBandwidthLimits = 0;
    // Given an event to fill, it stops reading at a new connection. With none it would read on,
    // and drop that peer's `hello` as too early, to be resent half a second later.
    ENetEvent event;
    // The last rounds send first, in case all have been cut short before they could.
    int result = *budget > DATAGRAMS_PER_SERVICE ? read_and_send(udp, &event)
                                                 : enet_host_service(host, &event, 0);
    int count = (int)(host->totalReceivedPackets - before);
    bool connects = result > 0 && event.type == ENET_EVENT_TYPE_CONNECT;
    *budget -= connects && *budget > DATAGRAMS_PER_SERVICE ? count + 1 : DATAGRAMS_PER_SERVICE;
    udp->has_answers = result > 0;
    if (result > 0) {
        dispatch(udp, &event, udp->now_ms);
        dispatch_waiting(udp);
        hub_answer(udp->hub);
    }
    // An oversize datagram makes it fail, also with the rest still to be read.
    bool cut_short = result < 0 || (result > 0 && event.type != ENET_EVENT_TYPE_RECEIVE);
    return cut_short || count >= DATAGRAMS_PER_SERVICE;
}

void udp_service(struct udp *udp, int64_t now_ms)
{
    udp->serving = true;
    udp->now_ms = now_ms;
    int budget = SERVICE_DATAGRAM_LIMIT;
    bool has_more = true;
    while (has_more && budget > 0) {
        has_more = serve_round(udp, &budget);
    }
    udp->serving = false;
    feed_backlogs(udp);
    if (udp->has_answers || has_more) {
        enet_host_flush(udp->host);
    }
    take_counts(udp->host, hub_metrics(udp->hub));
}

static void count_early_packets(struct connection *connection)
{
    ENetPeer *enet = connection->enet;
    connection->conduct.heard_bytes = 0;
    if (enet->channels &&
        enet_list_size(&enet->channels[0].incomingReliableCommands) > EARLY_PACKET_LIMIT) {
        connection->conduct.offence =
            (struct message_error){REFUSAL_LIMIT, "too many packets came before their turn"};
    }
}

static void tend_joined(struct udp *udp, struct connection *connection, bool is_crowded,
                        int64_t now_ms)
{
    if (connection->conduct.heard_bytes >= EARLY_COUNT_BYTES) {
        count_early_packets(connection);
    }
    if (connection->conduct.offence.text) {
        hub_turn_away(udp->hub, connection->caller, connection->conduct.offence, now_ms);
    } else if (is_crowded && now_ms - connection->joined_ms > UDP_CROWDED_UNSETTLED_MS &&
               !hub_is_greeted(udp->hub, connection->caller)) {
        struct message_error cause = {REFUSAL_LIMIT, "no `hello` came, and others need the place"};
        hub_turn_away(udp->hub, connection->caller, cause, now_ms);
    }
}

// A slot is unsettled until its handshake is complete, and from its farewell on. Left to ENet, a
// peer could keep one so for half a minute, or for ever, and raise no event.
void udp_tend(struct udp *udp, int64_t now_ms)
{
    bool was_crowded = udp->crowded;
    int64_t patience_ms = was_crowded ? UDP_CROWDED_UNSETTLED_MS : UDP_UNSETTLED_MS;
    udp->crowded = true;
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        struct connection *connection = &udp->connections[i];
        ENetPeer *enet = connection->enet;
        bool is_free = enet->state == ENET_PEER_STATE_DISCONNECTED;
        udp->crowded = udp->crowded && !is_free;
        resend_promptly(enet);
        if (is_free || connection->joined || connection->tended_id != enet->connectID) {
            connection->tended_id = enet->connectID;
            connection->settled_ms = now_ms;
        }
        if (connection->joined) {
            tend_joined(udp, connection, was_crowded, now_ms);
        } else if (now_ms - connection->settled_ms > patience_ms) {
            enet_peer_disconnect_now(enet, 0);
        }
    }
}
