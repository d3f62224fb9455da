// A partial answer names a rectangle, outside which no object is worth waiting for.
#include "cases.h"
#include "fixture.h"
#include "judge.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

enum {
    PEN_OBJECTS = 24
};

static bool meets_outline(struct bounds bounds, const struct obstacle *obstacle, int32_t radius_mm)
{
    struct outline outline = {0};
    outline_build(&outline, obstacle, radius_mm + OUTLINE_SKIN_MM);
    bool meets = false;
    for (size_t i = 0; i < outline.pieces.count; i++) {
        meets = meets || bounds_meet(bounds, outline.pieces.items[i].bounds);
    }
    outline_finish(&outline);
    return meets;
}

// Asks the latest request again without the objects that lie outside its answer's rectangle.
static void ask_without_the_rest(struct trial *trial)
{
    const struct nav_path *path = &trial->path;
    const struct nav_path *again = &trial->other_path;
    index_array taken = {0};
    for (uint32_t id = 0; id < trial->obstacles.count; id++) {
        const struct obstacle *obstacle = &trial->obstacles.items[id];
        if (obstacle->shape && !meets_outline(path->blockers, obstacle, trial->agent.radius_mm)) {
            nav_remove(trial->nav, id);
            ARRAY_PUSH(taken, id);
        }
    }
    assert_true(nav_plan(trial->nav, &trial->request, NAV_UNLIMITED, &trial->other_path));
    for (size_t i = 0; i < taken.count; i++) {
        nav_put(trial->nav, taken.items[i], &trial->obstacles.items[taken.items[i]]);
    }
    trial->case_count += taken.count > 0;
    ARRAY_FREE(taken);
    double gain_mm = distance_in_space(ARRAY_LAST(path->points), trial->request.to) -
                     distance_in_space(ARRAY_LAST(again->points), trial->request.to);
    if (again->status != NAV_PARTIAL || gain_mm > 2 * TOLERANCE_MM) {
        trial_fault(trial, "an object outside the blockers was in the way: %.0f mm", gain_mm);
    }
}

static void ask_for_partial_answers(struct trial *trial)
{
    for (int i = 0; i < 16; i++) {
        struct point3 from = trial_draw_goal(trial).at;
        trial_plan(trial, from, trial_draw_goal(trial).at, i % 4 == 0, &trial->path);
        if (trial->path.status == NAV_PARTIAL) {
            ask_without_the_rest(trial);
        }
        trial->request.kind = NAV_FIND_EXIT;
        trial->request.range_mm = scene_draw(&trial->scene, 0, 4000);
        assert_true(nav_plan(trial->nav, &trial->request, NAV_UNLIMITED, &trial->path));
        if (trial->path.status == NAV_PARTIAL) {
            ask_without_the_rest(trial);
        }
    }
}

static void objects_outside_the_blockers_are_not_in_the_way(void **state)
{
    (void)state;
    trials_run(20, 5, 1791, ask_for_partial_answers);
}

static void expect_blockers(struct fixture *fixture, struct point2 from, struct point2 to,
                            struct bounds most)
{
    assert_int_equal(fixture_ask(fixture, fixture_request(NAV_FIND_PATH, from, to, 0)),
                     NAV_PARTIAL);
    struct bounds blockers = fixture->path.blockers;
    if (!bounds_cover(most, blockers)) {
        fail_msg("the blockers run from %d,%d to %d,%d", blockers.min.x, blockers.min.z,
                 blockers.max.x, blockers.max.z);
    }
}

// Two rooms stand against the edge of a yard. One has a door at 10.5,4 and the other has none.
// Crates stand about the yard, and some lean on its edge.
static void the_blockers_of_a_shut_room_keep_to_the_room(void **state)
{
    (void)state;
    for (enum nav_planner planner = NAV_PLANNER_CORNERS; planner <= NAV_PLANNER_WAVE; planner++) {
        struct world *world = fixture_grid(100, 100);
        fixture_block(world, (struct point2){0, 10}, (struct point2){10, 10});
        fixture_block(world, (struct point2){10, 0}, (struct point2){10, 2});
        fixture_block(world, (struct point2){10, 5}, (struct point2){10, 10});
        fixture_block(world, (struct point2){90, 0}, (struct point2){90, 10});
        fixture_block(world, (struct point2){90, 10}, (struct point2){99, 10});
        struct fixture fixture = fixture_create(world, planner);
        fixture_put_box(&fixture, (struct point2){10500, 4000}, (struct point2){100, 2000});
        for (int32_t at = 20000; at < 90000; at += 10000) {
            fixture_put_box(&fixture, (struct point2){at, at}, (struct point2){2000, 2000});
            fixture_put_box(&fixture, (struct point2){at, 99000}, (struct point2){2000, 2000});
        }
        struct point2 inside = {5000, 6000};
        struct point2 outside = {85000, 85000};
        struct bounds room = {{-2000, -2000}, {12000, 13000}};
        expect_blockers(&fixture, inside, outside, room);
        expect_blockers(&fixture, outside, inside, room);
        expect_blockers(&fixture, outside, (struct point2){95000, 5000},
                        (struct bounds){{89000, -1000}, {101000, 11000}});
        fixture_finish(&fixture);
    }
}

static struct point3 draw_on_ridges(uint64_t *random)
{
    struct point3 point = {.x = (int32_t)random_between(random, 1000, 39000)};
    point.z = (int32_t)random_between(random, 1000, 39000);
    point.y = (int32_t)fixture_ridge_height_mm(point.x);
    return point;
}

// Four fences stand round the goal, and then crates anywhere. A ridge buries a fence 1.8 m high.
static void put_pen(struct fixture *fixture, struct point3 goal, int32_t height_mm,
                    uint64_t *random, struct bounds *outlines)
{
    struct error error;
    int32_t yaw_mdeg = (int32_t)random_between(random, 0, 89000);
    for (int32_t i = 0; i < PEN_OBJECTS; i++) {
        struct point3 size_mm = {1000, 2500, 1000};
        struct obstacle obstacle = {.at = draw_on_ridges(random),
                                    .yaw_mdeg = yaw_mdeg + i % 4 * 90000};
        if (i < 4) {
            struct point2 offset = point2_rotate((struct point2){3000, 0}, obstacle.yaw_mdeg);
            obstacle.at = at_height(point2_add(xz_of(goal), offset), 0);
            size_mm = (struct point3){100, i == 0 ? height_mm : 2500, 6000};
        }
        obstacle.at.y = -1000;
        obstacle.shape = shape_create_box(size_mm, &error);
        struct outline outline = {0};
        outline_build(&outline, &obstacle, FIXTURE_RADIUS_MM + OUTLINE_SKIN_MM);
        outlines[i] = outline.pieces.items[0].bounds;
        outline_finish(&outline);
        fixture_put(fixture, obstacle);
    }
}

static double shortfall_mm(struct fixture *fixture, struct nav_request request)
{
    assert_int_not_equal(fixture_ask(fixture, request), NAV_NO_START);
    return distance_in_space(ARRAY_LAST(fixture->path.points), request.to);
}

// An exact request proves nothing by walking round, and searches all that it can reach.
static void a_pen_on_hills_is_proved_shut_without_a_search(void **state)
{
    (void)state;
    size_t proved = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(40); seed++) {
        struct fixture fixture = fixture_create(fixture_ridges(), NAV_PLANNER_CORNERS);
        uint64_t random = seed;
        struct nav_request request = {.agent.radius_mm = FIXTURE_RADIUS_MM, .exact = true};
        request.from = draw_on_ridges(&random);
        request.to = draw_on_ridges(&random);
        struct bounds outlines[PEN_OBJECTS];
        put_pen(&fixture, request.to, seed % 4 == 0 ? 1800 : 2500, &random, outlines);
        double searched_mm = shortfall_mm(&fixture, request);
        request.exact = false;
        double short_mm = shortfall_mm(&fixture, request);
        struct bounds blockers = fixture.path.blockers;
        bool is_partial = fixture.path.status == NAV_PARTIAL;
        proved += is_partial && short_mm > 3000 && blockers.max.x - blockers.min.x < 20000;
        for (uint32_t id = 0; is_partial && id < PEN_OBJECTS; id++) {
            if (!bounds_meet(blockers, outlines[id])) {
                nav_remove(fixture.nav, id);
            }
        }
        double cleared_mm = shortfall_mm(&fixture, request);
        if (short_mm > fmin(searched_mm, cleared_mm) + 2 * TOLERANCE_MM) {
            fail_msg("WEND_SEED=%llu: %.0f mm short, but %.0f by search and %.0f once cleared",
                     (unsigned long long)seed, short_mm, searched_mm, cleared_mm);
        }
        fixture_finish(&fixture);
    }
    expect_case_count(proved, 32);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_outside_the_blockers_are_not_in_the_way),
        cmocka_unit_test(the_blockers_of_a_shut_room_keep_to_the_room),
        cmocka_unit_test(a_pen_on_hills_is_proved_shut_without_a_search),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
