// A straight leg that was not planned gets the heights of the ground or the link that it is on.
#include "cases.h"
#include "fixture.h"
#include "quoted_world.h"
#include "shared/base/random.h"

#include <math.h>

enum {
    // A path keeps within 1.25 times the default cell height of a mesh, and is then rounded.
    HEIGHT_TOLERANCE_MM = 255,
};

static void expect_on_ridges(struct point3 from, struct point3 to, const point3_array *points)
{
    assert_true(point2_equal(xz_of(ARRAY_LAST(*points)), xz_of(to)));
    assert_true(fabs(ARRAY_LAST(*points).y - fixture_ridge_height_mm(to.x)) <= 5);
    struct point3 before = from;
    for (size_t i = 0; i < points->count; before = points->items[i++]) {
        struct point2 at = xz_of(points->items[i]);
        assert_true(distance_squared(segment_nearest(xz_of(from), xz_of(to), at), at) <= 100);
        for (int share = 0; share <= 16; share++) {
            struct point3 point = point3_between(before, points->items[i], share, 16);
            assert_true(fabs(point.y - fixture_ridge_height_mm(point.x)) <= HEIGHT_TOLERANCE_MM);
        }
    }
}

static struct point3 jittered(uint64_t *random, struct point3 point)
{
    point.x += (int32_t)random_between(random, -1, 1);
    point.z += (int32_t)random_between(random, -1, 1);
    return point;
}

// Each cast aims past the first corner of a path, so its line grazes that corner.
static void a_leg_follows_the_hills_past_the_corners_that_it_grazes(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(fixture_ridges(), NAV_PLANNER_CORNERS);
    struct nav_agent agent = {.radius_mm = FIXTURE_RADIUS_MM};
    point3_array points = {0};
    uint64_t random = 1;
    size_t legs_over_ridges = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct point3 middle = {21000, 500, 21000};
        struct nav_request request = {.agent = agent};
        assert_true(nav_random(fixture.nav, &agent, middle, 30000, 2 * seed, &request.from));
        assert_true(nav_random(fixture.nav, &agent, middle, 30000, 2 * seed + 1, &request.to));
        fixture_ask(&fixture, request);
        for (size_t i = 1; i < fixture.path.points.count; i++) {
            struct point2 past =
                point2_between(xz_of(request.from), xz_of(fixture.path.points.items[i]), 2, 1);
            struct point3 from = jittered(&random, request.from);
            struct point3 to = nav_cast_leg(fixture.nav, &agent, request.from, past).at;
            to = at_height(xz_of(jittered(&random, to)), from.y);
            points.count = 0;
            nav_follow_ground(fixture.nav, &agent, from, to, &points);
            expect_on_ridges(from, to, &points);
            legs_over_ridges += points.count > 2;
        }
    }
    expect_case_count(legs_over_ridges, 1364);
    ARRAY_FREE(points);
    fixture_finish(&fixture);
}

static void a_leg_on_a_link_or_a_level_floor_has_one_point(void **state)
{
    (void)state;
    struct fixture fixture =
        fixture_create(quoted_world("{'ground':[{'polygon':[[0,0],[0,10],[30,10],[30,0]]}],"
                                    "'models':{'ramp':{'graph':{'nodes':[[5,0,5],[15,5,5]],"
                                    "'edges':[{'from':0,'to':1}]}}},"
                                    "'objects':[{'id':'ramp','model':'ramp','at':[0,0,0]}]}"),
                       NAV_PLANNER_CORNERS);
    struct nav_agent agent = {.radius_mm = FIXTURE_RADIUS_MM};
    struct point3 guess = {13000, 1234, 5001};
    point3_array points = {0};
    nav_follow_ground(fixture.nav, &agent, (struct point3){7000, 1000, 5000}, guess, &points);
    nav_follow_ground(fixture.nav, &agent, (struct point3){7000, 0, 5000}, guess, &points);
    assert_int_equal(points.count, 2);
    assert_true(point3_equal(points.items[0], (struct point3){13000, 4000, 5001}));
    assert_true(point3_equal(points.items[1], (struct point3){13000, 0, 5001}));
    ARRAY_FREE(points);
    fixture_finish(&fixture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leg_follows_the_hills_past_the_corners_that_it_grazes),
        cmocka_unit_test(a_leg_on_a_link_or_a_level_floor_has_one_point),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
