#include "fixture.h"

#include "load/load.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>

enum {
    SQUARES = 20,
    SQUARE_MM = 2000,
};

struct fixture fixture_create(struct world *world, enum nav_planner planner)
{
    struct nav *nav =
        nav_create(world, &(struct nav_options){.planner = planner, .baking.threads = 1});
    struct error error;
    if (!nav_prepare(nav, FIXTURE_RADIUS_MM, &error)) {
        fail_msg("%s", error.text);
    }
    return (struct fixture){.world = world, .nav = nav};
}

void fixture_finish(struct fixture *fixture)
{
    nav_path_finish(&fixture->path);
    nav_destroy(fixture->nav);
    world_destroy(fixture->world);
}

struct world *fixture_grid(int32_t columns, int32_t rows)
{
    struct world *world = world_create();
    size_t count = (size_t)columns * (size_t)rows;
    struct world_grid grid = {columns, rows, 1000, .cells = memory_alloc(count, 1)};
    memset(grid.cells, 1, count);
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_GRID, .grid = grid});
    return world;
}

void fixture_block(struct world *world, struct point2 first, struct point2 last)
{
    struct world_grid *grid = &world->ground.items[0].grid;
    for (int32_t row = first.z; row <= last.z; row++) {
        memset(grid->cells + (size_t)row * (size_t)grid->columns + first.x, 0,
               (size_t)(last.x - first.x) + 1);
    }
}

double fixture_ridge_height_mm(double x_mm)
{
    return fabs(fmod(x_mm, 2 * SQUARE_MM) - SQUARE_MM) / 2;
}

struct world *fixture_ridges(void)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    for (int i = 0; i < (SQUARES + 1) * (SQUARES + 1); i++) {
        int x_mm = i % (SQUARES + 1) * SQUARE_MM;
        int z_mm = i / (SQUARES + 1) * SQUARE_MM;
        fprintf(file, "v %g %g %g\n", x_mm / 1e3, fixture_ridge_height_mm(x_mm) / 1e3, z_mm / 1e3);
    }
    for (int i = 0; i < SQUARES * SQUARES; i++) {
        int first = i + i / SQUARES + 1;
        if (i % 17 != 0) {
            fprintf(file, "f %d %d %d %d\n", first, first + SQUARES + 1, first + SQUARES + 2,
                    first + 1);
        }
    }
    fclose(file);
    struct error error;
    struct world *world = load_world_text(text, length, "ridges.obj", &error);
    assert_non_null(world);
    free(text);
    return world;
}

uint32_t fixture_put(struct fixture *fixture, struct obstacle obstacle)
{
    assert_non_null(obstacle.shape);
    nav_put(fixture->nav, fixture->object_count, &obstacle);
    shape_release(obstacle.shape);
    return fixture->object_count++;
}

uint32_t fixture_put_box(struct fixture *fixture, struct point2 at, struct point2 size_mm)
{
    struct error error;
    struct shape *shape = shape_create_box(at_height(size_mm, 1000), &error);
    return fixture_put(fixture, (struct obstacle){.shape = shape, .at = at_height(at, 0)});
}

struct nav_request fixture_request(enum nav_request_kind kind, struct point2 from, struct point2 to,
                                   int32_t range_mm)
{
    return (struct nav_request){
        .agent = {.radius_mm = FIXTURE_RADIUS_MM},
        .from = at_height(from, 0),
        .to = at_height(to, 0),
        .kind = kind,
        .range_mm = range_mm,
    };
}

enum nav_status fixture_ask(struct fixture *fixture, struct nav_request request)
{
    assert_true(nav_plan(fixture->nav, &request, NAV_UNLIMITED, &fixture->path));
    return fixture->path.status;
}
