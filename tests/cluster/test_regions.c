// Tests of the grid of regions, and of their distribution among nodes.
#include "cluster/core/regions.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <string.h>

static struct regions random_regions(uint64_t *random)
{
    struct point2 corner = {(int32_t)random_between(random, -90000, 90000),
                            (int32_t)random_between(random, -90000, 90000)};
    struct point2 size = {(int32_t)random_between(random, 0, 300000),
                          (int32_t)random_between(random, 0, 300)};
    return (struct regions){{corner, point2_add(corner, size)},
                            (int32_t)random_between(random, 1, 16),
                            (int32_t)random_between(random, 1, 16)};
}

static void every_point_lies_within_the_bounds_of_its_region(void **state)
{
    (void)state;
    uint64_t inside = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(50); seed++) {
        uint64_t random = seed;
        struct regions regions = random_regions(&random);
        for (int i = 0; i < 500; i++) {
            struct point2 point = {(int32_t)random_between(&random, -100000, 400000),
                                   regions.bounds.min.z +
                                       (int32_t)random_between(&random, -9, 309)};
            size_t region = regions_find(&regions, point);
            if (region >= regions_count(&regions) ||
                !bounds_cover(regions_bounds(&regions, region), bounds_of(point, point))) {
                fail_msg("seed %" PRIu64, seed);
            }
            inside += bounds_hold(regions.bounds, point);
        }
    }
    // Points outside the grid pass easily. Over the usual 50 seeds, 74 a seed lie inside it.
    uint64_t seed_count = seeds_end(50) - seeds_first();
    assert_true(seed_count < 50 || inside >= 45 * seed_count);
}

static void columns_run_along_x_and_rows_along_z(void **state)
{
    (void)state;
    struct regions regions = {{{0, 0}, {90, 20}}, 3, 2};
    assert_int_equal(regions_find(&regions, (struct point2){29, 9}), 0);
    assert_int_equal(regions_find(&regions, (struct point2){30, 9}), 1);
    assert_int_equal(regions_find(&regions, (struct point2){29, 10}), 3);
    assert_int_equal(regions_find(&regions, (struct point2){500, 500}), 5);
}

// Distributes the regions and checks that the shares are even. Returns how many changed their
// holder.
static size_t share_evenly(const struct regions *regions, const uint64_t *nodes, size_t count,
                           uint64_t *holders)
{
    uint64_t before[REGION_LIMIT];
    memcpy(before, holders, sizeof before);
    regions_share(regions, nodes, count, holders);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t held = 0;
        for (size_t j = 0; j < regions_count(regions); j++) {
            held += holders[j] == nodes[i];
        }
        assert_in_range(held, regions_count(regions) / count,
                        (regions_count(regions) + count - 1) / count);
        total += held;
    }
    assert_int_equal(total, regions_count(regions));
    size_t moved = 0;
    for (size_t j = 0; j < regions_count(regions); j++) {
        moved += holders[j] != before[j];
    }
    return moved;
}

static void only_the_share_of_a_node_that_comes_or_goes_changes_hands(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(8); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        uint64_t random = seed;
        struct regions regions = random_regions(&random);
        uint64_t nodes[NODE_LIMIT];
        uint64_t holders[REGION_LIMIT] = {0};
        size_t all = regions_count(&regions);
        for (size_t count = 1; count <= NODE_LIMIT; count++) {
            nodes[count - 1] = count;
            assert_int_equal(share_evenly(&regions, nodes, count, holders), all / count);
            assert_int_equal(share_evenly(&regions, nodes, count, holders), 0);
        }
        for (size_t gone = 1; gone < NODE_LIMIT; gone++) {
            size_t left = NODE_LIMIT - gone;
            assert_in_range(share_evenly(&regions, nodes + gone, left, holders), 0,
                            (all + left) / (left + 1));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_point_lies_within_the_bounds_of_its_region),
        cmocka_unit_test(columns_run_along_x_and_rows_along_z),
        cmocka_unit_test(only_the_share_of_a_node_that_comes_or_goes_changes_hands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
