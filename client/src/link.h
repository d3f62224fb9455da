// One ENet connection that carries whole packets, reliably and in order.
#pragma once

#include "proto/cipher.h"

#include <enet/enet.h>

// All zeros is a closed link.
struct link {
    ENetHost *host;
    ENetPeer *peer;
    int32_t timeout_ms;
    // Both handshakes are over: ENet's, and the cipher's if it encrypts.
    bool connected;
    bool encrypts;
    // The link carries a token unencrypted, so it may lead only to this machine.
    bool loopback_only;
    uint8_t server_key[CIPHER_KEY_BYTES];
    struct cipher *cipher;
    byte_array incoming;
    byte_array outgoing;
    // The packet that was last handed out.
    ENetPacket *lent;
    uint64_t bytes_received;
};

enum link_news {
    LINK_NOTHING,
    LINK_PACKET,
    // The server closed it, or stayed silent for too long.
    LINK_LOST,
    // The server dropped it for reading too slowly.
    LINK_BEHIND,
    // Its encryption failed.
    LINK_BROKEN,
};

// Splits "HOST:PORT" or "HOST". The caller frees `host`.
bool link_parse_address(const char *text, char **host, uint16_t *port, struct error *error);
// Blocks unless `host` is an IPv4 address.
bool link_look_up(const char *host, uint32_t *ip, struct error *error);

// Decides how a closed link is to protect the token. It encrypts if it is given a `server_key` in
// hexadecimal, or else finds one in the token. Both may be NULL.
bool link_protect(struct link *link, const char *token, const char *server_key,
                  bool allows_cleartext, struct error *error);
// Fails if the token would travel to that address in the clear, and must not.
bool link_check_destination(const struct link *link, uint32_t ip, struct error *error);

// Starts to connect.
bool link_open(struct link *link, ENetAddress address, int32_t timeout_ms, struct error *error);
// Connects again from a new socket. It says no farewell, which would end the session.
bool link_redial(struct link *link, ENetAddress address, struct error *error);
// Both end the connection and keep the socket. The first tells the server, with ENet's `data`.
void link_hang_up(struct link *link, uint32_t data);
void link_abandon(struct link *link);
void link_close(struct link *link);

// Reads a batch of datagrams from the socket, and resends what is due. Returns true if more may be
// waiting. Take all the news before calling it again: a disconnection discards what is unread.
bool link_service(struct link *link);

// The packet is valid until the next call. `error` is set for LINK_BROKEN.
enum link_news link_next(struct link *link, struct bytes *packet, struct error *error);

// It needs `connected`.
bool link_send(struct link *link, struct bytes packet);
void link_flush(struct link *link);

void link_wait(struct link *link, int32_t timeout_ms);
