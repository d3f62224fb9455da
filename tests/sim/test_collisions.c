// The rules by which characters and still objects meet. The rig checks throughout that no one is
// ever inside anything.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

struct meeting {
    struct rig *rig;
    uint32_t walker;
    uint32_t seq;
    uint32_t crate;
    int64_t contact_ms;
};

// A character crosses the field, and a crate lands in its way.
static struct meeting meet_crate(void)
{
    struct meeting meeting = {.rig = rig_create(FIELD)};
    meeting.walker = rig_join(meeting.rig, at(2, 10));
    rig_move(meeting.rig, meeting.walker, at(38, 10));
    meeting.seq = rig_path(meeting.rig, meeting.walker)->seq;
    meeting.crate = rig_box(meeting.rig, "crate", at(20, 10), 2, 2);
    meeting.contact_ms = rig_contact_ms(meeting.rig, meeting.walker, meeting.crate);
    assert_in_range(meeting.contact_ms, 4148, 4152);
    assert_int_equal(rig_path(meeting.rig, meeting.walker)->seq, meeting.seq);
    return meeting;
}

static void report_brings_one_replan_however_often_it_is_repeated(void **state)
{
    (void)state;
    struct meeting m = meet_crate();
    rig_run(m.rig, m.contact_ms - 300);
    for (int i = 0; i < 3; i++) {
        rig_report(m.rig, m.walker, m.seq, m.crate, m.contact_ms);
        rig_run(m.rig, 70);
    }
    rig_run(m.rig, 10000);
    const struct message_path *path = rig_path(m.rig, m.walker);
    assert_int_equal(path->seq, m.seq + 1);
    assert_int_equal(path->reason, REASON_COLLISION);
    assert_int_equal(path->motion.start_ms, m.contact_ms - 200);
    ASSERT_NEAR(rig_where(m.rig, m.walker), at(38, 10), 0);
    rig_destroy(m.rig);
}

static void stale_and_false_reports_change_nothing(void **state)
{
    (void)state;
    struct meeting m = meet_crate();
    uint32_t aside = rig_box(m.rig, "aside", at(20, 2), 2, 2);
    rig_run(m.rig, m.contact_ms - 400);
    rig_report(m.rig, m.walker, m.seq - 1, m.crate, m.contact_ms);
    rig_report(m.rig, m.walker, m.seq + 1, m.crate, m.contact_ms);
    rig_report(m.rig, m.walker, m.seq, aside, m.contact_ms);
    rig_report(m.rig, m.walker, m.seq, 999, m.contact_ms);
    rig_box(m.rig, "crate", at(24, 10), 2, 2);
    rig_report(m.rig, m.walker, m.seq, m.crate, m.contact_ms);
    rig_remove(m.rig, "crate");
    rig_report(m.rig, m.walker, m.seq, m.crate, m.contact_ms);
    rig_run(m.rig, 10000);
    assert_int_equal(rig_path(m.rig, m.walker)->seq, m.seq);
    rig_destroy(m.rig);
}

static void silent_client_is_replanned_100_ms_before_the_contact(void **state)
{
    (void)state;
    struct meeting m = meet_crate();
    rig_run(m.rig, m.contact_ms - SIM_REPLAN_LEAD_MS - 1);
    assert_int_equal(rig_path(m.rig, m.walker)->seq, m.seq);
    rig_run(m.rig, 1);
    assert_int_equal(rig_path(m.rig, m.walker)->reason, REASON_BLOCKED);
    rig_run(m.rig, 10000);
    assert_int_equal(rig_path(m.rig, m.walker)->seq, m.seq + 1);
    ASSERT_NEAR(rig_where(m.rig, m.walker), at(38, 10), 0);
    rig_destroy(m.rig);
}

static void walking_through_others_costs_nothing_until_the_path_ends(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'solid': false, 'ground': [{'rect': [0, 0, 40, 20]}]}");
    uint32_t walker = rig_join(rig, at(2, 10));
    assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
    rig_move(rig, walker, at(38, 10));
    rig_box(rig, "aside", at(20, 2), 2, 2);
    assert_int_equal(sim_next_due_ms(rig->sim), 9000);
    rig_run(rig, 9000);
    assert_true(sim_next_due_ms(rig->sim) == INT64_MAX);
    rig_destroy(rig);
}

static void object_that_lands_on_a_walker_pushes_it_out_and_it_goes_on(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(38, 10));
    rig_run(rig, 2000);
    rig_box(rig, "crate", at(10, 10.5), 4, 2);
    assert_int_equal(rig_path(rig, walker)->reason, REASON_PUSHED);
    ASSERT_NEAR(rig_where(rig, walker), at(10, 9.1), 5);
    rig_run(rig, 8000);
    ASSERT_NEAR(rig_where(rig, walker), at(38, 10), 0);
    rig_destroy(rig);
}

static void push_never_goes_through_a_wall(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 40, 20]}], 'objects': [{'id': 'wall',"
                                 " 'box': [0.1, 3, 20], 'at': [20, 0, 10]}]}");
    uint32_t walker = rig_join(rig, at(19.4, 10));
    rig_box(rig, "crate", at(17, 10), 6, 8);
    assert_true(rig_where(rig, walker).x < 20000);
    assert_in_range(lround(plan_distance(rig_where(rig, walker), at(19.4, 10))), 4400, 4410);
    rig_destroy(rig);
}

static void pinned_character_stands_still_until_it_is_free(void **state)
{
    (void)state;
    struct rig *rig = rig_create("{'ground': [{'rect': [0, 0, 6, 6]}]}");
    uint32_t walker = rig_join(rig, at(1, 3));
    rig_move(rig, walker, at(5, 3));
    rig_run(rig, 250);
    rig_box(rig, "lid", at(3, 3), 8, 8);
    rig_run(rig, 3000);
    struct sim_pose sighting;
    assert_true(sim_pose_of(rig->sim, walker, &sighting));
    assert_true(sighting.pinned);
    ASSERT_NEAR(sighting.at, at(2, 3), 0);
    assert_int_equal(witness_path_count(&rig->witness, walker), 3);
    rig_remove(rig, "lid");
    rig_run(rig, 1500);
    assert_int_equal(rig_path(rig, walker)->reason, REASON_RESUMED);
    ASSERT_NEAR(rig_where(rig, walker), at(5, 3), 0);
    rig_destroy(rig);
}

static void cut_off_character_waits_quietly_and_goes_on_when_a_way_opens(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t walker = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(38, 10));
    rig_box(rig, "door", at(20, 10), 0.2, 3);
    rig_run(rig, 6000);
    assert_int_equal(rig_path(rig, walker)->status, STATUS_PARTIAL);
    ASSERT_NEAR(rig_where(rig, walker), at(19.5, 10), 10);
    size_t paths = witness_path_count(&rig->witness, walker);
    for (int i = 0; i < 20; i++) {
        rig_box(rig, "elsewhere", at(5 + i % 2, 3), 1, 1);
        rig_run(rig, 300);
    }
    assert_int_equal(witness_path_count(&rig->witness, walker), paths);
    rig_box(rig, "door", at(30, 2), 0.2, 3);
    rig_run(rig, 8000);
    assert_int_equal(rig_path(rig, walker)->reason, REASON_RESUMED);
    ASSERT_NEAR(rig_where(rig, walker), at(38, 10), 0);
    rig_destroy(rig);
}

// A walker sets out round one side of a crate, which then slides that way. Returns whether the
// replan keeps to that side.
static bool keeps_side(int side, double slid_to)
{
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(12, 10));
    rig_box(rig, "crate", at(20, 10 - side * 0.2), 2, 8);
    rig_move(rig, walker, at(28, 10));
    assert_int_equal(sign_of(rig_path(rig, walker)->motion.points[1].z - 10000), side);
    uint32_t crate = rig_box(rig, "crate", at(20, 10 + side * slid_to), 2, 8);
    rig_report(rig, walker, 2, crate, rig_contact_ms(rig, walker, crate));
    const struct message_path *path = rig_path(rig, walker);
    assert_int_equal(path->reason, REASON_COLLISION);
    bool kept = sign_of(path->motion.points[1].z - 10000) == side;
    rig_run(rig, 8000);
    ASSERT_NEAR(rig_where(rig, walker), at(28, 10), 0);
    rig_destroy(rig);
    return kept;
}

static void replan_keeps_its_side_unless_the_other_is_clearly_shorter(void **state)
{
    (void)state;
    for (int side = -1; side <= 1; side += 2) {
        assert_true(keeps_side(side, 0.7));
        assert_false(keeps_side(side, 3));
    }
}

static void set_edge(struct rig *rig, const char *name, bool passable)
{
    rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {name, 1, passable}});
}

static bool crosses_at(const struct message_path *path, int32_t z)
{
    for (size_t i = 0; i < path->motion.count; i++) {
        if (path->motion.points[i].x == 24000 && path->motion.points[i].z == z) {
            return true;
        }
    }
    return false;
}

static void paths_react_to_edges_that_close_and_open(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    uint32_t walker = rig_join(rig, at(2, 5));
    uint32_t other = rig_join(rig, at(2, 15));
    rig_move(rig, walker, at(38, 5));
    rig_move(rig, other, at(38, 15));
    rig_run(rig, 500);
    set_edge(rig, "near", false);
    assert_int_equal(rig_path(rig, walker)->reason, REASON_BLOCKED);
    assert_true(crosses_at(rig_path(rig, walker), 15000));
    assert_int_equal(rig_path(rig, other)->reason, REASON_MOVE);
    set_edge(rig, "far", false);
    assert_int_equal(rig_path(rig, walker)->status, STATUS_PARTIAL);
    rig_run(rig, 8000);
    set_edge(rig, "near", true);
    rig_run(rig, 15000);
    ASSERT_NEAR(rig_where(rig, walker), at(38, 5), 0);
    ASSERT_NEAR(rig_where(rig, other), at(38, 15), 0);
    rig_destroy(rig);
}

static const struct message *bump(struct rig *rig, uint32_t walker, struct point3 spot,
                                  int64_t ago_ms)
{
    struct message_report report = {walker, rig_path(rig, walker)->seq, rig->now_ms - ago_ms,
                                    .at = spot};
    return rig_ask(rig, HOST, (struct message){MESSAGE_BUMP, .report = report});
}

static void bump_marks_the_spot_for_that_character_alone_and_for_a_time(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    rig->witness.allows_going_back = true;
    uint32_t walker = rig_join(rig, at(2, 10));
    uint32_t other = rig_join(rig, at(2, 10));
    rig_move(rig, walker, at(18, 10));
    rig_run(rig, 2200);
    assert_refused(bump(rig, walker, at(30, 10), 200), REFUSAL_INVALID);
    bump(rig, walker, at(10.4, 10), 200);
    assert_int_equal(rig_path(rig, walker)->reason, REASON_COLLISION);
    ASSERT_NEAR(rig_where(rig, walker), at(10, 10), 0);
    assert_true(rig_path(rig, walker)->motion.count > 2);
    rig_move(rig, other, at(18, 10));
    assert_int_equal(rig_path(rig, other)->motion.count, 2);
    rig_run(rig, 5000);
    rig_move(rig, walker, at(2, 10));
    assert_true(rig_path(rig, walker)->motion.count > 2);
    rig_run(rig, SIM_BUMP_MARKER_LIFE_MS);
    rig_move(rig, walker, at(18, 10));
    assert_int_equal(rig_path(rig, walker)->motion.count, 2);
    rig_destroy(rig);
}

static void oldest_mark_gives_way_to_a_new_one(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t walker = rig_join(rig, at(2, 2));
    for (int i = 0; i <= SIM_BUMP_MARKER_LIMIT; i++) {
        struct point3 stand = at(2 + 3 * i, 2);
        rig_do(rig, (struct message){MESSAGE_TELEPORT, .command = {walker, .to = stand}});
        bump(rig, walker, at(2 + 3 * i, 3), 0);
    }
    for (int i = 0; i < 2; i++) {
        struct point3 stand = at(2 + 3 * i, 1);
        rig_do(rig, (struct message){MESSAGE_TELEPORT, .command = {walker, .to = stand}});
        rig_move(rig, walker, at(2 + 3 * i, 8));
        assert_int_equal(rig_path(rig, walker)->motion.count == 2, i == 0);
    }
    rig_destroy(rig);
}

static void bump_on_a_bridge_closes_it_for_that_character(void **state)
{
    (void)state;
    struct rig *rig = rig_create(RIVER);
    uint32_t walker = rig_join(rig, at(10, 5));
    uint32_t other = rig_join(rig, at(2, 5));
    rig_move(rig, walker, at(38, 5));
    rig_run(rig, 2800);
    struct point3 ahead = rig_where(rig, walker);
    assert_int_equal(ahead.y, 1000);
    ahead.x += 400;
    bump(rig, walker, ahead, 0);
    assert_true(crosses_at(rig_path(rig, walker), 15000));
    rig_move(rig, other, at(38, 3));
    assert_true(crosses_at(rig_path(rig, other), 5000));
    rig_run(rig, 20000);
    ASSERT_NEAR(rig_where(rig, walker), at(38, 5), 0);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(report_brings_one_replan_however_often_it_is_repeated),
        cmocka_unit_test(stale_and_false_reports_change_nothing),
        cmocka_unit_test(silent_client_is_replanned_100_ms_before_the_contact),
        cmocka_unit_test(walking_through_others_costs_nothing_until_the_path_ends),
        cmocka_unit_test(object_that_lands_on_a_walker_pushes_it_out_and_it_goes_on),
        cmocka_unit_test(push_never_goes_through_a_wall),
        cmocka_unit_test(pinned_character_stands_still_until_it_is_free),
        cmocka_unit_test(cut_off_character_waits_quietly_and_goes_on_when_a_way_opens),
        cmocka_unit_test(replan_keeps_its_side_unless_the_other_is_clearly_shorter),
        cmocka_unit_test(paths_react_to_edges_that_close_and_open),
        cmocka_unit_test(bump_marks_the_spot_for_that_character_alone_and_for_a_time),
        cmocka_unit_test(oldest_mark_gives_way_to_a_new_one),
        cmocka_unit_test(bump_on_a_bridge_closes_it_for_that_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
