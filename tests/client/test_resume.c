// A replica whose connection drops and comes back.
#include "tests/client/stage.h"

#include <stdio.h>
#include <string.h>

static const struct point3 STROLL[] = {{0, 0, 0}, {4000, 0, 0}};

static void welcome(struct stage *stage, const char *ticket)
{
    struct message_welcome fields = {PROTO_VERSION, ROLE_PLAYER, stage->now_ms, .ticket = ticket};
    stage_tell(stage, (struct message){MESSAGE_WELCOME, .welcome = fields});
}

static void show_mine(struct stage *stage, bool owned)
{
    if (owned) {
        stage_tell(stage, (struct message){MESSAGE_JOINED, .character.id = MINE});
    }
    stage_tell(stage, (struct message){MESSAGE_CHARACTER, .character = {MINE, .radius_mm = 400}});
    stage_tell(stage, stage_path(MINE, 1, REASON_MOVE, START_MS, STROLL));
    stage_tell(stage, (struct message){.type = MESSAGE_READY});
}

// Delivers the news, and holds the events to a list of their messages' names.
static void expect_events(struct stage *stage, const char *expected)
{
    struct error error;
    if (stage->news.count > 0) {
        assert_true(replica_receive(stage->replica, batch_bytes(&stage->news),
                                    stage->now_ms * US_PER_MS, &error));
        batch_clear(&stage->news);
    }
    replica_update(stage->replica, stage->now_ms * US_PER_MS);
    char names[ERROR_TEXT_SIZE] = "";
    struct replica_event event;
    for (int length = 0; replica_next_event(stage->replica, &event);) {
        const char *name =
            event.kind == REPLICA_DROPPED ? "dropped" : message_type_name(event.message->type);
        length += sprintf(names + length, "%s%s", length > 0 ? " " : "",
                          event.kind == REPLICA_ARRIVED ? "arrived" : name);
    }
    assert_string_equal(names, expected);
}

static int set_up(void **state)
{
    struct stage *stage = memory_alloc(1, sizeof *stage);
    stage->replica = replica_create((struct replica_options){.token = "a.b.c"});
    stage->now_ms = START_MS;
    welcome(stage, "first");
    show_mine(stage, true);
    expect_events(stage, "welcome joined character path ready");
    *state = stage;
    return 0;
}

static void drop_for(struct stage *stage, int64_t span_ms)
{
    replica_reconnect(stage->replica);
    stage->now_ms += span_ms;
    expect_events(stage, "dropped");
    assert_false(replica_is_ready(stage->replica));
    assert_non_null(replica_newest_path(stage->replica, MINE));
}

static void resumed_session_keeps_its_character_and_hears_of_a_missed_arrival(void **state)
{
    struct stage *stage = *state;
    drop_for(stage, 5000);
    welcome(stage, "first");
    show_mine(stage, true);
    expect_events(stage, "reset welcome character path ready arrived");
    assert_true(replica_owns(stage->replica, MINE));
}

static void fresh_session_owns_nothing_even_if_the_id_is_in_view(void **state)
{
    struct stage *stage = *state;
    drop_for(stage, 5000);
    welcome(stage, "second");
    show_mine(stage, false);
    expect_events(stage, "character_gone clock reset welcome character path ready");
    assert_false(replica_owns(stage->replica, MINE));
}

static void character_that_left_during_the_outage_is_gone(void **state)
{
    struct stage *stage = *state;
    drop_for(stage, 100);
    welcome(stage, "first");
    stage_tell(stage, (struct message){.type = MESSAGE_READY});
    expect_events(stage, "reset welcome character_gone ready");
}

static void each_request_gets_one_answer_across_a_drop(void **state)
{
    struct stage *stage = *state;
    struct message stop = {MESSAGE_STOP, .command.character = MINE};
    uint32_t lost = replica_send(stage->replica, stop);
    uint32_t answered = replica_send(stage->replica, stop);
    stage_tell(stage, (struct message){.type = MESSAGE_DONE, .request = answered});
    expect_events(stage, "done");
    replica_reconnect(stage->replica);
    uint32_t later = replica_send(stage->replica, stop);
    expect_events(stage, "dropped error");
    welcome(stage, "first");
    stage_tell(stage, (struct message){.type = MESSAGE_DONE, .request = lost});
    stage_tell(stage, (struct message){.type = MESSAGE_DONE, .request = later});
    expect_events(stage, "reset welcome done");
}

static void new_connection_begins_with_token_ticket_and_view(void **state)
{
    struct stage *stage = *state;
    replica_send(stage->replica, (struct message){MESSAGE_VIEW, .view.range_mm = 7000});
    replica_reconnect(stage->replica);
    struct batch_reader *reader = batch_reader_create();
    struct bytes packet;
    struct message message;
    struct error error;
    assert_true(replica_next_packet(stage->replica, &packet));
    assert_true(batch_reader_open(reader, packet, &error));
    assert_int_equal(batch_reader_next(reader, &message, &error), BATCH_MESSAGE);
    assert_string_equal(message.hello.token, "a.b.c");
    assert_string_equal(message.hello.ticket, "first");
    assert_int_equal(batch_reader_next(reader, &message, &error), BATCH_MESSAGE);
    assert_int_equal(message.view.range_mm, 7000);
    assert_int_equal(batch_reader_next(reader, &message, &error), BATCH_END);
    batch_reader_destroy(reader);
}

#define RESUME_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, stage_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RESUME_TEST(resumed_session_keeps_its_character_and_hears_of_a_missed_arrival),
        RESUME_TEST(fresh_session_owns_nothing_even_if_the_id_is_in_view),
        RESUME_TEST(character_that_left_during_the_outage_is_gone),
        RESUME_TEST(each_request_gets_one_answer_across_a_drop),
        RESUME_TEST(new_connection_begins_with_token_ticket_and_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
