#include "proto/waypoints.h"
#include "shared/base/random.h"
#include "tests/support/test.h"

#include <string.h>

// Returns the bytes that the path takes of its batch.
static size_t expect_round_trip(struct motion_spec plan)
{
    struct message sent = {
        MESSAGE_PATH,
        .path = {127, 127, REASON_TELEPORT, STATUS_PARTIAL, true, plan, .interim = true},
    };
    struct batch batch = {0};
    batch_add(&batch, &sent);
    size_t size = batch_size(&batch) - 1;
    struct batch_reader *reader = batch_reader_create();
    struct error error;
    struct message got;
    assert_true(batch_reader_open(reader, batch_bytes(&batch), &error));
    assert_int_equal(batch_reader_next(reader, &got, &error), BATCH_MESSAGE);
    assert_true(got.path.teleport && got.path.interim && got.path.status == STATUS_PARTIAL);
    assert_int_equal(got.path.motion.start_ms, plan.start_ms);
    assert_int_equal(got.path.motion.speed_mm_s, plan.speed_mm_s);
    assert_int_equal(got.path.motion.count, plan.count);
    assert_memory_equal(got.path.motion.points, plan.points, plan.count * sizeof *plan.points);
    batch_reader_destroy(reader);
    batch_finish(&batch);
    return size;
}

// Every number is at its widest here, so no such path takes more.
static void a_flat_path_of_six_points_takes_at_most_56_bytes(void **state)
{
    (void)state;
    struct point3 points[6];
    for (int i = 0; i < 6; i++) {
        points[i] = (struct point3){1000000 - i * 99999, 1000000, -1000000 + i * 99999};
    }
    int64_t after_139_years_ms = ((int64_t)1 << 42) - 1;
    struct motion_spec plan = {after_139_years_ms, MOTION_SPEED_LIMIT_MM_S, points, 6};
    assert_int_equal(expect_round_trip(plan), 56);
}

static void the_widest_leaps_and_the_last_time_survive(void **state)
{
    (void)state;
    const int32_t far = COORDINATE_LIMIT_MM;
    const struct point3 points[] = {{far, -far, far}, {-far, far, -far}, {far, far, far}};
    expect_round_trip((struct motion_spec){MOTION_TIME_LIMIT_MS, 1, points, 3});
    expect_round_trip((struct motion_spec){0, 0, points, 1});
}

static void paths_of_any_length_survive(void **state)
{
    (void)state;
    uint64_t random = 1;
    point3_array points = {0};
    for (size_t count = 1; count < 1000000; count = count * 3 + 1) {
        while (points.count < count) {
            int64_t reach = (int64_t)1 << random_between(&random, 0, 28);
            ARRAY_PUSH(points, (struct point3){(int32_t)random_between(&random, -reach, reach),
                                               (int32_t)random_between(&random, 0, 1),
                                               (int32_t)random_between(&random, -reach, reach)});
        }
        expect_round_trip((struct motion_spec){5, 4000, points.items, count});
    }
    ARRAY_FREE(points);
}

static void damaged_waypoints_are_refused_with_the_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"\x01\x01", "there is no waypoint"},
        {"\x01\x01\x02\x02", "the bytes end too soon"},
        {"\x01\x01\x02\x02\x02\x01\x02", "the bytes end too soon"},
        {"\x01\x01\x02\x02\x80", "the bytes end too soon"},
        {"\xff\xff\xff\xff\xff\xff\xff\xff\x01", "a varint is longer than 8 bytes"},
        {"\xff\xff\xff\xff\xff\xff\xff\x7f\x01\x02\x02\x02", "the start time is over 2^50"},
        {"\x01\xff\xff\x7f\x02\x02\x02", "the speed must be from 1 to 1000000"},
        {"\x01\x01\x02\x02\x02\x02\x80\x80\x80\x80\x20", "over 500 km"},
    };
    point3_array points = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes bytes = {(const uint8_t *)cases[i][0], strlen(cases[i][0])};
        struct motion_spec plan;
        struct error error;
        assert_false(waypoints_unpack_motion(bytes, &points, &plan, &error));
        assert_non_null(strstr(error.text, cases[i][1]));
    }
    ARRAY_FREE(points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_path_of_six_points_takes_at_most_56_bytes),
        cmocka_unit_test(the_widest_leaps_and_the_last_time_survive),
        cmocka_unit_test(paths_of_any_length_survive),
        cmocka_unit_test(damaged_waypoints_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
