// The WebSocket transport: a socket is a connection of a gateway, and a binary message is a batch.
#pragma once

#include "net/sessions/gateway.h"

struct lws;
struct websocket_packet;

// This is all zeros for an HTTP connection that has not been upgraded.
struct websocket {
    struct lws *connection;
    // NULL once the gateway has ended the connection. The queue is then sent, and the socket
    // closed.
    struct gateway *gateway;
    uint32_t connection_id;
    // The message that is arriving.
    ARRAY(uint8_t) incoming;
    struct websocket_packet *first;
    struct websocket_packet *last;
    size_t queued_bytes;
    bool owes_ping;
    // The gateway has dropped the socket with no close frame, so that its client resumes.
    bool is_aborted;
    // One side has chosen to close the socket, so its session gets no grace period.
    bool closed_on_purpose;
    bool follows_handoff;
};

// `socket` must stay in place until websocket_finish.
void websocket_open(struct websocket *socket, struct lws *connection, struct gateway *gateway,
                    bool trusted, int64_t now_ms);

// These take a piece of a message and write a packet. They return false to close the connection.
bool websocket_receive(struct websocket *socket, struct bytes piece, int64_t now_ms);
bool websocket_write(struct websocket *socket);

// See gateway_has_login.
bool websocket_has_login(const struct websocket *socket);

void websocket_receive_pong(const struct websocket *socket);
// Takes the payload of the client's close frame.
void websocket_receive_close(struct websocket *socket, struct bytes payload);

// Tells the gateway that the client has gone, unless the gateway ended the connection itself.
void websocket_leave(struct websocket *socket, int64_t now_ms);
void websocket_finish(struct websocket *socket);
