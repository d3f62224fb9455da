// Passing many patrols at once. A search over places and times, with its own geometry, says whether
// a way exists.
#include "shared/base/random.h"
#include "tests/sim/rig.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    // The yard is 30 x 16 m, and the search steps from point to point of a half-metre grid.
    COLUMNS = 61,
    ROWS = 33,
    GRID_MM = 500,
    GRID_STEP_MS = 200,
    // A way counts if it keeps this far from each cart: the radius, and a step of either.
    ROOM_MM = 400 + 500,
    SEARCH_MS = 40 * 1000,
    WALK_MS = 150 * 1000,
};

static uint32_t put_guard(struct rig *rig, int number, struct point3 from, struct point3 to,
                          int32_t speed_mm_s, double side)
{
    char name[16];
    snprintf(name, sizeof name, "g%d", number);
    return rig_patrol(rig, name, from, to, speed_mm_s, side, side);
}

// Returns how long that took, or -1 if the walker has not arrived in time.
static int64_t walk_to(struct rig *rig, uint32_t walker, struct point3 goal, int64_t limit_ms)
{
    int64_t began_ms = rig->now_ms;
    rig_move(rig, walker, goal);
    while (plan_distance(rig_where(rig, walker), goal) > 1) {
        if (rig->now_ms - began_ms > limit_ms) {
            witness_print_paths(&rig->witness, walker);
            return -1;
        }
        rig_run(rig, 50);
    }
    return rig->now_ms - began_ms;
}

static void row_of_any_length_is_walked_round(void **state)
{
    (void)state;
    static const int counts[] = {4, 13, 120};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        int count = counts[i / 2];
        char json[100];
        snprintf(json, sizeof json, "{'ground': [{'rect': [0, 0, 34, %d]}]}", 2 * count + 22);
        struct rig *rig = rig_create(json);
        for (int j = 0; j < count; j++) {
            put_guard(rig, j, at(15, 2 * j + 1), at(17, 2 * j + 1), 1000, 2);
        }
        uint32_t walker = rig_join(rig, at(2, 2));
        // With no budget, the way is found by searches.
        rig->budget_steps = i % 2 == 0 ? NAV_UNLIMITED : 0;
        int64_t shortest_ms = lround(2 * hypot(15, 2 * count - 1.6) / 4 * 1000);
        assert_in_range(walk_to(rig, walker, at(32, 2), 3 * shortest_ms), shortest_ms - 300,
                        shortest_ms * 3 / 2);
        assert_int_equal(witness_reason_count(&rig->witness, walker, REASON_PUSHED), 0);
        rig_destroy(rig);
    }
}

static void door_that_a_guard_never_leaves_is_given_up_for_one_that_opens_at_times(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 19, 40]}, {'rect': [19, 4, 21, 6]},"
                                 " {'rect': [19, 34, 21, 36]}, {'rect': [21, 0, 40, 40]}]}");
    put_guard(rig, 0, at(20, 4.6), at(20, 5.4), 500, 1.5);
    put_guard(rig, 1, at(20, 35), at(20, 38), 150, 2);
    uint32_t walker = rig_join(rig, at(10, 5));
    assert_in_range(walk_to(rig, walker, at(30, 5), WALK_MS), 15000, 30000);
    rig_destroy(rig);
}

static void busy_road_is_crossed_lane_by_lane(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 60, 1.5]}]}");
    for (int i = 0; i < 16; i++) {
        double x = 8 + 2.9 * i;
        put_guard(rig, i, at(x, -2.5), at(x, 2 + i % 3 * 0.2), 1200 + 130 * (i * 7 % 16), 2);
    }
    uint32_t walker = rig_join(rig, at(2, 0.75));
    assert_true(walk_to(rig, walker, at(58, 0.75), WALK_MS) > 0);
    assert_int_equal(witness_reason_count(&rig->witness, walker, REASON_PUSHED), 0);
    rig_destroy(rig);
}

static void walker_ducks_into_an_alcove_to_let_a_cart_by(void **state)
{
    (void)state;
    for (int i = 0; i < 24; i++) {
        char json[120];
        int x = 11 + i % 3 * 8;
        snprintf(json, sizeof json,
                 "{'ground': [{'rect': [0, 0, 40, 2]}, {'rect': [%d, 2, %d, 4]}]}", x, x + 2);
        struct rig *rig = rig_create(json);
        put_guard(rig, 0, at(34, 1), at(6, 1), 2000 + i / 3 % 2 * 1000, 1.8);
        rig_run(rig, i / 6 * 6000L);
        uint32_t walker = rig_join(rig, at(2, 1));
        assert_true(walk_to(rig, walker, at(38, 1), WALK_MS) > 0);
        rig_destroy(rig);
    }
}

static bool has_room(const struct rig *rig, struct point3 point, int64_t time_ms)
{
    for (size_t i = 0; i < rig->witness.objects.count; i++) {
        const struct witnessed_object *cart = &rig->witness.objects.items[i];
        if (cart->obstacle.shape) {
            struct point3 centre = motion_position(&cart->patrol, time_ms);
            int32_t reach_mm = cart->obstacle.shape->size_mm.x / 2 + ROOM_MM;
            if (abs(point.x - centre.x) < reach_mm && abs(point.z - centre.z) < reach_mm) {
                return false;
            }
        }
    }
    return true;
}

struct reached {
    bool points[ROWS][COLUMNS];
};

static bool is_next_to_reached(const struct reached *reached, int column, int row)
{
    for (int i = 0; i < 9; i++) {
        if (reached->points[row + i / 3 - 1][column + i % 3 - 1]) {
            return true;
        }
    }
    return false;
}

// Spreads a wave through time from the west end of the yard to the east end.
static bool has_way(const struct rig *rig)
{
    struct reached now = {0};
    now.points[ROWS / 2][2] = true;
    for (int64_t time_ms = 0; time_ms < SEARCH_MS; time_ms += GRID_STEP_MS) {
        struct reached next = {0};
        for (int row = 1; row < ROWS - 1; row++) {
            for (int column = 1; column < COLUMNS - 1; column++) {
                next.points[row][column] =
                    is_next_to_reached(&now, column, row) &&
                    has_room(rig, (struct point3){column * GRID_MM, 0, row * GRID_MM}, time_ms);
            }
        }
        now = next;
    }
    return now.points[ROWS / 2][COLUMNS - 3];
}

// Walls of guards across the yard. Most only shuffle, and some go far enough to leave a gap.
static void post_guards(struct rig *rig, uint64_t *random)
{
    int number = 0;
    for (int64_t wall = random_between(random, 1, 3); wall > 0; wall--) {
        int32_t x = (int32_t)(wall * 6000 + random_between(random, 1000, 4000));
        for (int32_t z = 1000; z < 17000; z += (int32_t)random_between(random, 1800, 3000)) {
            int32_t reach_mm = random_between(random, 0, 3) == 0 ? 3500 : 700;
            struct point3 to = {x + (int32_t)random_between(random, -reach_mm, reach_mm), 0, z};
            to.z += (int32_t)random_between(random, -2 * reach_mm, 2 * reach_mm);
            put_guard(rig, number++, (struct point3){x, 0, z}, to,
                      (int32_t)random_between(random, 300, 3000), 2);
        }
    }
}

static void walker_passes_whenever_a_way_exists(void **state)
{
    (void)state;
    uint64_t checked = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(40); seed++) {
        uint64_t random = seed;
        struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 30, 16]}]}");
        post_guards(rig, &random);
        if (has_way(rig)) {
            checked++;
            uint32_t walker = rig_join(rig, at(1, 8));
            if (walk_to(rig, walker, at(29, 8), WALK_MS) < 0) {
                fail_msg("seed %" PRIu64 ": there is a way, and the walker has not found it", seed);
            }
        }
        rig_destroy(rig);
    }
    assert_true(3 * checked >= seeds_end(40) - seeds_first());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(row_of_any_length_is_walked_round),
        cmocka_unit_test(door_that_a_guard_never_leaves_is_given_up_for_one_that_opens_at_times),
        cmocka_unit_test(busy_road_is_crossed_lane_by_lane),
        cmocka_unit_test(walker_ducks_into_an_alcove_to_let_a_cart_by),
        cmocka_unit_test(walker_passes_whenever_a_way_exists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
