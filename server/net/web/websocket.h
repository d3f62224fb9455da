// The WebSocket transport: a connection is a caller of a hub, and a binary message is a batch.
#pragma once

#include "net/sessions/gateway.h"

struct lws;
struct websocket_packet;

// All zeros is a connection that is no WebSocket.
struct websocket {
    struct lws *connection;
    // NULL once the hub has forgotten the peer. What is queued then goes out, and the line closes.
    struct gateway *gateway;
    uint32_t connection_id;
    // The message that is arriving.
    ARRAY(uint8_t) incoming;
    struct websocket_packet *first;
    struct websocket_packet *last;
    size_t queued_bytes;
    bool owes_ping;
    // The hub has dropped it without a farewell, so that its client resumes.
    bool is_aborted;
    // One side has chosen to close it, so no session waits for it.
    bool closed_on_purpose;
    // The client follows a `handoff`.
    bool follows_handoff;
};

// `socket` must stay in place until websocket_finish.
void websocket_open(struct websocket *socket, struct lws *connection, struct gateway *gateway,
                    bool trusted, int64_t now_ms);

// Takes a piece of a message. Both return false if the connection is to close now.
bool websocket_receive(struct websocket *socket, struct bytes piece, int64_t now_ms);
bool websocket_write(struct websocket *socket);

// See gateway_has_login.
bool websocket_has_login(const struct websocket *socket);

void websocket_receive_pong(const struct websocket *socket);
// Takes what the client's close frame holds.
void websocket_receive_close(struct websocket *socket, struct bytes payload);

// Tells the hub that the peer has gone, unless it knows.
void websocket_leave(struct websocket *socket, int64_t now_ms);
void websocket_finish(struct websocket *socket);
