// A restored simulation goes on exactly as the original does, and a replayed state shows the same.
#include "proto/batch.h"
#include "shared/base/random.h"
#include "sim/core/context.h"
#include "sim/state/replayed_state.h"
#include "sim/state/snapshot.h"
#include "store/level.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/store/script.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <inttypes.h>

enum {
    ROUNDS = 6,
    ROUND_INPUTS = 120,
};

static byte_array snapshot_of(struct sim *sim)
{
    byte_array bytes = {0};
    struct codec codec = codec_writer(&bytes);
    snapshot_settle(sim);
    snapshot_code(&codec, sim);
    assert_false(codec.failed);
    return bytes;
}

static bool restore(struct sim *sim, const byte_array *snapshot,
                    void (*read)(struct codec *codec, struct sim *sim))
{
    struct codec codec = codec_reader(bytes_of(snapshot));
    read(&codec, sim);
    return !codec.failed;
}

static void assert_same_bytes(byte_array a, byte_array b)
{
    assert_int_equal(a.count, b.count);
    assert_memory_equal(a.items, b.items, a.count);
    ARRAY_FREE(a);
    ARRAY_FREE(b);
}

static void gather(void *context, const struct sim_event *event)
{
    batch_add(context, event->message);
}

// With the players who are away.
static byte_array view_of(struct sim *sim)
{
    struct batch batch = {0};
    byte_array view = {0};
    replayed_state_show(sim, gather, &batch);
    byte_array_set(&view, batch_bytes(&batch));
    batch_finish(&batch);
    struct codec codec = codec_writer(&view);
    snapshot_code_offline_characters(&codec, sim);
    return view;
}

// The twin has only the stored level and the snapshot. Returns how many searches that held.
static size_t play_round(struct stage stored, struct actor *original, struct script *script)
{
    struct actor twin;
    byte_array snapshot = snapshot_of(original->sim);
    size_t searches = sim_counts(original->sim).searches;
    actor_init(&twin, stored, NULL);
    twin.replayed_state = replayed_state_create(stored.world, (struct sim_options){0});
    assert_true(restore(twin.sim, &snapshot, snapshot_code));
    assert_true(restore(twin.replayed_state, &snapshot, replayed_state_read));
    ARRAY_FREE(snapshot);
    twin.hash = original->hash;
    for (int i = 0; i < ROUND_INPUTS; i++) {
        struct sim_input input = script_next(script, original);
        actor_apply(original, &input);
        actor_apply(&twin, &input);
        assert_int_equal(twin.hash, original->hash);
    }
    assert_same_bytes(view_of(twin.replayed_state), view_of(original->sim));
    assert_same_bytes(snapshot_of(twin.sim), snapshot_of(original->sim));
    actor_finish(&twin);
    return searches;
}

static void check_twins(struct world *world, enum nav_planner planner)
{
    byte_array level = {0};
    assert_true(level_encode(world, &level));
    struct world *stored = level_decode(bytes_of(&level));
    assert_non_null(stored);
    size_t searches = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(3); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        struct actor original;
        struct script script = {.random = seed};
        actor_init(&original, (struct stage){world, planner}, NULL);
        for (int round = 0; round < ROUNDS; round++) {
            searches += play_round((struct stage){stored, planner}, &original, &script);
        }
        assert_true(original.events > ROUNDS * ROUND_INPUTS);
        actor_finish(&original);
    }
    assert_true(searches > 0);
    ARRAY_FREE(level);
    world_destroy(stored);
    world_destroy(world);
}

static void restored_simulation_goes_on_as_the_original_among_corners(void **state)
{
    (void)state;
    check_twins(yard_create(), NAV_PLANNER_CORNERS);
}

static void restored_simulation_goes_on_as_the_original_on_a_repainted_grid(void **state)
{
    (void)state;
    check_twins(field_create(), NAV_PLANNER_ZONES);
}

// Two crowds meet at a door, and now and then someone stops or gets a new goal.
static struct message crowd_request(uint64_t *random, uint32_t number, uint32_t size)
{
    uint32_t id = number < 2 * size ? number % size + 1 : (uint32_t)random_between(random, 1, size);
    struct point3 west = {(int32_t)random_between(random, 12000, 18000), 0, 0};
    west.z = (int32_t)random_between(random, 6000, 14000);
    struct point3 east = {40000 - west.x, 0, west.z};
    if (number < size) {
        return (struct message){MESSAGE_JOIN, .join = {true, .start = id % 2 ? west : east}};
    }
    return (struct message){number % 7 == 0 ? MESSAGE_STOP : MESSAGE_MOVE,
                            .command = {id, .to = id % 2 ? east : west}};
}

static void crowd_at_a_door_goes_on_as_the_original(void **state)
{
    (void)state;
    const uint32_t size = 30;
    struct world *world = world_of(ROOMS);
    struct stage stage = {world, NAV_PLANNER_CORNERS};
    struct actor original;
    struct actor twin = {0};
    uint64_t random = seeds_first();
    actor_init(&original, stage, NULL);
    actor_apply(&original,
                &(struct sim_input){SIM_INPUT_ENTER, .rights = {size, 4000, .place = true}});
    for (uint32_t i = 0; i < 4 * size; i++) {
        struct message request = crowd_request(&random, i, size);
        struct sim_input input = {SIM_INPUT_REQUEST, i < 2 * size ? i : (i - 2 * size + 1) * 250,
                                  .message = &request};
        if (i % 10 == 0) {
            byte_array snapshot = snapshot_of(original.sim);
            actor_init(&twin, stage, NULL);
            assert_true(restore(twin.sim, &snapshot, snapshot_code));
            twin.hash = original.hash;
            ARRAY_FREE(snapshot);
        }
        actor_apply(&original, &input);
        actor_apply(&twin, &input);
        assert_int_equal(twin.hash, original.hash);
        if (i % 10 == 9) {
            assert_same_bytes(snapshot_of(twin.sim), snapshot_of(original.sim));
            actor_finish(&twin);
        }
    }
    actor_finish(&original);
    world_destroy(world);
}

static void herd_that_is_still_being_removed_goes_on_as_the_original(void **state)
{
    (void)state;
    const uint32_t herd = 6000;
    struct world *world = yard_create();
    // The yard has no room for so many solid characters.
    world->is_passable = true;
    struct stage stage = {world, NAV_PLANNER_CORNERS};
    struct actor original;
    struct actor twin;
    actor_init(&original, stage, NULL);
    actor_init(&twin, stage, NULL);
    struct sim_input enter = {SIM_INPUT_ENTER, .rights = {herd, .top_speed_mm_s = 4000}};
    struct sim_input join = {SIM_INPUT_REQUEST, .message = &(struct message){.type = MESSAGE_JOIN}};
    actor_apply(&original, &enter);
    for (uint32_t i = 0; i < herd; i++) {
        actor_apply(&original, &join);
    }
    actor_apply(&original, &(struct sim_input){.kind = SIM_INPUT_EXIT});
    assert_in_range(sim_counts(original.sim).characters, 1, herd - 1);
    byte_array snapshot = snapshot_of(original.sim);
    assert_true(restore(twin.sim, &snapshot, snapshot_code));
    twin.hash = original.hash;
    struct actor *const actors[] = {&original, &twin};
    for (size_t i = 0; i < COUNT_OF(actors); i++) {
        // The next peer gets the same number, and none of the herd.
        actor_apply(actors[i], &enter);
        actor_apply(actors[i], &join);
        actor_apply(actors[i], &(struct sim_input){SIM_INPUT_TIME, .time_ms = 1000});
        assert_int_equal(sim_counts(actors[i]->sim).characters, 1);
    }
    assert_int_equal(twin.hash, original.hash);
    ARRAY_FREE(snapshot);
    actor_finish(&original);
    actor_finish(&twin);
    world_destroy(world);
}

// A checksum stops accidents. This is for a file that was made to mislead.
static void altered_snapshot_is_refused_or_can_be_shown(void **state)
{
    (void)state;
    struct world *world = yard_create();
    struct actor actor;
    struct script script = {.random = seeds_first()};
    actor_init(&actor, (struct stage){world, NAV_PLANNER_CORNERS}, NULL);
    for (int i = 0; i < 2 * ROUND_INPUTS; i++) {
        struct sim_input input = script_next(&script, &actor);
        actor_apply(&actor, &input);
    }
    byte_array snapshot = snapshot_of(actor.sim);
    int refused = 0;
    for (int i = 0; i < 300; i++) {
        uint8_t *byte =
            &snapshot.items[random_between(&script.random, 0, (int64_t)snapshot.count - 1)];
        uint8_t kept = *byte;
        *byte = (uint8_t)random_between(&script.random, 0, UINT8_MAX);
        struct sim *replayed_state = replayed_state_create(world, (struct sim_options){0});
        if (restore(replayed_state, &snapshot, replayed_state_read)) {
            free(view_of(replayed_state).items);
        } else {
            refused++;
        }
        sim_destroy(replayed_state);
        *byte = kept;
    }
    assert_true(refused > 0);
    ARRAY_FREE(snapshot);
    actor_finish(&actor);
    world_destroy(world);
}

static byte_array encode_character(struct message_character character)
{
    struct batch batch = {0};
    byte_array bytes = {0};
    batch_add(&batch, &(struct message){MESSAGE_CHARACTER, .character = character});
    byte_array_set(&bytes, batch_bytes(&batch));
    batch_finish(&batch);
    return bytes;
}

static void every_replicated_field_is_stored_online_and_offline(void **state)
{
    (void)state;
    // The fields are not named here, so the compiler warns of a new one. Give it a value that is
    // not zero.
    const struct message_character full = {1,           123,    {(const uint8_t *)"data", 4},
                                           false,       0,      SOLIDITY_PASSABLE,
                                           true,        true,   {true, 90000, 2},
                                           {500, 7000}, {5, 3}, "ada"};
    struct world *world = yard_create();
    struct sim *written = replayed_state_create(world, (struct sim_options){0});
    struct message path = {MESSAGE_PATH, .path = {1, .motion = {0, 1, &(struct point3){0}, 1}}};
    struct message character = {MESSAGE_CHARACTER, .character = full};
    assert_true(replayed_state_follow(written, &(struct sim_event){0, SIM_EVERYONE, &character}));
    assert_true(replayed_state_follow(written, &(struct sim_event){0, SIM_EVERYONE, &path}));
    struct character *online = characters_find(&written->characters, 1);
    online->speed_mm_s = 1;
    struct offline_character offline = {"ada", 2, .replicated = online->replicated};
    offline_characters_put(&written->offline_characters, &offline);

    byte_array snapshot = snapshot_of(written);
    struct sim *read = replayed_state_create(world, (struct sim_options){0});
    assert_true(restore(read, &snapshot, replayed_state_read));
    const struct replicated_state *copies[] = {
        &characters_find(&read->characters, 1)->replicated,
        &offline_characters_find(&read->offline_characters, "ada")->replicated,
    };
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        assert_same_bytes(encode_character(replicated_to_message(1, copies[i])),
                          encode_character(full));
    }
    ARRAY_FREE(snapshot);
    sim_destroy(read);
    sim_destroy(written);
    world_destroy(world);
}

// If this fails, a struct has gained a field. Unless that decides nothing, append it to its record
// in server/sim/state/snapshot*.c or server/store/level.c. Then put the new size here.
static void no_stored_struct_has_grown_unnoticed(void **state)
{
    (void)state;
    if (sizeof(void *) != 8) {
        skip();
    }
    const size_t sizes[][2] = {
        {sizeof(struct character), 608},
        {sizeof(struct path), 128},
        {sizeof(struct marker), 24},
        {sizeof(struct object), 192},
        {sizeof(struct peer), 1352},
        {sizeof(struct paint), 32},
        {sizeof(struct offline_character), 160},
        {sizeof(struct search_purpose), 32},
        {sizeof(struct nav_request), 104},
        {sizeof(struct sim) - sizeof(struct scratch) - sizeof(struct characters) -
             sizeof(struct objects) - sizeof(struct object_index) - sizeof(struct sim_options),
         424},
        {sizeof(struct world), 232},
        {sizeof(struct world_ground), 104},
        {sizeof(struct world_model), 72},
        {sizeof(struct world_edge), 44},
        {sizeof(struct world_object), 80},
        {sizeof(struct world_mesh), 136},
    };
    size_t grown = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (sizes[i][0] != sizes[i][1]) {
            print_message("row %zu now has %zu bytes\n", i, sizes[i][0]);
            grown++;
        }
    }
    assert_int_equal(grown, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restored_simulation_goes_on_as_the_original_among_corners),
        cmocka_unit_test(restored_simulation_goes_on_as_the_original_on_a_repainted_grid),
        cmocka_unit_test(crowd_at_a_door_goes_on_as_the_original),
        cmocka_unit_test(herd_that_is_still_being_removed_goes_on_as_the_original),
        cmocka_unit_test(altered_snapshot_is_refused_or_can_be_shown),
        cmocka_unit_test(every_replicated_field_is_stored_online_and_offline),
        cmocka_unit_test(no_stored_struct_has_grown_unnoticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
