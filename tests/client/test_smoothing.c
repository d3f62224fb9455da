#include "tests/client/replica_fixture.h"

static const struct point3 EAST[] = {{0, 0, 0}, {20000, 0, 0}};

static struct smoothed_pose pose_of(struct replica_fixture *fixture, uint32_t character)
{
    struct smoothed_pose pose;
    assert_true(replica_character_pose(fixture->replica, character, &pose));
    return pose;
}

static void expect_near(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance)) {
        fail_msg("%.6f is not within %g of %.6f", value, tolerance, expected);
    }
}

// Draws every frame of a span, and returns the longest step in the X-Z plane.
static double draw_for(struct replica_fixture *fixture, int64_t span_ms)
{
    double longest = 0;
    struct smoothed_pose before = pose_of(fixture, MINE);
    for (int64_t elapsed_ms = 0; elapsed_ms < span_ms; elapsed_ms += FRAME_MS) {
        fixture_run(fixture, FRAME_MS);
        struct smoothed_pose after = pose_of(fixture, MINE);
        longest = fmax(longest, hypot(after.position[0] - before.position[0],
                                      after.position[2] - before.position[2]));
        before = after;
    }
    return longest;
}

static void start_walk(struct replica_fixture *fixture)
{
    fixture_queue(fixture, fixture_path(MINE, 1, REASON_MOVE, START_MS, EAST));
    draw_for(fixture, 1000);
}

static void others_are_drawn_in_the_past_and_all_face_their_way(void **state)
{
    struct replica_fixture *fixture = *state;
    fixture_queue(fixture, fixture_path(THEIRS, 1, REASON_MOVE, START_MS, EAST));
    start_walk(fixture);
    expect_near(pose_of(fixture, MINE).position[0], 4, 1e-6);
    expect_near(pose_of(fixture, THEIRS).position[0], 3.6, 1e-6);
    expect_near(pose_of(fixture, MINE).velocity[0], 4, 1e-6);
    expect_near(pose_of(fixture, MINE).yaw_degrees, 90, 1e-3);
    fixture_run(fixture, 9000);
    expect_near(pose_of(fixture, MINE).velocity[0], 0, 0);
    expect_near(pose_of(fixture, THEIRS).yaw_degrees, 90, 1e-3);
}

static void positions_stay_fine_far_from_the_origin(void **state)
{
    struct replica_fixture *fixture = *state;
    const struct point3 far[] = {{499000000, 0, 0}, {499900000, 0, 0}};
    fixture_queue(fixture, fixture_path(MINE, 1, REASON_TELEPORT, START_MS, far));
    fixture_run(fixture, 0);
    replica_update(fixture->replica, START_MS * US_PER_MS + 1250);
    expect_near(pose_of(fixture, MINE).position[0], 499000.005, 1e-6);
}

static void a_late_turn_is_blended_and_then_exact(void **state)
{
    struct replica_fixture *fixture = *state;
    start_walk(fixture);
    const struct point3 north[] = {{3200, 0, 0}, {3200, 0, -20000}};
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_COLLISION, START_MS + 800, north));
    // The correction itself is 1.13 m.
    expect_near(draw_for(fixture, 1000), 0, 0.25);
    struct smoothed_pose pose = pose_of(fixture, MINE);
    expect_near(pose.position[0], 3.2, 1e-6);
    expect_near(pose.position[2], -4.8, 1e-6);
    expect_near(pose.yaw_degrees, 180, 1e-3);
}

static void one_drawn_too_far_ahead_slows_and_never_walks_backwards(void **state)
{
    struct replica_fixture *fixture = *state;
    start_walk(fixture);
    const struct point3 behind[] = {{2500, 0, 0}, {20000, 0, 0}};
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_BLOCKED, fixture->now_ms, behind));
    double x = pose_of(fixture, MINE).position[0];
    for (int frame = 0; frame < 150; frame++) {
        fixture_run(fixture, FRAME_MS);
        struct smoothed_pose pose = pose_of(fixture, MINE);
        assert_true(pose.position[0] > x);
        expect_near(pose.yaw_degrees, 90, 1e-3);
        x = pose.position[0];
    }
    expect_near(x, 8.5, 1e-6);
}

static void a_late_stop_eases_back_without_turning_round(void **state)
{
    struct replica_fixture *fixture = *state;
    start_walk(fixture);
    const struct point3 halt[] = {{3200, 0, 0}, {3200, 0, 0}};
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_STOP, START_MS + 800, halt));
    expect_near(draw_for(fixture, 1000), 0, 0.15);
    expect_near(pose_of(fixture, MINE).position[0], 3.2, 1e-6);
    expect_near(pose_of(fixture, MINE).yaw_degrees, 90, 1e-3);
}

static void a_push_slides_but_a_teleport_jumps(void **state)
{
    struct replica_fixture *fixture = *state;
    const struct point3 aside[] = {{0, 0, 1000}, {0, 0, 1000}};
    const struct point3 beyond[] = {{0, 0, 2000}, {0, 0, 2000}};
    fixture_queue(fixture, fixture_path(MINE, 1, REASON_PUSHED, START_MS + 50, aside));
    expect_near(draw_for(fixture, 1000), 0, 0.2);
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_TELEPORT, fixture->now_ms + 50, beyond));
    expect_near(draw_for(fixture, 100), 1, 1e-6);
    // A move in the same millisecond replaces a teleport, and must not lose the jump.
    fixture_queue(fixture, fixture_path(MINE, 3, REASON_TELEPORT, fixture->now_ms + 50, aside));
    fixture_queue(fixture, fixture_path(MINE, 4, REASON_MOVE, fixture->now_ms + 50, aside));
    expect_near(draw_for(fixture, 100), 1, 1e-6);
    fixture_queue(fixture, fixture_path(MINE, 5, REASON_TELEPORT, fixture->now_ms - 20, beyond));
    expect_near(draw_for(fixture, FRAME_MS), 1, 1e-6);
}

static void a_late_path_after_a_teleport_is_blended(void **state)
{
    struct replica_fixture *fixture = *state;
    fixture_queue(fixture, fixture_path(MINE, 1, REASON_TELEPORT, START_MS, EAST));
    draw_for(fixture, 200);
    const struct point3 north[] = {{0, 0, 0}, {0, 0, -20000}};
    fixture_queue(fixture, fixture_path(MINE, 2, REASON_MOVE, START_MS, north));
    expect_near(draw_for(fixture, 500), 0, 0.25);
}

static void an_object_eases_to_its_new_pose_by_the_shorter_turn(void **state)
{
    struct replica_fixture *fixture = *state;
    struct smoothed_pose pose;
    fixture_queue(fixture, fixture_crate(EAST[0]));
    fixture_run(fixture, 0);
    assert_true(replica_object_pose(fixture->replica, 5, &pose));
    struct message moved = fixture_crate((struct point3){1000, 0, 0});
    moved.object.yaw_mdeg = 340000;
    fixture_queue(fixture, moved);
    fixture_run(fixture, 40);
    assert_true(replica_object_pose(fixture->replica, 5, &pose));
    expect_near(pose.position[0], 0.5, 0.1);
    expect_near(pose.yaw_degrees, 350, 2);
    fixture_run(fixture, 1000);
    assert_true(replica_object_pose(fixture->replica, 5, &pose));
    expect_near(pose.position[0], 1, 0);
    expect_near(pose.yaw_degrees, 340, 1e-3);
}

static void a_push_keeps_its_yaw_and_a_stop_keeps_the_last_one(void **state)
{
    struct replica_fixture *fixture = *state;
    struct message push = fixture_path(THEIRS, 1, REASON_PUSHED, START_MS, EAST);
    push.path.has_yaw = true;
    push.path.keeps_yaw = true;
    push.path.yaw_mdeg = 200000;
    fixture_queue(fixture, push);
    fixture_run(fixture, 1000);
    assert_int_equal(replica_yaw_at(fixture->replica, THEIRS, fixture->now_ms), 200000);
    // The character is first drawn when the path that turned it has long been forgotten.
    const struct point3 halt[] = {{4000, 0, 0}, {4000, 0, 0}};
    for (uint32_t seq = 2; seq < 5; seq++) {
        fixture_queue(fixture, fixture_path(THEIRS, seq, REASON_STOP, fixture->now_ms, halt));
        fixture_run(fixture, 2000);
    }
    expect_near(pose_of(fixture, THEIRS).yaw_degrees, 200, 1e-3);
}

static void a_jump_ends_with_its_path(void **state)
{
    struct replica_fixture *fixture = *state;
    struct message jump = fixture_path(MINE, 1, REASON_MOVE, START_MS + 500, EAST);
    jump.path.kind = LEG_JUMP;
    fixture_queue(fixture, jump);
    fixture_run(fixture, 400);
    assert_int_equal(replica_drawn_kind(fixture->replica, MINE), LEG_WALK);
    fixture_run(fixture, 200);
    assert_int_equal(replica_drawn_kind(fixture->replica, MINE), LEG_JUMP);
    fixture_run(fixture, 5000);
    assert_int_equal(replica_drawn_kind(fixture->replica, MINE), LEG_WALK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(others_are_drawn_in_the_past_and_all_face_their_way),
        FIXTURE_TEST(positions_stay_fine_far_from_the_origin),
        FIXTURE_TEST(a_late_turn_is_blended_and_then_exact),
        FIXTURE_TEST(one_drawn_too_far_ahead_slows_and_never_walks_backwards),
        FIXTURE_TEST(a_late_stop_eases_back_without_turning_round),
        FIXTURE_TEST(a_push_slides_but_a_teleport_jumps),
        FIXTURE_TEST(a_late_path_after_a_teleport_is_blended),
        FIXTURE_TEST(a_push_keeps_its_yaw_and_a_stop_keeps_the_last_one),
        FIXTURE_TEST(a_jump_ends_with_its_path),
        FIXTURE_TEST(an_object_eases_to_its_new_pose_by_the_shorter_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
