// A mock server: a bare ENet host on loopback, whose messages the test writes. It is for testing
// the public library over real sockets.
#pragma once

#include "client/monotonic.h"
#include "proto/batch.h"
#include "tests/support/test.h"

#include <enet/enet.h>
#include <wend/client.h>

struct mock_server {
    ENetHost *host;
    ENetPeer *peer;
    char address[32];
    struct wend_client *client;
    // The last message from the client, pings apart, and its last `hello`.
    struct message *received;
    struct message *hello;
    // The data of its last disconnect, or -1.
    int64_t disconnect_data;
    // If true, the server reads nothing.
    bool hung;
    // The next in a ring of servers that are polled together.
    struct mock_server *next;
};

// Unless `other` is NULL, the new server joins its ring and shares its client.
struct mock_server *mock_server_create(struct mock_server *other);
void mock_server_destroy(struct mock_server *server);

// Polls the client and each server once. It fails the test if too long has passed since `since_us`.
void pump(struct mock_server *server, int64_t since_us);

const struct message *await_request(struct mock_server *server, uint32_t request);
const struct wend_event *await_event(struct mock_server *server, enum wend_event_type type);

// Sends the messages as one batch.
void send_batch(struct mock_server *server, const struct message *messages, size_t count);
void send_message(struct mock_server *server, struct message message);
