// The planner's paths against the oracle's, in random scenes.
#include "cases.h"
#include "judge.h"
#include "tests/support/test.h"

enum {
    ROUNDS = 5,
    STARTS = 2,
    GOALS = 4,
};

static struct {
    size_t reached;
    size_t partial;
    size_t on_links;
    size_t searched;
    size_t over_five_percent;
    double excess;
} tally;

static void count_answer(const struct nav_path *path, const struct nav_path *best)
{
    if (path->status != NAV_REACHED) {
        tally.partial++;
        return;
    }
    double excess = (path_plan_length(path) + 1) / (path_plan_length(best) + 1) - 1;
    tally.reached++;
    tally.excess += excess;
    tally.over_five_percent += excess > 0.05;
    tally.searched += path->stage == NAV_STAGE_SEARCH;
    bool on_link = false;
    for (size_t i = 1; i < path->links.count; i++) {
        on_link = on_link || path->links.items[i] != NAV_NO_LINK;
    }
    tally.on_links += on_link;
}

static void ask_both_ways(struct trial *trial, struct place start, struct place goal)
{
    struct nav_path *path = &trial->path;
    struct nav_path *best = &trial->other_path;
    trial_plan(trial, start.at, goal.at, false, path);
    if (!judge_answer(trial, path, goal, false)) {
        return;
    }
    trial_plan(trial, start.at, goal.at, true, best);
    if (!judge_answer(trial, best, goal, true)) {
        return;
    }
    trial->case_count++;
    if (path->status != best->status) {
        trial_fault(trial, "the exact path has another status than the default one");
    } else if (trial->scene.kind == SCENE_COSTS) {
        return;
    } else if (path->status == NAV_REACHED &&
               path_plan_length(best) > path_plan_length(path) + TOLERANCE_MM) {
        trial_fault(trial, "the exact path is longer than the default one: %.0f mm, not %.0f",
                    path_plan_length(best), path_plan_length(path));
    }
    count_answer(path, best);
}

static void compare_with_oracle(struct trial *trial)
{
    struct place start;
    for (int i = 0; i < STARTS && trial_draw_start(trial, &start); i++) {
        oracle_start(&trial->oracle, start);
        for (int j = 0; j < GOALS; j++) {
            ask_both_ways(trial, start, trial_draw_goal(trial));
        }
    }
}

static void paths_are_legal_complete_and_short(void **state)
{
    (void)state;
    trials_run(25, ROUNDS, 7000, compare_with_oracle);
    double reached = (double)tally.reached;
    print_message(
        "%zu reached (%zu by links, %zu by search), %zu partial; default paths are %.3f%% "
        "longer on average, and %.2f%% are over 5%% longer\n",
        tally.reached, tally.on_links, tally.searched, tally.partial, 100 * tally.excess / reached,
        100 * (double)tally.over_five_percent / reached);
    assert_true(tally.partial > 0 && tally.on_links > 0 && tally.searched > 0);
    // At the usual seeds these are 0.013% and 0.05%.
    assert_true(tally.excess / reached <= (has_usual_seeds() ? 0.00015 : 0.001));
    assert_true((double)tally.over_five_percent / reached <= (has_usual_seeds() ? 0.0007 : 0.01));
}

static void ask_again_from_the_end(struct trial *trial)
{
    struct place start;
    for (int i = 0; i < STARTS * GOALS && trial_draw_start(trial, &start); i++) {
        struct point3 goal = trial_draw_goal(trial).at;
        trial_plan(trial, start.at, goal, false, &trial->path);
        if (trial->path.points.count == 0) {
            continue;
        }
        struct point3 end = ARRAY_LAST(trial->path.points);
        struct nav_path *again = &trial->other_path;
        trial_plan(trial, end, goal, false, again);
        trial->case_count++;
        if (again->status != trial->path.status || again->points.count != 1 ||
            !point2_equal(xz_of(again->points.items[0]), xz_of(end)) ||
            distance_in_space(again->points.items[0], end) > TOLERANCE_MM) {
            trial_fault(trial, "asking again does not stay put: status %d after %d, %.0f mm more",
                        again->status, trial->path.status, path_plan_length(again));
        }
    }
}

static void asking_again_from_the_end_stays_put(void **state)
{
    (void)state;
    trials_run(15, ROUNDS, 4200, ask_again_from_the_end);
    // The goal is on a pinch.
    trial_replay(SCENE_COSTS, 1245, ROUNDS, ask_again_from_the_end);
}

// A character that replans stands on its old path: at a corner, or rounded to just inside a wall.
static void replan_on_the_way(struct trial *trial)
{
    struct place start;
    struct place goal;
    struct nav_path *path = &trial->path;
    for (int i = 0; i < GOALS && trial_draw_start(trial, &start) && trial_draw_start(trial, &goal);
         i++) {
        trial_plan(trial, start.at, goal.at, true, path);
        double left_mm = path_plan_length(path);
        for (size_t j = 1; path->status == NAV_REACHED && j < path->points.count; j++) {
            struct point3 from = path->points.items[j - 1];
            struct point3 to = path->points.items[j];
            struct point3 here = point3_between(from, to, scene_draw(&trial->scene, 0, 3), 7);
            double expected_mm = left_mm - vec_distance(vec_of(from), vec_of(here));
            left_mm -= vec_distance(vec_of(from), vec_of(to));
            struct nav_path *rest = &trial->other_path;
            trial_plan(trial, here, goal.at, true, rest);
            trial->case_count++;
            // Near its foot a link may count as the floor, and beside an object it has two sides.
            bool on_ground = path->links.items[j] == NAV_NO_LINK;
            if (rest->status != NAV_REACHED) {
                trial_fault(trial, "the goal is lost from a point on the way, on %s: status %d",
                            on_ground ? "the ground" : "a link", rest->status);
            } else if (on_ground && trial->scene.kind != SCENE_COSTS &&
                       path_plan_length(rest) > expected_mm + 2 * TOLERANCE_MM) {
                trial_fault(trial, "the rest of a path grew: %.0f mm, not %.0f",
                            path_plan_length(rest), expected_mm);
            }
        }
    }
}

static void the_goal_is_still_reached_from_any_point_on_the_way(void **state)
{
    (void)state;
    trials_run(15, ROUNDS, 5358, replan_on_the_way);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_legal_complete_and_short),
        cmocka_unit_test(asking_again_from_the_end_stays_put),
        cmocka_unit_test(the_goal_is_still_reached_from_any_point_on_the_way),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
