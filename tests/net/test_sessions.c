// Sessions under a simulated clock: grace periods, resuming, and the limits on each client.
#include "net/sessions/gateway.h"
#include "sim/core/context.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#include <stdio.h>
#include <string.h>

enum {
    NOW_S = 1000 * 1000,
    PEER_LIMIT = 6,
    ADDRESS_LIMIT = 2,
    // These addresses are only numbers to the gateway, which has no socket.
    FAR = 10 << 24 | 1,
    FARTHER = 10 << 24 | 2,
    LOOPBACK = 127 << 24 | 1,
};

static struct {
    struct world *world;
    struct nav *nav;
    struct gateway *gateway;
    struct key key;
    int64_t now_ms;
    int64_t unix_s;
    // Each reading of the processor's clock moves it on by the cost of a request.
    int64_t cpu_us;
    int64_t cost_us;
    int departures;
    // How many paths have had the reason `stop`, and when the last came.
    int stops;
    int64_t stopped_ms;
} fixture;

// One connection, and what it has been sent.
struct client {
    uint32_t connection;
    int counts[MESSAGE_ROUTE + 1];
    uint32_t last_done;
    uint32_t character;
    char ticket[PROTO_NAME_LIMIT + 1];
    struct error cause;
    bool closed;
    size_t backlog_bytes;
    int probes;
};

static void observe(void *context, const struct sim_event *event)
{
    (void)context;
    fixture.departures += event->message->type == MESSAGE_CHARACTER_GONE;
    if (event->peer == SIM_EVERYONE && event->message->type == MESSAGE_PATH &&
        event->message->path.reason == REASON_STOP) {
        fixture.stops++;
        fixture.stopped_ms = event->time_ms;
    }
}

static int64_t unix_s(void)
{
    return fixture.unix_s;
}

static int64_t cpu_us(void)
{
    return fixture.cpu_us += fixture.cost_us;
}

// The state is the test's policy, or NULL for the usual one.
static int set_up(void **state)
{
    const struct policy *policy = *state;
    static const uint8_t secret[] = "the-secret-of-the-sessions-tests";
    struct error error;
    memset(&fixture, 0, sizeof fixture);
    assert_true(key_parse(&fixture.key, (struct bytes){secret, sizeof secret - 1}, &error));
    fixture.unix_s = NOW_S;
    fixture.world = world_of(FIELD);
    fixture.nav = nav_create(fixture.world, NULL);
    struct gateway_options options = {
        observe,
        .policy = {&fixture.key, .peer_limit = PEER_LIMIT, .address_limit = ADDRESS_LIMIT},
        .unix_s = unix_s,
        .cpu_us = cpu_us,
    };
    if (policy) {
        options.policy = *policy;
    }
    fixture.gateway = gateway_create(fixture.world, fixture.nav, options, &error);
    return fixture.gateway == NULL;
}

static int tear_down(void **state)
{
    (void)state;
    gateway_destroy(fixture.gateway);
    nav_destroy(fixture.nav);
    world_destroy(fixture.world);
    return 0;
}

static void note(struct client *client, const struct message *message)
{
    client->counts[message->type]++;
    if (message->type == MESSAGE_ERROR) {
        error_set(&client->cause, "%s", message->error.text);
    } else if (message->type == MESSAGE_WELCOME) {
        snprintf(client->ticket, sizeof client->ticket, "%s", message->welcome.ticket);
    } else if (message->type == MESSAGE_JOINED) {
        client->character = message->character.id;
    } else if (message->type == MESSAGE_DONE) {
        assert_true(message->request > client->last_done);
        client->last_done = message->request;
    }
}

static void receive(void *context, struct bytes packet)
{
    struct batch_reader *reader = batch_reader_create();
    struct message message;
    struct error error;
    assert_true(batch_reader_open(reader, packet, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        note(context, &message);
    }
    batch_reader_destroy(reader);
}

static void close_connection(void *context)
{
    ((struct client *)context)->closed = true;
}

static size_t measure_backlog(void *context)
{
    return ((const struct client *)context)->backlog_bytes;
}

static void probe(void *context)
{
    ((struct client *)context)->probes++;
}

// Sends one batch of `count` copies, numbered upwards.
static void send_message(const struct client *client, struct message message, int count)
{
    struct batch batch = {0};
    for (int i = 0; i < count; i++, message.request++) {
        batch_add(&batch, &message);
    }
    gateway_receive(fixture.gateway, client->connection, batch_bytes(&batch), fixture.now_ms);
    gateway_send_replies(fixture.gateway);
    batch_finish(&batch);
}

static void send_stops(const struct client *client, uint32_t first, int count)
{
    send_message(client,
                 (struct message){MESSAGE_STOP, first, .command.character = client->character},
                 count);
}

static void log_in_over(struct client *client, uint32_t address, bool behind_local_proxy,
                        struct token token, const char *ticket)
{
    *client = (struct client){0};
    struct transport line = {receive,
                             close_connection,
                             client,
                             .address = address,
                             .behind_local_proxy = behind_local_proxy,
                             .backlog_bytes = measure_backlog,
                             .abort = close_connection,
                             .probe = probe};
    client->connection = gateway_connect(fixture.gateway, line, fixture.now_ms);
    token.expires_s = NOW_S + 1;
    char *text = token_write(&fixture.key, &token);
    send_message(client, (struct message){MESSAGE_HELLO, .hello = {1, token.role, text, ticket}},
                 1);
    free(text);
}

static void log_in(struct client *client, uint32_t address, struct token token, const char *ticket)
{
    log_in_over(client, address, true, token, ticket);
}

static void join(struct client *client, uint32_t address, struct token token)
{
    log_in(client, address, token, NULL);
    assert_false(client->closed);
    send_message(client, (struct message){.type = MESSAGE_JOIN, .request = 1}, 1);
    assert_int_not_equal(client->character, 0);
}

static void pass_time(int64_t span_ms)
{
    for (int64_t end_ms = fixture.now_ms + span_ms; fixture.now_ms < end_ms;) {
        fixture.now_ms += 5;
        gateway_work(fixture.gateway, fixture.now_ms);
        gateway_tick(fixture.gateway, fixture.now_ms);
        gateway_send_replies(fixture.gateway);
    }
}

static void expect_rejected(const struct client *client, const char *cause)
{
    assert_true(client->closed);
    assert_non_null(strstr(client->cause.text, cause));
}

static const struct token PLAYER = {0};
static const struct token ALICE = {.identity = "alice"};
static const struct token GAME = {.role = ROLE_HOST};

static void dropped_character_waits_for_the_grace_period_and_no_longer(void **state)
{
    (void)state;
    struct client dropped;
    struct client late;
    join(&dropped, FAR, PLAYER);
    gateway_drop(fixture.gateway, dropped.connection, fixture.now_ms);
    pass_time(POLICY_GRACE_MS - GATEWAY_TICK_MS);
    assert_int_equal(fixture.departures, 0);
    pass_time(GATEWAY_TICK_MS);
    assert_int_equal(fixture.departures, 1);
    log_in(&late, FAR, PLAYER, dropped.ticket);
    assert_string_not_equal(late.ticket, dropped.ticket);
    assert_int_equal(late.character, 0);
}

static void ticket_resumes_from_another_address_after_the_token_expired(void **state)
{
    (void)state;
    struct client dropped;
    struct client back;
    join(&dropped, FAR, PLAYER);
    gateway_drop(fixture.gateway, dropped.connection, fixture.now_ms);
    fixture.unix_s += 2;
    log_in(&back, FARTHER, PLAYER, "00000000000000000000000000000000");
    expect_rejected(&back, "expired");
    log_in(&back, FARTHER, PLAYER, dropped.ticket);
    assert_string_equal(back.ticket, dropped.ticket);
    assert_int_equal(back.character, dropped.character);
    assert_int_equal(back.counts[MESSAGE_PATH], 1);
    assert_int_equal(back.counts[MESSAGE_READY], 1);
    pass_time(2 * POLICY_GRACE_MS);
    send_stops(&back, 2, 1);
    assert_int_equal(back.last_done, 2);
}

static void same_identity_takes_the_character_over_unless_its_rights_differ(void **state)
{
    (void)state;
    struct client first;
    struct client second;
    struct client third;
    join(&first, FAR, ALICE);
    join(&second, FARTHER, ALICE);
    expect_rejected(&first, "another connection");
    assert_int_equal(second.character, first.character);
    assert_string_not_equal(second.ticket, first.ticket);
    assert_int_equal(fixture.departures, 0);
    join(&third, FAR, (struct token){.identity = "alice", .top_speed_mm_s = 1000});
    assert_true(second.closed);
    assert_int_equal(fixture.departures, 1);
}

static void address_and_server_fill_up_but_a_suspended_session_keeps_its_place(void **state)
{
    (void)state;
    struct client clients[PEER_LIMIT];
    struct client extra;
    for (int i = 0; i < PEER_LIMIT; i++) {
        join(&clients[i], i < ADDRESS_LIMIT ? FAR : LOOPBACK, PLAYER);
        if (i == ADDRESS_LIMIT) {
            log_in(&extra, FAR, PLAYER, NULL);
            expect_rejected(&extra, "2 clients from one address");
        }
    }
    gateway_drop(fixture.gateway, clients[0].connection, fixture.now_ms);
    log_in(&extra, FARTHER, PLAYER, NULL);
    expect_rejected(&extra, "the server is full");
    log_in(&extra, FAR, PLAYER, clients[0].ticket);
    assert_int_equal(extra.character, clients[0].character);
}

static void address_that_keeps_coming_and_going_must_wait(void **state)
{
    (void)state;
    struct client client;
    for (int i = 0; i < 4 * ADDRESS_LIMIT; i++) {
        join(&client, FAR, PLAYER);
        gateway_disconnect(fixture.gateway, client.connection, fixture.now_ms);
    }
    log_in(&client, FAR, PLAYER, NULL);
    expect_rejected(&client, "too often");
    struct client other;
    join(&other, FARTHER, PLAYER);
    pass_time(1000);
    join(&client, FAR, PLAYER);
}

static void messages_beyond_the_rate_are_refused_and_a_flood_is_rejected(void **state)
{
    (void)state;
    struct client client;
    join(&client, FAR, PLAYER);
    // A command each frame, at 240 frames a second.
    for (uint32_t step = 0; step < 400; step++) {
        pass_time(25);
        send_stops(&client, 1 + 6 * step, 6);
    }
    assert_int_equal(client.counts[MESSAGE_ERROR], 0);
    pass_time(1000);
    send_stops(&client, 10000, GATEWAY_MESSAGE_BURST + 7);
    assert_int_equal(client.counts[MESSAGE_ERROR], 7);
    assert_false(client.closed);
    send_stops(&client, 20000, 3 * GATEWAY_MESSAGE_BURST);
    expect_rejected(&client, "floods");
    assert_int_equal(fixture.departures, 1);
}

static void empty_batches_are_a_flood_too_even_before_hello(void **state)
{
    (void)state;
    struct client client = {0};
    client.connection = gateway_connect(
        fixture.gateway, (struct transport){receive, close_connection, .context = &client}, 0);
    for (int i = 0; i < 3 * GATEWAY_MESSAGE_BURST && !client.closed; i++) {
        gateway_receive(fixture.gateway, client.connection,
                        (struct bytes){(const uint8_t *)"\x90", 1}, 0);
    }
    expect_rejected(&client, "floods");
}

static void costly_requests_wait_in_order_while_others_are_answered_at_once(void **state)
{
    (void)state;
    struct client greedy;
    struct client modest;
    join(&greedy, FAR, PLAYER);
    join(&modest, FAR, PLAYER);
    fixture.cost_us = 5000;
    send_stops(&greedy, 1, 100);
    assert_int_equal(greedy.last_done, GATEWAY_WORK_BURST_US / fixture.cost_us);
    send_stops(&modest, 1, 1);
    assert_int_equal(modest.last_done, 1);
    // A throttled client gets a twentieth of the processor's time.
    pass_time(1000);
    assert_in_range(greedy.last_done, 14, 16);
    pass_time(9000);
    assert_int_equal(greedy.counts[MESSAGE_DONE], 100);
}

static void queue_for_planning_time_has_an_end_and_goes_with_its_client(void **state)
{
    (void)state;
    struct client greedy;
    join(&greedy, FAR, PLAYER);
    fixture.cost_us = 1000 * 1000;
    for (uint32_t second = 0; second < 20; second++) {
        send_stops(&greedy, 1 + second * GATEWAY_MESSAGES_PER_S, GATEWAY_MESSAGES_PER_S);
        pass_time(1000);
    }
    assert_non_null(strstr(greedy.cause.text, "planning time"));
    gateway_disconnect(fixture.gateway, greedy.connection, fixture.now_ms);
    struct client next;
    join(&next, FAR, PLAYER);
    pass_time(1000);
    assert_int_equal(next.counts[MESSAGE_DONE] + next.counts[MESSAGE_ERROR], 0);
}

static void host_has_no_rate_but_leaves_the_others_a_share(void **state)
{
    (void)state;
    struct client host;
    join(&host, FAR, GAME);
    fixture.cost_us = 100;
    for (uint32_t i = 0; i < 10; i++) {
        send_stops(&host, 1 + i * 2000, 2000);
    }
    pass_time(1000);
    assert_in_range(host.last_done, 8000, 8300);
    pass_time(2000);
    assert_int_equal(host.counts[MESSAGE_DONE], 20000);
}

static void token_in_the_clear_is_refused_from_beyond_loopback(void **state)
{
    (void)state;
    struct client near;
    struct client far;
    log_in_over(&near, LOOPBACK, false, PLAYER, NULL);
    assert_false(near.closed);
    log_in_over(&far, FAR, false, PLAYER, NULL);
    expect_rejected(&far, "--allow-cleartext");
    log_in_over(&far, FAR, false, PLAYER, near.ticket);
    expect_rejected(&far, "--allow-cleartext");
    assert_false(near.closed);
}

static void token_in_the_clear_is_taken_where_the_server_allows_it(void **state)
{
    (void)state;
    struct client far;
    log_in_over(&far, FAR, false, PLAYER, NULL);
    assert_int_equal(far.counts[MESSAGE_WELCOME], 1);
}

static void simulation_is_told_each_peers_range_and_least_radius(void **state)
{
    (void)state;
    static const struct {
        struct token token;
        int32_t range_mm;
        bool has_least_radius;
    } cases[] = {
        {{ROLE_PLAYER, .has_may = false}, INTEREST_DEFAULT_RANGE_MM, true},
        {{ROLE_PLAYER, .radius_mm = 400}, INTEREST_DEFAULT_RANGE_MM, false},
        {{ROLE_PLAYER, .has_may = true, .may = RIGHT_SEE_ALL}, 0, true},
        {{ROLE_SPECTATOR, .has_may = false}, 0, false},
        {{ROLE_HOST, .has_may = false}, 0, false},
        {{ROLE_HOST, .has_may = true}, INTEREST_DEFAULT_RANGE_MM, false},
    };
    struct client clients[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        log_in(&clients[i], LOOPBACK, cases[i].token, NULL);
        const struct sim_rights *rights = &gateway_sim(fixture.gateway)->peers.items[i].rights;
        assert_int_equal(rights->range_mm, cases[i].range_mm);
        assert_int_equal(rights->at_least_default_radius, cases[i].has_least_radius);
    }
}

static void steer_slowly(const struct client *client)
{
    struct message_command command = {client->character, .speed_mm_s = 100, .direction = {1, 0}};
    send_message(client, (struct message){MESSAGE_SPEED, .command = command}, 1);
    send_message(client, (struct message){MESSAGE_STEER, .command = command}, 1);
}

static void steering_ends_after_two_seconds_of_silence_connected_or_not(void **state)
{
    (void)state;
    struct client clients[2];
    for (int is_lost = 0; is_lost < 2; is_lost++) {
        struct client *client = &clients[is_lost];
        join(client, FAR, PLAYER);
        steer_slowly(client);
        fixture.stops = 0;
        for (int i = 0; i < 10; i++) {
            pass_time(SESSION_SILENCE_MS - GATEWAY_TICK_MS);
            gateway_note_activity(fixture.gateway, client->connection);
        }
        assert_int_equal(fixture.stops, 0);
        assert_true(client->probes >= 30);
        int64_t active_ms = fixture.now_ms;
        if (is_lost) {
            gateway_drop(fixture.gateway, client->connection, fixture.now_ms);
        }
        pass_time(5 * SESSION_SILENCE_MS);
        assert_int_equal(fixture.stops, 1);
        assert_in_range(fixture.stopped_ms - active_ms, SESSION_SILENCE_MS,
                        SESSION_SILENCE_MS + GATEWAY_TICK_MS);
    }
}

static void servers_own_stall_is_not_its_clients_silence(void **state)
{
    (void)state;
    struct client client;
    join(&client, FAR, PLAYER);
    steer_slowly(&client);
    fixture.stops = 0;
    fixture.now_ms += 2 * SESSION_SILENCE_MS;
    pass_time(GATEWAY_TICK_MS);
    assert_int_equal(fixture.stops, 0);
}

static void silent_hosts_characters_are_stopped_a_few_at_a_time(void **state)
{
    (void)state;
    enum {
        COUNT = 1000
    };
    struct client host;
    log_in(&host, FAR, GAME, NULL);
    for (int i = 0; i < COUNT; i++) {
        send_message(&host, (struct message){.type = MESSAGE_JOIN, .request = 1}, 1);
        steer_slowly(&host);
    }
    fixture.stops = 0;
    while (fixture.now_ms < 2 * SESSION_SILENCE_MS) {
        int before = fixture.stops;
        pass_time(5);
        assert_true(fixture.stops - before <= COUNT / 5);
    }
    assert_int_equal(fixture.stops, COUNT);
}

static void backlog_may_hold_a_view_of_any_size_but_not_grow_on(void **state)
{
    (void)state;
    struct client client;
    join(&client, FAR, PLAYER);
    client.backlog_bytes = GATEWAY_TOTAL_BACKLOG_BYTES / 2;
    pass_time(GATEWAY_TICK_MS);
    client.backlog_bytes += GATEWAY_BACKLOG_GROWTH_BYTES;
    pass_time(GATEWAY_TICK_MS);
    assert_false(client.closed);
    client.backlog_bytes++;
    pass_time(GATEWAY_TICK_MS);
    assert_true(client.closed);
    assert_int_equal(fixture.departures, 0);
}

static void backlogs_are_bounded_together_and_the_largest_goes_first(void **state)
{
    (void)state;
    struct client clients[PEER_LIMIT];
    for (size_t i = 0; i < PEER_LIMIT; i++) {
        join(&clients[i], LOOPBACK, i == PEER_LIMIT - 1 ? GAME : PLAYER);
        clients[i].backlog_bytes = GATEWAY_TOTAL_BACKLOG_BYTES / 4 + i;
    }
    pass_time(GATEWAY_TICK_MS);
    for (size_t i = 0; i < PEER_LIMIT; i++) {
        assert_int_equal(clients[i].closed, i == 3 || i == 4);
    }
}

#define SESSION_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    struct policy lenient = {&fixture.key, .allows_cleartext = true};
    const struct CMUnitTest tests[] = {
        SESSION_TEST(dropped_character_waits_for_the_grace_period_and_no_longer),
        SESSION_TEST(ticket_resumes_from_another_address_after_the_token_expired),
        SESSION_TEST(same_identity_takes_the_character_over_unless_its_rights_differ),
        SESSION_TEST(address_and_server_fill_up_but_a_suspended_session_keeps_its_place),
        SESSION_TEST(address_that_keeps_coming_and_going_must_wait),
        SESSION_TEST(messages_beyond_the_rate_are_refused_and_a_flood_is_rejected),
        SESSION_TEST(empty_batches_are_a_flood_too_even_before_hello),
        SESSION_TEST(costly_requests_wait_in_order_while_others_are_answered_at_once),
        SESSION_TEST(queue_for_planning_time_has_an_end_and_goes_with_its_client),
        SESSION_TEST(host_has_no_rate_but_leaves_the_others_a_share),
        SESSION_TEST(token_in_the_clear_is_refused_from_beyond_loopback),
        cmocka_unit_test_prestate_setup_teardown(
            token_in_the_clear_is_taken_where_the_server_allows_it, set_up, tear_down, &lenient),
        SESSION_TEST(simulation_is_told_each_peers_range_and_least_radius),
        SESSION_TEST(steering_ends_after_two_seconds_of_silence_connected_or_not),
        SESSION_TEST(servers_own_stall_is_not_its_clients_silence),
        SESSION_TEST(silent_hosts_characters_are_stopped_a_few_at_a_time),
        SESSION_TEST(backlog_may_hold_a_view_of_any_size_but_not_grow_on),
        SESSION_TEST(backlogs_are_bounded_together_and_the_largest_goes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
