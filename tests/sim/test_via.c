// A `move` through several places, once or for ever.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

static const struct point3 SQUARE[] = {
    {5000, 0, 5000}, {13000, 0, 5000}, {13000, 0, 13000}, {5000, 0, 13000}};

static void go_round(struct rig *rig, uint32_t character, bool loop)
{
    rig_do(rig, (struct message){MESSAGE_MOVE,
                                 .command = {character, SQUARE[3], {SQUARE, 3}, .loop = loop}});
}

// Counts how many of the square's corners the character comes to in order, from the second on.
static int count_corners(const struct rig *rig, uint32_t character, double within_mm)
{
    int count = 0;
    for (int64_t time_ms = 0; time_ms < rig->now_ms; time_ms += 5) {
        count += plan_distance(witness_position(&rig->witness, character, time_ms),
                               SQUARE[(count + 1) % 4]) < within_mm;
    }
    return count;
}

static void character_walks_through_each_place_and_arrives_once(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, SQUARE[0]);
    go_round(rig, walker, false);
    rig_run(rig, 6010);
    assert_int_equal(count_corners(rig, walker, 20), 3);
    for (size_t i = 1; i < witness_path_count(&rig->witness, walker); i++) {
        const struct message_path *path = rig->witness.characters.items[walker].paths.items[i];
        assert_int_equal(path->interim, path != rig_path(rig, walker));
    }
    assert_int_equal(sim_next_due_ms(rig->sim), INT64_MAX);
    rig_destroy(rig);
}

static void loop_goes_on_with_no_pause_and_one_path_a_side(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, SQUARE[0]);
    go_round(rig, walker, true);
    rig_run(rig, 40100);
    assert_int_equal(count_corners(rig, walker, 20), 20);
    assert_in_range(witness_path_count(&rig->witness, walker), 21, 24);
    rig_destroy(rig);
}

static void loop_with_no_via_goes_to_and_fro(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, SQUARE[0]);
    rig_do(rig, (struct message){MESSAGE_MOVE, .command = {walker, SQUARE[1], .loop = true}});
    rig_run(rig, 8000);
    ASSERT_NEAR(rig_where(rig, walker), SQUARE[0], 20);
    rig_run(rig, 2000);
    ASSERT_NEAR(rig_where(rig, walker), SQUARE[1], 20);
    rig_destroy(rig);
}

static void new_plan_just_before_a_place_does_not_skip_it(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, SQUARE[0]);
    go_round(rig, walker, false);
    rig_run(rig, 1500);
    rig_push(rig, walker, at(-3, -2), 200);
    rig_run(rig, 4800);
    rig_limit(rig, walker, 0, 1000);
    rig_run(rig, 5000);
    assert_int_equal(count_corners(rig, walker, 20), 3);
    rig_destroy(rig);
}

static void place_that_is_covered_or_taken_is_passed_at_the_nearest_point(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, SQUARE[0]);
    rig_join(rig, SQUARE[2]);
    rig_box(rig, "crate", SQUARE[1], 1, 1);
    go_round(rig, walker, true);
    rig_run(rig, 20000);
    assert_in_range(count_corners(rig, walker, 1300), 10, 12);
    rig_destroy(rig);
}

static void guards_share_one_loop(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    for (int i = 0; i < 4; i++) {
        go_round(rig, rig_join(rig, at(1 + i, 2)), true);
    }
    rig_run(rig, 60000);
    for (uint32_t id = 1; id <= 4; id++) {
        assert_in_range(count_corners(rig, id, 3100), 27, 36);
    }
    rig_destroy(rig);
}

static void guards_that_meet_at_a_place_do_not_stand_about(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    for (int i = 0; i < 3; i++) {
        go_round(rig, rig_join(rig, SQUARE[(i + 3) % 4]), true);
    }
    rig_run(rig, 40000);
    for (uint32_t id = 1; id <= 3; id++) {
        int64_t stood_ms = 0;
        for (int64_t time_ms = 0; time_ms < rig->now_ms; time_ms += 10) {
            stood_ms += point3_equal(witness_position(&rig->witness, id, time_ms),
                                     witness_position(&rig->witness, id, time_ms + 10))
                            ? 10
                            : 0;
        }
        assert_in_range(stood_ms, 0, 1000);
    }
    rig_destroy(rig);
}

static void loop_that_leads_nowhere_costs_little(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, SQUARE[0]);
    rig_do(rig, (struct message){MESSAGE_MOVE, .command = {walker, SQUARE[0], .loop = true}});
    int64_t steps = sim_counts(rig->sim).steps;
    rig_run(rig, 10000);
    assert_in_range(sim_counts(rig->sim).steps - steps, 0, 500);
    assert_in_range(witness_path_count(&rig->witness, walker), 1, 3);
    rig_destroy(rig);
}

static void tiny_loop_does_not_flood_the_peers(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    rig->witness.allows_any_rate = true;
    for (int32_t length_mm = 1; length_mm <= 1000; length_mm *= 10) {
        uint32_t walker = rig_join(rig, at(2 + log10(length_mm) * 5, 5));
        struct point3 to = rig_where(rig, walker);
        to.z += length_mm;
        rig_do(rig, (struct message){MESSAGE_MOVE, .command = {walker, to, .loop = true}});
        rig_run(rig, 3000);
        assert_in_range(witness_path_count(&rig->witness, walker), 3, 16);
    }
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(character_walks_through_each_place_and_arrives_once),
        cmocka_unit_test(loop_goes_on_with_no_pause_and_one_path_a_side),
        cmocka_unit_test(loop_with_no_via_goes_to_and_fro),
        cmocka_unit_test(new_plan_just_before_a_place_does_not_skip_it),
        cmocka_unit_test(place_that_is_covered_or_taken_is_passed_at_the_nearest_point),
        cmocka_unit_test(guards_share_one_loop),
        cmocka_unit_test(guards_that_meet_at_a_place_do_not_stand_about),
        cmocka_unit_test(loop_that_leads_nowhere_costs_little),
        cmocka_unit_test(tiny_loop_does_not_flood_the_peers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
