// The public library over real sockets, against bare ENet hosts that the test speaks for.
#pragma once

#include "client/monotonic.h"
#include "proto/batch.h"
#include "tests/support/test.h"

#include <enet/enet.h>
#include <wend/client.h>

struct line {
    ENetHost *host;
    ENetPeer *peer;
    char address[32];
    struct wend_client *client;
    // The last message from the client, pings apart, and its last `hello`.
    struct message *heard;
    struct message *hello;
    // The data of its last disconnect, or -1.
    int64_t farewell;
    // It reads nothing, like a server that has hung.
    bool deaf;
    // A ring of the lines that are served together.
    struct line *next;
};

// It joins the ring of `other` and has its client, unless that is NULL.
struct line *line_create(struct line *other);
void line_destroy(struct line *line);

// One poll of the client and a turn for each host. It fails the test long after `since_us`.
void pump(struct line *line, int64_t since_us);

const struct message *await_request(struct line *line, uint32_t request);
const struct wend_event *await_event(struct line *line, enum wend_event_type type);

// Sends the messages as one batch.
void say_all(struct line *line, const struct message *messages, size_t count);
void say(struct line *line, struct message message);
