// Particular grids: narrow ways, objects on roads, extreme sizes and costs, and limits.
#include "tests/support/test.h"
#include "zones/trips.h"

#include <string.h>

static const struct nav_options ZONES = {.planner = NAV_PLANNER_ZONES};

struct fixture {
    struct world *world;
    struct nav *nav;
    struct nav_path path;
};

static struct fixture fixture_of(struct world *world)
{
    return (struct fixture){.world = world, .nav = trip_planner(world, ZONES, 0)};
}

static struct fixture open_field(int32_t columns, int32_t rows)
{
    struct world *world = map_world(MAP_PATCHES, columns, rows, 1);
    map_paint(map_of(world), 0, 0, columns, rows, COST_PLAIN);
    return fixture_of(world);
}

static void fixture_finish(struct fixture *fixture)
{
    nav_path_finish(&fixture->path);
    nav_destroy(fixture->nav);
    world_destroy(fixture->world);
}

static enum nav_status plan(struct fixture *fixture, struct point2 from_mm, struct point2 to_mm,
                            int32_t radius_mm)
{
    struct error error;
    struct nav_request request = {
        .agent.radius_mm = radius_mm, .from = at_height(from_mm, 0), .to = at_height(to_mm, 0)};
    assert_true(nav_prepare(fixture->nav, radius_mm, &error));
    assert_true(nav_plan(fixture->nav, &request, NAV_UNLIMITED, &fixture->path));
    return fixture->path.status;
}

static void put_box(struct fixture *fixture, uint32_t id, struct bounds mm)
{
    struct error error;
    struct obstacle box = {
        .shape = shape_create_box(at_height(point2_sub(mm.max, mm.min), 1000), &error),
        .at = at_height(point2_between(mm.min, mm.max, 1, 2), 0),
    };
    nav_put(fixture->nav, id, &box);
    shape_release(box.shape);
}

static void a_door_admits_every_character_that_is_narrower_than_it(void **state)
{
    (void)state;
    for (int32_t width = 1; width <= 4; width++) {
        struct fixture fixture = open_field(40, 40);
        trip_paint(fixture.nav, (struct point2){15, 0}, (struct point2){18, 40}, 0);
        trip_paint(fixture.nav, (struct point2){15, 30}, (struct point2){18, 30 + width},
                   COST_PLAIN);
        struct point2 from = {5000, 5000};
        struct point2 to = {30000, 5000};
        assert_int_equal(plan(&fixture, from, to, width * 500 - 1), NAV_REACHED);
        assert_int_equal(plan(&fixture, from, to, width * 500), NAV_PARTIAL);
        assert_int_equal(ARRAY_LAST(fixture.path.points).x, 15000 - width * 500);
        fixture_finish(&fixture);
    }
}

static void a_gap_between_objects_is_found_though_no_cell_centre_lies_in_it(void **state)
{
    (void)state;
    struct fixture fixture = open_field(20, 10);
    trip_paint(fixture.nav, (struct point2){0, 0}, (struct point2){3, 3}, 2 * COST_PLAIN);
    put_box(&fixture, 0, (struct bounds){{9000, -1000}, {12000, 6900}});
    put_box(&fixture, 1, (struct bounds){{9000, 7100}, {12000, 11000}});
    assert_int_equal(plan(&fixture, (struct point2){1500, 1500}, (struct point2){18500, 1500}, 50),
                     NAV_REACHED);
    assert_int_equal(plan(&fixture, (struct point2){1500, 1500}, (struct point2){18500, 1500}, 100),
                     NAV_PARTIAL);
    fixture_finish(&fixture);
}

static void a_detour_keeps_to_the_road(void **state)
{
    (void)state;
    struct fixture fixture = open_field(200, 9);
    trip_paint(fixture.nav, (struct point2){0, 0}, (struct point2){200, 9}, 5 * COST_PLAIN);
    trip_paint(fixture.nav, (struct point2){0, 4}, (struct point2){200, 5}, COST_PLAIN);
    put_box(&fixture, 0, (struct bounds){{99800, 3500}, {100200, 5500}});
    trip_plan(fixture.nav, (struct point2){0, 4}, (struct point2){199, 4}, false, &fixture.path);
    assert_int_equal(fixture.path.stage, NAV_STAGE_DETOUR);
    // Pulled tight, half of the way would lie in the swamp.
    assert_true(trip_cost(fixture.nav, &fixture.path) < 210);
    fixture_finish(&fixture);
}

static void a_blocked_road_gives_way_to_another_road_and_not_to_the_swamp(void **state)
{
    (void)state;
    static const char *const rows[] = {
        "999999999999", "999999999999", "............", ".9999999999.",
        ".9999999999.", ".9999999999.", "............", NULL,
    };
    struct fixture fixture = fixture_of(map_world_drawn(rows));
    put_box(&fixture, 0, (struct bounds){{4000, 1200}, {8000, 3800}});
    trip_plan(fixture.nav, (struct point2){0, 2}, (struct point2){11, 2}, false, &fixture.path);
    assert_int_equal(fixture.path.stage, NAV_STAGE_SEARCH);
    assert_true(trip_cost(fixture.nav, &fixture.path) < 19);
    trip_plan(fixture.nav, (struct point2){0, 2}, (struct point2){11, 2}, true, &fixture.path);
    assert_true(fabs(trip_cost(fixture.nav, &fixture.path) - (15 + 2 * sqrt(2))) < 0.002);
    fixture_finish(&fixture);
}

static void a_goal_with_no_way_to_it_takes_no_search(void **state)
{
    (void)state;
    struct fixture fixture = open_field(1000, 1000);
    trip_paint(fixture.nav, (struct point2){20, 0}, (struct point2){21, 21}, 0);
    trip_paint(fixture.nav, (struct point2){0, 20}, (struct point2){20, 21}, 0);
    assert_int_equal(nav_report(fixture.nav, 0).islands, 2);
    trip_plan(fixture.nav, (struct point2){30, 10}, (struct point2){15, 10}, true, &fixture.path);
    assert_int_equal(fixture.path.status, NAV_PARTIAL);
    assert_int_equal(ARRAY_LAST(fixture.path.points).x, 21000);
    assert_in_range(fixture.path.steps, 0, 20);
    fixture_finish(&fixture);
}

static void the_smallest_and_the_longest_grids_work(void **state)
{
    (void)state;
    static const struct point2 sizes[] = {{1, 1}, {1, 65536}, {65536, 2}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct fixture fixture = open_field(sizes[i].x, sizes[i].z);
        struct point2 last = {sizes[i].x - 1, sizes[i].z - 1};
        trip_paint(fixture.nav, last, sizes[i], COST_LIMIT);
        trip_plan(fixture.nav, (struct point2){0, 0}, last, false, &fixture.path);
        assert_int_equal(fixture.path.status, NAV_REACHED);
        assert_true(fabs(trip_length(&fixture.path) - hypot(last.x, last.z)) < 1);
        assert_int_equal(plan(&fixture, (struct point2){0, 0}, last, RADIUS_LIMIT_MM),
                         NAV_NO_START);
        fixture_finish(&fixture);
    }
}

static void the_cheapest_and_the_costliest_costs_mix(void **state)
{
    (void)state;
    struct fixture fixture = open_field(300, 300);
    trip_paint(fixture.nav, (struct point2){0, 0}, (struct point2){300, 300}, COST_LIMIT);
    trip_paint(fixture.nav, (struct point2){0, 1}, (struct point2){299, 2}, 1);
    trip_paint(fixture.nav, (struct point2){298, 1}, (struct point2){299, 300}, 1);
    for (int exact = 0; exact < 2; exact++) {
        trip_plan(fixture.nav, (struct point2){0, 1}, (struct point2){298, 299}, exact,
                  &fixture.path);
        assert_true(fabs(trip_cost(fixture.nav, &fixture.path) - 0.595) < 0.003);
    }
    fixture_finish(&fixture);
}

static void a_cost_too_many_is_refused_until_another_is_painted_over(void **state)
{
    (void)state;
    struct fixture fixture = open_field(COST_KIND_LIMIT + 1, 1);
    for (int32_t column = 0; column < COST_KIND_LIMIT - 1; column++) {
        trip_paint(fixture.nav, (struct point2){column, 0}, (struct point2){column + 1, 1},
                   column + 1);
    }
    struct error error;
    struct bounds last = {{COST_KIND_LIMIT * 1000, 0}, {COST_KIND_LIMIT * 1000 + 1, 1}};
    assert_false(nav_paint(fixture.nav, last, 7777, &error));
    assert_non_null(strstr(error.text, "255 different costs"));
    assert_int_equal(nav_cell_cost(fixture.nav, COST_KIND_LIMIT, 0), COST_PLAIN);
    trip_paint(fixture.nav, (struct point2){0, 0}, (struct point2){1, 1}, 2);
    assert_true(nav_paint(fixture.nav, last, 7777, &error));
    assert_int_equal(nav_cell_cost(fixture.nav, COST_KIND_LIMIT, 0), 7777);
    fixture_finish(&fixture);
}

static void a_job_answers_for_the_cells_as_they_stood_when_it_began(void **state)
{
    (void)state;
    struct fixture fixture = open_field(200, 200);
    trip_paint(fixture.nav, (struct point2){100, 0}, (struct point2){101, 199}, 0);
    struct nav_request request = {.from = {500, 0, 500}, .to = {199500, 0, 500}, .exact = true};
    struct nav_job *job = nav_job_create(fixture.nav, &request);
    assert_false(nav_job_step(job, 10, &fixture.path));
    trip_paint(fixture.nav, (struct point2){100, 199}, (struct point2){101, 200}, 0);
    assert_true(nav_job_step(job, NAV_UNLIMITED, &fixture.path));
    assert_int_equal(fixture.path.status, NAV_REACHED);
    nav_job_destroy(job);
    fixture_finish(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_door_admits_every_character_that_is_narrower_than_it),
        cmocka_unit_test(a_gap_between_objects_is_found_though_no_cell_centre_lies_in_it),
        cmocka_unit_test(a_detour_keeps_to_the_road),
        cmocka_unit_test(a_blocked_road_gives_way_to_another_road_and_not_to_the_swamp),
        cmocka_unit_test(a_goal_with_no_way_to_it_takes_no_search),
        cmocka_unit_test(the_smallest_and_the_longest_grids_work),
        cmocka_unit_test(the_cheapest_and_the_costliest_costs_mix),
        cmocka_unit_test(a_cost_too_many_is_refused_until_another_is_painted_over),
        cmocka_unit_test(a_job_answers_for_the_cells_as_they_stood_when_it_began),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
