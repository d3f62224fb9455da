// The planner's library is a guest in a process that has its own threads, locale and files.
#include "tests/embed/worlds.h"

#include <glob.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 4,
    ROUND_COUNT = 10,
};

static const char FLOOR[] = "v 0 0.5 0\nv 0 0.5 20.5\nv 20.5 0.5 20.5\nv 20.5 0.5 0\nf 1 2 3 4\n";

// cmocka cannot assert on another thread, so this counts the right answers.
static void *load_and_plan(void *right_answers)
{
    const struct wend_shape wall = {WEND_SHAPE_BOX, .size = {2, 1, 6}};
    const struct wend_point at = on_ground(10, 10);
    const struct wend_nav_object object = {sizeof object, "a", .shape = &wall, .at = &at};
    for (int round = 0; round < ROUND_COUNT; round++) {
        struct wend_nav_options options =
            round % 2 && has_meshes() ? options_for("w.obj", FLOOR) : options_for("w.json", FIELD);
        struct wend_nav *nav = wend_nav_create(&options);
        *(int *)right_answers += wend_nav_put(nav, &object) && fabs(across(nav) - 12) < 0.005;
        wend_nav_destroy(nav);
    }
    return NULL;
}

static void planners_work_on_several_threads_at_once(void **state)
{
    (void)state;
    pthread_t threads[THREAD_COUNT];
    int right_answers[THREAD_COUNT] = {0};
    for (int i = 0; i < THREAD_COUNT; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, load_and_plan, &right_answers[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        assert_int_equal(right_answers[i], ROUND_COUNT);
    }
}

static void a_locale_with_a_decimal_comma_changes_no_number_and_is_left_as_it_was(void **state)
{
    (void)state;
    if (!has_meshes() || !setlocale(LC_NUMERIC, "de_DE")) {
        skip();
    }
    struct wend_nav *nav = open_nav(options_for("w.obj", FLOOR));
    const struct wend_nav_path *path =
        wend_nav_find_route(nav, on_ground(1, 1), on_ground(2, 2), 0, false);
    ASSERT_METRES(path->points[0].y, 0.5);
    assert_string_equal(localeconv()->decimal_point, ",");
    wend_nav_destroy(nav);
    setlocale(LC_NUMERIC, "C");
}

// Returns how many there were.
static size_t remove_files(const char *folder)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(unlink(found.gl_pathv[i]), 0);
    }
    globfree(&found);
    return count;
}

static void a_bake_is_kept_only_where_the_options_say(void **state)
{
    (void)state;
    char folder[] = "/tmp/wend-cache-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("WEND_CACHE", folder, 1);
    struct wend_nav_options options = options_for("w.json", FIELD);
    for (size_t expected = 0; expected <= 1; expected++) {
        options.cache_directory = expected ? folder : NULL;
        struct wend_nav *nav = open_nav(options);
        assert_true(wend_nav_bake(nav, 0));
        wend_nav_destroy(nav);
        assert_int_equal(remove_files(folder), expected);
    }
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planners_work_on_several_threads_at_once),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_no_number_and_is_left_as_it_was),
        cmocka_unit_test(a_bake_is_kept_only_where_the_options_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
