#include "shared/base/random.h"
#include "shared/motion/motion.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

enum {
    MOST_POINTS = 6
};

static const struct point3 CORNER[] = {{0, 0, 0}, {4000, 0, 0}, {4000, 3000, 4000}};

static void expect_at(const struct motion *motion, int64_t time_ms, struct point3 expected)
{
    struct point3 at = motion_position(motion, time_ms);
    assert_memory_equal(&at, &expected, sizeof at);
}

static double length_of(struct point3 a, struct point3 b)
{
    return sqrt((double)distance3_squared(a, b));
}

// Walks a distance along the points in floating point, and measures how far `at` is from there.
static double miss_mm(struct motion_spec plan, bool loops, double walked_mm, struct point3 at)
{
    for (size_t i = 0; loops || i + 1 < plan.count; i++) {
        struct point3 a = plan.points[i % plan.count];
        struct point3 b = plan.points[(i + 1) % plan.count];
        double length = length_of(a, b);
        if (walked_mm < length) {
            double share = walked_mm / length;
            return hypot(hypot(a.x + (b.x - a.x) * share - at.x, a.y + (b.y - a.y) * share - at.y),
                         a.z + (b.z - a.z) * share - at.z);
        }
        walked_mm -= length;
    }
    return length_of(plan.points[plan.count - 1], at);
}

static void a_path_waits_walks_in_3d_and_stays_at_its_end(void **state)
{
    (void)state;
    struct motion motion = {0};
    motion_set_path(&motion, (struct motion_spec){1000, 2000, CORNER, 3});
    expect_at(&motion, 0, CORNER[0]);
    expect_at(&motion, 1500, (struct point3){1000, 0, 0});
    expect_at(&motion, 4250, (struct point3){4000, 1500, 2000});
    expect_at(&motion, MOTION_TIME_LIMIT_MS, CORNER[2]);
    assert_int_equal(motion_end_ms(&motion), 5500);
    motion_finish(&motion);
}

static void a_patrol_never_drifts(void **state)
{
    (void)state;
    struct motion motion = {0};
    motion_set_patrol(&motion, (struct motion_spec){0, 2000, CORNER, 2});
    expect_at(&motion, 3500, (struct point3){1000, 0, 0});
    expect_at(&motion, 3500 + ((int64_t)4000 << 37), (struct point3){1000, 0, 0});
    motion_finish(&motion);
}

static void repeated_points_take_no_time(void **state)
{
    (void)state;
    const struct point3 points[] = {CORNER[0], CORNER[0], CORNER[1], CORNER[1]};
    struct motion motion = {0};
    motion_set_path(&motion, (struct motion_spec){0, 4000, points, 4});
    expect_at(&motion, 500, (struct point3){2000, 0, 0});
    assert_int_equal(motion_end_ms(&motion), 1000);
    motion_set_patrol(&motion, (struct motion_spec){0, 4000, points, 2});
    expect_at(&motion, 77, CORNER[0]);
    motion_finish(&motion);
}

static void the_slowest_and_longest_path_does_not_overflow(void **state)
{
    (void)state;
    static struct point3 points[10000];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        int32_t far = i % 2 ? COORDINATE_LIMIT_MM : -COORDINATE_LIMIT_MM;
        points[i] = (struct point3){far, far, far};
    }
    struct motion motion = {0};
    motion_set_path(&motion,
                    (struct motion_spec){MOTION_TIME_LIMIT_MS, 1, points, COUNT_OF(points)});
    assert_true(motion_end_ms(&motion) > MOTION_TIME_LIMIT_MS);
    expect_at(&motion, MOTION_TIME_LIMIT_MS, points[0]);
    motion_finish(&motion);
}

static void positions_match_a_walk_in_floating_point(void **state)
{
    (void)state;
    struct motion motion = {0};
    for (uint64_t seed = seeds_first(); seed < seeds_end(400); seed++) {
        uint64_t random = seed;
        struct point3 points[MOST_POINTS];
        for (size_t i = 0; i < MOST_POINTS; i++) {
            points[i] = (struct point3){(int32_t)random_between(&random, 0, 40000) + 499000000,
                                        (int32_t)random_between(&random, -3000, 3000),
                                        (int32_t)random_between(&random, -20000, 20000)};
        }
        struct motion_spec plan = {random_between(&random, 0, (int64_t)1 << 45),
                                   (int32_t)random_between(&random, 500, 10000), points,
                                   (size_t)random_between(&random, 2, MOST_POINTS)};
        bool loops = seed % 2;
        (loops ? motion_set_patrol : motion_set_path)(&motion, plan);
        double lap_ms = (double)ARRAY_LAST(motion.offsets_us) / US_PER_MS;
        for (int i = 0; i < 100; i++) {
            int64_t elapsed_ms = random_between(&random, 0, (int64_t)(2 * lap_ms));
            struct point3 at = motion_position(&motion, plan.start_ms + elapsed_ms);
            // Each leg of the two laps is rounded up by at most a millimetre.
            double miss = miss_mm(plan, loops, (double)elapsed_ms * plan.speed_mm_s / 1000, at);
            if (miss > 2 * MOST_POINTS + 1) {
                fail_msg("seed %d: off by %g mm", (int)seed, miss);
            }
        }
    }
    motion_finish(&motion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_waits_walks_in_3d_and_stays_at_its_end),
        cmocka_unit_test(a_patrol_never_drifts),
        cmocka_unit_test(repeated_points_take_no_time),
        cmocka_unit_test(the_slowest_and_longest_path_does_not_overflow),
        cmocka_unit_test(positions_match_a_walk_in_floating_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
