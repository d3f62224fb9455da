// Locks and layers, in plans, collisions and crowds.
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#include <stdio.h>

static void set_keys(struct rig *rig, uint32_t character, uint32_t keys)
{
    rig_set(rig, character, (struct message_settings){.has_keys = true, .filter.keys = keys});
}

static void set_layer(struct rig *rig, uint32_t character, uint32_t layer)
{
    rig_set(rig, character, (struct message_settings){.has_layer = true, .filter.layer = layer});
}

static void lock(struct rig *rig, const char *name, int32_t key)
{
    rig_do(rig, (struct message){MESSAGE_PUT, .put = {name, .has_lock = true, .lock = key}});
}

static void put_in_layer(struct rig *rig, const char *name, int32_t layer)
{
    rig_do(rig, (struct message){MESSAGE_PUT, .put = {name, .has_layer = true, .layer = layer}});
}

static void door_opens_only_for_the_holder_of_its_key(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    rig_box(rig, "door", at(20, 10), 0.2, 3);
    lock(rig, "door", 31);
    uint32_t holder = rig_join(rig, at(10, 12));
    uint32_t other = rig_join(rig, at(10, 8));
    set_keys(rig, holder, 1U << 31);
    set_keys(rig, other, 1U << 30);
    rig_move(rig, holder, at(30, 12));
    rig_move(rig, other, at(30, 8));
    rig_run(rig, 10000);
    ASSERT_NEAR(rig_where(rig, holder), at(30, 12), 0);
    assert_true(rig_where(rig, other).x < 20000);
    set_keys(rig, other, UINT32_MAX);
    rig_run(rig, 4000);
    ASSERT_NEAR(rig_where(rig, other), at(30, 8), 0);
    rig_destroy(rig);
}

static void lost_key_stops_a_character_and_pushes_it_out_of_the_door(void **state)
{
    (void)state;
    struct rig *rig = rig_create(ROOMS);
    rig_box(rig, "door", at(20, 10), 0.2, 3);
    lock(rig, "door", 0);
    uint32_t walker = rig_join(rig, at(10, 10));
    set_keys(rig, walker, 1);
    rig_move(rig, walker, at(30, 10));
    rig_run(rig, 2450);
    set_keys(rig, walker, 0);
    rig_run(rig, 3000);
    assert_true(rig_where(rig, walker).x < 19600);
    lock(rig, "door", 5);
    set_keys(rig, walker, 1 << 5);
    rig_run(rig, 3000);
    ASSERT_NEAR(rig_where(rig, walker), at(30, 10), 0);
    rig_destroy(rig);
}

static void locked_edge_is_taken_only_with_its_key(void **state)
{
    (void)state;
    struct rig *rig = rig_create(CHASM);
    uint32_t walker = rig_join(rig, at(10, 15));
    set_keys(rig, walker, 1 << 2);
    rig_move(rig, walker, at(24, 15));
    assert_int_equal(witness_path_count(&rig->witness, walker), 2);
    rig_run(rig, 500);
    set_keys(rig, walker, 0);
    rig_run(rig, 2900);
    assert_true(rig_where(rig, walker).z < 6000);
    rig_run(rig, 4000);
    ASSERT_NEAR(rig_where(rig, walker), at(24, 15), 0);
    rig_destroy(rig);
}

static void layers_neither_touch_nor_block_each_other(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    rig_box(rig, "crate", at(15, 10), 2, 2);
    put_in_layer(rig, "crate", 1);
    rig_patrol(rig, "cart", at(25, 8), at(25, 12), 1000, 2, 6);
    put_in_layer(rig, "cart", 1);
    uint32_t east = rig_join(rig, at(5, 10));
    uint32_t west = rig_join(rig, at(35, 10));
    set_layer(rig, west, LAYER_LIMIT);
    rig_move(rig, east, at(35, 10));
    rig_move(rig, west, at(5, 10));
    rig_run(rig, 7500);
    ASSERT_NEAR(rig_where(rig, east), at(35, 10), 0);
    ASSERT_NEAR(rig_where(rig, west), at(5, 10), 0);
    assert_int_equal(witness_path_count(&rig->witness, east), 2);
    rig_destroy(rig);
}

static void character_that_changes_layer_makes_room_and_is_lost_to_its_followers(void **state)
{
    (void)state;
    struct rig *rig = rig_create(FIELD);
    uint32_t resident = rig_join(rig, at(10, 10));
    set_layer(rig, resident, 7);
    uint32_t visitor = rig_join(rig, at(10, 10));
    uint32_t follower = rig_join(rig, at(35, 10));
    ASSERT_NEAR(rig_where(rig, visitor), at(10, 10), 0);
    rig_follow(rig, follower, visitor, 1000);
    rig_run(rig, 1000);
    set_layer(rig, visitor, 7);
    rig_run(rig, 3000);
    ASSERT_NEAR(rig_where(rig, resident), at(10, 10), 0);
    ASSERT_NEAR(rig_where(rig, follower), at(31, 10), 10);
    rig_box(rig, "crate", at(30, 3), 2, 2);
    put_in_layer(rig, "crate", 8);
    rig_move(rig, follower, at(30, 3.5));
    rig_run(rig, 3000);
    set_layer(rig, follower, 8);
    assert_int_equal(rig_path(rig, follower)->reason, REASON_PUSHED);
    rig_destroy(rig);
}

// Each instance has a crate, and a character that goes round it.
static int64_t steps_for_instances(int32_t count)
{
    struct rig *rig = rig_create(ROOMS);
    int64_t steps = 0;
    for (int32_t layer = 0; layer < count; layer++) {
        char name[32];
        snprintf(name, sizeof name, "crate %d", layer);
        struct shape_spec form = {SHAPE_SPEC_BOX, .size_mm = {1000, 2000, 1000}};
        rig_do(rig, (struct message){MESSAGE_PUT,
                                     .put = {name, .form = form, .has_at = true, .at = at(10, 10),
                                             .has_layer = true, .layer = layer}});
        struct message_join join = {
            true, at(5, 10), .settings = {.has_layer = true, .filter.layer = (uint32_t)layer}};
        uint32_t walker =
            rig_ask(rig, HOST, (struct message){MESSAGE_JOIN, .join = join})->character.id;
        steps = sim_counts(rig->sim).steps;
        rig_move(rig, walker, at(35, 10));
        steps = sim_counts(rig->sim).steps - steps;
        assert_int_equal(witness_path_count(&rig->witness, walker), 2);
    }
    rig_destroy(rig);
    return steps;
}

static void plan_costs_no_more_among_many_instances(void **state)
{
    (void)state;
    assert_true(steps_for_instances(100) <= steps_for_instances(2) * 5 / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(door_opens_only_for_the_holder_of_its_key),
        cmocka_unit_test(lost_key_stops_a_character_and_pushes_it_out_of_the_door),
        cmocka_unit_test(locked_edge_is_taken_only_with_its_key),
        cmocka_unit_test(layers_neither_touch_nor_block_each_other),
        cmocka_unit_test(character_that_changes_layer_makes_room_and_is_lost_to_its_followers),
        cmocka_unit_test(plan_costs_no_more_among_many_instances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
