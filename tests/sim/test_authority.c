// Characters that pass from one simulation to another, and those that are only shown.
#include "sim/core/context.h"
#include "sim/state/authority.h"
#include "sim/state/replayed_state.h"
#include "sim/state/snapshot.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#define LANE                                                                                    \
    "{'ground': [{'rect': [0, 0, 40, 20]}], 'objects': [{'id': 'cart', 'box': [6, 1, 3],"       \
    " 'at': [20, 0, 2], 'dynamic': true, 'patrol': {'points': [[20,0,2], [20,0,18]], 'speed': " \
    "2}}]}"

// A second simulation of a rig's world, which keeps its last path and its last error.
struct other {
    struct nav *nav;
    struct sim *sim;
    struct message_path path;
    size_t paths;
    enum refusal refusal;
};

static void note(void *context, const struct sim_event *event)
{
    struct other *other = context;
    if (event->message->type == MESSAGE_PATH) {
        other->path = event->message->path;
        other->paths++;
    } else if (event->message->type == MESSAGE_ERROR) {
        other->refusal = event->message->error.code;
    }
}

static void apply(struct sim *sim, const struct rig *rig, struct sim_input input)
{
    input.time_ms = rig->now_ms;
    assert_true(sim_fits(sim, &input));
    sim_apply(sim, &input);
}

static void other_init(struct other *other, const struct rig *rig)
{
    struct error error;
    *other = (struct other){.nav = nav_create(rig->world, NULL)};
    other->sim = sim_create(rig->world, other->nav,
                            (struct sim_options){.emit = note, .context = other}, &error);
    assert_non_null(other->sim);
}

static void other_open(struct other *other, const struct rig *rig)
{
    other_init(other, rig);
    apply(other->sim, rig,
          (struct sim_input){SIM_INPUT_ENTER, .rights = rig->sim->peers.items[HOST].rights});
    apply(other->sim, rig, (struct sim_input){SIM_INPUT_IDS, .character = 100, .id_count = 2});
}

static void other_finish(struct other *other)
{
    sim_destroy(other->sim);
    nav_destroy(other->nav);
}

static void import(struct sim *sim, const struct rig *rig, uint32_t id, const byte_array *state,
                   enum sim_import how)
{
    apply(sim, rig,
          (struct sim_input){SIM_INPUT_IMPORT, .character = id, .bytes = bytes_of(state),
                             .import = how});
}

static void show(struct other *other, const struct rig *rig, uint32_t id)
{
    struct batch news = {0};
    authority_introduce(rig->sim, id, &news);
    apply(other->sim, rig,
          (struct sim_input){SIM_INPUT_GHOST, .character = id, .bytes = batch_bytes(&news)});
    batch_finish(&news);
}

static void copy_object(void *context, const struct sim_event *event)
{
    if (event->message->type == MESSAGE_OBJECT) {
        sim_apply(context, &(struct sim_input){SIM_INPUT_CHANGE, .peer = SIM_NOBODY,
                                               .message = event->message});
    }
}

// A fresh simulation takes all characters and the rig's place. The witness notices nothing.
static void hand_over(struct rig *rig)
{
    struct other other;
    other_open(&other, rig);
    replayed_state_show(rig->sim, copy_object, other.sim);
    size_t count = 0;
    const uint32_t *ids = sim_owned(rig->sim, HOST, &count);
    for (size_t i = 0; i < count; i++) {
        show(&other, rig, ids[i]);
    }
    other.sim->options = rig->sim->options;
    for (size_t i = 0; i < count; i++) {
        byte_array state = {0};
        authority_export(rig->sim, ids[i], &state);
        import(other.sim, rig, ids[i], &state, SIM_IMPORT_UNCHANGED);
        ARRAY_FREE(state);
    }
    struct other last = {.nav = rig->nav, .sim = rig->sim};
    rig->nav = other.nav;
    rig->sim = other.sim;
    other_finish(&last);
}

static void run_changing_hands(struct rig *rig, int64_t duration_ms)
{
    for (int64_t end_ms = rig->now_ms + duration_ms; rig->now_ms < end_ms;) {
        hand_over(rig);
        rig_run(rig, 370);
    }
}

static void walker_keeps_its_one_path_through_every_handover(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t id = rig_join(rig, at(2, 2));
    rig_move(rig, id, at(38, 2));
    run_changing_hands(rig, 12000);
    ASSERT_NEAR(rig_where(rig, id), at(38, 2), 0);
    assert_int_equal(rig_path(rig, id)->seq, 2);
    rig_destroy(rig);
}

static void steering_following_and_passing_a_patrol_go_on_after_a_handover(void **state)
{
    (void)state;
    struct rig *rig = rig_create(LANE);
    uint32_t follower = rig_join(rig, at(1, 6));
    uint32_t leader = rig_join(rig, at(3, 9));
    rig_do(rig, (struct message){MESSAGE_STEER, .command = {leader, .direction = {1, 0}}});
    rig_do(rig, (struct message){MESSAGE_FOLLOW,
                                 .command = {follower, .target = leader, .distance_mm = 2000}});
    run_changing_hands(rig, 30000);
    assert_true(rig_where(rig, leader).x > 39000);
    ASSERT_NEAR(rig_where(rig, follower), rig_where(rig, leader), 2200);
    rig_destroy(rig);
}

static void loop_limit_jump_and_sensors_go_on_after_a_handover(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CHASM);
    struct shape_spec form = {SHAPE_SPEC_BOX, .size_mm = {2000, 100, 2000}};
    rig_do(rig, (struct message){MESSAGE_PUT,
                                 .put = {"plate", .form = form, .has_at = true, .at = at(22, 5),
                                         .has_sensor = true, .sensor = true}});
    uint32_t guard = rig_join(rig, at(10.5, 5));
    rig_limit(rig, guard, 2000, 2000);
    rig_do(rig, (struct message){MESSAGE_MOVE, .command = {guard, at(23.5, 5), .loop = true}});
    // The first way takes 3.5 s, and each later one 2.5 s.
    run_changing_hands(rig, 13500);
    assert_true(plan_distance(witness_position(&rig->witness, guard, 13500), at(23.5, 5)) < 50);
    size_t entries = 0;
    for (size_t i = 0; i < rig->witness.events.count; i++) {
        entries += rig->witness.events.items[i].message->type == MESSAGE_ENTERED &&
                   rig->witness.events.items[i].time_ms < 13500;
    }
    assert_int_equal(entries, 5);
    rig_destroy(rig);
}

static void search_and_wait_for_an_opening_go_on_after_a_handover(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    uint32_t id = rig_join(rig, at(2, 2));
    rig_box(rig, "door", at(20, 10), 1, 4);
    rig->budget_steps = 0;
    rig->searches_held = true;
    rig_ask(rig, HOST, (struct message){MESSAGE_MOVE, .command = {id, .to = at(38, 2)}});
    assert_int_equal(sim_counts(rig->sim).searches, 1);
    rig->budget_steps = NAV_UNLIMITED;
    run_changing_hands(rig, 7000);
    assert_int_equal(rig_path(rig, id)->status, STATUS_PARTIAL);
    rig_remove(rig, "door");
    run_changing_hands(rig, 10000);
    ASSERT_NEAR(rig_where(rig, id), at(38, 2), 0);
    rig_destroy(rig);
}

static void shown_character_takes_no_command_and_avoids_nothing(void **state)
{
    (void)state;
    struct rig *rig = rig_create(LANE);
    uint32_t id = rig_join(rig, at(2, 10));
    rig_move(rig, id, at(12, 10));
    struct other other;
    other_open(&other, rig);
    byte_array exported = {0};
    authority_export(rig->sim, id, &exported);
    import(other.sim, rig, id, &exported, SIM_IMPORT_UNCHANGED);
    apply(other.sim, rig, (struct sim_input){SIM_INPUT_RELEASE, .character = id});
    assert_false(authority_is_held_here(other.sim, id));

    struct message put = {MESSAGE_PUT,
                          .put = {"crate", .form = {SHAPE_SPEC_BOX, .size_mm = {2000, 2000, 2000}},
                                  .has_at = true, .at = at(8, 10)}};
    struct message stop = {MESSAGE_STOP, .command.character = id};
    apply(other.sim, rig, (struct sim_input){SIM_INPUT_REQUEST, .message = &put});
    apply(other.sim, rig, (struct sim_input){SIM_INPUT_REQUEST, .message = &stop});
    assert_int_equal(other.refusal, REFUSAL_UNAVAILABLE);
    rig_run(rig, 5000);
    show(&other, rig, id);
    apply(other.sim, rig, (struct sim_input){.kind = SIM_INPUT_EXIT});
    assert_int_equal(other.paths, 1);
    assert_int_equal(sim_counts(other.sim).characters, 1);
    ARRAY_FREE(exported);
    other_finish(&other);
    rig_destroy(rig);
}

static void rescue_from_a_stale_export_heeds_the_last_path_that_was_shown(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t id = rig_join(rig, at(2, 10));
    byte_array stale = {0};
    authority_export(rig->sim, id, &stale);
    rig_move(rig, id, at(30, 10));
    struct other other;
    other_open(&other, rig);
    show(&other, rig, id);
    rig_run(rig, 1000);
    import(other.sim, rig, id, &stale, SIM_IMPORT_FAILED_OVER);

    struct motion motion = {0};
    assert_int_equal(sim_path_at(other.sim, id, rig->now_ms, &motion), 3 + AUTHORITY_SEQ_LEAP);
    assert_int_equal(other.path.reason, REASON_RESUMED);
    ASSERT_NEAR(motion.points.items[0], at(6, 10), 0);
    ASSERT_NEAR(ARRAY_LAST(motion.points), at(30, 10), 0);
    motion_finish(&motion);
    ARRAY_FREE(stale);
    other_finish(&other);
    rig_destroy(rig);
}

static void damaged_export_is_ignored(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t id = rig_join(rig, at(2, 10));
    byte_array exported = {0};
    authority_export(rig->sim, id, &exported);
    struct other other;
    other_open(&other, rig);
    exported.count = 12;
    import(other.sim, rig, id, &exported, SIM_IMPORT_UNCHANGED);
    assert_int_equal(sim_counts(other.sim).characters, 0);
    ARRAY_FREE(exported);
    other_finish(&other);
    rig_destroy(rig);
}

static void snapshot_keeps_shown_characters_and_the_block_of_ids(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t id = rig_join(rig, at(2, 10));
    struct other other;
    struct other twin;
    other_open(&other, rig);
    show(&other, rig, id);
    apply(other.sim, rig, (struct sim_input){.kind = SIM_INPUT_EXIT});
    byte_array snapshot = {0};
    struct codec codec = codec_writer(&snapshot);
    snapshot_settle(other.sim);
    snapshot_code(&codec, other.sim);
    other_init(&twin, rig);
    codec = codec_reader(bytes_of(&snapshot));
    snapshot_code(&codec, twin.sim);
    assert_false(codec.failed);

    assert_false(authority_is_held_here(twin.sim, id));
    apply(twin.sim, rig, (struct sim_input){SIM_INPUT_ENTER, .rights = {9, .top_speed_mm_s = 9}});
    for (int i = 0; i < 3; i++) {
        apply(twin.sim, rig,
              (struct sim_input){SIM_INPUT_REQUEST,
                                 .message = &(struct message){.type = MESSAGE_JOIN}});
    }
    assert_int_equal(twin.path.character, 101);
    assert_int_equal(twin.refusal, REFUSAL_LIMIT);
    assert_int_equal(sim_counts(twin.sim).characters, 3);
    ARRAY_FREE(snapshot);
    other_finish(&twin);
    other_finish(&other);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walker_keeps_its_one_path_through_every_handover),
        cmocka_unit_test(steering_following_and_passing_a_patrol_go_on_after_a_handover),
        cmocka_unit_test(loop_limit_jump_and_sensors_go_on_after_a_handover),
        cmocka_unit_test(search_and_wait_for_an_opening_go_on_after_a_handover),
        cmocka_unit_test(shown_character_takes_no_command_and_avoids_nothing),
        cmocka_unit_test(rescue_from_a_stale_export_heeds_the_last_path_that_was_shown),
        cmocka_unit_test(damaged_export_is_ignored),
        cmocka_unit_test(snapshot_keeps_shown_characters_and_the_block_of_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
