// What each cell sees: leaving corners out of a long trip never makes its route longer.
//
// The oracle's worlds are too small for much to be left out, so these are caves with ragged walls,
// and routes are held against those of a router that sweeps for its corners.
#include "nav/corners/router.h"
#include "scene.h"
#include "shared/base/random.h"
#include "tests/support/test.h"

enum {
    SIDE = 96,
    CAVES = 4,
    TRIPS = 3000,
    SCENES = 12,
    // Two ways of one length may be rounded apart, a unit on each leg.
    ROUNDING_COST = 2 * COST_PER_MM,
};

static struct world *dig_cave(uint64_t *random)
{
    struct world_grid grid = {.columns = SIDE, .rows = SIDE, .cell_mm = 1000};
    grid.cells = memory_alloc(SIDE, SIDE);
    int64_t x = SIDE / 2;
    int64_t z = SIDE / 2;
    for (int step = 0; step < 250; step++) {
        int64_t radius = random_between(random, 2, 5);
        x = max_i64(0, min_i64(SIDE - 1, x + random_between(random, -5, 5)));
        z = max_i64(0, min_i64(SIDE - 1, z + random_between(random, -5, 5)));
        for (int64_t i = 0; i < (int64_t)SIDE * SIDE; i++) {
            int64_t across = i % SIDE - x;
            int64_t down = i / SIDE - z;
            grid.cells[i] |= across * across + down * down < radius * radius;
        }
    }
    struct world *world = world_create();
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_GRID, .grid = grid});
    return world;
}

// On a lattice of half cells, so that ends often lie on walls and in line with corners.
static struct waypoint draw_spot(struct terrain *terrain, uint64_t *random)
{
    place_array places = {0};
    while (places.count == 0) {
        struct bounds bounds = terrain->bounds;
        struct point2 point = {
            (int32_t)random_between(random, bounds.min.x, bounds.max.x + 500) / 500 * 500,
            (int32_t)random_between(random, bounds.min.z, bounds.max.z + 500) / 500 * 500};
        terrain->locate(terrain, point, &places);
    }
    struct waypoint spot = waypoint_on_ground(places.items[random_next(random) % places.count]);
    ARRAY_FREE(places);
    return spot;
}

static int64_t route_cost(struct router *router, const struct waypoint ends[2], bool ground_only)
{
    waypoint_array route = {0};
    bool is_found = ground_only
                        ? router_find_on_ground(router, ends[0].place, ends[1].place, &route)
                        : router_find(router, ends, ends + 1, &route);
    int64_t cost = is_found ? waypoints_cost(&route) : -1;
    ARRAY_FREE(route);
    return cost;
}

// Returns how many of the trips started in a cell with a table.
static int compare_with_sweeps(struct corner_bake *bake, uint64_t seed)
{
    struct corner_bake bare = *bake;
    bare.wedges = (struct wedges){0};
    struct router router;
    struct router sweeper;
    struct budget budget = BUDGET_UNLIMITED;
    struct navmesh_terrain mesh = navmesh_terrain_of(&bake->navmesh);
    router_init(&router, bake, &mesh.terrain, &budget);
    router_init(&sweeper, &bare, &mesh.terrain, &budget);
    uint64_t random = seed;
    int served = 0;
    for (int trip = 0; trip < TRIPS; trip++) {
        struct waypoint ends[2] = {draw_spot(&mesh.terrain, &random)};
        ends[1] = draw_spot(&mesh.terrain, &random);
        bool ground_only = trip % 4 == 0;
        if (llabs(route_cost(&router, ends, ground_only) -
                  route_cost(&sweeper, ends, ground_only)) > ROUNDING_COST) {
            fail_msg("seed %d, radius %d mm, trip %d", (int)seed, bake->radius_mm, trip);
        }
        served +=
            bake->wedges.first.count > 0 && wedges_have_table(&bake->wedges, ends->place.cell);
    }
    router_finish(&router);
    router_finish(&sweeper);
    navmesh_terrain_finish(&mesh);
    return served;
}

static void for_each_cave(void (*check)(struct corner_bake *bake, uint64_t seed))
{
    for (uint64_t seed = 0; seed < CAVES; seed++) {
        uint64_t random = seed;
        struct world *world = dig_cave(&random);
        struct error error;
        struct corner_bake *bake =
            corner_bake_create(world, seed % 2 ? 300 : 0, &(struct nav_options){0}, &error);
        assert_non_null(bake);
        check(bake, seed);
        corner_bake_destroy(bake);
        world_destroy(world);
    }
}

// Counts the wedges that a trip to a district may read.
static size_t count_towards(const struct wedges *wedges, uint32_t district)
{
    size_t count = 0;
    for (size_t i = 0; i < wedges->items.count; i += WEDGES_PER_WORD) {
        count += (size_t)__builtin_popcountll(wedges_row(wedges, district)[i / WEDGES_PER_WORD]);
    }
    return count;
}

static size_t count_nooks(const struct wedges *wedges)
{
    size_t count = 0;
    for (size_t i = 0; i < wedges->items.count; i++) {
        count += wedges->items.items[i].is_in_nook;
    }
    return count;
}

static void check_all_wedges(struct corner_bake *bake, uint64_t seed)
{
    assert_int_equal(count_towards(&bake->wedges, ANY_DISTRICT), bake->wedges.items.count);
    assert_in_range(count_towards(&bake->wedges, 0), 1, bake->wedges.items.count * 3 / 4);
    assert_true(count_nooks(&bake->wedges) > 0);
    assert_int_equal(compare_with_sweeps(bake, seed), TRIPS);
}

static size_t wedges_bytes(const struct wedges *wedges)
{
    return BYTES_OF(wedges->first) + BYTES_OF(wedges->items) + BYTES_OF(wedges->points) +
           BYTES_OF(wedges->districts) + BYTES_OF(wedges->horizons);
}

static void rebuild_wedges(struct corner_bake *bake, size_t byte_limit)
{
    struct graph_source source = {&bake->navmesh, &bake->portals, &bake->links, &bake->entrances};
    struct baking_options options = {0};
    struct workers workers = workers_for(&options);
    wedges_finish(&bake->wedges);
    wedges_build(&bake->wedges, &source, &bake->graph, &bake->labels, byte_limit, &workers);
    assert_true(wedges_bytes(&bake->wedges) <= byte_limit);
}

static void halve_wedges(struct corner_bake *bake)
{
    rebuild_wedges(bake, wedges_bytes(&bake->wedges) - BYTES_OF(bake->wedges.items) / 2);
}

static void check_fewer_wedges(struct corner_bake *bake, uint64_t seed)
{
    halve_wedges(bake);
    assert_in_range(compare_with_sweeps(bake, seed), TRIPS / 4, TRIPS - 1);
    rebuild_wedges(bake, 0);
    assert_int_equal(compare_with_sweeps(bake, seed), 0);
}

static void routes_are_as_short_as_with_every_corner(void **state)
{
    (void)state;
    for_each_cave(check_all_wedges);
}

static void a_level_with_too_many_wedges_keeps_those_of_the_largest_cells(void **state)
{
    (void)state;
    for_each_cave(check_fewer_wedges);
}

static void tables_serve_oblique_walls_pinches_storeys_and_entrances(void **state)
{
    (void)state;
    const enum scene_kind kinds[] = {SCENE_OBLIQUE, SCENE_GRID, SCENE_STACKED, SCENE_BRIDGES};
    int without_table = 0;
    for (uint64_t seed = 0; seed < SCENES; seed++) {
        struct scene scene = scene_create(kinds[seed % COUNT_OF(kinds)], seed);
        struct error error;
        struct corner_bake *bake =
            corner_bake_create(scene.world, seed % 3 ? 0 : 200, &(struct nav_options){0}, &error);
        assert_non_null(bake);
        compare_with_sweeps(bake, seed);
        halve_wedges(bake);
        without_table += TRIPS - compare_with_sweeps(bake, seed);
        corner_bake_destroy(bake);
        scene_finish(&scene);
    }
    assert_in_range(without_table, SCENES * TRIPS / 20, SCENES * TRIPS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_are_as_short_as_with_every_corner),
        cmocka_unit_test(a_level_with_too_many_wedges_keeps_those_of_the_largest_cells),
        cmocka_unit_test(tables_serve_oblique_walls_pinches_storeys_and_entrances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
