// A character that objects cover is moved out through nothing that it could not walk through.
#include "fixture.h"
#include "judge.h"
#include "quoted_world.h"

enum {
    RANGE_MM = 8000,
    // The oracle looks for an exit along this many rays, at this spacing.
    RAYS = 48,
    RAY_STEP_MM = 150,
};

static const enum nav_planner PLANNERS[] = {NAV_PLANNER_CORNERS, NAV_PLANNER_ZONES};

static enum nav_status ask_exit(struct fixture *fixture, int32_t x, int32_t z)
{
    struct point2 from = {x, z};
    return fixture_ask(fixture, fixture_request(NAV_FIND_EXIT, from, from, 50000));
}

// The corridor is 2 m wide, and a door 0.1 m thick shuts it at x = 20.
static struct fixture create_corridor(enum nav_planner planner)
{
    struct fixture fixture = fixture_create(fixture_grid(40, 2), planner);
    fixture_put_box(&fixture, (struct point2){20000, 1000}, (struct point2){100, 2000});
    fixture_put_box(&fixture, (struct point2){19200, 1000}, (struct point2){1500, 1500});
    return fixture;
}

static void a_crate_pushes_nobody_through_a_door(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(PLANNERS); i++) {
        struct fixture fixture = create_corridor(PLANNERS[i]);
        // The door's margin begins at x = 19.549.
        for (int32_t x = 19500; x < 19560; x++) {
            assert_int_equal(ask_exit(&fixture, x, 1000), NAV_REACHED);
            assert_int_equal(fixture.path.points.items[0].x, 18049);
            struct nav_request request = fixture_request(NAV_FIND_PATH, (struct point2){x, 1000},
                                                         (struct point2){30000, 1000}, 0);
            assert_int_equal(fixture_ask(&fixture, request), NAV_PARTIAL);
            assert_int_equal(ARRAY_LAST(fixture.path.points).x, 18049);
        }
        fixture_finish(&fixture);
    }
}

static void a_character_between_a_door_and_a_cart_is_pinned(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(PLANNERS); i++) {
        struct fixture fixture = create_corridor(PLANNERS[i]);
        struct error error;
        struct obstacle cart = {shape_create_box((struct point3){1000, 1000, 1500}, &error),
                                {12000, 0, 1000},
                                .sweep = {5500, 0}};
        struct point2 from = {19550, 1000};
        for (enum nav_request_kind kind = NAV_FIND_PATH; kind <= NAV_FIND_EXIT; kind += 2) {
            struct nav_request request = fixture_request(kind, from, (struct point2){0, 0}, 50000);
            request.agent.extra_obstacles = &cart;
            request.agent.extra_obstacle_count = 1;
            assert_int_equal(fixture_ask(&fixture, request), NAV_PARTIAL);
            assert_int_equal(fixture.path.points.count, 1);
            assert_true(point2_equal(xz_of(fixture.path.points.items[0]), from));
        }
        assert_int_equal(ask_exit(&fixture, 5000, 1000), NAV_REACHED);
        assert_int_equal(fixture.path.points.items[0].x, 5000);
        assert_int_equal(ask_exit(&fixture, 5000, 9000), NAV_NO_START);
        shape_release(cart.shape);
        fixture_finish(&fixture);
    }
}

// A bridge of three edges in a row, at x = 10, 19, 20 and 30. The crate covers the middle one.
static void an_exit_from_a_link_crosses_no_closed_link(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(
        quoted_world("{'ground':[{'polygon':[[0,0],[0,10],[11,10],[11,0]]}],"
                     "'models':{'bridge':{'graph':{'nodes':[[10,0,5],[19,0,5],[20,0,5],[30,0,5]],"
                     "'edges':[{'from':0,'to':1},{'from':1,'to':2},{'from':2,'to':3}]}}},"
                     "'objects':[{'id':'bridge','model':'bridge','at':[0,0,0]}]}"),
        NAV_PLANNER_CORNERS);
    fixture_put_box(&fixture, (struct point2){19500, 5000}, (struct point2){2000, 2000});
    assert_int_equal(ask_exit(&fixture, 19700, 5000), NAV_REACHED);
    assert_int_equal(fixture.path.points.items[0].x, 20901);
    nav_set_passable(fixture.nav, nav_link(fixture.nav, 0, 2), false);
    assert_int_equal(ask_exit(&fixture, 19700, 5000), NAV_REACHED);
    assert_int_equal(fixture.path.points.items[0].x, 18099);
    nav_set_passable(fixture.nav, nav_link(fixture.nav, 0, 0), false);
    assert_int_equal(ask_exit(&fixture, 19700, 5000), NAV_PARTIAL);
    fixture_finish(&fixture);
}

static struct {
    size_t exits;
    size_t pinned;
    size_t bounded_by_a_ray;
} tally;

// The least distance from a line to an object's real shape, or 0 if it crosses the shape's edge.
static double shape_distance(const struct barrier *barrier, struct line line)
{
    double least = INFINITY;
    for (size_t i = 0; i < barrier->edges.count; i++) {
        least = fmin(least, lines_distance(line, barrier->edges.items[i]));
    }
    return least;
}

// Says whether the planner may take a line, or with `must` whether it has to find it.
static bool is_way_out(const struct storey *storey, struct line line, bool must)
{
    for (size_t i = 0; i < storey->barriers.count; i++) {
        const struct barrier *barrier = &storey->barriers.items[i];
        bool starts_inside = must ? !barrier_is_legal(barrier, spot(line.from))
                                  : !barrier_is_open(barrier, spot(line.from));
        double clearance = barrier_clearance(barrier, line.from);
        if (!starts_inside) {
            if (must ? !barrier_is_open(barrier, line) : !barrier_is_legal(barrier, line)) {
                return false;
            }
        } else if (must && clearance > -TOLERANCE_MM) {
            if (shape_distance(barrier, line) <= TOLERANCE_MM) {
                return false;
            }
        } else if (clearance > TOLERANCE_MM) {
            struct barrier real = *barrier;
            real.radius_mm = 0;
            if (!barrier_is_legal(&real, line)) {
                return false;
            }
        }
    }
    return true;
}

static double nearest_exit_on_a_ray(const struct storey *storey, struct vec from)
{
    double best_mm = INFINITY;
    for (int ray = 0; ray < RAYS; ray++) {
        double angle = ray * 2 * acos(-1) / RAYS;
        for (int mm = RAY_STEP_MM; mm < fmin(best_mm, RANGE_MM); mm += RAY_STEP_MM) {
            struct vec to = vec_step(from, (struct vec){cos(angle), sin(angle)}, mm);
            if (storey_is_open(storey, spot(to))) {
                best_mm = is_way_out(storey, (struct line){from, to}, true) ? mm : best_mm;
                break;
            }
        }
    }
    return best_mm;
}

static void judge_exit(struct trial *trial, const struct storey *storey, struct point3 from)
{
    struct nav_path *answer = &trial->other_path;
    trial_plan(trial, from, trial_draw_goal(trial).at, false, &trial->path);
    struct nav_request request = {
        .agent = trial->agent, .from = from, .kind = NAV_FIND_EXIT, .range_mm = RANGE_MM};
    assert_true(nav_plan(trial->nav, &request, NAV_UNLIMITED, answer));
    assert_int_equal(answer->points.count, 1);
    struct line line = {vec_of(from), vec_of(answer->points.items[0])};
    double ray_mm = nearest_exit_on_a_ray(storey, line.from);
    trial->case_count++;
    tally.bounded_by_a_ray += isfinite(ray_mm);
    if (answer->status == NAV_PARTIAL) {
        tally.pinned++;
        if (isfinite(ray_mm) || !point3_equal(answer->points.items[0], from)) {
            trial_fault(trial, "a pinned character moved, or has an exit: %.0f mm", ray_mm);
        }
        return;
    }
    tally.exits++;
    if (!storey_is_legal(storey, spot(line.to)) || !is_way_out(storey, line, false)) {
        trial_fault(trial, "an exit goes through something, or does not get out");
    } else if (line_length(line) > ray_mm + TOLERANCE_MM) {
        trial_fault(trial, "an exit is not the nearest: %.0f mm, not %.0f", line_length(line),
                    ray_mm);
    } else if (line_length(line) > 0 &&
               (trial->path.points.count < 2 ||
                !point3_equal(trial->path.points.items[1], answer->points.items[0]))) {
        trial_fault(trial, "a path does not begin with the step to the exit");
    } else {
        judge_legs(trial, &trial->path, 1, NULL);
    }
}

static void start_under_objects(struct trial *trial)
{
    for (int i = 0; i < 48; i++) {
        struct point3 from = scene_draw_point(&trial->scene);
        const struct storey *storey = oracle_storey(&trial->oracle, from.y);
        struct storey fixed = storey_static_part(storey);
        if (storey_is_open(&fixed, spot(vec_of(from))) &&
            !storey_is_legal(storey, spot(vec_of(from)))) {
            judge_exit(trial, storey, from);
        }
    }
}

static void an_exit_is_the_nearest_that_crosses_nothing(void **state)
{
    (void)state;
    trials_run(15, 5, 968, start_under_objects);
    // The exit lies at the end of a shadow, on an edge that runs nearly along the line of sight.
    trial_replay(SCENE_OBLIQUE, 167, 5, start_under_objects);
    print_message("%zu exits, %zu held against a ray, %zu pinned\n", tally.exits,
                  tally.bounded_by_a_ray, tally.pinned);
    assert_true(tally.bounded_by_a_ray > tally.exits * 9 / 10 && tally.pinned > 5);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crate_pushes_nobody_through_a_door),
        cmocka_unit_test(a_character_between_a_door_and_a_cart_is_pinned),
        cmocka_unit_test(an_exit_from_a_link_crosses_no_closed_link),
        cmocka_unit_test(an_exit_is_the_nearest_that_crosses_nothing),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
