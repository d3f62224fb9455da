// On a ramp, a box may block only a part of its outline. If the box is square to the ramp, that
// part is a rectangle, so paths must be as long as those round shorter boxes on a flat floor.
#include "cases.h"
#include "fixture.h"
#include "judge.h"
#include "load/load.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"

#include <stdio.h>

enum {
    LENGTH_MM = 16000,
    WIDTH_MM = 8000,
    // The ramp climbs along X, by 1 in this many.
    RUN = 2,
    BOX_COUNT = 7,
    BOX_HEIGHT_MM = 8000,
    // With this many copies of each box, the search scans for its legs.
    CLUTTER_COPIES = 12,
    TRIPS = 12,
    ROUNDING_MM = 40,
};

static struct fixture create_floor(int rise_m)
{
    char text[128];
    int length = snprintf(text, sizeof text, "v 0 0 0\nv 0 0 8\nv 16 %d 8\nv 16 %d 0\nf 1 2 3 4\n",
                          rise_m, rise_m);
    struct error error;
    struct world *world = load_world_text(text, (size_t)length, "ramp.obj", &error);
    assert_non_null(world);
    return fixture_create(world, NAV_PLANNER_CORNERS);
}

static int32_t draw(uint64_t *random, int32_t low, int32_t high)
{
    return (int32_t)random_between(random, low, high);
}

// Both coordinates are even.
static struct point2 draw_point(uint64_t *random, struct point2 low, struct point2 high)
{
    int32_t x = draw(random, low.x / 2, high.x / 2) * 2;
    return (struct point2){x, draw(random, low.z / 2, high.z / 2) * 2};
}

// Puts a box on the ramp that stops blocking part of the way along, and its twin on the flat floor.
static void put_twins(struct fixture *ramp, struct fixture *flat, uint64_t *random, int copies)
{
    struct point2 at =
        draw_point(random, (struct point2){3000, 0}, (struct point2){LENGTH_MM - 3000, WIDTH_MM});
    struct point2 size_mm =
        draw_point(random, (struct point2){400, 400}, (struct point2){3000, 3000});
    int32_t cut_mm = draw(random, 50, size_mm.x / 2 - 50) * 2;
    bool is_overhead = draw(random, 0, 1);
    int32_t sign = is_overhead ? -1 : 1;
    int32_t end_y = (at.x + sign * (size_mm.x / 2 + FIXTURE_RADIUS_MM - cut_mm)) / RUN;
    int32_t base_y = is_overhead ? end_y + WORLD_DEFAULT_HEIGHT_MM : end_y - BOX_HEIGHT_MM;
    for (int i = 0; i < copies; i++) {
        struct error error;
        struct shape *shape = shape_create_box(at_height(size_mm, BOX_HEIGHT_MM), &error);
        fixture_put(ramp, (struct obstacle){.shape = shape, .at = at_height(at, base_y)});
    }
    fixture_put_box(flat, (struct point2){at.x - sign * cut_mm / 2, at.z},
                    (struct point2){size_mm.x - cut_mm, size_mm.z});
}

static struct point2 draw_free_point(struct fixture *flat, uint64_t *random)
{
    for (;;) {
        struct point2 point = draw_point(random, (struct point2){500, 500},
                                         (struct point2){LENGTH_MM - 500, WIDTH_MM - 500});
        if (fixture_ask(flat, fixture_request(NAV_FIND_PATH, point, point, 0)) == NAV_REACHED &&
            path_plan_length(&flat->path) == 0) {
            return point;
        }
    }
}

// Returns true if the goal can be reached.
static bool compare_trip(struct fixture *ramp, struct fixture *flat, uint64_t *random,
                         uint64_t seed)
{
    struct point2 from = draw_free_point(flat, random);
    struct nav_request request =
        fixture_request(NAV_FIND_PATH, from, draw_free_point(flat, random), 0);
    request.exact = true;
    enum nav_status status = fixture_ask(flat, request);
    double best_mm = path_plan_length(&flat->path);
    request.from.y = request.from.x / RUN;
    request.to.y = request.to.x / RUN;
    for (int exact = 0; exact < 2; exact++) {
        request.exact = exact;
        bool is_same = fixture_ask(ramp, request) == status;
        double length_mm = path_plan_length(&ramp->path);
        bool is_near = length_mm > best_mm - ROUNDING_MM &&
                       length_mm < best_mm * (exact ? 1 : 1.05) + ROUNDING_MM;
        if (!is_same || (status == NAV_REACHED && !is_near)) {
            fail_msg("WEND_SEED=%llu, exact %d: status %d and %.0f mm, not %d and %.0f",
                     (unsigned long long)seed, exact, ramp->path.status, length_mm, status,
                     best_mm);
        }
    }
    return status == NAV_REACHED;
}

static void compare_floors(int copies, uint64_t seed_count, size_t usual_count)
{
    struct fixture ramp = create_floor(LENGTH_MM / 1000 / RUN);
    struct fixture flat = create_floor(0);
    size_t reached = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(seed_count); seed++) {
        uint64_t random = seed;
        ramp.object_count = 0;
        flat.object_count = 0;
        for (int i = 0; i < BOX_COUNT; i++) {
            put_twins(&ramp, &flat, &random, copies);
        }
        for (int i = 0; i < TRIPS; i++) {
            reached += compare_trip(&ramp, &flat, &random, seed);
        }
    }
    expect_case_count(reached, usual_count);
    fixture_finish(&ramp);
    fixture_finish(&flat);
}

static void a_path_bends_where_a_box_stops_blocking(void **state)
{
    (void)state;
    compare_floors(1, 100, 1178);
}

static void a_scanned_path_bends_there_too(void **state)
{
    (void)state;
    compare_floors(CLUTTER_COPIES, 20, 229);
}

// The fence's top is flush with the upper tread, so the way across it is up the step.
static void a_path_bends_on_a_tread_that_is_flush_with_a_box(void **state)
{
    (void)state;
    const char text[] = "v 0 0 0\nv 0 0 8\nv 4 0 8\nv 4 0 0\nf 1 2 3 4\n"
                        "v 4 .2 0\nv 4 .2 8\nv 8 .2 8\nv 8 .2 0\nf 5 6 7 8\n";
    struct error error;
    struct world *world = load_world_text(text, sizeof text - 1, "step.obj", &error);
    assert_non_null(world);
    struct fixture step = fixture_create(world, NAV_PLANNER_CORNERS);
    struct shape *fence = shape_create_box((struct point3){20000, 200, 200}, &error);
    fixture_put(&step, (struct obstacle){.shape = fence, .at = {4000, 0, 4000}});
    struct nav_request request =
        fixture_request(NAV_FIND_PATH, (struct point2){1000, 2000}, (struct point2){1000, 6000}, 0);
    assert_int_equal(fixture_ask(&step, request), NAV_REACHED);
    assert_true(fabs(path_plan_length(&step.path) - (2 * hypot(3000, 1500) + 1000)) < ROUNDING_MM);
    fixture_finish(&step);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_bends_where_a_box_stops_blocking),
        cmocka_unit_test(a_scanned_path_bends_there_too),
        cmocka_unit_test(a_path_bends_on_a_tread_that_is_flush_with_a_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
