// A follower closes at full speed, never retreats, keeps pace, and shares the ring with others.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#define PLAIN "{'ground': [{'rect': [0, 0, 120, 120]}]}"

static double gap_at(const struct rig *rig, uint32_t a, uint32_t b, int64_t time_ms)
{
    return plan_distance(witness_position(&rig->witness, a, time_ms),
                         witness_position(&rig->witness, b, time_ms));
}

static int64_t first_within_ms(const struct rig *rig, uint32_t a, uint32_t b, double gap_mm)
{
    int64_t time_ms = 0;
    while (time_ms < rig->now_ms && gap_at(rig, a, b, time_ms) > gap_mm) {
        time_ms++;
    }
    return time_ms;
}

// Counts the paths that are walked to an end that peers take for an arrival.
static int count_arrivals(const struct rig *rig, uint32_t character)
{
    const struct witnessed_character *seen = &rig->witness.characters.items[character];
    struct motion motion = {0};
    int count = 0;
    for (size_t i = 1; i < seen->paths.count; i++) {
        motion_set_path(&motion, seen->paths.items[i]->motion);
        int64_t until_ms =
            i + 1 < seen->paths.count ? seen->paths.items[i + 1]->motion.start_ms : rig->now_ms;
        count += !seen->paths.items[i]->interim && motion_end_ms(&motion) <= until_ms;
    }
    motion_finish(&motion);
    return count;
}

static struct rig *create_pair(bool is_solid, struct point3 follower, struct point3 target)
{
    struct rig *rig = rig_create(PLAIN);
    rig_set(rig, rig_join(rig, follower),
            (struct message_settings){.has_solid = true, .solid = is_solid});
    rig_join(rig, target);
    return rig;
}

static void follower_runs_to_meet_a_target_that_approaches(void **state)
{
    (void)state;
    for (int solid = 0; solid < 2; solid++) {
        struct rig *rig = create_pair(solid, at(50, 60), at(57, 60));
        rig_move(rig, 2, at(20, 60.3));
        rig_follow(rig, 1, 2, 1500);
        rig_run(rig, 3000);
        assert_in_range(first_within_ms(rig, 1, 2, 1520), 650, 800);
        for (int64_t time_ms = 0; time_ms < rig->now_ms; time_ms += 20) {
            struct point3 target = witness_position(&rig->witness, 2, time_ms);
            assert_true(plan_distance(witness_position(&rig->witness, 1, time_ms + 20), target) <=
                        plan_distance(witness_position(&rig->witness, 1, time_ms), target) + 2);
        }
        rig_destroy(rig);
    }
}

static void follower_catches_a_slower_target_arrives_once_and_keeps_pace(void **state)
{
    (void)state;
    for (int solid = 0; solid < 2; solid++) {
        struct rig *rig = create_pair(solid, at(10, 60), at(22, 60));
        rig_do(rig, (struct message){MESSAGE_SPEED, .command = {2, .speed_mm_s = 2000}});
        rig_move(rig, 2, at(110, 60));
        rig_follow(rig, 1, 2, 2000);
        rig_run(rig, 25000);
        assert_in_range(first_within_ms(rig, 1, 2, 2020), 4980, 5020);
        for (int64_t time_ms = 5020; time_ms < rig->now_ms; time_ms += 100) {
            assert_in_range(lround(gap_at(rig, 1, 2, time_ms)), 1900, 2200);
        }
        assert_int_equal(count_arrivals(rig, 1), 1);
        assert_in_range(witness_path_count(&rig->witness, 1), 3, 16);
        rig_destroy(rig);
    }
}

static void follower_in_range_stands_while_its_target_comes_nearer(void **state)
{
    (void)state;
    struct rig *rig = create_pair(true, at(50, 60), at(54, 60));
    rig_follow(rig, 1, 2, 5000);
    rig_run(rig, 500);
    rig_move(rig, 2, at(51, 60));
    rig_run(rig, 3000);
    ASSERT_NEAR(rig_where(rig, 1), at(50, 60), 0);
    assert_int_equal(count_arrivals(rig, 1), 1);
    assert_int_equal(sim_next_due_ms(rig->sim), INT64_MAX);
    rig_destroy(rig);
}

static void target_that_is_slowed_keeps_its_way_among_its_followers(void **state)
{
    (void)state;
    struct rig *rig = rig_create(PLAIN);
    uint32_t target = rig_join(rig, at(50, 60));
    rig_move(rig, target, at(70, 60));
    for (int i = 0; i < 3; i++) {
        rig_follow(rig, rig_join(rig, at(48, 59 + i)), target, 1200);
    }
    rig_run(rig, 2000);
    rig_limit(rig, target, 1500, 20000);
    rig_run(rig, 4000);
    ASSERT_NEAR(rig_where(rig, target), at(64, 60), 10);
    rig_destroy(rig);
}

// The widest angle round the target that has no follower in it, in degrees.
static int widest_opening(const struct rig *rig, uint32_t target, uint32_t count)
{
    int widest = 0;
    for (uint32_t i = 1; i <= count; i++) {
        int nearest = 360;
        for (uint32_t j = 1; j <= count; j++) {
            struct point2 a =
                point2_sub(xz_of(rig_where(rig, target + i)), xz_of(rig_where(rig, target)));
            struct point2 b =
                point2_sub(xz_of(rig_where(rig, target + j)), xz_of(rig_where(rig, target)));
            int angle =
                (int)lround((atan2(b.z, b.x) - atan2(a.z, a.x)) * 180 / acos(-1) + 360) % 360;
            nearest = i != j && angle < nearest ? angle : nearest;
        }
        widest = nearest > widest ? nearest : widest;
    }
    return widest;
}

static void followers_from_one_side_surround_their_target(void **state)
{
    (void)state;
    for (uint32_t round = 0; round < 6; round++) {
        uint32_t count = 4 + round / 2 * 2;
        struct rig *rig = rig_create(PLAIN);
        uint32_t target = rig_join(rig, at(60, 60));
        for (uint32_t i = 0; i < count; i++) {
            uint32_t follower = rig_join(rig, at(45 - (int)(i % 2), 58 + (int)(i / 2)));
            rig_set(rig, follower,
                    (struct message_settings){.has_solid = true, .solid = round % 2});
            rig_follow(rig, follower, target, 1500);
        }
        rig_run(rig, 9000);
        for (uint32_t i = 1; i <= count; i++) {
            assert_in_range(lround(gap_at(rig, target, target + i, rig->now_ms)), 1400, 1600);
            assert_int_equal(rig_path(rig, target + i)->status, STATUS_REACHED);
        }
        assert_in_range(widest_opening(rig, target, count), 0, 150);
        ASSERT_NEAR(rig_where(rig, target), at(60, 60), 0);
        rig_destroy(rig);
    }
}

static uint32_t count_within(const struct rig *rig, uint32_t target, double gap_mm)
{
    uint32_t count = 0;
    for (uint32_t id = target + 1; id < rig->witness.characters.count; id++) {
        count += rig->witness.characters.items[id].radius_mm > 0 &&
                 gap_at(rig, target, id, rig->now_ms) < gap_mm;
    }
    return count;
}

static void follower_outside_a_full_ring_is_partial_and_takes_a_place_that_comes_free(void **state)
{
    (void)state;
    struct rig *rig = rig_create(PLAIN);
    uint32_t target = rig_join(rig, at(60, 60));
    for (int i = 0; i < 12; i++) {
        rig_follow(rig, rig_join(rig, at(60 + 10 * cos(i), 60 + 10 * sin(i))), target, 1000);
    }
    rig_run(rig, 15000);
    uint32_t inner = 0;
    for (uint32_t id = target + 1; id <= target + 12; id++) {
        double gap_mm = gap_at(rig, target, id, rig->now_ms);
        assert_true(gap_mm < 3500);
        assert_int_equal(rig_path(rig, id)->status,
                         gap_mm < 1300 ? STATUS_REACHED : STATUS_PARTIAL);
        inner = gap_mm < 1100 ? id : inner;
    }
    uint32_t before = count_within(rig, target, 1300);
    assert_in_range(before, 5, 7);
    rig_do(rig, (struct message){MESSAGE_LEAVE, .command.character = inner});
    rig_run(rig, 10000);
    assert_true(count_within(rig, target, 1300) >= before);
    rig_destroy(rig);
}

static void pack_chases_a_target_that_steers_about(void **state)
{
    (void)state;
    struct rig *rig = rig_create(PLAIN);
    uint32_t target = rig_join(rig, at(60, 40));
    rig->witness.allows_any_rate = true;
    rig_do(rig, (struct message){MESSAGE_SPEED, .command = {target, .speed_mm_s = 3000}});
    for (int i = 0; i < 40; i++) {
        rig_follow(rig, rig_join(rig, at(40 + i % 8 * 1.5, 36 + (int)(i / 8) * 1.5)), target, 1500);
    }
    for (int i = 0; i < 40; i++) {
        rig_steer(rig, target, (int32_t)lround(1000 * cos(i * 0.08)),
                  (int32_t)lround(1000 * sin(i * 0.08)));
        rig_run(rig, 500);
    }
    assert_true(count_within(rig, target, 3000) >= 3);
    assert_int_equal(count_within(rig, target, 14000), 40);
    rig_do(rig, (struct message){MESSAGE_STOP, .command.character = target});
    rig_run(rig, 15000);
    assert_int_equal(count_within(rig, target, 8000), 40);
    size_t events = rig->witness.events.count;
    rig_run(rig, 5000);
    assert_int_equal(rig->witness.events.count, events);
    rig_destroy(rig);
}

static void followers_leave_a_door_or_a_ladder_free_for_the_rest(void **state)
{
    (void)state;
    static const struct {
        const char *world;
        struct point3 target;
        double start_x;
        int32_t distance_mm;
    } scenes[] = {
        {"{'ground': [{'rect': [0, 0, 10, 10]}, {'rect': [10, 4.4, 12, 5.6]}, {'rect': [12, 0, 22, "
         "10]}]}",
         {13800, 0, 5000},
         5,
         1800},
        {CHASM, {32500, 3000, 3500}, 24, 3000},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        struct rig *rig = rig_create(scenes[i].world);
        uint32_t target = rig_join(rig, scenes[i].target);
        for (int j = 0; j < 4; j++) {
            rig_follow(rig, rig_join(rig, at(scenes[i].start_x, 3 + j)), target,
                       scenes[i].distance_mm);
        }
        rig_run(rig, 30000);
        for (uint32_t id = target + 1; id <= target + 4; id++) {
            assert_int_equal(rig_path(rig, id)->status, STATUS_REACHED);
            assert_int_equal(rig_where(rig, id).y, scenes[i].target.y);
        }
        assert_int_equal(count_within(rig, target, scenes[i].distance_mm + 300), 4);
        rig_destroy(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follower_runs_to_meet_a_target_that_approaches),
        cmocka_unit_test(follower_catches_a_slower_target_arrives_once_and_keeps_pace),
        cmocka_unit_test(follower_in_range_stands_while_its_target_comes_nearer),
        cmocka_unit_test(target_that_is_slowed_keeps_its_way_among_its_followers),
        cmocka_unit_test(followers_from_one_side_surround_their_target),
        cmocka_unit_test(follower_outside_a_full_ring_is_partial_and_takes_a_place_that_comes_free),
        cmocka_unit_test(pack_chases_a_target_that_steers_about),
        cmocka_unit_test(followers_leave_a_door_or_a_ladder_free_for_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
