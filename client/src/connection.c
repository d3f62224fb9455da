#include "client/src/connection.h"

#include "proto/address.h"
#include "proto/token_key.h"
#include "shared/enet/resend.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

enum {
    HOST_NAME_SIZE = 256,
    PORT_LIMIT = 65535,
    // One call of enet_host_service reads at most this many datagrams.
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

bool client_connection_parse_address(const char *text, char **host, uint16_t *port,
                                     struct error *error)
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

bool client_connection_resolve(const char *host, uint32_t *ip, struct error *error)
{
    // The system counts calls to initialize and deinitialize, so each user makes its own pair.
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

// Starts to connect from a new ENet host. On failure the old host stays.
static bool connect_to(struct client_connection *connection, ENetAddress address,
                       struct error *error)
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
    enet_peer_timeout(peer, 0, (enet_uint32)connection->timeout_ms,
                      (enet_uint32)connection->timeout_ms);
    if (connection->host) {
        enet_host_destroy(connection->host);
    }
    connection->host = host;
    connection->peer = peer;
    return true;
}

bool client_connection_protect(struct client_connection *connection, const char *token,
                               const char *server_key, bool allows_cleartext, struct error *error)
{
    if (server_key) {
        connection->encrypts = true;
        return cipher_parse_key(server_key, connection->server_key, error);
    }
    if (!token || !*token) {
        return true;
    }
    enum token_key_result result = token_key_read(token, connection->server_key);
    connection->encrypts = result == TOKEN_KEY_FOUND;
    connection->loopback_only = !connection->encrypts && !allows_cleartext;
    return result != TOKEN_KEY_MALFORMED ||
           error_set(error,
                     "the token's \"%s\" must be the server's public key: %d hexadecimal digits",
                     TOKEN_KEY_CLAIM, 2 * CIPHER_KEY_BYTES);
}

bool client_connection_check_destination(const struct client_connection *connection, uint32_t ip,
                                         struct error *error)
{
    return !connection->loopback_only || address_is_loopback(ENET_NET_TO_HOST_32(ip)) ||
           error_set(error,
                     "the token would travel unencrypted; put the server's public key in its "
                     "\"%s\" claim, give that key to the client, or allow cleartext at both ends",
                     TOKEN_KEY_CLAIM);
}

bool client_connection_open(struct client_connection *connection, ENetAddress address,
                            int32_t timeout_ms, struct error *error)
{
    connection->timeout_ms = timeout_ms;
    if (enet_initialize() != 0) {
        return error_set(error, "cannot start networking");
    }
    if (!connect_to(connection, address, error)) {
        enet_deinitialize();
        return false;
    }
    return true;
}

static void release_lent_packet(struct client_connection *connection)
{
    if (connection->lent) {
        enet_packet_destroy(connection->lent);
        connection->lent = NULL;
    }
}

void client_connection_reset(struct client_connection *connection)
{
    enet_peer_reset(connection->peer);
    cipher_destroy(connection->cipher);
    connection->cipher = NULL;
    connection->connected = false;
}

void client_connection_disconnect(struct client_connection *connection, uint32_t data)
{
    enet_peer_disconnect_now(connection->peer, data);
    client_connection_reset(connection);
}

bool client_connection_reopen(struct client_connection *connection, ENetAddress address,
                              struct error *error)
{
    client_connection_reset(connection);
    if (!connect_to(connection, address, error)) {
        return false;
    }
    client_connection_flush(connection);
    return true;
}

void client_connection_close(struct client_connection *connection)
{
    if (connection->host) {
        release_lent_packet(connection);
        enet_peer_disconnect_now(connection->peer, 0);
        enet_host_destroy(connection->host);
        enet_deinitialize();
        cipher_destroy(connection->cipher);
        ARRAY_FREE(connection->incoming);
        ARRAY_FREE(connection->outgoing);
        *connection = (struct client_connection){.bytes_received = connection->bytes_received};
    }
}

bool client_connection_service(struct client_connection *connection)
{
    ENetHost *host = connection->host;
    resend_promptly(connection->peer);
    if (connection->sends_twice) {
        resend_once_unasked(connection->peer);
    }
    host->totalReceivedData = 0;
    host->totalReceivedPackets = 0;
    // An oversize datagram makes this fail, and so may a passing fault of the network. Neither is
    // fatal: a real loss shows as a timeout.
    enet_host_service(host, NULL, 0);
    connection->bytes_received += host->totalReceivedData;
    return host->totalReceivedPackets >= DATAGRAMS_PER_SERVICE;
}

static bool send_raw(struct client_connection *connection, struct bytes packet)
{
    resend_allow_for_frames(connection->peer);
    ENetPacket *copy = enet_packet_create(packet.data, packet.size, ENET_PACKET_FLAG_RELIABLE);
    if (copy && enet_peer_send(connection->peer, 0, copy) != 0) {
        enet_packet_destroy(copy);
        return false;
    }
    return copy != NULL;
}

static void start_handshake(struct client_connection *connection)
{
    connection->connected = !connection->encrypts;
    if (connection->encrypts) {
        connection->cipher = cipher_offer(&connection->outgoing);
        send_raw(connection, bytes_of(&connection->outgoing));
        client_connection_flush(connection);
    }
}

// No unencrypted packet is believed, or anyone on the route could turn encryption off.
static enum connection_event decrypt(struct client_connection *connection, struct bytes *packet,
                                     struct error *error)
{
    if (connection->connected) {
        bool ok = cipher_decrypt(connection->cipher, *packet, &connection->incoming, error);
        *packet = bytes_of(&connection->incoming);
        return ok ? CONNECTION_PACKET : CONNECTION_BROKEN;
    }
    if (!connection->cipher || !cipher_is_handshake(*packet)) {
        error_set(error, "the server declined to encrypt; was it started with --key?");
        return CONNECTION_BROKEN;
    }
    connection->connected =
        cipher_accept(connection->cipher, connection->server_key, *packet, error);
    return connection->connected ? CONNECTION_NOTHING : CONNECTION_BROKEN;
}

enum connection_event client_connection_next_event(struct client_connection *connection,
                                                   struct bytes *packet, struct error *error)
{
    enum connection_event result = CONNECTION_NOTHING;
    ENetEvent event;
    release_lent_packet(connection);
    while (result == CONNECTION_NOTHING && enet_host_check_events(connection->host, &event) > 0) {
        release_lent_packet(connection);
        if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            result = event.data == PROTO_DISCONNECT_BEHIND ? CONNECTION_TOO_SLOW : CONNECTION_LOST;
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            connection->lent = event.packet;
            *packet = (struct bytes){event.packet->data, event.packet->dataLength};
            result = connection->encrypts ? decrypt(connection, packet, error) : CONNECTION_PACKET;
        } else {
            start_handshake(connection);
        }
    }
    return result;
}

bool client_connection_send(struct client_connection *connection, struct bytes packet)
{
    assert(connection->connected);
    if (connection->encrypts) {
        cipher_encrypt(connection->cipher, packet, &connection->outgoing);
        packet = bytes_of(&connection->outgoing);
    }
    return send_raw(connection, packet);
}

void client_connection_flush(struct client_connection *connection)
{
    enet_host_flush(connection->host);
}

void client_connection_wait(struct client_connection *connection, int32_t timeout_ms)
{
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
    enet_socket_wait(connection->host->socket, &condition, (enet_uint32)max_i64(timeout_ms, 0));
}
