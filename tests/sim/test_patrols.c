// Meeting objects that patrol.
#include "shared/base/random.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

enum {
    MOST_REPLANS = 3,
    // `spawn` and `move`.
    OWN_PATHS = 2,
    // In a dead end that a cart shuttles along.
    PASSES = 4,
    MOST_PATHS_A_PASS = 8,
};

static uint32_t put_cart(struct rig *rig, struct point3 from, struct point3 to, int32_t speed_mm_s,
                         int32_t yaw_mdeg)
{
    struct point3 points[] = {from, to};
    struct message_put put = {
        .name = "cart",
        .form = {SHAPE_SPEC_BOX, .size_mm = {2000, 1000, 1200}},
        .has_yaw = true,
        .yaw_mdeg = yaw_mdeg,
        .has_patrol = true,
        .patrol = {points, COUNT_OF(points)},
        .patrol_speed_mm_s = speed_mm_s,
    };
    size_t first = rig->witness.events.count;
    rig_do(rig, (struct message){MESSAGE_PUT, .put = put});
    return rig->witness.events.items[first].message->object.id;
}

// Runs for a time, reporting each contact with the cart 300 ms ahead unless silent.
static void run_reporting(struct rig *rig, uint32_t walker, uint32_t cart, bool silent,
                          int64_t duration_ms)
{
    for (int64_t end_ms = rig->now_ms + duration_ms; rig->now_ms < end_ms; rig_run(rig, 50)) {
        int64_t contact_ms = silent ? INT64_MAX : rig_contact_ms(rig, walker, cart);
        if (contact_ms <= rig->now_ms + 300) {
            rig_report(rig, walker, rig_path(rig, walker)->seq, cart, contact_ms);
        }
    }
}

// A cart from any direction is timed to reach the middle of the field as the walker does.
static void meet_cart(uint64_t seed)
{
    uint64_t random = seed;
    struct rig *rig = rig_create("{'ground': [{'rect': [-40, -40, 40, 40]}]}");
    int32_t speed_mm_s = (int32_t)random_between(&random, 300, 7000);
    int32_t bearing_mdeg = (int32_t)random_between(&random, 0, 23) * 15000;
    int32_t lead_mm = speed_mm_s * 5 + (int32_t)random_between(&random, -900, 900);
    struct point2 from = point2_rotate((struct point2){-lead_mm, 0}, bearing_mdeg);
    struct point2 to = point2_rotate((struct point2){500 * 1000, 0}, bearing_mdeg);
    uint32_t walker = rig_join(rig, at(-20, 0));
    rig_move(rig, walker, at(20, 0));
    uint32_t cart = put_cart(rig, at_height(from, 0), at_height(to, 0), speed_mm_s,
                             (int32_t)random_between(&random, 0, 7) * 22500);
    bool started_clear = witness_reason_count(&rig->witness, walker, REASON_PUSHED) == 0;
    bool arrived = false;
    while (!arrived && rig->now_ms < 25000) {
        run_reporting(rig, walker, cart, seed % 2 == 0, 50);
        arrived = plan_distance(rig_where(rig, walker), at(20, 0)) < 250;
    }
    size_t replans = witness_path_count(&rig->witness, walker) - OWN_PATHS;
    size_t pushes = witness_reason_count(&rig->witness, walker, REASON_PUSHED);
    if (!arrived || replans > MOST_REPLANS || (started_clear && pushes > 0)) {
        witness_print_paths(&rig->witness, walker);
        print_message("cart: %d mm/s at %d mdeg\n", speed_mm_s, bearing_mdeg);
        fail_msg("seed %" PRIu64 ": %zu replans, %zu pushes, arrived %d", seed, replans, pushes,
                 arrived);
    }
    rig_destroy(rig);
}

static void meeting_a_cart_costs_at_most_three_replans(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(150); seed++) {
        meet_cart(seed);
    }
}

static void walker_waits_for_a_cart_to_clear_the_doorway(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(38, 10));
    put_cart(rig, at(20, 7), at(20, 400), 700, 0);
    rig_run(rig, 16000);
    assert_int_equal(witness_reason_count(&rig->witness, walker, REASON_BLOCKED), 1);
    assert_int_equal(witness_reason_count(&rig->witness, walker, REASON_RESUMED), 1);
    assert_int_equal(witness_path_count(&rig->witness, walker), OWN_PATHS + 2);
    ASSERT_NEAR(rig_where(rig, walker), at(38, 10), 0);
    rig_destroy(rig);
}

static void walker_backs_out_of_a_corridor_that_a_cart_fills(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 15, 20]}, {'rect': [15, 9, 30, 11]},"
                                 " {'rect': [30, 0, 45, 20]}]}");
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(40, 4));
    put_cart(rig, at(30, 10), at(-500, 10), 1500, 0);
    rig_run(rig, 30000);
    assert_int_equal(witness_reason_count(&rig->witness, walker, REASON_PUSHED), 0);
    assert_in_range(witness_path_count(&rig->witness, walker), OWN_PATHS + 1,
                    OWN_PATHS + MOST_REPLANS);
    ASSERT_NEAR(rig_where(rig, walker), at(40, 4), 0);
    rig_destroy(rig);
}

static void bystander_steps_out_of_the_lane_once(void **state)
{
    (void)state;
    for (int32_t speed_mm_s = 500; speed_mm_s < 20000; speed_mm_s *= 2) {
        struct rig *rig = rig_create(FIELD);
        uint32_t bystander = rig_join(rig, at(20, 10.1));
        put_cart(rig, at(4, 10), at(36, 10), speed_mm_s, 0);
        rig_run(rig, 100 * 1000);
        assert_int_equal(witness_path_count(&rig->witness, bystander), 3);
        const struct message_path *step = rig->witness.characters.items[bystander].paths.items[1];
        assert_int_equal(step->reason, REASON_PUSHED);
        ASSERT_NEAR(step->motion.points[0], at(20, 10.1), 0);
        assert_int_equal(rig_path(rig, bystander)->reason, REASON_STOP);
        assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
        rig_destroy(rig);
    }
}

static void being_cornered_by_a_cart_does_not_cost_a_replan_a_tick(void **state)
{
    (void)state;
    for (int32_t speed_mm_s = 500; speed_mm_s <= 8000; speed_mm_s *= 2) {
        for (int has_goal = 0; has_goal <= 1; has_goal++) {
            struct rig *rig = rig_create("{'ground': [{'rect': [0, 9, 22, 11]}]}");
            uint32_t victim = rig_join(rig, at(8, 10));
            put_cart(rig, at(1, 10), at(21, 10), speed_mm_s, 0);
            if (has_goal) {
                rig_move(rig, victim, at(50, 10));
            }
            rig_run(rig, (int64_t)PASSES * 20 * 1000 * 1000 / speed_mm_s);
            if (witness_path_count(&rig->witness, victim) > PASSES * MOST_PATHS_A_PASS) {
                witness_print_paths(&rig->witness, victim);
                fail_msg("too many paths at %d mm/s", speed_mm_s);
            }
            rig_destroy(rig);
        }
    }
}

static void long_walk_meets_a_cart_beyond_the_first_look_ahead(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 400, 20]}]}");
    uint32_t walker = rig_join(rig, at(2, 10));
    put_cart(rig, at(390, 10), at(100, 10), 1000, 0);
    rig_move(rig, walker, at(398, 10));
    rig_run(rig, 105 * 1000);
    assert_int_equal(witness_reason_count(&rig->witness, walker, REASON_BLOCKED), 1);
    ASSERT_NEAR(rig_where(rig, walker), at(398, 10), 0);
    rig_destroy(rig);
}

static void cart_whose_patrol_ends_stays_where_it_is_and_is_planned_round(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t cart = put_cart(rig, at(20, 2), at(20, 18), 2000, 0);
    rig_run(rig, 4000);
    rig_do(rig, (struct message){MESSAGE_PUT, .put = {.name = "cart", .has_patrol = true}});
    ASSERT_NEAR(rig->witness.objects.items[cart].obstacle.at, at(20, 10), 0);
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(38, 10));
    assert_int_equal(rig_path(rig, walker)->motion.count, 4);
    rig_destroy(rig);
}

static void no_wait_or_retreat_on_a_bridge_looks_like_an_arrival(void **state)
{
    (void)state;
    size_t retreats = 0;
    for (int delay_ms = 0; delay_ms < 20000; delay_ms += 1000) {
        struct rig *rig = rig_create(RIVER);
        put_cart(rig, at(30, 5), at(10, 5), 2000, 0);
        rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {"far", 1, false}});
        rig_run(rig, delay_ms);
        uint32_t walker = rig_join(rig, at(11, 9));
        rig_do(rig, (struct message){MESSAGE_SPEED, .command = {walker, .speed_mm_s = 2000}});
        rig_move(rig, walker, at(35, 5));
        rig_run(rig, 60 * 1000);
        for (size_t i = 0; i < witness_path_count(&rig->witness, walker); i++) {
            const struct message_path *path = rig->witness.characters.items[walker].paths.items[i];
            assert_int_equal(path->interim, path->status == STATUS_PARTIAL);
            retreats += path->interim && path->motion.count > 1;
        }
        ASSERT_NEAR(rig_where(rig, walker), at(35, 5), 0);
        rig_destroy(rig);
    }
    assert_true(retreats > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meeting_a_cart_costs_at_most_three_replans),
        cmocka_unit_test(walker_waits_for_a_cart_to_clear_the_doorway),
        cmocka_unit_test(walker_backs_out_of_a_corridor_that_a_cart_fills),
        cmocka_unit_test(no_wait_or_retreat_on_a_bridge_looks_like_an_arrival),
        cmocka_unit_test(bystander_steps_out_of_the_lane_once),
        cmocka_unit_test(being_cornered_by_a_cart_does_not_cost_a_replan_a_tick),
        cmocka_unit_test(long_walk_meets_a_cart_beyond_the_first_look_ahead),
        cmocka_unit_test(cart_whose_patrol_ends_stays_where_it_is_and_is_planned_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
