// Sensors report each entry and exit at its exact millisecond. The witness holds every test to that
// as well.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

static uint32_t put_sensor(struct rig *rig, struct message_put put)
{
    size_t first = rig->witness.events.count;
    put.has_at = true;
    put.has_sensor = true;
    put.sensor = true;
    rig_do(rig, (struct message){MESSAGE_PUT, .put = put});
    return rig->witness.events.items[first].message->object.id;
}

static uint32_t put_plate(struct rig *rig, struct point3 centre)
{
    return put_sensor(
        rig, (struct message_put){"plate", .form = {SHAPE_SPEC_BOX, .size_mm = {2000, 50, 2000}},
                                  .at = centre});
}

// Entries are given as their times, and exits as the negatives of theirs.
static void assert_crossings(const struct rig *rig, const int64_t *expected_ms, size_t count)
{
    size_t seen = 0;
    for (size_t i = 0; i < rig->witness.events.count; i++) {
        const struct witnessed *event = &rig->witness.events.items[i];
        enum message_type type = event->message->type;
        if (type == MESSAGE_ENTERED || type == MESSAGE_EXITED) {
            assert_true(seen < count);
            assert_int_equal(event->message->crossing.time_ms, event->time_ms);
            assert_int_equal(type == MESSAGE_ENTERED ? event->time_ms : -event->time_ms,
                             expected_ms[seen++]);
        }
    }
    assert_int_equal(seen, count);
}

#define ASSERT_CROSSINGS(rig, ...)                        \
    assert_crossings(rig, (const int64_t[]){__VA_ARGS__}, \
                     COUNT_OF(((const int64_t[]){__VA_ARGS__})))

static void walker_enters_and_exits_at_the_exact_millisecond(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 200, 20]}]}");
    put_plate(rig, at(10, 10));
    put_sensor(rig, (struct message_put){
                        "far", .form = {SHAPE_SPEC_CYLINDER, .size_mm = {5000, 2000, 5000}},
                        .at = at(150, 13)});
    uint32_t walker = rig_join(rig, at(5, 10));
    rig_move(rig, walker, at(195, 10));
    rig_run(rig, 50000);
    ASSERT_CROSSINGS(rig, 1000, -1501, 35250, -37251);
    assert_int_equal(witness_path_count(&rig->witness, walker), 2);
    assert_int_equal(sim_next_due_ms(rig->sim), INT64_MAX);
    rig_destroy(rig);
}

static void path_that_is_replaced_crosses_nothing(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    put_plate(rig, at(10, 10));
    uint32_t walker = rig_join(rig, at(5, 10));
    rig_move(rig, walker, at(30, 10));
    rig_run(rig, 990);
    rig_limit(rig, walker, 0, 2000);
    rig_run(rig, 3000);
    ASSERT_CROSSINGS(rig, 3000, -3501);
    rig_destroy(rig);
}

static void spawn_teleport_layer_and_leave_are_crossings(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    put_plate(rig, at(10, 10));
    rig_do(rig, (struct message){MESSAGE_PUT, .put = {"plate", .has_layer = true, .layer = 0}});
    const struct message requests[] = {
        {MESSAGE_JOIN, .join = {true, .start = at(10, 10)}},
        {MESSAGE_TELEPORT, .command = {1, .to = at(20, 10)}},
        {MESSAGE_TELEPORT, .command = {1, .to = at(10.5, 10)}},
        {MESSAGE_SET, .command = {1, .settings = {.has_layer = true, .filter.layer = 1}}},
        {MESSAGE_SET, .command = {1, .settings = {.has_layer = true}}},
        {MESSAGE_LEAVE, .command = {.character = 1}},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        rig_run(rig, 100);
        rig_do(rig, requests[i]);
    }
    ASSERT_CROSSINGS(rig, 100, -200, 300, -400, 500, -600);
    rig_destroy(rig);
}

static void sensor_that_is_put_moved_or_removed_reports_who_stands_there(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(10, 10));
    const struct point3 places[] = {
        at(10, 10), at(35, 10), {10000, 1700, 10000}, {10000, 1800, 10000}, at(10, 10.5)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        rig_run(rig, 100);
        put_plate(rig, places[i]);
    }
    rig_run(rig, 100);
    rig_remove(rig, "plate");
    ASSERT_CROSSINGS(rig, 100, -200, 300, -400, 500, -600);
    assert_int_equal(witness_path_count(&rig->witness, walker), 1);
    rig_destroy(rig);
}

static void patrolling_sensor_sweeps_over_one_who_stands(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(10, 10));
    struct point3 points[] = {at(5, 10), at(15, 10)};
    put_sensor(rig,
               (struct message_put){"beam", .form = {SHAPE_SPEC_BOX, .size_mm = {1000, 2000, 4000}},
                                    .at = points[0], .has_patrol = true, .patrol = {points, 2},
                                    .patrol_speed_mm_s = 2000});
    rig_run(rig, 9000);
    ASSERT_CROSSINGS(rig, 2250, -2751, 7250, -7751);
    assert_int_equal(witness_path_count(&rig->witness, walker), 1);
    rig_destroy(rig);
}

static void walk_along_a_concave_outline_is_reported_once_for_each_arm(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    const struct point2 outline[] = {{0, 0},       {6000, 0},    {6000, 4000}, {4000, 4000},
                                     {4000, 2000}, {2000, 2000}, {2000, 4000}, {0, 4000}};
    put_sensor(rig,
               (struct message_put){
                   "hall", .form = {SHAPE_SPEC_OUTLINE, {0, 2000, 0}, outline, COUNT_OF(outline)},
                   .at = at(9, 6)});
    rig_move(rig, rig_join(rig, at(5, 10)), at(30, 10));
    rig_run(rig, 4000);
    ASSERT_CROSSINGS(rig, 1000, -1501, 2000, -2501);
    rig_destroy(rig);
}

static void sensor_is_no_obstacle_to_a_client_that_knows_none(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    size_t first = rig->witness.events.count;
    put_plate(rig, at(10, 10));
    const struct message_object *sent = &rig->witness.events.items[first].message->object;
    assert_false(sent->dynamic);
    assert_int_equal(sent->form.kind, SHAPE_SPEC_NONE);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walker_enters_and_exits_at_the_exact_millisecond),
        cmocka_unit_test(path_that_is_replaced_crosses_nothing),
        cmocka_unit_test(spawn_teleport_layer_and_leave_are_crossings),
        cmocka_unit_test(sensor_that_is_put_moved_or_removed_reports_who_stands_there),
        cmocka_unit_test(patrolling_sensor_sweeps_over_one_who_stands),
        cmocka_unit_test(walk_along_a_concave_outline_is_reported_once_for_each_arm),
        cmocka_unit_test(sensor_is_no_obstacle_to_a_client_that_knows_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
