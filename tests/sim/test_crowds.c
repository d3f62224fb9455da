// How solid characters treat each other. The rig checks at its end that no two ever overlapped.
#include "shared/base/random.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <stdio.h>

// Two rooms, joined by a door at (20, 10) that is wide enough for one.
#define DOOR                                                                                     \
    "{'ground': [{'rect': [0, 0, 19.8, 20]}, {'rect': [19, 9.4, 21, 10.6]}, {'rect': [20.2, 0, " \
    "40, 20]}]}"

static void set_solid(struct rig *rig, uint32_t character, bool solid)
{
    rig_do(rig, (struct message){
                    MESSAGE_SET,
                    .command = {character, .settings = {.has_solid = true, .solid = solid}}});
}

static uint32_t join_firm(struct rig *rig, struct point3 start)
{
    uint32_t character = rig_join(rig, start);
    rig_do(rig,
           (struct message){MESSAGE_SET, .command = {character, .settings = {.has_yields = true}}});
    return character;
}

static void command(struct rig *rig, enum message_type type, struct message_command fields)
{
    rig_do(rig, (struct message){type, .command = fields});
}

static void assert_idle(const struct rig *rig)
{
    assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
}

static void two_who_meet_head_on_keep_right_and_lose_little_time(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t east = rig_join(rig, at(14, 10));
    uint32_t west = rig_join(rig, at(26, 10));
    rig_move(rig, east, at(24.5, 10));
    rig_move(rig, west, at(12, 10));
    rig_run(rig, 1500);
    // Heading west, the right hand is towards -Z.
    assert_true(rig_where(rig, west).z < rig_where(rig, east).z - 500);
    rig_run(rig, 2400);
    ASSERT_NEAR(rig_where(rig, east), at(24.5, 10), 0);
    ASSERT_NEAR(rig_where(rig, west), at(12, 10), 0);
    rig_destroy(rig);
}

static void long_walk_alone_is_one_path(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 400, 20]}]}");
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(398, 10));
    rig_run(rig, 99000);
    assert_int_equal(witness_path_count(&rig->witness, walker), 2);
    ASSERT_NEAR(rig_where(rig, walker), at(398, 10), 0);
    assert_idle(rig);
    rig_destroy(rig);
}

static void crowd_settles_round_a_taken_goal(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    for (int i = 0; i < 40; i++) {
        int row = i / 5;
        rig_move(rig, rig_join(rig, at(2 + i % 5 * 1.5, 4 + row * 1.5)), at(28, 10));
    }
    rig_run(rig, 20000);
    size_t reached = 0;
    for (uint32_t id = 1; id <= 40; id++) {
        ASSERT_NEAR(rig_where(rig, id), at(28, 10), 5500);
        assert_false(rig_path(rig, id)->interim);
        reached +=
            rig_path(rig, id)->status == STATUS_REACHED && rig_path(rig, id)->motion.count > 1;
    }
    assert_int_equal(reached, 1);
    assert_idle(rig);
    rig_destroy(rig);
}

// Sends a crowd to a point beyond a door at (15.25, 8), and lets it come to rest.
static struct rig *gather_past_a_door(double width, uint32_t count, struct point3 goal)
{
    char world[256];
    (void)snprintf(world, sizeof world,
                   "{'ground': [{'rect': [0, 0, 15, 16]}, {'rect': [15, %g, 15.5, %g]}, "
                   "{'rect': [15.5, 0, 30.5, 16]}]}",
                   8 - width / 2, 8 + width / 2);
    struct rig *rig = rig_create(world);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 4;
        rig_move(rig, rig_join(rig, at(2 + i % 4 * 1.3, 4 + row * 1.3)), goal);
    }
    rig_run(rig, 90000);
    for (uint32_t id = 1; id <= count; id++) {
        assert_false(rig_path(rig, id)->interim);
        ASSERT_NEAR(rig_where(rig, id), goal, 7000);
    }
    assert_idle(rig);
    return rig;
}

static void crowd_sent_just_past_a_door_settles_beyond_it(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        struct rig *rig = gather_past_a_door(i % 2 ? 2 : 1.2, 36, at(i < 2 ? 18 : 20, 8));
        for (uint32_t id = 1; id <= 36; id++) {
            assert_true(rig_where(rig, id).x > 15500);
        }
        rig_destroy(rig);
    }
}

static void crowd_whose_goal_plugs_the_door_still_comes_to_rest(void **state)
{
    (void)state;
    rig_destroy(gather_past_a_door(1.2, 36, at(16.5, 8)));
}

static void walker_goes_round_a_long_line_that_does_not_yield(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 40, 40]}]}");
    for (int i = 0; i < 30; i++) {
        join_firm(rig, at(20, 0.5 + i * 0.95));
    }
    uint32_t walker = rig_join(rig, at(10, 2));
    rig_move(rig, walker, at(30, 2));
    rig_run(rig, 25000);
    ASSERT_NEAR(rig_where(rig, walker), at(30, 2), 0);
    assert_idle(rig);
    rig_destroy(rig);
}

static void those_behind_a_plugged_door_take_another(void **state)
{
    (void)state;
    struct rig *rig =
        rig_create("{'ground': [{'rect': [0, 0, 19.8, 40]}, {'rect': [19, 4.4, 21, 5.6]}, "
                   "{'rect': [19, 34.4, 21, 35.6]}, {'rect': [20.2, 0, 40, 40]}]}");
    uint32_t plug = join_firm(rig, at(20, 5));
    for (int i = 0; i < 8; i++) {
        rig_move(rig, rig_join(rig, at(6, 2 + i)), at(34, 2 + 2 * i));
    }
    rig_run(rig, 45000);
    for (uint32_t i = 0; i < 8; i++) {
        ASSERT_NEAR(rig_where(rig, plug + 1 + i), at(34, 2 + 2 * i), 0);
    }
    assert_idle(rig);
    rig_destroy(rig);
}

static void goal_that_is_left_in_time_is_reached_after_all(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t first = rig_join(rig, at(20, 10));
    uint32_t second = rig_join(rig, at(5, 10));
    rig_move(rig, second, at(20, 10));
    assert_int_equal(rig_path(rig, second)->status, STATUS_PARTIAL);
    rig_move(rig, first, at(30, 10));
    rig_run(rig, 4000);
    ASSERT_NEAR(rig_where(rig, second), at(20, 10), 0);
    assert_int_equal(rig_path(rig, second)->status, STATUS_REACHED);
    rig_destroy(rig);
}

static void idle_character_steps_out_of_a_door_and_goes_back(void **state)
{
    (void)state;
    struct rig *rig = rig_create(DOOR);
    uint32_t idler = rig_join(rig, at(20, 10));
    uint32_t walker = rig_join(rig, at(10, 10));
    rig_move(rig, walker, at(30, 10));
    rig_run(rig, 5500);
    ASSERT_NEAR(rig_where(rig, walker), at(30, 10), 0);
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, idler), at(20, 10), 0);
    // No client takes any of that for an arrival.
    for (size_t i = 1; i < witness_path_count(&rig->witness, idler); i++) {
        const struct message_path *path = rig->witness.characters.items[idler].paths.items[i];
        assert_true(path->interim || path->reason == REASON_STOP);
    }
    assert_idle(rig);
    rig_destroy(rig);
}

static void those_behind_a_plugged_door_sleep_until_it_clears(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        struct rig *rig = rig_create(DOOR);
        uint32_t plug = join_firm(rig, at(20, 10));
        for (int i = 0; i < 8; i++) {
            rig_move(rig, rig_join(rig, at(6, 3 + 2 * i)), at(34, 3 + 2 * i));
        }
        rig_run(rig, 15000);
        ASSERT_NEAR(rig_where(rig, plug), at(20, 10), 0);
        ASSERT_NEAR(rig_where(rig, plug + 1), at(20, 10), 7000);
        assert_idle(rig);
        const struct message clearings[] = {
            {MESSAGE_MOVE, .command = {plug, .to = at(25, 2)}},
            {MESSAGE_LEAVE, .command = {.character = plug}},
            {MESSAGE_SET, .command = {plug, .settings = {.has_yields = true, .yields = true}}},
            {MESSAGE_SET, .command = {plug, .settings = {.has_solid = true, .solid = false}}},
        };
        rig_do(rig, clearings[way]);
        rig_run(rig, 15000);
        for (uint32_t i = 0; i < 8; i++) {
            ASSERT_NEAR(rig_where(rig, plug + 1 + i), at(34, 3 + 2 * i), 0);
        }
        rig_destroy(rig);
    }
}

static void queue_closes_up_when_those_ahead_leave(void **state)
{
    (void)state;
    struct rig *rig = rig_create(DOOR);
    for (int i = 0; i < 40; i++) {
        int column = i / 8;
        uint32_t walker = rig_join(rig, at(18 - column, 6.5 + i % 8));
        command(rig, MESSAGE_SPEED, (struct message_command){walker, .speed_mm_s = 2000});
        rig_move(rig, walker, at(38 - 2 * column, 3 + i % 8 * 2));
        rig_run(rig, 10);
    }
    assert_true(witness_position(&rig->witness, 40, rig->now_ms + 12000).x < 20000);
    for (uint32_t id = 1; id < 36; id++) {
        command(rig, MESSAGE_LEAVE, (struct message_command){.character = id});
    }
    rig_run(rig, 8000);
    assert_true(rig_where(rig, 40).x > 21000);
    rig_destroy(rig);
}

static void stop_takes_effect_at_once_in_the_way_of_a_column(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    for (int i = 0; i < 10; i++) {
        rig_move(rig, rig_join(rig, at(10 - 0.9 * i, 10)), at(38 - 0.9 * i, 10));
    }
    rig_run(rig, 2000);
    struct point3 here = rig_where(rig, 1);
    command(rig, MESSAGE_STOP, (struct message_command){.character = 1});
    assert_int_equal(rig_path(rig, 1)->motion.start_ms, rig->now_ms);
    assert_int_equal(rig_path(rig, 1)->reason, REASON_STOP);
    rig_run(rig, 20000);
    ASSERT_NEAR(rig_where(rig, 1), here, 0);
    for (uint32_t i = 1; i < 10; i++) {
        ASSERT_NEAR(rig_where(rig, i + 1), at(38 - 0.9 * i, 10), 0);
    }
    rig_destroy(rig);
}

static void steering_slides_round_others_and_stops_at_a_plug(void **state)
{
    (void)state;
    struct rig *rig =
        rig_create("{'ground': [{'rect': [0, 0, 16, 20]}, {'rect': [0, 9.4, 40, 10.6]}]}");
    join_firm(rig, at(8, 4));
    uint32_t slider = rig_join(rig, at(2, 4));
    command(rig, MESSAGE_STEER, (struct message_command){slider, .direction = {1, 0}});
    uint32_t plug = join_firm(rig, at(20, 10));
    uint32_t player = rig_join(rig, at(2, 10));
    command(rig, MESSAGE_STEER, (struct message_command){player, .direction = {1, 0}});
    rig_run(rig, 3000);
    assert_in_range(rig_where(rig, slider).x, 13500, 14000);
    rig_run(rig, 4000);
    assert_in_range(rig_where(rig, player).x, 18400, 19400);
    rig_move(rig, plug, at(39, 10));
    rig_run(rig, 3000);
    assert_true(rig_where(rig, player).x > 24000);
    rig_destroy(rig);
}

static void followers_surround_their_target_and_keep_up(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t target = rig_join(rig, at(10, 10));
    for (int i = 0; i < 6; i++) {
        command(rig, MESSAGE_FOLLOW,
                (struct message_command){rig_join(rig, at(2, 4 + 2 * i)), .target = target});
    }
    for (int trip = 0; trip < 3; trip++) {
        struct point3 goal = at(trip % 2 ? 10 : 30, 10);
        rig_move(rig, target, goal);
        rig_run(rig, 12000);
        ASSERT_NEAR(rig_where(rig, target), goal, 0);
        for (uint32_t i = 1; i <= 6; i++) {
            ASSERT_NEAR(rig_where(rig, target + i), goal, 2500);
        }
        assert_idle(rig);
    }
    rig_destroy(rig);
}

static void spawn_and_teleport_take_the_nearest_free_place(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t first = rig_join(rig, at(18.5, 3));
    ASSERT_NEAR(rig_where(rig, rig_join(rig, at(18.5, 3))), rig_where(rig, first), 1050);
    for (int i = 0; i < 30; i++) {
        uint32_t other = rig_join(rig, i % 2 ? at(18.5, 3) : at(30, 10));
        command(rig, MESSAGE_TELEPORT, (struct message_command){other, .to = at(18.5, 3)});
        ASSERT_NEAR(rig_where(rig, other), at(18.5, 3), 5500);
        assert_true(rig_where(rig, other).x < 19000);
    }
    ASSERT_NEAR(rig_where(rig, first), at(18.5, 3), 0);
    assert_int_equal(rig->witness.pinned_checks, 0);
    rig_destroy(rig);
}

static void character_with_no_room_is_pinned_until_there_is_some(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 1.2, 1.2]}]}");
    uint32_t first = rig_join(rig, at(0.6, 0.6));
    uint32_t second = rig_join(rig, at(0.6, 0.6));
    struct sim_pose pose;
    rig_run(rig, 3000);
    assert_true(sim_pose_of(rig->sim, second, &pose) && pose.pinned);
    command(rig, MESSAGE_LEAVE, (struct message_command){.character = first});
    rig_run(rig, 1500);
    assert_true(sim_pose_of(rig->sim, second, &pose) && !pose.pinned);
    rig_destroy(rig);
}

static void object_that_lands_on_a_group_pushes_each_to_a_place_of_its_own(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    for (int i = 0; i < 49; i++) {
        int row = i / 7;
        rig_join(rig, at(17 + i % 7, 7 + row));
    }
    rig_box(rig, "crate", at(20, 10), 4, 4);
    rig_run(rig, 100);
    for (uint32_t id = 1; id <= 49; id++) {
        struct sim_pose pose;
        assert_true(sim_pose_of(rig->sim, id, &pose) && !pose.pinned);
    }
    rig_destroy(rig);
}

static void bridge_is_crossed_in_single_file_and_never_head_on(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {"far", 1, false}});
    for (int i = 0; i < 8; i++) {
        rig_move(rig, rig_join(rig, at(i % 2 ? 10 : 30, 1 + i)), at(i % 2 ? 36 : 4, 1 + i));
    }
    rig_run(rig, 40000);
    for (uint32_t i = 0; i < 8; i++) {
        ASSERT_NEAR(rig_where(rig, i + 1), at(i % 2 ? 36 : 4, 1 + i), 0);
        assert_int_equal(witness_reason_count(&rig->witness, i + 1, REASON_PUSHED), 0);
    }
    rig_destroy(rig);
}

static void of_two_who_face_each_other_on_a_bridge_one_backs_off(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {"far", 1, false}});
    uint32_t east = rig_join(rig, (struct point3){19000, 1000, 5000});
    uint32_t west = rig_join(rig, (struct point3){21000, 1000, 5000});
    rig_move(rig, east, at(36, 5));
    rig_move(rig, west, at(4, 5));
    rig_run(rig, 25000);
    ASSERT_NEAR(rig_where(rig, east), at(36, 5), 0);
    ASSERT_NEAR(rig_where(rig, west), at(4, 5), 0);
    rig_destroy(rig);
}

static void characters_on_stacked_floors_ignore_each_other(void **state)
{
    (void)state;
    struct rig *rig =
        rig_create("{'ground': [{'rect': [0, 0, 20, 9]}, {'rect': [0, 0, 20, 9], 'y': 2}]}");
    uint32_t below = rig_join(rig, at(10, 5));
    uint32_t above = rig_join(rig, (struct point3){2000, 2000, 5000});
    rig_move(rig, above, (struct point3){10000, 2000, 5000});
    rig_run(rig, 2000);
    ASSERT_NEAR(rig_where(rig, above), rig_where(rig, below), 0);
    assert_int_equal(witness_path_count(&rig->witness, below), 1);
    rig_destroy(rig);
}

static void host_decides_who_is_solid_whatever_the_world_says(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'solid': false, 'ground': [{'rect': [0, 0, 40, 20]}]}");
    rig_enter(rig, 1, (struct sim_rights){1, 4000, .place = true});
    uint32_t own = rig_join(rig, at(10, 10));
    uint32_t player =
        rig_ask(rig, 1, (struct message){MESSAGE_JOIN, .join = {true, .start = at(10, 10)}})
            ->character.id;
    assert_refused(rig_ask(rig, 1,
                           (struct message){MESSAGE_SET,
                                            .command = {player, .settings = {.has_solid = true}}}),
                   REFUSAL_FORBIDDEN);
    set_solid(rig, own, true);
    ASSERT_NEAR(rig_where(rig, player), rig_where(rig, own), 0);
    set_solid(rig, player, true);
    assert_in_range(lround(plan_distance(rig_where(rig, player), at(10, 10))), 800, 1050);
    rig_run(rig, 100);
    set_solid(rig, player, false);
    rig_move(rig, own, rig_where(rig, player));
    rig_run(rig, 1000);
    ASSERT_NEAR(rig_where(rig, player), rig_where(rig, own), 0);
    rig_destroy(rig);
}

// The sizes span a factor of 500, and the speeds one of 10,000.
static void no_size_or_speed_makes_two_overlap(void **state)
{
    (void)state;
    static const int32_t radii_mm[] = {10, 400, 5000};
    static const int32_t speeds_mm_s[] = {100, 4000, 60000, MOTION_SPEED_LIMIT_MM_S};
    for (uint64_t seed = seeds_first(); seed < seeds_end(10); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        uint64_t random = seed;
        struct rig *rig =
            rig_create("{'radii': [0.01, 0.4, 5], 'ground': [{'rect': [-40, -40, 40, 40]}]}");
        rig->witness.allows_any_rate = true;
        for (int i = 0; i < 16; i++) {
            struct message_join join = {true, at(0, 0), radii_mm[i < 2 ? 2 : i % 2],
                                        .speed_mm_s = speeds_mm_s[i / 2 % 4]};
            rig_do(rig, (struct message){MESSAGE_JOIN, .join = join});
        }
        for (int i = 0; i < 150; i++) {
            struct message_command fields = {.character = (uint32_t)random_between(&random, 1, 16)};
            fields.to.x = (int32_t)random_between(&random, -15000, 15000);
            fields.to.z = (int32_t)random_between(&random, -15000, 15000);
            command(rig, i % 4 == 0 ? MESSAGE_STOP : MESSAGE_MOVE, fields);
            rig_run(rig, random_between(&random, 1, 60));
        }
        rig_destroy(rig);
    }
}

// The commands all come at one time, which is far more than the simulation can plan at once.
static void overload_makes_characters_wait_and_all_still_arrive(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    for (int i = 0; i < 120; i++) {
        int row = i / 12;
        rig_join(rig, at(row < 5 ? 10 + row : 21 + row, 4 + i % 12));
    }
    for (uint32_t i = 0; i < 120; i++) {
        uint32_t row = i / 12;
        int64_t steps = sim_counts(rig->sim).steps;
        rig_move(rig, i + 1, at(row < 5 ? 38.0 - 1.8 * row : 1.8 * row - 7, 1 + i % 12 * 1.6));
        assert_in_range(sim_counts(rig->sim).steps - steps, 0, 8000);
    }
    assert_in_range(sim_counts(rig->sim).steps, 0, 30 * 1000);
    rig_run(rig, 60000);
    for (uint32_t i = 0; i < 120; i++) {
        uint32_t row = i / 12;
        ASSERT_NEAR(rig_where(rig, i + 1),
                    at(row < 5 ? 38.0 - 1.8 * row : 1.8 * row - 7, 1 + i % 12 * 1.6), 1500);
    }
    rig_destroy(rig);
}

// The check on which all of these rely must itself see an overlap that lasts under a millisecond.
static void continuous_check_finds_a_brief_overlap(void **state)
{
    (void)state;
    struct world *world = world_of(FIELD);
    struct tracks tracks = {.world = world};
    const struct point3 points[][2] = {{at(0, 0), at(20, 0)}, {at(20.5, 0.7), at(0, 0.7)}};
    for (uint32_t i = 0; i < 2; i++) {
        struct message character = {MESSAGE_CHARACTER, .character = {i + 1, .radius_mm = 400}};
        struct message path = {
            MESSAGE_PATH, .path = {i + 1, .motion = {0, MOTION_SPEED_LIMIT_MM_S, points[i], 2}}};
        tracks_see(&tracks, &(struct sim_event){0, SIM_EVERYONE, &character});
        tracks_see(&tracks, &(struct sim_event){0, SIM_EVERYONE, &path});
    }
    assert_int_equal(lround(tracks_closest(&tracks, 0, 100).gap_mm), -100);
    tracks_finish(&tracks);
    world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_who_meet_head_on_keep_right_and_lose_little_time),
        cmocka_unit_test(long_walk_alone_is_one_path),
        cmocka_unit_test(crowd_settles_round_a_taken_goal),
        cmocka_unit_test(crowd_sent_just_past_a_door_settles_beyond_it),
        cmocka_unit_test(crowd_whose_goal_plugs_the_door_still_comes_to_rest),
        cmocka_unit_test(walker_goes_round_a_long_line_that_does_not_yield),
        cmocka_unit_test(those_behind_a_plugged_door_take_another),
        cmocka_unit_test(goal_that_is_left_in_time_is_reached_after_all),
        cmocka_unit_test(idle_character_steps_out_of_a_door_and_goes_back),
        cmocka_unit_test(those_behind_a_plugged_door_sleep_until_it_clears),
        cmocka_unit_test(queue_closes_up_when_those_ahead_leave),
        cmocka_unit_test(stop_takes_effect_at_once_in_the_way_of_a_column),
        cmocka_unit_test(steering_slides_round_others_and_stops_at_a_plug),
        cmocka_unit_test(followers_surround_their_target_and_keep_up),
        cmocka_unit_test(spawn_and_teleport_take_the_nearest_free_place),
        cmocka_unit_test(character_with_no_room_is_pinned_until_there_is_some),
        cmocka_unit_test(object_that_lands_on_a_group_pushes_each_to_a_place_of_its_own),
        cmocka_unit_test(bridge_is_crossed_in_single_file_and_never_head_on),
        cmocka_unit_test(of_two_who_face_each_other_on_a_bridge_one_backs_off),
        cmocka_unit_test(characters_on_stacked_floors_ignore_each_other),
        cmocka_unit_test(host_decides_who_is_solid_whatever_the_world_says),
        cmocka_unit_test(no_size_or_speed_makes_two_overlap),
        cmocka_unit_test(overload_makes_characters_wait_and_all_still_arrive),
        cmocka_unit_test(continuous_check_finds_a_brief_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
