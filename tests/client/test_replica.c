#include "tests/client/replica_fixture.h"

#include <string.h>

// Five seconds' walk.
static const struct point3 EAST[] = {{0, 0, 0}, {20000, 0, 0}};
static const struct point3 HERE[2];

static void walk_east(struct replica_fixture *fixture, uint32_t character)
{
    fixture_queue(fixture, fixture_path(character, 1, REASON_MOVE, START_MS, EAST));
}

static void a_higher_seq_takes_over_from_its_start_time(void **state)
{
    struct replica_fixture *fixture = *state;
    walk_east(fixture, MINE);
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_RESUMED, START_MS + 900, EAST));
    fixture_run(fixture, 0);
    assert_int_equal(replica_path_at(fixture->replica, MINE, START_MS + 899)->seq, 1);
    assert_int_equal(replica_path_at(fixture->replica, MINE, START_MS + 900)->seq, 2);
    fixture_queue(fixture, fixture_path(MINE, 3, REASON_STOP, START_MS + 500, HERE));
    fixture_queue(fixture, fixture_path(MINE, 3, REASON_MOVE, START_MS + 600, EAST));
    walk_east(fixture, MINE);
    fixture_run(fixture, 0);
    assert_int_equal(replica_path_at(fixture->replica, MINE, START_MS + 900)->reason, REASON_STOP);
    assert_int_equal(fixture->paths, 3);
}

static void many_paths_wait_their_turns_and_old_ones_are_forgotten(void **state)
{
    struct replica_fixture *fixture = *state;
    for (uint32_t seq = 1; seq <= 20; seq++) {
        const struct point3 ends[] = {{0, 0, 0}, {(int32_t)seq, 0, 0}};
        fixture_queue(fixture, fixture_path(MINE, seq, REASON_MOVE, START_MS + seq * 1000, ends));
        fixture_run(fixture, seq == 10 ? 5500 : 0);
    }
    for (uint32_t second = 1; second <= 20; second++) {
        const struct replica_path *path =
            replica_path_at(fixture->replica, MINE, START_MS + second * 1000);
        assert_int_equal(path->seq, max_i64(second, 4));
        assert_int_equal(ARRAY_LAST(path->motion.points).x, path->seq);
    }
}

static void a_coming_collision_is_reported_once_and_300_ms_ahead(void **state)
{
    struct replica_fixture *fixture = *state;
    walk_east(fixture, MINE);
    walk_east(fixture, THEIRS);
    fixture_queue(fixture, fixture_crate((struct point3){9396, 0, 0}));
    fixture_run(fixture, 1690);
    assert_int_equal(fixture->reports, 0);
    fixture_run(fixture, 40);
    assert_int_equal(fixture->reports, 1);
    assert_int_equal(fixture->report.character, MINE);
    assert_int_equal(fixture->report.seq, 1);
    assert_int_equal(fixture->report.object, 5);
    assert_int_equal(fixture->report.time_ms, START_MS + 2000);
    fixture_run(fixture, 3000);
    assert_int_equal(fixture->reports, 1);
}

static void a_slow_network_makes_it_look_farther(void **state)
{
    struct replica_fixture *fixture = *state;
    walk_east(fixture, MINE);
    fixture_queue(fixture, fixture_crate((struct point3){9396, 0, 0}));
    fixture_run(fixture, 400);
    fixture_queue(fixture, (struct message){MESSAGE_PONG, .ping = {0, START_MS + 200}});
    fixture_run(fixture, 880);
    assert_int_equal(fixture->reports, 0);
    fixture_run(fixture, 50);
    assert_int_equal(fixture->reports, 1);
}

static void an_object_that_moves_is_reported_again(void **state)
{
    struct replica_fixture *fixture = *state;
    walk_east(fixture, MINE);
    fixture_queue(fixture, fixture_crate((struct point3){2396, 0, 0}));
    fixture_run(fixture, 50);
    fixture_queue(fixture, fixture_crate((struct point3){1996, 0, 0}));
    fixture_run(fixture, 50);
    assert_int_equal(fixture->reports, 2);
    assert_int_equal(fixture->report.time_ms, START_MS + 150);
}

static void a_way_that_was_clear_is_looked_at_again_after_any_change(void **state)
{
    struct replica_fixture *fixture = *state;
    walk_east(fixture, MINE);
    fixture_run(fixture, 50);
    fixture_queue(fixture, fixture_crate((struct point3){2396, 0, 0}));
    fixture_run(fixture, 0);
    assert_int_equal(fixture->reports, 1);
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_STOP, fixture->now_ms, HERE));
    fixture_run(fixture, 50);
    fixture_queue(fixture, fixture_path(MINE, 3, REASON_MOVE, fixture->now_ms, EAST));
    fixture_run(fixture, 0);
    assert_int_equal(fixture->reports, 2);
}

static void a_patrol_is_met_where_it_will_be(void **state)
{
    struct replica_fixture *fixture = *state;
    const struct point3 rails[] = {{20792, 0, 0}, {0, 0, 0}};
    struct message cart = fixture_crate(HERE[0]);
    cart.object.patrol = (struct motion_spec){START_MS, 4000, rails, 2};
    walk_east(fixture, MINE);
    fixture_queue(fixture, cart);
    fixture_run(fixture, 2200);
    assert_int_equal(fixture->reports, 1);
    assert_int_equal(fixture->report.time_ms, START_MS + 2424);
}

static void static_objects_other_floors_and_replaced_stretches_raise_no_report(void **state)
{
    struct replica_fixture *fixture = *state;
    struct message wall = fixture_crate((struct point3){3000, 0, 0});
    wall.object.id = 6;
    wall.object.dynamic = false;
    struct message lamp = fixture_crate((struct point3){6000, 1800, 0});
    lamp.object.id = 7;
    const struct point3 halt[] = {{10000, 0, 0}, {10000, 0, 0}};
    fixture_queue(fixture, wall);
    fixture_queue(fixture, lamp);
    fixture_queue(fixture, fixture_crate((struct point3){11500, 0, 0}));
    walk_east(fixture, MINE);
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_STOP, START_MS + 2500, halt));
    fixture_run(fixture, 6000);
    assert_int_equal(fixture->reports, 0);
    assert_int_equal(fixture->arrivals, 0);
}

static void arrivals_come_once_as_each_is_drawn_arriving(void **state)
{
    struct replica_fixture *fixture = *state;
    walk_east(fixture, MINE);
    walk_east(fixture, THEIRS);
    fixture_run(fixture, 5050);
    assert_int_equal(fixture->arrived_ms, START_MS + 5000);
    fixture_run(fixture, 1000);
    assert_int_equal(fixture->arrived_ms, START_MS + 5000 + DELAY_MS);
    assert_int_equal(fixture->arrivals, 2);
}

static void the_end_of_a_retreat_is_no_arrival(void **state)
{
    struct replica_fixture *fixture = *state;
    struct message retreat = fixture_path(MINE, 1, REASON_BLOCKED, START_MS, EAST);
    retreat.path.interim = true;
    fixture_queue(fixture, retreat);
    fixture_run(fixture, 6000);
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_RESUMED, fixture->now_ms, EAST));
    fixture_run(fixture, 1000);
    assert_int_equal(fixture->arrivals, 0);
    fixture_run(fixture, 5000);
    assert_int_equal(fixture->arrivals, 1);
}

static void one_who_leaves_or_goes_on_at_once_has_still_arrived(void **state)
{
    struct replica_fixture *fixture = *state;
    walk_east(fixture, THEIRS);
    fixture_run(fixture, 5010);
    fixture_queue(fixture, fixture_path(THEIRS, 2, REASON_MOVE, fixture->now_ms, EAST));
    fixture_run(fixture, 4990);
    assert_int_equal(fixture->arrivals, 1);
    fixture_queue(fixture, (struct message){MESSAGE_CHARACTER_GONE, .character = {.id = THEIRS}});
    fixture_run(fixture, 0);
    assert_int_equal(fixture->arrivals, 2);
    assert_null(replica_newest_path(fixture->replica, THEIRS));
}

static void a_wait_is_no_arrival_but_a_move_to_here_is(void **state)
{
    struct replica_fixture *fixture = *state;
    fixture_queue(fixture, fixture_path(MINE, 1, REASON_COLLISION, START_MS, HERE));
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_RESUMED, START_MS + 2000, EAST));
    fixture_run(fixture, 1000);
    assert_int_equal(fixture->arrivals, 0);
    fixture_queue(fixture, fixture_path(MINE, 3, REASON_MOVE, fixture->now_ms, HERE));
    fixture_run(fixture, 9000);
    assert_int_equal(fixture->arrivals, 1);
}

static void a_reset_forgets_the_view_and_keeps_ownership(void **state)
{
    struct replica_fixture *fixture = *state;
    fixture_queue(fixture, fixture_crate(HERE[0]));
    fixture_queue(fixture, (struct message){.type = MESSAGE_RESET});
    fixture_run(fixture, 0);
    assert_false(replica_is_ready(fixture->replica));
    assert_int_equal(replica_character_count(fixture->replica), 0);
    assert_int_equal(replica_object_count(fixture->replica), 0);
    fixture_queue(fixture, (struct message){MESSAGE_CLOCK, .clock = {6000, 0}});
    fixture_queue(fixture,
                  (struct message){MESSAGE_CHARACTER, .character = {MINE, .radius_mm = 400}});
    fixture_queue(fixture, fixture_path(MINE, 0, REASON_MOVE, 0, EAST));
    fixture_queue(fixture, (struct message){.type = MESSAGE_READY});
    fixture_run(fixture, 500);
    assert_true(replica_is_ready(fixture->replica) && replica_owns(fixture->replica, MINE));
    assert_int_equal(replica_time_ms(fixture->replica), 6000);
    // That walk was over before it came into view.
    assert_int_equal(fixture->arrivals, 0);
}

static void nonsense_from_the_server_is_an_error(void **state)
{
    struct replica_fixture *fixture = *state;
    const struct point2 bow[] = {{0, 0}, {9, 9}, {9, 0}, {0, 9}};
    struct message crossed = fixture_crate(HERE[0]);
    crossed.object.form = (struct shape_spec){SHAPE_SPEC_OUTLINE, {0, 1, 0}, bow, 4};
    const struct message bad[] = {
        crossed,
        fixture_path(99, 1, REASON_MOVE, 0, EAST),
        {MESSAGE_WELCOME, .welcome = {.version = 2}},
        {MESSAGE_CLOCK, .clock = {-1, 0}},
        {MESSAGE_STOP, .command = {.character = 1}},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct error error = {{0}};
        batch_clear(&fixture->batch);
        fixture_queue(fixture, bad[i]);
        assert_false(replica_receive(fixture->replica, batch_bytes(&fixture->batch), 0, &error));
        assert_true(strlen(error.text) > 0);
    }
}

static void many_commands_split_into_packets_that_the_server_takes(void **state)
{
    struct replica_fixture *fixture = *state;
    uint32_t last = 0;
    for (int i = 0; i < 30000; i++) {
        last = replica_send(fixture->replica,
                            (struct message){MESSAGE_STOP, .command = {.character = MINE}});
    }
    struct batch_reader *reader = batch_reader_create();
    uint32_t seen = 0;
    struct bytes packet;
    while (replica_next_packet(fixture->replica, &packet)) {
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
    struct replica_fixture *fixture = *state;
    for (uint32_t i = 1; i <= REPLICA_EVENT_LIMIT + 10; i++) {
        fixture_queue(fixture, (struct message){.type = MESSAGE_DONE, .request = i});
    }
    struct error error;
    assert_true(replica_receive(fixture->replica, batch_bytes(&fixture->batch), 0, &error));
    struct replica_event event;
    assert_true(replica_next_event(fixture->replica, &event));
    assert_int_equal(event.message->request, 11);
}

static void only_an_object_that_blocks_the_character_is_reported(void **state)
{
    struct replica_fixture *fixture = *state;
    const struct point3 way[] = {{0, 0, 0}, {20000, 0, 0}};
    struct message me = {MESSAGE_CHARACTER, .character = {MINE, 400, .filter = {1 << 3, 2}}};
    fixture_queue(fixture, me);
    fixture_queue(fixture, fixture_path(MINE, 1, REASON_MOVE, START_MS, way));
    struct message sensor = fixture_crate((struct point3){2400, 0, 0});
    struct message elsewhere = sensor;
    struct message door = sensor;
    sensor.object.sensor_form = sensor.object.form;
    sensor.object.form.kind = SHAPE_SPEC_NONE;
    sensor.object.dynamic = false;
    elsewhere.object.filter = (struct object_filter){.has_layer = true, .layer = 1};
    door.object.filter = (struct object_filter){.has_lock = true, .lock = 3};
    const struct message passable[] = {sensor, elsewhere, door};
    for (size_t i = 0; i < COUNT_OF(passable); i++) {
        fixture_queue(fixture, passable[i]);
        fixture_run(fixture, 0);
        assert_int_equal(fixture->reports, 0);
    }
    me.character.filter.keys = 0;
    fixture_queue(fixture, me);
    fixture_run(fixture, 0);
    assert_int_equal(fixture->reports, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(only_an_object_that_blocks_the_character_is_reported),
        FIXTURE_TEST(a_higher_seq_takes_over_from_its_start_time),
        FIXTURE_TEST(many_paths_wait_their_turns_and_old_ones_are_forgotten),
        FIXTURE_TEST(a_coming_collision_is_reported_once_and_300_ms_ahead),
        FIXTURE_TEST(a_slow_network_makes_it_look_farther),
        FIXTURE_TEST(an_object_that_moves_is_reported_again),
        FIXTURE_TEST(a_way_that_was_clear_is_looked_at_again_after_any_change),
        FIXTURE_TEST(a_patrol_is_met_where_it_will_be),
        FIXTURE_TEST(static_objects_other_floors_and_replaced_stretches_raise_no_report),
        FIXTURE_TEST(arrivals_come_once_as_each_is_drawn_arriving),
        FIXTURE_TEST(the_end_of_a_retreat_is_no_arrival),
        FIXTURE_TEST(one_who_leaves_or_goes_on_at_once_has_still_arrived),
        FIXTURE_TEST(a_wait_is_no_arrival_but_a_move_to_here_is),
        FIXTURE_TEST(a_reset_forgets_the_view_and_keeps_ownership),
        FIXTURE_TEST(nonsense_from_the_server_is_an_error),
        FIXTURE_TEST(many_commands_split_into_packets_that_the_server_takes),
        FIXTURE_TEST(unread_events_are_capped_and_the_newest_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
