// Keys, layers and sensors: an agent gets the answers of a world that has only what is in its way.
#include "fixture.h"
#include "judge.h"
#include "quoted_world.h"

enum {
    QUERIES = 4,
    DECOYS = 12,
    LAYERS = 500,
};

static uint32_t draw_lock(struct scene *scene, struct character_filter agent, bool is_held)
{
    uint32_t lock = 0;
    do {
        lock = (uint32_t)scene_draw(scene, 0, KEY_COUNT - 1);
    } while (filter_holds_key(agent, lock) != is_held);
    return lock;
}

// The rule is written out here, so that the test does not rest on filter_blocks.
static struct object_filter draw_filter(struct scene *scene, struct character_filter agent,
                                        bool blocks)
{
    int32_t excuse = blocks ? -1 : scene_draw(scene, 0, 2);
    return (struct object_filter){
        .is_sensor = excuse == 0,
        .has_lock = excuse == 1 || scene_chance(scene, 2),
        .lock = draw_lock(scene, agent, excuse == 1),
        .has_layer = excuse == 2 || scene_chance(scene, 2),
        .layer = agent.layer + (excuse == 2 ? (uint32_t)scene_draw(scene, 1, 3) : 0),
    };
}

static struct world_edge *edge_of(const struct trial *trial, const struct link *link)
{
    const struct world *world = trial->scene.world;
    return &world->models.items[world->objects.items[link->object].model].edges.items[link->index];
}

static void put_decoy(struct trial *trial, struct nav *nav, struct character_filter agent,
                      uint32_t id)
{
    struct obstacle decoy = scene_draw_obstacle(&trial->scene, &trial->obstacles);
    decoy.filter = draw_filter(&trial->scene, agent, false);
    nav_put(nav, id, &decoy);
    shape_release(decoy.shape);
}

// Returns a planner in which every link is open and has a lock, and which has more objects. To the
// agent it must look like the trial's.
static struct nav *create_filtered_twin(struct trial *trial, struct character_filter agent)
{
    const link_array *links = &trial->oracle.links;
    for (size_t i = 0; i < links->count; i++) {
        edge_of(trial, &links->items[i])->has_lock = true;
        edge_of(trial, &links->items[i])->lock =
            draw_lock(&trial->scene, agent, links->items[i].edge.passable);
    }
    struct nav *twin = trial_create_twin(trial, NULL);
    for (size_t i = 0; i < links->count; i++) {
        edge_of(trial, &links->items[i])->has_lock = false;
        nav_set_passable(twin, nav_link(twin, links->items[i].object, links->items[i].index), true);
    }
    for (uint32_t id = 0; id < trial->obstacles.count + DECOYS; id++) {
        put_decoy(trial, twin, agent, id);
        if (id < trial->obstacles.count && trial->obstacles.items[id].shape) {
            struct obstacle obstacle = trial->obstacles.items[id];
            obstacle.filter = draw_filter(&trial->scene, agent, true);
            nav_put(twin, id, &obstacle);
        }
    }
    return twin;
}

static void compare_other_queries(struct trial *trial, struct nav *twin, struct nav_request request)
{
    struct nav_hit hit = nav_cast(twin, &request.agent, request.from, xz_of(request.to));
    struct nav_hit expected = nav_cast(trial->nav, &trial->agent, request.from, xz_of(request.to));
    if (hit.kind != expected.kind || !point3_equal(hit.at, expected.at) ||
        hit.object != expected.object) {
        trial_fault(trial, "a cast differs under a filter");
    }
    request.from = scene_draw_point(&trial->scene);
    request.kind = scene_chance(&trial->scene, 2) ? NAV_FIND_NEAREST : NAV_FIND_EXIT;
    request.range_mm = SCENE_SIDE_MM;
    assert_true(nav_plan(twin, &request, NAV_UNLIMITED, &trial->other_path));
    request.agent = trial->agent;
    assert_true(nav_plan(trial->nav, &request, NAV_UNLIMITED, &trial->path));
    if (!paths_equal(&trial->path, &trial->other_path)) {
        trial_fault(trial, "a point differs under a filter");
    }
}

// While the job runs, every object gets another filter.
static void compare_job(struct trial *trial, struct nav *twin, struct nav_request request)
{
    assert_true(nav_plan(twin, &request, NAV_UNLIMITED, &trial->path));
    struct nav_job *job = nav_job_create(twin, &request);
    for (uint32_t id = 0; id < trial->obstacles.count + DECOYS; id++) {
        put_decoy(trial, twin, request.agent.filter, id);
    }
    while (!nav_job_step(job, 10, &trial->other_path)) {
    }
    nav_job_destroy(job);
    if (!paths_equal(&trial->path, &trial->other_path)) {
        trial_fault(trial, "a job differs under a filter");
    }
}

static void compare_with_filtered_twin(struct trial *trial)
{
    struct scene *scene = &trial->scene;
    struct nav_agent agent = trial->agent;
    agent.filter.keys = (uint32_t)scene_draw(scene, 1, INT32_MAX) << scene_draw(scene, 0, 1);
    agent.filter.layer = (uint32_t)scene_draw(scene, 0, 2);
    struct nav *twin = create_filtered_twin(trial, agent.filter);
    struct obstacle extra = scene_draw_obstacle(scene, &trial->obstacles);
    extra.filter = draw_filter(scene, agent.filter, false);
    agent.extra_obstacles = &extra;
    agent.extra_obstacle_count = 1;
    struct place start;
    for (int i = 0; i < QUERIES && trial_draw_start(trial, &start); i++) {
        struct place goal = trial_draw_goal(trial);
        struct nav_request request = {agent, start.at, goal.at, .exact = i % 2 == 0};
        struct nav_request stranger = request;
        stranger.agent.filter =
            (struct character_filter){~agent.filter.keys, agent.filter.layer + 1};
        assert_true(nav_plan(twin, &stranger, NAV_UNLIMITED, &trial->path));
        trial->request = request;
        assert_true(nav_plan(twin, &request, NAV_UNLIMITED, &trial->path));
        oracle_start(&trial->oracle, start);
        judge_answer(trial, &trial->path, goal, request.exact);
        compare_other_queries(trial, twin, request);
        if (i == QUERIES - 1) {
            compare_job(trial, twin, request);
        }
        trial->case_count++;
    }
    shape_release(extra.shape);
    nav_destroy(twin);
}

static void what_is_not_in_an_agents_way_changes_no_answer(void **state)
{
    (void)state;
    trials_run(8, 3, 672, compare_with_filtered_twin);
}

static void put_door(struct fixture *fixture, struct object_filter filter)
{
    struct error error;
    struct shape *shape = shape_create_box((struct point3){200, 2000, 3000}, &error);
    fixture_put(fixture, (struct obstacle){shape, {10500, 0, 5000}, .filter = filter});
}

static void the_objects_of_other_layers_cost_no_work(void **state)
{
    (void)state;
    for (enum nav_planner planner = NAV_PLANNER_CORNERS; planner <= NAV_PLANNER_WAVE; planner++) {
        struct world *world = fixture_grid(20, 10);
        fixture_block(world, (struct point2){10, 0}, (struct point2){10, 3});
        fixture_block(world, (struct point2){10, 6}, (struct point2){10, 9});
        struct fixture fixture = fixture_create(world, planner);
        struct nav_request request = fixture_request(NAV_FIND_PATH, (struct point2){2000, 2000},
                                                     (struct point2){18000, 2000}, 0);
        put_door(&fixture, (struct object_filter){.has_lock = true, .lock = 31, .has_layer = true});
        assert_int_equal(fixture_ask(&fixture, request), NAV_PARTIAL);
        int64_t steps = fixture.path.steps;
        for (uint32_t layer = 1; layer <= LAYERS; layer++) {
            put_door(&fixture, (struct object_filter){.has_layer = true, .layer = layer});
        }
        assert_int_equal(fixture_ask(&fixture, request), NAV_PARTIAL);
        assert_int_equal(fixture.path.steps, steps);
        request.agent.filter.keys = UINT32_C(1) << 31;
        assert_int_equal(fixture_ask(&fixture, request), NAV_REACHED);
        request.agent.filter.layer = LAYERS;
        assert_int_equal(fixture_ask(&fixture, request), NAV_PARTIAL);
        request.agent.filter.layer = LAYERS + 1;
        assert_int_equal(fixture_ask(&fixture, request), NAV_REACHED);
        fixture_finish(&fixture);
    }
}

// The layer's hash grows several times while the crates are put.
static void every_object_of_a_large_layer_is_found(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(fixture_grid(300, 300), NAV_PLANNER_CORNERS);
    struct nav_agent agent = {FIXTURE_RADIUS_MM, .filter.layer = 7};
    struct error error;
    struct obstacle crate = {shape_create_box((struct point3){3000, 1000, 3000}, &error),
                             .filter = {.has_layer = true, .layer = 7}};
    for (int pass = 0; pass < 3; pass++) {
        for (int32_t id = 0; id < 900; id++) {
            crate.at = (struct point3){5000 + id % 30 * 10000, 0, 5000 + id / 30 * 10000};
            if (pass == 0) {
                nav_put(fixture.nav, (uint32_t)id, &crate);
                continue;
            }
            struct point3 from = {crate.at.x - 4000, 0, crate.at.z - 4000};
            struct nav_hit hit = nav_cast(fixture.nav, &agent, from, xz_of(crate.at));
            assert_int_equal(hit.kind, pass == 1 ? NAV_HIT_OBJECT : NAV_HIT_NOTHING);
            nav_remove(fixture.nav, (uint32_t)id);
        }
    }
    shape_release(crate.shape);
    fixture_finish(&fixture);
}

static void an_agent_without_the_key_may_walk_off_a_locked_link(void **state)
{
    (void)state;
    struct fixture fixture = fixture_create(
        quoted_world("{'ground': [{'rect': [0, 0, 10, 10]}, {'rect': [20, 0, 30, 10]}],"
                     "'objects': [{'id': 'bridge', 'at': [0, 0, 0], 'graph': {"
                     "'nodes': [[9, 0, 5], [21, 0, 5]],"
                     "'edges': [{'from': 0, 'to': 1, 'lock': 3}]}}]}"),
        NAV_PLANNER_AUTO);
    struct point2 banks[] = {{5000, 5000}, {25000, 5000}};
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        struct point2 middle = {15000, 5000};
        assert_int_equal(fixture_ask(&fixture, fixture_request(NAV_FIND_PATH, middle, banks[i], 0)),
                         NAV_REACHED);
        struct nav_request across = fixture_request(NAV_FIND_PATH, banks[1 - i], banks[i], 0);
        assert_int_equal(fixture_ask(&fixture, across), NAV_PARTIAL);
        across.agent.filter.keys = 1 << 3;
        assert_int_equal(fixture_ask(&fixture, across), NAV_REACHED);
    }
    fixture_finish(&fixture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_in_an_agents_way_changes_no_answer),
        cmocka_unit_test(the_objects_of_other_layers_cost_no_work),
        cmocka_unit_test(every_object_of_a_large_layer_is_found),
        cmocka_unit_test(an_agent_without_the_key_may_walk_off_a_locked_link),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
