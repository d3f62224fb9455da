// An answer depends only on how things stand: not on earlier calls, nor on how it is asked for.
#include "judge.h"
#include "tests/support/test.h"

enum {
    QUERIES = 6,
    LONG_RUN = 12,
    // Each round of a long run has this many more edits, each followed by a query.
    EDITS = 8,
};

// The linker sends the program's own calls here. See meson.build.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *items, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *items, size_t size);

static _Thread_local size_t allocations;

void *__wrap_malloc(size_t size)
{
    allocations++;
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *items, size_t size)
{
    allocations++;
    return __real_realloc(items, size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// Any two points and any kind of request will do, since the oracle is not asked.
static void plan_any(struct trial *trial)
{
    struct point3 from = scene_draw_point(&trial->scene);
    struct point3 to = scene_draw_point(&trial->scene);
    trial_plan(trial, from, to, scene_chance(&trial->scene, 4), &trial->path);
    if (scene_chance(&trial->scene, 4)) {
        trial->request.kind =
            (enum nav_request_kind)scene_draw(&trial->scene, NAV_FIND_NEAREST, NAV_FIND_RANDOM);
        trial->request.range_mm = scene_draw(&trial->scene, 0, SCENE_SIDE_MM);
        trial->request.seed = (uint64_t)to.x;
        assert_true(nav_plan(trial->nav, &trial->request, NAV_UNLIMITED, &trial->path));
    }
}

static void expect_same(struct trial *trial, struct nav *nav, const struct nav_request *request,
                        const char *who)
{
    assert_true(nav_plan(nav, request, NAV_UNLIMITED, &trial->other_path));
    trial->case_count++;
    if (!paths_equal(&trial->path, &trial->other_path)) {
        trial_fault(trial, "%s gives another path: %.0f mm, not %.0f", who,
                    path_plan_length(&trial->other_path), path_plan_length(&trial->path));
    }
}

static void compare_with_fresh(struct trial *trial)
{
    for (int i = 0; i < EDITS && trial->obstacles.count > 0; i++) {
        plan_any(trial);
        trial_edit(trial);
    }
    struct nav *fresh = trial_create_twin(trial, NULL);
    for (int i = 0; i < QUERIES; i++) {
        plan_any(trial);
        expect_same(trial, fresh, &trial->request, "a fresh planner");
    }
    nav_destroy(fresh);
}

static void a_long_run_of_moves_leaves_nothing_stale(void **state)
{
    (void)state;
    trials_run(4, LONG_RUN, 2016, compare_with_fresh);
}

// The world goes on changing, and other queries are answered, while the job runs.
static void compare_with_jobs(struct trial *trial)
{
    struct nav_path meanwhile = {0};
    for (int i = 0; i < QUERIES; i++) {
        plan_any(trial);
        struct nav_request request = trial->request;
        struct nav_job *job = nav_job_create(trial->nav, &request);
        int64_t budget_steps = scene_draw(&trial->scene, 1, 60);
        int interruptions = 0;
        do {
            if (interruptions++ < 2 && trial->obstacles.count > 0) {
                trial_edit(trial);
                trial_plan(trial, request.to, request.from, false, &meanwhile);
                trial->request = request;
            }
        } while (!nav_job_step(job, budget_steps, &trial->other_path));
        trial->case_count++;
        nav_job_destroy(job);
        if (!paths_equal(&trial->path, &trial->other_path)) {
            trial_fault(trial, "a job gives another path than nav_plan did before the last edits");
        }
    }
    nav_path_finish(&meanwhile);
}

static void a_job_gives_the_answer_of_the_moment_it_began(void **state)
{
    (void)state;
    trials_run(8, 4, 1344, compare_with_jobs);
}

static void interrupt_and_explain(struct trial *trial)
{
    struct nav_explanation explanation = {0};
    for (int i = 0; i < QUERIES; i++) {
        plan_any(trial);
        struct nav_request request = trial->request;
        bool done = nav_plan(trial->nav, &request, trial->path.steps / 2, &trial->other_path);
        if (done && !paths_equal(&trial->path, &trial->other_path)) {
            trial_fault(trial, "a small budget gives another path");
        }
        expect_same(trial, trial->nav, &request, "a query after an abandoned one");
        request.explanation = &explanation;
        expect_same(trial, trial->nav, &request, "an explained query");
    }
    nav_explanation_finish(&explanation);
}

static void budgets_and_explanations_change_no_answer(void **state)
{
    (void)state;
    trials_run(8, 4, 2688, interrupt_and_explain);
}

// An agent brings the last object as its own obstacle, and closes a link for itself.
static void compare_with_own_obstacles(struct trial *trial)
{
    if (trial->obstacles.count == 0 || !ARRAY_LAST(trial->obstacles).shape) {
        return;
    }
    struct nav *twin = trial_create_twin(trial, NULL);
    nav_remove(twin, (uint32_t)trial->obstacles.count - 1);
    ARRAY(uint32_t) closed = {0};
    for (size_t i = 0; i < trial->oracle.links.count; i++) {
        const struct link *link = &trial->oracle.links.items[i];
        if (!link->edge.passable) {
            ARRAY_PUSH(closed, nav_link(twin, link->object, link->index));
            nav_set_passable(twin, ARRAY_LAST(closed), true);
        }
    }
    struct place start;
    for (int i = 0; i < QUERIES && trial_draw_start(trial, &start); i++) {
        struct place goal = trial_draw_goal(trial);
        struct nav_request request = {
            .agent = trial->agent, .from = start.at, .to = goal.at, .exact = true};
        trial->request = request;
        assert_true(nav_plan(twin, &request, NAV_UNLIMITED, &trial->path));
        request.agent = (struct nav_agent){trial->agent.radius_mm, &ARRAY_LAST(trial->obstacles), 1,
                                           closed.items, .closed_link_count = closed.count};
        assert_true(nav_plan(twin, &request, NAV_UNLIMITED, &trial->other_path));
        oracle_start(&trial->oracle, start);
        judge_answer(trial, &trial->other_path, goal, true);
        expect_same(trial, twin, &trial->request, "a query after another agent's");
    }
    ARRAY_FREE(closed);
    nav_destroy(twin);
}

static void an_agents_own_obstacles_and_closed_links_apply_to_it_alone(void **state)
{
    (void)state;
    trials_run(6, 3, 492, compare_with_own_obstacles);
}

// Moving every object away and back drops what the planner has cached about them.
static void shake_objects(struct trial *trial)
{
    for (uint32_t id = 0; id < trial->obstacles.count; id++) {
        struct obstacle obstacle = trial->obstacles.items[id];
        if (obstacle.shape) {
            obstacle.at.x++;
            nav_put(trial->nav, id, &obstacle);
            nav_put(trial->nav, id, &trial->obstacles.items[id]);
        }
    }
}

static void count_allocations(struct trial *trial)
{
    uint64_t random = trial->scene.random;
    for (int pass = 0; pass < 3; pass++) {
        trial->scene.random = random;
        shake_objects(trial);
        for (int i = 0; i < QUERIES; i++) {
            size_t before = allocations;
            plan_any(trial);
            trial->case_count += pass == 2;
            if (pass == 2 && allocations != before) {
                trial_fault(trial, "a warm query allocated: %zu times", allocations - before);
            }
        }
    }
}

static void a_warm_query_allocates_nothing(void **state)
{
    (void)state;
    size_t before = allocations;
    trials_run(8, 3, 1008, count_allocations);
    assert_true(allocations > before);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_run_of_moves_leaves_nothing_stale),
        cmocka_unit_test(a_job_gives_the_answer_of_the_moment_it_began),
        cmocka_unit_test(budgets_and_explanations_change_no_answer),
        cmocka_unit_test(an_agents_own_obstacles_and_closed_links_apply_to_it_alone),
        cmocka_unit_test(a_warm_query_allocates_nothing),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
