// A host's `limit`, `push` and trusted data, and who may not use them.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

enum {
    PLAYER = 1
};

static uint32_t join_player(struct rig *rig, struct point3 start)
{
    rig_enter(rig, PLAYER, (struct sim_rights){1, 9000, .place = true});
    return rig_ask(rig, PLAYER, (struct message){MESSAGE_JOIN, .join = {true, .start = start}})
        ->character.id;
}

static void ask(struct rig *rig, enum message_type type, struct message_command command)
{
    assert_int_equal(rig_ask(rig, PLAYER, (struct message){type, .command = command})->type,
                     MESSAGE_DONE);
}

static void limit_caps_the_speed_whatever_the_owner_asks(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t player = join_player(rig, at(2, 10));
    ask(rig, MESSAGE_MOVE, (struct message_command){player, .to = at(38, 10)});
    rig_run(rig, 1000);
    rig_limit(rig, player, 1000, 2000);
    rig_run(rig, 500);
    ask(rig, MESSAGE_SPEED, (struct message_command){player, .speed_mm_s = 8000});
    rig_run(rig, 1500);
    ASSERT_NEAR(rig_where(rig, player), at(8, 10), 5);
    rig_run(rig, 1000);
    ASSERT_NEAR(rig_where(rig, player), at(16, 10), 5);
    rig_destroy(rig);
}

static void rooted_character_keeps_its_newest_goal(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t player = join_player(rig, at(2, 10));
    ask(rig, MESSAGE_STEER, (struct message_command){player, .direction = {1, 0}});
    rig_run(rig, 1000);
    rig_limit(rig, player, 0, 5000);
    rig_run(rig, 1000);
    ask(rig, MESSAGE_MOVE, (struct message_command){player, .to = at(6, 18)});
    assert_true(rig_path(rig, player)->interim);
    rig_run(rig, 4000);
    ASSERT_NEAR(rig_where(rig, player), at(6, 10), 0);
    rig_run(rig, 2000);
    ASSERT_NEAR(rig_where(rig, player), at(6, 18), 0);
    rig_destroy(rig);
}

static void newer_limit_replaces_the_last_and_no_time_lifts_it(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_limit(rig, walker, 0, 500);
    rig_limit(rig, walker, 0, 60000);
    rig_move(rig, walker, at(38, 10));
    rig_run(rig, 1000);
    rig_limit(rig, walker, 0, 0);
    rig_run(rig, 1000);
    ASSERT_NEAR(rig_where(rig, walker), at(6, 10), 5);
    rig_destroy(rig);
}

static void rooted_character_does_not_step_aside_until_it_is_free(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 19, 20]}, {'rect': [19, 9.4, 21, "
                                 "10.6]}, {'rect': [21, 0, 40, 20]}]}");
    uint32_t plug = rig_join(rig, at(20, 10));
    uint32_t walker = rig_join(rig, at(15, 10));
    rig_limit(rig, plug, 0, 8000);
    rig_move(rig, walker, at(30, 10));
    rig_run(rig, 7900);
    ASSERT_NEAR(rig_where(rig, plug), at(20, 10), 0);
    rig_run(rig, 8000);
    ASSERT_NEAR(rig_where(rig, walker), at(30, 10), 0);
    rig_destroy(rig);
}

static void push_keeps_the_facing_and_then_the_goal(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(10, 10));
    rig_move(rig, walker, at(30, 10));
    rig_run(rig, 1000);
    rig_push(rig, walker, at(-3, 4), 500);
    rig_run(rig, 250);
    ASSERT_NEAR(rig_where(rig, walker), at(12.5, 12), 5);
    assert_int_equal(rig_yaw_mdeg(rig, walker), 90000);
    rig_run(rig, 250);
    ASSERT_NEAR(rig_where(rig, walker), at(11, 14), 5);
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, walker), at(30, 10), 0);
    rig_destroy(rig);
}

static void owner_cannot_walk_out_of_a_push(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t player = join_player(rig, at(10, 10));
    rig->witness.allows_any_rate = true;
    rig_push(rig, player, at(5, 0), 1000);
    uint32_t seq = rig_path(rig, player)->seq - 1;
    ask(rig, MESSAGE_STEER, (struct message_command){player, .direction = {-1, 0}});
    rig_run(rig, 300);
    ask(rig, MESSAGE_STOP, (struct message_command){.character = player});
    rig_ask(rig, PLAYER,
            (struct message){MESSAGE_BUMP,
                             .report = {player, seq, rig->now_ms - 200, .at = at(11, 10)}});
    rig_run(rig, 2000);
    ASSERT_NEAR(rig_where(rig, player), at(15, 10), 0);
    rig_destroy(rig);
}

static void push_stops_at_anything_solid(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t ids[4];
    for (int i = 0; i < 4; i++) {
        ids[i] = rig_join(rig, at(10, 3 + 4 * i));
    }
    rig_box(rig, "crate", at(6, 7), 2, 2);
    rig_join(rig, at(6, 11));
    for (int i = 0; i < 4; i++) {
        rig_push(rig, ids[i], at(-20, 0), 1000);
    }
    rig_run(rig, 50);
    rig_box(rig, "late", at(4, 15), 2, 2);
    rig_run(rig, 2000);
    ASSERT_NEAR(rig_where(rig, ids[0]), at(0.4, 3), 5);
    ASSERT_NEAR(rig_where(rig, ids[1]), at(7.4, 7), 5);
    ASSERT_NEAR(rig_where(rig, ids[2]), at(6.85, 11), 100);
    ASSERT_NEAR(rig_where(rig, ids[3]), at(5.4, 15), 50);
    rig_destroy(rig);
}

static void rooted_character_can_be_pushed(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(10, 10));
    rig_move(rig, walker, at(30, 10));
    rig_limit(rig, walker, 0, 5000);
    rig_push(rig, walker, at(0, 2), 200);
    rig_run(rig, 3000);
    ASSERT_NEAR(rig_where(rig, walker), at(10, 12), 0);
    rig_destroy(rig);
}

static void player_is_refused_what_only_hosts_may_do(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t player = join_player(rig, at(10, 10));
    const struct message requests[] = {
        {MESSAGE_LIMIT, .command = {player, .speed_mm_s = 0}},
        {MESSAGE_PUSH, .command = {player, .direction = {1000, 0}, .duration_ms = 1}},
        {MESSAGE_SET, .command = {player, .settings = {.has_keys = true, .filter.keys = 1}}},
        {MESSAGE_SET, .command = {player, .settings = {.has_layer = true}}},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        assert_refused(rig_ask(rig, PLAYER, requests[i]), REFUSAL_FORBIDDEN);
    }
    assert_refused(
        rig_ask(rig, HOST,
                (struct message){MESSAGE_PUSH,
                                 .command = {player, .direction = {201000, 0}, .duration_ms = 1}}),
        REFUSAL_LIMIT);
    assert_int_equal(witness_path_count(&rig->witness, player), 1);
    rig_destroy(rig);
}

static void player_writes_its_data_only_until_a_host_has(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t player = join_player(rig, at(10, 10));
    struct message_command own = {player, .has_data = true, .data = {(const uint8_t *)"own", 3}};
    struct message_command team = {player, .has_data = true, .data = {(const uint8_t *)"team", 4}};
    ask(rig, MESSAGE_SET, own);
    assert_false(rig->witness.characters.items[player].state->is_data_trusted);
    rig_do(rig, (struct message){MESSAGE_SET, .command = team});
    assert_refused(rig_ask(rig, PLAYER, (struct message){MESSAGE_SET, .command = own}),
                   REFUSAL_FORBIDDEN);
    assert_refused(rig_ask(rig, PLAYER, (struct message){MESSAGE_SET_DATA, .command = own}),
                   REFUSAL_FORBIDDEN);
    assert_true(bytes_equal(rig->witness.characters.items[player].state->data, team.data));
    assert_true(rig->witness.characters.items[player].state->is_data_trusted);
    rig_destroy(rig);
}

static void search_is_answered_to_the_host_that_asked(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t player = join_player(rig, at(5, 5));
    rig->budget_steps = 0;
    assert_null(
        rig_ask(rig, HOST, (struct message){MESSAGE_MOVE, .command = {player, .to = at(35, 5)}}));
    uint32_t request = rig->last_request;
    rig_limit(rig, player, 2000, 100000);
    rig_run(rig, 100);
    const struct message *answer = rig_answer(rig, request);
    assert_non_null(answer);
    for (size_t i = 0; i < rig->witness.events.count; i++) {
        assert_true(rig->witness.events.items[i].message != answer ||
                    rig->witness.events.items[i].peer == HOST);
    }
    assert_int_equal(rig_path(rig, player)->motion.speed_mm_s, 2000);
    rig_destroy(rig);
}

static void steering_slides_at_the_share_of_its_speed_along_the_wall(void **state)
{
    (void)state;
    static const double degrees[] = {1, 4, 6, 30, 60, 85};
    for (size_t i = 0; i < 2 * COUNT_OF(degrees); i++) {
        struct rig *rig = rig_create(FIELD);
        double angle = degrees[i / 2] * acos(-1) / 180;
        uint32_t walker = rig_join(rig, at(2, 0.4));
        rig_set(rig, walker, (struct message_settings){.has_solid = true, .solid = i % 2});
        rig_steer(rig, walker, (int32_t)lround(1e6 * sin(angle)),
                  (int32_t)lround(-1e6 * cos(angle)));
        rig_run(rig, 8000);
        ASSERT_NEAR(rig_where(rig, walker), at(2 + 32 * sin(angle), 0.4), 40);
        rig_destroy(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limit_caps_the_speed_whatever_the_owner_asks),
        cmocka_unit_test(rooted_character_keeps_its_newest_goal),
        cmocka_unit_test(newer_limit_replaces_the_last_and_no_time_lifts_it),
        cmocka_unit_test(rooted_character_does_not_step_aside_until_it_is_free),
        cmocka_unit_test(push_keeps_the_facing_and_then_the_goal),
        cmocka_unit_test(owner_cannot_walk_out_of_a_push),
        cmocka_unit_test(push_stops_at_anything_solid),
        cmocka_unit_test(rooted_character_can_be_pushed),
        cmocka_unit_test(player_is_refused_what_only_hosts_may_do),
        cmocka_unit_test(player_writes_its_data_only_until_a_host_has),
        cmocka_unit_test(search_is_answered_to_the_host_that_asked),
        cmocka_unit_test(steering_slides_at_the_share_of_its_speed_along_the_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
