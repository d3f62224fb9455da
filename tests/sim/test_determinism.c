// A journal of inputs and overruns is enough to give the same events again, bit for bit.
#include "proto/batch.h"
#include "shared/base/random.h"
#include "tests/sim/crowd.h"
#include "tests/sim/rig.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <string.h>

enum {
    CHARACTERS = 16,
    DURATION_MS = 40 * 1000,
};

struct run {
    struct nav *nav;
    struct sim *sim;
    struct witness witness;
    uint64_t random;
    // The journal. A replay borrows `overruns` from the run that it repeats.
    ARRAY(struct sim_input) inputs;
    ARRAY(uint64_t) overruns;
    const struct run *original;
};

static void emit(void *context, const struct sim_event *event)
{
    witness_see(&((struct run *)context)->witness, event);
}

static int64_t budget(void *context, uint64_t plan)
{
    struct run *run = context;
    if (!run->original) {
        return random_between(&run->random, 0, 3) == 0 ? 5 : NAV_UNLIMITED;
    }
    for (size_t i = 0; i < run->original->overruns.count; i++) {
        if (run->original->overruns.items[i] == plan) {
            return 0;
        }
    }
    return NAV_UNLIMITED;
}

static void overran(void *context, uint64_t plan)
{
    struct run *run = context;
    ARRAY_PUSH(run->overruns, plan);
}

static void start(struct run *run, const struct world *world)
{
    struct error error;
    run->witness.world = world;
    run->nav = nav_create(world, NULL);
    run->sim = sim_create(world, run->nav,
                          (struct sim_options){0, emit, budget, overran, .context = run}, &error);
    assert_non_null(run->sim);
    sim_show(run->sim, HOST);
}

static void finish(struct run *run)
{
    for (size_t i = 0; i < run->inputs.count; i++) {
        free((void *)run->inputs.items[i].message);
    }
    ARRAY_FREE(run->inputs);
    ARRAY_FREE(run->overruns);
    sim_destroy(run->sim);
    nav_destroy(run->nav);
    witness_finish(&run->witness);
}

static void record(struct run *run, struct sim_input input)
{
    input.message = input.message ? message_copy(input.message) : NULL;
    ARRAY_PUSH(run->inputs, input);
    sim_apply(run->sim, &input);
}

static void request(struct run *run, int64_t now_ms, struct message message)
{
    message.request = (uint32_t)run->inputs.count;
    record(run, (struct sim_input){SIM_INPUT_REQUEST, now_ms, HOST, .message = &message});
}

static void play(struct run *run)
{
    struct sim_rights all = {CHARACTERS, MOTION_SPEED_LIMIT_MM_S, .place = true, .edit = true};
    record(run, (struct sim_input){SIM_INPUT_ENTER, 0, HOST, .rights = all});
    for (int i = 0; i < CHARACTERS; i++) {
        request(run, 0, (struct message){MESSAGE_JOIN, .join.radius_mm = i % 4 ? 400 : 1000});
    }
    for (int64_t now_ms = 0; now_ms < DURATION_MS; now_ms += random_between(&run->random, 0, 20)) {
        sim_apply(run->sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
        uint32_t character = (uint32_t)random_between(&run->random, 1, CHARACTERS);
        int64_t choice = random_between(&run->random, 0, 29);
        struct point3 points[2];
        if (choice == 0) {
            request(run, now_ms, crowd_command(&run->random, character, CHARACTERS));
        } else if (choice == 1) {
            struct point3 near = witness_position(&run->witness, character, now_ms + 500);
            request(run, now_ms, crowd_edit(&run->random, near, points));
        }
        uint64_t plan = sim_work(run->sim, 100);
        if (plan != 0) {
            record(run, (struct sim_input){SIM_INPUT_SEARCHED, now_ms, .plan = plan});
        }
        witness_check(&run->witness, run->sim, now_ms);
    }
    record(run, (struct sim_input){SIM_INPUT_EXIT, DURATION_MS, .peer = HOST});
}

static bool same_event(struct witnessed a, struct witnessed b)
{
    struct batch one = {0};
    struct batch two = {0};
    batch_add(&one, a.message);
    batch_add(&two, b.message);
    bool same = a.time_ms == b.time_ms && a.peer == b.peer &&
                batch_size(&one) == batch_size(&two) &&
                memcmp(batch_bytes(&one).data, batch_bytes(&two).data, batch_size(&one)) == 0;
    batch_finish(&one);
    batch_finish(&two);
    return same;
}

// The replay is given no time between its inputs, and does each search in one go.
static void replay_of_the_journal_gives_the_same_events(void **state)
{
    (void)state;
    struct world *world = campus_load();
    for (uint64_t seed = seeds_first(); seed < seeds_end(4); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        struct run live = {.random = seed};
        struct run replay = {.original = &live};
        start(&live, world);
        play(&live);
        start(&replay, world);
        for (size_t i = 0; i < live.inputs.count; i++) {
            sim_apply(replay.sim, &live.inputs.items[i]);
        }
        assert_true(live.overruns.count > 0);
        assert_int_equal(replay.witness.events.count, live.witness.events.count);
        for (size_t i = 0; i < live.witness.events.count; i++) {
            assert_true(same_event(live.witness.events.items[i], replay.witness.events.items[i]));
        }
        finish(&live);
        finish(&replay);
    }
    world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replay_of_the_journal_gives_the_same_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
