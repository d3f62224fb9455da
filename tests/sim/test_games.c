// Seeded games of every command, on ground with jumps, ladders, locks, layers and sensors. The
// witness checks them.
#include "shared/base/random.h"
#include "tests/sim/crowd.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

enum {
    CHARACTERS = 14,
    REQUESTS = 300,
};

static void request_at_random(struct rig *rig, uint64_t *random)
{
    struct point3 points[CROWD_POINT_COUNT];
    struct bounds ground = {{0, 0}, {40000, 20000}};
    uint32_t character = (uint32_t)random_between(random, 1, CHARACTERS);
    rig_ask(rig, HOST, crowd_game_request(random, ground, character, CHARACTERS, points));
}

// Once nothing is in the way and all stand still, each in turn can walk to a goal of its own.
static void check_nobody_is_stuck(struct rig *rig)
{
    for (size_t i = 0; i < CROWD_NAME_COUNT; i++) {
        rig_ask(rig, HOST, (struct message){MESSAGE_REMOVE, .remove = {CROWD_NAMES[i]}});
    }
    for (uint32_t id = 1; id <= CHARACTERS; id++) {
        rig_limit(rig, id, 0, 0);
        rig_do(rig, (struct message){MESSAGE_SPEED, .command = {id, .speed_mm_s = 5000}});
        rig_move(rig, id, at(2 + id % 2 * 4, 1.2 * id + 1));
    }
    rig_run(rig, 60000);
    for (uint32_t id = 1; id <= CHARACTERS; id++) {
        if (plan_distance(rig_where(rig, id), at(2 + id % 2 * 4, 1.2 * id + 1)) > 1500) {
            witness_print_paths(&rig->witness, id);
            fail_msg("character %u is stuck", id);
        }
    }
}

struct tally {
    size_t crossings;
    size_t jumps;
};

static void play(uint64_t seed, struct tally *tally)
{
    print_message("seed %" PRIu64 "\n", seed);
    uint64_t random = seed;
    struct rig *rig = rig_create(CHASM);
    rig->witness.allows_any_rate = true;
    for (int i = 0; i < CHARACTERS; i++) {
        rig_join(rig, at(i % 2 ? 8 : 24, 2 + i));
    }
    for (int i = 0; i < REQUESTS; i++) {
        rig->budget_steps = random_between(&random, 0, 9) == 0 ? 3 : NAV_UNLIMITED;
        request_at_random(rig, &random);
        rig->budget_steps = NAV_UNLIMITED;
        rig_run(rig, random_between(&random, 0, 200));
    }
    check_nobody_is_stuck(rig);
    for (size_t i = 0; i < rig->witness.events.count; i++) {
        const struct message *message = rig->witness.events.items[i].message;
        tally->crossings += message->type == MESSAGE_ENTERED;
        tally->jumps += message->type == MESSAGE_PATH && message->path.kind == LEG_JUMP;
    }
    rig_destroy(rig);
}

static void seeded_games_keep_every_rule(void **state)
{
    (void)state;
    struct tally tally = {0};
    for (uint64_t seed = seeds_first(); seed < seeds_end(5); seed++) {
        play(seed, &tally);
    }
    assert_true(tally.crossings > 0 && tally.jumps > 0);
}

static void target_does_not_walk_into_a_follower_that_cannot_leave_its_stand(void **state)
{
    (void)state;
    play(232, &(struct tally){0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeded_games_keep_every_rule),
        cmocka_unit_test(target_does_not_walk_into_a_follower_that_cannot_leave_its_stand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
