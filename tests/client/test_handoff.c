// A client among three mock nodes. It begins at the first, and owns MINE.
#include "tests/client/mock_server.h"

#include <stdio.h>
#include <string.h>

enum {
    MINE = 7,
    THEIRS = 8,
    START_MS = 10000,
    // A repaint of this cost marks the end of what a test listens to.
    END_COST = 999,
};

#define SAY(server, ...) \
    send_batch(server, (struct message[]){__VA_ARGS__}, COUNT_OF(((struct message[]){__VA_ARGS__})))

static const struct message READY = {.type = MESSAGE_READY};
static const struct message OWNED = {MESSAGE_JOINED, .character.id = MINE};
static const struct point3 WALK[] = {{0, 0, 0}, {400000, 0, 0}};

static struct mock_server *a;
static struct mock_server *b;
static struct mock_server *c;
static struct wend_client *client;

static struct message welcome(const char *ticket)
{
    return (struct message){MESSAGE_WELCOME,
                            .welcome = {PROTO_VERSION, ROLE_PLAYER, START_MS, 1800, ticket}};
}

static struct message character(uint32_t id)
{
    return (struct message){MESSAGE_CHARACTER, .character = {id, .radius_mm = 400}};
}

static struct message path(uint32_t id, uint32_t seq)
{
    return (struct message){MESSAGE_PATH,
                            .path = {id, seq, REASON_MOVE, .motion = {START_MS, 4000, WALK, 2}}};
}

static struct message object(uint32_t number, const char *name, int32_t x_mm, int32_t z_mm)
{
    struct shape_spec box = {SHAPE_SPEC_BOX, .size_mm = {1000, 1000, 1000}};
    return (struct message){MESSAGE_OBJECT,
                            .object = {number, name, true, box, .at = {x_mm, 0, z_mm}}};
}

static struct message edge(uint32_t index, bool passable)
{
    return (struct message){MESSAGE_EDGE, .edge = {"bridge", index, passable}};
}

static struct message paint(int32_t cost)
{
    return (struct message){MESSAGE_CELLS, .cells = {{{0, 0}, {1000, 1000}}, cost}};
}

static struct message refusal(enum refusal code)
{
    return (struct message){MESSAGE_ERROR, .error = {code, "no"}};
}

static struct message node(const struct mock_server *server)
{
    return (struct message){MESSAGE_NODE,
                            .node = {"127.0.0.1", server->host->address.port, .url = "ws:"}};
}

static struct message handoff(const struct mock_server *server, uint32_t id)
{
    return (struct message){MESSAGE_HANDOFF,
                            .node = {"localhost", server->host->address.port, "ws:", "once", id}};
}

static void await_hello(struct mock_server *server, const char *ticket)
{
    free(server->hello);
    server->hello = NULL;
    for (int64_t since_us = monotonic_us(); !server->hello;) {
        pump(server, since_us);
    }
    assert_string_equal(server->hello->hello.token, "a.b.c");
    assert_string_equal(server->hello->hello.ticket ? server->hello->hello.ticket : "", ticket);
}

static int describe(char *text, const struct wend_event *event)
{
    static const char *const names[] = {
        [WEND_EVENT_CONNECTED] = "connected",
        [WEND_EVENT_READY] = "ready",
        [WEND_EVENT_CLOSED] = "closed",
        [WEND_EVENT_CLOCK] = "clock",
        [WEND_EVENT_RESET] = "reset",
        [WEND_EVENT_RECONNECTING] = "reconnecting",
        [WEND_EVENT_CHARACTER] = "character",
        [WEND_EVENT_CHARACTER_GONE] = "gone",
        [WEND_EVENT_PATH] = "path",
        [WEND_EVENT_ARRIVED] = "arrived",
        [WEND_EVENT_COLLISION] = "collision",
        [WEND_EVENT_OBJECT] = "object",
        [WEND_EVENT_OBJECT_GONE] = "object_gone",
        [WEND_EVENT_EDGE] = "edge",
        [WEND_EVENT_CELLS] = "cells",
        [WEND_EVENT_HANDOFF] = "handoff",
        [WEND_EVENT_DONE] = "done",
        [WEND_EVENT_REFUSED] = "refused",
        [WEND_EVENT_JOINED] = "joined",
        [WEND_EVENT_HIT] = "hit",
    };
    uint32_t number = event->character + event->object_id + event->index + event->refusal;
    return sprintf(text, " %s%.0u%s%s", names[event->type], number,
                   event->out_of_view ? "(view)" : "", event->passable ? "(open)" : "");
}

// Compares the events so far with a list, such as " path7 gone8".
static void expect_events(struct mock_server *server, const char *expected)
{
    char text[ERROR_TEXT_SIZE] = "";
    int length = 0;
    send_message(server, paint(END_COST * 1000));
    for (int64_t since_us = monotonic_us();; pump(server, since_us)) {
        for (const struct wend_event *event; (event = wend_client_next_event(client));) {
            if (event->cost == END_COST || event->type == WEND_EVENT_CLOSED) {
                assert_string_equal(wend_client_error(client), "");
                assert_string_equal(text, expected);
                return;
            }
            length += describe(text + length, event);
        }
    }
}

static void start(int32_t cluster_timeout_ms)
{
    struct wend_client_options options = {
        .size = sizeof options,
        .address = a->address,
        .token = "a.b.c",
        .cluster_timeout_ms = cluster_timeout_ms,
    };
    wend_client_destroy(client);
    client = wend_client_create(&options);
    a->client = b->client = c->client = client;
    await_hello(a, "");
    SAY(a, welcome("own"), OWNED, character(MINE), path(MINE, 1), READY);
    expect_events(a, " connected joined7 character7 path7 ready");
}

static int set_up(void **state)
{
    (void)state;
    a = mock_server_create(NULL);
    b = mock_server_create(a);
    c = mock_server_create(a);
    client = NULL;
    start(0);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    wend_client_destroy(client);
    mock_server_destroy(a);
    mock_server_destroy(b);
    mock_server_destroy(c);
    return 0;
}

static void take_over(struct mock_server *server)
{
    SAY(server, welcome("own"), OWNED, character(MINE), path(MINE, 1), READY);
}

static void run_for(int64_t span_ms)
{
    for (int64_t since_us = monotonic_us(); monotonic_us() - since_us < span_ms * 1000;) {
        pump(a, since_us);
    }
}

static void the_game_learns_of_nothing_but_the_handoff(void **state)
{
    (void)state;
    send_message(a, (struct message){
                        MESSAGE_DONE,
                        .request = await_request(a, wend_client_view(client, NULL, 9))->request});
    expect_events(a, " done");
    send_message(a, handoff(b, MINE));
    await_hello(b, "once");
    assert_int_equal(b->received->view.range_mm, 9000);
    assert_int_equal(a->disconnect_data, PROTO_DISCONNECT_MOVING);
    uint32_t request = wend_client_stop(client, MINE);
    run_for(300);
    struct wend_pose pose;
    assert_int_equal(wend_client_poll(client), WEND_STATE_READY);
    assert_true(wend_client_in_handoff(client) && wend_client_sample(client, MINE, &pose));
    assert_true(pose.position.x > 1 && b->received->type == MESSAGE_VIEW);
    int64_t before_ms = wend_client_time_ms(client);

    take_over(b);
    const struct wend_event *event = await_event(b, WEND_EVENT_HANDOFF);
    assert_true(event->character == MINE && event->port == b->host->address.port);
    assert_string_equal(event->host, "localhost");
    send_message(b, (struct message){MESSAGE_DONE, .request = await_request(b, request)->request});
    expect_events(b, " done");
    assert_true(wend_client_time_ms(client) >= before_ms && wend_client_owns(client, MINE));
    assert_false(wend_client_in_handoff(client));
}

static void the_fresh_view_raises_only_what_differs(void **state)
{
    (void)state;
    SAY(a, paint(2000), object(1, "same", 0, 9000), object(2, "moved", 0, 9000),
        object(3, "lost", 0, 9000), edge(1, false), edge(2, false), character(THEIRS),
        path(THEIRS, 1), handoff(b, 0));
    await_hello(b, "once");
    while (wend_client_next_event(client)) {
    }
    SAY(b, welcome("own"), OWNED, paint(2000), paint(3000), object(2, "same", 0, 9000),
        object(9, "moved", 5, 9000), object(4, "new", 0, 9000), edge(1, false), edge(3, false),
        character(MINE), path(MINE, 1), path(MINE, 2), character(9), path(9, 1), READY);
    expect_events(b, " cells object2 object4 edge3 path7 character9 path9 gone8(view) "
                     "object_gone3(view) edge2(open)");
    assert_int_equal(wend_client_objects(client, NULL, 0), 3);
}

static void objects_keep_the_numbers_that_the_game_knows(void **state)
{
    (void)state;
    SAY(a, object(1, "crate", 0, 9000), handoff(b, 0));
    await_hello(b, "once");
    SAY(b, welcome("own"), OWNED, object(1, "other", 0, 9000), object(2, "crate", 0, 9000),
        character(MINE), READY,
        (struct message){MESSAGE_HIT, 50, .hit = {HIT_OBJECT, .object = 2}});
    expect_events(b, " object1 object1073741824 hit1");
    assert_string_equal(wend_client_object(client, 1)->name, "crate");

    int32_t ahead_mm = (int32_t)(wend_client_time_ms(client) - START_MS) * 4 + 6000;
    send_message(b, object(2, "crate", ahead_mm, 0));
    assert_int_equal(await_event(b, WEND_EVENT_COLLISION)->object_id, 1);
    for (int64_t since_us = monotonic_us(); b->received->type != MESSAGE_COLLISION;) {
        pump(b, since_us);
    }
    assert_int_equal(b->received->report.object, 2);
    send_message(b, (struct message){MESSAGE_OBJECT_GONE, .object.id = 2});
    expect_events(b, " object_gone1");
}

static void an_arrival_during_the_switch_comes_once(void **state)
{
    (void)state;
    const struct point3 step[] = {{0, 0, 0}, {800, 0, 0}};
    struct message last = path(MINE, 2);
    last.path.motion = (struct motion_spec){wend_client_time_ms(client), 4000, step, 2};
    SAY(a, last, handoff(b, MINE));
    await_hello(b, "once");
    run_for(300);
    SAY(b, welcome("own"), OWNED, character(MINE), last, READY);
    expect_events(b, " path7 arrived7 handoff7");
}

static void it_waits_for_answers_and_follows_the_later_handoff(void **state)
{
    (void)state;
    uint32_t request = await_request(a, wend_client_stop(client, MINE))->request;
    send_message(a, handoff(b, MINE));
    expect_events(a, "");
    SAY(a, handoff(c, MINE), (struct message){MESSAGE_DONE, .request = request});
    await_hello(c, "once");
    take_over(c);
    expect_events(c, " done handoff7");
    assert_null(b->hello);
}

static void an_answer_that_does_not_come_is_lost(void **state)
{
    (void)state;
    await_request(a, wend_client_stop(client, MINE));
    send_message(a, handoff(b, 0));
    await_hello(b, "once");
    take_over(b);
    expect_events(b, " refused1000");
}

static void a_handoff_straight_after_welcome_carries_the_held_requests_on(void **state)
{
    (void)state;
    send_message(a, handoff(b, MINE));
    await_hello(b, "once");
    uint32_t request = wend_client_stop(client, MINE);
    SAY(b, welcome("own"), handoff(c, 0));
    await_hello(c, "once");
    take_over(c);
    await_request(c, request);
    expect_events(c, " handoff7");
    assert_int_equal(b->received->type, MESSAGE_HELLO);
}

static void it_returns_from_a_node_that_refuses_forgets_or_is_silent(void **state)
{
    (void)state;
    const struct message answers[] = {
        refusal(REFUSAL_FORBIDDEN), welcome("another"), {MESSAGE_PONG, .ping.stamp = INT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        start(0);
        send_message(a, handoff(b, MINE));
        await_hello(b, "once");
        uint32_t request = wend_client_stop(client, MINE);
        send_message(b, answers[i]);
        await_hello(a, "own");
        take_over(a);
        await_request(a, request);
        send_message(a, handoff(b, MINE));
        expect_events(a, "");
        assert_false(wend_client_in_handoff(client));
    }
}

static void a_session_that_is_lost_on_the_way_is_a_drop(void **state)
{
    (void)state;
    send_message(a, handoff(b, MINE));
    await_hello(b, "once");
    send_message(b, refusal(REFUSAL_UNAVAILABLE));
    await_hello(a, "own");
    SAY(a, welcome("another"), READY);
    expect_events(a, " reconnecting gone7 clock reset connected ready");
}

static void a_character_that_the_new_node_lacks_is_gone(void **state)
{
    (void)state;
    send_message(a, handoff(b, 0));
    await_hello(b, "once");
    SAY(b, welcome("own"), READY);
    expect_events(b, " gone7");
    assert_false(wend_client_owns(client, MINE));
}

static void after_a_silence_it_tries_each_node_in_turn(void **state)
{
    (void)state;
    SAY(a, node(c), node(b));
    expect_events(a, "");
    a->hung = true;
    await_hello(b, "own");
    uint32_t request = wend_client_stop(client, MINE);
    send_message(b, refusal(REFUSAL_LIMIT));
    await_hello(c, "own");
    send_message(c, refusal(REFUSAL_UNAVAILABLE));
    a->hung = false;
    await_hello(a, "own");
    await_hello(b, "own");
    take_over(b);
    await_request(b, request);
    expect_events(b, " reconnecting reset connected character7 path7 ready");
}

static void a_node_that_closes_as_unavailable_is_left_for_another(void **state)
{
    (void)state;
    SAY(a, node(b), refusal(REFUSAL_UNAVAILABLE));
    enet_peer_disconnect_later(a->peer, 0);
    await_hello(b, "own");
    take_over(b);
    expect_events(b, " reconnecting reset connected character7 path7 ready");
}

static void refusals_do_not_put_off_the_timeout(void **state)
{
    (void)state;
    start(1000);
    SAY(a, node(b), refusal(REFUSAL_UNAVAILABLE));
    enet_peer_disconnect_later(a->peer, 0);
    struct mock_server *lines[] = {a, b};
    int tries = 0;
    for (int64_t since_us = monotonic_us(); wend_client_poll(client) != WEND_STATE_CLOSED;) {
        free(lines[tries % 2]->hello);
        lines[tries % 2]->hello = NULL;
        pump(a, since_us);
        if (lines[(tries + 1) % 2]->hello) {
            send_message(lines[++tries % 2], refusal(REFUSAL_UNAVAILABLE));
        }
    }
    assert_in_range(tries, 1, 5);
    assert_non_null(strstr(wend_client_error(client), " 1 s"));
}

#define NODE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        NODE_TEST(the_game_learns_of_nothing_but_the_handoff),
        NODE_TEST(the_fresh_view_raises_only_what_differs),
        NODE_TEST(objects_keep_the_numbers_that_the_game_knows),
        NODE_TEST(an_arrival_during_the_switch_comes_once),
        NODE_TEST(it_waits_for_answers_and_follows_the_later_handoff),
        NODE_TEST(an_answer_that_does_not_come_is_lost),
        NODE_TEST(a_handoff_straight_after_welcome_carries_the_held_requests_on),
        NODE_TEST(it_returns_from_a_node_that_refuses_forgets_or_is_silent),
        NODE_TEST(a_session_that_is_lost_on_the_way_is_a_drop),
        NODE_TEST(a_character_that_the_new_node_lacks_is_gone),
        NODE_TEST(after_a_silence_it_tries_each_node_in_turn),
        NODE_TEST(a_node_that_closes_as_unavailable_is_left_for_another),
        NODE_TEST(refusals_do_not_put_off_the_timeout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
