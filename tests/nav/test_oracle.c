// The oracle against answers that can be worked out on paper. An oracle that found no way, or
// allowed every leg, would pass any planner.
#include "oracle/oracle.h"
#include "quoted_world.h"

// Two banks with a one-way bridge, which may be left on its -Z side, and a wall on the first bank.
static const char WORLD[] = "{'ground':[{'rect':[0,0,10,20]},{'rect':[20,0,30,20]}],'objects':["
                            "{'id':'wall','box':[0.002,2,8],'at':[5,0,10]},"
                            "{'id':'bridge','at':[15,0,10],'graph':{'nodes':[[-6,0,0],[6,0,0]],"
                            "'edges':[{'from':0,'to':1,'one_way':true,'bypass':'left'}]}}]}";

static struct place on_ground(const struct oracle *oracle, int32_t x_m, int32_t z_m)
{
    return (struct place){.at = {x_m * 1000, 0, z_m * 1000}, .storey = oracle->storeys.items};
}

static void expect_near(double found_mm, double expected_mm)
{
    assert_in_range(llround(found_mm), llround(expected_mm) - 15, llround(expected_mm) + 15);
}

static void it_goes_round_walls_and_over_bridges(void **state)
{
    (void)state;
    struct world *world = quoted_world(WORLD);
    obstacle_array none = {0};
    struct oracle oracle = oracle_create(world, &none, 0);
    oracle_start(&oracle, on_ground(&oracle, 2, 10));
    expect_near(oracle_distance(&oracle, on_ground(&oracle, 8, 10)), 10000);
    expect_near(oracle_distance(&oracle, on_ground(&oracle, 25, 13)),
                5000 + 4000 * sqrt(2) + 17000);

    oracle_start(&oracle, on_ground(&oracle, 25, 2));
    struct place goal = on_ground(&oracle, 8, 2);
    struct point3 found;
    assert_true(isinf(oracle_distance(&oracle, goal)));
    assert_true(oracle_find_nearer(&oracle, goal.at, 12010, &found));
    assert_false(oracle_find_nearer(&oracle, goal.at, 12000, &found));
    oracle_finish(&oracle);

    oracle = oracle_create(world, &none, 1000);
    oracle_start(&oracle, on_ground(&oracle, 2, 10));
    expect_near(oracle_distance(&oracle, on_ground(&oracle, 8, 10)), 2 * hypot(2000, 5000) + 2000);
    oracle_finish(&oracle);
    world_destroy(world);
}

static void it_refuses_legs_that_clip(void **state)
{
    (void)state;
    struct world *world = quoted_world(WORLD);
    obstacle_array none = {0};
    for (int32_t radius_mm = 0; radius_mm <= 400; radius_mm += 400) {
        struct oracle oracle = oracle_create(world, &none, radius_mm);
        const struct storey *storey = oracle.storeys.items;
        double z = 6000 - radius_mm;
        assert_true(storey_is_legal(storey, (struct line){{2000, z}, {8000, z}}));
        assert_false(storey_is_legal(storey, (struct line){{2000, z + 4}, {8000, z + 4}}));
        assert_false(storey_is_legal(storey, (struct line){{8000, 2000}, {22000, 2000}}));
        assert_false(storey_is_legal(storey, spot((struct vec){15000, 2000})));
        oracle_finish(&oracle);
    }
    world_destroy(world);
}

static void it_passes_a_crate_on_a_link_only_where_allowed(void **state)
{
    (void)state;
    struct world *world = quoted_world(WORLD);
    struct error error;
    struct obstacle crate = {.shape = shape_create_box((struct point3){2000, 1000, 2000}, &error),
                             .at = {15000, 0, 10500}};
    obstacle_array crates = {&crate, 1, 1};
    struct oracle oracle = oracle_create(world, &crates, 0);
    const struct link *link = oracle.links.items;
    const struct traffic *traffic = &oracle.traffic;
    struct point3 start = link->ends[0].at;
    expect_near(link_travel(link, traffic, 0, 1), 12000 + 8024);
    assert_null(link_find_fault(link, traffic, start, (struct point3){14000, 0, 9500}));
    assert_non_null(link_find_fault(link, traffic, start, (struct point3){14000, 0, 11500}));
    assert_non_null(link_find_fault(link, traffic, start, link->ends[1].at));
    assert_non_null(link_find_fault(link, traffic, (struct point3){12000, 0, 10000}, start));
    crate.at.y = -1010;
    expect_near(link_travel(link, traffic, 0, 1), 12000);
    oracle_finish(&oracle);
    shape_release(crate.shape);
    world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_goes_round_walls_and_over_bridges),
        cmocka_unit_test(it_refuses_legs_that_clip),
        cmocka_unit_test(it_passes_a_crate_on_a_link_only_where_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
