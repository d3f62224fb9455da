// A replica whose connection drops and comes back.
#include "tests/client/replica_fixture.h"

#include <stdio.h>
#include <string.h>

static const struct point3 WALK[] = {{0, 0, 0}, {4000, 0, 0}};

static void welcome(struct replica_fixture *fixture, const char *ticket)
{
    struct message_welcome fields = {PROTO_VERSION, ROLE_PLAYER, fixture->now_ms, .ticket = ticket};
    fixture_queue(fixture, (struct message){MESSAGE_WELCOME, .welcome = fields});
}

static void show_mine(struct replica_fixture *fixture, bool owned)
{
    if (owned) {
        fixture_queue(fixture, (struct message){MESSAGE_JOINED, .character.id = MINE});
    }
    fixture_queue(fixture,
                  (struct message){MESSAGE_CHARACTER, .character = {MINE, .radius_mm = 400}});
    fixture_queue(fixture, fixture_path(MINE, 1, REASON_MOVE, START_MS, WALK));
    fixture_queue(fixture, (struct message){.type = MESSAGE_READY});
}

// Delivers the queued messages, and compares the events with a list of their messages' names.
static void expect_events(struct replica_fixture *fixture, const char *expected)
{
    struct error error;
    if (fixture->batch.count > 0) {
        assert_true(replica_receive(fixture->replica, batch_bytes(&fixture->batch),
                                    fixture->now_ms * US_PER_MS, &error));
        batch_clear(&fixture->batch);
    }
    replica_update(fixture->replica, fixture->now_ms * US_PER_MS);
    char names[ERROR_TEXT_SIZE] = "";
    struct replica_event event;
    for (int length = 0; replica_next_event(fixture->replica, &event);) {
        const char *name =
            event.kind == REPLICA_DROPPED ? "dropped" : message_type_name(event.message->type);
        length += sprintf(names + length, "%s%s", length > 0 ? " " : "",
                          event.kind == REPLICA_ARRIVED ? "arrived" : name);
    }
    assert_string_equal(names, expected);
}

static int set_up(void **state)
{
    struct replica_fixture *fixture = memory_alloc(1, sizeof *fixture);
    fixture->replica = replica_create((struct replica_options){.token = "a.b.c"});
    fixture->now_ms = START_MS;
    welcome(fixture, "first");
    show_mine(fixture, true);
    expect_events(fixture, "welcome joined character path ready");
    *state = fixture;
    return 0;
}

static void drop_for(struct replica_fixture *fixture, int64_t span_ms)
{
    replica_reconnect(fixture->replica);
    fixture->now_ms += span_ms;
    expect_events(fixture, "dropped");
    assert_false(replica_is_ready(fixture->replica));
    assert_non_null(replica_newest_path(fixture->replica, MINE));
}

static void resumed_session_keeps_its_character_and_learns_of_a_missed_arrival(void **state)
{
    struct replica_fixture *fixture = *state;
    drop_for(fixture, 5000);
    welcome(fixture, "first");
    show_mine(fixture, true);
    expect_events(fixture, "reset welcome character path ready arrived");
    assert_true(replica_owns(fixture->replica, MINE));
}

static void fresh_session_owns_nothing_even_if_the_id_is_in_view(void **state)
{
    struct replica_fixture *fixture = *state;
    drop_for(fixture, 5000);
    welcome(fixture, "second");
    show_mine(fixture, false);
    expect_events(fixture, "character_gone clock reset welcome character path ready");
    assert_false(replica_owns(fixture->replica, MINE));
}

static void character_that_left_during_the_outage_is_gone(void **state)
{
    struct replica_fixture *fixture = *state;
    drop_for(fixture, 100);
    welcome(fixture, "first");
    fixture_queue(fixture, (struct message){.type = MESSAGE_READY});
    expect_events(fixture, "reset welcome character_gone ready");
}

static void each_request_gets_one_answer_across_a_drop(void **state)
{
    struct replica_fixture *fixture = *state;
    struct message stop = {MESSAGE_STOP, .command.character = MINE};
    uint32_t lost = replica_send(fixture->replica, stop);
    uint32_t answered = replica_send(fixture->replica, stop);
    fixture_queue(fixture, (struct message){.type = MESSAGE_DONE, .request = answered});
    expect_events(fixture, "done");
    replica_reconnect(fixture->replica);
    uint32_t later = replica_send(fixture->replica, stop);
    expect_events(fixture, "dropped error");
    welcome(fixture, "first");
    fixture_queue(fixture, (struct message){.type = MESSAGE_DONE, .request = lost});
    fixture_queue(fixture, (struct message){.type = MESSAGE_DONE, .request = later});
    expect_events(fixture, "reset welcome done");
}

static void new_connection_begins_with_token_ticket_and_view(void **state)
{
    struct replica_fixture *fixture = *state;
    replica_send(fixture->replica, (struct message){MESSAGE_VIEW, .view.range_mm = 7000});
    replica_reconnect(fixture->replica);
    struct batch_reader *reader = batch_reader_create();
    struct bytes packet;
    struct message message;
    struct error error;
    assert_true(replica_next_packet(fixture->replica, &packet));
    assert_true(batch_reader_open(reader, packet, &error));
    assert_int_equal(batch_reader_next(reader, &message, &error), BATCH_MESSAGE);
    assert_string_equal(message.hello.token, "a.b.c");
    assert_string_equal(message.hello.ticket, "first");
    assert_int_equal(batch_reader_next(reader, &message, &error), BATCH_MESSAGE);
    assert_int_equal(message.view.range_mm, 7000);
    assert_int_equal(batch_reader_next(reader, &message, &error), BATCH_END);
    batch_reader_destroy(reader);
}

#define RESUME_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, fixture_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RESUME_TEST(resumed_session_keeps_its_character_and_learns_of_a_missed_arrival),
        RESUME_TEST(fresh_session_owns_nothing_even_if_the_id_is_in_view),
        RESUME_TEST(character_that_left_during_the_outage_is_gone),
        RESUME_TEST(each_request_gets_one_answer_across_a_drop),
        RESUME_TEST(new_connection_begins_with_token_ticket_and_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
