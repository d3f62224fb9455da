// A straight leg that was not planned gets the heights of the ground or the link that it is on, and
// a planned path gets those of the ground.
#include "cases.h"
#include "fixture.h"
#include "ground/import.h"
#include "quoted_world.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"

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

enum {
    TERRACE_SIDE_MM = 24000,
    // A path passes a step within this distance of its edge.
    STEP_REACH_MM = 20,
};

// A slab of a terrace, before the whole is turned. It rises along X by one in ten.
struct slab {
    struct bounds bounds;
    int32_t y;
};

struct terrace {
    ARRAY(struct slab) slabs;
    double cosine;
    double sine;
};

static struct point3 on_slab(const struct terrace *terrace, const struct slab *slab, int32_t x,
                             int32_t z)
{
    return (struct point3){(int32_t)lround(x * terrace->cosine - z * terrace->sine),
                           slab->y + x / 10,
                           (int32_t)lround(x * terrace->sine + z * terrace->cosine)};
}

static void add_slab(struct terrace *terrace, struct slab slab, struct world_mesh *mesh)
{
    struct point2 min = slab.bounds.min;
    struct point2 max = slab.bounds.max;
    const struct point2 corners[] = {min, {min.x, max.z}, max, min, max, {max.x, min.z}};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        ARRAY_PUSH(mesh->corners, on_slab(terrace, &slab, corners[i].x, corners[i].z));
    }
    ARRAY_PUSH(mesh->double_sided, false);
    ARRAY_PUSH(mesh->double_sided, false);
    ARRAY_PUSH(terrace->slabs, slab);
}

// Rows of slabs whose corners do not meet, each up to a step above the next. Some overlap the next
// row, and some are missing, so that paths have corners.
static struct world *create_terrace(struct terrace *terrace, uint64_t *random)
{
    struct world_mesh *mesh = memory_alloc(1, sizeof *mesh);
    mesh->slope_mdeg = MESH_DEFAULT_SLOPE_MDEG;
    mesh->climb_mm = MESH_DEFAULT_CLIMB_MM;
    for (int32_t z = 0, depth = 0; z < TERRACE_SIDE_MM; z += depth) {
        depth = 100 * (int32_t)random_between(random, 6, 20);
        for (int32_t x = 0, width = 0; x < TERRACE_SIDE_MM; x += width) {
            width = 100 * (int32_t)random_between(random, 6, 30);
            int32_t overlap = random_next(random) % 4 == 0 ? 200 : 0;
            struct slab slab = {{{x, z}, {x + width, z + depth + overlap}},
                                130 * (int32_t)random_between(random, 0, 3)};
            if (random_next(random) % 12 != 0) {
                add_slab(terrace, slab, mesh);
            }
        }
    }
    mesh_measure(mesh);
    struct world *world = world_create();
    ARRAY_PUSH(world->ground, (struct world_ground){GROUND_MESH, .mesh = mesh});
    struct error error;
    assert_true(ground_import(world, &(struct baking_options){.threads = 1}, &error));
    return world;
}

// The ground at a point lies between the highest slab that is surely there and the highest nearby.
static void expect_on_terrace(const struct terrace *terrace, struct point3 point)
{
    struct point2 at = {(int32_t)lround(point.x * terrace->cosine + point.z * terrace->sine),
                        (int32_t)lround(point.z * terrace->cosine - point.x * terrace->sine)};
    int64_t surely_y = INT32_MIN;
    int64_t low_y = INT32_MAX;
    int64_t high_y = INT32_MIN;
    for (size_t i = 0; i < terrace->slabs.count; i++) {
        const struct slab *slab = &terrace->slabs.items[i];
        int32_t y = slab->y + at.x / 10;
        if (bounds_hold(bounds_grown(slab->bounds, STEP_REACH_MM), at)) {
            low_y = min_i64(low_y, y);
            high_y = max_i64(high_y, y);
        }
        if (bounds_hold(bounds_grown(slab->bounds, -STEP_REACH_MM), at)) {
            surely_y = max_i64(surely_y, y);
        }
    }
    assert_true(point.y >= max_i64(low_y, surely_y) - HEIGHT_TOLERANCE_MM);
    assert_true(point.y <= high_y + HEIGHT_TOLERANCE_MM);
}

// Returns the number of the path's legs.
static size_t expect_path_on_terrace(const struct terrace *terrace, const point3_array *points)
{
    for (size_t i = 1; i < points->count; i++) {
        int64_t count = xz_distance_mm(points->items[i - 1], points->items[i]) / 150 + 1;
        for (int64_t j = 0; j <= count; j++) {
            expect_on_terrace(terrace,
                              point3_between(points->items[i - 1], points->items[i], j, count));
        }
    }
    return points->count - 1;
}

// Returns the number of legs that it checked. An even seed's terrace is not turned, so that many
// legs run right along the edges of slabs.
static size_t check_terrace(uint64_t seed)
{
    print_message("seed %llu\n", (unsigned long long)seed);
    uint64_t random = seed;
    double angle = seed % 2 == 0 ? 0 : (double)seed;
    struct terrace terrace = {.cosine = cos(angle), .sine = sin(angle)};
    struct fixture fixture = fixture_create(create_terrace(&terrace, &random), NAV_PLANNER_CORNERS);
    size_t leg_count = 0;
    for (int trip = 0; trip < 150; trip++) {
        struct point3 ends[2];
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            const struct slab *slab =
                &terrace.slabs.items[random_next(&random) % terrace.slabs.count];
            ends[i] = on_slab(&terrace, slab, slab->bounds.min.x + 300 * (trip % 2),
                              slab->bounds.min.z + 300 * (trip % 3));
        }
        struct nav_request request = {
            .agent.radius_mm = FIXTURE_RADIUS_MM, .from = ends[0], .to = ends[1]};
        assert_int_not_equal(fixture_ask(&fixture, request), NAV_NO_START);
        // The way back starts on the ground, even if the first trip's ends were off it.
        request.from = ARRAY_LAST(fixture.path.points);
        request.to = ends[0];
        fixture_ask(&fixture, request);
        leg_count += expect_path_on_terrace(&terrace, &fixture.path.points);
    }
    fixture_finish(&fixture);
    ARRAY_FREE(terrace.slabs);
    return leg_count;
}

static void paths_follow_steps_overlaps_and_t_junctions(void **state)
{
    (void)state;
    size_t leg_count = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(4); seed++) {
        leg_count += check_terrace(seed);
    }
    expect_case_count(leg_count, 3000);
}

// These terraces have a goal and a start on the very edge of a step that is over the tolerance.
static void a_leg_follows_a_step_right_at_its_end(void **state)
{
    (void)state;
    assert_true(check_terrace(35) > 0);
    assert_true(check_terrace(36) > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leg_follows_the_hills_past_the_corners_that_it_grazes),
        cmocka_unit_test(a_leg_on_a_link_or_a_level_floor_has_one_point),
        cmocka_unit_test(paths_follow_steps_overlaps_and_t_junctions),
        cmocka_unit_test(a_leg_follows_a_step_right_at_its_end),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
