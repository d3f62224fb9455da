// Jumps, drops and ladders: their kinds and speeds, and that nobody stops in the air.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

static enum leg_kind kind_now(const struct rig *rig, uint32_t character)
{
    return witness_path_at(&rig->witness, character, rig->now_ms)->kind;
}

static int64_t time_spent_ms(const struct rig *rig, uint32_t character, enum leg_kind kind)
{
    int64_t spent_ms = 0;
    for (int64_t time_ms = 0; time_ms < rig->now_ms; time_ms++) {
        spent_ms += witness_path_at(&rig->witness, character, time_ms)->kind == kind;
    }
    return spent_ms;
}

// The character is 1 m into the jump, which takes 500 ms in all.
static struct rig *create_in_mid_jump(void)
{
    struct rig *rig = rig_create(CHASM);
    rig_steer(rig, rig_join(rig, at(10.5, 5)), 1, 0);
    rig_run(rig, 1100);
    assert_int_equal(kind_now(rig, 1), LEG_JUMP);
    return rig;
}

static void each_edge_is_a_path_of_its_own_kind_and_speed(void **state)
{
    (void)state;
    for (int solid = 0; solid < 2; solid++) {
        struct rig *rig = rig_create(CHASM);
        uint32_t walker = rig_join(rig, at(10.5, 5));
        rig_set(rig, walker, (struct message_settings){.has_solid = true, .solid = solid});
        rig_move(rig, walker, (struct point3){35000, 3000, 15000});
        rig_run(rig, 12000);
        assert_int_equal(rig_where(rig, walker).y, 3000);
        assert_int_equal(witness_reason_count(&rig->witness, walker, REASON_BLOCKED), 0);
        rig_move(rig, walker, at(25, 15));
        rig_run(rig, 4000);
        ASSERT_NEAR(rig_where(rig, walker), at(25, 15), 0);
        assert_in_range(time_spent_ms(rig, walker, LEG_JUMP), 499, 502);
        assert_in_range(time_spent_ms(rig, walker, LEG_CLIMB), 2999, 3002);
        assert_in_range(time_spent_ms(rig, walker, LEG_DROP), 456, 460);
        rig_destroy(rig);
    }
}

static void jump_is_finished_whatever_is_asked(void **state)
{
    (void)state;
    const struct message requests[] = {
        {MESSAGE_STOP, .command = {.character = 1}},
        {MESSAGE_STEER, .command = {1, .direction = {0, 1}}},
        {MESSAGE_MOVE, .command = {1, .to = {5000, 0, 5000}}},
        {MESSAGE_LIMIT, .command = {1, .duration_ms = 200}},
        {MESSAGE_PUSH, .command = {1, .direction = {0, 2000}, .duration_ms = 100}},
        {MESSAGE_SET, .command = {1, .settings = {.has_layer = true, .filter.layer = 3}}},
        {MESSAGE_SET_EDGE, .edge = {"ways", 0, false}},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        struct rig *rig = create_in_mid_jump();
        rig_do(rig, requests[i]);
        rig_run(rig, 400);
        ASSERT_NEAR(rig_where(rig, 1), at(19.5, 5), 15);
        rig_run(rig, 3000);
        rig_destroy(rig);
    }
}

static void character_that_lands_in_a_crate_is_pushed_out_on_the_ground(void **state)
{
    (void)state;
    struct rig *rig = create_in_mid_jump();
    rig_do(rig, (struct message){MESSAGE_STOP, .command.character = 1});
    rig_box(rig, "crate", at(19.8, 5), 1, 1);
    rig_run(rig, 1000);
    assert_true(rig_where(rig, 1).x >= 19400);
    ASSERT_NEAR(rig_where(rig, 1), at(19.5, 5), 1500);
    rig_destroy(rig);
}

static void character_does_not_take_off_towards_a_crate_that_has_landed(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CHASM);
    rig_move(rig, rig_join(rig, at(10.5, 5)), at(25, 5));
    rig_run(rig, 900);
    rig_box(rig, "crate", at(19.8, 5), 1, 1);
    rig_run(rig, 3000);
    assert_true(rig_where(rig, 1).x <= 14600);
    assert_int_equal(time_spent_ms(rig, 1, LEG_JUMP), 0);
    rig_destroy(rig);
}

static void crowd_crosses_a_jump_both_ways_and_never_waits_in_the_air(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CHASM);
    for (int i = 0; i < 10; i++) {
        uint32_t walker = rig_join(rig, at(i % 2 ? 9 : 25, 2 + i));
        rig_move(rig, walker, at(i % 2 ? 27 : 5, 2 + i));
    }
    rig_run(rig, 30000);
    for (uint32_t id = 1; id <= 10; id++) {
        ASSERT_NEAR(rig_where(rig, id), at(id % 2 ? 5 : 27, 1 + id), 0);
        for (size_t i = 0; i < witness_path_count(&rig->witness, id); i++) {
            const struct message_path *path = rig->witness.characters.items[id].paths.items[i];
            assert_true(path->kind != LEG_JUMP ||
                        (path->motion.speed_mm_s == 10000 &&
                         plan_distance(path->motion.points[0],
                                       path->motion.points[path->motion.count - 1]) > 4990));
        }
    }
    rig_destroy(rig);
}

static void follower_does_not_stop_in_the_air(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CHASM);
    uint32_t follower = rig_join(rig, at(10, 5));
    rig_follow(rig, follower, rig_join(rig, at(21, 5)), 3000);
    rig_run(rig, 4000);
    ASSERT_NEAR(rig_where(rig, follower), at(19.5, 5), 0);
    rig_destroy(rig);
}

static void steering_climbs_a_ladder_and_may_rest_on_it(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CHASM);
    uint32_t walker = rig_join(rig, at(25.5, 5));
    rig_steer(rig, walker, 1, 0);
    rig_run(rig, 2500);
    rig_do(rig, (struct message){MESSAGE_STOP, .command.character = walker});
    rig_run(rig, 500);
    assert_in_range(rig_where(rig, walker).y, 1450, 1550);
    assert_int_equal(kind_now(rig, walker), LEG_CLIMB);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 90000);
    rig_limit(rig, walker, 500, 1000);
    rig_steer(rig, walker, 1, 0);
    rig_run(rig, 1000);
    assert_in_range(rig_where(rig, walker).y, 1950, 2050);
    rig_run(rig, 2000);
    assert_int_equal(rig_where(rig, walker).y, 3000);
    assert_true(rig_where(rig, walker).x > 33000);
    rig_destroy(rig);
}

// The jump over the chasm is an arc of two edges, with a node in the air.
#define ARC                                                                                        \
    "{'ground': [{'rect': [0, 0, 10, 10]}, {'rect': [14, 0, 24, 10]}], 'objects': [{'id': 'arc', " \
    "'at': [0, 0, 0],"                                                                             \
    " 'graph': {'nodes': [[9.5,0,5], [12,1,5], [14.5,0,5]], 'edges': [{'from': 0, 'to': 1, "       \
    "'kind': 'jump'},"                                                                             \
    " {'from': 1, 'to': 2, 'kind': 'jump', 'speed': 6}]}}]}"

static void arc_of_two_edges_is_one_flight(void **state)
{
    (void)state;
    const struct message requests[] = {
        {MESSAGE_STOP, .command = {.character = 1}},
        {MESSAGE_STEER, .command = {1, .direction = {-1, 0}}},
        {MESSAGE_LIMIT, .command = {1, .duration_ms = 5000}},
        {MESSAGE_SET_EDGE, .edge = {"arc", 1, false}},
    };
    // The second edge begins at 799 ms.
    static const int64_t times_ms[] = {300, 798, 799, 800, 1000};
    for (size_t i = 0; i < COUNT_OF(requests) * COUNT_OF(times_ms); i++) {
        struct rig *rig = rig_create(ARC);
        rig_steer(rig, rig_join(rig, at(9, 5)), 1, 0);
        rig_run(rig, times_ms[i % COUNT_OF(times_ms)]);
        rig_do(rig, requests[i / COUNT_OF(times_ms)]);
        rig_run(rig, 1248 - rig->now_ms);
        ASSERT_NEAR(rig_where(rig, 1), at(14.5, 5), 15);
        rig_destroy(rig);
    }
}

static void no_route_ends_at_a_node_in_the_air(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ARC);
    uint32_t walker = rig_join(rig, at(5, 5));
    rig_move(rig, walker, (struct point3){12000, 1000, 5000});
    rig_run(rig, 3000);
    assert_int_equal(rig_path(rig, walker)->status, STATUS_PARTIAL);
    rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {"arc", 1, false}});
    rig_move(rig, walker, at(20, 5));
    rig_run(rig, 3000);
    rig_steer(rig, walker, 1, 0);
    rig_run(rig, 3000);
    assert_int_equal(time_spent_ms(rig, walker, LEG_JUMP), 0);
    rig_destroy(rig);
}

static void crowd_never_waits_at_a_node_in_the_air(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ARC);
    for (int i = 0; i < 8; i++) {
        rig_move(rig, rig_join(rig, at(i % 2 ? 6 : 18, 1 + i)), at(i % 2 ? 22 : 2, 1 + i));
    }
    rig_run(rig, 30000);
    for (uint32_t id = 1; id <= 8; id++) {
        ASSERT_NEAR(rig_where(rig, id), at(id % 2 ? 2 : 22, id), 0);
        int64_t aloft_ms = 0;
        for (int64_t time_ms = 0; time_ms < rig->now_ms; time_ms += 5) {
            aloft_ms += witness_position(&rig->witness, id, time_ms).y > 0 ? 5 : 0;
        }
        assert_in_range(aloft_ms, 1100, 1135);
    }
    rig_destroy(rig);
}

static void climber_faces_the_ladder_on_the_way_down_too(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CHASM);
    uint32_t walker = rig_join(rig, (struct point3){33000, 3000, 5000});
    rig_steer(rig, walker, -1, 0);
    rig_run(rig, 2000);
    assert_int_equal(kind_now(rig, walker), LEG_CLIMB);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 90000);
    rig_steer(rig, walker, -1, 0);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 90000);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_edge_is_a_path_of_its_own_kind_and_speed),
        cmocka_unit_test(jump_is_finished_whatever_is_asked),
        cmocka_unit_test(character_that_lands_in_a_crate_is_pushed_out_on_the_ground),
        cmocka_unit_test(character_does_not_take_off_towards_a_crate_that_has_landed),
        cmocka_unit_test(crowd_crosses_a_jump_both_ways_and_never_waits_in_the_air),
        cmocka_unit_test(follower_does_not_stop_in_the_air),
        cmocka_unit_test(steering_climbs_a_ladder_and_may_rest_on_it),
        cmocka_unit_test(arc_of_two_edges_is_one_flight),
        cmocka_unit_test(no_route_ends_at_a_node_in_the_air),
        cmocka_unit_test(crowd_never_waits_at_a_node_in_the_air),
        cmocka_unit_test(climber_faces_the_ladder_on_the_way_down_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
