#include "tests/client/mock_server.h"

#include <stdio.h>

enum {
    TIMEOUT_US = 30 * 1000 * 1000
};

struct mock_server *mock_server_create(struct mock_server *other)
{
    struct mock_server *server = memory_alloc(1, sizeof *server);
    ENetAddress address = {0};
    enet_address_set_host_ip(&address, "127.0.0.1");
    server->host = enet_host_create(&address, 16, PROTO_CHANNEL_COUNT, 0, 0);
    snprintf(server->address, sizeof server->address, "127.0.0.1:%u", server->host->address.port);
    server->disconnect_data = -1;
    server->next = server;
    if (other) {
        server->client = other->client;
        server->next = other->next;
        other->next = server;
    }
    return server;
}

void mock_server_destroy(struct mock_server *server)
{
    enet_host_destroy(server->host);
    free(server->received);
    free(server->hello);
    free(server);
}

static void receive(struct mock_server *server, const ENetPacket *packet)
{
    struct batch_reader *reader = batch_reader_create();
    struct error error;
    struct message message;
    assert_true(
        batch_reader_open(reader, (struct bytes){packet->data, packet->dataLength}, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        if (message.type == MESSAGE_HELLO) {
            free(server->hello);
            server->hello = message_copy(&message);
        }
        if (message.type != MESSAGE_PING) {
            free(server->received);
            server->received = message_copy(&message);
        }
    }
    batch_reader_destroy(reader);
}

static void serve(struct mock_server *server)
{
    ENetEvent event;
    while (!server->hung && enet_host_service(server->host, &event, 1) > 0) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            server->peer = event.peer;
            receive(server, event.packet);
            enet_packet_destroy(event.packet);
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            server->disconnect_data = event.data;
        }
    }
}

void pump(struct mock_server *server, int64_t since_us)
{
    assert_true(monotonic_us() - since_us < TIMEOUT_US);
    wend_client_poll(server->client);
    serve(server);
    for (struct mock_server *other = server->next; other != server; other = other->next) {
        serve(other);
    }
}

const struct message *await_request(struct mock_server *server, uint32_t request)
{
    for (int64_t since_us = monotonic_us();
         !server->received || server->received->request != request;) {
        pump(server, since_us);
    }
    return server->received;
}

const struct wend_event *await_event(struct mock_server *server, enum wend_event_type type)
{
    for (int64_t since_us = monotonic_us();; pump(server, since_us)) {
        for (const struct wend_event *event; (event = wend_client_next_event(server->client));) {
            assert_int_equal(event->size, sizeof *event);
            assert_true(!event->path || event->path->size == sizeof *event->path);
            assert_true(!event->object || event->object->size == sizeof *event->object);
            if (event->type == type) {
                return event;
            }
        }
    }
}

void send_batch(struct mock_server *server, const struct message *messages, size_t count)
{
    struct batch batch = {0};
    for (size_t i = 0; i < count; i++) {
        batch_add(&batch, &messages[i]);
    }
    struct bytes bytes = batch_bytes(&batch);
    enet_peer_send(server->peer, 0,
                   enet_packet_create(bytes.data, bytes.size, ENET_PACKET_FLAG_RELIABLE));
    batch_finish(&batch);
}

void send_message(struct mock_server *server, struct message message)
{
    send_batch(server, &message, 1);
}
