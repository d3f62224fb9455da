// A cluster's nodes must find the very same ground, whatever their threads, compiler or processor.
#include "ground/stages.h"
#include "load/load.h"
#include "nav/nav.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <xxhash.h>

struct progress_log {
    size_t cutting_count;
};

static void note_progress(void *context, const char *stage, int percent)
{
    assert_in_range(percent, 0, 100);
    ((struct progress_log *)context)->cutting_count += strcmp(stage, "cutting floors") == 0;
}

static uint64_t hash_cells(const char *path, int threads)
{
    struct error error;
    struct progress_log log = {0};
    const struct nav_options options = {
        .baking = {.threads = threads, .progress = note_progress, .context = &log}};
    struct world *world =
        load_world_with(&(struct load_request){path, .baking = &options.baking}, &error);
    assert_non_null(world);
    assert_true(log.cutting_count > 0);
    struct nav *nav = nav_create(world, &options);
    uint64_t hash = 0;
    for (int32_t radius_mm = 0; radius_mm < 1000; radius_mm += 330) {
        assert_true(nav_prepare(nav, radius_mm, &error));
        for (size_t i = 0; i < nav_report(nav, radius_mm).cells; i++) {
            struct nav_cell cell = nav_cell(nav, radius_mm, i);
            hash = XXH3_64bits_withSeed(cell.corners, sizeof cell.corners, hash);
        }
    }
    nav_destroy(nav);
    world_destroy(world);
    return hash;
}

// A change to the method changes these hashes. Raise the cache formats' numbers with them.
static void ground_is_the_same_with_any_threads_on_any_machine(void **state)
{
    (void)state;
    const struct {
        const char *path;
        uint64_t hash;
    } levels[] = {
        {LEVELS_FOLDER "/blender-house.glb", 0xDD4D5EA89E617856U},
        {LEVELS_FOLDER "/spiral-stairs.obj", 0x5D6EBD87513EA619U},
        {LEVELS_FOLDER "/tile-seams-one-file.obj", 0x9DAD25B4E8701915U},
    };
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        uint64_t hash = hash_cells(levels[i].path, 1);
        assert_int_equal(hash_cells(levels[i].path, 3), hash);
        if (hash != levels[i].hash) {
            print_message("level %zu now has the hash 0x%016" PRIX64 "U\n", i, hash);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static bool spend_at_7000(const void *context, uint32_t index, struct point3 *place, int64_t *work)
{
    (void)context;
    *place = (struct point3){.x = (int32_t)index};
    *work += index == 7000 ? 1000 * 1000 : 1;
    return index % 1000 == 0;
}

static void stage_keeps_its_order_and_stops_where_the_work_runs_out(void **state)
{
    (void)state;
    const struct baking_options options = {.threads = 3};
    const struct workers workers = workers_for(&options);
    struct effort effort = {&workers, .limit = 1000 * 1000 + 99999};
    index_array passed = stage_select("testing", 100000, NULL, spend_at_7000, &effort);
    assert_false(effort_is_exhausted(&effort));
    assert_int_equal(passed.count, 100);
    for (size_t i = 0; i < passed.count; i++) {
        assert_int_equal(passed.items[i], 1000 * i);
    }
    ARRAY_FREE(passed);
    struct effort less = {&workers, .limit = 500000};
    passed = stage_select("testing", 100000, NULL, spend_at_7000, &less);
    assert_true(effort_is_exhausted(&less));
    assert_int_equal(less.place.x, 7000);
    assert_true(passed.count < 100);
    ARRAY_FREE(passed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ground_is_the_same_with_any_threads_on_any_machine),
        cmocka_unit_test(stage_keeps_its_order_and_stops_where_the_work_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
