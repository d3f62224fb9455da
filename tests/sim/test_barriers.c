// Nobody passes through anything: not by a push, a bump, a repaint, or a step out of a cart's way.
// The rig's witness checks each jump and each height, and these tests add where a character ends.
#include "load/load.h"
#include "shared/base/random.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define CORRIDOR "{'ground': [{'rect': [0, 0, 40, 2]}]}"

static bool is_pinned(const struct rig *rig, uint32_t character)
{
    struct sim_pose sighting;
    assert_true(sim_pose_of(rig->sim, character, &sighting));
    return sighting.pinned;
}

static void crate_pushes_nobody_through_a_door(void **state)
{
    (void)state;
    // The second stands right against the door. A budget of 0 makes each push a search.
    static const double places[] = {19.5, 19.55};
    static const int64_t budgets[] = {NAV_UNLIMITED, 0};
    for (size_t i = 0; i < 2 * COUNT_OF(places); i++) {
        struct rig *rig = rig_create(CORRIDOR);
        uint32_t victim = rig_join(rig, at(places[i / 2], 1));
        rig_box(rig, "door", at(20, 1), 0.1, 2);
        rig->budget_steps = budgets[i % 2];
        rig_box(rig, "crate", at(19.2, 1), 1.5, 1.5);
        rig_run(rig, 1000);
        assert_false(is_pinned(rig, victim));
        ASSERT_NEAR(rig_where(rig, victim), at(18.05, 1), 5);
        rig_destroy(rig);
    }
}

static void one_between_two_doors_is_pinned_until_either_opens(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CORRIDOR);
    uint32_t victim = rig_join(rig, at(19.3, 1));
    rig_box(rig, "door", at(20, 1), 0.1, 2);
    rig_box(rig, "gate", at(18.2, 1), 0.1, 2);
    rig_box(rig, "crate", at(19.2, 1), 1.5, 1.5);
    rig_run(rig, 1000);
    assert_true(is_pinned(rig, victim));
    ASSERT_NEAR(rig_where(rig, victim), at(19.3, 1), 0);
    assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
    rig_remove(rig, "gate");
    rig_run(rig, 1000);
    ASSERT_NEAR(rig_where(rig, victim), at(18.05, 1), 5);
    rig_destroy(rig);
}

static void cart_pushes_nobody_through_a_door_or_through_itself(void **state)
{
    (void)state;
    for (int32_t speed_mm_s = 500; speed_mm_s <= 16000; speed_mm_s *= 2) {
        struct rig *rig = rig_create(CORRIDOR);
        uint32_t victim = rig_join(rig, at(19.5, 1));
        rig_box(rig, "door", at(20, 1), 0.1, 2);
        rig_patrol(rig, "cart", at(10, 1), at(19.2, 1), speed_mm_s, 1.5, 1.5);
        for (int64_t end_ms = 3 * 18400 * 1000 / speed_mm_s; rig->now_ms < end_ms;) {
            rig_run(rig, 50);
            assert_in_range(rig_where(rig, victim).x, 19400, 19555);
        }
        assert_true(rig->witness.pinned_checks > 0);
        assert_false(is_pinned(rig, victim));
        rig_destroy(rig);
    }
}

static void start_under_a_crate_stays_on_its_side_of_a_door(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CORRIDOR);
    rig_box(rig, "door", at(20, 1), 0.1, 2);
    rig_box(rig, "crate", at(19.2, 1), 1.5, 1.5);
    uint32_t character = rig_join(rig, at(19.5, 1));
    ASSERT_NEAR(rig_where(rig, character), at(18.05, 1), 5);
    rig_do(rig, (struct message){MESSAGE_TELEPORT, .command = {character, .to = at(19.5, 1)}});
    ASSERT_NEAR(rig_where(rig, character), at(18.05, 1), 5);
    rig_destroy(rig);
}

static double draw_m(uint64_t *random, double low, double high)
{
    return (double)random_between(random, lround(low * 1000), lround(high * 1000)) / 1000;
}

// A pen of four thin dynamic walls, from 10 to 16 m each way.
static void build_pen(struct rig *rig)
{
    rig_box(rig, "west", at(10, 13), 0.05, 6);
    rig_box(rig, "east", at(16, 13), 0.05, 6);
    rig_box(rig, "north", at(13, 10), 6, 0.05);
    rig_box(rig, "south", at(13, 16), 6, 0.05);
}

static void harass(struct rig *rig, uint64_t *random, uint32_t character)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    const char *name = names[random_between(random, 0, COUNT_OF(names) - 1)];
    struct point3 here = rig_where(rig, character);
    struct point3 near = at(here.x / 1000.0 + draw_m(random, -1, 1), here.z / 1000.0);
    struct point3 far = at(draw_m(random, 5, 21), 0);
    far.z = (int32_t)random_between(random, 5000, 19000);
    double width = draw_m(random, 0.2, 4);
    double depth = draw_m(random, 0.2, 4);
    int64_t choice = random_between(random, 0, 9);
    if (choice < 4) {
        rig_box(rig, name, near, width, depth);
    } else if (choice < 6) {
        rig_patrol(rig, name, far, near, (int32_t)random_between(random, 500, 9000), width, depth);
    } else if (choice < 9) {
        rig_move(rig, character, far);
    } else {
        struct message_report bump = {character, rig_path(rig, character)->seq,
                                      max_i64(rig->now_ms - 200, 0), .at = here};
        rig_ask(rig, HOST, (struct message){MESSAGE_BUMP, .report = bump});
    }
}

static void nothing_that_lands_or_drives_gets_anyone_out_of_a_pen(void **state)
{
    (void)state;
    size_t pushes = 0;
    int64_t pinned_checks = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(30); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        uint64_t random = seed;
        struct rig *rig = rig_create(FIELD);
        rig->witness.allows_going_back = true;
        uint32_t prisoner = rig_join(rig, at(13, 13));
        build_pen(rig);
        rig->budget_steps = seed % 3 == 0 ? 0 : NAV_UNLIMITED;
        for (int i = 0; i < 40; i++) {
            harass(rig, &random, prisoner);
            rig_run(rig, random_between(&random, 0, 1500));
            assert_in_range(rig_where(rig, prisoner).x, 10000, 16000);
            assert_in_range(rig_where(rig, prisoner).z, 10000, 16000);
        }
        pushes += witness_reason_count(&rig->witness, prisoner, REASON_PUSHED);
        pinned_checks += rig->witness.pinned_checks;
        rig_destroy(rig);
    }
    assert_true(pushes > 0 && pinned_checks > 0);
}

// Reports touching something where the character was at that time on its newest path.
static void bump_at(struct rig *rig, uint32_t character, int64_t time_ms)
{
    struct motion motion = {0};
    motion_set_path(&motion, rig_path(rig, character)->motion);
    struct message_report report = {character, rig_path(rig, character)->seq, time_ms,
                                    .at = motion_position(&motion, time_ms)};
    motion_finish(&motion);
    rig_do(rig, (struct message){MESSAGE_BUMP, .report = report});
}

static void bump_takes_nobody_back_through_a_door(void **state)
{
    (void)state;
    for (int is_shut = 0; is_shut <= 1; is_shut++) {
        struct rig *rig = rig_create(ROOMS);
        rig->witness.allows_going_back = true;
        uint32_t player = rig_join(rig, at(12, 10));
        rig_move(rig, player, at(30, 10));
        rig_run(rig, 2200);
        rig_box(rig, "door", at(20, is_shut ? 10 : 2), 0.1, 3);
        bump_at(rig, player, 1800);
        ASSERT_NEAR(rig_where(rig, player), at(is_shut ? 20.8 : 19.2, 10), 0);
        rig_destroy(rig);
    }
}

static void bump_takes_nobody_farther_back_than_a_delay_explains(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t player = rig_join(rig, at(2, 10));
    rig_move(rig, player, at(30, 10));
    rig_run(rig, 2750);
    bump_at(rig, player, 0);
    ASSERT_NEAR(rig_where(rig, player), at(13, 10), 0);
    rig_destroy(rig);
}

static void bump_takes_nobody_back_over_a_closed_or_one_way_edge(void **state)
{
    (void)state;
    for (int is_one_way = 0; is_one_way <= 1; is_one_way++) {
        char json[400];
        snprintf(json, sizeof json,
                 "{'ground': [{'rect': [0, 0, 10, 4]}, {'rect': [10.2, 0, 20, 4]}], 'objects': ["
                 "{'id': 'plank', 'at': [10.1, 0, 2], 'graph': {'nodes': [[-0.6,0,0], [0.6,0,0]],"
                 " 'edges': [{'from': 0, 'to': 1, 'one_way': %s}]}}]}",
                 is_one_way ? "true" : "false");
        struct rig *rig = rig_create(json);
        uint32_t player = rig_join(rig, at(9, 2));
        rig_move(rig, player, at(18, 2));
        rig_run(rig, 480);
        rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {"plank", 0, is_one_way}});
        bump_at(rig, player, 0);
        ASSERT_NEAR(rig_where(rig, player), at(10.92, 2), 1);
        rig_destroy(rig);
    }
}

static void bump_on_a_path_that_has_yet_to_start_takes_nobody_ahead(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t player = rig_join(rig, at(2, 10));
    rig_do(rig, (struct message){MESSAGE_STEER, .command = {player, .direction = {1000, 0}}});
    rig_run(rig, 3100);
    assert_true(rig_path(rig, player)->motion.start_ms > rig->now_ms);
    bump_at(rig, player, rig->now_ms - 1);
    ASSERT_NEAR(rig_where(rig, player), at(14.4, 10), 1);
    rig_destroy(rig);
}

// Hills that are 3 m high and 12 m apart, on 40 x 40 m.
static struct world *hills_create(void)
{
    const int side = 41;
    char path[32];
    snprintf(path, sizeof path, "hills-%ld.obj", (long)getpid());
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int i = 0; i < side * side; i++) {
        int x = i % side;
        int z = i / side;
        fprintf(file, "v %d %.3f %d\n", x, 0.75 * (sin(x * 0.52) + sin(z * 0.52)), z);
    }
    for (int i = 1; i <= side * (side - 1); i++) {
        if (i % side != 0) {
            fprintf(file, "f %d %d %d %d\n", i, i + side, i + side + 1, i + 1);
        }
    }
    fclose(file);
    struct error error;
    struct world *world = load_world(path, &error);
    unlink(path);
    assert_non_null(world);
    return world;
}

static struct point3 point_on_top(uint64_t *random, struct bounds bounds)
{
    int32_t x = (int32_t)random_between(random, bounds.min.x, bounds.max.x);
    return (struct point3){x, POINT_TOPMOST,
                           (int32_t)random_between(random, bounds.min.z, bounds.max.z)};
}

static void command_at_random(struct rig *rig, uint64_t *random, uint32_t character)
{
    struct point3 here = rig_where(rig, character);
    struct point3 near = point_on_top(random, bounds_around(xz_of(here), 12000));
    struct message command = {MESSAGE_MOVE, .command = {character, .to = near}};
    int64_t choice = random_between(random, 0, 5);
    if (choice < 3) {
        // A tall and wide cart, which drives through the hills and makes for long steps aside.
        struct point3 from = {near.x, here.y - 5000, near.z};
        struct point3 to = {2 * here.x - near.x, from.y, 2 * here.z - near.z};
        struct point3 points[] = {from, to};
        struct message_put put = {"cart", .form = {SHAPE_SPEC_BOX, .size_mm = {5000, 12000, 5000}},
                                  .has_patrol = true, .patrol = {points, 2},
                                  .patrol_speed_mm_s = 3000};
        rig_do(rig, (struct message){MESSAGE_PUT, .put = put});
        command.type = choice == 0 ? MESSAGE_MOVE : MESSAGE_STOP;
    } else if (choice == 3) {
        command.type = MESSAGE_STEER;
        command.command.direction = point2_rotate((struct point2){1000, 0}, near.x % 360 * 1000);
    }
    rig_do(rig, command);
}

static void walk_among_carts(struct world *world)
{
    struct rig *rig = rig_adopt(world);
    rig_do(rig, (struct message){.type = MESSAGE_JOIN});
    uint32_t walker = rig_answer(rig, rig->last_request)->character.id;
    for (uint64_t seed = seeds_first(); seed < seeds_end(60); seed++) {
        uint64_t random = seed;
        // Steering must follow the ground too when the planner has no steps to spare.
        rig->budget_steps = seed % 4 == 0 ? 0 : NAV_UNLIMITED;
        command_at_random(rig, &random, walker);
        rig_run(rig, 4000);
    }
    size_t draped = 0;
    for (size_t i = 0; i < witness_path_count(&rig->witness, walker); i++) {
        const struct message_path *path = rig->witness.characters.items[walker].paths.items[i];
        draped += path->reason == REASON_PUSHED && path->motion.count > 2;
    }
    assert_true(draped > 0);
    rig_destroy(rig);
}

static void every_path_follows_hills(void **state)
{
    (void)state;
    if (!HAS_MESHES) {
        skip();
    }
    walk_among_carts(hills_create());
}

static void every_path_follows_a_public_level(void **state)
{
    (void)state;
    const char *data = getenv("WEND_DATA");
    if (!data || !HAS_MESHES) {
        print_message("skipped, since WEND_DATA is not set or meshes are not built\n");
        skip();
    }
    char path[4096];
    struct error error;
    snprintf(path, sizeof path, "%s/mesh/recast/undulating.obj", data);
    struct world *world = load_world(path, &error);
    if (!world) {
        fail_msg("%s", error.text);
    }
    walk_among_carts(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crate_pushes_nobody_through_a_door),
        cmocka_unit_test(one_between_two_doors_is_pinned_until_either_opens),
        cmocka_unit_test(cart_pushes_nobody_through_a_door_or_through_itself),
        cmocka_unit_test(start_under_a_crate_stays_on_its_side_of_a_door),
        cmocka_unit_test(nothing_that_lands_or_drives_gets_anyone_out_of_a_pen),
        cmocka_unit_test(bump_takes_nobody_back_through_a_door),
        cmocka_unit_test(bump_takes_nobody_farther_back_than_a_delay_explains),
        cmocka_unit_test(bump_takes_nobody_back_over_a_closed_or_one_way_edge),
        cmocka_unit_test(bump_on_a_path_that_has_yet_to_start_takes_nobody_ahead),
        cmocka_unit_test(every_path_follows_hills),
        cmocka_unit_test(every_path_follows_a_public_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
