// The triangles of a bake cover the ground that is open to the radius, and no more.
#include "cases.h"
#include "nav/floors/floors.h"
#include "print.h"
#include "quoted_world.h"
#include "scene.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <glob.h>

struct side {
    uint32_t from;
    uint32_t to;
    uint32_t apex;
};

struct survey {
    struct floor_triangles triangles;
    // Every triangle's sides, sorted.
    ARRAY(struct side) sides;
    int64_t twice_area_mm2;
    size_t islands;
};

static int compare_sides(const void *left, const void *right)
{
    const struct side *a = left;
    const struct side *b = right;
    return sign_of(a->from != b->from ? (int64_t)a->from - b->from : (int64_t)a->to - b->to);
}

static const struct side *twin_of(const struct survey *survey, struct side side)
{
    struct side wanted = {side.to, side.from, 0};
    return bsearch(&wanted, survey->sides.items, survey->sides.count, sizeof wanted, compare_sides);
}

static size_t count_islands(const struct survey *survey)
{
    bool *seen = memory_alloc(survey->sides.count, sizeof *seen);
    ARRAY(const struct side *) open = {0};
    size_t islands = 0;
    for (size_t i = 0; i < survey->sides.count; i++) {
        islands += !seen[i];
        ARRAY_PUSH(open, &survey->sides.items[i]);
        while (open.count > 0) {
            const struct side *side = open.items[--open.count];
            if (side && !seen[side - survey->sides.items]) {
                seen[side - survey->sides.items] = true;
                ARRAY_PUSH(open, twin_of(survey, *side));
                ARRAY_PUSH(open, twin_of(survey, (struct side){side->apex, side->to, 0}));
            }
        }
    }
    ARRAY_FREE(open);
    free(seen);
    return islands;
}

// Triangulates, and checks that the triangles are level and anticlockwise and share sides properly.
static struct survey survey_create(const struct world *world, int32_t radius_mm)
{
    struct survey survey = {0};
    struct error error;
    const struct baking_options options = {0};
    const struct workers workers = workers_for(&options);
    if (!floors_triangulate(world, radius_mm, &workers, &survey.triangles, &error)) {
        print_world(stderr, world);
        fail_msg("radius %d: %s", radius_mm, error.text);
    }
    const struct point3 *vertices = survey.triangles.vertices.items;
    for (size_t i = 0; i < survey.triangles.corners.count; i += 3) {
        const uint32_t *at = survey.triangles.corners.items + i;
        for (size_t j = 0; j < 3; j++) {
            assert_int_equal(vertices[at[j]].y, vertices[at[0]].y);
            ARRAY_PUSH(survey.sides, (struct side){at[j], at[(j + 1) % 3], at[(j + 2) % 3]});
        }
        int64_t area = turn(xz_of(vertices[at[0]]), xz_of(vertices[at[1]]), xz_of(vertices[at[2]]));
        assert_true(area > 0);
        survey.twice_area_mm2 += area;
    }
    if (survey.sides.count > 0) {
        qsort(survey.sides.items, survey.sides.count, sizeof(struct side), compare_sides);
    }
    for (size_t i = 1; i < survey.sides.count; i++) {
        assert_true(compare_sides(&survey.sides.items[i - 1], &survey.sides.items[i]) != 0);
    }
    survey.islands = count_islands(&survey);
    return survey;
}

static void survey_finish(struct survey *survey)
{
    floor_triangles_finish(&survey->triangles);
    ARRAY_FREE(survey->sides);
}

static size_t count_covering(const struct floor_triangles *triangles, int32_t y, struct vec point)
{
    size_t count = 0;
    for (size_t i = 0; i < triangles->corners.count; i += 3) {
        const uint32_t *at = triangles->corners.items + i;
        bool covers = triangles->vertices.items[at[0]].y == y;
        for (size_t j = 0; j < 3 && covers; j++) {
            struct line side = {vec_of(triangles->vertices.items[at[j]]),
                                vec_of(triangles->vertices.items[at[(j + 1) % 3]])};
            covers = line_offset(side, point) > 0;
        }
        count += covers;
    }
    return count;
}

static const char *find_fault(struct scene *scene, const struct survey *survey,
                              const struct storey *storey, struct vec *where)
{
    const struct point3 *vertices = survey->triangles.vertices.items;
    for (size_t i = 0; i < survey->sides.count; i++) {
        struct side side = survey->sides.items[i];
        struct line line = {vec_of(vertices[side.from]), vec_of(vertices[side.to])};
        if (vertices[side.from].y != storey->y) {
            continue;
        }
        *where = line_at(line, 0.5);
        if (!storey_is_legal(storey, line)) {
            return "a triangle is too near something solid";
        }
        if (!twin_of(survey, side) && storey_is_open(storey, spot(*where))) {
            return "a wall stands on open ground";
        }
    }
    for (int i = 0; i < 100; i++) {
        // Off the lattice, so that the point is on no triangle's side.
        *where = vec_step(vec_of(scene_draw_point(scene)), (struct vec){sqrt(2), sqrt(3)}, 0.1);
        size_t count = count_covering(&survey->triangles, storey->y, *where);
        if (count > 1 || (count == 0 && storey_is_open(storey, spot(*where)))) {
            return "open ground is not covered exactly once";
        }
    }
    return NULL;
}

static size_t count_faults(struct scene *scene, int32_t radius_mm, size_t *triangle_count)
{
    obstacle_array none = {0};
    storey_array storeys = storeys_create(scene->world, &none, radius_mm);
    struct survey survey = survey_create(scene->world, radius_mm);
    size_t faults = 0;
    *triangle_count += survey.triangles.corners.count / 3;
    for (size_t i = 0; i < storeys.count; i++) {
        struct vec where = {0};
        const char *fault = find_fault(scene, &survey, &storeys.items[i], &where);
        if (fault) {
            fprintf(stderr, "%s seed %llu, radius %d: %s at %.1f, %d, %.1f\n",
                    scene_kind_name(scene->kind), (unsigned long long)scene->seed, radius_mm, fault,
                    where.x, storeys.items[i].y, where.z);
            print_world(stderr, scene->world);
            faults++;
        }
    }
    survey_finish(&survey);
    storeys_finish(&storeys);
    return faults;
}

static void triangles_cover_the_open_ground_and_no_more(void **state)
{
    (void)state;
    size_t faults = 0;
    size_t triangle_count = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(20); seed++) {
        for (enum scene_kind kind = SCENE_OBLIQUE; kind <= SCENE_STACKED; kind++) {
            struct scene scene = scene_create(kind, seed);
            for (size_t i = 0; i < scene.world->radii_mm.count; i++) {
                faults += count_faults(&scene, scene.world->radii_mm.items[i], &triangle_count);
            }
            scene_finish(&scene);
        }
    }
    assert_int_equal(faults, 0);
    expect_case_count(triangle_count, 11684);
}

// A negative area is not checked.
static void expect_floor(const char *text, int32_t radius_mm, size_t islands, double area_m2)
{
    struct world *world = quoted_world(text);
    struct survey survey = survey_create(world, radius_mm);
    assert_int_equal(survey.islands, islands);
    if (area_m2 >= 0) {
        assert_int_equal(survey.twice_area_mm2, llround(area_m2 * 2e6));
    }
    survey_finish(&survey);
    world_destroy(world);
}

static void pieces_that_share_an_edge_are_one_floor(void **state)
{
    (void)state;
    expect_floor("{'ground':[{'rect':[0,0,4,4]},{'rect':[4,0,8,4]}]}", 500, 1, 21);
    expect_floor("{'ground':[{'rect':[0,0,4,4]},{'rect':[4,0,8,4],'y':1}]}", 500, 2, 18);
    // The second piece's corners are the first's oblique edge, rounded.
    expect_floor("{'ground':[{'polygon':[[0,0],[9,3],[0,9]]},"
                 "{'polygon':[[1,0.333],[7,2.333],[7,-5],[1,-5]]}]}",
                 400, 1, -1);
}

static void a_gap_of_zero_width_is_closed(void **state)
{
    (void)state;
    expect_floor("{'ground':[{'rect':[0,0,4,4]},{'rect':[4,4,8,8]}]}", 0, 2, 32);
    const char *corridor = "{'ground':[{'rect':[0,0,4,4]},{'rect':[4,1,6,2]},{'rect':[6,0,9,4]}]}";
    expect_floor(corridor, 500, 2, 15);
    expect_floor(corridor, 499, 1, -1);
    const char *slanted = "{'ground':[{'polygon':[[0,0],[16,12],[10,20],[-6,8]],"
                          "'holes':[[[7.4,6.8],[9,8],[4.2,14.4],[2.6,13.2]]]}]}";
    expect_floor(slanted, 500, 2, -1);
    expect_floor(slanted, 497, 1, -1);
    const char *boxes =
        "{'ground':[{'rect':[0,0,10,4]}],'objects':["
        "{'id':'a','box':[2,1,2],'at':[4,0,1]},{'id':'b','box':[2,1,2],'at':[6,0,3]}]}";
    expect_floor(boxes, 0, 2, -1);
}

static void a_floor_too_small_for_the_radius_is_empty(void **state)
{
    (void)state;
    expect_floor("{'ground':[{'rect':[0,0,4,1]}]}", 500, 0, 0);
    expect_floor("{'ground':[{'polygon':[[0,0],[4,1],[1,3]]}]}", RADIUS_LIMIT_MM, 0, 0);
    expect_floor(
        "{'ground':[{'rect':[0,0,4,4]}],'objects':[{'id':'a','box':[9,1,9],'at':[2,0,2]}]}", 0, 0,
        0);
}

static void a_floor_may_span_the_whole_world(void **state)
{
    (void)state;
    expect_floor("{'ground':[{'rect':[-500000,-500000,500000,500000]}]}", 0, 1, 1e12);
    expect_floor("{'ground':[{'polygon':[[-500000,-500000],[500000,-499999],[7,500000]]}]}", 400, 1,
                 -1);
}

static bool is_walkable(const struct world_grid *grid, int32_t column, int32_t row)
{
    return column >= 0 && column < grid->columns && row >= 0 && row < grid->rows &&
           grid->cells[row * grid->columns + column];
}

// Each cell is cut in nine, and a part counts if the cells that it borders on are walkable.
static int64_t count_area(const struct world_grid *grid, int64_t radius_mm)
{
    int64_t widths[] = {radius_mm, grid->cell_mm - 2 * radius_mm, radius_mm};
    int64_t area = 0;
    for (int32_t cell = 0; cell < grid->rows * grid->columns; cell++) {
        int32_t column = cell % grid->columns;
        int32_t row = cell / grid->columns;
        for (int32_t part = 0; part < 9 && grid->cells[cell]; part++) {
            int32_t x = column + part % 3 - 1;
            int32_t z = row + part / 3 - 1;
            if (is_walkable(grid, x, row) && is_walkable(grid, column, z) &&
                is_walkable(grid, x, z)) {
                area += widths[part % 3] * widths[part / 3];
            }
        }
    }
    return area;
}

static void public_maps_have_exactly_their_area(void **state)
{
    (void)state;
    const char *data = getenv("WEND_DATA");
    if (!data) {
        print_message("skipped, since WEND_DATA is not set\n");
        skip();
    }
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/grid/*/*.map", data);
    glob_t maps;
    assert_int_equal(glob(pattern, 0, NULL, &maps), 0);
    for (size_t i = 0; i < maps.gl_pathc; i++) {
        struct error error;
        struct world *world = load_world(maps.gl_pathv[i], &error);
        assert_non_null(world);
        struct survey bare = survey_create(world, 0);
        struct survey shrunk = survey_create(world, 400);
        assert_int_equal(bare.twice_area_mm2, 2 * count_area(&world->ground.items->grid, 0));
        assert_int_equal(shrunk.twice_area_mm2, 2 * count_area(&world->ground.items->grid, 400));
        assert_int_equal(bare.islands, shrunk.islands);
        survey_finish(&bare);
        survey_finish(&shrunk);
        world_destroy(world);
    }
    globfree(&maps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_that_share_an_edge_are_one_floor),
        cmocka_unit_test(a_gap_of_zero_width_is_closed),
        cmocka_unit_test(a_floor_too_small_for_the_radius_is_empty),
        cmocka_unit_test(a_floor_may_span_the_whole_world),
        cmocka_unit_test(public_maps_have_exactly_their_area),
        cmocka_unit_test(triangles_cover_the_open_ground_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
