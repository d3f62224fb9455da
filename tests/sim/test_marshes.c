// Characters that give way to each other keep off costly ground, as their routes do.
#include "tests/sim/rig.h"

enum {
    SAMPLE_MS = 50,
    // A centre that is this far into the marsh is wading.
    WADING_MM = 100,
};

// The marsh covers all that lies south of z = 10 between x = 10 and x = 50. Routes from one side to
// the other run along its northern edge.
#define MARSH \
    "{'ground': [{'rect': [0, 0, 60, 20]}], 'areas': [{'rect': [10, 10, 50, 20], 'cost': 10}]}"

// Runs for a time, and returns how far the characters have walked in the marsh together.
static double wade_mm(struct rig *rig, uint32_t count, int64_t duration_ms)
{
    double waded_mm = 0;
    struct point3 *before = memory_alloc(count + 1, sizeof *before);
    for (int64_t time_ms = 0; time_ms < duration_ms; time_ms += SAMPLE_MS) {
        for (uint32_t id = 1; id <= count; id++) {
            struct point3 now = rig_where(rig, id);
            bool wades =
                now.z > 10000 + WADING_MM && now.x > 10000 + WADING_MM && now.x < 50000 - WADING_MM;
            waded_mm += wades && time_ms > 0 ? plan_distance(before[id], now) : 0;
            before[id] = now;
        }
        rig_run(rig, SAMPLE_MS);
    }
    free(before);
    return waded_mm;
}

// To keep right, the one that heads east would step into the marsh.
static void two_who_meet_beside_a_marsh_pass_on_firm_ground(void **state)
{
    (void)state;
    struct rig *rig = rig_create(MARSH);
    uint32_t west = rig_join(rig, at(55, 14));
    uint32_t east = rig_join(rig, at(5, 14));
    rig_move(rig, west, at(5, 16));
    rig_move(rig, east, at(55, 16));
    assert_in_range(lround(wade_mm(rig, 2, 18000)), 0, 500);
    ASSERT_NEAR(rig_where(rig, east), at(55, 16), 0);
    ASSERT_NEAR(rig_where(rig, west), at(5, 16), 0);
    rig_destroy(rig);
}

static void two_crowds_that_meet_beside_a_marsh_hardly_wade(void **state)
{
    (void)state;
    struct rig *rig = rig_create(MARSH);
    const int count = 16;
    struct point3 goals[17];
    for (int i = 0; i < count; i++) {
        int column = i / 2 % 2;
        int row = i / 4;
        double x = i % 2 ? 54 + 1.5 * column : 6 - 1.5 * column;
        uint32_t id = rig_join(rig, at(x, 12 + 1.5 * row));
        goals[id] = at(60 - x + (i % 2 ? -3 : 3), 12 + 1.5 * row);
        rig_move(rig, id, goals[id]);
    }
    double waded_mm = wade_mm(rig, (uint32_t)count, 30000);
    print_message("they waded %.0f mm\n", waded_mm);
    assert_in_range(lround(waded_mm), 0, count * 500);
    for (uint32_t id = 1; id <= (uint32_t)count; id++) {
        ASSERT_NEAR(rig_where(rig, id), goals[id], 1000);
    }
    rig_destroy(rig);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_who_meet_beside_a_marsh_pass_on_firm_ground),
        cmocka_unit_test(two_crowds_that_meet_beside_a_marsh_hardly_wade),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
