// The gateway: logging in, refusing, and when batches are sent.
#include "net/ops/load_shedding.h"
#include "net/sessions/gateway.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

struct fixture {
    struct world *world;
    struct nav *nav;
    struct gateway *gateway;
};

// What one peer has been sent.
struct inbox {
    uint32_t peer;
    int packets;
    int counts[MESSAGE_ROUTE + 1];
    enum refusal refusal;
    bool closed;
};

static int set_up(void **state)
{
    struct fixture *fixture = memory_alloc(1, sizeof *fixture);
    struct error error;
    fixture->world = world_of(RIVER);
    fixture->nav = nav_create(fixture->world, NULL);
    fixture->gateway =
        gateway_create(fixture->world, fixture->nav, (struct gateway_options){0}, &error);
    *state = fixture;
    return fixture->gateway == NULL;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    gateway_destroy(fixture->gateway);
    nav_destroy(fixture->nav);
    world_destroy(fixture->world);
    free(fixture);
    return 0;
}

static void receive(void *context, struct bytes packet)
{
    struct inbox *inbox = context;
    struct batch_reader *reader = batch_reader_create();
    struct message message;
    struct error error;
    assert_true(batch_reader_open(reader, packet, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        inbox->counts[message.type]++;
        inbox->refusal = message.type == MESSAGE_ERROR ? message.error.code : inbox->refusal;
    }
    inbox->packets++;
    batch_reader_destroy(reader);
}

static void close_connection(void *context)
{
    ((struct inbox *)context)->closed = true;
}

static void open_connection(struct gateway *gateway, struct inbox *inbox, bool trusted)
{
    *inbox = (struct inbox){0};
    inbox->peer = gateway_connect(
        gateway, (struct transport){receive, close_connection, inbox, .trusted = trusted}, 0);
}

static void send_message(struct gateway *gateway, const struct inbox *inbox, struct message message)
{
    struct batch batch = {0};
    batch_add(&batch, &message);
    gateway_receive(gateway, inbox->peer, batch_bytes(&batch), 0);
    gateway_send_replies(gateway);
    batch_finish(&batch);
}

static void log_in(struct gateway *gateway, struct inbox *inbox, enum role role, bool trusted)
{
    open_connection(gateway, inbox, trusted);
    send_message(gateway, inbox,
                 (struct message){MESSAGE_HELLO, .hello = {PROTO_VERSION, .role = role}});
}

static void owner_is_answered_at_once_and_others_in_one_batch_a_tick(void **state)
{
    struct gateway *gateway = ((struct fixture *)*state)->gateway;
    struct inbox owner;
    struct inbox watcher;
    log_in(gateway, &owner, ROLE_PLAYER, false);
    log_in(gateway, &watcher, ROLE_SPECTATOR, true);
    send_message(gateway, &owner, (struct message){.type = MESSAGE_JOIN, .request = 1});
    for (int i = 0; i < 5; i++) {
        send_message(gateway, &owner,
                     (struct message){MESSAGE_MOVE, .command = {1, .to = at(2, 2 + i)}});
        assert_int_equal(owner.counts[MESSAGE_PATH], 2 + i);
    }
    assert_int_equal(watcher.packets, 1);
    gateway_tick(gateway, GATEWAY_TICK_MS);
    gateway_tick(gateway, 2 * GATEWAY_TICK_MS);
    assert_int_equal(watcher.packets, 2);
    assert_int_equal(watcher.counts[MESSAGE_PATH], 6);
}

static void busy_server_sends_updates_less_often_until_it_recovers(void **state)
{
    static const int loads_percent[] = {70, 95, 95, 95, 70, 60, 60, 30};
    static const int packets_in_six_ticks[] = {6, 3, 2, 2, 2, 3, 3, 6};
    struct gateway *gateway = ((struct fixture *)*state)->gateway;
    struct inbox owner;
    struct inbox watcher;
    log_in(gateway, &owner, ROLE_PLAYER, true);
    log_in(gateway, &watcher, ROLE_SPECTATOR, true);
    send_message(gateway, &owner, (struct message){.type = MESSAGE_JOIN});
    struct load_shedding load_shedding = {0};
    int64_t now_ms = 0;
    for (size_t i = 0; i < COUNT_OF(loads_percent); i++) {
        uint64_t busy_ns = (uint64_t)loads_percent[i] * LOAD_SHEDDING_SPAN_MS * 10 * 1000;
        load_shedding_update(&load_shedding, busy_ns,
                             load_shedding.since_ms + LOAD_SHEDDING_SPAN_MS);
        gateway_skip_ticks(gateway, load_shedding.skipped_ticks);
        owner.packets = 0;
        watcher.packets = 0;
        for (int tick = 0; tick < 6; tick++) {
            send_message(gateway, &owner, (struct message){MESSAGE_STOP, .command.character = 1});
            now_ms += GATEWAY_TICK_MS;
            gateway_tick(gateway, now_ms);
        }
        assert_int_equal(owner.packets, 6);
        assert_int_equal(watcher.packets, packets_in_six_ticks[i]);
    }
    gateway_flush(gateway);
    assert_int_equal(watcher.counts[MESSAGE_PATH], owner.counts[MESSAGE_PATH]);
}

static void late_joiner_gets_objects_changed_edges_and_paths_in_progress(void **state)
{
    struct gateway *gateway = ((struct fixture *)*state)->gateway;
    struct inbox host;
    struct inbox late;
    log_in(gateway, &host, ROLE_HOST, true);
    send_message(gateway, &host, (struct message){.type = MESSAGE_JOIN});
    send_message(gateway, &host, (struct message){MESSAGE_MOVE, .command = {1, .to = at(2, 2)}});
    send_message(gateway, &host, (struct message){MESSAGE_SET_EDGE, .edge = {"far", 1, false}});
    log_in(gateway, &late, ROLE_SPECTATOR, true);
    gateway_tick(gateway, GATEWAY_TICK_MS);
    assert_int_equal(late.packets, 1);
    assert_int_equal(late.counts[MESSAGE_OBJECT], 2);
    assert_int_equal(late.counts[MESSAGE_EDGE], 1);
    assert_int_equal(late.counts[MESSAGE_PATH], 1);
    assert_int_equal(late.counts[MESSAGE_READY], 1);
}

static void remote_peer_is_no_host_and_keeps_to_its_role(void **state)
{
    struct gateway *gateway = ((struct fixture *)*state)->gateway;
    struct inbox inbox;
    log_in(gateway, &inbox, ROLE_HOST, false);
    assert_true(inbox.closed);
    assert_int_equal(inbox.refusal, REFUSAL_FORBIDDEN);
    log_in(gateway, &inbox, ROLE_SPECTATOR, false);
    assert_true(inbox.closed);
    log_in(gateway, &inbox, ROLE_PLAYER, false);
    send_message(gateway, &inbox,
                 (struct message){MESSAGE_JOIN, 1, .join = {true, .start = at(2, 2)}});
    send_message(gateway, &inbox, (struct message){MESSAGE_SET_EDGE, 2, .edge = {"far", 1, false}});
    assert_int_equal(inbox.counts[MESSAGE_ERROR], 2);
    assert_false(inbox.closed);
}

static void session_must_begin_with_a_timely_hello(void **state)
{
    struct gateway *gateway = ((struct fixture *)*state)->gateway;
    struct inbox inbox;
    open_connection(gateway, &inbox, true);
    send_message(gateway, &inbox, (struct message){.type = MESSAGE_JOIN});
    assert_true(inbox.closed);
    open_connection(gateway, &inbox, true);
    gateway_tick(gateway, GATEWAY_HELLO_TIMEOUT_MS);
    assert_false(inbox.closed);
    gateway_tick(gateway, GATEWAY_HELLO_TIMEOUT_MS + GATEWAY_TICK_MS);
    assert_true(inbox.closed);
    assert_int_equal(inbox.refusal, REFUSAL_LIMIT);
}

static void bad_message_is_refused_and_a_bad_packet_ends_the_session(void **state)
{
    struct gateway *gateway = ((struct fixture *)*state)->gateway;
    struct inbox inbox;
    struct inbox watcher;
    log_in(gateway, &watcher, ROLE_SPECTATOR, true);
    log_in(gateway, &inbox, ROLE_PLAYER, true);
    send_message(gateway, &inbox, (struct message){.type = MESSAGE_JOIN});
    send_message(gateway, &inbox,
                 (struct message){MESSAGE_SPEED, 1, .command = {1, .speed_mm_s = 0}});
    send_message(gateway, &inbox, (struct message){MESSAGE_STEER, 2, .command.character = 1});
    send_message(gateway, &inbox, (struct message){MESSAGE_HELLO, .hello.version = PROTO_VERSION});
    send_message(gateway, &inbox, (struct message){.type = MESSAGE_READY});
    assert_int_equal(inbox.counts[MESSAGE_ERROR], 4);
    assert_false(inbox.closed);
    gateway_receive(gateway, inbox.peer, (struct bytes){(const uint8_t *)"GET /", 5}, 0);
    gateway_tick(gateway, GATEWAY_TICK_MS);
    assert_true(inbox.closed);
    assert_int_equal(watcher.counts[MESSAGE_CHARACTER_GONE], 1);
}

#define GATEWAY_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GATEWAY_TEST(owner_is_answered_at_once_and_others_in_one_batch_a_tick),
        GATEWAY_TEST(busy_server_sends_updates_less_often_until_it_recovers),
        GATEWAY_TEST(late_joiner_gets_objects_changed_edges_and_paths_in_progress),
        GATEWAY_TEST(remote_peer_is_no_host_and_keeps_to_its_role),
        GATEWAY_TEST(session_must_begin_with_a_timely_hello),
        GATEWAY_TEST(bad_message_is_refused_and_a_bad_packet_ends_the_session),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
