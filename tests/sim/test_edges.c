// Steering, casting, starting and drawing points on bridges, stairs and passages.
#include "shared/base/random.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#define BANKS "'ground': [{'rect': [0, 0, 15, 20]}, {'rect': [25, 0, 40, 20]}]"
#define GRAPH(ground, body, nodes, edges)                                      \
    "{" ground ", 'objects': [{'id': 'way', 'at': [0, 0, 0], " body "'graph':" \
    " {'nodes': [" nodes "], 'edges': [" edges "]}}]}"
#define ONE_EDGE "{'from': 0, 'to': 1}"
#define THREE_EDGES ONE_EDGE ", {'from': 1, 'to': 2}, {'from': 2, 'to': 3}"

// These lead along z = 5.
#define RIMS GRAPH(BANKS, "", "[15,0,5], [17,1,5], [23,1,5], [25,0,5]", THREE_EDGES)
#define LEVEL GRAPH(BANKS, "", "[13,0,5], [20,0,5], [27,0,5]", ONE_EDGE ", {'from': 1, 'to': 2}")
#define STAIRS                                                                           \
    GRAPH("'ground': [{'rect': [0, 0, 40, 20]}, {'rect': [20, 0, 40, 20], 'y': 4}]", "", \
          "[13,0,5], [21,4,5]", ONE_EDGE)
#define ONE_WAY                                      \
    GRAPH(BANKS, "", "[13,0,5], [20,1,5], [27,0,5]", \
          ONE_EDGE ", {'from': 1, 'to': 2, 'one_way': true}")
// From rim to rim, along z = x / 2.
#define SLANT GRAPH(BANKS, "", "[15,0,7.5], [17,1,8.5], [23,1,11.5], [25,0,12.5]", THREE_EDGES)
#define FORK                                                      \
    GRAPH(BANKS, "", "[13,0,10], [20,1,10], [27,0,4], [27,0,16]", \
          ONE_EDGE ", {'from': 1, 'to': 2}, {'from': 1, 'to': 3}")
#define WIDE_EDGE(from, to) \
    "{'from': " #from ", 'to': " #to ", 'bypass': 'both', 'bypass_width': 3}"
#define WIDE                                                   \
    GRAPH(BANKS, "", "[13,0,5], [17,1,5], [23,1,5], [27,0,5]", \
          WIDE_EDGE(0, 1) "," WIDE_EDGE(1, 2) "," WIDE_EDGE(2, 3))

static void steer(struct rig *rig, uint32_t character, int32_t x, int32_t z)
{
    rig_do(rig, (struct message){MESSAGE_STEER, .command = {character, .direction = {x, z}}});
}

static void set_edge(struct rig *rig, const char *name, uint32_t index, bool passable)
{
    rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {name, index, passable}});
}

// Where one is after steering for 10 s, with the heading sent again at an interval.
static struct point3 steered(const char *world, struct point3 from, struct point2 heading,
                             int64_t interval_ms)
{
    struct rig *rig = rig_create(world);
    uint32_t walker = rig_join(rig, from);
    while (rig->now_ms < 10000) {
        steer(rig, walker, heading.x, heading.z);
        assert_in_range(rig_path(rig, walker)->motion.count, 1, 9);
        rig_run(rig, interval_ms);
    }
    struct point3 end = rig_where(rig, walker);
    rig_destroy(rig);
    return end;
}

static void steering_near_an_entrance_and_roughly_along_it_leads_across(void **state)
{
    (void)state;
    const char *const worlds[] = {RIVER, RIMS, LEVEL, ONE_WAY, STAIRS};
    const int64_t intervals_ms[] = {10000, 33, 250};
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        for (int j = 0; j < 27; j++) {
            struct point2 heading = {100, (j % 3 - 1) * 6};
            struct point3 from = at(11, 5 + (j / 3 % 3 - 1) * 0.5);
            struct point3 end = steered(worlds[i], from, heading, intervals_ms[j / 9]);
            if (end.x < 39500 || end.y != (i == COUNT_OF(worlds) - 1 ? 4000 : 0)) {
                fail_msg("case %d in world %zu ends at %d,%d,%d", j, i, end.x, end.y, end.z);
            }
        }
    }
}

static void steering_passes_an_entrance_that_is_far_off_across_or_against_it(void **state)
{
    (void)state;
    ASSERT_NEAR(steered(RIVER, at(11, 6.5), (struct point2){1, 0}, 10000), at(14.6, 6.5), 10);
    ASSERT_NEAR(steered(RIVER, at(13, 2), (struct point2){0, 1}, 10000), at(13, 19.6), 10);
    ASSERT_NEAR(steered(ONE_WAY, at(30, 5), (struct point2){-1, 0}, 10000), at(25.4, 5), 10);
    assert_int_equal(steered(STAIRS, at(30, 5), (struct point2){-1, 0}, 10000).x, 400);
}

static void steering_finds_a_bridge_along_the_bank_and_takes_the_best_fork(void **state)
{
    (void)state;
    assert_true(steered(RIMS, at(14, 1), (struct point2){2, 1}, 10000).x > 39000);
    assert_true(steered(SLANT, at(11, 7.5), (struct point2){1, 0}, 100).x > 39000);
    assert_true(steered(LEVEL, at(14, 5.4), (struct point2){1, 0}, 33).x > 39000);
    assert_true(steered(FORK, at(12, 10), (struct point2){20, 1}, 10000).z > 16000);
    assert_true(steered(FORK, at(12, 10), (struct point2){20, -1}, 10000).z < 4000);
}

static void steering_waits_at_a_closed_edge_and_at_a_crate(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    uint32_t walker = rig_join(rig, at(11, 5));
    steer(rig, walker, 1, 0);
    rig_run(rig, 200);
    set_edge(rig, "near", 1, false);
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, walker), at(16, 5), 0);
    rig_box(rig, "crate", (struct point3){20000, 1000, 5000}, 2, 2);
    set_edge(rig, "near", 1, true);
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, walker), at(18.6, 5), 10);
    rig_remove(rig, "crate");
    rig_run(rig, 10000);
    ASSERT_NEAR(rig_where(rig, walker), at(39.6, 5), 10);
    rig_destroy(rig);
}

static void assert_cast(struct rig *rig, struct point3 from, struct point3 to, enum hit_kind kind,
                        struct point3 end)
{
    struct message request = {MESSAGE_CAST, .query = {.from = from, .to = to}};
    const struct message_hit *hit = &rig_ask(rig, HOST, request)->hit;
    assert_int_equal(hit->kind, kind);
    ASSERT_NEAR(hit->at, end, 5);
    assert_in_range(abs(hit->at.y - end.y), 0, 5);
}

static void a_straight_line_along_open_edges_is_walkable(void **state)
{
    (void)state;
    const char *const worlds[] = {RIVER, RIMS, LEVEL};
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        struct rig *rig = rig_create(worlds[i]);
        for (int x = 2; x < 39; x++) {
            struct message_query query = {.from = {20000, POINT_TOPMOST, 5000}, .to = at(x, 5)};
            struct message request = {MESSAGE_CAST, .query = query};
            struct point3 from = rig_ask(rig, HOST, request)->hit.at;
            assert_int_equal(from.x, x * 1000);
            assert_cast(rig, from, at(39, 5), HIT_NOTHING, at(39, 5));
            assert_cast(rig, from, at(-5, 5), HIT_WALL, at(0.4, 5));
        }
        assert_cast(rig, at(2, 5.1), at(39, 5.1), HIT_WALL, at(14.6, 5.1));
        rig_destroy(rig);
    }
    struct rig *rig = rig_create(SLANT);
    assert_cast(rig, at(4, 2), at(36, 18), HIT_NOTHING, at(36, 18));
    assert_cast(rig, at(36, 18), at(4, 2), HIT_NOTHING, at(4, 2));
    rig_destroy(rig);
}

static void a_cast_along_edges_stops_at_a_bend_a_crate_or_a_gate(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    struct point3 middle = {20000, 1000, 5000};
    assert_cast(rig, at(2, 5), at(20, 5), HIT_NOTHING, middle);
    set_edge(rig, "near", 2, false);
    assert_cast(rig, at(2, 5), at(39, 5), HIT_WALL, (struct point3){24000, 1000, 5000});
    rig_box(rig, "crate", middle, 2, 2);
    assert_cast(rig, at(2, 5), at(39, 5), HIT_OBJECT, (struct point3){18600, 1000, 5000});
    rig_destroy(rig);
    rig = rig_create(FORK);
    assert_cast(rig, at(2, 10), at(39, 10), HIT_WALL, (struct point3){20000, 1000, 10000});
    rig_destroy(rig);
    rig = rig_create(ONE_WAY);
    assert_cast(rig, at(39, 5), at(2, 5), HIT_WALL, at(25.4, 5));
    rig_destroy(rig);
}

static void a_point_beside_the_stairs_means_the_stairs_unless_the_floor_is_near(void **state)
{
    (void)state;
    const struct point3 tread = {17000, 2000, 5000};
    const struct nav_segment cases[] = {
        {{17000, 2000, 5030}, tread},         {{17000, 2000, 4100}, tread},
        {{17000, 1900, 6200}, at(17, 6.2)},   {{17000, 600, 5030}, at(17, 5.03)},
        {{13800, 400, 5030}, at(13.8, 5.03)},
    };
    struct rig *rig = rig_create(STAIRS);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct point3 point = cases[i].from;
        uint32_t walker = rig_join(rig, at(2, 2));
        rig_move(rig, walker, point);
        rig_run(rig, 6000);
        assert_true(point3_equal(rig_where(rig, walker), cases[i].to));
        rig_do(rig, (struct message){MESSAGE_LEAVE, .command = {.character = walker}});
        uint32_t joiner = rig_join(rig, point);
        assert_true(point3_equal(rig_where(rig, joiner), cases[i].to));
        rig_do(rig, (struct message){MESSAGE_LEAVE, .command = {.character = joiner}});
    }
    rig_destroy(rig);
}

static void random_points_lie_on_edges_too(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    int on_side[2] = {0};
    for (uint32_t seed = 0; seed < 40; seed++) {
        struct message_query query = {.from = {20000, 1000, 5000}, .range_mm = 3000, .seed = seed};
        struct message request = {MESSAGE_FIND_RANDOM, .query = query};
        struct point3 point = rig_ask(rig, HOST, request)->point.at;
        assert_true(point.y == 1000 && point.z == 5000 && abs(point.x - 20000) <= 3000);
        on_side[point.x > 20000] += abs(point.x - 20000) > 500;
    }
    assert_true(on_side[0] >= 8 && on_side[1] >= 8);
    rig_destroy(rig);
}

// Whatever the stick does, the witness sees no jump and no wall cut, and no one ends in the air.
static void a_wandering_stick_never_leaves_the_ground_and_the_edges(void **state)
{
    (void)state;
    const char *const worlds[] = {RIVER, RIMS, LEVEL, ONE_WAY, STAIRS, SLANT, FORK};
    for (uint64_t seed = 1; seed <= 10 * COUNT_OF(worlds); seed++) {
        struct rig *rig = rig_create(worlds[seed % COUNT_OF(worlds)]);
        uint64_t random = seed;
        uint32_t walker = rig_join(rig, at(12, (double)random_between(&random, 4, 10)));
        for (int i = 0; i < 60; i++) {
            int32_t x = (int32_t)random_between(&random, 1, 100);
            int32_t z = (int32_t)random_between(&random, -60, 60);
            steer(rig, walker, i / 10 % 2 ? -x : x, z);
            rig_run(rig, random_between(&random, 10, 900));
            struct point3 here = rig_where(rig, walker);
            struct point3 near = {0};
            if (!nav_nearest(rig->nav, &(struct nav_agent){.radius_mm = 400}, here, 5, &near) ||
                abs(near.y - here.y) > 20) {
                fail_msg("seed %d strays to %d,%d,%d", (int)seed, here.x, here.y, here.z);
            }
        }
        rig_destroy(rig);
    }
}

static const struct point3 IN_STRIP = {20000, 1000, 7500};

static void a_character_stands_in_a_strip_while_others_pass_and_then_leaves(void **state)
{
    (void)state;
    struct rig *rig = rig_create(WIDE);
    uint32_t stander = rig_join(rig, at(5, 5));
    uint32_t passer = rig_join(rig, at(35, 5));
    rig_move(rig, stander, IN_STRIP);
    rig_run(rig, 10000);
    assert_true(point3_equal(rig_where(rig, stander), IN_STRIP));
    assert_int_equal(rig_path(rig, stander)->status, STATUS_REACHED);
    rig_move(rig, passer, at(5, 5));
    rig_run(rig, 15000);
    assert_true(point3_equal(rig_where(rig, passer), at(5, 5)));
    assert_true(point3_equal(rig_where(rig, stander), IN_STRIP));
    steer(rig, stander, 1, 0);
    rig_run(rig, 10000);
    assert_in_range(rig_where(rig, stander).x, 39000, 40000);
    rig_destroy(rig);
}

static void a_goal_in_a_strip_is_reached_once_its_edge_opens_and_its_crate_goes(void **state)
{
    (void)state;
    struct rig *rig = rig_create(WIDE);
    uint32_t walker = rig_join(rig, at(5, 5));
    set_edge(rig, "way", 1, false);
    rig_box(rig, "crate", IN_STRIP, 1, 1);
    rig_move(rig, walker, IN_STRIP);
    rig_run(rig, 10000);
    ASSERT_NEAR(rig_where(rig, walker), at(17, 5), 0);
    set_edge(rig, "way", 1, true);
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, walker), at(20, 5), 0);
    rig_remove(rig, "crate");
    rig_run(rig, 5000);
    assert_true(point3_equal(rig_where(rig, walker), IN_STRIP));
    rig_destroy(rig);
}

// The rig checks that no two ever overlap.
static void solid_characters_from_both_banks_take_their_places_in_a_strip(void **state)
{
    (void)state;
    for (int has_one_goal = 0; has_one_goal < 2; has_one_goal++) {
        struct rig *rig = rig_create(WIDE);
        uint32_t walkers[6];
        struct point3 goals[COUNT_OF(walkers)];
        for (int i = 0; i < (int)COUNT_OF(walkers); i++) {
            struct point3 own = {18000 + i / 2 * 2000, 1000, i % 2 == 0 ? 2500 : 7500};
            goals[i] = has_one_goal ? IN_STRIP : own;
            walkers[i] = rig_join(rig, at(i < 3 ? 8 : 32, 3 + i % 3 * 2));
            rig_move(rig, walkers[i], goals[i]);
        }
        rig_run(rig, 40000);
        int arrivals = 0;
        for (size_t i = 0; i < COUNT_OF(walkers); i++) {
            struct point3 here = rig_where(rig, walkers[i]);
            arrivals += point3_equal(here, goals[i]);
            ASSERT_NEAR(here, goals[i], 4000);
        }
        assert_int_equal(arrivals, has_one_goal ? 1 : COUNT_OF(walkers));
        rig_destroy(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steering_near_an_entrance_and_roughly_along_it_leads_across),
        cmocka_unit_test(steering_passes_an_entrance_that_is_far_off_across_or_against_it),
        cmocka_unit_test(steering_finds_a_bridge_along_the_bank_and_takes_the_best_fork),
        cmocka_unit_test(steering_waits_at_a_closed_edge_and_at_a_crate),
        cmocka_unit_test(a_wandering_stick_never_leaves_the_ground_and_the_edges),
        cmocka_unit_test(a_straight_line_along_open_edges_is_walkable),
        cmocka_unit_test(a_cast_along_edges_stops_at_a_bend_a_crate_or_a_gate),
        cmocka_unit_test(a_point_beside_the_stairs_means_the_stairs_unless_the_floor_is_near),
        cmocka_unit_test(random_points_lie_on_edges_too),
        cmocka_unit_test(a_character_stands_in_a_strip_while_others_pass_and_then_leaves),
        cmocka_unit_test(a_goal_in_a_strip_is_reached_once_its_edge_opens_and_its_crate_goes),
        cmocka_unit_test(solid_characters_from_both_banks_take_their_places_in_a_strip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
