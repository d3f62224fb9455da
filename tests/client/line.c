#include "tests/client/line.h"

#include <stdio.h>

enum {
    PATIENCE_US = 30 * 1000 * 1000
};

struct line *line_create(struct line *other)
{
    struct line *line = memory_alloc(1, sizeof *line);
    ENetAddress address = {0};
    enet_address_set_host_ip(&address, "127.0.0.1");
    line->host = enet_host_create(&address, 16, PROTO_CHANNEL_COUNT, 0, 0);
    snprintf(line->address, sizeof line->address, "127.0.0.1:%u", line->host->address.port);
    line->farewell = -1;
    line->next = line;
    if (other) {
        line->client = other->client;
        line->next = other->next;
        other->next = line;
    }
    return line;
}

void line_destroy(struct line *line)
{
    enet_host_destroy(line->host);
    free(line->heard);
    free(line->hello);
    free(line);
}

static void hear(struct line *line, const ENetPacket *packet)
{
    struct batch_reader *reader = batch_reader_create();
    struct error error;
    struct message message;
    assert_true(
        batch_reader_open(reader, (struct bytes){packet->data, packet->dataLength}, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        if (message.type == MESSAGE_HELLO) {
            free(line->hello);
            line->hello = message_copy(&message);
        }
        if (message.type != MESSAGE_PING) {
            free(line->heard);
            line->heard = message_copy(&message);
        }
    }
    batch_reader_destroy(reader);
}

static void serve(struct line *line)
{
    ENetEvent event;
    while (!line->deaf && enet_host_service(line->host, &event, 1) > 0) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            line->peer = event.peer;
            hear(line, event.packet);
            enet_packet_destroy(event.packet);
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            line->farewell = event.data;
        }
    }
}

void pump(struct line *line, int64_t since_us)
{
    assert_true(monotonic_us() - since_us < PATIENCE_US);
    wend_client_poll(line->client);
    serve(line);
    for (struct line *other = line->next; other != line; other = other->next) {
        serve(other);
    }
}

const struct message *await_request(struct line *line, uint32_t request)
{
    for (int64_t since_us = monotonic_us(); !line->heard || line->heard->request != request;) {
        pump(line, since_us);
    }
    return line->heard;
}

const struct wend_event *await_event(struct line *line, enum wend_event_type type)
{
    for (int64_t since_us = monotonic_us();; pump(line, since_us)) {
        for (const struct wend_event *event; (event = wend_client_next_event(line->client));) {
            assert_int_equal(event->size, sizeof *event);
            assert_true(!event->path || event->path->size == sizeof *event->path);
            assert_true(!event->object || event->object->size == sizeof *event->object);
            if (event->type == type) {
                return event;
            }
        }
    }
}

void say_all(struct line *line, const struct message *messages, size_t count)
{
    struct batch batch = {0};
    for (size_t i = 0; i < count; i++) {
        batch_add(&batch, &messages[i]);
    }
    struct bytes bytes = batch_bytes(&batch);
    enet_peer_send(line->peer, 0,
                   enet_packet_create(bytes.data, bytes.size, ENET_PACKET_FLAG_RELIABLE));
    batch_finish(&batch);
}

void say(struct line *line, struct message message)
{
    say_all(line, &message, 1);
}
