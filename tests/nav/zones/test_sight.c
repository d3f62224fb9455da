// Clearance, sight and the cost of a line on a grid, against brute force.
#include "cases.h"
#include "nav/zones/grid_terrain.h"
#include "nav/zones/line_cost.h"
#include "nav/zones/sight.h"
#include "nav/zones/zone_grid.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"
#include "zones/maps.h"

enum {
    SIDE = 50,
    LINES = 400,
    COST_SAMPLES = 4000,
};

// Within this of a margin, in millimetres, brute force cannot tell touching from entering.
static const double DOUBT_MM = 0.001;

struct field {
    uint64_t seed;
    uint64_t random;
    struct world *world;
    struct zone_grid *grid;
    struct lattice lattice;
    int32_t radius_mm;
};

static void prepare(struct field *field)
{
    field->grid = zone_grid_create(map_of(field->world), true);
    zone_grid_prepare(field->grid, field->radius_mm, (struct bake_progress){0});
    field->lattice = zone_grid_lattice(field->grid, field->radius_mm);
}

static struct field field_create(uint64_t seed)
{
    static const int32_t cells_mm[] = {1000, 50, 7, 200000};
    struct field field = {seed, seed, map_world(MAP_PATCHES, SIDE, SIDE, seed), NULL, {0}, 0};
    struct world_grid *map = map_of(field.world);
    map->cell_mm = cells_mm[seed % COUNT_OF(cells_mm)];
    map->origin = (struct point2){-490000123, 777};
    map_paint(map, 14, 14, 20, 20, COST_PLAIN);
    for (int i = 0; i < 30; i++) {
        int32_t column = (int32_t)random_between(&field.random, 0, SIDE);
        map_paint(map, column, (int32_t)random_between(&field.random, 0, 12), 1, 1, 0);
    }
    field.radius_mm = (int32_t)(map->cell_mm * (seed / COUNT_OF(cells_mm) % 7) / 4);
    prepare(&field);
    return field;
}

static void field_finish(struct field *field)
{
    zone_grid_destroy(field->grid);
    world_destroy(field->world);
}

// Often on a quarter of a cell, where lines touch margins exactly.
static int32_t draw_offset(struct field *field, int32_t cell_mm)
{
    if (random_next(&field->random) % 3 == 0) {
        return (int32_t)random_between(&field->random, -cell_mm, (int64_t)(SIDE + 1) * cell_mm);
    }
    return (int32_t)(random_between(&field->random, 0, 4 * SIDE) * cell_mm / 4);
}

static void draw_line(struct field *field, struct point2 *from, struct point2 *to)
{
    const struct world_grid *map = map_of(field->world);
    from->x = map->origin.x + draw_offset(field, map->cell_mm);
    from->z = map->origin.z + draw_offset(field, map->cell_mm);
    uint64_t form = random_next(&field->random) % 6;
    to->x = form == 0 ? from->x : map->origin.x + draw_offset(field, map->cell_mm);
    to->z = form == 1 ? from->z : map->origin.z + draw_offset(field, map->cell_mm);
}

// Narrows the share of a line that lies between two values of one coordinate.
static void clip(double from, double to, double low, double high, double share[2])
{
    if (from == to) {
        share[1] = from > low && from < high ? share[1] : -1;
        return;
    }
    share[0] = fmax(share[0], fmin((low - from) / (to - from), (high - from) / (to - from)));
    share[1] = fmin(share[1], fmax((low - from) / (to - from), (high - from) / (to - from)));
}

static bool meets_wall(const struct world_grid *map, struct point2 from, struct point2 to,
                       double margin_mm)
{
    from = point2_sub(from, map->origin);
    to = point2_sub(to, map->origin);
    double cell = map->cell_mm;
    for (int32_t row = -2; row < SIDE + 2; row++) {
        for (int32_t column = -2; column < SIDE + 2; column++) {
            double share[2] = {0, map_cost(map, column, row) == 0 ? 1 : -1};
            clip(from.x, to.x, column * cell - margin_mm, (column + 1) * cell + margin_mm, share);
            clip(from.z, to.z, row * cell - margin_mm, (row + 1) * cell + margin_mm, share);
            if (share[0] < share[1]) {
                return true;
            }
        }
    }
    return false;
}

static void check_walk(struct field *field, struct point2 from, struct point2 to, bool sees)
{
    struct budget budget = BUDGET_UNLIMITED;
    struct grid_terrain ground = grid_terrain_of(&field->lattice, 0, &budget);
    place_array places = {0};
    ground.terrain.locate(&ground.terrain, to, &places);
    ground.terrain.locate(&ground.terrain, from, &places);
    if (places.count == 2) {
        // Just short of the end, so that the walk goes tile by tile.
        struct fraction limit = {INT32_MAX - 1, INT32_MAX};
        if (ground.terrain.walk(&ground.terrain, places.items[1].cell, from, to, limit).blocked ==
            sees) {
            fail_msg("WEND_SEED=%llu: walk and sight disagree", (unsigned long long)field->seed);
        }
    }
    ARRAY_FREE(places);
}

static void a_line_is_clear_just_when_it_keeps_the_radius_from_every_wall(void **state)
{
    (void)state;
    size_t clear_count = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(28); seed++) {
        struct field field = field_create(seed);
        for (int i = 0; i < LINES; i++) {
            struct point2 from;
            struct point2 to;
            draw_line(&field, &from, &to);
            bool sees = lattice_sees(&field.lattice, from, to);
            double margin_mm = field.radius_mm + (sees ? -DOUBT_MM : DOUBT_MM);
            if (meets_wall(map_of(field.world), from, to, margin_mm) == sees) {
                fail_msg("WEND_SEED=%llu: line %d is called %s", (unsigned long long)seed, i,
                         sees ? "clear" : "blocked");
            }
            check_walk(&field, from, to, sees);
            clear_count += sees;
        }
        field_finish(&field);
    }
    expect_case_count(clear_count, 4372);
}

static void a_line_may_touch_a_wall_but_not_use_a_gap_of_zero_width(void **state)
{
    (void)state;
    static const char *const rows[] = {"....", ".#..", "..##", "..##", NULL};
    struct field field = {.world = map_world_drawn(rows)};
    prepare(&field);
    const struct lattice *lattice = &field.lattice;
    assert_true(lattice_sees(lattice, (struct point2){0, 1000}, (struct point2){4000, 1000}));
    assert_true(lattice_sees(lattice, (struct point2){0, 2000}, (struct point2){2000, 0}));
    assert_false(lattice_sees(lattice, (struct point2){1500, 2500}, (struct point2){2500, 1500}));
    assert_false(lattice_sees(lattice, (struct point2){0, 2000}, (struct point2){4000, 2000}));
    assert_false(lattice_sees(lattice, (struct point2){1000, 3000}, (struct point2){3000, 3000}));
    field_finish(&field);
}

static double sampled_cost_mm(const struct world_grid *map, struct point2 from, struct point2 to)
{
    double sum = 0;
    for (int i = 0; i < COST_SAMPLES; i++) {
        double share = (i + 0.5) / COST_SAMPLES;
        double x = from.x - map->origin.x + share * (to.x - from.x);
        double z = from.z - map->origin.z + share * (to.z - from.z);
        sum += map_cost(map, (int64_t)floor(x / map->cell_mm), (int64_t)floor(z / map->cell_mm));
    }
    return sum / COST_SAMPLES / COST_PLAIN * hypot(to.x - from.x, to.z - from.z);
}

static void a_line_costs_its_length_in_each_cell_times_that_cells_cost(void **state)
{
    (void)state;
    size_t checked = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(12); seed++) {
        struct field field = field_create(seed);
        for (int i = 0; i < LINES; i++) {
            struct point2 from;
            struct point2 to;
            draw_line(&field, &from, &to);
            if (meets_wall(map_of(field.world), from, to, DOUBT_MM)) {
                continue;
            }
            double expected = sampled_cost_mm(map_of(field.world), from, to);
            double cost = (double)line_cost(&field.lattice, from, to) / (1 << LINE_COST_BITS);
            if (fabs(cost - expected) > 0.02 * expected) {
                fail_msg("WEND_SEED=%llu: %f, not %f", (unsigned long long)seed, cost, expected);
            }
            checked++;
        }
        field_finish(&field);
    }
    expect_case_count(checked, 2214);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_clear_just_when_it_keeps_the_radius_from_every_wall),
        cmocka_unit_test(a_line_may_touch_a_wall_but_not_use_a_gap_of_zero_width),
        cmocka_unit_test(a_line_costs_its_length_in_each_cell_times_that_cells_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
