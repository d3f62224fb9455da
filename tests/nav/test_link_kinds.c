// Jumps and drops are taken whole, and steering takes them and ladders only when it is aimed there.
#include "fixture.h"
#include "judge.h"
#include "quoted_world.h"

enum {
    QUERIES = 8,
    HEADING_MM = 10000,
    STEERING_LEG_LIMIT = 12,
    DROPS_PER_SIDE = 12,
    // A search of all those drops takes twice this many steps.
    FLOOD_STEP_LIMIT = 800,
};

static void make_links_jumps(struct trial *trial, enum leg_kind kind)
{
    struct world *world = trial->scene.world;
    for (size_t i = 0; i < world->models.count; i++) {
        for (size_t j = 0; j < world->models.items[i].edges.count; j++) {
            world->models.items[i].edges.items[j].kind = kind;
        }
    }
}

// An entrance may lie a little below its node, so only the plan is compared with a link's ends.
static bool can_stand_at(const struct trial *trial, struct point3 point)
{
    for (size_t i = 0; i < trial->oracle.links.count; i++) {
        for (int end = 0; end < 2; end++) {
            struct point3 node = trial->oracle.links.items[i].ends[end].at;
            if (vec_distance(vec_of(node), vec_of(point)) <= 2 * LINK_SNAP_MM) {
                return true;
            }
        }
    }
    const struct storey *storey = oracle_storey(&trial->oracle, point.y);
    return storey && (point.y - trial->scene.origin.y) % SCENE_STOREY_MM == 0 &&
           barrier_clearance(storey->barriers.items, vec_of(point)) > -TOLERANCE_MM;
}

static void aim_at_the_air(struct trial *trial)
{
    const link_array *links = &trial->oracle.links;
    if (links->count == 0) {
        return;
    }
    make_links_jumps(trial, LEG_JUMP);
    struct nav *twin = trial_create_twin(trial, NULL);
    make_links_jumps(trial, LEG_WALK);
    struct place start;
    for (int i = 0; i < QUERIES && trial_draw_start(trial, &start); i++) {
        const struct link *link = &links->items[(size_t)i % links->count];
        struct point3 air = link_point(link, scene_draw(&trial->scene, 10, 90) / 100.0);
        for (enum nav_request_kind kind = 0; kind <= NAV_FIND_RANDOM && !start.link; kind++) {
            trial->request = (struct nav_request){trial->agent,
                                                  kind == NAV_FIND_PATH ? start.at : air,
                                                  air,
                                                  .kind = kind,
                                                  .range_mm = 5000,
                                                  .seed = (uint64_t)air.x};
            assert_true(nav_plan(twin, &trial->request, NAV_UNLIMITED, &trial->path));
            bool is_pinned = kind != NAV_FIND_PATH && trial->path.status == NAV_PARTIAL;
            if (trial->path.points.count > 0 && !is_pinned &&
                !can_stand_at(trial, ARRAY_LAST(trial->path.points))) {
                trial_fault(trial, "a request of kind %d ends in the air", kind);
            }
            trial->case_count += trial->path.points.count > 0;
        }
    }
    nav_destroy(twin);
}

static void no_answer_ends_in_the_middle_of_a_jump(void **state)
{
    (void)state;
    trials_run(12, 3, 1969, aim_at_the_air);
}

// A yard at height 0, and a terrace at height 3 that begins at `rim_x`, with a graph between them.
static struct fixture create_terrace(double rim_x, const char *nodes, const char *edges)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{'ground': [{'rect': [0, 0, 10, 10]}, {'rect': [%g, 0, 20, 10], 'y': 3}],"
             "'objects': [{'id': 'way', 'at': [0, 0, 0],"
             "'graph': {'nodes': [%s], 'edges': [%s]}}]}",
             rim_x, nodes, edges);
    return fixture_create(quoted_world(text), NAV_PLANNER_AUTO);
}

// Steers until nothing more is gained, with no sliding, and never turns back in height.
static struct point3 steer(struct fixture *fixture, struct point3 at, int32_t degrees)
{
    struct nav_agent agent = {.radius_mm = FIXTURE_RADIUS_MM};
    struct point2 heading = point2_rotate((struct point2){HEADING_MM, 0}, degrees * 1000);
    int rise_sign = 0;
    for (int i = 0; i < STEERING_LEG_LIMIT; i++) {
        struct steering_ground ground = nav_steering_ground(fixture->nav, &agent);
        struct link_step step = link_steering_next(&ground, at, heading, 1000);
        if (step.kind == LINK_STEP_NONE) {
            struct steering_hit hit =
                ground.cast(ground.context, at, point2_add(xz_of(at), heading));
            struct link_approach approach = {at, hit.at, heading, hit.kind == STEERING_HIT_WALL};
            struct link_entry entry;
            step.to =
                link_steering_find_entry(&ground, &approach, &entry) ? entry.entrance : hit.at;
        }
        assert_true(rise_sign * (step.to.y - at.y) >= 0);
        rise_sign = step.to.y == at.y ? rise_sign : sign_of(step.to.y - at.y);
        at = step.to;
    }
    return at;
}

static void steering_climbs_ladders_however_they_are_drawn(void **state)
{
    (void)state;
    static const char one[] = "{'from': 0, 'to': 1, 'kind': 'climb'}";
    static const char two[] = "{'from': 1, 'to': 0}, {'from': 1, 'to': 2}";
    static const struct {
        double rim_x;
        const char *nodes;
        const char *edges;
    } ladders[] = {
        {10, "[10, 0, 5], [10, 3, 5]", one},
        {8, "[9, 0, 5], [9, 3, 5]", one},
        {5, "[5.6, 0, 5], [5.6, 3, 5]", one},
        {9, "[9, 0, 5], [9.1, 3, 5]", one},
        {10, "[9.5, 0, 5], [9.5, 3, 5], [10.5, 3, 5]", two},
        {10, "[10, 0, 5], [10, 1.5, 5], [10, 3, 5]", two},
    };
    for (size_t i = 0; i < COUNT_OF(ladders); i++) {
        struct fixture fixture =
            create_terrace(ladders[i].rim_x, ladders[i].nodes, ladders[i].edges);
        struct point3 foot = fixture.world->models.items[0].nodes.items[0];
        struct point3 top = steer(&fixture, (struct point3){2000, 0, 5200}, 0);
        assert_true(top.y == 3000 && top.x > 19000);
        struct point3 bottom = steer(&fixture, top, 180);
        assert_true(bottom.y == 0 && bottom.x < 1000);
        struct point3 rung =
            point3_between(foot, fixture.world->models.items[0].nodes.items[1], 1, 3);
        assert_int_equal(steer(&fixture, rung, 30).y, 3000);
        assert_int_equal(steer(&fixture, rung, 150).y, 0);
        assert_true(point3_equal(steer(&fixture, rung, 90), rung));
        // These pass the foot along the wall, and walk away from it.
        assert_int_equal(steer(&fixture, (struct point3){foot.x - 450, 0, 9000}, 90).y, 0);
        assert_int_equal(steer(&fixture, (struct point3){foot.x - 400, 0, 5000}, 180).y, 0);
        fixture_finish(&fixture);
    }
}

static void a_walker_beside_a_ladder_in_the_open_is_not_caught(void **state)
{
    (void)state;
    struct fixture fixture = create_terrace(5, "[5, 0, 5], [5, 3, 5]", "{'from': 0, 'to': 1}");
    assert_int_equal(steer(&fixture, (struct point3){2000, 0, 5700}, 0).y, 0);
    assert_int_equal(steer(&fixture, (struct point3){2000, 0, 5300}, 0).y, 3000);
    fixture_finish(&fixture);
}

static void steering_takes_a_drop_whole_or_not_at_all(void **state)
{
    (void)state;
    struct fixture fixture = create_terrace(
        10, "[10.5, 3, 5], [6, 0, 5]", "{'from': 0, 'to': 1, 'kind': 'drop', 'one_way': true}");
    struct nav_agent agent = {.radius_mm = FIXTURE_RADIUS_MM};
    struct point3 ledge = {10500, 3000, 5000};
    struct point3 landing = {6000, 0, 5000};
    struct point2 west = {-HEADING_MM, 0};
    struct steering_ground ground = nav_steering_ground(fixture.nav, &agent);
    assert_true(point3_equal(link_steering_next(&ground, ledge, west, 100).to, landing));
    assert_int_equal(steer(&fixture, (struct point3){15000, 3000, 5700}, 180).y, 0);
    assert_int_equal(steer(&fixture, (struct point3){2000, 0, 5000}, 0).y, 0);
    assert_int_equal(steer(&fixture, point3_between(ledge, landing, 1, 2), 0).y, 0);
    assert_int_equal(nav_cast(fixture.nav, &agent, ledge, xz_of(landing)).at.y, 3000);
    fixture_put_box(&fixture, xz_of(landing), (struct point2){1000, 1000});
    assert_int_equal(steer(&fixture, (struct point3){15000, 3000, 5000}, 180).y, 3000);
    fixture_finish(&fixture);
}

static void a_climber_stops_under_an_object(void **state)
{
    (void)state;
    struct fixture fixture = create_terrace(10, "[10, 0, 5], [10, 3, 5]", "{'from': 0, 'to': 1}");
    struct error error;
    struct shape *hatch = shape_create_box((struct point3){1000, 200, 1000}, &error);
    fixture_put(&fixture, (struct obstacle){hatch, .at = {10000, 2900, 5000}});
    assert_in_range(steer(&fixture, (struct point3){2000, 0, 5000}, 0).y, 1090, 1100);
    fixture_finish(&fixture);
}

// Drops lead down from one node, high above a ridge, to points all over the ridges.
static struct fixture create_drops_onto_ridges(struct point3 top)
{
    struct world *world = fixture_ridges();
    struct world_model model = {0};
    ARRAY_PUSH(model.nodes, top);
    for (uint32_t i = 0; i < DROPS_PER_SIDE * DROPS_PER_SIDE; i++) {
        struct point2 at = {1500 + 3100 * (int32_t)(i % DROPS_PER_SIDE),
                            1500 + 3100 * (int32_t)(i / DROPS_PER_SIDE)};
        ARRAY_PUSH(model.nodes, at_height(at, (int32_t)fixture_ridge_height_mm(at.x)));
        ARRAY_PUSH(model.edges, (struct world_edge){0, i + 1, true, .one_way = true,
                                                    .max_radius_mm = INT32_MAX, .kind = LEG_DROP});
    }
    ARRAY_PUSH(world->objects,
               (struct world_object){memory_copy_text("drops"), .model = world->models.count});
    ARRAY_PUSH(world->models, model);
    return fixture_create(world, NAV_PLANNER_AUTO);
}

static void a_goal_that_drops_only_lead_away_from_needs_no_whole_search(void **state)
{
    (void)state;
    struct point3 top = {36000, 6000, 36000};
    struct fixture fixture = create_drops_onto_ridges(top);
    struct nav_request request = {
        .agent.radius_mm = FIXTURE_RADIUS_MM, .from = {4000, 1000, 4000}, .to = top};
    assert_int_equal(fixture_ask(&fixture, request), NAV_PARTIAL);
    struct point3 end = ARRAY_LAST(fixture.path.points);
    assert_in_range(distance3_mm(end, top), 4950, 5050);
    assert_in_range(fixture.path.steps, 1, FLOOD_STEP_LIMIT);

    // The path ends beside an object that covers the nearest point.
    struct error error;
    struct shape *box = shape_create_box((struct point3){1000, 2000, 1000}, &error);
    fixture_put(&fixture, (struct obstacle){box, .at = at_height(xz_of(top), 0)});
    assert_int_equal(fixture_ask(&fixture, request), NAV_PARTIAL);
    assert_in_range(xz_distance_mm(ARRAY_LAST(fixture.path.points), top), 890, 950);
    assert_in_range(fixture.path.steps, 1, FLOOD_STEP_LIMIT);
    fixture_finish(&fixture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_answer_ends_in_the_middle_of_a_jump),
        cmocka_unit_test(steering_climbs_ladders_however_they_are_drawn),
        cmocka_unit_test(a_walker_beside_a_ladder_in_the_open_is_not_caught),
        cmocka_unit_test(steering_takes_a_drop_whole_or_not_at_all),
        cmocka_unit_test(a_climber_stops_under_an_object),
        cmocka_unit_test(a_goal_that_drops_only_lead_away_from_needs_no_whole_search),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
