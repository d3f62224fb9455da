// Joining, steering, following and the other commands for a character.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

static void steer(struct rig *rig, uint32_t character, int32_t x, int32_t z)
{
    rig_do(rig, (struct message){MESSAGE_STEER, .command = {character, .direction = {x, z}}});
}

static void follow(struct rig *rig, uint32_t character, uint32_t target)
{
    rig_do(rig, (struct message){MESSAGE_FOLLOW,
                                 .command = {character, .target = target, .distance_mm = 2000}});
}

static void set_speed(struct rig *rig, uint32_t character, int32_t speed_mm_s)
{
    rig_do(rig, (struct message){MESSAGE_SPEED, .command = {character, .speed_mm_s = speed_mm_s}});
}

static const struct message *join_with_radius(struct rig *rig, int32_t radius_mm)
{
    return rig_ask(rig, HOST, (struct message){MESSAGE_JOIN, .join.radius_mm = radius_mm});
}

static void radius_rounds_up_to_one_that_is_prepared(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'radii': [0.4, 0, 1], 'ground': [{'rect': [0, 0, 9, 9]}]}");
    const int32_t asked_mm[] = {0, 1, 11, 401};
    const int32_t given_mm[] = {400, SIM_SMALLEST_RADIUS_MM, 400, 1000};
    for (size_t i = 0; i < COUNT_OF(asked_mm); i++) {
        uint32_t id = join_with_radius(rig, asked_mm[i])->character.id;
        assert_int_equal(rig->witness.characters.items[id].radius_mm, given_mm[i]);
    }
    assert_refused(join_with_radius(rig, 1001), REFUSAL_LIMIT);
    rig_destroy(rig);
}

static void without_spawns_starts_spread_over_the_largest_island(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 9, 9]}, {'rect': [20, 0, 60, 9]}]}");
    int west = 0;
    for (int i = 0; i < 100; i++) {
        struct point3 start = rig_where(rig, join_with_radius(rig, 0)->character.id);
        assert_true(start.x > 20000);
        west += start.x < 40000;
    }
    assert_in_range(west, 30, 70);
    rig_destroy(rig);
}

static void start_steps_out_of_an_object_but_needs_ground(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    rig_box(rig, "stage", at(20, 11), 16, 10);
    ASSERT_NEAR(rig_where(rig, rig_join(rig, at(20, 10))), at(20, 5.6), 5);
    assert_refused(
        rig_ask(rig, HOST, (struct message){MESSAGE_JOIN, .join = {true, .start = at(50, 10)}}),
        REFUSAL_NO_START);
    rig_destroy(rig);
}

static void speed_stop_and_teleport_take_effect_at_once(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(38, 10));
    rig_run(rig, 1000);
    set_speed(rig, walker, 1000);
    assert_int_equal(rig_path(rig, walker)->reason, REASON_SPEED);
    rig_run(rig, 1000);
    rig_do(rig, (struct message){MESSAGE_STOP, .command.character = walker});
    assert_int_equal(rig_path(rig, walker)->reason, REASON_STOP);
    rig_run(rig, 1000);
    ASSERT_NEAR(rig_where(rig, walker), at(7, 10), 0);
    rig_move(rig, walker, at(38, 10));
    rig_do(rig, (struct message){MESSAGE_TELEPORT, .command = {walker, .to = at(30, 3)}});
    rig_run(rig, 1000);
    assert_true(rig_path(rig, walker)->teleport);
    ASSERT_NEAR(rig_where(rig, walker), at(30, 3), 0);
    rig_move(rig, walker, at(30, 3));
    assert_int_equal(rig_path(rig, walker)->reason, REASON_MOVE);
    rig_destroy(rig);
}

static void steering_goes_on_without_a_pause_until_the_next_command(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 400, 20]}]}");
    uint32_t walker = rig_join(rig, at(2, 10));
    steer(rig, walker, 1, 0);
    rig_run(rig, 30000);
    ASSERT_NEAR(rig_where(rig, walker), at(122, 10), 50);
    assert_in_range(witness_reason_count(&rig->witness, walker, REASON_STEER), 2, 10);
    rig_run(rig, 1500);
    rig_do(rig, (struct message){MESSAGE_STOP, .command.character = walker});
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, walker), at(128, 10), 50);
    rig_destroy(rig);
}

static void steering_slides_along_a_wall_and_through_its_door_into_a_corner(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t walker = rig_join(rig, at(16, 2));
    steer(rig, walker, 1, 1);
    assert_in_range(witness_path_count(&rig->witness, walker), 4, 7);
    rig_run(rig, 20000);
    ASSERT_NEAR(rig_where(rig, walker), at(39.6, 19.6), 20);
    assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
    rig_destroy(rig);
}

static void steering_slides_along_oblique_walls_and_round_objects(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'polygon': [[0, 0], [60, 17], [60, 40], [0, 40]]}],"
                                 " 'objects': [{'id': 'well', 'dynamic': true, 'at': [9, 0, 11],"
                                 " 'cylinder': {'radius': 2, 'height': 1}}]}");
    uint32_t walker = rig_join(rig, at(2, 10));
    steer(rig, walker, 1, 0);
    rig_run(rig, 20000);
    ASSERT_NEAR(rig_where(rig, walker), at(59.6, 17.3), 30);
    rig_destroy(rig);
}

static void steering_head_on_stops_and_resumes_when_the_object_goes(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(2, 10));
    steer(rig, walker, 1000, 0);
    rig_box(rig, "crate", at(10, 10), 2, 2);
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, walker), at(8.6, 10), 15);
    rig_remove(rig, "crate");
    rig_run(rig, 12000);
    ASSERT_NEAR(rig_where(rig, walker), at(39.6, 10), 15);
    rig_destroy(rig);
}

static void follower_keeps_its_distance_with_few_replans(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t leader = rig_join(rig, at(4, 3));
    uint32_t follower = rig_join(rig, at(2, 2));
    set_speed(rig, leader, 1500);
    follow(rig, follower, leader);
    rig_run(rig, 200);
    rig_move(rig, leader, at(38, 3));
    for (int i = 0; i < 300; i++) {
        rig_run(rig, 100);
        assert_in_range(lround(plan_distance(rig_where(rig, leader), rig_where(rig, follower))),
                        1600, 2500);
    }
    assert_in_range(witness_reason_count(&rig->witness, follower, REASON_FOLLOW), 2, 14);
    assert_in_range(lround(plan_distance(rig_where(rig, follower), at(38, 3))), 1990, 2100);
    assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
    rig_destroy(rig);
}

static void two_who_follow_each_other_come_to_rest(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t one = rig_join(rig, at(2, 10));
    uint32_t two = rig_join(rig, at(38, 10));
    follow(rig, one, two);
    follow(rig, two, one);
    rig_run(rig, 20000);
    ASSERT_NEAR(rig_where(rig, one), rig_where(rig, two), 2100);
    assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
    rig_destroy(rig);
}

static void follower_stops_when_its_target_leaves(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t leader = rig_join(rig, at(38, 10));
    uint32_t follower = rig_join(rig, at(2, 10));
    follow(rig, follower, leader);
    rig_run(rig, 1000);
    rig_do(rig, (struct message){MESSAGE_LEAVE, .command.character = leader});
    rig_run(rig, 1000);
    ASSERT_NEAR(rig_where(rig, follower), at(6, 10), 0);
    struct message again = {MESSAGE_FOLLOW, .command = {follower, .target = leader}};
    assert_refused(rig_ask(rig, HOST, again), REFUSAL_NOT_FOUND);
    again.command.target = follower;
    assert_refused(rig_ask(rig, HOST, again), REFUSAL_INVALID);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(radius_rounds_up_to_one_that_is_prepared),
        cmocka_unit_test(without_spawns_starts_spread_over_the_largest_island),
        cmocka_unit_test(start_steps_out_of_an_object_but_needs_ground),
        cmocka_unit_test(speed_stop_and_teleport_take_effect_at_once),
        cmocka_unit_test(steering_goes_on_without_a_pause_until_the_next_command),
        cmocka_unit_test(steering_slides_along_a_wall_and_through_its_door_into_a_corner),
        cmocka_unit_test(steering_slides_along_oblique_walls_and_round_objects),
        cmocka_unit_test(steering_head_on_stops_and_resumes_when_the_object_goes),
        cmocka_unit_test(follower_keeps_its_distance_with_few_replans),
        cmocka_unit_test(two_who_follow_each_other_come_to_rest),
        cmocka_unit_test(follower_stops_when_its_target_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
