// The ENet transport, over loopback, against stock ENet clients.
#include "net/udp.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#include <enet/enet.h>
#include <stdio.h>

enum {
    ROUND_LIMIT = 5000,
    CROWD = 400,
};

struct bench {
    struct world *world;
    struct nav *nav;
    struct hub *hub;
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
    ((struct bench *)context)->departures += event->message->type == MESSAGE_CHARACTER_GONE;
}

static int set_up(void **state)
{
    struct bench *bench = memory_alloc(1, sizeof *bench);
    struct error error;
    bench->world = world_of(FIELD);
    bench->nav = nav_create(bench->world, NULL);
    bench->hub = hub_create(bench->world, bench->nav,
                            (struct hub_options){observe, .context = bench}, &error);
    bench->udp = udp_create(bench->hub, "127.0.0.1", 0, &error);
    assert_non_null(bench->udp);
    enet_address_set_host_ip(&bench->address, "127.0.0.1");
    bench->clients = enet_host_create(&bench->address, CROWD, 1, 0, 0);
    bench->address.port = udp_port(bench->udp);
    *state = bench;
    return bench->clients == NULL;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    enet_host_destroy(bench->clients);
    udp_destroy(bench->udp);
    hub_destroy(bench->hub);
    nav_destroy(bench->nav);
    world_destroy(bench->world);
    free(bench);
    return 0;
}

static void run_until(struct bench *bench, const int *count, int wanted)
{
    for (int round = 0; *count < wanted; round++) {
        assert_true(round < ROUND_LIMIT);
        udp_service(bench->udp, 0);
        ENetEvent event;
        for (int wait_ms = 2; enet_host_service(bench->clients, &event, wait_ms) > 0; wait_ms = 0) {
            bench->connected += event.type == ENET_EVENT_TYPE_CONNECT;
            bench->disconnected += event.type == ENET_EVENT_TYPE_DISCONNECT;
            if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                bench->packets++;
                if (event.packet->dataLength > bench->largest_packet) {
                    bench->largest_packet = event.packet->dataLength;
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

static ENetPeer *dial(struct bench *bench)
{
    ENetPeer *peer = enet_host_connect(bench->clients, &bench->address, 1, 0);
    run_until(bench, &bench->connected, bench->connected + 1);
    return peer;
}

static void more_peers_than_one_service_reads_are_all_greeted(void **state)
{
    struct bench *bench = *state;
    for (int i = 0; i < CROWD; i++) {
        enet_host_connect(bench->clients, &bench->address, 1, 0);
    }
    run_until(bench, &bench->connected, CROWD);
    for (int i = 0; i < CROWD; i++) {
        say_hello(&bench->clients->peers[i], 0);
    }
    run_until(bench, &bench->packets, CROWD);
    assert_int_equal(bench->disconnected, 0);
}

static void new_client_on_a_dead_ones_port_gets_none_of_its_packets(void **state)
{
    struct bench *bench = *state;
    ENetPeer *dead = dial(bench);
    say_hello(dead, 0);
    enet_host_flush(bench->clients);
    while (hub_metrics(bench->hub)->batches_sent == 0) {
        udp_service(bench->udp, 0);
    }
    // As a new process would have it. The server goes on resending its `welcome`.
    enet_peer_reset(dead);
    dead->incomingSessionID = UINT8_MAX;
    dead->outgoingSessionID = UINT8_MAX;
    assert_ptr_equal(dial(bench), dead);
    for (enet_uint32 began_ms = enet_time_get(); enet_time_get() - began_ms < 1500;) {
        udp_service(bench->udp, 0);
        ENetEvent event;
        assert_int_equal(enet_host_service(bench->clients, &event, 2), 0);
    }
    assert_int_equal(bench->packets, 0);
}

static void oversize_datagram_stops_nothing(void **state)
{
    struct bench *bench = *state;
    ENetPeer *peer = dial(bench);
    static char junk[2 * ENET_PROTOCOL_MAXIMUM_MTU];
    ENetBuffer buffer = {.data = junk, .dataLength = sizeof junk};
    assert_int_equal(enet_socket_send(bench->clients->socket, &bench->address, &buffer, 1),
                     sizeof junk);
    say_hello(peer, 0);
    run_until(bench, &bench->packets, 1);
    assert_int_equal(bench->disconnected, 0);
}

static void server_may_send_more_than_a_client_may(void **state)
{
    struct bench *bench = *state;
    say_hello(dial(bench), 4000);
    run_until(bench, &bench->packets, 1);
    assert_true(bench->largest_packet > PROTO_CLIENT_BATCH_LIMIT);
}

static void refused_peer_hears_why_before_it_is_disconnected(void **state)
{
    struct bench *bench = *state;
    struct batch batch = {0};
    batch_add(&batch, &(struct message){.type = MESSAGE_JOIN});
    send_batch(dial(bench), &batch);
    run_until(bench, &bench->disconnected, 1);
    assert_int_equal(bench->packets, 1);
}

static void peer_that_does_not_read_is_dropped(void **state)
{
    struct bench *bench = *state;
    say_hello(dial(bench), 1);
    run_until(bench, &bench->packets, 1);
    // Its answers pile up, since the client is not serviced again.
    struct batch batch = {0};
    char name[PROTO_NAME_LIMIT + 1];
    snprintf(name, sizeof name, "%0*d", PROTO_NAME_LIMIT, 0);
    while (batch_size(&batch) < PROTO_CLIENT_BATCH_LIMIT / 2) {
        batch_add(&batch, &(struct message){MESSAGE_REMOVE, .remove = {name}});
    }
    for (size_t sent = 0; sent < HUB_BACKLOG_BYTES; sent += batch_size(&batch)) {
        hub_receive(bench->hub, 0, batch_bytes(&batch), 0);
        hub_answer(bench->hub);
    }
    batch_finish(&batch);
    hub_tick(bench->hub, HUB_BACKLOG_MS);
    assert_int_equal(hub_metrics(bench->hub)->disconnects, 0);
    hub_tick(bench->hub, HUB_BACKLOG_MS + HUB_TICK_MS);
    assert_int_equal(bench->departures, 0);
    hub_tick(bench->hub, HUB_BACKLOG_MS + HUB_TICK_MS + POLICY_GRACE_MS);
    assert_int_equal(bench->departures, 1);
}

#define UDP_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        UDP_TEST(more_peers_than_one_service_reads_are_all_greeted),
        UDP_TEST(new_client_on_a_dead_ones_port_gets_none_of_its_packets),
        UDP_TEST(oversize_datagram_stops_nothing),
        UDP_TEST(server_may_send_more_than_a_client_may),
        UDP_TEST(refused_peer_hears_why_before_it_is_disconnected),
        UDP_TEST(peer_that_does_not_read_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
