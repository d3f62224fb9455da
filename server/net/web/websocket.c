#include "net/web/websocket.h"

#include "net/web/headers.h"
#include "net/web/listener.h"

#include <libwebsockets.h>
#include <string.h>

enum {
    // How long a rejected client has to read the cause.
    CLOSE_TIMEOUT_S = 2,
    ALLOCATOR_OVERHEAD_BYTES = 16,
};

struct websocket_packet {
    struct websocket_packet *next;
    size_t size;
    // LWS_PRE bytes for the frame's header, and then the batch.
    unsigned char data[];
};

// A small packet takes far more memory than its batch.
static size_t cost_of(const struct websocket_packet *packet)
{
    return sizeof *packet + LWS_PRE + packet->size + ALLOCATOR_OVERHEAD_BYTES;
}

static void queue_packet(void *context, struct bytes bytes)
{
    struct websocket *socket = context;
    struct websocket_packet *packet = memory_alloc(1, sizeof *packet + LWS_PRE + bytes.size);
    packet->size = bytes.size;
    memcpy(packet->data + LWS_PRE, bytes.data, bytes.size);
    if (socket->first) {
        socket->last->next = packet;
    } else {
        socket->first = packet;
    }
    socket->last = packet;
    socket->queued_bytes += cost_of(packet);
    lws_callback_on_writable(socket->connection);
}

static void drop_first_packet(struct websocket *socket)
{
    struct websocket_packet *packet = socket->first;
    socket->first = packet->next;
    socket->queued_bytes -= cost_of(packet);
    free(packet);
}

static void close_when_sent(void *context)
{
    struct websocket *socket = context;
    socket->gateway = NULL;
    lws_set_timeout(socket->connection, PENDING_TIMEOUT_USER_OK, CLOSE_TIMEOUT_S);
    lws_callback_on_writable(socket->connection);
}

static size_t measure_backlog(void *context)
{
    return ((const struct websocket *)context)->queued_bytes;
}

static void abort_now(void *context)
{
    struct websocket *socket = context;
    socket->gateway = NULL;
    socket->is_aborted = true;
    websocket_finish(socket);
    http_listener_abort(socket->connection);
}

// Every WebSocket client answers a ping frame by itself, even in a tab whose timers are slowed.
static void probe(void *context)
{
    struct websocket *socket = context;
    socket->owes_ping = true;
    lws_callback_on_writable(socket->connection);
}

void websocket_open(struct websocket *socket, struct lws *connection, struct gateway *gateway,
                    bool trusted, int64_t now_ms)
{
    uint32_t address = headers_peer_address(connection);
    struct transport transport = {
        .send = queue_packet,
        .close = close_when_sent,
        .context = socket,
        .trusted = trusted,
        .address = address,
        .behind_local_proxy = address_is_loopback(address),
        .backlog_bytes = measure_backlog,
        .abort = abort_now,
        .probe = probe,
    };
    socket->connection = connection;
    socket->gateway = gateway;
    socket->connection_id = gateway_connect(gateway, transport, now_ms);
}

static bool close_now(struct websocket *socket, enum lws_close_status status, const char *cause)
{
    socket->closed_on_purpose = true;
    lws_close_reason(socket->connection, status, (unsigned char *)cause, strlen(cause));
    return false;
}

bool websocket_receive(struct websocket *socket, struct bytes piece, int64_t now_ms)
{
    struct gateway *gateway = socket->gateway;
    if (!gateway) {
        return true;
    }
    gateway_note_activity(gateway, socket->connection_id);
    if (!lws_frame_is_binary(socket->connection)) {
        return close_now(socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "a batch must be binary");
    }
    size_t size = socket->incoming.count + piece.size;
    if (size + lws_remaining_packet_payload(socket->connection) > GATEWAY_PACKET_LIMIT_BYTES) {
        return close_now(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, GATEWAY_OVERSIZE_CAUSE);
    }
    ARRAY_APPEND(socket->incoming, piece.data, piece.size);
    if (lws_is_final_fragment(socket->connection)) {
        socket->incoming.count = 0;
        gateway_receive(gateway, socket->connection_id,
                        (struct bytes){socket->incoming.items, size}, now_ms);
        gateway_send_replies(gateway);
    }
    return true;
}

// On libuv, libwebsockets 4.1 sends no close frame for a close that is asked for while writing.
static bool write_close_frame(const struct websocket *socket)
{
    // A final frame of the kind "close", with two bytes: status 1008, a breach of policy.
    static const unsigned char frame[] = {0x88, 2, 0x03, 0xF0};
    unsigned char buffer[LWS_PRE + sizeof frame];
    memcpy(buffer + LWS_PRE, frame, sizeof frame);
    lws_write(socket->connection, buffer + LWS_PRE, sizeof frame, LWS_WRITE_HTTP);
    return false;
}

// The ping holds one byte, since libwebsockets 4.1 does not report an empty pong.
static bool write_ping(struct websocket *socket)
{
    unsigned char buffer[LWS_PRE + 1] = {0};
    socket->owes_ping = false;
    lws_callback_on_writable(socket->connection);
    return lws_write(socket->connection, buffer + LWS_PRE, 1, LWS_WRITE_PING) >= 0;
}

bool websocket_write(struct websocket *socket)
{
    if (socket->is_aborted) {
        return false;
    }
    if (socket->owes_ping) {
        return write_ping(socket);
    }
    struct websocket_packet *packet = socket->first;
    if (!packet) {
        return socket->gateway || write_close_frame(socket);
    }
    if (lws_write(socket->connection, packet->data + LWS_PRE, packet->size, LWS_WRITE_BINARY) < 0) {
        return false;
    }
    drop_first_packet(socket);
    if (socket->first || !socket->gateway) {
        lws_callback_on_writable(socket->connection);
    }
    return true;
}

void websocket_receive_pong(const struct websocket *socket)
{
    if (socket->gateway) {
        gateway_note_activity(socket->gateway, socket->connection_id);
    }
}

bool websocket_has_login(const struct websocket *socket)
{
    return socket->gateway && gateway_has_login(socket->gateway, socket->connection_id);
}

void websocket_receive_close(struct websocket *socket, struct bytes payload)
{
    socket->closed_on_purpose = true;
    socket->follows_handoff =
        payload.size >= 2 && (payload.data[0] << 8 | payload.data[1]) == PROTO_CLOSE_MOVING;
}

void websocket_leave(struct websocket *socket, int64_t now_ms)
{
    if (socket->gateway && socket->follows_handoff) {
        gateway_hand_off(socket->gateway, socket->connection_id, now_ms);
    } else if (socket->gateway && socket->closed_on_purpose) {
        gateway_disconnect(socket->gateway, socket->connection_id, now_ms);
    } else if (socket->gateway) {
        gateway_drop(socket->gateway, socket->connection_id, now_ms);
    }
    socket->gateway = NULL;
}

void websocket_finish(struct websocket *socket)
{
    while (socket->first) {
        drop_first_packet(socket);
    }
    ARRAY_FREE(socket->incoming);
}
