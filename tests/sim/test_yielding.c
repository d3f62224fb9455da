// How idle characters get out of the way, and go back.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

// A room, and a corridor for one that leads nowhere.
#define DEAD_END "{'ground': [{'rect': [0, 0, 10, 12]}, {'rect': [10, 5.4, 20, 6.6]}]}"

static void all_who_left_a_dead_end_go_back(void **state)
{
    (void)state;
    for (int variant = 0; variant < 6; variant++) {
        print_message("variant %d\n", variant);
        struct rig *rig = rig_create(DEAD_END);
        struct point3 homes[3];
        for (int i = 0; i < 3; i++) {
            homes[i] = at(12 + (i + variant) % 3 * 2, 6);
            rig_join(rig, homes[i]);
        }
        uint32_t leaver = rig_join(rig, at(19, 6));
        uint32_t enterer = rig_join(rig, at(3, 3));
        rig_move(rig, leaver, at(3, 6));
        if (variant >= 3) {
            rig_move(rig, enterer, at(19.4, 6));
        }
        rig_run(rig, 50000);
        ASSERT_NEAR(rig_where(rig, leaver), at(3, 6), 0);
        ASSERT_NEAR(rig_where(rig, enterer), variant >= 3 ? at(19.4, 6) : at(3, 3), 0);
        for (uint32_t i = 0; i < 3; i++) {
            ASSERT_NEAR(rig_where(rig, i + 1), homes[i], 0);
        }
        assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
        rig_destroy(rig);
    }
}

static void step_out_of_a_lane_is_no_arrival(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 30, 10]}]}");
    rig_patrol(rig, "cart", at(2, 5), at(28, 5), 3000, 1.5, 1.5);
    uint32_t walker = rig_join(rig, at(20, 1));
    rig_move(rig, walker, at(20, 5));
    rig_run(rig, 1500);
    ASSERT_NEAR(rig_where(rig, walker), at(20, 5), 0);
    size_t first = witness_path_count(&rig->witness, walker);
    rig_run(rig, 20000);
    assert_true(plan_distance(rig_where(rig, walker), at(20, 5)) > 1000);
    const struct witnessed_character *seen = &rig->witness.characters.items[walker];
    for (size_t i = first; i < seen->paths.count; i++) {
        assert_true(seen->paths.items[i]->interim || seen->paths.items[i]->reason == REASON_STOP);
    }
    assert_false(rig_path(rig, walker)->interim);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_who_left_a_dead_end_go_back),
        cmocka_unit_test(step_out_of_a_lane_is_no_arrival),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
