#include "shared/base/random.h"
#include "shared/geometry/outline.h"
#include "shared/geometry/polygon.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

enum {
    // Points on so small a lattice are often equal or on one line.
    LATTICE_SIDE = 6,
    MOST_POINTS = 12,
};

static struct point2 draw_point(uint64_t *random, int32_t reach)
{
    int32_t x = (int32_t)random_between(random, -reach, reach);
    return (struct point2){x, (int32_t)random_between(random, -reach, reach)};
}

// Checks that the seeds gave enough cases on average. A run of a few chosen seeds need not.
static void expect_cases(uint64_t cases, uint64_t usual_seeds, double least_per_seed)
{
    uint64_t seeds = seeds_end(usual_seeds) - seeds_first();
    assert_true(seeds < usual_seeds || (double)cases >= least_per_seed * (double)seeds);
}

static void division_rounds_to_nearest_with_halves_up(void **state)
{
    (void)state;
    for (int numerator = -40; numerator <= 40; numerator++) {
        for (int denominator = -9; denominator <= 9; denominator += 1 + (denominator == -1)) {
            double nearest = floor((double)numerator / denominator + 0.5);
            assert_int_equal(fixed_divide(numerator, denominator), (int64_t)nearest);
        }
    }
}

static void square_roots_round_down_beside_every_square(void **state)
{
    (void)state;
    for (int64_t root = 1; root < 3037000499; root += 1 + root / 1000) {
        assert_int_equal(fixed_sqrt(root * root), root);
        assert_int_equal(fixed_sqrt(root * root - 1), root - 1);
    }
    assert_int_equal(fixed_sqrt(INT64_MAX), 3037000499);
}

static void sines_agree_with_the_c_library(void **state)
{
    (void)state;
    for (int32_t angle = -2 * FULL_TURN_MDEG; angle <= 2 * FULL_TURN_MDEG; angle += 7) {
        double radians = angle * acos(-1) / 180000;
        assert_true(fabs(fixed_sin(angle) - sin(radians) * TRIG_ONE) < 4);
        assert_true(fabs(fixed_cos(angle) - cos(radians) * TRIG_ONE) < 4);
    }
    assert_int_equal(fixed_cos(INT32_MAX), fixed_cos(INT32_MAX % FULL_TURN_MDEG));
    assert_int_equal(fixed_sin(INT32_MIN), fixed_sin(INT32_MIN % FULL_TURN_MDEG));
}

static void a_quarter_turn_is_exact_and_goes_left(void **state)
{
    (void)state;
    struct point2 east = {COORDINATE_LIMIT_MM, 0};
    struct point2 turned = point2_rotate(east, FULL_TURN_MDEG / 4);
    assert_true(point2_equal(turned, (struct point2){0, -COORDINATE_LIMIT_MM}));
    assert_true(cross(east, turned) > 0);
}

static void the_nearest_point_of_a_segment_holds_across_the_world(void **state)
{
    (void)state;
    const int32_t far = COORDINATE_LIMIT_MM;
    struct point3 low = {-far, -far, -far};
    struct point3 high = {far, far, far};
    struct point3 foot = segment3_nearest(low, high, (struct point3){far, -far, 3});
    assert_true(point3_equal(foot, (struct point3){1, 1, 1}));
    assert_true(point3_equal(segment3_nearest(low, foot, high), foot));
    assert_true(point3_equal(segment3_nearest(foot, foot, low), foot));
}

static void segments_meet_when_they_cross_touch_or_overlap(void **state)
{
    (void)state;
    struct point2 a = {0, 0};
    struct point2 b = {4, 4};
    assert_true(segments_meet(a, b, (struct point2){0, 4}, (struct point2){4, 0}));
    assert_true(segments_meet(a, b, (struct point2){2, 2}, (struct point2){4, 0}));
    assert_true(segments_meet(a, b, (struct point2){3, 3}, (struct point2){9, 9}));
    assert_false(segments_meet(a, b, (struct point2){5, 5}, (struct point2){9, 9}));
    assert_false(segments_meet(a, b, (struct point2){3, 2}, (struct point2){4, 0}));
}

static void a_hull_is_strictly_convex_and_holds_every_point(void **state)
{
    (void)state;
    uint64_t corner_count = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(3000); seed++) {
        uint64_t random = seed;
        struct point2 points[MOST_POINTS];
        struct point2 hull[MOST_POINTS + 1];
        size_t count = (size_t)random_between(&random, 1, MOST_POINTS);
        for (size_t i = 0; i < count; i++) {
            points[i] = draw_point(&random, LATTICE_SIDE / 2);
        }
        size_t size = polygon_hull(points, count, hull);
        corner_count += size < 3 ? 0 : size;
        bool sound = size >= 1;
        for (size_t i = 0; i < size; i++) {
            struct point2 next = hull[(i + 1) % size];
            sound = sound && (size < 3 || turn(hull[i], next, hull[(i + 2) % size]) > 0);
            for (size_t j = 0; j < count; j++) {
                sound = sound && turn(hull[i], next, points[j]) >= 0;
            }
        }
        if (!sound) {
            fail_msg("seed %llu", (unsigned long long)seed);
        }
    }
    expect_cases(corner_count, 3000, 3.7);
}

static void rings_are_cleaned_up_or_refused(void **state)
{
    (void)state;
    struct error error;
    struct point2 clockwise[] = {{2, 0}, {4, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {2, 0}};
    size_t count = COUNT_OF(clockwise);
    assert_true(polygon_normalise(clockwise, &count, &error));
    assert_int_equal(count, 4);
    assert_int_equal(turn(clockwise[0], clockwise[1], clockwise[2]), 16);

    struct point2 refused[][5] = {
        {{0, 0}, {4, 4}, {4, 0}, {0, 4}, {0, 0}}, // a bow tie
        {{0, 0}, {4, 0}, {4, 4}, {2, 0}, {0, 4}}, // a corner on an edge
        {{0, 0}, {6, 0}, {4, 0}, {4, 4}, {0, 4}}, // a spike
        {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {1, 1}}, // a line
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        count = COUNT_OF(refused[i]);
        assert_false(polygon_normalise(refused[i], &count, &error));
    }
}

// Grows a simple polygon by trying new corners at random places in its ring.
static size_t draw_polygon(uint64_t *random, struct point2 *points, int32_t scale)
{
    size_t count = 3;
    points[0] = (struct point2){0, 0};
    points[1] = (struct point2){0, scale};
    points[2] = (struct point2){scale, 0};
    for (int tries = 0; tries < 40 && count < MOST_POINTS; tries++) {
        struct point2 grown[MOST_POINTS];
        size_t start = (size_t)random_between(random, 0, (int64_t)count - 1);
        for (size_t i = 0; i < count; i++) {
            grown[i] = points[(start + i) % count];
        }
        struct point2 corner = draw_point(random, LATTICE_SIDE);
        grown[count] = (struct point2){corner.x * scale, corner.z * scale};
        size_t grown_count = count + 1;
        struct error error;
        if (polygon_normalise(grown, &grown_count, &error)) {
            for (count = 0; count < grown_count; count++) {
                points[count] = grown[count];
            }
        }
    }
    return count;
}

// Convex, anticlockwise pieces tile a polygon if their edges cancel out to leave just its own.
static void convex_pieces_tile_their_polygon(void **state)
{
    (void)state;
    uint64_t piece_count = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(2000); seed++) {
        uint64_t random = seed;
        struct point2 points[MOST_POINTS];
        size_t count = draw_polygon(&random, points, 1);
        index_arrays pieces = {0};
        polygon_split_convex(points, count, &pieces);
        int uses[MOST_POINTS][MOST_POINTS] = {0};
        bool sound = true;
        for (size_t i = 0; i < pieces.count; i++) {
            index_array ring = pieces.items[i];
            for (size_t j = 0; j < ring.count; j++) {
                uint32_t from = ring.items[j];
                uint32_t to = ring.items[(j + 1) % ring.count];
                uint32_t next = ring.items[(j + 2) % ring.count];
                sound = sound && turn(points[from], points[to], points[next]) > 0;
                uses[from][to]++;
                uses[to][from]--;
            }
            ARRAY_FREE(ring);
        }
        piece_count += pieces.count;
        ARRAY_FREE(pieces);
        for (size_t i = 0; i < count * count; i++) {
            size_t from = i / count;
            size_t to = i % count;
            sound =
                sound && uses[from][to] == ((from + 1) % count == to) - ((to + 1) % count == from);
        }
        if (!sound) {
            fail_msg("seed %llu", (unsigned long long)seed);
        }
    }
    expect_cases(piece_count, 2000, 6.8);
}

// Returns the distance from a point to the obstacle's body, or 0 if the point is inside it.
static double distance_to(const struct obstacle *obstacle, struct point2 point)
{
    double angle = obstacle->yaw_mdeg * acos(-1) / 180000;
    struct point2 offset = point2_sub(point, xz_of(obstacle->at));
    double x = offset.x * cos(angle) - offset.z * sin(angle);
    double z = offset.z * cos(angle) + offset.x * sin(angle);
    const point2_array *ring = &obstacle->shape->outline;
    double nearest = INFINITY;
    bool inside = false;
    for (size_t i = 0; i < ring->count; i++) {
        struct point2 from = ring->items[i];
        struct point2 to = ring->items[(i + 1) % ring->count];
        struct point2 edge = point2_sub(to, from);
        double along = ((x - from.x) * edge.x + (z - from.z) * edge.z) / (double)dot(edge, edge);
        along = fmin(1, fmax(0, along));
        nearest = fmin(nearest, hypot(from.x + along * edge.x - x, from.z + along * edge.z - z));
        inside ^= (from.z > z) != (to.z > z) && x < from.x + (z - from.z) * edge.x / edge.z;
    }
    return inside ? 0 : nearest;
}

static bool margin_is_sound(uint64_t *random, const struct obstacle *obstacle, int32_t radius_mm,
                            uint64_t *in_margin)
{
    struct outline outline = {0};
    outline_build(&outline, obstacle, radius_mm + OUTLINE_SKIN_MM);
    struct bounds bounds = obstacle_bounds(obstacle, radius_mm + OUTLINE_SKIN_MM);
    bool sound = true;
    for (size_t i = 0; i < outline.points.count; i++) {
        struct point2 corner = outline.points.items[i];
        sound = sound && bounds_meet(bounds, bounds_of(corner, corner));
    }
    for (int i = 0; i < 300 && sound; i++) {
        struct point2 offset = draw_point(random, obstacle->shape->reach_mm + 2 * radius_mm);
        struct point2 point = point2_add(xz_of(obstacle->at), offset);
        double distance = distance_to(obstacle, point);
        *in_margin += distance > 0 && distance <= radius_mm;
        sound = outline_contains(&outline, point) ? distance <= 1.42 * (radius_mm + 2)
                                                  : distance > radius_mm;
    }
    outline_finish(&outline);
    return sound;
}

static void an_outline_covers_the_radius_and_at_most_its_mitres(void **state)
{
    (void)state;
    uint64_t in_margin = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(1000); seed++) {
        uint64_t random = seed;
        struct point2 points[MOST_POINTS];
        int32_t scale = seed % 2 ? 3 : 500;
        size_t count = draw_polygon(&random, points, scale);
        struct error error;
        struct obstacle obstacle = {.shape = shape_create_outline(points, count, 1000, &error)};
        obstacle.at = at_height(draw_point(&random, COORDINATE_LIMIT_MM), 0);
        obstacle.yaw_mdeg = (int32_t)random_between(&random, 0, FULL_TURN_MDEG);
        int32_t radius_mm = (int32_t)random_between(&random, 0, 3 * scale);
        bool sound = margin_is_sound(&random, &obstacle, radius_mm, &in_margin);
        shape_release(obstacle.shape);
        if (!sound) {
            fail_msg("seed %llu", (unsigned long long)seed);
        }
    }
    expect_cases(in_margin, 1000, 38);
}

static void a_cylinder_of_any_size_encloses_its_circle(void **state)
{
    (void)state;
    for (int32_t radius_mm = 1; radius_mm <= SHAPE_EXTENT_LIMIT_MM;
         radius_mm += 1 + radius_mm / 9) {
        struct error error;
        struct shape *shape = shape_create_cylinder(radius_mm, 1000, &error);
        assert_non_null(shape);
        const point2_array *ring = &shape->outline;
        for (size_t i = 0; i < ring->count; i++) {
            struct point2 from = ring->items[i];
            struct point2 to = ring->items[(i + 1) % ring->count];
            double apart = (double)cross(from, to) / sqrt((double)distance_squared(from, to));
            assert_true(apart >= radius_mm);
        }
        assert_true(shape->reach_mm <= radius_mm * 1.002 + 13);
        shape_release(shape);
    }
}

static void a_swept_outline_covers_the_whole_move(void **state)
{
    (void)state;
    struct error error;
    struct obstacle cart = {.shape = shape_create_box((struct point3){2000, 1000, 2000}, &error),
                            .sweep = {9000, 9000}};
    struct outline outline = {0};
    outline_build(&outline, &cart, 100);
    assert_true(outline_contains(&outline, (struct point2){5599, 3401}));
    assert_false(outline_contains(&outline, (struct point2){5600, 3400}));
    assert_true(outline_contains(&outline, (struct point2){10099, 10099}));
    outline_finish(&outline);
    shape_release(cart.shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_rounds_to_nearest_with_halves_up),
        cmocka_unit_test(square_roots_round_down_beside_every_square),
        cmocka_unit_test(sines_agree_with_the_c_library),
        cmocka_unit_test(a_quarter_turn_is_exact_and_goes_left),
        cmocka_unit_test(the_nearest_point_of_a_segment_holds_across_the_world),
        cmocka_unit_test(segments_meet_when_they_cross_touch_or_overlap),
        cmocka_unit_test(a_hull_is_strictly_convex_and_holds_every_point),
        cmocka_unit_test(rings_are_cleaned_up_or_refused),
        cmocka_unit_test(convex_pieces_tile_their_polygon),
        cmocka_unit_test(an_outline_covers_the_radius_and_at_most_its_mitres),
        cmocka_unit_test(a_cylinder_of_any_size_encloses_its_circle),
        cmocka_unit_test(a_swept_outline_covers_the_whole_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
