// What ENet would allow or do by itself, and the transport must not. Each test has a server of its
// own on loopback, and watches that server's ENet host from inside.
#include "net/enet/backlog.h"
#include "net/enet/packet_filter.h"
#include "net/enet/udp.h"
#include "shared/enet/resend.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#include <string.h>

enum {
    ROUND_LIMIT = 10000,
    SLOTS = ENET_PROTOCOL_MAXIMUM_PEER_ID,
    // Connections are opened in groups that are small enough for any socket buffer.
    GROUP = 100,
};

static struct {
    struct world *world;
    struct nav *nav;
    struct gateway *gateway;
    struct udp *udp;
    ENetHost *server;
    ENetHost *clients;
    ENetAddress address;
    int64_t now_ms;
    int connected;
    int disconnected;
    int welcomed;
    int departures;
    enet_uint32 disconnect_data;
    struct error cause;
} fixture;

ENetHost *real_host_create(const ENetAddress *address, size_t peers, size_t channels,
                           enet_uint32 in, enet_uint32 out) __asm__("__real_enet_host_create");
ENetHost *note_host_create(const ENetAddress *address, size_t peers, size_t channels,
                           enet_uint32 in, enet_uint32 out) __asm__("__wrap_enet_host_create");

ENetHost *note_host_create(const ENetAddress *address, size_t peers, size_t channels,
                           enet_uint32 in, enet_uint32 out)
{
    fixture.server = real_host_create(address, peers, channels, in, out);
    return fixture.server;
}

static void observe(void *context, const struct sim_event *event)
{
    (void)context;
    fixture.departures += event->message->type == MESSAGE_CHARACTER_GONE;
}

static int set_up(void **state)
{
    (void)state;
    struct error error;
    memset(&fixture, 0, sizeof fixture);
    fixture.world = world_of(FIELD);
    fixture.nav = nav_create(fixture.world, NULL);
    fixture.gateway = gateway_create(fixture.world, fixture.nav,
                                     (struct gateway_options){.observe = observe}, &error);
    fixture.udp = udp_create(fixture.gateway, "127.0.0.1", 0, &error);
    assert_non_null(fixture.udp);
    enet_address_set_host_ip(&fixture.address, "127.0.0.1");
    fixture.clients = real_host_create(&fixture.address, SLOTS, 0, 0, 0);
    fixture.address.port = udp_port(fixture.udp);
    return fixture.clients == NULL;
}

static int tear_down(void **state)
{
    (void)state;
    enet_host_destroy(fixture.clients);
    udp_destroy(fixture.udp);
    gateway_destroy(fixture.gateway);
    nav_destroy(fixture.nav);
    world_destroy(fixture.world);
    return 0;
}

static void read_packet(ENetPacket *packet)
{
    struct batch_reader *reader = batch_reader_create();
    struct message message;
    struct error error;
    assert_true(
        batch_reader_open(reader, (struct bytes){packet->data, packet->dataLength}, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        fixture.welcomed += message.type == MESSAGE_WELCOME;
        if (message.type == MESSAGE_ERROR) {
            error_set(&fixture.cause, "%s", message.error.text);
        }
    }
    batch_reader_destroy(reader);
    enet_packet_destroy(packet);
}

static void serve(void)
{
    udp_service(fixture.udp, fixture.now_ms);
    udp_check_slots(fixture.udp, fixture.now_ms);
}

static void run_until(const int *count, int wanted)
{
    for (int round = 0; *count < wanted; round++) {
        assert_true(round < ROUND_LIMIT);
        serve();
        fixture.clients->recalculateBandwidthLimits = 0;
        enet_host_service(fixture.clients, NULL, 1);
        ENetEvent event;
        while (enet_host_check_events(fixture.clients, &event) > 0) {
            fixture.connected += event.type == ENET_EVENT_TYPE_CONNECT;
            if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
                fixture.disconnected++;
                fixture.disconnect_data = event.data;
            } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                read_packet(event.packet);
            }
        }
    }
}

static void send_message(ENetPeer *peer, struct message message)
{
    struct batch batch = {0};
    batch_add(&batch, &message);
    struct bytes bytes = batch_bytes(&batch);
    enet_peer_send(peer, 0, enet_packet_create(bytes.data, bytes.size, ENET_PACKET_FLAG_RELIABLE));
    batch_finish(&batch);
}

static void say_hello(ENetPeer *peer, enum role role)
{
    send_message(peer, (struct message){MESSAGE_HELLO, .hello = {PROTO_VERSION, .role = role}});
}

static ENetPeer *join(void)
{
    ENetPeer *peer = enet_host_connect(fixture.clients, &fixture.address, 1, 0);
    run_until(&fixture.connected, fixture.connected + 1);
    say_hello(peer, ROLE_HOST);
    send_message(peer, (struct message){.type = MESSAGE_JOIN});
    run_until(&fixture.welcomed, fixture.welcomed + 1);
    return peer;
}

static int count_slots(ENetPeerState state)
{
    int count = 0;
    for (size_t i = 0; i < SLOTS; i++) {
        count += fixture.server->peers[i].state == state;
    }
    return count;
}

// Sends one command as the peer, and lets the server read it.
static void send_command(const ENetPeer *peer, ENetProtocol command, size_t payload)
{
    uint8_t datagram[sizeof(enet_uint16) + sizeof command + 1] = {0};
    unsigned session = (unsigned)peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    enet_uint16 header = ENET_HOST_TO_NET_16(peer->outgoingPeerID | session);
    size_t size = enet_protocol_command_size(command.header.command);
    memcpy(datagram, &header, sizeof header);
    memcpy(datagram + sizeof header, &command, size);
    ENetBuffer buffer = {.data = datagram, .dataLength = sizeof header + size + payload};
    assert_true(enet_socket_send(fixture.clients->socket, &fixture.address, &buffer, 1) > 0);
    udp_service(fixture.udp, fixture.now_ms);
}

static void expect_rejected(const char *cause)
{
    run_until(&fixture.disconnected, fixture.disconnected + 1);
    assert_non_null(strstr(fixture.cause.text, cause));
    // On the same port, a repeat of the server's disconnect would end the next connection too.
    ENetHost *fresh = real_host_create(&(ENetAddress){fixture.address.host, 0}, 1, 1, 0, 0);
    enet_host_destroy(fixture.clients);
    fixture.clients = fresh;
}

static void socket_buffers_are_as_large_as_the_system_allows(void **state)
{
    (void)state;
    const int names[] = {SO_RCVBUF, SO_SNDBUF};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int wanted = 4 << 20;
        int got = 0;
        setsockopt(fixture.clients->socket, SOL_SOCKET, names[i], &wanted, sizeof wanted);
        getsockopt(fixture.clients->socket, SOL_SOCKET, names[i], &wanted,
                   &(socklen_t){sizeof wanted});
        getsockopt(udp_socket(fixture.udp), SOL_SOCKET, names[i], &got, &(socklen_t){sizeof got});
        assert_int_equal(got, wanted);
    }
}

static void client_dictates_neither_mtu_nor_channels_nor_throttle(void **state)
{
    (void)state;
    fixture.clients->mtu = ENET_PROTOCOL_MAXIMUM_MTU;
    for (size_t i = 0; i < SLOTS; i++) {
        enet_peer_reset(&fixture.clients->peers[i]);
    }
    ENetPeer *peer = enet_host_connect(fixture.clients, &fixture.address, UINT8_MAX, 0);
    run_until(&fixture.connected, 1);
    say_hello(peer, ROLE_PLAYER);
    run_until(&fixture.welcomed, 1);
    assert_int_equal(peer->mtu, PACKET_FILTER_MTU);
    assert_int_equal(peer->channelCount, 1);
    assert_int_equal(fixture.server->peers[0].packetThrottleDeceleration, 0);
    assert_true(fixture.server->maximumWaitingData <= 1 << 20);
}

static void join_sends_nothing_to_the_other_peers(void **state)
{
    (void)state;
    join();
    ENetPeer *first = &fixture.server->peers[0];
    enet_peer_ping_interval(first, UINT32_MAX / 4);
    enet_uint16 commands = first->outgoingReliableSequenceNumber;
    join();
    // ENet would announce it at its next review of bandwidths.
    fixture.server->bandwidthThrottleEpoch -= 2 * ENET_HOST_BANDWIDTH_THROTTLE_INTERVAL;
    serve();
    assert_int_equal(first->outgoingReliableSequenceNumber, commands);
}

// The server sends a packet, which is then overdue at once.
static ENetPeer *send_overdue_packet(void)
{
    ENetPeer *peer = &fixture.server->peers[0];
    enet_peer_ping(peer);
    enet_host_flush(fixture.server);
    ENetOutgoingCommand *sent = enet_list_back(&peer->sentReliableCommands);
    sent->roundTripTimeout = 0;
    peer->nextTimeout = sent->sentTime;
    peer->packetsLost = 0;
    return peer;
}

static void packet_whose_acknowledgement_lies_unread_is_not_resent(void **state)
{
    (void)state;
    join();
    const ENetPeer *peer = send_overdue_packet();
    enet_host_service(fixture.clients, NULL, 1);
    udp_service(fixture.udp, fixture.now_ms);
    assert_int_equal(peer->packetsLost, 0);
}

static void packet_is_resent_when_nothing_comes_or_only_oversize_datagrams(void **state)
{
    (void)state;
    static uint8_t junk[ENET_PROTOCOL_MAXIMUM_MTU + 1];
    ENetBuffer buffer = {.data = junk, .dataLength = sizeof junk};
    join();
    udp_service(fixture.udp, fixture.now_ms);
    for (int count = 0; count <= 40; count += 40) {
        const ENetPeer *peer = send_overdue_packet();
        for (int i = 0; i < count; i++) {
            enet_socket_send(fixture.clients->socket, &fixture.address, &buffer, 1);
        }
        udp_service(fixture.udp, fixture.now_ms);
        assert_true(peer->packetsLost > 0);
    }
}

static void answer_shares_a_datagram_with_its_acknowledgement(void **state)
{
    (void)state;
    ENetPeer *peers[] = {join(), join(), join()};
    udp_service(fixture.udp, fixture.now_ms);
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        send_message(peers[i], (struct message){.type = MESSAGE_PING});
    }
    enet_host_flush(fixture.clients);
    struct metrics before = *gateway_metrics(fixture.gateway);
    udp_service(fixture.udp, fixture.now_ms);
    assert_int_equal(gateway_metrics(fixture.gateway)->batches_sent - before.batches_sent, 3);
    // The last one read is answered only after ENet has sent.
    assert_int_equal(gateway_metrics(fixture.gateway)->udp_sent - before.udp_sent, 4);
}

static void first_resend_on_a_steady_line_allows_for_a_frame(void **state)
{
    (void)state;
    send_message(join(), (struct message){.type = MESSAGE_PING});
    enet_host_flush(fixture.clients);
    ENetPeer *peer = &fixture.server->peers[0];
    peer->roundTripTime = 1;
    peer->roundTripTimeVariance = 0;
    udp_service(fixture.udp, fixture.now_ms);
    const ENetOutgoingCommand *pong = enet_list_back(&peer->sentReliableCommands);
    assert_true(pong->roundTripTimeout > RESEND_SLACK_MS);
}

static void oversize_or_unreliable_packet_is_answered_with_its_cause(void **state)
{
    (void)state;
    static const uint8_t large[2 * PROTO_CLIENT_BATCH_LIMIT];
    enet_peer_send(join(), 0, enet_packet_create(large, sizeof large, ENET_PACKET_FLAG_RELIABLE));
    expect_rejected("64 KiB");
    enet_peer_send(join(), 0, enet_packet_create("\x90", 1, 0));
    expect_rejected("reliably");
    assert_int_equal(fixture.departures, 2);
}

static void tiny_fragment_of_a_million_allocates_nothing(void **state)
{
    (void)state;
    const enet_uint8 kinds[] = {ENET_PROTOCOL_COMMAND_SEND_FRAGMENT,
                                ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        ENetPeer *peer = join();
        ENetProtocolSendFragment fragment = {
            .header = {kinds[i], 0, ENET_HOST_TO_NET_16(100)},
            .startSequenceNumber = ENET_HOST_TO_NET_16(100),
            .dataLength = ENET_HOST_TO_NET_16(1),
            .fragmentCount = ENET_HOST_TO_NET_32(ENET_PROTOCOL_MAXIMUM_FRAGMENT_COUNT),
            .totalLength = ENET_HOST_TO_NET_32(1),
        };
        send_command(peer, (ENetProtocol){.sendFragment = fragment}, 1);
        assert_int_equal(fixture.server->peers[peer->outgoingPeerID].totalWaitingData, 0);
        expect_rejected(i == 0 ? "fragments" : "reliably");
    }
}

static void empty_packets_cannot_pile_up_behind_one_that_never_comes(void **state)
{
    (void)state;
    ENetPeer *peer = join();
    for (enet_uint16 number = 100; number < 9000; number++) {
        ENetProtocolCommandHeader header = {ENET_PROTOCOL_COMMAND_SEND_RELIABLE, 0,
                                            ENET_HOST_TO_NET_16(number)};
        send_command(peer, (ENetProtocol){.sendReliable = {.header = header}}, 0);
    }
    expect_rejected("before their turn");
}

// Begins connections and forgets them.
static void open_halfway(int count)
{
    ENetHost *host = real_host_create(&(ENetAddress){fixture.address.host, 0}, GROUP, 1, 0, 0);
    int goal = count_slots(ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) + count;
    for (int round = 0; count > 0; round++) {
        assert_true(round < ROUND_LIMIT);
        ENetPeer *peers[GROUP];
        int group = count < GROUP ? count : GROUP;
        for (int i = 0; i < group; i++) {
            peers[i] = enet_host_connect(host, &fixture.address, 1, 0);
        }
        enet_host_flush(host);
        for (int i = 0; i < group; i++) {
            enet_peer_reset(peers[i]);
        }
        serve();
        count = goal - count_slots(ENET_PEER_STATE_ACKNOWLEDGING_CONNECT);
    }
    enet_host_destroy(host);
}

static void half_open_connects_lose_their_slots_sooner_when_none_is_free(void **state)
{
    (void)state;
    join();
    open_halfway(1);
    fixture.now_ms += UDP_HALF_OPEN_MS;
    serve();
    assert_int_equal(count_slots(ENET_PEER_STATE_ACKNOWLEDGING_CONNECT), 1);
    fixture.now_ms++;
    serve();
    assert_int_equal(count_slots(ENET_PEER_STATE_ACKNOWLEDGING_CONNECT), 0);
    open_halfway(SLOTS - 1);
    fixture.now_ms += UDP_FULL_HALF_OPEN_MS + 1;
    join();
    assert_int_equal(count_slots(ENET_PEER_STATE_ACKNOWLEDGING_CONNECT), 0);
    assert_int_equal(count_slots(ENET_PEER_STATE_CONNECTED), 2);
}

static void connections_with_no_hello_lose_their_slots_when_none_is_free(void **state)
{
    (void)state;
    join();
    while (fixture.connected < SLOTS) {
        int end = (int)min_i64(fixture.connected + GROUP, SLOTS);
        for (int i = fixture.connected; i < end; i++) {
            enet_peer_ping_interval(enet_host_connect(fixture.clients, &fixture.address, 1, 0),
                                    60000);
        }
        run_until(&fixture.connected, end);
    }
    for (int round = 0; count_slots(ENET_PEER_STATE_CONNECTED) < SLOTS; round++) {
        assert_true(round < ROUND_LIMIT);
        enet_host_service(fixture.clients, NULL, 1);
        serve();
    }
    fixture.now_ms += UDP_FULL_HALF_OPEN_MS + 1;
    run_until(&fixture.disconnected, GROUP);
    assert_non_null(strstr(fixture.cause.text, "others need the place"));
    join();
    assert_int_equal(fixture.departures, 0);
}

// Only the hook is called, so nothing is sent to the address.
static size_t slots_for(const char *address)
{
    uint8_t datagram[2 + sizeof(ENetProtocolConnect)] = {0x0F, 0xFF, ENET_PROTOCOL_COMMAND_CONNECT};
    enet_address_set_host_ip(&fixture.server->receivedAddress, address);
    fixture.server->receivedData = datagram;
    fixture.server->receivedDataLength = sizeof datagram;
    fixture.server->intercept(fixture.server, NULL);
    fixture.server->receivedData = NULL;
    return fixture.server->duplicatePeers;
}

static void one_address_gets_few_slots_unless_it_is_loopback(void **state)
{
    (void)state;
    assert_in_range(slots_for("198.51.100.1"), POLICY_ADDRESS_LIMIT + 1, 2 * POLICY_ADDRESS_LIMIT);
    assert_int_equal(slots_for("127.0.0.2"), SLOTS);
}

static void client_after_the_last_is_told_that_the_server_is_full(void **state)
{
    (void)state;
    while (fixture.connected <= POLICY_PEER_LIMIT) {
        int first = fixture.connected;
        int end = (int)min_i64(first + GROUP, POLICY_PEER_LIMIT + 1);
        for (int i = first; i < end; i++) {
            enet_peer_ping_interval(enet_host_connect(fixture.clients, &fixture.address, 1, 0),
                                    60000);
        }
        run_until(&fixture.connected, end);
        for (int i = first; i < end; i++) {
            say_hello(&fixture.clients->peers[i], ROLE_PLAYER);
        }
        run_until(&fixture.welcomed, (int)min_i64(end, POLICY_PEER_LIMIT));
    }
    run_until(&fixture.disconnected, 1);
    assert_non_null(strstr(fixture.cause.text, "the server is full"));
    assert_int_equal(fixture.welcomed, POLICY_PEER_LIMIT);
}

static void stalled_reader_leaves_little_in_enet_and_is_told_why_it_is_dropped(void **state)
{
    (void)state;
    ENetPeer *peer = join();
    struct batch ping = {0};
    batch_add(&ping, &(struct message){.type = MESSAGE_PING});
    for (int i = 0; i < GATEWAY_BACKLOG_BYTES / BACKLOG_PACKET_BYTES; i++) {
        gateway_receive(fixture.gateway, 0, batch_bytes(&ping), 0);
        gateway_send_replies(fixture.gateway);
    }
    batch_finish(&ping);
    enet_uint16 given = fixture.server->peers[0].channels[0].outgoingReliableSequenceNumber;
    assert_true(given <= BACKLOG_ENET_BYTES / BACKLOG_PACKET_BYTES);
    fixture.now_ms += GATEWAY_BACKLOG_MS + 1;
    gateway_tick(fixture.gateway, fixture.now_ms);
    run_until(&fixture.disconnected, 1);
    assert_int_equal(fixture.disconnect_data, PROTO_DISCONNECT_BEHIND);
    assert_int_equal(peer->state, ENET_PEER_STATE_DISCONNECTED);
    assert_int_equal(fixture.departures, 0);
}

static void disconnect_ends_the_session_at_once(void **state)
{
    (void)state;
    enet_peer_disconnect_later(join(), 0);
    run_until(&fixture.departures, 1);
}

#define GUARD_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GUARD_TEST(socket_buffers_are_as_large_as_the_system_allows),
        GUARD_TEST(client_dictates_neither_mtu_nor_channels_nor_throttle),
        GUARD_TEST(connections_with_no_hello_lose_their_slots_when_none_is_free),
        GUARD_TEST(join_sends_nothing_to_the_other_peers),
        GUARD_TEST(answer_shares_a_datagram_with_its_acknowledgement),
        GUARD_TEST(first_resend_on_a_steady_line_allows_for_a_frame),
        GUARD_TEST(packet_whose_acknowledgement_lies_unread_is_not_resent),
        GUARD_TEST(packet_is_resent_when_nothing_comes_or_only_oversize_datagrams),
        GUARD_TEST(oversize_or_unreliable_packet_is_answered_with_its_cause),
        GUARD_TEST(tiny_fragment_of_a_million_allocates_nothing),
        GUARD_TEST(empty_packets_cannot_pile_up_behind_one_that_never_comes),
        GUARD_TEST(half_open_connects_lose_their_slots_sooner_when_none_is_free),
        GUARD_TEST(one_address_gets_few_slots_unless_it_is_loopback),
        GUARD_TEST(client_after_the_last_is_told_that_the_server_is_full),
        GUARD_TEST(stalled_reader_leaves_little_in_enet_and_is_told_why_it_is_dropped),
        GUARD_TEST(disconnect_ends_the_session_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
