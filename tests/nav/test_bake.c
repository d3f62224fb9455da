// Bakes: the cache on disk, threads, and worlds too cluttered for hub labels.
#include "baking/cache.h"
#include "judge.h"
#include "shared/base/random.h"
#include "tests/support/test.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RADIUS_MM = 250,
    PATH_SIZE = 256,
    // A field of pillars this large has too many ways through it for labels.
    CLUTTER_SIDE = 400,
    WINDOW_SIDE = 24,
};

struct fixture {
    char folder[PATH_SIZE];
    struct nav_options options;
    struct scene scene;
};

static glob_t list_files(const struct fixture *fixture)
{
    char pattern[2 * PATH_SIZE];
    snprintf(pattern, sizeof pattern, "%s/*", fixture->folder);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    return files;
}

static int set_up(void **state)
{
    struct fixture *fixture = memory_alloc(1, sizeof *fixture);
    snprintf(fixture->folder, sizeof fixture->folder, "/tmp/wend-bake-XXXXXX");
    fixture->options.baking.cache_directory = mkdtemp(fixture->folder);
    fixture->scene = scene_create(SCENE_STACKED, 2);
    *state = fixture;
    return fixture->options.baking.cache_directory ? 0 : -1;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    glob_t files = list_files(fixture);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        remove(files.gl_pathv[i]);
    }
    globfree(&files);
    int status = rmdir(fixture->folder);
    scene_finish(&fixture->scene);
    free(fixture);
    return status;
}

static struct nav *bake(const struct world *world, const struct nav_options *options,
                        int32_t radius_mm)
{
    struct nav *nav = nav_create(world, options);
    struct error error;
    if (!nav_prepare(nav, radius_mm, &error)) {
        fail_msg("%s", error.text);
    }
    return nav;
}

static void expect_plain_answers(struct fixture *fixture, struct nav *nav, int32_t radius_mm)
{
    struct nav *plain =
        bake(fixture->scene.world, &(struct nav_options){.baking.threads = 1}, radius_mm);
    struct nav_report report = nav_report(nav, radius_mm);
    assert_int_equal(report.area_mm2, nav_report(plain, radius_mm).area_mm2);
    assert_int_equal(report.corners, nav_report(plain, radius_mm).corners);
    assert_int_equal(report.islands, nav_report(plain, radius_mm).islands);
    struct nav_path path = {0};
    struct nav_path expected = {0};
    for (int i = 0; i < 50; i++) {
        struct nav_request request = {.agent.radius_mm = radius_mm};
        request.from = scene_draw_point(&fixture->scene);
        request.to = scene_draw_point(&fixture->scene);
        assert_true(nav_plan(nav, &request, NAV_UNLIMITED, &path));
        assert_true(nav_plan(plain, &request, NAV_UNLIMITED, &expected));
        assert_true(paths_equal(&path, &expected));
    }
    nav_path_finish(&path);
    nav_path_finish(&expected);
    nav_destroy(plain);
}

// Bakes with the fixture's options, checks the answers against a plain bake's, and says whether
// the cache was used.
static bool bake_and_compare(struct fixture *fixture, int32_t radius_mm)
{
    struct nav *nav = bake(fixture->scene.world, &fixture->options, radius_mm);
    expect_plain_answers(fixture, nav, radius_mm);
    bool from_cache = nav_report(nav, radius_mm).from_cache;
    nav_destroy(nav);
    return from_cache;
}

static void expect_rebuilt_once(struct fixture *fixture, int32_t radius_mm)
{
    assert_false(bake_and_compare(fixture, radius_mm));
    assert_true(bake_and_compare(fixture, radius_mm));
}

static void a_changed_world_or_radius_is_baked_anew(void **state)
{
    struct fixture *fixture = *state;
    struct world *world = fixture->scene.world;
    expect_rebuilt_once(fixture, RADIUS_MM);
    expect_rebuilt_once(fixture, RADIUS_MM + 1);
    world->ground.items[0].rings.items[0].items[0].x += 100;
    expect_rebuilt_once(fixture, RADIUS_MM);

    // A beam that comes into the way when characters grow, and then moves and turns.
    struct error error;
    struct world_model beam = {.shape = shape_create_box((struct point3){9000, 300, 300}, &error)};
    struct point3 origin = fixture->scene.origin;
    struct world_object object = {.id = memory_copy_text("beam"), .model = world->models.count};
    object.at = (struct point3){origin.x + 12000, origin.y + world->height_mm, origin.z + 12000};
    ARRAY_PUSH(world->models, beam);
    ARRAY_PUSH(world->objects, object);
    bake_and_compare(fixture, RADIUS_MM);
    world->height_mm++;
    expect_rebuilt_once(fixture, RADIUS_MM);
    ARRAY_LAST(world->objects).at.z++;
    expect_rebuilt_once(fixture, RADIUS_MM);
    ARRAY_LAST(world->objects).yaw_mdeg += 1000;
    expect_rebuilt_once(fixture, RADIUS_MM);

    // Some of these need no new bake, but none may give an old answer.
    for (size_t i = 0; i < world->models.count; i++) {
        struct world_model *model = &world->models.items[i];
        for (size_t j = 0; j < model->edges.count; j++) {
            model->nodes.items[0].x += 700;
            bake_and_compare(fixture, RADIUS_MM);
            model->edges.items[j].one_way ^= true;
            bake_and_compare(fixture, RADIUS_MM);
            model->edges.items[j].max_radius_mm = RADIUS_MM - 1;
            bake_and_compare(fixture, RADIUS_MM);
        }
    }
}

static void flip_bit(const char *path, long offset)
{
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    fseek(file, offset, SEEK_SET);
    int byte = fgetc(file);
    fseek(file, offset, SEEK_SET);
    fputc(byte ^ (1 << offset % 8), file);
    assert_int_equal(fclose(file), 0);
}

static void a_damaged_or_truncated_cache_is_rebuilt(void **state)
{
    struct fixture *fixture = *state;
    expect_rebuilt_once(fixture, RADIUS_MM);
    glob_t files = list_files(fixture);
    assert_int_equal(files.gl_pathc, 1);
    const char *path = files.gl_pathv[0];
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    // Closely at the start, where the header is, and then more and more widely.
    for (long offset = 0; offset < facts.st_size; offset += 1 + offset / 4) {
        flip_bit(path, offset);
        expect_rebuilt_once(fixture, RADIUS_MM);
        assert_int_equal(truncate(path, facts.st_size - 1 - offset), 0);
        assert_false(bake_and_compare(fixture, RADIUS_MM));
    }
    flip_bit(path, facts.st_size - 1);
    expect_rebuilt_once(fixture, RADIUS_MM);
    assert_int_equal(truncate(path, 0), 0);
    expect_rebuilt_once(fixture, RADIUS_MM);
    globfree(&files);
}

static void another_bake_under_the_right_name_is_not_trusted(void **state)
{
    struct fixture *fixture = *state;
    bake_and_compare(fixture, RADIUS_MM);
    bake_and_compare(fixture, 2 * RADIUS_MM);
    glob_t files = list_files(fixture);
    assert_int_equal(files.gl_pathc, 2);
    assert_int_equal(rename(files.gl_pathv[0], files.gl_pathv[1]), 0);
    globfree(&files);
    expect_rebuilt_once(fixture, RADIUS_MM);
    expect_rebuilt_once(fixture, 2 * RADIUS_MM);
}

static void a_cache_that_cannot_be_written_is_no_error(void **state)
{
    struct fixture *fixture = *state;
    char blocked[2 * PATH_SIZE];
    snprintf(blocked, sizeof blocked, "%s/a-file", fixture->folder);
    FILE *file = fopen(blocked, "w");
    assert_non_null(file);
    fclose(file);
    fixture->options.baking.cache_directory = blocked;
    assert_false(bake_and_compare(fixture, RADIUS_MM));
    assert_false(bake_and_compare(fixture, RADIUS_MM));
}

static struct world *grid_world(struct world_grid grid)
{
    struct world *world = world_create();
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_GRID, .grid = grid});
    return world;
}

static struct world *create_pillars(int32_t side)
{
    struct world_grid grid = {.columns = side, .rows = side, .cell_mm = 1000};
    grid.cells = memory_alloc((size_t)side, (size_t)side);
    uint64_t random = 1;
    for (int32_t i = 0; i < side * side; i++) {
        grid.cells[i] = random_next(&random) % 10 != 0;
    }
    return grid_world(grid);
}

// The bake's name comes from the world itself, so each thing that shapes the ground must be in it.
static void changed_cells_shapes_and_costs_are_baked_anew(void **state)
{
    struct fixture *fixture = *state;
    world_destroy(fixture->scene.world);
    struct world *world = fixture->scene.world = create_pillars(20);
    fixture->scene.origin = (struct point3){0, 0, 0};
    expect_rebuilt_once(fixture, RADIUS_MM);
    world->ground.items->grid.cells[210] ^= 1;
    expect_rebuilt_once(fixture, RADIUS_MM);

    struct error error;
    ARRAY_PUSH(world->models, (struct world_model){0});
    ARRAY_PUSH(world->objects,
               (struct world_object){.id = memory_copy_text("post"), .at = {9000, 0, 9000}});
    for (int32_t width_mm = 900; width_mm < 902; width_mm++) {
        shape_release(world->models.items->shape);
        world->models.items->shape = shape_create_cylinder(width_mm, 2000, &error);
        expect_rebuilt_once(fixture, RADIUS_MM);
    }
    world->objects.items->dynamic = true;
    assert_true(bake_and_compare(fixture, RADIUS_MM));

    const struct point2 ring[] = {{2000, 2000}, {2000, 9000}, {9000, 2000}};
    struct world_area area = {.low_y = -1000, .high_y = 1000, .cost = 3000};
    ARRAY_APPEND(area.ring, ring, COUNT_OF(ring));
    ARRAY_PUSH(world->areas, area);
    expect_rebuilt_once(fixture, RADIUS_MM);
    world->areas.items->cost++;
    expect_rebuilt_once(fixture, RADIUS_MM);
    world->areas.items->ring.items[2].x++;
    expect_rebuilt_once(fixture, RADIUS_MM);
    world->areas.items->low_y = 900;
    expect_rebuilt_once(fixture, RADIUS_MM);
}

static size_t count_mappings(const char *folder)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) {
        skip();
    }
    size_t count = 0;
    char line[4 * PATH_SIZE];
    while (fgets(line, sizeof line, maps)) {
        count += strstr(line, folder) && strstr(line, " r--s ");
    }
    fclose(maps);
    return count;
}

static void a_bake_is_used_in_place_and_outlasts_its_file(void **state)
{
    struct fixture *fixture = *state;
    struct nav *maker = bake(fixture->scene.world, &fixture->options, RADIUS_MM);
    struct nav *second = bake(fixture->scene.world, &fixture->options, RADIUS_MM);
    assert_int_equal(count_mappings(fixture->folder), 2);
    glob_t files = list_files(fixture);
    assert_int_equal(remove(files.gl_pathv[0]), 0);
    globfree(&files);
    expect_plain_answers(fixture, second, RADIUS_MM);
    nav_destroy(maker);
    nav_destroy(second);
    assert_int_equal(count_mappings(fixture->folder), 0);
}

static void code_number(struct cache_stream *stream, void *subject)
{
    CACHE_VALUE(stream, *(int64_t *)subject);
}

// Saves a number, and returns the inode of the cache's only file.
static ino_t save_number(const struct fixture *fixture, int64_t number)
{
    assert_true(cache_save(fixture->folder, cache_key_for("number"), code_number, &number));
    glob_t files = list_files(fixture);
    assert_int_equal(files.gl_pathc, 1);
    struct stat facts;
    assert_int_equal(stat(files.gl_pathv[0], &facts), 0);
    globfree(&files);
    return facts.st_ino;
}

// Servers that start together each save the bake, and share its pages only if they map one file.
static void saving_an_equal_file_keeps_the_first(void **state)
{
    ino_t first = save_number(*state, 1);
    assert_int_equal(save_number(*state, 1), first);
    assert_int_not_equal(save_number(*state, 2), first);
}

static void count_progress(void *context, const char *stage, int percent)
{
    assert_true(strlen(stage) > 0);
    assert_in_range(percent, 0, 100);
    ++*(int *)context;
}

static void threads_change_nothing_and_progress_is_shown(void **state)
{
    struct fixture *fixture = *state;
    world_destroy(fixture->scene.world);
    fixture->scene.world = create_pillars(50);
    fixture->scene.origin = (struct point3){0, 0, 0};
    int calls = 0;
    fixture->options = (struct nav_options){
        .baking.threads = 3, .baking.progress = count_progress, .baking.context = &calls};
    bake_and_compare(fixture, 0);
    assert_true(calls > 0);
}

// The oracle could not cope with the whole field, so it is given a square of it.
static struct world *cut_window(const struct world_grid *whole, int32_t corner)
{
    struct world_grid grid = *whole;
    grid.columns = WINDOW_SIDE;
    grid.rows = WINDOW_SIDE;
    grid.origin = (struct point2){corner * grid.cell_mm, corner * grid.cell_mm};
    grid.cells = memory_alloc(WINDOW_SIDE, WINDOW_SIDE);
    for (int32_t row = 0; row < WINDOW_SIDE; row++) {
        memcpy(grid.cells + row * WINDOW_SIDE,
               whole->cells + (corner + row) * whole->columns + corner, WINDOW_SIDE);
    }
    return grid_world(grid);
}

// Ends keep away from the window's border, so that the shortest way stays inside it.
static struct place draw_in_window(const struct oracle *oracle, uint64_t *random)
{
    struct point2 origin = oracle->traffic.world->ground.items->grid.origin;
    struct place place = {.storey = oracle->storeys.items};
    do {
        place.at.x = origin.x + (int32_t)random_between(random, 4000, WINDOW_SIDE * 1000 - 4000);
        place.at.z = origin.z + (int32_t)random_between(random, 4000, WINDOW_SIDE * 1000 - 4000);
    } while (!storey_is_open(place.storey, spot(vec_of(place.at))));
    return place;
}

static void check_window(struct nav *nav, const struct world *world, int32_t corner)
{
    struct world *window = cut_window(&world->ground.items->grid, corner);
    obstacle_array none = {0};
    struct oracle oracle = oracle_create(window, &none, 0);
    struct nav_path path = {0};
    uint64_t random = (uint64_t)corner;
    for (int i = 0; i < 40; i++) {
        struct place goal = draw_in_window(&oracle, &random);
        oracle_start(&oracle, draw_in_window(&oracle, &random));
        struct nav_request request = {.from = oracle.start.at, .to = goal.at};
        assert_true(nav_plan(nav, &request, NAV_UNLIMITED, &path));
        double best_mm = oracle_distance(&oracle, goal);
        assert_int_equal(path.status, isfinite(best_mm) ? NAV_REACHED : NAV_PARTIAL);
        assert_true(path_plan_length(&path) <= best_mm + TOLERANCE_MM);
        for (size_t j = 1; j < path.points.count; j++) {
            struct line leg = {vec_of(path.points.items[j - 1]), vec_of(path.points.items[j])};
            assert_true(storey_is_legal(goal.storey, leg));
        }
    }
    nav_path_finish(&path);
    oracle_finish(&oracle);
    world_destroy(window);
}

static void routes_stay_shortest_when_labels_would_be_too_large(void **state)
{
    struct fixture *fixture = *state;
    struct world *world = create_pillars(CLUTTER_SIDE);
    for (int32_t pass = 0; pass < 2; pass++) {
        struct nav *nav = bake(world, &fixture->options, 0);
        assert_false(nav_report(nav, 0).labelled);
        assert_int_equal(nav_report(nav, 0).from_cache, pass == 1);
        check_window(nav, world, 50 + 100 * pass);
        nav_destroy(nav);
    }
    world_destroy(world);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
        WITH_FIXTURE(a_changed_world_or_radius_is_baked_anew),
        WITH_FIXTURE(changed_cells_shapes_and_costs_are_baked_anew),
        WITH_FIXTURE(a_bake_is_used_in_place_and_outlasts_its_file),
        WITH_FIXTURE(saving_an_equal_file_keeps_the_first),
        WITH_FIXTURE(a_damaged_or_truncated_cache_is_rebuilt),
        WITH_FIXTURE(another_bake_under_the_right_name_is_not_trusted),
        WITH_FIXTURE(a_cache_that_cannot_be_written_is_no_error),
        WITH_FIXTURE(threads_change_nothing_and_progress_is_shown),
        WITH_FIXTURE(routes_stay_shortest_when_labels_would_be_too_large),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
