// Paths on ground with costs, against a fine-grained Dijkstra, in random fields with walls, crates,
// marshes, roads and a river with bridges.
#include "cases.h"
#include "cost_oracle.h"
#include "fixture.h"
#include "ground/import.h"
#include "judge.h"
#include "quoted_world.h"
#include "shared/base/random.h"
#include "shared/geometry/polygon.h"
#include "tests/support/seeds.h"
#include "world/costs.h"

enum {
    SIDE_M = 32,
    LATTICE_POINTS = 256,
    AREAS = 8,
    STARTS = 2,
    GOALS = 60,
    // A mesh or a grid has a cost for each of these squares.
    PATCH_M = 2,
    PATCHES = SIDE_M / PATCH_M,
};

static const double RADIUS_M = FIXTURE_RADIUS_MM / 1e3;
static const double RIVER_M[] = {14, 18};
static const double SLOPE = 0.1;
static const double HALF_TURN = 3.141592653589793;
static const double COSTS[] = {0.3, 0.5, 0.8, 1, 1.5, 3, 10};

enum field_kind {
    FIELD_FLAT,
    // It has a river with bridges.
    FIELD_RIVER,
    // The corner planner serves the first grid, which has areas, and zones serve the second.
    FIELD_GRID,
    FIELD_ZONES,
    // It is a slope, whose areas may have a range of heights.
    FIELD_MESH,
};

struct block {
    struct site at;
    struct site half;
};

struct field {
    enum field_kind kind;
    uint64_t seed;
    uint64_t random;
    struct fixture fixture;
    struct cost_oracle oracle;
    double patches[PATCHES][PATCHES];
    struct bounds area_bounds[AREAS];
    ARRAY(struct block) blocks;
};

static double draw(struct field *field, double low, double high)
{
    return (double)random_between(&field->random, llround(low * 1e3), llround(high * 1e3)) / 1e3;
}

static double draw_cost(struct field *field)
{
    return COSTS[random_next(&field->random) % COUNT_OF(COSTS)];
}

static struct point3 point_at(const struct field *field, struct site site)
{
    double y = field->kind == FIELD_MESH ? site.x * SLOPE : 0;
    return (struct point3){(int32_t)lround(site.x * 1e3), (int32_t)lround(y * 1e3),
                           (int32_t)lround(site.z * 1e3)};
}

static bool ring_holds(const point2_array *ring, double x_mm, double z_mm)
{
    bool holds = false;
    for (size_t i = 0, j = ring->count - 1; i < ring->count; j = i++) {
        struct point2 a = ring->items[i];
        struct point2 b = ring->items[j];
        holds ^=
            (a.z > z_mm) != (b.z > z_mm) && x_mm < a.x + (b.x - a.x) * (z_mm - a.z) / (b.z - a.z);
    }
    return holds;
}

static double ground_cost(const struct field *field, struct site site)
{
    const struct world *world = field->fixture.world;
    double y_mm = field->kind == FIELD_MESH ? site.x * SLOPE * 1e3 : 0;
    struct point2 point = {(int32_t)(site.x * 1e3), (int32_t)(site.z * 1e3)};
    for (size_t i = world->areas.count; i-- > 0;) {
        const struct world_area *area = &world->areas.items[i];
        if (bounds_hold(field->area_bounds[i], point) && y_mm >= area->low_y &&
            y_mm <= area->high_y && ring_holds(&area->ring, site.x * 1e3, site.z * 1e3)) {
            return area->cost / 1e3;
        }
    }
    return field->patches[(int)site.z / PATCH_M][(int)site.x / PATCH_M];
}

// Walls grow with square corners.
static bool is_free(const struct field *field, struct site site, double radius_m)
{
    double reach_m = SIDE_M / 2.0 - radius_m;
    bool is_clear = fabs(site.x - SIDE_M / 2.0) <= reach_m &&
                    fabs(site.z - SIDE_M / 2.0) <= reach_m &&
                    (field->kind != FIELD_RIVER || site.x <= RIVER_M[0] - radius_m ||
                     site.x >= RIVER_M[1] + radius_m);
    for (size_t i = 0; i < field->blocks.count && is_clear; i++) {
        struct block block = field->blocks.items[i];
        is_clear = fabs(site.x - block.at.x) >= block.half.x + radius_m ||
                   fabs(site.z - block.at.z) >= block.half.z + radius_m;
    }
    return is_clear;
}

static double cost_at(const void *context, struct site site)
{
    return is_free(context, site, RADIUS_M + 0.01) ? ground_cost(context, site) : INFINITY;
}

// An area is a star, a long oblique strip, or a rectangle on whole metres.
static void add_area(struct field *field, struct world *world)
{
    struct world_area area = {.low_y = -COORDINATE_LIMIT_MM,
                              COORDINATE_LIMIT_MM,
                              (int32_t)lround(draw_cost(field) * 1e3)};
    struct site middle = {round(draw(field, 0, SIDE_M)), round(draw(field, 0, SIDE_M))};
    uint64_t shape = random_next(&field->random) % 3;
    double angle = shape == 1 ? draw(field, 0, HALF_TURN) : 0;
    struct site half = {shape == 1 ? 20 : round(draw(field, 1, 7)),
                        shape == 1 ? draw(field, 0.5, 1.5) : round(draw(field, 1, 7))};
    for (int i = 0; i < (shape == 0 ? 9 : 4); i++) {
        struct site offset = {i / 2 ? half.x : -half.x, i % 3 ? half.z : -half.z};
        if (shape == 0) {
            offset = (struct site){draw(field, 2, 7), 0};
            angle = i * 2 * HALF_TURN / 9;
        }
        struct site at = {middle.x + offset.x * cos(angle) - offset.z * sin(angle),
                          middle.z + offset.x * sin(angle) + offset.z * cos(angle)};
        ARRAY_PUSH(area.ring, xz_of(point_at(field, at)));
    }
    if (random_next(&field->random) % 3 == 0) {
        area.low_y = point_at(field, middle).y + (int32_t)(draw(field, -0.3, 0.1) * 1e3);
        area.high_y = area.low_y + 400;
    }
    struct error error;
    assert_true(polygon_normalise(area.ring.items, &area.ring.count, &error));
    field->area_bounds[world->areas.count] = bounds_of_points(area.ring.items, area.ring.count);
    ARRAY_PUSH(world->areas, area);
}

static void draw_patches(struct field *field)
{
    for (int i = 0; i < PATCHES * PATCHES; i++) {
        field->patches[i / PATCHES][i % PATCHES] = 1;
    }
    for (int count = field->kind >= FIELD_GRID ? 14 : 0; count > 0; count--) {
        double cost = draw_cost(field);
        int column = (int)draw(field, 0, PATCHES - 1);
        int row = (int)draw(field, 0, PATCHES - 1);
        for (int step = 0; step < 12; step++) {
            field->patches[row][column] = cost;
            int *axis = random_next(&field->random) % 2 ? &row : &column;
            *axis = (*axis + 1) % PATCHES;
        }
    }
}

static struct world *create_grid(const struct field *field)
{
    struct world *world = fixture_grid(SIDE_M, SIDE_M);
    struct world_grid *grid = &world->ground.items[0].grid;
    struct error error;
    for (int i = 0; i < SIDE_M * SIDE_M; i++) {
        double cost = field->patches[i / SIDE_M / PATCH_M][i % SIDE_M / PATCH_M];
        assert_true(grid_kind(grid, (int32_t)lround(cost * 1e3), &grid->cells[i], &error));
    }
    return world;
}

static struct world *create_mesh(const struct field *field)
{
    static const int corners[][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    struct world_mesh *mesh = memory_alloc(1, sizeof *mesh);
    mesh->slope_mdeg = MESH_DEFAULT_SLOPE_MDEG;
    mesh->climb_mm = MESH_DEFAULT_CLIMB_MM;
    for (int i = 0; i < 6 * PATCHES * PATCHES; i++) {
        int column = i / 6 % PATCHES;
        int row = i / 6 / PATCHES;
        struct site at = {(column + corners[i % 6][0]) * PATCH_M,
                          (row + corners[i % 6][1]) * PATCH_M};
        ARRAY_PUSH(mesh->corners, point_at(field, at));
        if (i % 3 == 0) {
            ARRAY_PUSH(mesh->double_sided, false);
            ARRAY_PUSH(mesh->costs, (int32_t)lround(field->patches[row][column] * 1e3));
        }
    }
    mesh_measure(mesh);
    struct world *world = world_create();
    ARRAY_PUSH(world->ground, (struct world_ground){GROUND_MESH, .mesh = mesh});
    struct error error;
    assert_true(ground_import(world, &(struct baking_options){.threads = 1}, &error));
    return world;
}

// The agent holds key 1 alone, so the third bridge is closed to it.
static void add_bridges(struct field *field, struct world *world)
{
    struct world_model model = {0};
    for (uint32_t i = 0; i < 4; i++) {
        struct site from = cost_oracle_snap(&field->oracle, (struct site){13, draw(field, 1, 31)});
        struct site to = cost_oracle_snap(&field->oracle, (struct site){19, draw(field, 1, 31)});
        struct point3 ends[] = {point_at(field, from), point_at(field, to)};
        double cost = draw_cost(field);
        ARRAY_APPEND(model.nodes, ends, 2);
        ARRAY_PUSH(model.edges,
                   (struct world_edge){2 * i, 2 * i + 1, true, .one_way = i == 1,
                                       .max_radius_mm = INT32_MAX, .has_lock = i >= 2,
                                       .lock = i % 2, .cost = (int32_t)lround(cost * 1e3)});
        cost *= hypot(to.x - from.x, to.z - from.z);
        if (i != 2) {
            ARRAY_PUSH(field->oracle.shortcuts, (struct shortcut){from, to, cost});
        }
        if (i != 2 && i != 1) {
            ARRAY_PUSH(field->oracle.shortcuts, (struct shortcut){to, from, cost});
        }
    }
    ARRAY_PUSH(world->objects,
               (struct world_object){memory_copy_text("bridges"), .model = world->models.count});
    ARRAY_PUSH(world->models, model);
}

// No block stands near the river, where it could close a bridge.
static struct obstacle draw_block(struct field *field, double most_m)
{
    struct block block = {.half = {draw(field, 0.2, most_m), draw(field, 0.2, most_m)}};
    do {
        block.at = (struct site){draw(field, 0, SIDE_M), draw(field, 0, SIDE_M)};
    } while (field->kind == FIELD_RIVER && fabs(block.at.x - 16) < 4 + block.half.x);
    ARRAY_PUSH(field->blocks, block);
    struct error error;
    struct point3 size = {(int32_t)lround(block.half.x * 2e3), 9000,
                          (int32_t)lround(block.half.z * 2e3)};
    return (struct obstacle){shape_create_box(size, &error),
                             .at = at_height(xz_of(point_at(field, block.at)), -1000)};
}

static struct world *create_ground(struct field *field)
{
    switch (field->kind) {
    case FIELD_FLAT:
        return quoted_world("{'ground': [{'rect': [0, 0, 32, 32]}]}");
    case FIELD_RIVER:
        return quoted_world("{'ground': [{'rect': [0, 0, 14, 32]}, {'rect': [18, 0, 32, 32]}]}");
    case FIELD_MESH:
        return create_mesh(field);
    default:
        return create_grid(field);
    }
}

static void create_field(struct field *field, enum field_kind kind, uint64_t seed)
{
    *field = (struct field){kind, seed, seed * 8 + kind,
                            .oracle = {SIDE_M, LATTICE_POINTS, cost_at, .context = field}};
    draw_patches(field);
    struct world *world = create_ground(field);
    for (int i = 0; i < AREAS && kind != FIELD_ZONES; i++) {
        add_area(field, world);
    }
    if (kind == FIELD_RIVER) {
        add_bridges(field, world);
    }
    for (int i = 0; i < 5; i++) {
        struct obstacle wall = draw_block(field, 3);
        ARRAY_PUSH(world->objects, (struct world_object){memory_copy_text("wall"),
                                                         world->models.count, .at = wall.at});
        ARRAY_PUSH(world->models, (struct world_model){.shape = wall.shape});
    }
    field->fixture = fixture_create(world, NAV_PLANNER_AUTO);
    for (int i = 0; i < 20 && seed % 2 == 0; i++) {
        fixture_put(&field->fixture, draw_block(field, 1));
    }
    cost_oracle_sample(&field->oracle);
}

// Adds up the cost of the fixture's path, in plan and in 3D, and fails if it touches anything.
static double weigh_path(const struct field *field, double *cost_3d)
{
    const struct nav_path *path = &field->fixture.path;
    double cost = 0;
    *cost_3d = 0;
    for (size_t i = 1; i < path->points.count; i++) {
        struct point3 from = path->points.items[i - 1];
        struct point3 to = path->points.items[i];
        double length_m = hypot(to.x - from.x, to.z - from.z) / 1e3;
        int count = (int)(length_m * 50) + 1;
        double sum = 0;
        for (int j = 0; j < count; j++) {
            struct site site = {(from.x + (to.x - from.x) * (j + 0.5) / count) / 1e3,
                                (from.z + (to.z - from.z) * (j + 0.5) / count) / 1e3};
            uint32_t link = path->links.items[i];
            assert_true(link != NAV_NO_LINK ? link != 2 : is_free(field, site, RADIUS_M - 0.004));
            sum += link != NAV_NO_LINK ? nav_link_edge(field->fixture.nav, link)->cost / 1e3
                                       : ground_cost(field, site);
        }
        cost += length_m * sum / count;
        *cost_3d += (hypot(length_m, (to.y - from.y) / 1e3)) * sum / count;
    }
    return cost;
}

struct tally {
    size_t count;
    double excess;
    double worst;
    size_t faults;
};

static void check_job(struct fixture *fixture, const struct nav_request *request)
{
    struct nav_path path = {0};
    assert_false(nav_plan(fixture->nav, request, fixture->path.steps / 4 - 1, &path));
    struct nav_job *job = nav_job_create(fixture->nav, request);
    while (!nav_job_step(job, 5, &path)) {
    }
    assert_true(paths_equal(&path, &fixture->path));
    nav_job_destroy(job);
    nav_path_finish(&path);
}

static double reported_cost_mm(const struct fixture *fixture)
{
    const struct nav_path *path = &fixture->path;
    double cost_mm = (double)nav_extra_cost_mm(fixture->nav, FIXTURE_RADIUS_MM, path->points.items,
                                               path->links.items, path->points.count);
    for (size_t i = 1; i < path->points.count; i++) {
        cost_mm += distance_in_space(path->points.items[i - 1], path->points.items[i]);
    }
    return cost_mm;
}

static void check_trip(struct field *field, struct site start, struct site goal,
                       struct tally *tally)
{
    struct fixture *fixture = &field->fixture;
    struct nav_request request = {{FIXTURE_RADIUS_MM, .filter.keys = 1 << 1},
                                  point_at(field, start),
                                  .to = point_at(field, goal)};
    double cheapest = cost_oracle_distance(&field->oracle, goal);
    enum nav_status status = fixture_ask(fixture, request);
    double cost_3d = 0;
    double cost = weigh_path(field, &cost_3d);
    if (!isfinite(cheapest) || cheapest == 0) {
        return;
    }
    assert_int_equal(status, NAV_REACHED);
    const struct nav_path *path = &fixture->path;
    double reported_mm = reported_cost_mm(fixture);
    if (cost > 1.1 * cheapest) {
        cheapest = cost_oracle_weigh(&field->oracle, goal);
    }
    double excess = cost / cheapest - 1;
    if (excess > 0.1 || fabs(reported_mm / 1e3 - cost_3d) > 0.2 + cost_3d / 100) {
        tally->faults++;
        print_error("seed %llu: from %g,%g to %g,%g the path costs %g, is reported as %g, and "
                    "could cost %g\n",
                    (unsigned long long)field->seed, start.x, start.z, goal.x, goal.z, cost_3d,
                    reported_mm / 1e3, cheapest);
    }
    // A path that beats the oracle makes up for no other.
    tally->count++;
    tally->excess += fmax(excess, 0);
    tally->worst = fmax(tally->worst, excess);
    if (tally->count % 16 == 0 && path->steps > 8) {
        check_job(fixture, &request);
    }
}

// A third of the goals lie near the start.
static void check_field(struct field *field, struct tally *tally)
{
    for (int i = 0; i < STARTS; i++) {
        struct site start;
        do {
            start = cost_oracle_snap(&field->oracle,
                                     (struct site){draw(field, 0, SIDE_M), draw(field, 0, SIDE_M)});
        } while (!isfinite(cost_at(field, start)));
        cost_oracle_start(&field->oracle, start);
        for (int j = 0; j < GOALS; j++) {
            struct site near = {start.x + draw(field, -4, 4), start.z + draw(field, -4, 4)};
            struct site far = {draw(field, 0, SIDE_M), draw(field, 0, SIDE_M)};
            struct site goal = cost_oracle_snap(&field->oracle, j % 3 == 0 ? near : far);
            if (field->kind != FIELD_RIVER || fabs(goal.x - 16) > 2.5) {
                check_trip(field, start, goal, tally);
            }
        }
    }
}

static void check_seed(enum field_kind kind, uint64_t seed, struct tally *tally)
{
    struct field field;
    create_field(&field, kind, seed);
    check_field(&field, tally);
    cost_oracle_finish(&field.oracle);
    fixture_finish(&field.fixture);
    ARRAY_FREE(field.blocks);
}

static void check_fields(enum field_kind kind)
{
    struct tally tally = {0};
    for (uint64_t seed = seeds_first(); seed < seeds_end(4); seed++) {
        check_seed(kind, seed, &tally);
    }
    double mean = tally.excess / (double)tally.count;
    print_message("paths cost %.2f%% more on average, and %.1f%% at worst\n", 100 * mean,
                  100 * tally.worst);
    expect_case_count(tally.count, 250);
    assert_true(mean < 0.03);
    assert_int_equal(tally.faults, 0);
}

// In this field, a wall leaves 2 mm of plain ground beside a marsh.
static void a_crack_between_a_wall_and_a_marsh_is_no_cheap_way(void **state)
{
    (void)state;
    struct tally tally = {0};
    check_seed(FIELD_GRID, 9, &tally);
    assert_true(tally.count > 50);
    assert_int_equal(tally.faults, 0);
}

static void paths_are_cheap_among_areas(void **state)
{
    (void)state;
    check_fields(FIELD_FLAT);
}

static void paths_are_cheap_over_priced_locked_and_one_way_bridges(void **state)
{
    (void)state;
    check_fields(FIELD_RIVER);
}

static void paths_are_cheap_on_a_grid_with_costs_and_areas(void **state)
{
    (void)state;
    check_fields(FIELD_GRID);
}

static void paths_are_cheap_through_zones(void **state)
{
    (void)state;
    check_fields(FIELD_ZONES);
}

static void paths_are_cheap_on_a_mesh_with_materials_and_areas(void **state)
{
    (void)state;
    check_fields(FIELD_MESH);
}

// Takes over a world, and plans a trip among its objects, which are all static or all dynamic.
static double cost_among_objects(struct world *world, bool are_dynamic, struct point2 from,
                                 struct point2 to)
{
    for (size_t i = 0; i < world->objects.count; i++) {
        world->objects.items[i].dynamic = are_dynamic;
    }
    struct fixture fixture = fixture_create(world, NAV_PLANNER_AUTO);
    for (size_t i = 0; i < world->objects.count && are_dynamic; i++) {
        const struct world_object *object = &world->objects.items[i];
        struct shape *shape = shape_retain(world->models.items[object->model].shape);
        fixture_put(&fixture,
                    (struct obstacle){shape, .at = object->at, .yaw_mdeg = object->yaw_mdeg});
    }
    assert_int_equal(fixture_ask(&fixture, fixture_request(NAV_FIND_PATH, from, to, 0)),
                     NAV_REACHED);
    double cost_mm = reported_cost_mm(&fixture);
    fixture_finish(&fixture);
    return cost_mm;
}

// The first object is moved in steps, so that it meets a marsh all along the way between two of the
// marsh's vertices.
static void compare_dynamic_with_static(const char *text, struct point2 from, struct point2 to)
{
    for (int32_t shift_mm = -1000; shift_mm <= 400; shift_mm += 200) {
        double costs_mm[2];
        for (int are_dynamic = 0; are_dynamic < 2; are_dynamic++) {
            struct world *world = quoted_world(text);
            world->objects.items[0].at.z += shift_mm;
            costs_mm[are_dynamic] = cost_among_objects(world, are_dynamic, from, to);
        }
        assert_float_equal(costs_mm[1] / costs_mm[0], 1, 0.05);
    }
}

static void dynamic_objects_on_the_edge_of_a_marsh_cost_what_static_ones_do(void **state)
{
    (void)state;
    compare_dynamic_with_static(
        "{'ground': [{'rect': [0, 0, 60, 60]}], 'areas': ["
        "{'rect': [25.2, 30.5, 37.2, 42.5], 'cost': 2},"
        "{'rect': [38.8, 27.9, 46.8, 42.9], 'cost': 5}],"
        "'objects': [{'id': 'a', 'box': [4, 2, 6], 'at': [36, 0, 42], 'yaw': 56}]}",
        (struct point2){44500, 49700}, (struct point2){38700, 32900});
    // The cheapest way cuts the corner of the marsh, along the side of the first box.
    compare_dynamic_with_static(
        "{'ground': [{'rect': [0, 0, 60, 60]}],"
        "'areas': [{'rect': [8.3, 9.9, 16.3, 24.9], 'cost': 5}],"
        "'objects': [{'id': 'a', 'box': [2, 2, 6], 'at': [7, 0, 25], 'yaw': 36},"
        "{'id': 'b', 'box': [3, 2, 6], 'at': [19, 0, 23], 'yaw': 42}]}",
        (struct point2){28000, 23000}, (struct point2){6700, 20400});
}

// Gives the trial's world areas and priced edges, or takes them away again.
static void set_costs(struct trial *trial, bool has_costs)
{
    struct scene *scene = &trial->scene;
    struct world *world = scene->world;
    for (size_t i = 0; i < world->areas.count; i++) {
        ARRAY_FREE(world->areas.items[i].ring);
    }
    world->areas.count = 0;
    for (int i = 0; i < AREAS / 2 && has_costs; i++) {
        struct point3 middle = scene_draw_point(scene);
        ARRAY_PUSH(world->areas,
                   (struct world_area){scene_draw_star(scene, xz_of(middle), 1000, 6000), middle.y,
                                       middle.y + scene_draw(scene, 0, 1) * SCENE_STOREY_MM,
                                       scene_draw(scene, 1, 40) * 100});
    }
    for (size_t i = 0; i < world->models.count; i++) {
        for (size_t j = 0; j < world->models.items[i].edges.count; j++) {
            world->models.items[i].edges.items[j].cost =
                has_costs ? scene_draw(scene, 1, 30) * 100 : 0;
        }
    }
}

static void judge_with_costs(struct trial *trial)
{
    set_costs(trial, true);
    struct nav *twin = trial_create_twin(
        trial, &(struct nav_options){.planner = NAV_PLANNER_CORNERS, .baking.threads = 1});
    struct place start;
    for (int i = 0; i < STARTS && trial_draw_start(trial, &start); i++) {
        oracle_start(&trial->oracle, start);
        for (int j = 0; j < 4; j++) {
            struct place goal = trial_draw_goal(trial);
            trial->request = (struct nav_request){trial->agent, start.at, goal.at, .exact = j == 0};
            assert_true(nav_plan(twin, &trial->request, NAV_UNLIMITED, &trial->path));
            trial->case_count += judge_answer(trial, &trial->path, goal, false);
        }
    }
    nav_destroy(twin);
    set_costs(trial, false);
}

static void costs_leave_every_path_legal_and_every_goal_within_reach(void **state)
{
    (void)state;
    trials_run(3, 2, 336, judge_with_costs);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_leave_every_path_legal_and_every_goal_within_reach),
        cmocka_unit_test(paths_are_cheap_among_areas),
        cmocka_unit_test(paths_are_cheap_over_priced_locked_and_one_way_bridges),
        cmocka_unit_test(paths_are_cheap_on_a_grid_with_costs_and_areas),
        cmocka_unit_test(a_crack_between_a_wall_and_a_marsh_is_no_cheap_way),
        cmocka_unit_test(paths_are_cheap_through_zones),
        cmocka_unit_test(paths_are_cheap_on_a_mesh_with_materials_and_areas),
        cmocka_unit_test(dynamic_objects_on_the_edge_of_a_marsh_cost_what_static_ones_do),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
