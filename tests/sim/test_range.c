// A player learns only of what is in range of its character, and cannot shrink to slip through.
#include "sim/interest/interest.h"
#include "tests/sim/rig.h"

#define STRIP \
    "{'ground': [{'rect': [0, 0, 300, 20]}], 'spawns': [[10, 10]], 'radii': [0.4, 0.1, 1]}"

enum {
    PLAYER = 1,
    RANGE_MM = 40 * 1000,
};

static struct rig *rig_with_player(void)
{
    struct rig *rig = rig_create(STRIP);
    rig_enter(rig, PLAYER,
              (struct sim_rights){1, 4000, .range_mm = RANGE_MM, .at_least_default_radius = true});
    return rig;
}

static const struct message *join(struct rig *rig, int32_t radius_mm)
{
    return rig_ask(rig, PLAYER, (struct message){MESSAGE_JOIN, .join.radius_mm = radius_mm});
}

static const struct message *follow(struct rig *rig, uint32_t own, uint32_t target)
{
    struct message_command command = {own, .target = target, .distance_mm = 2000};
    return rig_ask(rig, PLAYER, (struct message){MESSAGE_FOLLOW, .command = command});
}

static void character_out_of_range_cannot_be_told_from_one_that_does_not_exist(void **state)
{
    (void)state;
    struct rig *rig = rig_with_player();
    uint32_t own = join(rig, 0)->character.id;
    const struct message *unknown = follow(rig, own, own + 1);
    const struct message *far = follow(rig, own, rig_join(rig, at(50.1, 10)));
    assert_refused(far, REFUSAL_NOT_FOUND);
    assert_string_equal(far->error.text, unknown->error.text);
    assert_refused(
        rig_ask(rig, PLAYER, (struct message){MESSAGE_STOP, .command.character = own + 1}),
        REFUSAL_NOT_FOUND);
    assert_int_equal(follow(rig, own, rig_join(rig, at(49.9, 10)))->type, MESSAGE_DONE);
    rig_destroy(rig);
}

static void following_ends_when_the_target_leaves_the_view(void **state)
{
    (void)state;
    for (int teleports = 0; teleports <= 1; teleports++) {
        struct rig *rig = rig_with_player();
        uint32_t own = join(rig, 0)->character.id;
        uint32_t target = rig_join(rig, at(20, 10));
        follow(rig, own, target);
        rig_do(rig, (struct message){MESSAGE_SPEED, .command = {target, .speed_mm_s = 14000}});
        rig_do(rig, (struct message){teleports ? MESSAGE_TELEPORT : MESSAGE_MOVE,
                                     .command = {target, .to = at(290, 10)}});
        while (plan_distance(rig_where(rig, own), rig_where(rig, target)) <= 45000) {
            assert_int_equal(rig_path(rig, own)->reason, REASON_FOLLOW);
            rig_run(rig, 10);
        }
        rig_run(rig, 260);
        assert_int_equal(rig_path(rig, own)->reason, REASON_STOP);
        size_t paths = witness_path_count(&rig->witness, own);
        rig_move(rig, target, at(15, 10));
        rig_run(rig, 30000);
        assert_int_equal(witness_path_count(&rig->witness, own), paths);
        rig_destroy(rig);
    }
}

// What the player is sent, through the interest management that a server has.
struct player_view {
    struct interest *interest;
    struct batch_reader *reader;
    size_t removals;
    int32_t farthest_x_mm;
};

static void receive(void *context, uint32_t peer, const struct batch *batch)
{
    struct player_view *view = context;
    struct message message;
    struct error error;
    assert_int_equal(peer, PLAYER);
    struct batch copy = {0};
    batch_append(&copy, batch);
    assert_true(batch_reader_open(view->reader, batch_bytes(&copy), &error));
    while (batch_reader_next(view->reader, &message, &error) == BATCH_MESSAGE) {
        view->removals +=
            message.type == MESSAGE_CHARACTER_GONE || message.type == MESSAGE_OBJECT_GONE;
        if (message.type == MESSAGE_PATH || message.type == MESSAGE_OBJECT) {
            int32_t x = message.type == MESSAGE_PATH ? message.path.motion.points[0].x
                                                     : message.object.at.x;
            view->farthest_x_mm = (int32_t)max_i64(view->farthest_x_mm, x);
        }
    }
    batch_finish(&copy);
}

static void player_is_not_told_where_something_jumps_to(void **state)
{
    (void)state;
    struct rig *rig = rig_with_player();
    struct player_view view = {.reader = batch_reader_create()};
    view.interest =
        interest_create(rig->sim, (struct interest_options){RANGE_MM, receive, .context = &view});
    rig->interest = view.interest;
    interest_enter(view.interest, PLAYER, (struct interest_rights){0}, false);
    interest_show(view.interest, PLAYER);
    uint32_t own = join(rig, 0)->character.id;
    uint32_t other = rig_join(rig, at(20, 10));
    rig_box(rig, "chest", at(15, 5), 1, 1);
    follow(rig, own, other);
    assert_int_equal(view.farthest_x_mm, 20000);
    rig_do(rig, (struct message){MESSAGE_TELEPORT, .command = {other, .to = at(250, 10)}});
    rig_move(rig, other, at(280, 3));
    rig_box(rig, "chest", at(270, 5), 1, 1);
    assert_int_equal(view.removals, 2);
    assert_int_equal(view.farthest_x_mm, 20000);
    interest_destroy(view.interest);
    batch_reader_destroy(view.reader);
    rig_destroy(rig);
}

static const struct message *query(struct rig *rig, enum message_type type, struct point3 from,
                                   struct point3 to)
{
    struct message_query query = {0, from, to, .range_mm = 250000, .seed = rig->last_request};
    return rig_ask(rig, PLAYER, (struct message){type, .query = query});
}

static void queries_keep_within_range(void **state)
{
    (void)state;
    static const enum message_type types[] = {MESSAGE_CAST, MESSAGE_FIND_NEAREST,
                                              MESSAGE_FIND_RANDOM};
    struct rig *rig = rig_with_player();
    assert_refused(query(rig, MESSAGE_CAST, at(10, 10), at(11, 10)), REFUSAL_FORBIDDEN);
    join(rig, 0);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        assert_refused(query(rig, types[i], at(51, 10), at(49, 10)), REFUSAL_FORBIDDEN);
        assert_int_not_equal(query(rig, types[i], at(49, 10), at(12, 10))->type, MESSAGE_ERROR);
    }
    assert_refused(query(rig, MESSAGE_CAST, at(10, 10), at(51, 10)), REFUSAL_FORBIDDEN);
    for (int i = 0; i < 50; i++) {
        const struct message *answer = query(rig, MESSAGE_FIND_RANDOM, at(30, 10), at(0, 0));
        assert_true(answer->point.found);
        ASSERT_NEAR(answer->point.at, at(10, 10), RANGE_MM);
    }
    // Its free side is out of range, and its near side is farther off than the range that is left.
    rig_box(rig, "block", at(43, 10), 16, 30);
    assert_false(query(rig, MESSAGE_FIND_NEAREST, at(49, 10), at(0, 0))->point.found);
    rig_destroy(rig);
}

static void radius_below_the_default_needs_a_right(void **state)
{
    (void)state;
    struct rig *rig = rig_with_player();
    assert_refused(join(rig, 100), REFUSAL_FORBIDDEN);
    assert_int_equal(join(rig, 300)->character.radius_mm, 400);
    rig_do(rig, (struct message){MESSAGE_JOIN, .join.radius_mm = 100});
    assert_int_equal(rig_answer(rig, rig->last_request)->character.radius_mm, 100);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(character_out_of_range_cannot_be_told_from_one_that_does_not_exist),
        cmocka_unit_test(following_ends_when_the_target_leaves_the_view),
        cmocka_unit_test(player_is_not_told_where_something_jumps_to),
        cmocka_unit_test(queries_keep_within_range),
        cmocka_unit_test(radius_below_the_default_needs_a_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
