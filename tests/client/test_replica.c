#include "tests/client/stage.h"

#include <string.h>

// Five seconds' walk.
static const struct point3 EAST[] = {{0, 0, 0}, {20000, 0, 0}};
static const struct point3 HERE[2];

static void walk_east(struct stage *stage, uint32_t character)
{
    stage_tell(stage, stage_path(character, 1, REASON_MOVE, START_MS, EAST));
}

static void a_higher_seq_takes_over_from_its_start_time(void **state)
{
    struct stage *stage = *state;
    walk_east(stage, MINE);
    stage_tell(stage, stage_path(MINE, 2, REASON_RESUMED, START_MS + 900, EAST));
    stage_run(stage, 0);
    assert_int_equal(replica_path_at(stage->replica, MINE, START_MS + 899)->seq, 1);
    assert_int_equal(replica_path_at(stage->replica, MINE, START_MS + 900)->seq, 2);
    stage_tell(stage, stage_path(MINE, 3, REASON_STOP, START_MS + 500, HERE));
    stage_tell(stage, stage_path(MINE, 3, REASON_MOVE, START_MS + 600, EAST));
    walk_east(stage, MINE);
    stage_run(stage, 0);
    assert_int_equal(replica_path_at(stage->replica, MINE, START_MS + 900)->reason, REASON_STOP);
    assert_int_equal(stage->paths, 3);
}

static void many_paths_wait_their_turns_and_old_ones_are_forgotten(void **state)
{
    struct stage *stage = *state;
    for (uint32_t seq = 1; seq <= 20; seq++) {
        const struct point3 ends[] = {{0, 0, 0}, {(int32_t)seq, 0, 0}};
        stage_tell(stage, stage_path(MINE, seq, REASON_MOVE, START_MS + seq * 1000, ends));
        stage_run(stage, seq == 10 ? 5500 : 0);
    }
    for (uint32_t second = 1; second <= 20; second++) {
        const struct replica_path *path =
            replica_path_at(stage->replica, MINE, START_MS + second * 1000);
        assert_int_equal(path->seq, max_i64(second, 4));
        assert_int_equal(ARRAY_LAST(path->motion.points).x, path->seq);
    }
}

static void a_coming_collision_is_reported_once_and_300_ms_ahead(void **state)
{
    struct stage *stage = *state;
    walk_east(stage, MINE);
    walk_east(stage, THEIRS);
    stage_tell(stage, stage_crate((struct point3){9396, 0, 0}));
    stage_run(stage, 1690);
    assert_int_equal(stage->reports, 0);
    stage_run(stage, 40);
    assert_int_equal(stage->reports, 1);
    assert_int_equal(stage->report.character, MINE);
    assert_int_equal(stage->report.seq, 1);
    assert_int_equal(stage->report.object, 5);
    assert_int_equal(stage->report.time_ms, START_MS + 2000);
    stage_run(stage, 3000);
    assert_int_equal(stage->reports, 1);
}

static void a_slow_network_makes_it_look_farther(void **state)
{
    struct stage *stage = *state;
    walk_east(stage, MINE);
    stage_tell(stage, stage_crate((struct point3){9396, 0, 0}));
    stage_run(stage, 400);
    stage_tell(stage, (struct message){MESSAGE_PONG, .ping = {0, START_MS + 200}});
    stage_run(stage, 880);
    assert_int_equal(stage->reports, 0);
    stage_run(stage, 50);
    assert_int_equal(stage->reports, 1);
}

static void an_object_that_moves_is_reported_again(void **state)
{
    struct stage *stage = *state;
    walk_east(stage, MINE);
    stage_tell(stage, stage_crate((struct point3){2396, 0, 0}));
    stage_run(stage, 50);
    stage_tell(stage, stage_crate((struct point3){1996, 0, 0}));
    stage_run(stage, 50);
    assert_int_equal(stage->reports, 2);
    assert_int_equal(stage->report.time_ms, START_MS + 150);
}

static void a_way_that_was_clear_is_looked_at_again_after_any_change(void **state)
{
    struct stage *stage = *state;
    walk_east(stage, MINE);
    stage_run(stage, 50);
    stage_tell(stage, stage_crate((struct point3){2396, 0, 0}));
    stage_run(stage, 0);
    assert_int_equal(stage->reports, 1);
    stage_tell(stage, stage_path(MINE, 2, REASON_STOP, stage->now_ms, HERE));
    stage_run(stage, 50);
    stage_tell(stage, stage_path(MINE, 3, REASON_MOVE, stage->now_ms, EAST));
    stage_run(stage, 0);
    assert_int_equal(stage->reports, 2);
}

static void a_patrol_is_met_where_it_will_be(void **state)
{
    struct stage *stage = *state;
    const struct point3 rails[] = {{20792, 0, 0}, {0, 0, 0}};
    struct message cart = stage_crate(HERE[0]);
    cart.object.patrol = (struct motion_plan){START_MS, 4000, rails, 2};
    walk_east(stage, MINE);
    stage_tell(stage, cart);
    stage_run(stage, 2200);
    assert_int_equal(stage->reports, 1);
    assert_int_equal(stage->report.time_ms, START_MS + 2424);
}

static void static_objects_other_floors_and_replaced_stretches_raise_no_report(void **state)
{
    struct stage *stage = *state;
    struct message wall = stage_crate((struct point3){3000, 0, 0});
    wall.object.id = 6;
    wall.object.dynamic = false;
    struct message lamp = stage_crate((struct point3){6000, 1800, 0});
    lamp.object.id = 7;
    const struct point3 halt[] = {{10000, 0, 0}, {10000, 0, 0}};
    stage_tell(stage, wall);
    stage_tell(stage, lamp);
    stage_tell(stage, stage_crate((struct point3){11500, 0, 0}));
    walk_east(stage, MINE);
    stage_tell(stage, stage_path(MINE, 2, REASON_STOP, START_MS + 2500, halt));
    stage_run(stage, 6000);
    assert_int_equal(stage->reports, 0);
    assert_int_equal(stage->arrivals, 0);
}

static void arrivals_come_once_as_each_is_drawn_arriving(void **state)
{
    struct stage *stage = *state;
    walk_east(stage, MINE);
    walk_east(stage, THEIRS);
    stage_run(stage, 5050);
    assert_int_equal(stage->arrived_ms, START_MS + 5000);
    stage_run(stage, 1000);
    assert_int_equal(stage->arrived_ms, START_MS + 5000 + DELAY_MS);
    assert_int_equal(stage->arrivals, 2);
}

static void the_end_of_a_retreat_is_no_arrival(void **state)
{
    struct stage *stage = *state;
    struct message retreat = stage_path(MINE, 1, REASON_BLOCKED, START_MS, EAST);
    retreat.path.interim = true;
    stage_tell(stage, retreat);
    stage_run(stage, 6000);
    stage_tell(stage, stage_path(MINE, 2, REASON_RESUMED, stage->now_ms, EAST));
    stage_run(stage, 1000);
    assert_int_equal(stage->arrivals, 0);
    stage_run(stage, 5000);
    assert_int_equal(stage->arrivals, 1);
}

static void one_who_leaves_or_goes_on_at_once_has_still_arrived(void **state)
{
    struct stage *stage = *state;
    walk_east(stage, THEIRS);
    stage_run(stage, 5010);
    stage_tell(stage, stage_path(THEIRS, 2, REASON_MOVE, stage->now_ms, EAST));
    stage_run(stage, 4990);
    assert_int_equal(stage->arrivals, 1);
    stage_tell(stage, (struct message){MESSAGE_CHARACTER_GONE, .character = {.id = THEIRS}});
    stage_run(stage, 0);
    assert_int_equal(stage->arrivals, 2);
    assert_null(replica_newest_path(stage->replica, THEIRS));
}

static void a_wait_is_no_arrival_but_a_move_to_here_is(void **state)
{
    struct stage *stage = *state;
    stage_tell(stage, stage_path(MINE, 1, REASON_COLLISION, START_MS, HERE));
    stage_tell(stage, stage_path(MINE, 2, REASON_RESUMED, START_MS + 2000, EAST));
    stage_run(stage, 1000);
    assert_int_equal(stage->arrivals, 0);
    stage_tell(stage, stage_path(MINE, 3, REASON_MOVE, stage->now_ms, HERE));
    stage_run(stage, 9000);
    assert_int_equal(stage->arrivals, 1);
}

static void a_reset_forgets_the_view_and_keeps_ownership(void **state)
{
    struct stage *stage = *state;
    stage_tell(stage, stage_crate(HERE[0]));
    stage_tell(stage, (struct message){.type = MESSAGE_RESET});
    stage_run(stage, 0);
    assert_false(replica_is_ready(stage->replica));
    assert_int_equal(replica_character_count(stage->replica), 0);
    assert_int_equal(replica_object_count(stage->replica), 0);
    stage_tell(stage, (struct message){MESSAGE_CLOCK, .clock = {6000, 0}});
    stage_tell(stage, (struct message){MESSAGE_CHARACTER, .character = {MINE, .radius_mm = 400}});
    stage_tell(stage, stage_path(MINE, 0, REASON_MOVE, 0, EAST));
    stage_tell(stage, (struct message){.type = MESSAGE_READY});
    stage_run(stage, 500);
    assert_true(replica_is_ready(stage->replica) && replica_owns(stage->replica, MINE));
    assert_int_equal(replica_time_ms(stage->replica), 6000);
    // That walk was over before it came into view.
    assert_int_equal(stage->arrivals, 0);
}

static void nonsense_from_the_server_is_an_error(void **state)
{
    struct stage *stage = *state;
    const struct point2 bow[] = {{0, 0}, {9, 9}, {9, 0}, {0, 9}};
    struct message crossed = stage_crate(HERE[0]);
    crossed.object.form = (struct form){FORM_OUTLINE, {0, 1, 0}, bow, 4};
    const struct message bad[] = {
        crossed,
        stage_path(99, 1, REASON_MOVE, 0, EAST),
        {MESSAGE_WELCOME, .welcome = {.version = 2}},
        {MESSAGE_CLOCK, .clock = {-1, 0}},
        {MESSAGE_STOP, .command = {.character = 1}},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct error error = {{0}};
        batch_clear(&stage->news);
        stage_tell(stage, bad[i]);
        assert_false(replica_receive(stage->replica, batch_bytes(&stage->news), 0, &error));
        assert_true(strlen(error.text) > 0);
    }
}

static void many_commands_split_into_packets_that_the_server_takes(void **state)
{
    struct stage *stage = *state;
    uint32_t last = 0;
    for (int i = 0; i < 30000; i++) {
        last = replica_send(stage->replica,
                            (struct message){MESSAGE_STOP, .command = {.character = MINE}});
    }
    struct batch_reader *reader = batch_reader_create();
    uint32_t seen = 0;
    struct bytes packet;
    while (replica_next_packet(stage->replica, &packet)) {
        struct error error;
        struct message message;
        assert_in_range(packet.size, 1, PROTO_CLIENT_BATCH_LIMIT);
        assert_true(batch_reader_open(reader, packet, &error));
        while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
            assert_int_equal(message.request, ++seen);
        }
    }
    assert_int_equal(seen, last);
    batch_reader_destroy(reader);
}

static void unread_events_are_capped_and_the_newest_kept(void **state)
{
    struct stage *stage = *state;
    for (uint32_t i = 1; i <= REPLICA_EVENT_LIMIT + 10; i++) {
        stage_tell(stage, (struct message){.type = MESSAGE_DONE, .request = i});
    }
    struct error error;
    assert_true(replica_receive(stage->replica, batch_bytes(&stage->news), 0, &error));
    struct replica_event event;
    assert_true(replica_next_event(stage->replica, &event));
    assert_int_equal(event.message->request, 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_higher_seq_takes_over_from_its_start_time),
        STAGE_TEST(many_paths_wait_their_turns_and_old_ones_are_forgotten),
        STAGE_TEST(a_coming_collision_is_reported_once_and_300_ms_ahead),
        STAGE_TEST(a_slow_network_makes_it_look_farther),
        STAGE_TEST(an_object_that_moves_is_reported_again),
        STAGE_TEST(a_way_that_was_clear_is_looked_at_again_after_any_change),
        STAGE_TEST(a_patrol_is_met_where_it_will_be),
        STAGE_TEST(static_objects_other_floors_and_replaced_stretches_raise_no_report),
        STAGE_TEST(arrivals_come_once_as_each_is_drawn_arriving),
        STAGE_TEST(the_end_of_a_retreat_is_no_arrival),
        STAGE_TEST(one_who_leaves_or_goes_on_at_once_has_still_arrived),
        STAGE_TEST(a_wait_is_no_arrival_but_a_move_to_here_is),
        STAGE_TEST(a_reset_forgets_the_view_and_keeps_ownership),
        STAGE_TEST(nonsense_from_the_server_is_an_error),
        STAGE_TEST(many_commands_split_into_packets_that_the_server_takes),
        STAGE_TEST(unread_events_are_capped_and_the_newest_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
