// No query holds the loop: its steps grow about as the world does, and it stops on its budget.
#include "cases.h"
#include "fixture.h"
#include "judge.h"
#include "quoted_world.h"
#include "shared/base/random.h"

#include <math.h>

enum {
    SLICE_STEPS = 200,
    // No single piece of work may take a query farther past its budget than this.
    OVERSHOOT_STEPS = 500,
    MIDDLE_MM = 60000,
    REQUEST_COUNT = 6,
};

static const struct point2 MIDDLE = {MIDDLE_MM + 100, MIDDLE_MM - 70};

// Runs a job to its end in small slices, and returns its steps.
static int64_t finish_job(struct nav_job *job, struct nav_path *path)
{
    assert_true(nav_job_step(job, 0, path) || path->steps > 0);
    for (bool is_done = false; !is_done;) {
        int64_t before = path->steps;
        is_done = nav_job_step(job, SLICE_STEPS, path);
        assert_in_range(path->steps - before, 0, SLICE_STEPS + OVERSHOOT_STEPS);
    }
    nav_job_destroy(job);
    return path->steps;
}

// Checks that a job and a plan both stop in time, and agree. Returns the steps of the whole.
static int64_t count_steps(struct fixture *fixture, struct nav_request request)
{
    struct nav_path path = {0};
    int64_t steps = finish_job(nav_job_create(fixture->nav, &request), &path);
    for (int64_t budget_steps = 1; budget_steps < steps; budget_steps *= 8) {
        nav_plan(fixture->nav, &request, budget_steps, &fixture->path);
        assert_in_range(fixture->path.steps, 0, budget_steps + OVERSHOOT_STEPS);
    }
    fixture_ask(fixture, request);
    assert_true(paths_equal(&path, &fixture->path));
    nav_path_finish(&path);
    return steps;
}

static struct obstacle barrel_in_square(int32_t index, int32_t side)
{
    struct error error;
    int32_t first_mm = MIDDLE_MM - 600 * side;
    return (struct obstacle){
        .shape = shape_create_cylinder(500, 1000, &error),
        .at = {first_mm + index % side * 1200, 0, first_mm + index / side * 1200},
    };
}

// Each of these has `scale` squared times as many objects, or points, as at scale 1.
static struct fixture create_barrels(enum nav_planner planner, int32_t scale)
{
    struct fixture fixture = fixture_create(fixture_grid(120, 120), planner);
    for (int32_t i = 0; i < 225 * scale * scale; i++) {
        fixture_put(&fixture, barrel_in_square(i, 15 * scale));
    }
    return fixture;
}

static struct fixture create_static_barrels(enum nav_planner planner, int32_t scale)
{
    struct world *world = fixture_grid(120, 120);
    for (int32_t i = 0; i < 100 * scale * scale; i++) {
        struct obstacle barrel = barrel_in_square(i, 10 * scale);
        ARRAY_PUSH(world->models, (struct world_model){.shape = barrel.shape});
        ARRAY_PUSH(world->objects,
                   (struct world_object){memory_copy_text("barrel"), (size_t)i, .at = barrel.at});
    }
    return fixture_create(world, planner);
}

static struct fixture create_heap(enum nav_planner planner, int32_t scale)
{
    struct fixture fixture = fixture_create(fixture_grid(120, 120), planner);
    uint64_t random = 1;
    struct error error;
    for (int32_t i = 0; i < 50 * scale * scale; i++) {
        struct obstacle crate = {.shape =
                                     shape_create_box((struct point3){1000, 1000, 1000}, &error)};
        crate.at.x = MIDDLE_MM + (int32_t)random_between(&random, -1000, 1000) * scale;
        crate.at.z = MIDDLE_MM + (int32_t)random_between(&random, -1000, 1000) * scale;
        crate.yaw_mdeg = (int32_t)random_between(&random, 0, FULL_TURN_MDEG - 1);
        fixture_put(&fixture, crate);
    }
    return fixture;
}

static struct fixture create_jagged_outline(enum nav_planner planner, int32_t scale)
{
    struct fixture fixture = fixture_create(fixture_grid(120, 120), planner);
    struct point2 points[SHAPE_POINT_LIMIT];
    int32_t count = 256 * scale * scale;
    for (int32_t i = 0; i < count; i++) {
        struct point2 spoke = {10000 * scale * scale + i % 2 * 2000, 0};
        points[i] = point2_rotate(spoke, (int32_t)((int64_t)FULL_TURN_MDEG * i / count));
    }
    struct error error;
    struct shape *shape = shape_create_outline(points, (size_t)count, 1000, &error);
    fixture_put(&fixture, (struct obstacle){.shape = shape, .at = {MIDDLE_MM, 0, MIDDLE_MM}});
    return fixture;
}

// The trips grow with the objects, so that both scales go through the same stages.
static struct nav_request nth_request(int number, int32_t scale)
{
    struct point2 offset = {22000 * scale, 21000 * scale};
    struct point2 outside = point2_sub(MIDDLE, offset);
    const struct nav_request requests[REQUEST_COUNT] = {
        fixture_request(NAV_FIND_PATH, outside, MIDDLE, 0),
        fixture_request(NAV_FIND_PATH, MIDDLE, outside, 0),
        fixture_request(NAV_FIND_PATH, outside, point2_add(MIDDLE, offset), 0),
        fixture_request(NAV_FIND_NEAREST, MIDDLE, MIDDLE, 50000),
        fixture_request(NAV_FIND_EXIT, MIDDLE, MIDDLE, 50000),
        fixture_request(NAV_FIND_RANDOM, outside, outside, INT32_MAX),
    };
    return requests[number];
}

// Four times the objects may take `growth` times the steps. A few steps are never too many.
static void expect_growth(struct fixture (*create)(enum nav_planner, int32_t), int64_t growth,
                          int64_t most_steps)
{
    for (enum nav_planner planner = NAV_PLANNER_CORNERS; planner <= NAV_PLANNER_WAVE; planner++) {
        struct fixture small = create(planner, 1);
        struct fixture large = create(planner, 2);
        for (int i = 0; i < REQUEST_COUNT; i++) {
            int64_t few = count_steps(&small, nth_request(i, 1));
            int64_t many = count_steps(&large, nth_request(i, 2));
            if (many > most_steps || many > growth * few + SLICE_STEPS) {
                fail_msg("%s, request %d: %lld steps, and %lld with a quarter of the objects",
                         NAV_PLANNER_NAMES[planner], i, (long long)many, (long long)few);
            }
        }
        fixture_finish(&small);
        fixture_finish(&large);
    }
}

static void a_field_of_barrels_takes_near_linear_steps(void **state)
{
    (void)state;
    expect_growth(create_barrels, 6, 60000);
    expect_growth(create_static_barrels, 6, 10000);
}

static void a_heap_of_crates_takes_near_linear_steps(void **state)
{
    (void)state;
    expect_growth(create_heap, 6, 5000);
}

static void a_jagged_outline_takes_near_linear_steps(void **state)
{
    (void)state;
    expect_growth(create_jagged_outline, 8, 60000);
}

static void a_pinned_character_costs_the_same_whatever_lies_elsewhere(void **state)
{
    (void)state;
    for (enum nav_planner planner = NAV_PLANNER_CORNERS; planner <= NAV_PLANNER_WAVE; planner++) {
        struct world *world = fixture_grid(60, 60);
        fixture_block(world, (struct point2){0, 5}, (struct point2){5, 5});
        fixture_block(world, (struct point2){5, 0}, (struct point2){5, 5});
        struct fixture fixture = fixture_create(world, planner);
        fixture_put_box(&fixture, (struct point2){2500, 2500}, (struct point2){5000, 5000});
        for (int32_t i = 0; i < 1000; i++) {
            struct point2 at = {8000 + i % 32 * 1500, 8000 + i / 32 * 1500};
            fixture_put_box(&fixture, at, (struct point2){1000, 1000});
        }
        struct point2 from = {2000, 3000};
        assert_in_range(count_steps(&fixture, fixture_request(NAV_FIND_EXIT, from, from, 50000)), 1,
                        20);
        assert_int_equal(fixture.path.status, NAV_PARTIAL);
        assert_in_range(count_steps(&fixture, fixture_request(NAV_FIND_PATH, from, MIDDLE, 0)), 1,
                        20);
        fixture_finish(&fixture);
    }
}

// The same crates cost about the same, whether they are the world's or the agent's own.
static void thousands_of_an_agents_own_obstacles_are_not_read_one_by_one(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(fixture_grid(120, 120), NAV_PLANNER_CORNERS);
    struct obstacle barrels[50 * 50];
    for (size_t i = 0; i < COUNT_OF(barrels); i++) {
        barrels[i] = barrel_in_square((int32_t)i, 50);
    }
    struct nav_request request = fixture_request(NAV_FIND_NEAREST, MIDDLE, MIDDLE, 50000);
    request.agent.extra_obstacles = barrels;
    request.agent.extra_obstacle_count = COUNT_OF(barrels);
    int64_t own_steps = count_steps(&fixture, request);
    struct point3 nearest = fixture.path.points.items[0];
    for (size_t i = 0; i < COUNT_OF(barrels); i++) {
        fixture_put(&fixture, barrels[i]);
    }
    request.agent.extra_obstacle_count = 0;
    assert_in_range(own_steps, 1, 2 * count_steps(&fixture, request));
    assert_true(point3_equal(nearest, fixture.path.points.items[0]));
    fixture_finish(&fixture);
}

// The one way winds along every other row, so that the route and its smoothing are long.
static void a_long_route_on_a_grid_stops_on_its_budget(void **state)
{
    (void)state;
    for (enum nav_planner planner = NAV_PLANNER_ZONES; planner <= NAV_PLANNER_WAVE; planner++) {
        struct world *world = fixture_grid(512, 511);
        for (int32_t row = 1; row < 511; row += 2) {
            int32_t first = row / 2 % 2;
            fixture_block(world, (struct point2){first, row}, (struct point2){first + 510, row});
        }
        struct fixture fixture = fixture_create(world, planner);
        struct nav_request request = fixture_request(NAV_FIND_PATH, (struct point2){500, 500},
                                                     (struct point2){500, 510500}, 0);
        assert_true(count_steps(&fixture, request) > 4 * (int64_t)OVERSHOOT_STEPS);
        assert_int_equal(fixture.path.status, NAV_REACHED);
        fixture_finish(&fixture);
    }
}

static void paint_at_random(struct nav *nav, uint64_t *random)
{
    static const int32_t costs[] = {0, 500, 1000, 1000, 4000};
    int64_t longest_mm = random_next(random) % 4 == 0 ? 150000 : 6000;
    struct bounds area;
    area.min.x = (int32_t)random_between(random, 0, 190000);
    area.min.z = (int32_t)random_between(random, 0, 190000);
    area.max.x = area.min.x + (int32_t)random_between(random, 1, longest_mm);
    area.max.z = area.min.z + (int32_t)random_between(random, 1, longest_mm);
    struct error error;
    assert_true(nav_paint(nav, area, costs[random_next(random) % COUNT_OF(costs)], &error));
}

// The cells as they now stand, in a planner that has never been repainted.
static struct fixture create_unpainted_twin(const struct fixture *fixture, int32_t radius_mm)
{
    struct world *world = fixture_grid(200, 200);
    struct world_grid *grid = &world->ground.items[0].grid;
    for (int32_t kind = 1; kind <= 8; kind++) {
        ARRAY_PUSH(grid->costs, 500 * kind);
    }
    for (int32_t i = 0; i < 200 * 200; i++) {
        grid->cells[i] = (uint8_t)(nav_cell_cost(fixture->nav, i % 200, i / 200) / 500);
    }
    struct fixture twin = fixture_create(world, NAV_PLANNER_ZONES);
    struct error error;
    assert_true(nav_prepare(twin.nav, radius_mm, &error));
    return twin;
}

// A repaint comes after each slice of each job, and some leave zones stale.
static void repaints_neither_finish_nor_change_nor_starve_a_job(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(fixture_grid(200, 200), NAV_PLANNER_ZONES);
    struct error error;
    assert_true(nav_prepare(fixture.nav, 1200, &error));
    uint64_t random = 1;
    size_t disturbed = 0;
    for (int round = 0; round < 40; round++) {
        struct nav_request request = {.agent.radius_mm = round % 2 ? 1200 : FIXTURE_RADIUS_MM};
        request.exact = round % 3 == 0;
        request.from.z = (int32_t)random_between(&random, 0, 200000);
        request.to = (struct point3){199000, 0, 200000 - request.from.z};
        struct fixture twin = create_unpainted_twin(&fixture, request.agent.radius_mm);
        fixture_ask(&twin, request);
        struct nav_job *jobs[] = {nav_job_create(fixture.nav, &request),
                                  nav_job_create(fixture.nav, &request)};
        struct nav_path *path = &fixture.path;
        int64_t steps = 0;
        for (int slice = 0; !nav_job_step(jobs[0], SLICE_STEPS, path); slice++) {
            assert_in_range(path->steps - steps, 0, SLICE_STEPS + OVERSHOOT_STEPS);
            assert_in_range(slice, 0, 100);
            steps = path->steps;
            paint_at_random(fixture.nav, &random);
        }
        disturbed += steps > 0;
        assert_true(paths_equal(path, &twin.path));
        paint_at_random(fixture.nav, &random);
        finish_job(jobs[1], path);
        assert_true(paths_equal(path, &twin.path));
        nav_job_destroy(jobs[0]);
        fixture_finish(&twin);
    }
    expect_case_count(disturbed, 38);
    fixture_finish(&fixture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_of_barrels_takes_near_linear_steps),
        cmocka_unit_test(a_heap_of_crates_takes_near_linear_steps),
        cmocka_unit_test(a_jagged_outline_takes_near_linear_steps),
        cmocka_unit_test(a_pinned_character_costs_the_same_whatever_lies_elsewhere),
        cmocka_unit_test(thousands_of_an_agents_own_obstacles_are_not_read_one_by_one),
        cmocka_unit_test(a_long_route_on_a_grid_stops_on_its_budget),
        cmocka_unit_test(repaints_neither_finish_nor_change_nor_starve_a_job),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
