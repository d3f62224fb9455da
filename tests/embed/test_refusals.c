// A mistake in a call of <wend/nav.h> is named, and changes nothing.
#include "tests/embed/worlds.h"

static const struct wend_point MIDDLE = {10, 0, 10};

static void assert_refused(const struct wend_nav *nav, bool done, const char *cause)
{
    if (done || !strstr(wend_nav_error(nav), cause)) {
        fail_msg("expected a failure with \"%s\", and got \"%s\"", cause, wend_nav_error(nav));
    }
}

static void assert_unopened(const struct wend_nav_options *options, const char *cause)
{
    struct wend_nav *nav = wend_nav_create(options);
    const struct wend_nav_object object = {.size = sizeof object, .name = "cart"};
    assert_refused(nav, false, cause);
    assert_refused(nav, wend_nav_bake(nav, 0), cause);
    assert_refused(nav, wend_nav_find_route(nav, MIDDLE, MIDDLE, 0, false), cause);
    assert_refused(nav, wend_nav_put(nav, &object), cause);
    assert_refused(nav, wend_nav_remove(nav, "cart"), cause);
    assert_refused(nav, wend_nav_set_edge(nav, "bridge", 0, true), cause);
    assert_refused(nav, wend_nav_paint(nav, MIDDLE, MIDDLE, 1), cause);
    assert_null(wend_nav_warning(nav, 0));
    wend_nav_destroy(nav);
}

static void without_a_world_every_call_gives_the_first_cause(void **state)
{
    (void)state;
    const struct {
        struct wend_nav_options options;
        const char *cause;
    } cases[] = {
        {{.path = NULL}, "no path"},
        {{.path = "no/such/world.json"}, "no/such/world.json: cannot open"},
        {{.path = "w.json", .bytes = "{\n\"ground\": [,", .byte_count = 14}, "w.json: line 2"},
        {{.path = "w.json", .bytes = "", .byte_count = 0}, "w.json: "},
        {{.path = "w.json", .bytes = "", .byte_count = SIZE_MAX}, "byte_count"},
        {{.path = "w.json", .cache_directory = ""}, "cache_directory"},
        {{.path = "w.json", .planner = (enum wend_planner)4}, "no planner 4"},
        {{.path = "w.json", .moves = 6}, "moves: must be 4 or 8"},
        {{.path = "w.json", .threads = -1}, "threads"},
        {{.path = "w.json", FIELD, sizeof FIELD - 1, .moves = 4}, "any angle"},
        {{.path = "w.json", FIELD, sizeof FIELD - 1, .planner = WEND_PLANNER_ZONES}, "w.json: "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct wend_nav_options options = cases[i].options;
        options.size = sizeof options;
        assert_unopened(&options, cases[i].cause);
    }
    assert_unopened(NULL, "sizeof");
    wend_nav_destroy(NULL);
}

static void options_may_come_from_an_older_or_a_newer_header(void **state)
{
    (void)state;
    struct {
        struct wend_nav_options options;
        size_t later;
    } newer = {options_for("w.json", FIELD), 0};
    newer.options.size = sizeof newer;
    struct wend_nav *nav = wend_nav_create(&newer.options);
    ASSERT_METRES(across(nav), 10);
    wend_nav_destroy(nav);
    newer.later = 1;
    assert_unopened(&newer.options, "too old");

    struct wend_nav_options older = options_for("w.json", FIELD);
    older.size = offsetof(struct wend_nav_options, planner);
    older.moves = 6;
    wend_nav_destroy(open_nav(older));
    // It would cut a pointer in half.
    older.size = offsetof(struct wend_nav_options, path) + 4;
    assert_unopened(&older, "its sizeof");
}

static void a_bad_query_names_its_argument(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    const struct wend_point below = {1, -HUGE_VAL, 1};
    assert_refused(nav, wend_nav_find_route(nav, on_ground(NAN, 1), MIDDLE, 0, false), "from.x");
    assert_refused(nav, wend_nav_find_route(nav, MIDDLE, on_ground(1, 500001), 0, false), "to.z");
    assert_refused(nav, wend_nav_find_route(nav, MIDDLE, below, 0, false), "to.y");
    assert_refused(nav, wend_nav_find_route(nav, MIDDLE, MIDDLE, -1, false), "radius");
    assert_refused(nav, wend_nav_bake(nav, 101), "radius: must be from 0 to 100");
    ASSERT_METRES(across(nav), 10);
    assert_string_equal(wend_nav_error(nav), "");
    wend_nav_destroy(nav);
}

static void a_bad_put_changes_nothing(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    const struct wend_point knot[] = {{0, 0, 0}, {2, 0, 2}, {2, 0, 0}, {0, 0, 3}, {NAN, 0, 0}};
    const struct wend_shape shapes[] = {
        {.kind = WEND_SHAPE_NONE},
        {WEND_SHAPE_BOX, .size = {1, 1, 0}},
        {WEND_SHAPE_OUTLINE, {.y = 1}, knot, 4},
        {WEND_SHAPE_OUTLINE, {.y = 1}, knot, 5},
        {WEND_SHAPE_OUTLINE, {.y = 1}, knot, SIZE_MAX},
        {WEND_SHAPE_OUTLINE, {.y = 1}, NULL, 3},
    };
    const double yaw = INFINITY;
    const struct {
        struct wend_nav_object object;
        const char *cause;
    } cases[] = {
        {{.name = NULL}, "name: must be 1 to 255"},
        {{.name = "new"}, "is new"},
        {{.name = "bridge", .model = "wall"}, "is static"},
        {{.name = "cart", .model = "wal"}, "\"wall\""},
        {{.name = "cart", .model = "\xff"}, "model"},
        {{.name = "cart", .model = "span"}, "has a graph"},
        {{.name = "cart", .model = "wall", .shape = &shapes[1]}, "not both"},
        {{.name = "cart", .yaw = &yaw}, "yaw"},
        {{.name = "cart", .shape = &shapes[0]}, "shape: kind"},
        {{.name = "cart", .shape = &shapes[1]}, "shape: size.z"},
        {{.name = "cart", .shape = &shapes[2]}, "shape: "},
        {{.name = "cart", .shape = &shapes[3]}, "outline[4]"},
        {{.name = "cart", .shape = &shapes[4]}, "3 to 1024 points"},
        {{.name = "cart", .shape = &shapes[5]}, "3 to 1024 points"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct wend_nav_object object = cases[i].object;
        object.size = sizeof object;
        object.at = &MIDDLE;
        assert_refused(nav, wend_nav_put(nav, &object), cases[i].cause);
        ASSERT_METRES(across(nav), 10);
    }
    assert_refused(nav, wend_nav_put(nav, NULL), "sizeof");
    wend_nav_destroy(nav);
}

static void the_other_edits_name_their_mistakes(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    struct wend_point min = on_ground(0, 0);
    assert_refused(nav, wend_nav_remove(nav, NULL), "name");
    assert_refused(nav, wend_nav_remove(nav, "carts"), "\"cart\"");
    assert_refused(nav, wend_nav_set_edge(nav, "bridge", 2, false),
                   "has no edge 2: it has 2 edges");
    assert_refused(nav, wend_nav_set_edge(nav, "bridge", UINT32_MAX, false), "index: must be");
    assert_refused(nav, wend_nav_set_edge(nav, "cart", 0, false), "no graph");
    assert_refused(nav, wend_nav_paint(nav, min, MIDDLE, 1), "planner");
    assert_refused(nav, wend_nav_paint(nav, MIDDLE, min, 1), "greater than min");
    assert_refused(nav, wend_nav_paint(nav, min, MIDDLE, 1001), "cost");
    assert_refused(nav, wend_nav_paint(nav, min, MIDDLE, 0.0001), "0 to block");
    wend_nav_destroy(nav);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_world_every_call_gives_the_first_cause),
        cmocka_unit_test(options_may_come_from_an_older_or_a_newer_header),
        cmocka_unit_test(a_bad_query_names_its_argument),
        cmocka_unit_test(a_bad_put_changes_nothing),
        cmocka_unit_test(the_other_edits_name_their_mistakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
