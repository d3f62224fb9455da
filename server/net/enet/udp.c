#include "net/enet/udp.h"

#include "net/enet/backlog.h"
#include "net/enet/packet_filter.h"
#include "net/enet/port_reuse.h"
#include "net/ops/log.h"
#include "shared/enet/resend.h"

#include <errno.h>
#include <string.h>

enum {
    // One enet_host_service reads at most this many datagrams. Reading several in one system call
    // would save little, since entering the kernel is about 3% of a busy server's time.
    DATAGRAMS_PER_SERVICE = 256,
    SERVICE_DATAGRAM_LIMIT = 32 * DATAGRAMS_PER_SERVICE,
    // The default of 256 KiB overflows with the acknowledgements of one tick to thousands of peers.
    SOCKET_BUFFER_BYTES = 4 << 20,
    WAITING_DATA_BYTES = 16 * PROTO_CLIENT_BATCH_LIMIT,
    SHUTDOWN_MS = 500,
    // A peer that acknowledges nothing for this long is lost. On a fast network, half is enough.
    SILENCE_MS = 10 * 1000,
    // ENet ignores a connect beyond its limit for an address, so that limit is this much above the
    // policy's. The extra clients can then be told why they are refused.
    SPARE_SLOTS_PER_ADDRESS = 8,
    // ENet keeps packets that arrive out of order, and its own limit does not count empty ones.
    EARLY_PACKET_LIMIT = 8192,
    // Those packets are counted after each run of this many bytes, which can add at most 400.
    EARLY_COUNT_BYTES = 2400,
};

// What the packet filter has seen of one connection.
struct udp_traffic {
    enet_uint32 connect_id;
    // This is tracked here because ENet raises the same event for a disconnect and a timeout.
    bool sent_disconnect;
    // The bytes received since the out-of-order packets were last counted.
    size_t received_bytes;
    struct message_error violation;
};

// The server's state for one of ENet's peer slots.
struct udp_slot {
    struct udp *udp;
    ENetPeer *enet;
    // The gateway has this peer, as the connection `connection_id`.
    bool is_connected;
    uint32_t connection_id;
    struct udp_traffic traffic;
    struct backlog backlog;
    int64_t connected_ms;
    // The slot is listed in `backlogged`.
    bool is_backlogged;
    // At shutdown, the peer had not yet read all that was sent before its disconnect.
    bool is_behind;
    // ENet's connectID for the slot at the last check.
    enet_uint32 checked_id;
    // When the slot was last free, connected or newly taken. It has been half open since.
    int64_t half_open_ms;
};

struct udp {
    struct gateway *gateway;
    ENetHost *host;
    // No slot was free at the last tick.
    bool is_full;
    // A call of udp_service is under way, and was given `now_ms`.
    bool serving;
    int64_t now_ms;
    // Replies may have been queued since ENet last sent.
    bool has_replies;
    ARRAY(struct udp_slot *) backlogged;
    struct udp_slot slots[ENET_PROTOCOL_MAXIMUM_PEER_ID];
};

static void send_packet(void *context, struct bytes bytes)
{
    struct udp_slot *slot = context;
    backlog_send(&slot->backlog, slot->enet, bytes);
    if (slot->backlog.waiting.count > 0 && !slot->is_backlogged) {
        slot->is_backlogged = true;
        ARRAY_PUSH(slot->udp->backlogged, slot);
    }
}

static void feed_backlogs(struct udp *udp)
{
    size_t kept = 0;
    for (size_t i = 0; i < udp->backlogged.count; i++) {
        struct udp_slot *slot = udp->backlogged.items[i];
        backlog_feed(&slot->backlog, slot->enet, BACKLOG_ENET_BYTES);
        slot->is_backlogged = slot->backlog.waiting.count > 0;
        if (slot->is_backlogged) {
            udp->backlogged.items[kept++] = slot;
        }
    }
    udp->backlogged.count = kept;
}

static void close_slot(void *context)
{
    struct udp_slot *slot = context;
    slot->is_connected = false;
    backlog_feed(&slot->backlog, slot->enet, GATEWAY_BACKLOG_BYTES);
    backlog_clear(&slot->backlog);
    enet_peer_disconnect_later(slot->enet, 0);
}

static size_t measure_backlog(void *context)
{
    return ((const struct udp_slot *)context)->backlog.bytes;
}

static void abort_slot(void *context)
{
    struct udp_slot *slot = context;
    slot->is_connected = false;
    backlog_clear(&slot->backlog);
    enet_peer_disconnect_now(slot->enet, PROTO_DISCONNECT_BEHIND);
}

// Repeats ENet's own test of a datagram's sender, so that a forged one counts against nobody.
static bool is_from(const ENetPeer *enet, const struct filter_result *result)
{
    const ENetAddress *sender = &enet->host->receivedAddress;
    return enet->state != ENET_PEER_STATE_DISCONNECTED && sender->host == enet->address.host &&
           sender->port == enet->address.port && result->session == enet->incomingSessionID;
}

static void filter_datagram(struct udp *udp)
{
    ENetHost *host = udp->host;
    struct filter_result result = packet_filter_check(host->receivedData, host->receivedDataLength);
    if (result.violation.text) {
        // ENet reads the length after the hook, so it never sees the offending command.
        host->receivedDataLength = result.valid_size;
    }
    if (result.connects) {
        port_reuse_prepare(host);
        // ENet has one limit for every address, so it is set for the sender of each connect.
        host->duplicatePeers =
            address_is_loopback(ENET_NET_TO_HOST_32(host->receivedAddress.host))
                ? host->peerCount
                : (size_t)gateway_policy(udp->gateway)->address_limit + SPARE_SLOTS_PER_ADDRESS;
    }
    if (result.slot < host->peerCount && is_from(&host->peers[result.slot], &result)) {
        struct udp_slot *slot = &udp->slots[result.slot];
        struct udp_traffic *traffic = &slot->traffic;
        if (slot->is_connected) {
            gateway_note_activity(udp->gateway, slot->connection_id);
        }
        if (traffic->connect_id != host->peers[result.slot].connectID) {
            *traffic = (struct udp_traffic){.connect_id = host->peers[result.slot].connectID};
        }
        traffic->received_bytes += host->receivedDataLength;
        traffic->sent_disconnect = traffic->sent_disconnect || result.disconnects;
        traffic->violation = traffic->violation.text ? traffic->violation : result.violation;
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

struct udp *udp_create(struct gateway *gateway, const char *address, uint16_t port,
                       struct error *error)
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
    host->maximumPacketSize = GATEWAY_PACKET_LIMIT_BYTES;
    host->maximumWaitingData = WAITING_DATA_BYTES;
    enlarge_buffer(host->socket, ENET_SOCKOPT_RCVBUF, SO_RCVBUF, "net.core.rmem_max");
    enlarge_buffer(host->socket, ENET_SOCKOPT_SNDBUF, SO_SNDBUF, "net.core.wmem_max");
    struct udp *udp = memory_alloc(1, sizeof *udp);
    udp->gateway = gateway;
    udp->host = host;
    // The intercept hook gets no context, and a host has no user data. A peer's survives resets.
    host->peers[0].data = udp;
    for (size_t i = 0; i < host->peerCount; i++) {
        udp->slots[i].udp = udp;
        udp->slots[i].enet = &host->peers[i];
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
        // A peer that has yet to read why it was rejected may be meant to resume elsewhere.
        udp->slots[i].is_behind = udp->host->peers[i].state == ENET_PEER_STATE_DISCONNECT_LATER;
        close_slot(&udp->slots[i]);
    }
    enet_uint32 began_ms = enet_time_get();
    while (has_peers(udp->host) && enet_time_get() - began_ms < SHUTDOWN_MS) {
        ENetEvent event;
        if (enet_host_service(udp->host, &event, UDP_SERVICE_MS) > 0 &&
            event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
        }
    }
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        enet_peer_disconnect_now(&udp->host->peers[i],
                                 udp->slots[i].is_behind ? PROTO_DISCONNECT_BEHIND : 0);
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

// `data` is the number that came with the client's disconnect, or 0.
static void handle_disconnect(struct udp *udp, struct udp_slot *slot, uint32_t data, int64_t now_ms)
{
    if (slot->is_connected && data == PROTO_DISCONNECT_MOVING) {
        gateway_hand_off(udp->gateway, slot->connection_id, now_ms);
    } else if (slot->is_connected && slot->traffic.sent_disconnect) {
        gateway_disconnect(udp->gateway, slot->connection_id, now_ms);
    } else if (slot->is_connected) {
        gateway_drop(udp->gateway, slot->connection_id, now_ms);
    }
    slot->is_connected = false;
    backlog_clear(&slot->backlog);
}

static void handle_connect(struct udp *udp, struct udp_slot *slot, int64_t now_ms)
{
    ENetPeer *enet = slot->enet;
    uint32_t address = ENET_NET_TO_HOST_32(enet->address.host);
    struct transport transport = {
        .send = send_packet,
        .close = close_slot,
        .context = slot,
        .trusted = address_is_loopback(address),
        .address = address,
        .backlog_bytes = measure_backlog,
        .abort = abort_slot,
    };
    // ENet would take a busy server's late acknowledgements for congestion, and send less.
    enet->packetThrottleDeceleration = 0;
    enet_peer_timeout(enet, 0, SILENCE_MS / 2, SILENCE_MS);
    handle_disconnect(udp, slot, 0, now_ms);
    slot->connection_id = gateway_connect(udp->gateway, transport, now_ms);
    slot->is_connected = true;
    slot->connected_ms = now_ms;
}

static void dispatch(struct udp *udp, const ENetEvent *event, int64_t now_ms)
{
    struct udp_slot *slot = &udp->slots[event->peer - udp->host->peers];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        handle_connect(udp, slot, now_ms);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        handle_disconnect(udp, slot, event->data, now_ms);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        if (slot->is_connected) {
            struct bytes packet = {event->packet->data, event->packet->dataLength};
            gateway_receive(udp->gateway, slot->connection_id, packet, now_ms);
        }
        enet_packet_destroy(event->packet);
    }
}

// Moves ENet's counts into the metrics, before their 32 bits can overflow.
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

// ENet calls this before it handles each datagram. Replying to the previous one now lets the reply
// share a datagram with the acknowledgement, which ENet sends as soon as it has finished reading.
static int intercept(ENetHost *host, ENetEvent *event)
{
    (void)event;
    struct udp *udp = host->peers[0].data;
    // This shows ENet the slots that read_and_send has hidden.
    host->peerCount = COUNT_OF(udp->slots);
    if (udp->serving) {
        dispatch_waiting(udp);
        gateway_send_replies(udp->gateway);
    }
    filter_datagram(udp);
    return 0;
}

// enet_host_service sends, reads and sends again, and each send scans every slot. The first send is
// needless, and resends packets whose acknowledgements are still unread. So the slots are hidden
// from ENet, by a peerCount of 0, until `intercept` sees a datagram.
static int read_and_send(struct udp *udp, ENetEvent *event)
{
    ENetHost *host = udp->host;
    if (host->bandwidthLimitedPeers > 0) {
        // ENet visits the peers that limit their bandwidth before it reads, so none can be hidden.
        return enet_host_service(host, event, 0);
    }
    host->peerCount = 0;
    int result = enet_host_service(host, event, 0);
    bool has_read = host->peerCount > 0;
    host->peerCount = COUNT_OF(udp->slots);
    return has_read || result != 0 ? result : enet_host_service(host, event, 0);
}

// enet_host_service scans every slot, so the usual call for each event is too slow with thousands
// of peers. This reads a whole round of datagrams, and subtracts the effort from `budget`. Returns
// true if more may be waiting.
static bool serve_round(struct udp *udp, int *budget)
{
    ENetHost *host = udp->host;
    enet_uint32 before = host->totalReceivedPackets;
    // No bandwidth is limited, so a join or a leave need not be announced to every peer.
    host->recalculateBandwidthLimits = 0;
    // Given an event to fill, ENet stops reading at a new connection. Otherwise it would read on,
    // and drop that peer's `hello` as too early, which would be resent half a second later.
    ENetEvent event;
    // The last round sends before it reads, in case every round has been cut short before sending.
    int result = *budget > DATAGRAMS_PER_SERVICE ? read_and_send(udp, &event)
                                                 : enet_host_service(host, &event, 0);
    int count = (int)(host->totalReceivedPackets - before);
    bool connects = result > 0 && event.type == ENET_EVENT_TYPE_CONNECT;
    *budget -= connects && *budget > DATAGRAMS_PER_SERVICE ? count + 1 : DATAGRAMS_PER_SERVICE;
    udp->has_replies = result > 0;
    if (result > 0) {
        dispatch(udp, &event, udp->now_ms);
        dispatch_waiting(udp);
        gateway_send_replies(udp->gateway);
    }
    // An oversize datagram makes the service fail, which also leaves datagrams unread.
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
    if (udp->has_replies || has_more) {
        enet_host_flush(udp->host);
    }
    take_counts(udp->host, gateway_metrics(udp->gateway));
}

static void count_early_packets(struct udp_slot *slot)
{
    ENetPeer *enet = slot->enet;
    slot->traffic.received_bytes = 0;
    if (enet->channels &&
        enet_list_size(&enet->channels[0].incomingReliableCommands) > EARLY_PACKET_LIMIT) {
        slot->traffic.violation =
            (struct message_error){REFUSAL_LIMIT, "too many packets came before their turn"};
    }
}

static void check_connected(struct udp *udp, struct udp_slot *slot, bool is_full, int64_t now_ms)
{
    if (slot->traffic.received_bytes >= EARLY_COUNT_BYTES) {
        count_early_packets(slot);
    }
    if (slot->traffic.violation.text) {
        gateway_reject(udp->gateway, slot->connection_id, slot->traffic.violation, now_ms);
    } else if (is_full && now_ms - slot->connected_ms > UDP_FULL_HALF_OPEN_MS &&
               !gateway_has_login(udp->gateway, slot->connection_id)) {
        struct message_error cause = {REFUSAL_LIMIT, "no `hello` came, and others need the place"};
        gateway_reject(udp->gateway, slot->connection_id, cause, now_ms);
    }
}

// A slot is half open until its handshake is complete, and again once it is disconnecting. ENet
// would let a peer keep it so for half a minute, or for ever, and would raise no event.
void udp_check_slots(struct udp *udp, int64_t now_ms)
{
    bool was_full = udp->is_full;
    int64_t timeout_ms = was_full ? UDP_FULL_HALF_OPEN_MS : UDP_HALF_OPEN_MS;
    udp->is_full = true;
    for (size_t i = 0; i < udp->host->peerCount; i++) {
        struct udp_slot *slot = &udp->slots[i];
        ENetPeer *enet = slot->enet;
        bool is_free = enet->state == ENET_PEER_STATE_DISCONNECTED;
        udp->is_full = udp->is_full && !is_free;
        resend_promptly(enet);
        if (is_free || slot->is_connected || slot->checked_id != enet->connectID) {
            slot->checked_id = enet->connectID;
            slot->half_open_ms = now_ms;
        }
        if (slot->is_connected) {
            check_connected(udp, slot, was_full, now_ms);
        } else if (now_ms - slot->half_open_ms > timeout_ms) {
            enet_peer_disconnect_now(enet, 0);
        }
    }
}
