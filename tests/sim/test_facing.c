// Facing is the server's state, so the path in force and the character's own state tell it.
#include "shared/motion/facing.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

static void face(struct rig *rig, uint32_t character, int32_t yaw_mdeg)
{
    rig_do(rig, (struct message){MESSAGE_FACE,
                                 .command = {character, .has_yaw = true, .yaw_mdeg = yaw_mdeg}});
}

static void yaw_of_a_direction_is_its_angle_from_z_towards_x(void **state)
{
    (void)state;
    for (int32_t x = -50; x <= 50; x++) {
        for (int32_t z = -50; z <= 50; z++) {
            int32_t scale = (x + z) % 2 == 0 ? 1 : 40 * 1000 * 1000;
            double expected =
                fmod(atan2(x, z) * 180000 / acos(-1) + FULL_TURN_MDEG, FULL_TURN_MDEG);
            assert_true(fabs(facing_towards((struct point2){x * scale, z * scale}) - expected) <
                        0.6);
        }
    }
}

static void stop_and_teleport_carry_the_last_facing(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(20, 10));
    assert_int_equal(rig_yaw_mdeg(rig, walker), 0);
    rig_steer(rig, walker, -1, 0);
    rig_run(rig, 500);
    rig_do(rig, (struct message){MESSAGE_STOP, .command.character = walker});
    assert_int_equal(rig_yaw_mdeg(rig, walker), 270000);
    rig_do(rig, (struct message){MESSAGE_TELEPORT, .command = {walker, .to = at(5, 5)}});
    assert_int_equal(rig_yaw_mdeg(rig, walker), 270000);
    rig_destroy(rig);
}

static void move_ends_facing_its_yaw(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(20, 10));
    rig_do(rig, (struct message){MESSAGE_MOVE, .command = {walker, at(24, 10), .has_yaw = true,
                                                           .yaw_mdeg = -45000}});
    rig_run(rig, 900);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 90000);
    rig_run(rig, 200);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 315000);
    rig_destroy(rig);
}

static void face_holds_until_the_next_goal(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(20, 10));
    rig_move(rig, walker, at(24, 10));
    face(rig, walker, 180000);
    rig_run(rig, 2000);
    ASSERT_NEAR(rig_where(rig, walker), at(24, 10), 0);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 180000);
    rig_limit(rig, walker, 0, 500);
    rig_move(rig, walker, at(10, 10));
    assert_int_equal(rig_yaw_mdeg(rig, walker), 180000);
    rig_run(rig, 600);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 270000);
    rig_destroy(rig);
}

static void yaw_towards_a_target_serves_peers_that_do_not_see_it(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t guard = rig_join(rig, at(20, 10));
    uint32_t thief = rig_join(rig, at(25, 10));
    rig_do(rig, (struct message){MESSAGE_FACE, .command = {guard, .target = thief}});
    assert_int_equal(rig_yaw_mdeg(rig, guard), 90000);
    rig_move(rig, thief, at(15, 15));
    rig_run(rig, 4000);
    assert_int_equal(rig_yaw_mdeg(rig, guard), 315000);
    rig_do(rig, (struct message){MESSAGE_LEAVE, .command.character = thief});
    rig_run(rig, 1000);
    assert_int_equal(rig->witness.characters.items[guard].state->facing.target, 0);
    assert_int_equal(rig_yaw_mdeg(rig, guard), 315000);
    assert_int_equal(sim_next_due_ms(rig->sim), INT64_MAX);
    rig_destroy(rig);
}

static void face_needs_one_yaw_or_one_other_character(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t guard = rig_join(rig, at(20, 10));
    uint32_t other = rig_join(rig, at(25, 10));
    const struct message_command wrong[] = {
        {.character = guard}, {guard, .target = guard}, {guard, .has_yaw = true, .target = other}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_refused(rig_ask(rig, HOST, (struct message){MESSAGE_FACE, .command = wrong[i]}),
                       REFUSAL_INVALID);
    }
    rig_set(rig, other, (struct message_settings){.has_layer = true, .filter.layer = 1});
    assert_refused(
        rig_ask(rig, HOST, (struct message){MESSAGE_FACE, .command = {guard, .target = other}}),
        REFUSAL_NOT_FOUND);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(yaw_of_a_direction_is_its_angle_from_z_towards_x),
        cmocka_unit_test(stop_and_teleport_carry_the_last_facing),
        cmocka_unit_test(move_ends_facing_its_yaw),
        cmocka_unit_test(face_holds_until_the_next_goal),
        cmocka_unit_test(yaw_towards_a_target_serves_peers_that_do_not_see_it),
        cmocka_unit_test(face_needs_one_yaw_or_one_other_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
