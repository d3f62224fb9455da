// Sessions: greeting, refusing, and when batches go out.
#include "net/ease.h"
#include "net/hub.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

struct bench {
    struct world *world;
    struct nav *nav;
    struct hub *hub;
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
    struct bench *bench = memory_alloc(1, sizeof *bench);
    struct error error;
    bench->world = world_of(RIVER);
    bench->nav = nav_create(bench->world, NULL);
    bench->hub = hub_create(bench->world, bench->nav, (struct hub_options){0}, &error);
    *state = bench;
    return bench->hub == NULL;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    hub_destroy(bench->hub);
    nav_destroy(bench->nav);
    world_destroy(bench->world);
    free(bench);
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

static void hang_up(void *context)
{
    ((struct inbox *)context)->closed = true;
}

static void dial(struct hub *hub, struct inbox *inbox, bool trusted)
{
    *inbox = (struct inbox){0};
    inbox->peer =
        hub_connect(hub, (struct hub_line){receive, hang_up, inbox, .trusted = trusted}, 0);
}

static void say(struct hub *hub, const struct inbox *inbox, struct message message)
{
    struct batch batch = {0};
    batch_add(&batch, &message);
    hub_receive(hub, inbox->peer, batch_bytes(&batch), 0);
    hub_answer(hub);
    batch_finish(&batch);
}

static void greet(struct hub *hub, struct inbox *inbox, enum role role, bool trusted)
{
    dial(hub, inbox, trusted);
    say(hub, inbox, (struct message){MESSAGE_HELLO, .hello = {PROTO_VERSION, .role = role}});
}

static void owner_is_answered_at_once_and_others_in_one_batch_a_tick(void **state)
{
    struct hub *hub = ((struct bench *)*state)->hub;
    struct inbox owner;
    struct inbox watcher;
    greet(hub, &owner, ROLE_PLAYER, false);
    greet(hub, &watcher, ROLE_SPECTATOR, true);
    say(hub, &owner, (struct message){.type = MESSAGE_JOIN, .request = 1});
    for (int i = 0; i < 5; i++) {
        say(hub, &owner, (struct message){MESSAGE_MOVE, .command = {1, .to = at(2, 2 + i)}});
        assert_int_equal(owner.counts[MESSAGE_PATH], 2 + i);
    }
    assert_int_equal(watcher.packets, 1);
    hub_tick(hub, HUB_TICK_MS);
    hub_tick(hub, 2 * HUB_TICK_MS);
    assert_int_equal(watcher.packets, 2);
    assert_int_equal(watcher.counts[MESSAGE_PATH], 6);
}

static void busy_server_sends_news_less_often_until_it_recovers(void **state)
{
    static const int loads_percent[] = {70, 95, 95, 95, 70, 60, 60, 30};
    static const int packets_in_six_ticks[] = {6, 3, 2, 2, 2, 3, 3, 6};
    struct hub *hub = ((struct bench *)*state)->hub;
    struct inbox owner;
    struct inbox watcher;
    greet(hub, &owner, ROLE_PLAYER, true);
    greet(hub, &watcher, ROLE_SPECTATOR, true);
    say(hub, &owner, (struct message){.type = MESSAGE_JOIN});
    struct ease ease = {0};
    int64_t now_ms = 0;
    for (size_t i = 0; i < COUNT_OF(loads_percent); i++) {
        uint64_t busy_ns = (uint64_t)loads_percent[i] * EASE_SPAN_MS * 10 * 1000;
        ease_update(&ease, busy_ns, ease.since_ms + EASE_SPAN_MS);
        hub_skip_ticks(hub, ease.skipped_ticks);
        owner.packets = 0;
        watcher.packets = 0;
        for (int tick = 0; tick < 6; tick++) {
            say(hub, &owner, (struct message){MESSAGE_STOP, .command.character = 1});
            now_ms += HUB_TICK_MS;
            hub_tick(hub, now_ms);
        }
        assert_int_equal(owner.packets, 6);
        assert_int_equal(watcher.packets, packets_in_six_ticks[i]);
    }
    hub_flush(hub);
    assert_int_equal(watcher.counts[MESSAGE_PATH], owner.counts[MESSAGE_PATH]);
}

static void late_joiner_gets_objects_changed_edges_and_paths_in_progress(void **state)
{
    struct hub *hub = ((struct bench *)*state)->hub;
    struct inbox host;
    struct inbox late;
    greet(hub, &host, ROLE_HOST, true);
    say(hub, &host, (struct message){.type = MESSAGE_JOIN});
    say(hub, &host, (struct message){MESSAGE_MOVE, .command = {1, .to = at(2, 2)}});
    say(hub, &host, (struct message){MESSAGE_SET_EDGE, .edge = {"far", 1, false}});
    greet(hub, &late, ROLE_SPECTATOR, true);
    hub_tick(hub, HUB_TICK_MS);
    assert_int_equal(late.packets, 1);
    assert_int_equal(late.counts[MESSAGE_OBJECT], 2);
    assert_int_equal(late.counts[MESSAGE_EDGE], 1);
    assert_int_equal(late.counts[MESSAGE_PATH], 1);
    assert_int_equal(late.counts[MESSAGE_READY], 1);
}

static void remote_peer_is_no_host_and_keeps_to_its_role(void **state)
{
    struct hub *hub = ((struct bench *)*state)->hub;
    struct inbox inbox;
    greet(hub, &inbox, ROLE_HOST, false);
    assert_true(inbox.closed);
    assert_int_equal(inbox.refusal, REFUSAL_FORBIDDEN);
    greet(hub, &inbox, ROLE_SPECTATOR, false);
    assert_true(inbox.closed);
    greet(hub, &inbox, ROLE_PLAYER, false);
    say(hub, &inbox, (struct message){MESSAGE_JOIN, 1, .join = {true, .start = at(2, 2)}});
    say(hub, &inbox, (struct message){MESSAGE_SET_EDGE, 2, .edge = {"far", 1, false}});
    assert_int_equal(inbox.counts[MESSAGE_ERROR], 2);
    assert_false(inbox.closed);
}

static void session_must_begin_with_a_timely_hello(void **state)
{
    struct hub *hub = ((struct bench *)*state)->hub;
    struct inbox inbox;
    dial(hub, &inbox, true);
    say(hub, &inbox, (struct message){.type = MESSAGE_JOIN});
    assert_true(inbox.closed);
    dial(hub, &inbox, true);
    hub_tick(hub, HUB_HELLO_TIMEOUT_MS);
    assert_false(inbox.closed);
    hub_tick(hub, HUB_HELLO_TIMEOUT_MS + HUB_TICK_MS);
    assert_true(inbox.closed);
    assert_int_equal(inbox.refusal, REFUSAL_LIMIT);
}

static void bad_message_is_refused_and_a_bad_packet_ends_the_session(void **state)
{
    struct hub *hub = ((struct bench *)*state)->hub;
    struct inbox inbox;
    struct inbox watcher;
    greet(hub, &watcher, ROLE_SPECTATOR, true);
    greet(hub, &inbox, ROLE_PLAYER, true);
    say(hub, &inbox, (struct message){.type = MESSAGE_JOIN});
    say(hub, &inbox, (struct message){MESSAGE_SPEED, 1, .command = {1, .speed_mm_s = 0}});
    say(hub, &inbox, (struct message){MESSAGE_STEER, 2, .command.character = 1});
    say(hub, &inbox, (struct message){MESSAGE_HELLO, .hello.version = PROTO_VERSION});
    say(hub, &inbox, (struct message){.type = MESSAGE_READY});
    assert_int_equal(inbox.counts[MESSAGE_ERROR], 4);
    assert_false(inbox.closed);
    hub_receive(hub, inbox.peer, (struct bytes){(const uint8_t *)"GET /", 5}, 0);
    hub_tick(hub, HUB_TICK_MS);
    assert_true(inbox.closed);
    assert_int_equal(watcher.counts[MESSAGE_CHARACTER_GONE], 1);
}

#define HUB_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        HUB_TEST(owner_is_answered_at_once_and_others_in_one_batch_a_tick),
        HUB_TEST(busy_server_sends_news_less_often_until_it_recovers),
        HUB_TEST(late_joiner_gets_objects_changed_edges_and_paths_in_progress),
        HUB_TEST(remote_peer_is_no_host_and_keeps_to_its_role),
        HUB_TEST(session_must_begin_with_a_timely_hello),
        HUB_TEST(bad_message_is_refused_and_a_bad_packet_ends_the_session),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
