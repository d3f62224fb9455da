// Among objects, zones find about as short a way as the corner planner, however narrow its gaps.
#include "cases.h"
#include "fixture.h"
#include "judge.h"
#include "load/load.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

static void zones_take_a_gap_that_no_row_of_cells_runs_through(void **state)
{
    (void)state;
    for (enum nav_planner planner = NAV_PLANNER_CORNERS; planner <= NAV_PLANNER_WAVE; planner++) {
        struct error error;
        struct world *world = load_world(WORLDS_FOLDER "/long-way-round.json", &error);
        assert_non_null(world);
        struct fixture fixture = fixture_create(world, planner);
        for (uint32_t i = 0; i < world->objects.count; i++) {
            struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
            nav_put(fixture.nav, i, &obstacle);
        }
        struct nav_request request = fixture_request(NAV_FIND_PATH, (struct point2){6097, 21862},
                                                     (struct point2){16860, 1216}, 0);
        assert_int_equal(fixture_ask(&fixture, request), NAV_REACHED);
        assert_in_range(path_plan_length(&fixture.path), 32200, 32250);
        fixture_finish(&fixture);
    }
}

struct tally {
    size_t compared;
    size_t searched;
    double total_ratio;
    double worst_ratio;
};

static void count_path(struct tally *tally, const struct nav_path *path,
                       const struct nav_path *shortest)
{
    double ratio = (path_plan_length(path) + 1) / (path_plan_length(shortest) + 1);
    assert_int_equal(path->status, NAV_REACHED);
    tally->compared++;
    tally->searched += path->stage == NAV_STAGE_SEARCH;
    tally->total_ratio += ratio;
    tally->worst_ratio = fmax(tally->worst_ratio, ratio);
}

static void expect_ratios(const struct tally *tally, double most_mean, double most)
{
    double mean = tally->total_ratio / (double)tally->compared;
    print_message("%zu paths, %zu by search: %.4f of the shortest on average, and at worst %.3f\n",
                  tally->compared, tally->searched, mean, tally->worst_ratio);
    assert_true(tally->compared > 1000 && tally->searched > 100);
    assert_true(mean < most_mean && tally->worst_ratio < most);
}

// The scene gives only the objects. They stand on open cells, with a pillar or two.
static struct fixture create_yard(uint64_t seed, enum nav_planner planner)
{
    struct scene scene = scene_create(SCENE_OPEN, seed);
    struct world *world = fixture_grid(SCENE_SIDE_MM / 1000, SCENE_SIDE_MM / 1000);
    for (uint64_t i = 0; i < seed % 3; i++) {
        struct point2 cell = {.x = scene_draw(&scene, 2, 20)};
        cell.z = scene_draw(&scene, 2, 20);
        fixture_block(world, cell, point2_add(cell, (struct point2){1, 1}));
    }
    struct fixture fixture = fixture_create(world, planner);
    for (int i = 0; i < 16; i++) {
        struct obstacle obstacle = scene_draw_obstacle(&scene, &(obstacle_array){0});
        obstacle.at = at_height(point2_sub(xz_of(obstacle.at), xz_of(scene.origin)), 0);
        fixture_put(&fixture, obstacle);
    }
    scene_finish(&scene);
    return fixture;
}

// The corner planner's exact paths are held to the oracle in test_paths.
static void zones_keep_near_the_shortest_way_among_objects(void **state)
{
    (void)state;
    struct tally tally = {0};
    for (uint64_t seed = seeds_first(); seed < seeds_end(150); seed++) {
        struct fixture corners = create_yard(seed, NAV_PLANNER_CORNERS);
        struct fixture zones = create_yard(seed, NAV_PLANNER_ZONES);
        uint64_t random = seed;
        for (int i = 0; i < 30; i++) {
            struct point2 ends[2];
            for (int j = 0; j < 2; j++) {
                ends[j].x = (int32_t)random_between(&random, 0, SCENE_SIDE_MM);
                ends[j].z = (int32_t)random_between(&random, 0, SCENE_SIDE_MM);
            }
            struct nav_request request = fixture_request(NAV_FIND_PATH, ends[0], ends[1], 0);
            fixture_ask(&zones, request);
            request.exact = true;
            if (fixture_ask(&corners, request) == NAV_REACHED) {
                count_path(&tally, &zones.path, &corners.path);
            }
        }
        fixture_finish(&corners);
        fixture_finish(&zones);
    }
    expect_ratios(&tally, has_usual_seeds() ? 1.0002 : 1.001, 1.08);
}

static struct tally walled_tally;

static void compare_among_walls(struct trial *trial)
{
    struct nav_options options = {.planner = NAV_PLANNER_ZONES};
    struct nav_choice choice;
    struct error error;
    if (trial->scene.kind != SCENE_GRID || trial->obstacles.count == 0 ||
        !nav_choose(trial->scene.world, options.planner, &choice, &error)) {
        return;
    }
    struct nav *zones = trial_create_twin(trial, &options);
    struct place start;
    struct place goal;
    for (int i = 0; i < 24 && trial_draw_start(trial, &start) && trial_draw_start(trial, &goal);
         i++) {
        trial_plan(trial, start.at, goal.at, true, &trial->other_path);
        trial->request.exact = false;
        assert_true(nav_plan(zones, &trial->request, NAV_UNLIMITED, &trial->path));
        if (judge_legs(trial, &trial->path, 0, NULL) && trial->other_path.status == NAV_REACHED) {
            trial->case_count++;
            count_path(&walled_tally, &trial->path, &trial->other_path);
        }
    }
    nav_destroy(zones);
}

// These cells are up to 2 m wide, so a short route from cell to cell is itself well off the
// shortest.
static void zones_pass_objects_legally_on_a_grid_full_of_walls(void **state)
{
    (void)state;
    trials_run(60, 4, 2594, compare_among_walls);
    expect_ratios(&walled_tally, 1.035, 2.1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_take_a_gap_that_no_row_of_cells_runs_through),
        cmocka_unit_test(zones_keep_near_the_shortest_way_among_objects),
        cmocka_unit_test(zones_pass_objects_legally_on_a_grid_full_of_walls),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
