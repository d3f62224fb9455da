// One ENet connection that carries whole packets, reliably and in order.
#pragma once

#include "proto/cipher.h"

#include <enet/enet.h>
// ENet includes windows.h on Windows, which defines these two words as nothing.
#undef near
#undef far

// All zeros is a closed connection.
struct client_connection {
    ENetHost *host;
    ENetPeer *peer;
    int32_t timeout_ms;
    // True once ENet's handshake is over, and the cipher's too if the connection encrypts.
    bool connected;
    bool encrypts;
    // True if the token travels unencrypted, so that the connection may lead only to this machine.
    bool loopback_only;
    // True if small packets are sent twice, since a late command spoils a prediction.
    bool sends_twice;
    uint8_t server_key[CIPHER_KEY_BYTES];
    struct cipher *cipher;
    byte_array incoming;
    byte_array outgoing;
    // The packet that was last handed out.
    ENetPacket *lent;
    uint64_t bytes_received;
};

enum connection_event {
    CONNECTION_NOTHING,
    CONNECTION_PACKET,
    // The server closed the connection, or stayed silent for too long.
    CONNECTION_LOST,
    // The server dropped the client for reading too slowly.
    CONNECTION_TOO_SLOW,
    // The encryption failed.
    CONNECTION_BROKEN,
};

// Splits "HOST:PORT" or "HOST". The caller frees `host`.
bool client_connection_parse_address(const char *text, char **host, uint16_t *port,
                                     struct error *error);
// Blocks unless `host` is an IPv4 address.
bool client_connection_resolve(const char *host, uint32_t *ip, struct error *error);

// Decides, before the connection opens, how it will protect the token. It encrypts if it is given a
// `server_key` in hexadecimal, or finds one in the token. Both may be NULL.
bool client_connection_protect(struct client_connection *connection, const char *token,
                               const char *server_key, bool allows_cleartext, struct error *error);
// Fails if the token would travel to that address in the clear, and must not.
bool client_connection_check_destination(const struct client_connection *connection, uint32_t ip,
                                         struct error *error);

// Starts to connect.
bool client_connection_open(struct client_connection *connection, ENetAddress address,
                            int32_t timeout_ms, struct error *error);
// Connects again from a new socket. It sends no disconnect, which would end the session.
bool client_connection_reopen(struct client_connection *connection, ENetAddress address,
                              struct error *error);
// Both end the connection and keep the socket. Only the first sends a disconnect, with `data`.
void client_connection_disconnect(struct client_connection *connection, uint32_t data);
void client_connection_reset(struct client_connection *connection);
void client_connection_close(struct client_connection *connection);

// Reads a batch of datagrams from the socket, and resends what is due. Returns true if more may be
// waiting. Take every event before calling it again, because a disconnect discards unread packets.
bool client_connection_service(struct client_connection *connection);

// Takes the next event. The packet is valid until the next call. `error` is set for
// CONNECTION_BROKEN.
enum connection_event client_connection_next_event(struct client_connection *connection,
                                                   struct bytes *packet, struct error *error);

// Queues a packet. `connected` must be true.
bool client_connection_send(struct client_connection *connection, struct bytes packet);
void client_connection_flush(struct client_connection *connection);

void client_connection_wait(struct client_connection *connection, int32_t timeout_ms);
