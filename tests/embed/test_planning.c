// Paths and edits through <wend/nav.h>.
#include "tests/embed/worlds.h"

static const struct wend_point MIDDLE = {10, WEND_TOPMOST, 10};

static void put(struct wend_nav *nav, struct wend_nav_object object)
{
    object.size = sizeof object;
    wend_nav_put(nav, &object);
    assert_string_equal(wend_nav_error(nav), "");
}

static void a_path_is_in_metres_and_ends_at_the_floors_height(void **state)
{
    (void)state;
    struct wend_nav *nav =
        open_nav(options_for("w.json", "{\"ground\": [{\"rect\": [0, 0, 9, 9], \"y\": 2.5}]}"));
    const struct wend_nav_path *path =
        wend_nav_find_route(nav, on_ground(1.25, 1), (struct wend_point){4.25, 3, 5}, 0, false);
    const struct wend_point expected[] = {{1.25, 2.5, 1}, {4.25, 2.5, 5}};
    assert_int_equal(path->status, WEND_STATUS_REACHED);
    assert_int_equal(path->point_count, 2);
    assert_memory_equal(path->points, expected, sizeof expected);
    ASSERT_METRES(path->length, 5);

    path = wend_nav_find_route(nav, on_ground(50, 50), on_ground(1, 1), 0, false);
    assert_int_equal(path->status, WEND_STATUS_NO_START);
    assert_int_equal(path->point_count, 0);
    wend_nav_destroy(nav);
}

static void assert_stops_at(struct wend_nav *nav, double radius, double x)
{
    const struct wend_nav_path *path =
        wend_nav_find_route(nav, MIDDLE, on_ground(-1, 10), radius, false);
    assert_int_equal(path->status, WEND_STATUS_PARTIAL);
    ASSERT_METRES(path->points[path->point_count - 1].x, x);
}

static void each_radius_keeps_its_own_distance_from_the_edge(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    assert_true(wend_nav_bake(nav, 2));
    assert_stops_at(nav, 0, 0.5);
    assert_stops_at(nav, WEND_NO_RADIUS, 0);
    // More radii than it holds at once.
    for (int i = 1; i <= 40; i++) {
        assert_stops_at(nav, i * 0.05, i * 0.05);
    }
    wend_nav_destroy(nav);
}

static void an_object_is_put_turned_and_removed(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    put(nav, (struct wend_nav_object){.name = "a", .model = "wall", .at = &MIDDLE});
    ASSERT_METRES(across(nav), 5 + 2 + 5);
    const double yaw = -270;
    put(nav, (struct wend_nav_object){.name = "a", .yaw = &yaw});
    ASSERT_METRES(across(nav), 2 * hypot(2, 1) + 6);
    assert_true(wend_nav_remove(nav, "a"));
    ASSERT_METRES(across(nav), 10);
    // The world's own dynamic object keeps its shape.
    put(nav, (struct wend_nav_object){.name = "cart", .at = &MIDDLE});
    ASSERT_METRES(across(nav), 5 + 2 + 5);
    wend_nav_destroy(nav);
}

static void an_object_blocks_only_those_in_its_layer_who_lack_its_key(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    put(nav, (struct wend_nav_object){.name = "a",
                                      .model = "wall",
                                      .at = &MIDDLE,
                                      .lock = &(int32_t){31},
                                      .layer = &(int32_t){2}});
    struct wend_nav_request request = {sizeof request, .layer = 2, .from = on_ground(5, 10),
                                       .to = on_ground(15, 10), .radius = WEND_NO_RADIUS};
    ASSERT_METRES(across(nav), 10);
    ASSERT_METRES(wend_nav_find_route_with(nav, &request)->length, 5 + 2 + 5);
    request.keys = UINT32_C(1) << 31;
    struct wend_nav_query *query = wend_nav_query_create(nav);
    ASSERT_METRES(wend_nav_query_find_route_with(query, &request)->length, 10);
    wend_nav_query_destroy(query);

    put(nav, (struct wend_nav_object){.name = "a", .layer = &(int32_t){WEND_NONE}});
    ASSERT_METRES(across(nav), 5 + 2 + 5);
    put(nav, (struct wend_nav_object){
                 .name = "a", .sensor = &(bool){true}, .lock = &(int32_t){WEND_NONE}});
    ASSERT_METRES(across(nav), 10);
    struct wend_nav_object wrong = {sizeof wrong, "a", .lock = &(int32_t){32}};
    assert_false(wend_nav_put(nav, &wrong));
    assert_non_null(strstr(wend_nav_error(nav), "lock: "));
    wend_nav_destroy(nav);
}

static void each_kind_of_shape_blocks_what_it_covers(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    struct wend_shape shape = {WEND_SHAPE_BOX, .size = {2, 1, 6}};
    put(nav, (struct wend_nav_object){.name = "a", .shape = &shape, .at = &MIDDLE});
    ASSERT_METRES(across(nav), 5 + 2 + 5);

    const struct wend_point triangle[] = {{0, NAN, 2}, {-1, 0, -4}, {1, 0, -4}};
    shape = (struct wend_shape){WEND_SHAPE_OUTLINE, {.y = 1}, triangle, 3};
    put(nav, (struct wend_nav_object){.name = "a", .shape = &shape});
    ASSERT_METRES(across(nav), 2 * hypot(5, 2));

    // Two tangents and an arc. The outline is a polygon round the circle, so a little longer.
    shape = (struct wend_shape){WEND_SHAPE_CYLINDER, .size = {.x = 3, .y = 1}};
    put(nav, (struct wend_nav_object){.name = "a", .shape = &shape});
    double round_it = 2 * 4 + 3 * 2 * asin(0.6);
    assert_true(across(nav) >= round_it && across(nav) < 1.02 * round_it);
    wend_nav_destroy(nav);
}

static void a_closed_edge_cuts_the_way(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(options_for("w.json", FIELD));
    assert_true(wend_nav_set_edge(nav, "bridge", 1, false));
    ASSERT_METRES(shortest(nav, MIDDLE, on_ground(35, 10)), -1);
    assert_true(wend_nav_set_edge(nav, "bridge", 1, true));
    // The length counts the climb.
    ASSERT_METRES(shortest(nav, MIDDLE, on_ground(35, 10)), 9 + 10 + 10 + 4);
    wend_nav_destroy(nav);
}

static void painted_cells_are_walked_round_in_4_or_8_directions(void **state)
{
    (void)state;
    struct wend_nav_options options = options_for("w.map", GRID);
    for (options.moves = 4; options.moves <= 8; options.moves += 4) {
        options.planner = options.moves == 4 ? WEND_PLANNER_WAVE : WEND_PLANNER_ZONES;
        struct wend_nav *nav = open_nav(options);
        struct wend_point from = on_ground(0.5, 0.5);
        struct wend_point to = on_ground(4.5, 0.5);
        ASSERT_METRES(shortest(nav, from, to), 4);
        assert_true(wend_nav_paint(nav, on_ground(2, 0), on_ground(3, 1), 0));
        ASSERT_METRES(shortest(nav, from, to), options.moves == 4 ? 6 : 2 + 2 * sqrt(2));
        assert_true(wend_nav_paint(nav, on_ground(2, 0), on_ground(3, 1), 1.5));
        ASSERT_METRES(shortest(nav, from, to), 4);
        wend_nav_destroy(nav);
    }
}

static void the_loaders_warnings_are_handed_on(void **state)
{
    (void)state;
    struct wend_nav *nav = open_nav(
        options_for("w.json", "{\"radii\": [0,4], \"ground\": [{\"rect\": [0, 0, 9, 9]}]}"));
    assert_non_null(strstr(wend_nav_warning(nav, 0), "decimal comma"));
    assert_null(wend_nav_warning(nav, 1));
    wend_nav_destroy(nav);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_in_metres_and_ends_at_the_floors_height),
        cmocka_unit_test(each_radius_keeps_its_own_distance_from_the_edge),
        cmocka_unit_test(an_object_is_put_turned_and_removed),
        cmocka_unit_test(an_object_blocks_only_those_in_its_layer_who_lack_its_key),
        cmocka_unit_test(each_kind_of_shape_blocks_what_it_covers),
        cmocka_unit_test(a_closed_edge_cuts_the_way),
        cmocka_unit_test(painted_cells_are_walked_round_in_4_or_8_directions),
        cmocka_unit_test(the_loaders_warnings_are_handed_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
