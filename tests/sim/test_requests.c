// Who may ask for what, edits, queries, and plans that outlast their budget.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

enum {
    PLAYER = 1,
    SPECTATOR = 2,
};

static void only_a_host_commands_anothers_character(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_enter(rig, PLAYER,
              (struct sim_rights){9, 9000, .place = true, .edit = true, .edits_only = true});
    struct message_command command = {
        walker,           at(5, 5),           .direction = {1, 0}, .speed_mm_s = 1000,
        .target = walker, .distance_mm = 1000};
    for (enum message_type type = MESSAGE_LEAVE; type <= MESSAGE_FOLLOW; type++) {
        assert_refused(rig_ask(rig, PLAYER, (struct message){type, .command = command}),
                       REFUSAL_FORBIDDEN);
    }
    for (enum message_type type = MESSAGE_COLLISION; type <= MESSAGE_BUMP; type++) {
        assert_refused(rig_ask(rig, PLAYER, (struct message){type, .report = {walker, .seq = 1}}),
                       REFUSAL_FORBIDDEN);
    }
    assert_int_equal(witness_path_count(&rig->witness, walker), 1);
    rig_destroy(rig);
}

static void player_and_spectator_keep_to_their_rights(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    rig_enter(rig, PLAYER, (struct sim_rights){1, .top_speed_mm_s = 3000});
    rig_enter(rig, SPECTATOR, (struct sim_rights){0});
    struct message join = {.type = MESSAGE_JOIN};
    assert_refused(rig_ask(rig, SPECTATOR, join), REFUSAL_FORBIDDEN);
    assert_refused(
        rig_ask(rig, PLAYER, (struct message){MESSAGE_JOIN, .join = {true, .start = at(2, 2)}}),
        REFUSAL_FORBIDDEN);
    uint32_t own = rig_ask(rig, PLAYER, join)->character.id;
    assert_int_equal(rig_path(rig, own)->motion.speed_mm_s, 3000);
    const struct message forbidden[] = {
        join,
        {MESSAGE_SPEED, .command = {own, .speed_mm_s = 3001}},
        {MESSAGE_TELEPORT, .command = {own, .to = at(2, 2)}},
        {MESSAGE_PUT, .put.name = "crate"},
        {MESSAGE_REMOVE, .remove.name = "crate"},
        {MESSAGE_SET_EDGE, .edge.name = "bridge"},
    };
    for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
        assert_refused(rig_ask(rig, PLAYER, forbidden[i]), REFUSAL_FORBIDDEN);
    }
    sim_apply(rig->sim, &(struct sim_input){SIM_INPUT_EXIT, .peer = PLAYER});
    assert_int_equal(ARRAY_LAST(rig->witness.events).message->type, MESSAGE_CHARACTER_GONE);
    rig_destroy(rig);
}

static void bad_edit_is_refused_and_changes_nothing(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    const struct shape_spec box = {SHAPE_SPEC_BOX, .size_mm = {1000, 1000, 1000}};
    const struct point2 bow_tie[] = {{0, 0}, {1000, 1000}, {1000, 0}, {0, 1000}};
    const struct shape_spec crossed = {
        SHAPE_SPEC_OUTLINE, {0, 1000, 0}, bow_tie, COUNT_OF(bow_tie)};
    const struct point3 loop[] = {at(1, 1), at(5, 1)};
    const struct message invalid[] = {
        {MESSAGE_PUT, .put = {"new", .has_at = true}},
        {MESSAGE_PUT, .put = {"new", .form = box}},
        {MESSAGE_PUT, .put = {"new", .form = crossed, .has_at = true}},
        {MESSAGE_PUT, .put = {"new", "bridge", .has_at = true}},
        {MESSAGE_PUT, .put = {"new", .form = box, .has_at = true, .at = {-9, POINT_TOPMOST, 0}}},
        {MESSAGE_PUT, .put = {"new", .form = box, .has_patrol = true, .patrol = {loop, 2}}},
        {MESSAGE_PUT, .put = {"near", .has_at = true}},
        {MESSAGE_REMOVE, .remove = {"near"}},
    };
    const struct message missing[] = {
        {MESSAGE_PUT, .put = {"new", "piano", .has_at = true}},
        {MESSAGE_REMOVE, .remove = {"new"}},
        {MESSAGE_SET_EDGE, .edge = {"near", 3, false}},
    };
    size_t before = rig->witness.events.count;
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        assert_refused(rig_ask(rig, HOST, invalid[i]), REFUSAL_INVALID);
    }
    for (size_t i = 0; i < COUNT_OF(missing); i++) {
        assert_refused(rig_ask(rig, HOST, missing[i]), REFUSAL_NOT_FOUND);
    }
    assert_int_equal(rig->witness.events.count - before, COUNT_OF(invalid) + COUNT_OF(missing));
    rig_destroy(rig);
}

static void put_keeps_what_it_leaves_out(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t id = rig_box(rig, "crate", at(5, 5), 3, 1);
    rig_do(rig, (struct message){MESSAGE_PUT, .put = {"crate", .has_yaw = true, .yaw_mdeg = 30}});
    struct message_put put = {"crate", .has_at = true, .at = {9000, POINT_TOPMOST, 5000}};
    rig_do(rig, (struct message){MESSAGE_PUT, .put = put});
    struct obstacle crate = rig->witness.objects.items[id].obstacle;
    assert_true(point3_equal(crate.at, at(9, 5)));
    assert_int_equal(crate.yaw_mdeg, 30);
    assert_int_equal(crate.shape->size_mm.x, 3000);
    rig_destroy(rig);
}

static void queries_see_a_patrol_where_it_stands(void **state)
{
    (void)state;
    struct rig *rig =
        rig_create("{'ground': [{'rect': [0, 0, 40, 20]}], 'objects': [{'id': 'cart',"
                   " 'box': [2, 1, 2], 'patrol': {'points': [[20, 0, 2], [20, 0, 18]],"
                   " 'speed': 1}}]}");
    struct message query = {MESSAGE_CAST, .query = {.from = at(2, 10), .to = at(38, 10)}};
    assert_int_equal(rig_ask(rig, HOST, query)->hit.kind, HIT_NOTHING);
    rig_run(rig, 8000);
    struct message_hit hit = rig_ask(rig, HOST, query)->hit;
    assert_int_equal(hit.kind, HIT_OBJECT);
    assert_int_equal(hit.object, 1);
    ASSERT_NEAR(hit.at, at(18.6, 10), 5);

    query.type = MESSAGE_FIND_ROUTE;
    assert_int_equal(rig_ask(rig, HOST, query)->route.points.count, 4);

    query =
        (struct message){MESSAGE_FIND_NEAREST, .query = {.from = at(20.5, 10), .range_mm = 3000}};
    ASSERT_NEAR(rig_ask(rig, HOST, query)->point.at, at(21.4, 10), 5);
    query.query.range_mm = 500;
    assert_false(rig_ask(rig, HOST, query)->point.found);

    query = (struct message){MESSAGE_FIND_RANDOM, .query = {.from = at(9, 9), .range_mm = 3000}};
    struct point3 drawn = rig_ask(rig, HOST, query)->point.at;
    ASSERT_NEAR(drawn, at(9, 9), 3000);
    assert_true(point3_equal(rig_ask(rig, HOST, query)->point.at, drawn));
    query.query.seed++;
    assert_false(point3_equal(rig_ask(rig, HOST, query)->point.at, drawn));
    rig_destroy(rig);
}

static void hard_plan_halts_its_character_and_delays_nobody_else(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t slow = rig_join(rig, at(2, 2));
    uint32_t quick = rig_join(rig, at(2, 18));
    rig_move(rig, slow, at(18, 2));
    rig_run(rig, 1000);
    rig->budget_steps = 0;
    rig->searches_held = true;
    rig_move(rig, slow, at(38, 2));
    uint32_t request = rig->last_request;
    rig->budget_steps = NAV_UNLIMITED;
    rig_move(rig, quick, at(38, 18));
    rig_run(rig, 1000);
    assert_null(rig_answer(rig, request));
    ASSERT_NEAR(rig_where(rig, slow), at(6, 2), 0);
    rig->searches_held = false;
    rig_run(rig, 12000);
    assert_int_equal(rig_answer(rig, request)->type, MESSAGE_DONE);
    assert_int_equal(rig_path(rig, slow)->reason, REASON_MOVE);
    ASSERT_NEAR(rig_where(rig, slow), at(38, 2), 0);
    rig_destroy(rig);
}

static struct rig *rig_with_held_searches(const char *world)
{
    struct rig *rig = rig_create(world);
    rig->budget_steps = 0;
    rig->searches_held = true;
    return rig;
}

static void finished_search_is_checked_against_the_world_as_it_stands(void **state)
{
    (void)state;
    struct rig *rig = rig_with_held_searches(RIVER);
    uint32_t over_bridge = rig_join(rig, at(2, 5));
    uint32_t past_crate = rig_join(rig, at(27, 18));
    uint32_t to_crate = rig_join(rig, at(27, 2));
    rig_box(rig, "lid", at(35, 2), 2, 2);
    rig_move(rig, to_crate, at(35, 2));
    rig_move(rig, over_bridge, at(30, 5));
    rig_move(rig, past_crate, at(38, 18));
    rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {"near", 1, false}});
    rig_box(rig, "crate", at(33, 18), 1, 1);
    rig_remove(rig, "lid");
    rig->searches_held = false;
    rig_run(rig, 20000);
    assert_int_equal(witness_path_count(&rig->witness, over_bridge), 2);
    assert_int_equal(rig_path(rig, over_bridge)->motion.points[1].z, 15000);
    assert_int_equal(witness_path_count(&rig->witness, past_crate), 2);
    ASSERT_NEAR(rig_where(rig, past_crate), at(38, 18), 0);
    ASSERT_NEAR(rig_where(rig, to_crate), at(35, 2), 0);
    rig_destroy(rig);
}

static void newer_command_ends_a_search_and_both_are_answered(void **state)
{
    (void)state;
    struct rig *rig = rig_with_held_searches(FIELD);
    uint32_t walker = rig_join(rig, at(2, 2));
    rig_move(rig, walker, at(38, 2));
    rig_move(rig, walker, at(2, 6));
    rig->searches_held = false;
    rig_run(rig, 2000);
    assert_non_null(rig_answer(rig, rig->last_request - 1));
    assert_non_null(rig_answer(rig, rig->last_request));
    ASSERT_NEAR(rig_where(rig, walker), at(2, 6), 0);
    rig_destroy(rig);
}

static void one_peers_searches_are_capped_and_leave_room_for_others(void **state)
{
    (void)state;
    struct rig *rig = rig_with_held_searches(ROOMS);
    rig_enter(rig, SPECTATOR, (struct sim_rights){0});
    struct message query = {MESSAGE_FIND_ROUTE, .query = {.from = at(2, 2), .to = at(38, 2)}};
    for (int i = 0; i < SIM_PEER_SEARCH_LIMIT; i++) {
        assert_null(rig_ask(rig, SPECTATOR, query));
    }
    assert_refused(rig_ask(rig, SPECTATOR, query), REFUSAL_LIMIT);
    assert_null(rig_ask(rig, HOST, query));
    rig->searches_held = false;
    rig_run(rig, 50);
    assert_int_equal(rig_answer(rig, rig->last_request)->route.status, STATUS_REACHED);
    assert_null(rig_answer(rig, SIM_PEER_SEARCH_LIMIT));
    sim_apply(rig->sim, &(struct sim_input){SIM_INPUT_EXIT, .peer = SPECTATOR});
    assert_int_equal(sim_work(rig->sim, NAV_UNLIMITED), 0);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_host_commands_anothers_character),
        cmocka_unit_test(player_and_spectator_keep_to_their_rights),
        cmocka_unit_test(bad_edit_is_refused_and_changes_nothing),
        cmocka_unit_test(put_keeps_what_it_leaves_out),
        cmocka_unit_test(queries_see_a_patrol_where_it_stands),
        cmocka_unit_test(hard_plan_halts_its_character_and_delays_nobody_else),
        cmocka_unit_test(finished_search_is_checked_against_the_world_as_it_stands),
        cmocka_unit_test(newer_command_ends_a_search_and_both_are_answered),
        cmocka_unit_test(one_peers_searches_are_capped_and_leave_room_for_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
