// Searches run on real threads while the loop edits the world and queries it. Each answer must be
// the one that a second planner, which no thread touches, gave when the search began.
//
// `./dev threads` runs this under ThreadSanitizer, so it links no more than the planner.
#include "net/search_workers.h"
#include "shared/base/random.h"
#include "tests/nav/fixture.h"
#include "tests/support/test.h"

enum {
    SIDE_CELLS = 200,
    SIDE_MM = SIDE_CELLS * 1000,
    CRATE_COUNT = 150,
    WIDE_RADIUS_MM = 900,
    ANSWER_COUNT = 24,
    // This bounds the loop's work, however slowly the workers get on.
    ACTIONS_PER_ANSWER = 6,
    THREAD_COUNT = 3,
    SHORT_BUDGET_STEPS = 300,
};

struct trial {
    uv_loop_t loop;
    uv_timer_t timer;
    struct search_workers workers;
    struct searches searches;
    struct fixture shared;
    struct fixture twin;
    struct shape *crate;
    uint64_t random;
    uint64_t last_plan;
    // Each peer has at most one search, so every search runs as soon as it is added.
    uint64_t plans[SEARCH_RUNNING_LIMIT];
    struct nav_path expected[SEARCH_RUNNING_LIMIT];
    size_t answer_count;
    size_t action_count;
};

static int32_t draw(struct trial *trial, int32_t least, int32_t most)
{
    return (int32_t)random_between(&trial->random, least, most);
}

static struct point2 draw_point(struct trial *trial)
{
    int32_t x = draw(trial, 0, SIDE_MM);
    return (struct point2){x, draw(trial, 0, SIDE_MM)};
}

static struct nav_request draw_trip(struct trial *trial)
{
    struct point2 from = {2000, draw(trial, 2000, SIDE_MM - 2000)};
    struct nav_request request =
        fixture_request(NAV_FIND_PATH, from, (struct point2){SIDE_MM - 2000, SIDE_MM - from.z}, 0);
    request.agent.radius_mm = draw(trial, 0, 1) ? FIXTURE_RADIUS_MM : WIDE_RADIUS_MM;
    request.exact = draw(trial, 0, 2) > 0;
    return request;
}

static void assert_same_path(const struct nav_path *path, const struct nav_path *expected)
{
    assert_int_equal(path->status, expected->status);
    assert_int_equal(path->points.count, expected->points.count);
    for (size_t i = 0; i < path->points.count; i++) {
        assert_true(point3_equal(path->points.items[i], expected->points.items[i]));
    }
}

static void put_crate(struct trial *trial, uint32_t id)
{
    struct obstacle crate = {trial->crate, .at = at_height(draw_point(trial), 0)};
    nav_put(trial->shared.nav, id, &crate);
    nav_put(trial->twin.nav, id, &crate);
}

static void move_crates(struct trial *trial)
{
    for (int i = 0; i < CRATE_COUNT / 10; i++) {
        put_crate(trial, (uint32_t)draw(trial, 0, CRATE_COUNT - 1));
    }
}

static void remove_crate(struct trial *trial)
{
    uint32_t id = (uint32_t)draw(trial, 0, CRATE_COUNT - 1);
    nav_remove(trial->shared.nav, id);
    nav_remove(trial->twin.nav, id);
}

// A large repaint leaves zones stale, for the searches and the loop to rebuild. The corner planner
// refuses any.
static void repaint(struct trial *trial)
{
    bool is_large = draw(trial, 0, 1);
    struct bounds area = bounds_around(draw_point(trial), is_large ? SIDE_MM / 2 : 3000);
    int32_t cost = is_large ? 1000 : 0;
    struct error error;
    assert_int_equal(nav_paint(trial->shared.nav, area, cost, &error),
                     nav_paint(trial->twin.nav, area, cost, &error));
}

static void plan_on_loop(struct trial *trial)
{
    struct nav_request request = draw_trip(trial);
    request.kind = (enum nav_request_kind)draw(trial, NAV_FIND_PATH, NAV_FIND_RANDOM);
    request.range_mm = 5000;
    request.exact = false;
    nav_cast(trial->shared.nav, &request.agent, request.from, xz_of(request.to));
    if (nav_plan(trial->shared.nav, &request, SHORT_BUDGET_STEPS, &trial->shared.path)) {
        fixture_ask(&trial->twin, request);
        assert_same_path(&trial->shared.path, &trial->twin.path);
    }
}

static void read_facts(struct trial *trial)
{
    struct point3 point;
    switch (draw(trial, 0, 2)) {
    case 0:
        assert_true(nav_report(trial->shared.nav, WIDE_RADIUS_MM).area_mm2 > 0);
        break;
    case 1:
        assert_true(nav_memory_bytes(trial->shared.nav) > 0);
        break;
    default:
        nav_draw_on_grid(trial->shared.nav, FIXTURE_RADIUS_MM, trial->random, &point);
    }
}

// The agent's own obstacle shares its shape with the objects that the loop puts.
static void add_searches(struct trial *trial)
{
    for (uint32_t peer = 0; peer < SEARCH_RUNNING_LIMIT; peer++) {
        if (trial->plans[peer] == 0) {
            struct obstacle own = {trial->crate, .at = at_height(draw_point(trial), 0)};
            struct nav_request request = draw_trip(trial);
            request.agent.extra_obstacles = &own;
            request.agent.extra_obstacle_count = 1;
            trial->plans[peer] = ++trial->last_plan;
            nav_plan(trial->twin.nav, &request, NAV_UNLIMITED, &trial->expected[peer]);
            searches_add(&trial->searches, (struct search_purpose){trial->last_plan, .peer = peer},
                         &request);
        }
    }
}

static void cancel_search(struct trial *trial)
{
    uint32_t peer = (uint32_t)draw(trial, 0, SEARCH_RUNNING_LIMIT - 1);
    searches_cancel_peer(&trial->searches, peer);
    trial->plans[peer] = 0;
}

// A checkpoint does this.
static void restart_searches(struct trial *trial)
{
    for (size_t i = 0; i < trial->searches.running.count; i++) {
        struct search_purpose purpose;
        struct nav_request request = searches_request(&trial->searches, i, &purpose);
        nav_plan(trial->twin.nav, &request, NAV_UNLIMITED, &trial->expected[purpose.peer]);
    }
    searches_restart(&trial->searches);
}

static void on_timer(uv_timer_t *timer)
{
    static void (*const actions[])(struct trial * trial) = {
        add_searches, add_searches, add_searches, move_crates,  move_crates,   remove_crate,
        repaint,      repaint,      plan_on_loop, plan_on_loop, plan_on_loop,  plan_on_loop,
        plan_on_loop, plan_on_loop, read_facts,   read_facts,   cancel_search, restart_searches,
    };
    struct trial *trial = timer->data;
    if (trial->action_count < (trial->answer_count + 1) * ACTIONS_PER_ANSWER) {
        trial->action_count++;
        actions[draw(trial, 0, COUNT_OF(actions) - 1)](trial);
    } else {
        add_searches(trial);
    }
}

static void stop(struct trial *trial)
{
    search_workers_stop(&trial->workers);
    uv_close((uv_handle_t *)&trial->timer, NULL);
    searches_finish(&trial->searches);
}

static void on_ready(void *context, uint64_t plan)
{
    struct trial *trial = context;
    struct search_purpose purpose;
    enum nav_request_kind kind = NAV_FIND_PATH;
    assert_int_equal(searches_state(&trial->searches, plan), SEARCH_READY);
    assert_true(searches_take(&trial->searches, plan, &purpose, &kind, &trial->shared.path));
    assert_int_equal(plan, trial->plans[purpose.peer]);
    assert_same_path(&trial->shared.path, &trial->expected[purpose.peer]);
    trial->plans[purpose.peer] = 0;
    if (++trial->answer_count == ANSWER_COUNT) {
        stop(trial);
    }
}

static struct fixture create_fixture(enum nav_planner planner)
{
    struct world *world = fixture_grid(SIDE_CELLS, SIDE_CELLS);
    fixture_block(world, (struct point2){60, 0}, (struct point2){61, 150});
    fixture_block(world, (struct point2){130, 50}, (struct point2){131, SIDE_CELLS - 1});
    struct fixture fixture = fixture_create(world, planner);
    struct error error;
    assert_true(nav_prepare(fixture.nav, WIDE_RADIUS_MM, &error));
    return fixture;
}

static void trial_init(struct trial *trial, enum nav_planner planner)
{
    struct error error;
    *trial = (struct trial){
        .timer.data = trial,
        .shared = create_fixture(planner),
        .twin = create_fixture(planner),
        .crate = shape_create_box((struct point3){4000, 1000, 4000}, &error),
        .random = 1,
    };
    trial->searches.nav = trial->shared.nav;
    for (uint32_t id = 0; id < CRATE_COUNT; id++) {
        put_crate(trial, id);
    }
    assert_int_equal(uv_loop_init(&trial->loop), 0);
    uv_timer_init(&trial->loop, &trial->timer);
    search_workers_start(
        &trial->workers, &trial->loop,
        (struct search_workers_options){&trial->searches, THREAD_COUNT, on_ready, trial});
}

static void trial_finish(struct trial *trial)
{
    assert_int_equal(uv_loop_close(&trial->loop), 0);
    for (size_t i = 0; i < COUNT_OF(trial->expected); i++) {
        nav_path_finish(&trial->expected[i]);
    }
    shape_release(trial->crate);
    fixture_finish(&trial->shared);
    fixture_finish(&trial->twin);
}

static void run_busy_loop(enum nav_planner planner)
{
    struct trial trial;
    trial_init(&trial, planner);
    uv_timer_start(&trial.timer, on_timer, 1, 1);
    uv_run(&trial.loop, UV_RUN_DEFAULT);
    assert_int_equal(trial.answer_count, ANSWER_COUNT);
    trial_finish(&trial);
}

static void searches_among_corners_see_the_world_as_it_stood_when_they_began(void **state)
{
    (void)state;
    run_busy_loop(NAV_PLANNER_CORNERS);
}

static void searches_of_zones_see_the_world_as_it_stood_when_they_began(void **state)
{
    (void)state;
    run_busy_loop(NAV_PLANNER_ZONES);
}

static void stopping_drops_the_searches_under_way(void **state)
{
    (void)state;
    struct trial trial;
    trial_init(&trial, NAV_PLANNER_WAVE);
    add_searches(&trial);
    uv_run(&trial.loop, UV_RUN_NOWAIT);
    size_t answer_count = trial.answer_count;
    stop(&trial);
    uv_run(&trial.loop, UV_RUN_DEFAULT);
    assert_int_equal(trial.answer_count, answer_count);
    trial_finish(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_among_corners_see_the_world_as_it_stood_when_they_began),
        cmocka_unit_test(searches_of_zones_see_the_world_as_it_stood_when_they_began),
        cmocka_unit_test(stopping_drops_the_searches_under_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
