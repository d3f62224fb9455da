// What game code asks besides paths, on mesh ground: it must agree with the paths' heights.
#include "load/load.h"
#include "nav/nav.h"
#include "tests/support/test.h"

#include <string.h>

// A yard, and a ramp along +X to a deck at y = 4 that has the yard beneath it.
static const char LEVEL[] = "v 0 0 0\nv 0 0 21\nv 42 0 21\nv 42 0 0\nf 1 2 3 4\n"
                            "v 3 0 6\nv 3 0 15\nv 12 4 15\nv 12 4 6\nf 5 6 7 8\n"
                            "v 30 4 15\nv 30 4 6\nf 8 7 9 10\n";
static const struct nav_agent AGENT = {.radius_mm = WORLD_DEFAULT_RADIUS_MM};

struct fixture {
    struct world *world;
    struct nav *nav;
};

static int set_up(void **state)
{
    struct error error;
    struct fixture *fixture = memory_alloc(1, sizeof *fixture);
    fixture->world = load_world_text(LEVEL, strlen(LEVEL), "level.obj", &error);
    assert_non_null(fixture->world);
    fixture->nav = nav_create(fixture->world, NULL);
    assert_true(nav_prepare(fixture->nav, AGENT.radius_mm, &error));
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    nav_destroy(fixture->nav);
    world_destroy(fixture->world);
    free(fixture);
    return 0;
}

static struct nav *nav_of(void **state)
{
    return ((struct fixture *)*state)->nav;
}

static void cast_climbs_the_ramp_and_stops_at_the_decks_end(void **state)
{
    struct point3 from = {1500, 0, 10000};
    struct nav_hit hit = nav_cast(nav_of(state), &AGENT, from, (struct point2){7500, 10000});
    assert_int_equal(hit.kind, NAV_HIT_NOTHING);
    assert_int_equal(hit.at.y, 2000);
    hit = nav_cast(nav_of(state), &AGENT, from, (struct point2){40000, 10000});
    assert_int_equal(hit.kind, NAV_HIT_WALL);
    assert_int_equal(hit.at.y, 4000);
    assert_in_range(hit.at.x, 29000, 29600);
}

static void cast_meets_only_the_objects_on_its_own_floor(void **state)
{
    struct error error;
    struct obstacle crate = {shape_create_box((struct point3){2000, 1000, 2000}, &error),
                             .at = {20000, 4000, 10000}};
    nav_put(nav_of(state), 0, &crate);
    shape_release(crate.shape);
    struct point2 to = {25000, 10000};
    struct nav_hit hit = nav_cast(nav_of(state), &AGENT, (struct point3){1500, 0, 10000}, to);
    assert_int_equal(hit.kind, NAV_HIT_OBJECT);
    assert_true(point3_equal(hit.at, (struct point3){18599, 4000, 10000}));
    hit = nav_cast(nav_of(state), &AGENT, (struct point3){15000, 0, 10000}, to);
    assert_int_equal(hit.kind, NAV_HIT_NOTHING);
    nav_remove(nav_of(state), 0);
}

static void nearest_point_has_the_height_of_its_own_floor(void **state)
{
    struct point3 point;
    assert_true(nav_nearest(nav_of(state), &AGENT, (struct point3){7500, 2400, 9000}, 0, &point));
    assert_true(point3_equal(point, (struct point3){7500, 2000, 9000}));
    assert_true(
        nav_nearest(nav_of(state), &AGENT, (struct point3){20000, 3500, 6050}, 2000, &point));
    assert_int_equal(point.y, 4000);
    assert_in_range(point.z, 6400, 7100);
}

static void random_points_are_where_paths_to_them_end(void **state)
{
    struct nav_path path = {0};
    struct nav_request request = {AGENT, .from = {1500, 0, 10000}};
    int on_ramp = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        assert_true(nav_random(nav_of(state), &AGENT, request.from, 20000, seed, &request.to));
        assert_true(nav_plan(nav_of(state), &request, NAV_UNLIMITED, &path));
        assert_int_equal(path.status, NAV_REACHED);
        assert_true(point3_equal(ARRAY_LAST(path.points), request.to));
        if (request.to.y > 0 && request.to.y < 4000) {
            assert_int_equal(request.to.y, fixed_divide(4 * (request.to.x - 3000), 9));
            on_ramp++;
        }
    }
    assert_true(on_ramp > 10);
    nav_path_finish(&path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cast_climbs_the_ramp_and_stops_at_the_decks_end),
        cmocka_unit_test(cast_meets_only_the_objects_on_its_own_floor),
        cmocka_unit_test(nearest_point_has_the_height_of_its_own_floor),
        cmocka_unit_test(random_points_are_where_paths_to_them_end),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
