// Several threads query one planner at once. `./dev threads` runs this under ThreadSanitizer, which
// fails it if any query writes to what the threads share.
#include "tests/embed/worlds.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREAD_COUNT = 4,
    ROUND_COUNT = 3,
    TRIP_COUNT = 24,
    CRATE_COUNT = 14,
    // Repainting half of this map leaves more zones stale than an edit usually rebuilds.
    MAP_SIDE = 128,
};

static const double RADII[] = {0.3, 0.6};

// A floor, a ramp, and a higher floor.
static const char RAMP[] = "v 0 0 0\nv 0 0 20\nv 14 0 20\nv 14 0 0\nv 26 3 20\nv 26 3 0\n"
                           "v 40 3 20\nv 40 3 0\nf 1 2 3 4\nf 4 3 5 6\nf 6 5 7 8\n";

// What is compared of a path.
struct answer {
    enum wend_status status;
    double length;
    size_t point_count;
};

// One thread's trips. They all lie in the first 40 m by 20 m of the world.
struct worker {
    struct wend_nav *nav;
    // It is created by the thread in the first round, and kept across the edits.
    struct wend_nav_query *query;
    struct answer answers[TRIP_COUNT];
};

static struct wend_point scattered(int number)
{
    return on_ground(1.5 + number * 17 % 37, 1.5 + number * 7 % 17);
}

// cmocka cannot assert on another thread, so a failed query leaves an answer with no points.
static struct answer answer_of(const struct wend_nav_path *path)
{
    return path ? (struct answer){path->status, path->length, path->point_count}
                : (struct answer){0};
}

static void *plan_trips(void *argument)
{
    struct worker *worker = argument;
    if (!worker->query) {
        worker->query = wend_nav_query_create(worker->nav);
    }
    for (int i = 0; i < TRIP_COUNT; i++) {
        worker->answers[i] = answer_of(wend_nav_query_find_route(
            worker->query, scattered(i), scattered(3 * i + 50), RADII[i % 2], i % 3 == 0));
    }
    return NULL;
}

static void move_crates(struct wend_nav *nav, int round)
{
    const struct wend_shape crate = {WEND_SHAPE_BOX, .size = {2, 6, 3}};
    for (int i = 0; i < CRATE_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "crate%d", i);
        struct wend_point at = scattered(100 + 5 * i + round);
        at.y = 0;
        const struct wend_nav_object object = {sizeof object, name, .shape = &crate, .at = &at};
        assert_true(wend_nav_put(nav, &object));
    }
}

static void run_workers(struct worker workers[THREAD_COUNT])
{
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, plan_trips, &workers[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
    }
}

// Holds each thread's answers to the planner's own, and returns how many trips had to bend.
static int check_answers(struct wend_nav *nav, const struct worker workers[THREAD_COUNT])
{
    int bent_count = 0;
    for (int i = 0; i < TRIP_COUNT; i++) {
        struct answer expected = answer_of(wend_nav_find_route(
            nav, scattered(i), scattered(3 * i + 50), RADII[i % 2], i % 3 == 0));
        assert_string_equal(wend_nav_error(nav), "");
        bent_count += expected.point_count > 2;
        for (int j = 0; j < THREAD_COUNT; j++) {
            assert_int_equal(workers[j].answers[i].status, expected.status);
            assert_int_equal(workers[j].answers[i].point_count, expected.point_count);
            assert_true(workers[j].answers[i].length == expected.length);
        }
    }
    return bent_count;
}

static void check_threads_agree(struct wend_nav_options options)
{
    struct wend_nav *nav = open_nav(options);
    assert_true(wend_nav_bake(nav, RADII[0]) && wend_nav_bake(nav, RADII[1]));
    struct worker workers[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (struct worker){.nav = nav};
    }
    for (int round = 0; round < ROUND_COUNT; round++) {
        move_crates(nav, round);
        if (options.planner == WEND_PLANNER_ZONES || options.planner == WEND_PLANNER_WAVE) {
            assert_true(wend_nav_paint(nav, on_ground(0, 10), on_ground(MAP_SIDE, 80), 2 + round));
        }
        run_workers(workers);
        assert_in_range(check_answers(nav, workers), TRIP_COUNT / 2, TRIP_COUNT);
    }
    wend_nav_destroy(nav);
    for (int i = 0; i < THREAD_COUNT; i++) {
        wend_nav_query_destroy(workers[i].query);
    }
}

// Plans on a map of scattered pillars.
static void check_threads_agree_on_grid(enum wend_planner planner)
{
    static char map[64 + MAP_SIDE * (MAP_SIDE + 1)];
    char *next = map + snprintf(map, sizeof map, "type octile\nheight %d\nwidth %d\nmap\n",
                                MAP_SIDE, MAP_SIDE);
    for (int row = 0; row < MAP_SIDE; row++) {
        for (int column = 0; column < MAP_SIDE; column++) {
            *next++ =
                row < 24 && column < 48 && row % 6 == 3 && (column + row) % 7 == 0 ? '@' : '.';
        }
        *next++ = '\n';
    }
    struct wend_nav_options options = options_for("w.map", map);
    options.planner = planner;
    check_threads_agree(options);
}

static void threads_share_the_corner_planner(void **state)
{
    (void)state;
    check_threads_agree_on_grid(WEND_PLANNER_CORNERS);
}

static void threads_share_a_world_with_links(void **state)
{
    (void)state;
    check_threads_agree(options_for("w.json", FIELD));
}

static void threads_share_zones_that_are_repainted_between_queries(void **state)
{
    (void)state;
    check_threads_agree_on_grid(WEND_PLANNER_ZONES);
}

static void threads_share_the_wave(void **state)
{
    (void)state;
    check_threads_agree_on_grid(WEND_PLANNER_WAVE);
}

static void threads_share_a_mesh(void **state)
{
    (void)state;
    if (!has_meshes()) {
        skip();
    }
    check_threads_agree(options_for("w.obj", RAMP));
}

static void a_handle_refuses_a_radius_that_is_not_baked_or_was_dropped(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    struct wend_nav_query *query = wend_nav_query_create(nav);
    struct wend_point from = on_ground(5, 10);
    struct wend_point to = on_ground(15, 10);
    assert_null(wend_nav_query_find_route(query, from, to, 0, false));
    assert_string_equal(wend_nav_query_error(query),
                        "radius: 0.5 m is not baked; call wend_nav_bake first");
    assert_true(wend_nav_bake(nav, 0));
    ASSERT_METRES(wend_nav_query_find_route(query, from, to, 0, false)->length, 10);
    assert_string_equal(wend_nav_query_error(query), "");

    // The 33rd radius drops the others.
    for (int i = 1; i <= 32; i++) {
        assert_true(wend_nav_bake(nav, i / 100.0));
    }
    assert_null(wend_nav_query_find_route(query, from, to, 0, false));
    ASSERT_METRES(wend_nav_query_find_route(query, from, to, 0.32, false)->length, 10);
    wend_nav_query_destroy(query);
    wend_nav_destroy(nav);
}

static void a_handle_fails_with_the_cause_of_a_world_that_did_not_load(void **state)
{
    (void)state;
    struct wend_nav_options options = options_for("w.json", "{");
    struct wend_nav *nav = wend_nav_create(&options);
    struct wend_nav_query *query = wend_nav_query_create(nav);
    assert_null(wend_nav_query_find_route(query, on_ground(1, 1), on_ground(2, 2), 0, false));
    assert_string_not_equal(wend_nav_query_error(query), "");
    assert_string_equal(wend_nav_query_error(query), wend_nav_error(nav));
    wend_nav_query_destroy(query);
    wend_nav_destroy(nav);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_the_corner_planner),
        cmocka_unit_test(threads_share_a_world_with_links),
        cmocka_unit_test(threads_share_zones_that_are_repainted_between_queries),
        cmocka_unit_test(threads_share_the_wave),
        cmocka_unit_test(threads_share_a_mesh),
        cmocka_unit_test(a_handle_refuses_a_radius_that_is_not_baked_or_was_dropped),
        cmocka_unit_test(a_handle_fails_with_the_cause_of_a_world_that_did_not_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
