// A partial answer names a rectangle, outside which no object is worth waiting for.
#include "fixture.h"
#include "judge.h"
#include "tests/support/test.h"

static struct {
    size_t partial;
    // Those for which an object lay outside the rectangle, and so was taken away.
    size_t checked;
} tally;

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
        if (obstacle->shape && !meets_outline(path->blockers, obstacle, trial->walker.radius_mm)) {
            nav_remove(trial->nav, id);
            ARRAY_PUSH(taken, id);
        }
    }
    assert_true(nav_plan(trial->nav, &trial->request, NAV_UNLIMITED, &trial->other_path));
    for (size_t i = 0; i < taken.count; i++) {
        nav_put(trial->nav, taken.items[i], &trial->obstacles.items[taken.items[i]]);
    }
    tally.partial++;
    tally.checked += taken.count > 0;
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
    trials_run(20, 5, ask_for_partial_answers);
    print_message("%zu partial answers, %zu with objects outside\n", tally.partial, tally.checked);
    assert_true(tally.checked > 1500);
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

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_outside_the_blockers_are_not_in_the_way),
        cmocka_unit_test(the_blockers_of_a_shut_room_keep_to_the_room),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
