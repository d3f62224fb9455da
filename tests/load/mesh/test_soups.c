// Random triangles on a coarse lattice coincide, touch and degenerate in every way. Whatever they
// are, the ground must be found and baked, and lie on them.
#include "ground/import.h"
#include "nav/nav.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

enum {
    LATTICE = 7,
    ROUNDING_MM = 6,
};

static int32_t pick(uint64_t *state, const int32_t *values, size_t count)
{
    return values[random_between(state, 0, (int64_t)count - 1)];
}

static struct world *draw_world(uint64_t seed)
{
    static const int32_t spacings_mm[] = {3, 70, 500, 1000, 2500, 4000 * 1000};
    static const int32_t rises_mm[] = {0, 1, 135, 405, 900};
    static const int32_t origins_mm[] = {0, -400 * 1000 * 1000};
    int32_t spacing_mm = pick(&seed, spacings_mm, COUNT_OF(spacings_mm));
    int32_t rise_mm = pick(&seed, rises_mm, COUNT_OF(rises_mm));
    int32_t origin_mm = pick(&seed, origins_mm, COUNT_OF(origins_mm));
    int64_t jitter_mm = random_between(&seed, 0, 1);
    // A navmesh that passes through itself for kilometres is rightly refused.
    bool is_navmesh = random_between(&seed, 0, 4) == 0 && spacing_mm < 10 * 1000;
    struct world_mesh *mesh = memory_alloc(1, sizeof *mesh);
    *mesh = (struct world_mesh){.slope_mdeg = MESH_DEFAULT_SLOPE_MDEG,
                                .climb_mm = MESH_DEFAULT_CLIMB_MM,
                                .is_navmesh = is_navmesh};
    for (int64_t left = random_between(&seed, 1, 40); left > 0; left--) {
        bool is_level = random_between(&seed, 0, 1);
        int32_t level = (int32_t)random_between(&seed, 0, LATTICE);
        for (int i = 0; i < 3; i++) {
            int64_t x = random_between(&seed, 0, LATTICE) * spacing_mm;
            int64_t z = random_between(&seed, 0, LATTICE) * spacing_mm;
            x += random_between(&seed, -jitter_mm, jitter_mm);
            level = is_level ? level : (int32_t)random_between(&seed, 0, LATTICE);
            ARRAY_PUSH(mesh->corners, (struct point3){origin_mm + (int32_t)x, level * rise_mm,
                                                      origin_mm + (int32_t)z});
        }
        ARRAY_PUSH(mesh->double_sided, false);
    }
    mesh_measure(mesh);
    struct world *world = world_create();
    ARRAY_PUSH(world->ground, (struct world_ground){GROUND_MESH, mesh->min.y, .mesh = mesh});
    return world;
}

static bool is_over_triangle(const struct world_mesh *mesh, struct point2 point, int64_t reach_mm)
{
    for (size_t i = 0; i < mesh->corners.count; i += 3) {
        int sides = 0;
        for (size_t j = 0; j < 3; j++) {
            struct point2 from = xz_of(mesh->corners.items[i + j]);
            struct point2 to = xz_of(mesh->corners.items[i + (j + 1) % 3]);
            if (distance_squared(segment_nearest(from, to, point), point) <= reach_mm * reach_mm) {
                return true;
            }
            sides += sign_of(turn(from, to, point));
        }
        if (abs(sides) == 3) {
            return true;
        }
    }
    return false;
}

// Returns how many cells it checked. A cell may lie over a crack, or where two cracks cross.
static size_t check_bake(const struct world *world, struct nav *nav, int32_t radius_mm,
                         uint64_t seed)
{
    struct error error;
    if (!nav_prepare(nav, radius_mm, &error)) {
        fail_msg("seed %llu: %s", (unsigned long long)seed, error.text);
    }
    const struct world_mesh *mesh = world->ground.items[0].mesh;
    size_t count = nav_report(nav, radius_mm).cells;
    for (size_t i = 0; i < count; i++) {
        struct nav_cell cell = nav_cell(nav, radius_mm, i);
        const struct point3 *corners = cell.corners;
        struct point2 middle = point2_between(
            point2_between(xz_of(corners[0]), xz_of(corners[1]), 1, 2), xz_of(corners[2]), 1, 3);
        if (!is_over_triangle(mesh, middle, mesh->is_navmesh ? ROUNDING_MM : 120)) {
            fail_msg("seed %llu: ground over nothing at %d, %d", (unsigned long long)seed, middle.x,
                     middle.z);
        }
    }
    return count;
}

static void any_soup_has_its_ground_on_its_triangles(void **state)
{
    (void)state;
    const struct nav_options options = {.baking.threads = 1};
    size_t checked = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(30); seed++) {
        struct error error;
        struct world *world = draw_world(seed);
        if (!ground_import(world, &options.baking, &error)) {
            fail_msg("seed %llu: %s", (unsigned long long)seed, error.text);
        }
        struct nav *nav = nav_create(world, &options);
        checked += check_bake(world, nav, 0, seed) + check_bake(world, nav, 400, seed);
        nav_destroy(nav);
        world_destroy(world);
    }
    assert_true(checked > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_soup_has_its_ground_on_its_triangles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
