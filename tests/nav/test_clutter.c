// Among many objects the search scans for its legs. Its answers are as good as among few, and its
// steps grow about as the objects do.
#include "cases.h"
#include "fixture.h"
#include "judge.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"

enum {
    // With this many copies of each object in one place, any route that meets one is in clutter.
    COPY_COUNT = 12,
    TRIPS_PER_ROUND = 3,
    RIDGES_SIDE_MM = 40000,
    FENCE_COUNT = 14,
    CRATE_COUNT = 240,
    WALLED_CRATE_COUNT = 70,
};

// The copies change nothing in the world, so the oracle need not know of them. An obstacle with no
// shape has none.
static void put_copies(struct nav *nav, const struct obstacle *obstacle, size_t id, size_t count)
{
    for (size_t copy = 1; copy < COPY_COUNT; copy++) {
        if (obstacle->shape) {
            nav_put(nav, (uint32_t)(copy * count + id), obstacle);
        } else {
            nav_remove(nav, (uint32_t)(copy * count + id));
        }
    }
}

static bool is_near_a_link(const struct trial *trial, const struct obstacle *obstacle)
{
    for (size_t i = 0; obstacle->shape && i < trial->oracle.links.count; i++) {
        if (line_distance(trial->oracle.links.items[i].line, vec_of(obstacle->at)) <
            obstacle->shape->reach_mm + 2 * trial->agent.radius_mm) {
            return true;
        }
    }
    return false;
}

// Passing a heap of copies on a link would take most of the test's time.
static void compare_with_oracle(struct trial *trial)
{
    for (size_t id = 0; id < trial->obstacles.count; id++) {
        struct obstacle copy = trial->obstacles.items[id];
        copy.shape = is_near_a_link(trial, &copy) ? NULL : copy.shape;
        put_copies(trial->nav, &copy, id, trial->obstacles.count);
    }
    struct place start;
    if (trial->scene.kind == SCENE_COSTS || !trial_draw_start(trial, &start)) {
        return;
    }
    oracle_start(&trial->oracle, start);
    for (int i = 0; i < 2 * TRIPS_PER_ROUND && !trial->failed; i++) {
        struct place goal = trial_draw_goal(trial);
        trial_plan(trial, start.at, goal.at, i % 2 == 0, &trial->path);
        judge_answer(trial, &trial->path, goal, i % 2 == 0);
        trial->case_count += trial->path.stage == NAV_STAGE_SEARCH;
    }
}

static void scanned_paths_are_legal_complete_and_short(void **state)
{
    (void)state;
    trials_run(10, 4, 381, compare_with_oracle);
}

static struct point3 draw_point(uint64_t *random, int32_t side_mm, bool is_on_ridges)
{
    struct point3 point = {.x = (int32_t)random_between(random, 0, side_mm)};
    point.z = (int32_t)random_between(random, 0, side_mm);
    point.y = is_on_ridges ? (int32_t)fixture_ridge_height_mm(point.x) : 0;
    return point;
}

static struct nav_request draw_trip(uint64_t *random, int32_t side_mm, bool is_on_ridges)
{
    struct nav_request request = {.agent.radius_mm = FIXTURE_RADIUS_MM};
    request.from = draw_point(random, side_mm, is_on_ridges);
    request.to = draw_point(random, side_mm, is_on_ridges);
    return request;
}

static struct obstacle draw_box(uint64_t *random, struct point3 at, struct point3 size_mm)
{
    struct error error;
    return (struct obstacle){
        .shape = shape_create_box(size_mm, &error),
        .at = at,
        .yaw_mdeg = (int32_t)random_between(random, 0, FULL_TURN_MDEG - 1),
    };
}

// Both paths must end as near to the goal. Returns how many times as long the first is.
static double compare_paths(const struct nav_path *path, const struct nav_path *other,
                            struct point3 goal, uint64_t seed)
{
    assert_int_equal(path->status, other->status);
    if (path->status == NAV_NO_START) {
        return 1;
    }
    double short_mm = distance_in_space(ARRAY_LAST(path->points), goal);
    double other_mm = distance_in_space(ARRAY_LAST(other->points), goal);
    if (fabs(short_mm - other_mm) > 2 * TOLERANCE_MM) {
        fail_msg("WEND_SEED=%llu: %.0f mm short, not %.0f", (unsigned long long)seed, short_mm,
                 other_mm);
    }
    return path->status == NAV_REACHED
               ? (path_plan_length(path) + 1) / (path_plan_length(other) + 1)
               : 1;
}

// The ridges bury the lower fences in places. Without the copies, the search does not scan.
static void a_fence_hides_nothing_where_a_ridge_buries_it(void **state)
{
    (void)state;
    struct fixture few = fixture_create(fixture_ridges(), NAV_PLANNER_CORNERS);
    struct fixture many = fixture_create(fixture_ridges(), NAV_PLANNER_CORNERS);
    size_t searched = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(30); seed++) {
        uint64_t random = seed;
        few.object_count = 0;
        for (uint32_t i = 0; i < FENCE_COUNT; i++) {
            struct point3 size_mm = {100, i % 2 == 0 ? 700 : 2000, 8000};
            struct obstacle fence =
                draw_box(&random, draw_point(&random, RIDGES_SIDE_MM, false), size_mm);
            nav_put(many.nav, i, &fence);
            put_copies(many.nav, &fence, i, FENCE_COUNT);
            fixture_put(&few, fence);
        }
        for (int i = 0; i < TRIPS_PER_ROUND; i++) {
            struct nav_request request = draw_trip(&random, RIDGES_SIDE_MM, true);
            request.exact = true;
            fixture_ask(&few, request);
            fixture_ask(&many, request);
            assert_true(compare_paths(&many.path, &few.path, request.to, seed) < 1.001);
            searched += many.path.stage == NAV_STAGE_SEARCH;
            request.exact = false;
            fixture_ask(&many, request);
            assert_true(compare_paths(&many.path, &few.path, request.to, seed) < 1.1);
            double best_mm = path_plan_length(&few.path);
            bool is_reached = fixture_ask(&few, request) == NAV_REACHED;
            assert_true(!is_reached || path_plan_length(&few.path) < 1.1 * best_mm + 1);
        }
    }
    expect_case_count(searched, 56);
    fixture_finish(&few);
    fixture_finish(&many);
}

// Replaces the fixture's objects with crates of 1.5 m, which are turned for an odd seed.
static void scatter_crates(struct fixture *fixture, uint64_t seed, int32_t count, int32_t side_mm)
{
    uint64_t random = ~seed;
    bool is_on_ridges = !nav_is_flat(fixture->nav, FIXTURE_RADIUS_MM);
    fixture->object_count = 0;
    for (int32_t i = 0; i < count; i++) {
        struct obstacle crate = draw_box(&random, draw_point(&random, side_mm, is_on_ridges),
                                         (struct point3){1500, 1500, 1500});
        crate.yaw_mdeg *= (int32_t)(seed % 2);
        fixture_put(fixture, crate);
    }
}

// The crates are so dense that they shut in many of the starts and goals.
static void paths_among_crates_end_where_exact_ones_do(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(fixture_ridges(), NAV_PLANNER_CORNERS);
    struct nav_path exact = {0};
    size_t cut_off = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(6); seed++) {
        scatter_crates(&fixture, seed, CRATE_COUNT, RIDGES_SIDE_MM);
        uint64_t random = seed;
        for (int i = 0; i < 10; i++) {
            struct nav_request request = draw_trip(&random, RIDGES_SIDE_MM, true);
            fixture_ask(&fixture, request);
            request.exact = true;
            assert_true(nav_plan(fixture.nav, &request, NAV_UNLIMITED, &exact));
            assert_true(compare_paths(&fixture.path, &exact, request.to, seed) < 1.05);
            cut_off += exact.status == NAV_PARTIAL && exact.stage == NAV_STAGE_SEARCH;
        }
    }
    expect_case_count(cut_off, 34);
    nav_path_finish(&exact);
    fixture_finish(&fixture);
}

// Walls make the straight line a poor estimate, so each corner needs one of its own.
static void paths_among_crates_and_walls_keep_near_the_shortest(void **state)
{
    (void)state;
    struct world *world = fixture_grid(40, 40);
    for (int32_t i = 0; i < 4; i++) {
        int32_t first = i % 2 * 8;
        fixture_block(world, (struct point2){first, 8 * i + 7},
                      (struct point2){first + 31, 8 * i + 7});
    }
    struct fixture fixture = fixture_create(world, NAV_PLANNER_CORNERS);
    struct nav_path exact = {0};
    size_t count = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(16); seed++) {
        uint64_t random = seed;
        fixture.object_count = 0;
        for (size_t id = 0; id < WALLED_CRATE_COUNT; id++) {
            struct obstacle crate = draw_box(&random, draw_point(&random, 40000, false),
                                             (struct point3){1500, 1500, 1500});
            put_copies(fixture.nav, &crate, id, WALLED_CRATE_COUNT);
            fixture_put(&fixture, crate);
        }
        for (int i = 0; i < 10; i++) {
            struct nav_request request = draw_trip(&random, 40000, false);
            if (fixture_ask(&fixture, request) != NAV_REACHED ||
                fixture.path.stage != NAV_STAGE_SEARCH) {
                continue;
            }
            request.exact = true;
            assert_true(nav_plan(fixture.nav, &request, NAV_UNLIMITED, &exact));
            assert_true(compare_paths(&fixture.path, &exact, request.to, seed) < 1.05);
            count++;
        }
    }
    expect_case_count(count, 39);
    nav_path_finish(&exact);
    fixture_finish(&fixture);
}

// While the job runs, the set also holds another scattering, and what is left of earlier ones.
static void a_job_among_crates_ignores_other_edits(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(fixture_ridges(), NAV_PLANNER_CORNERS);
    struct nav_path path = {0};
    for (uint64_t seed = seeds_first(); seed < seeds_end(30); seed++) {
        uint64_t random = seed;
        struct nav_request request = draw_trip(&random, RIDGES_SIDE_MM, true);
        scatter_crates(&fixture, seed, CRATE_COUNT, RIDGES_SIDE_MM);
        fixture_ask(&fixture, request);
        struct nav_job *job = nav_job_create(fixture.nav, &request);
        scatter_crates(&fixture, seed + 1, CRATE_COUNT, RIDGES_SIDE_MM);
        for (int64_t before = 0; !nav_job_step(job, 50, &path); before = path.steps) {
            assert_in_range(path.steps - before, 0, 500);
        }
        nav_job_destroy(job);
        assert_true(paths_equal(&path, &fixture.path));
    }
    nav_path_finish(&path);
    fixture_finish(&fixture);
}

static int64_t count_steps_across(int32_t side_m, bool exact)
{
    struct fixture fixture = fixture_create(fixture_grid(side_m, side_m), NAV_PLANNER_CORNERS);
    int64_t steps = 0;
    for (uint64_t seed = 0; seed < 4; seed++) {
        scatter_crates(&fixture, seed, side_m * side_m / 10, side_m * 1000);
        struct point2 far = {side_m * 1000 - 5000, side_m * 1000 - 5000};
        struct nav_request request =
            fixture_request(NAV_FIND_PATH, (struct point2){5000, 5000}, far, 0);
        request.exact = exact;
        fixture_ask(&fixture, request);
        steps += fixture.path.steps;
    }
    fixture_finish(&fixture);
    return steps / 4;
}

static void crossing_four_times_the_crates_takes_near_linear_steps(void **state)
{
    (void)state;
    for (int exact = 0; exact < 2; exact++) {
        int64_t few = count_steps_across(100, exact);
        int64_t many = count_steps_across(200, exact);
        print_message("%lld steps, and %lld with a quarter of the crates\n", (long long)many,
                      (long long)few);
        assert_in_range(many, 1, min_i64(6 * few, exact ? 50000 : 10000));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scanned_paths_are_legal_complete_and_short),
        cmocka_unit_test(a_fence_hides_nothing_where_a_ridge_buries_it),
        cmocka_unit_test(paths_among_crates_end_where_exact_ones_do),
        cmocka_unit_test(paths_among_crates_and_walls_keep_near_the_shortest),
        cmocka_unit_test(a_job_among_crates_ignores_other_edits),
        cmocka_unit_test(crossing_four_times_the_crates_takes_near_linear_steps),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
