// The ENet transport, over loopback, against stock ENet clients.
#include "net/enet/udp.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#include <enet/enet.h>
#include <stdio.h>

enum {
    ROUND_LIMIT = 5000,
    CROWD = 400,
};

struct fixture {
    struct world *world;
    struct nav *nav;
    struct gateway *gateway;
    struct udp *udp;
    ENetAddress address;
    ENetHost *clients;
    int connected;
    int disconnected;
    int packets;
    size_t largest_packet;
    int departures;
};

static void observe(void *context, const struct sim_event *event)
{
    ((struct fixture *)context)->departures += event->message->type == MESSAGE_CHARACTER_GONE;
}

static int set_up(void **state)
{
    struct fixture *fixture = memory_alloc(1, sizeof *fixture);
    struct error error;
    fixture->world = world_of(FIELD);
    fixture->nav = nav_create(fixture->world, NULL);
    fixture->gateway =
        gateway_create(fixture->world, fixture->nav,
                       (struct gateway_options){observe, .context = fixture}, &error);
    fixture->udp = udp_create(fixture->gateway, "127.0.0.1", 0, &error);
    assert_non_null(fixture->udp);
    enet_address_set_host_ip(&fixture->address, "127.0.0.1");
    fixture->clients = enet_host_create(&fixture->address, CROWD, 1, 0, 0);
    fixture->address.port = udp_port(fixture->udp);
    *state = fixture;
    return fixture->clients == NULL;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    enet_host_destroy(fixture->clients);
    udp_destroy(fixture->udp);
    gateway_destroy(fixture->gateway);
    nav_destroy(fixture->nav);
    world_destroy(fixture->world);
    free(fixture);
    return 0;
}

static void run_until(struct fixture *fixture, const int *count, int wanted)
{
    for (int round = 0; *count < wanted; round++) {
        assert_true(round < ROUND_LIMIT);
        udp_service(fixture->udp, 0);
        ENetEvent event;
        for (int wait_ms = 2; enet_host_service(fixture->clients, &event, wait_ms) > 0;
             wait_ms = 0) {
            fixture->connected += event.type == ENET_EVENT_TYPE_CONNECT;
            fixture->disconnected += event.type == ENET_EVENT_TYPE_DISCONNECT;
            if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                fixture->packets++;
                if (event.packet->dataLength > fixture->largest_packet) {
                    fixture->largest_packet = event.packet->dataLength;
                }
                enet_packet_destroy(event.packet);
            }
        }
    }
}

static void send_batch(ENetPeer *peer, struct batch *batch)
{
    struct bytes bytes = batch_bytes(batch);
    enet_peer_send(peer, 0, enet_packet_create(bytes.data, bytes.size, ENET_PACKET_FLAG_RELIABLE));
    batch_finish(batch);
}

static void say_hello(ENetPeer *peer, int joins)
{
    struct batch batch = {0};
    batch_add(&batch,
              &(struct message){MESSAGE_HELLO, .hello = {PROTO_VERSION, .role = ROLE_HOST}});
    for (int i = 0; i < joins; i++) {
        batch_add(&batch, &(struct message){.type = MESSAGE_JOIN});
    }
    send_batch(peer, &batch);
}

static ENetPeer *open_connection(struct fixture *fixture)
{
    ENetPeer *peer = enet_host_connect(fixture->clients, &fixture->address, 1, 0);
    run_until(fixture, &fixture->connected, fixture->connected + 1);
    return peer;
}

static void more_peers_than_one_service_reads_are_all_welcomed(void **state)
{
    struct fixture *fixture = *state;
    for (int i = 0; i < CROWD; i++) {
        enet_host_connect(fixture->clients, &fixture->address, 1, 0);
    }
    run_until(fixture, &fixture->connected, CROWD);
    for (int i = 0; i < CROWD; i++) {
        say_hello(&fixture->clients->peers[i], 0);
    }
    run_until(fixture, &fixture->packets, CROWD);
    assert_int_equal(fixture->disconnected, 0);
}

static void new_client_on_a_dead_ones_port_gets_none_of_its_packets(void **state)
{
    struct fixture *fixture = *state;
    ENetPeer *dead = open_connection(fixture);
    say_hello(dead, 0);
    enet_host_flush(fixture->clients);
    while (gateway_metrics(fixture->gateway)->batches_sent == 0) {
        udp_service(fixture->udp, 0);
    }
    // The peer is reset as if in a new process. The server goes on resending its `welcome`.
    enet_peer_reset(dead);
    dead->incomingSessionID = UINT8_MAX;
    dead->outgoingSessionID = UINT8_MAX;
    assert_ptr_equal(open_connection(fixture), dead);
    for (enet_uint32 began_ms = enet_time_get(); enet_time_get() - began_ms < 1500;) {
        udp_service(fixture->udp, 0);
        ENetEvent event;
        assert_int_equal(enet_host_service(fixture->clients, &event, 2), 0);
    }
    assert_int_equal(fixture->packets, 0);
}

static void oversize_datagram_stops_nothing(void **state)
{
    struct fixture *fixture = *state;
    ENetPeer *peer = open_connection(fixture);
    static char junk[2 * ENET_PROTOCOL_MAXIMUM_MTU];
    ENetBuffer buffer = {.data = junk, .dataLength = sizeof junk};
    assert_int_equal(enet_socket_send(fixture->clients->socket, &fixture->address, &buffer, 1),
                     sizeof junk);
    say_hello(peer, 0);
    run_until(fixture, &fixture->packets, 1);
    assert_int_equal(fixture->disconnected, 0);
}

static void updates_are_split_into_packets_within_the_limit(void **state)
{
    struct fixture *fixture = *state;
    ENetPeer *peer = open_connection(fixture);
    say_hello(peer, 0);
    run_until(fixture, &fixture->packets, 1);
    // Each of these is sent back as an object with all of its data, and no tick comes in between.
    static const uint8_t data[PROTO_DATA_LIMIT];
    struct message_put put = {.name = "crate",
                              .form = {SHAPE_SPEC_BOX, .size_mm = {500, 500, 500}},
                              .has_at = true,
                              .has_data = true,
                              .data = {data, sizeof data}};
    struct batch batch = {0};
    batch_add(&batch, &(struct message){MESSAGE_PUT, .put = put});
    for (int i = 0; i < 200; i++) {
        batch_add(&batch, &(struct message){MESSAGE_PUT, .put = {"crate", .has_yaw = true}});
    }
    send_batch(peer, &batch);
    run_until(fixture, &fixture->packets, 1 + 4);
    assert_in_range(fixture->largest_packet, PROTO_SERVER_PACKET_BYTES - 2 * sizeof data,
                    PROTO_SERVER_PACKET_BYTES);
}

static void refused_peer_is_told_why_before_it_is_disconnected(void **state)
{
    struct fixture *fixture = *state;
    struct batch batch = {0};
    batch_add(&batch, &(struct message){.type = MESSAGE_JOIN});
    send_batch(open_connection(fixture), &batch);
    run_until(fixture, &fixture->disconnected, 1);
    assert_int_equal(fixture->packets, 1);
}

static void peer_that_does_not_read_is_dropped(void **state)
{
    struct fixture *fixture = *state;
    say_hello(open_connection(fixture), 1);
    run_until(fixture, &fixture->packets, 1);
    // Its answers pile up, since the client is not serviced again.
    struct batch batch = {0};
    char name[PROTO_NAME_LIMIT + 1];
    snprintf(name, sizeof name, "%0*d", PROTO_NAME_LIMIT, 0);
    while (batch_size(&batch) < PROTO_CLIENT_BATCH_LIMIT / 2) {
        batch_add(&batch, &(struct message){MESSAGE_REMOVE, .remove = {name}});
    }
    for (size_t sent = 0; sent < GATEWAY_BACKLOG_BYTES; sent += batch_size(&batch)) {
        gateway_receive(fixture->gateway, 0, batch_bytes(&batch), 0);
        gateway_send_replies(fixture->gateway);
    }
    batch_finish(&batch);
    gateway_tick(fixture->gateway, GATEWAY_BACKLOG_MS);
    assert_int_equal(gateway_metrics(fixture->gateway)->disconnects, 0);
    gateway_tick(fixture->gateway, GATEWAY_BACKLOG_MS + GATEWAY_TICK_MS);
    assert_int_equal(fixture->departures, 0);
    gateway_tick(fixture->gateway, GATEWAY_BACKLOG_MS + GATEWAY_TICK_MS + POLICY_GRACE_MS);
    assert_int_equal(fixture->departures, 1);
}

#define UDP_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        UDP_TEST(more_peers_than_one_service_reads_are_all_welcomed),
        UDP_TEST(new_client_on_a_dead_ones_port_gets_none_of_its_packets),
        UDP_TEST(oversize_datagram_stops_nothing),
        UDP_TEST(updates_are_split_into_packets_within_the_limit),
        UDP_TEST(refused_peer_is_told_why_before_it_is_disconnected),
        UDP_TEST(peer_that_does_not_read_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
