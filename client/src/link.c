#include "client/src/link.h"

#include <errno.h>
#include <string.h>

enum {
    HOST_NAME_SIZE = 256,
    PORT_LIMIT = 65535,
    // One service call reads at most this many.
    DATAGRAMS_PER_SERVICE = 256,
};

static bool parse_port(const char *text, enet_uint16 *port, struct error *error)
{
    long number = strtol(text, NULL, 10);
    if (text[strspn(text, "0123456789")] != '\0' || number < 1 || number > PORT_LIMIT) {
        return error_set(error, "the port must be a number from 1 to %d", PORT_LIMIT);
    }
    *port = (enet_uint16)number;
    return true;
}

static bool resolve(const char *text, ENetAddress *address, struct error *error)
{
    const char *colon = strchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : strlen(text);
    if (length == 0 || length >= HOST_NAME_SIZE || strchr(text, '/') ||
        (colon && strchr(colon + 1, ':'))) {
        return error_set(error, "expected HOST:PORT, with a name or an IPv4 address as the host");
    }
    address->port = PROTO_DEFAULT_PORT;
    if (colon && !parse_port(colon + 1, &address->port, error)) {
        return false;
    }
    char name[HOST_NAME_SIZE] = {0};
    memcpy(name, text, length);
    if (enet_address_set_host_ip(address, name) != 0 && enet_address_set_host(address, name) != 0) {
        return error_set(error, "cannot find the host");
    }
    return true;
}

static bool start(struct link *link, const char *text, int32_t timeout_ms, struct error *error)
{
    ENetAddress address = {0};
    if (!resolve(text, &address, error)) {
        return false;
    }
    link->host = enet_host_create(NULL, 1, PROTO_CHANNEL_COUNT, 0, 0);
    if (!link->host) {
        return error_set(error, "cannot open a socket: %s", strerror(errno));
    }
    link->host->maximumPacketSize = PROTO_SERVER_BATCH_LIMIT;
    link->host->maximumWaitingData = 2 * PROTO_SERVER_BATCH_LIMIT;
    link->peer = enet_host_connect(link->host, &address, PROTO_CHANNEL_COUNT, 0);
    if (!link->peer) {
        enet_host_destroy(link->host);
        link->host = NULL;
        return error_set(error, "out of memory");
    }
    enet_peer_timeout(link->peer, 0, (enet_uint32)timeout_ms, (enet_uint32)timeout_ms);
    return true;
}

bool link_open(struct link *link, const char *address, int32_t timeout_ms, struct error *error)
{
    // The system counts these calls, so each link makes its own pair.
    if (enet_initialize() != 0) {
        return error_set(error, "cannot start networking");
    }
    if (!start(link, address, timeout_ms, error)) {
        enet_deinitialize();
        return false;
    }
    return true;
}

static void take_back(struct link *link)
{
    if (link->lent) {
        enet_packet_destroy(link->lent);
        link->lent = NULL;
    }
}

void link_close(struct link *link)
{
    if (link->host) {
        take_back(link);
        enet_peer_disconnect_now(link->peer, 0);
        enet_host_destroy(link->host);
        enet_deinitialize();
        *link = (struct link){.bytes_received = link->bytes_received};
    }
}

bool link_service(struct link *link)
{
    ENetHost *host = link->host;
    host->totalReceivedData = 0;
    host->totalReceivedPackets = 0;
    // An oversize datagram makes this fail, and so may a passing fault of the network. Neither is
    // fatal: a real loss shows as a timeout.
    enet_host_service(host, NULL, 0);
    link->bytes_received += host->totalReceivedData;
    return host->totalReceivedPackets >= DATAGRAMS_PER_SERVICE;
}

enum link_news link_next(struct link *link, struct bytes *packet)
{
    take_back(link);
    ENetEvent event;
    while (enet_host_check_events(link->host, &event) > 0) {
        if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            return LINK_LOST;
        }
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            link->lent = event.packet;
            *packet = (struct bytes){event.packet->data, event.packet->dataLength};
            return LINK_PACKET;
        }
        link->connected = true;
    }
    return LINK_NOTHING;
}

bool link_send(struct link *link, struct bytes packet)
{
    ENetPacket *copy = enet_packet_create(packet.data, packet.size, ENET_PACKET_FLAG_RELIABLE);
    if (copy && enet_peer_send(link->peer, 0, copy) != 0) {
        enet_packet_destroy(copy);
        return false;
    }
    return copy != NULL;
}

void link_flush(struct link *link)
{
    enet_host_flush(link->host);
}

void link_wait(struct link *link, int32_t timeout_ms)
{
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
    enet_socket_wait(link->host->socket, &condition, (enet_uint32)max_i64(timeout_ms, 0));
}
