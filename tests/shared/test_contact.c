// The oracle steps through every millisecond and measures distances in floating point. It knows
// nothing of outlines: a contact is certain within the radius, and impossible beyond its mitre.
#include "shared/base/random.h"
#include "shared/motion/contact.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

enum {
    HEADROOM_MM = 1800,
    HORIZON_MS = 4000,
    // Covers the slack, a millisecond's motion, and rounding.
    MARGIN_MM = CONTACT_SLACK_MM + 12,
};

static struct outline scratch;
static struct error error;

static double distance_to_ring(const point2_array *ring, double x, double z)
{
    bool inside = false;
    double nearest = INFINITY;
    for (size_t i = 0; i < ring->count; i++) {
        struct point2 a = ring->items[i];
        struct point2 b = ring->items[(i + 1) % ring->count];
        double dx = b.x - a.x;
        double dz = b.z - a.z;
        double share = fmin(fmax(((x - a.x) * dx + (z - a.z) * dz) / (dx * dx + dz * dz), 0), 1);
        nearest = fmin(nearest, hypot(a.x + dx * share - x, a.z + dz * share - z));
        if ((a.z > z) != (b.z > z) && x < a.x + (z - a.z) * dx / dz) {
            inside = !inside;
        }
    }
    return inside ? 0 : nearest;
}

// Returns true if the agent comes within `reach_mm` in X-Z, and `depth_mm` into the mover's height.
static bool is_within(const struct contact_agent *agent, const struct mover *mover, int64_t time_ms,
                      double reach_mm, int32_t depth_mm)
{
    struct point3 at = motion_position(agent->path, time_ms);
    struct point3 origin =
        mover->motion ? motion_position(mover->motion, time_ms) : mover->obstacle.at;
    const struct shape *shape = mover->obstacle.shape;
    if (at.y + depth_mm >= origin.y + shape->size_mm.y ||
        at.y + HEADROOM_MM - depth_mm <= origin.y) {
        return false;
    }
    double yaw = mover->obstacle.yaw_mdeg * acos(-1) / 180000;
    double x = at.x - origin.x;
    double z = at.z - origin.z;
    return distance_to_ring(&shape->outline, x * cos(yaw) - z * sin(yaw),
                            z * cos(yaw) + x * sin(yaw)) < reach_mm;
}

static int32_t pick(uint64_t *random, int32_t low, int32_t high)
{
    return (int32_t)random_between(random, low, high);
}

static struct point3 pick_point(uint64_t *random)
{
    return (struct point3){pick(random, -5000, 5000) - 400000000, pick(random, -1500, 1500),
                           pick(random, -5000, 5000)};
}

static struct shape *pick_shape(uint64_t *random)
{
    int32_t a = pick(random, 1, 3000);
    int32_t b = pick(random, 1, 3000);
    const struct point2 hook[] = {{0, 0}, {a + b, 0}, {a + b, a}, {a, a}, {a, a + b}, {0, a + b}};
    switch (pick(random, 0, 2)) {
    case 0:
        return shape_create_box((struct point3){a, 1000, b}, &error);
    case 1:
        return shape_create_cylinder(a, 1000, &error);
    default:
        return shape_create_outline(hook, COUNT_OF(hook), 1000, &error);
    }
}

static struct motion pick_motion(uint64_t *random, bool loops)
{
    struct point3 points[4];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        points[i] = pick_point(random);
    }
    struct motion_spec plan = {pick(random, 0, 500), pick(random, 500, 5000), points,
                               (size_t)pick(random, 1, 4)};
    struct motion motion = {0};
    (loops ? motion_set_patrol : motion_set_path)(&motion, plan);
    return motion;
}

static bool check_scene(uint64_t seed)
{
    uint64_t random = seed;
    struct motion path = pick_motion(&random, false);
    struct motion motion = pick_motion(&random, seed % 3 == 1);
    struct contact_agent agent = {&path, pick(&random, 0, 600), HEADROOM_MM};
    struct mover mover = {.motion = seed % 3 ? &motion : NULL};
    mover.obstacle.shape = pick_shape(&random);
    mover.obstacle.at = pick_point(&random);
    mover.obstacle.yaw_mdeg = pick(&random, 0, FULL_TURN_MDEG);
    int64_t first_ms = contact_first_ms(&scratch, &agent, &mover, 0, HORIZON_MS);
    for (int64_t time_ms = 0; time_ms < first_ms && time_ms <= HORIZON_MS; time_ms++) {
        if (is_within(&agent, &mover, time_ms, fmax(agent.radius_mm - MARGIN_MM, 1e-9), 2)) {
            fail_msg("seed %d: a contact at %d ms was missed", (int)seed, (int)time_ms);
        }
    }
    if (first_ms != CONTACT_NEVER &&
        !is_within(&agent, &mover, first_ms, 1.42 * agent.radius_mm + MARGIN_MM, -MARGIN_MM)) {
        fail_msg("seed %d: there is no contact at %d ms", (int)seed, (int)first_ms);
    }
    shape_release(mover.obstacle.shape);
    motion_finish(&path);
    motion_finish(&motion);
    return first_ms != CONTACT_NEVER && first_ms > 0;
}

static void first_contacts_match_brute_force(void **state)
{
    (void)state;
    int contacts = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(400); seed++) {
        contacts += check_scene(seed);
    }
    // A scene with no contact proves little, so a fair share must have one.
    assert_true(contacts >= (int)(seeds_end(400) - seeds_first()) / 6);
}

// The box stands at the origin.
static int64_t first_with_box(struct point3 size_mm, struct motion_spec plan)
{
    struct motion path = {0};
    motion_set_path(&path, plan);
    struct contact_agent agent = {&path, 400, HEADROOM_MM};
    struct mover mover = {.obstacle.shape = shape_create_box(size_mm, &error)};
    int64_t first_ms = contact_first_ms(&scratch, &agent, &mover, 0, CONTACT_NEVER);
    shape_release(mover.obstacle.shape);
    motion_finish(&path);
    return first_ms;
}

static int64_t first_on_line(int32_t y, int32_t z)
{
    const struct point3 line[] = {{-5000, y, z}, {5000, y, z}};
    return first_with_box((struct point3){2000, 1000, 2000},
                          (struct motion_spec){0, 1000, line, 2});
}

static void grazing_the_margin_is_no_contact(void **state)
{
    (void)state;
    assert_int_equal(first_on_line(0, 1400 - CONTACT_SLACK_MM), CONTACT_NEVER);
    assert_int_equal(first_on_line(0, 1399 - CONTACT_SLACK_MM), 3600 + CONTACT_SLACK_MM);
}

static void walking_on_top_or_underneath_is_no_contact(void **state)
{
    (void)state;
    assert_int_equal(first_on_line(1000, 0), CONTACT_NEVER);
    assert_int_equal(first_on_line(-HEADROOM_MM, 0), CONTACT_NEVER);
    assert_int_not_equal(first_on_line(999, 0), CONTACT_NEVER);
    assert_int_not_equal(first_on_line(1 - HEADROOM_MM, 0), CONTACT_NEVER);
}

static void nothing_slips_through_between_two_milliseconds(void **state)
{
    (void)state;
    const struct point3 line[] = {{-10500, 0, 0}, {10500, 0, 0}};
    struct motion_spec dash = {0, MOTION_SPEED_LIMIT_MM_S, line, 2};
    assert_int_equal(first_with_box((struct point3){1, 1000, 2000}, dash), 10);
}

static void mover_that_ends_its_path_stays_in_the_way(void **state)
{
    (void)state;
    const struct point3 line[] = {{-5000, 0, 0}, {5000, 0, 0}};
    const struct point3 across[] = {{0, 0, 1000}, {0, 0, 0}};
    struct motion path = {0};
    struct motion other = {0};
    motion_set_path(&path, (struct motion_spec){60000, 1000, line, 2});
    motion_set_path(&other, (struct motion_spec){0, 1000, across, 2});
    struct contact_agent agent = {&path, 400, HEADROOM_MM};
    struct mover mover = {{.shape = shape_create_box((struct point3){800, 1800, 800}, &error)},
                          &other};
    assert_int_equal(contact_first_ms(&scratch, &agent, &mover, 0, CONTACT_NEVER),
                     64200 + CONTACT_SLACK_MM);
    shape_release(mover.obstacle.shape);
    motion_finish(&path);
    motion_finish(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_contacts_match_brute_force),
        cmocka_unit_test(grazing_the_margin_is_no_contact),
        cmocka_unit_test(walking_on_top_or_underneath_is_no_contact),
        cmocka_unit_test(nothing_slips_through_between_two_milliseconds),
        cmocka_unit_test(mover_that_ends_its_path_stays_in_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
