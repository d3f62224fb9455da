#include "client/src/link.h"

#include "proto/address.h"
#include "proto/token_key.h"
#include "shared/enet/resend.h"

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

bool link_parse_address(const char *text, char **host, uint16_t *port, struct error *error)
{
    const char *colon = strchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : strlen(text);
    if (length == 0 || length >= HOST_NAME_SIZE || strchr(text, '/') ||
        (colon && strchr(colon + 1, ':'))) {
        return error_set(error, "expected HOST:PORT, with a name or an IPv4 address as the host");
    }
    *port = PROTO_DEFAULT_PORT;
    if (colon && !parse_port(colon + 1, port, error)) {
        return false;
    }
    *host = memory_copy_text(text);
    (*host)[length] = '\0';
    return true;
}

bool link_look_up(const char *host, uint32_t *ip, struct error *error)
{
    // The system counts these calls, so each user makes its own pair.
    if (enet_initialize() != 0) {
        return error_set(error, "cannot start networking");
    }
    ENetAddress address = {0};
    bool found =
        enet_address_set_host_ip(&address, host) == 0 || enet_address_set_host(&address, host) == 0;
    enet_deinitialize();
    *ip = address.host;
    return found || error_set(error, "cannot find the host");
}

// Replaces the link's host, unless it fails.
static bool dial(struct link *link, ENetAddress address, struct error *error)
{
    ENetHost *host = enet_host_create(NULL, 1, PROTO_CHANNEL_COUNT, 0, 0);
    if (!host) {
        return error_set(error, "cannot open a socket: %s", strerror(errno));
    }
    host->maximumPacketSize = PROTO_SERVER_BATCH_LIMIT + CIPHER_OVERHEAD_BYTES;
    host->maximumWaitingData = 2 * PROTO_SERVER_BATCH_LIMIT;
    ENetPeer *peer = enet_host_connect(host, &address, PROTO_CHANNEL_COUNT, 0);
    if (!peer) {
        enet_host_destroy(host);
        return error_set(error, "out of memory");
    }
    enet_peer_timeout(peer, 0, (enet_uint32)link->timeout_ms, (enet_uint32)link->timeout_ms);
    if (link->host) {
        enet_host_destroy(link->host);
    }
    link->host = host;
    link->peer = peer;
    return true;
}

bool link_protect(struct link *link, const char *token, const char *server_key,
                  bool allows_cleartext, struct error *error)
{
    if (server_key) {
        link->encrypts = true;
        return cipher_parse_key(server_key, link->server_key, error);
    }
    if (!token || !*token) {
        return true;
    }
    enum token_key_result result = token_key_read(token, link->server_key);
    link->encrypts = result == TOKEN_KEY_FOUND;
    link->loopback_only = !link->encrypts && !allows_cleartext;
    return result != TOKEN_KEY_MALFORMED ||
           error_set(error,
                     "the token's \"%s\" must be the server's public key: %d hexadecimal digits",
                     TOKEN_KEY_CLAIM, 2 * CIPHER_KEY_BYTES);
}

bool link_check_destination(const struct link *link, uint32_t ip, struct error *error)
{
    return !link->loopback_only || address_is_loopback(ENET_NET_TO_HOST_32(ip)) ||
           error_set(error,
                     "the token would travel unencrypted; put the server's public key in its "
                     "\"%s\" claim, give that key to the client, or allow cleartext at both ends",
                     TOKEN_KEY_CLAIM);
}

bool link_open(struct link *link, ENetAddress address, int32_t timeout_ms, struct error *error)
{
    link->timeout_ms = timeout_ms;
    if (enet_initialize() != 0) {
        return error_set(error, "cannot start networking");
    }
    if (!dial(link, address, error)) {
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

void link_abandon(struct link *link)
{
    enet_peer_reset(link->peer);
    cipher_destroy(link->cipher);
    link->cipher = NULL;
    link->connected = false;
}

void link_hang_up(struct link *link, uint32_t data)
{
    enet_peer_disconnect_now(link->peer, data);
    link_abandon(link);
}

bool link_redial(struct link *link, ENetAddress address, struct error *error)
{
    link_abandon(link);
    if (!dial(link, address, error)) {
        return false;
    }
    link_flush(link);
    return true;
}

void link_close(struct link *link)
{
    if (link->host) {
        take_back(link);
        enet_peer_disconnect_now(link->peer, 0);
        enet_host_destroy(link->host);
        enet_deinitialize();
        cipher_destroy(link->cipher);
        ARRAY_FREE(link->incoming);
        ARRAY_FREE(link->outgoing);
        *link = (struct link){.bytes_received = link->bytes_received};
    }
}

bool link_service(struct link *link)
{
    ENetHost *host = link->host;
    resend_promptly(link->peer);
    host->totalReceivedData = 0;
    host->totalReceivedPackets = 0;
    // An oversize datagram makes this fail, and so may a passing fault of the network. Neither is
    // fatal: a real loss shows as a timeout.
    enet_host_service(host, NULL, 0);
    link->bytes_received += host->totalReceivedData;
    return host->totalReceivedPackets >= DATAGRAMS_PER_SERVICE;
}

static bool send_as_is(struct link *link, struct bytes packet)
{
    resend_allow_for_frames(link->peer);
    ENetPacket *copy = enet_packet_create(packet.data, packet.size, ENET_PACKET_FLAG_RELIABLE);
    if (copy && enet_peer_send(link->peer, 0, copy) != 0) {
        enet_packet_destroy(copy);
        return false;
    }
    return copy != NULL;
}

static void begin(struct link *link)
{
    link->connected = !link->encrypts;
    if (link->encrypts) {
        link->cipher = cipher_offer(&link->outgoing);
        send_as_is(link, bytes_of(&link->outgoing));
        link_flush(link);
    }
}

// Nothing that comes in the clear is believed, or anyone on the way could turn encryption off.
static enum link_news decrypt(struct link *link, struct bytes *packet, struct error *error)
{
    if (link->connected) {
        bool ok = cipher_decrypt(link->cipher, *packet, &link->incoming, error);
        *packet = bytes_of(&link->incoming);
        return ok ? LINK_PACKET : LINK_BROKEN;
    }
    if (!link->cipher || !cipher_is_handshake(*packet)) {
        error_set(error, "the server declined to encrypt; was it started with --key?");
        return LINK_BROKEN;
    }
    link->connected = cipher_accept(link->cipher, link->server_key, *packet, error);
    return link->connected ? LINK_NOTHING : LINK_BROKEN;
}

enum link_news link_next(struct link *link, struct bytes *packet, struct error *error)
{
    enum link_news news = LINK_NOTHING;
    ENetEvent event;
    take_back(link);
    while (news == LINK_NOTHING && enet_host_check_events(link->host, &event) > 0) {
        take_back(link);
        if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            news = event.data == PROTO_DISCONNECT_BEHIND ? LINK_BEHIND : LINK_LOST;
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            link->lent = event.packet;
            *packet = (struct bytes){event.packet->data, event.packet->dataLength};
            news = link->encrypts ? decrypt(link, packet, error) : LINK_PACKET;
        } else {
            begin(link);
        }
    }
    return news;
}

bool link_send(struct link *link, struct bytes packet)
{
    if (link->encrypts) {
        cipher_encrypt(link->cipher, packet, &link->outgoing);
        packet = bytes_of(&link->outgoing);
    }
    return send_as_is(link, packet);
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
