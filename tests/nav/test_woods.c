// Woods of static trees, which have too many lines of sight for hub labels, or even to be baked.
#include "judge.h"
#include "shared/base/random.h"
#include "tests/support/test.h"

enum {
    SIDE_MM = 300 * 1000,
    TREE_HEIGHT_MM = 5000,
    FENCE_COUNT = 12,
    FENCE_MM = 12000,
    CRATE_MM = 1500,
    // A trip is not judged if more objects than this lie near it, since the oracle would be slow.
    ORACLE_OBJECT_LIMIT = 45,
};

enum model {
    MODEL_POST,
    MODEL_TRUNK,
    MODEL_FENCE,
};

struct wood {
    struct world *world;
    struct nav *nav;
    int32_t radius_mm;
    uint64_t random;
    // There is one dynamic crate, or none.
    obstacle_array crates;
    struct nav_path path;
    struct nav_path exact_path;
};

static struct point3 draw_point(struct wood *wood)
{
    int32_t x = (int32_t)random_between(&wood->random, FENCE_MM, SIDE_MM - FENCE_MM);
    int32_t z = (int32_t)random_between(&wood->random, FENCE_MM, SIDE_MM - FENCE_MM);
    return (struct point3){x, 0, z};
}

static void plant(struct wood *wood, enum model model)
{
    char id[32];
    snprintf(id, sizeof id, "object-%zu", wood->world->objects.count);
    struct world_object object = {.id = memory_copy_text(id), .model = model};
    object.at = draw_point(wood);
    object.yaw_mdeg = (int32_t)random_between(&wood->random, 0, 359999);
    ARRAY_PUSH(wood->world->objects, object);
}

// The fences are the first objects. Most trees are square posts, which are quicker to bake.
static struct wood wood_create(int tree_count, int32_t width_mm, int32_t radius_mm, uint64_t seed)
{
    struct wood wood = {world_create(), .radius_mm = radius_mm, .random = seed};
    struct error error;
    const struct point2 corners[] = {{0, 0}, {0, SIDE_MM}, {SIDE_MM, SIDE_MM}, {SIDE_MM, 0}};
    struct world_ground ground = {.kind = GROUND_POLYGON};
    ARRAY_PUSH(ground.rings, (point2_array){0});
    ARRAY_APPEND(ground.rings.items[0], corners, COUNT_OF(corners));
    ARRAY_PUSH(wood.world->ground, ground);
    struct shape *shapes[] = {
        [MODEL_POST] =
            shape_create_box((struct point3){width_mm, TREE_HEIGHT_MM, width_mm}, &error),
        [MODEL_TRUNK] = shape_create_cylinder(width_mm, TREE_HEIGHT_MM, &error),
        [MODEL_FENCE] = shape_create_box((struct point3){FENCE_MM, TREE_HEIGHT_MM, 200}, &error),
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        ARRAY_PUSH(wood.world->models, (struct world_model){.shape = shapes[i]});
    }
    for (int i = 0; i < FENCE_COUNT + tree_count; i++) {
        plant(&wood, i < FENCE_COUNT ? MODEL_FENCE : i % 8 == 0 ? MODEL_TRUNK : MODEL_POST);
    }
    wood.nav = nav_create(wood.world, NULL);
    if (!nav_prepare(wood.nav, radius_mm, &error)) {
        fail_msg("%s", error.text);
    }
    assert_false(nav_report(wood.nav, radius_mm).labelled);
    return wood;
}

static void wood_finish(struct wood *wood)
{
    nav_path_finish(&wood->path);
    nav_path_finish(&wood->exact_path);
    ARRAY_FREE(wood->crates);
    nav_destroy(wood->nav);
    world_destroy(wood->world);
}

// Returns the world with only the objects that a way of this length could touch. It borrows all but
// its list of objects.
static struct world world_near(const struct wood *wood, struct line trip, double length_mm)
{
    struct world near = *wood->world;
    memset(&near.objects, 0, sizeof near.objects);
    for (size_t i = 0; i < wood->world->objects.count; i++) {
        const struct world_object *object = &wood->world->objects.items[i];
        struct point3 size = near.models.items[object->model].shape->size_mm;
        double reach_mm = hypot(size.x, size.z) / 2 + 2 * wood->radius_mm + 2 * TOLERANCE_MM;
        struct vec at = vec_of(object->at);
        if (vec_distance(trip.from, at) + vec_distance(at, trip.to) <= length_mm + 2 * reach_mm) {
            ARRAY_PUSH(near.objects, *object);
        }
    }
    return near;
}

static void expect_way(const struct nav_path *path, const struct storey *storey, double most_mm)
{
    assert_int_equal(path->status, NAV_REACHED);
    if (path_plan_length(path) > most_mm + TOLERANCE_MM) {
        fail_msg("a path is %.0f mm long, and the most is %.0f", path_plan_length(path), most_mm);
    }
    for (size_t i = 1; i < path->points.count; i++) {
        struct line leg = {vec_of(path->points.items[i - 1]), vec_of(path->points.items[i])};
        assert_true(storey_is_legal(storey, leg));
    }
}

// Plans a trip by default and exactly. Returns true if it bends and the oracle could judge it.
static bool check_trip(struct wood *wood, struct point3 from, struct point3 to, double most_excess)
{
    struct nav_request request = {.agent.radius_mm = wood->radius_mm, .from = from, .to = to};
    assert_true(nav_plan(wood->nav, &request, NAV_UNLIMITED, &wood->path));
    struct world near =
        world_near(wood, (struct line){vec_of(from), vec_of(to)}, path_plan_length(&wood->path));
    bool is_judged = near.objects.count <= ORACLE_OBJECT_LIMIT;
    if (is_judged) {
        struct oracle oracle = oracle_create(&near, &wood->crates, wood->radius_mm);
        const struct storey *storey = oracle.storeys.items;
        is_judged = storey_is_open(storey, spot(vec_of(from))) &&
                    storey_is_open(storey, spot(vec_of(to))) && wood->path.points.count > 2;
        if (is_judged) {
            oracle_start(&oracle, (struct place){from, storey, NULL});
            double best_mm = oracle_distance(&oracle, (struct place){to, storey, NULL});
            request.exact = true;
            assert_true(nav_plan(wood->nav, &request, NAV_UNLIMITED, &wood->exact_path));
            expect_way(&wood->path, storey, best_mm * (1 + most_excess));
            expect_way(&wood->exact_path, storey, best_mm);
        }
        oracle_finish(&oracle);
    }
    ARRAY_FREE(near.objects);
    return is_judged;
}

// A trip of 16 m through the middle of a fence has to go far round.
static bool check_trip_across(struct wood *wood, const struct world_object *fence,
                              double most_excess)
{
    int32_t aside_mm = (int32_t)random_between(&wood->random, -3000, 3000);
    struct point2 half = point2_rotate((struct point2){aside_mm, 8000}, fence->yaw_mdeg);
    return check_trip(wood, at_height(point2_sub(xz_of(fence->at), half), 0),
                      at_height(point2_add(xz_of(fence->at), half), 0), most_excess);
}

// Puts the crate on the first leg of the last path, and plans that trip again.
static bool check_again_with_crate(struct wood *wood)
{
    struct error error;
    const struct point3 *points = wood->path.points.items;
    struct obstacle crate = {
        .shape = shape_create_box((struct point3){CRATE_MM, CRATE_MM, CRATE_MM}, &error),
        .at = at_height(point2_between(xz_of(points[0]), xz_of(points[1]), 2, 3), 0),
    };
    ARRAY_PUSH(wood->crates, crate);
    nav_put(wood->nav, 0, &crate);
    bool is_judged = check_trip(wood, points[0], ARRAY_LAST(wood->path.points), 0.05);
    nav_remove(wood->nav, 0);
    wood->crates.count = 0;
    shape_release(crate.shape);
    return is_judged;
}

static void check_wood(struct wood *wood, int long_trips)
{
    const double route_excess = 2e-4;
    int judged = 0;
    for (int i = 0; i < long_trips; i++) {
        struct point3 from = draw_point(wood);
        judged += check_trip(wood, from, draw_point(wood), route_excess);
    }
    assert_true(judged >= long_trips / 8);
    judged = 0;
    for (size_t i = 0; i < FENCE_COUNT; i++) {
        judged += check_trip_across(wood, &wood->world->objects.items[i], route_excess) &&
                  check_again_with_crate(wood);
    }
    assert_true(judged >= FENCE_COUNT / 2);
}

static void paths_through_a_wood_are_as_short_as_the_oracles(void **state)
{
    (void)state;
    struct wood wood = wood_create(1500, 200, 200, 1);
    check_wood(&wood, 40);
    wood_finish(&wood);
}

// These posts have over 20 million lines of sight, which would take 160 MB.
static void a_wood_with_too_many_lines_of_sight_is_baked_without_them(void **state)
{
    (void)state;
    struct wood wood = wood_create(5000, 30, 0, 2);
    assert_true(nav_report(wood.nav, 0).memory_bytes < 16 * 1000 * 1000);
    check_wood(&wood, 40);
    wood_finish(&wood);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_through_a_wood_are_as_short_as_the_oracles),
        cmocka_unit_test(a_wood_with_too_many_lines_of_sight_is_baked_without_them),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
