// Goals in the strip that an edge's bypass allows.
#include "fixture.h"
#include "judge.h"
#include "quoted_world.h"

// The bridge leads east along z = 10, over a gap from x = 10 to 20. Its left is towards lower z.
#define WORLD(extra, nodes, edges, objects)                                               \
    "{'radii':[0.4],'ground':[{'rect':[0,0,10,20]},{'rect':[20,0,30,20]}]," extra         \
    "'objects':[{'id':'bridge','at':[0,0,0],'graph':{'nodes':[" nodes "],'edges':[" edges \
    "]}}" objects "]}"
#define EDGE(from, to, keys) "{'from':" #from ",'to':" #to ",'bypass_width':3," keys "}"
#define BOTH "'bypass':'both'"
#define SPAN(keys, objects) WORLD("", "[8,0,10],[22,0,10]", EDGE(0, 1, keys), objects)
#define THREE_EDGES(outer, middle) EDGE(0, 1, outer) "," EDGE(1, 2, middle) "," EDGE(2, 3, outer)
#define ARCH(extra, objects) \
    WORLD(extra, "[4,0,10],[12,2,10],[18,2,10],[26,0,10]", THREE_EDGES(BOTH, BOTH), objects)
#define CHAIN(outer, middle) \
    WORLD("", "[8,0,10],[14,0,10],[15,0,10],[22,0,10]", THREE_EDGES(outer, middle), "")
#define WATER ",{'id':'water','box':[10,0.1,20],'at':[15,-0.5,10]}"

enum {
    ROUNDS = 5,
    GOALS = 12,
};

static const struct point3 WEST = {2000, 0, 10000};
static const struct point3 EAST = {28000, 0, 10000};
static const struct point3 ASIDE = {15000, 0, 12500};
static const struct point3 ON_LINE = {15000, 0, 10000};

static struct fixture create(const char *world)
{
    return fixture_create(quoted_world(world), NAV_PLANNER_CORNERS);
}

static enum nav_status ask(struct fixture *fixture, struct point3 from, struct point3 to)
{
    struct nav_agent agent = {.radius_mm = FIXTURE_RADIUS_MM};
    return fixture_ask(fixture, (struct nav_request){agent, .from = from, .to = to});
}

// Also checks that asking again from the end does not move.
static void expect_end(struct fixture *fixture, struct point3 from, struct point3 to,
                       enum nav_status status, struct point3 expected)
{
    for (int i = 0; i < 2; i++) {
        enum nav_status found = ask(fixture, i == 0 ? from : expected, to);
        struct point3 end = ARRAY_LAST(fixture->path.points);
        if (found != status || !point3_equal(end, expected)) {
            fail_msg("answer %d for %d,%d,%d has status %d and ends at %d,%d,%d", i, to.x, to.y,
                     to.z, found, end.x, end.y, end.z);
        }
    }
    assert_int_equal(fixture->path.points.count, 1);
}

static void expect_reached(struct fixture *fixture, struct point3 from, struct point3 to)
{
    expect_end(fixture, from, to, NAV_REACHED, to);
}

// Plans there and back, and checks that each way is longer than the straight one.
static void expect_way_round(struct fixture *fixture, struct point3 goal)
{
    double straight_mm = 6000 + hypot(goal.x - 8000, goal.z - 10000);
    for (int back = 0; back < 2; back++) {
        assert_int_equal(ask(fixture, back ? goal : WEST, back ? WEST : goal), NAV_REACHED);
        assert_true(path_plan_length(&fixture->path) > straight_mm + 100);
    }
}

static void a_goal_is_reached_on_the_allowed_side_and_within_the_width(void **state)
{
    (void)state;
    struct fixture fixture = create(SPAN("'bypass':'right'", ""));
    expect_reached(&fixture, WEST, ASIDE);
    expect_reached(&fixture, EAST, (struct point3){15000, 0, 13000});
    expect_reached(&fixture, ASIDE, (struct point3){12000, 0, 11000});
    expect_end(&fixture, WEST, (struct point3){15000, 0, 13010}, NAV_PARTIAL, ON_LINE);
    expect_end(&fixture, WEST, (struct point3){15000, 0, 9000}, NAV_PARTIAL, ON_LINE);
    fixture_finish(&fixture);
}

static void a_goal_must_be_near_the_edges_height_and_nearer_than_to_a_floor(void **state)
{
    (void)state;
    const char *const worlds[] = {ARCH("", ""), ARCH("'areas':[{'rect':[0,0,3,5],'cost':3}],", "")};
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        struct fixture fixture = create(worlds[i]);
        struct point3 top = {15000, 2000, 12500};
        expect_end(&fixture, WEST, (struct point3){15000, 1500, 12500}, NAV_REACHED, top);
        expect_end(&fixture, WEST, (struct point3){15000, 1490, 12500}, NAV_PARTIAL,
                   (struct point3){15000, 2000, 10000});
        // At x = 6 the ramp is 0.5 m above the bank.
        expect_end(&fixture, EAST, (struct point3){6000, 250, 12000}, NAV_REACHED,
                   (struct point3){6000, 0, 12000});
        expect_end(&fixture, EAST, (struct point3){6000, 260, 12000}, NAV_REACHED,
                   (struct point3){6000, 500, 12000});
        fixture_finish(&fixture);
    }
}

static void a_goal_with_no_height_takes_a_strip_only_over_nothing(void **state)
{
    (void)state;
    struct point3 over_gap = {15000, POINT_TOPMOST, 12500};
    struct point3 top = {15000, 2000, 12500};
    struct fixture fixture = create(ARCH("", ""));
    expect_end(&fixture, WEST, over_gap, NAV_REACHED, top);
    expect_end(&fixture, WEST, (struct point3){8000, POINT_TOPMOST, 12500}, NAV_REACHED,
               (struct point3){8000, 0, 12500});
    expect_end(&fixture, WEST, (struct point3){9900, POINT_TOPMOST, 12500}, NAV_PARTIAL,
               (struct point3){9600, 0, 12500});
    fixture_finish(&fixture);

    fixture = create(ARCH("", WATER));
    assert_int_equal(ask(&fixture, WEST, over_gap), NAV_PARTIAL);
    assert_int_equal(ARRAY_LAST(fixture.path.points).z, 10000);
    expect_reached(&fixture, WEST, top);
    fixture_finish(&fixture);
}

static void a_dynamic_object_is_passed_unless_it_covers_the_goal(void **state)
{
    (void)state;
    struct fixture fixture = create(SPAN(BOTH, ""));
    // This hides the goal from the whole of the line.
    fixture_put_box(&fixture, (struct point2){15000, 11300}, (struct point2){6000, 1000});
    expect_way_round(&fixture, ASIDE);
    expect_end(&fixture, WEST, (struct point3){15000, 0, 11300}, NAV_PARTIAL, ON_LINE);
    fixture_finish(&fixture);
}

static void a_static_object_is_never_crossed_in_the_strip(void **state)
{
    (void)state;
    struct fixture fixture = create(SPAN(BOTH, ",{'id':'a','box':[1,1,1],'at':[13,0,12]}"
                                               ",{'id':'b','box':[1,1,1],'at':[17,0,12]}"));
    expect_way_round(&fixture, ASIDE);
    struct point3 foot = {13000, 0, 10000};
    expect_end(&fixture, WEST, (struct point3){13000, 0, 12000}, NAV_PARTIAL, foot);
    fixture_finish(&fixture);
}

static void a_one_way_strip_is_entered_only_forwards_or_sideways(void **state)
{
    (void)state;
    struct fixture fixture = create(SPAN(BOTH ",'one_way':true", ""));
    struct point3 beyond = {18000, 0, 11000};
    for (int has_crate = 0; has_crate < 2; has_crate++) {
        expect_reached(&fixture, WEST, ASIDE);
        assert_int_equal(ask(&fixture, EAST, ASIDE), NAV_PARTIAL);
        assert_int_equal(ask(&fixture, beyond, ASIDE), NAV_PARTIAL);
        expect_reached(&fixture, ON_LINE, ASIDE);
        fixture_put_box(&fixture, (struct point2){16500, 10000}, (struct point2){500, 500});
    }
    fixture_finish(&fixture);
}

// The strips of the edges before and after it reach round their ends, and overlap there.
static void a_short_locked_edge_is_not_passed_by_the_strips(void **state)
{
    (void)state;
    struct fixture fixture = create(CHAIN(BOTH, BOTH ",'lock':1"));
    struct point3 gate = {14000, 0, 10000};
    struct point3 before = {13900, 0, 11000};
    expect_reached(&fixture, WEST, before);
    assert_int_equal(ask(&fixture, before, EAST), NAV_PARTIAL);
    expect_end(&fixture, WEST, (struct point3){14600, 0, 11000}, NAV_PARTIAL, gate);
    expect_end(&fixture, WEST, (struct point3){15100, 0, 11000}, NAV_PARTIAL, gate);
    assert_int_equal(ask(&fixture, (struct point3){15100, 0, 11000}, WEST), NAV_PARTIAL);
    assert_int_equal(
        ask(&fixture, (struct point3){14500, 0, 10000}, (struct point3){14600, 0, 11000}),
        NAV_PARTIAL);
    fixture_finish(&fixture);
}

static void a_start_in_the_strip_belongs_to_the_edge_beside_it(void **state)
{
    (void)state;
    struct fixture fixture = create(CHAIN(BOTH ",'one_way':true", BOTH ",'one_way':true"));
    expect_reached(&fixture, WEST, (struct point3){15500, 0, 11000});
    expect_reached(&fixture, (struct point3){15500, 0, 11000}, EAST);
    fixture_finish(&fixture);
}

// Draws a goal that one strip is sure to take, well away from every floor and every other link.
static bool draw_in_strip(struct trial *trial, struct place *goal)
{
    const link_array *links = &trial->oracle.links;
    struct scene *scene = &trial->scene;
    const struct link *link = &links->items[scene_draw(scene, 0, (int32_t)links->count - 1)];
    struct point3 foot = link_point(link, scene_draw(scene, 1, 99) / 100.0);
    int32_t width_mm = link->edge.bypass_width_mm;
    struct vec at = vec_step(vec_of(foot), vec_left(line_direction(link->line)),
                             scene_draw(scene, -width_mm, width_mm));
    *goal = (struct place){{(int32_t)lround(at.x), foot.y, (int32_t)lround(at.z)}, NULL, link};
    for (size_t i = 0; i < links->count; i++) {
        const struct link *other = &links->items[i];
        if (line_distance(other->line, at) <= 2 * LINK_SNAP_MM ||
            (other != link &&
             link_claims_goal(other, &trial->oracle.traffic, goal->at, 2 * LINK_SNAP_MM))) {
            return false;
        }
    }
    const struct storey *storey = oracle_storey(&trial->oracle, foot.y);
    return link->slack_mm == 0 && !(storey && abs(storey->y - foot.y) < 2 * LINK_SNAP_MM) &&
           link_claims_goal(link, &trial->oracle.traffic, goal->at, ENTRANCE_MM) == STRIP_YES;
}

static void check_replanning(struct trial *trial, struct point3 goal)
{
    const struct nav_path *path = &trial->path;
    struct nav_path *rest = &trial->other_path;
    struct point3 end = ARRAY_LAST(path->points);
    trial_plan(trial, end, goal, false, rest);
    if (rest->status != path->status || rest->points.count != 1) {
        trial_fault(trial, "asking again does not stay put");
    }
    for (size_t i = 1; path->status == NAV_REACHED && i < path->points.count; i++) {
        struct point3 here = point3_between(path->points.items[i - 1], path->points.items[i],
                                            scene_draw(&trial->scene, 0, 6), 7);
        trial_plan(trial, here, goal, false, rest);
        if (rest->status != NAV_REACHED) {
            trial_fault(trial, "the goal is lost from a point on the way");
        }
    }
}

static size_t reached_count;

static void ask_in_strips(struct trial *trial)
{
    struct place start;
    struct place goal;
    if (trial->oracle.links.count == 0 || !trial_draw_start(trial, &start)) {
        return;
    }
    oracle_start(&trial->oracle, start);
    for (int i = 0; i < GOALS; i++) {
        if (!draw_in_strip(trial, &goal)) {
            continue;
        }
        trial_plan(trial, start.at, goal.at, i % 2 == 0, &trial->path);
        if (judge_answer(trial, &trial->path, goal, i % 2 == 0)) {
            check_replanning(trial, goal.at);
            trial->case_count++;
            reached_count += trial->path.status == NAV_REACHED;
        }
    }
}

static void paths_to_strips_agree_with_the_oracle(void **state)
{
    (void)state;
    trials_run(15, ROUNDS, 574, ask_in_strips);
    print_message("%zu were reached\n", reached_count);
    assert_true(reached_count > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_goal_is_reached_on_the_allowed_side_and_within_the_width),
        cmocka_unit_test(a_goal_must_be_near_the_edges_height_and_nearer_than_to_a_floor),
        cmocka_unit_test(a_goal_with_no_height_takes_a_strip_only_over_nothing),
        cmocka_unit_test(a_dynamic_object_is_passed_unless_it_covers_the_goal),
        cmocka_unit_test(a_static_object_is_never_crossed_in_the_strip),
        cmocka_unit_test(a_one_way_strip_is_entered_only_forwards_or_sideways),
        cmocka_unit_test(a_short_locked_edge_is_not_passed_by_the_strips),
        cmocka_unit_test(a_start_in_the_strip_belongs_to_the_edge_beside_it),
        cmocka_unit_test(paths_to_strips_agree_with_the_oracle),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
