// Crowds on the campus: whatever befalls them on the way, they get where they are going.
#include "shared/base/random.h"
#include "tests/sim/crowd.h"
#include "tests/sim/rig.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

enum {
    WALKERS = 12,
    TROUBLE_MS = 10 * 1000,
    PATIENCE_MS = 120 * 1000,
    LOOK_MS = 100,
    // In the whole time after the edits have ended.
    MOST_PATHS = 12,
};

struct errand {
    uint32_t walker;
    struct point3 goal;
    bool arrived;
    size_t paths_before;
};

static struct errand send_walker(struct rig *rig, uint64_t *random)
{
    struct errand errand = {0};
    errand.walker = rig_ask(rig, HOST, (struct message){.type = MESSAGE_JOIN})->character.id;
    struct message_query query = {.from = rig_where(rig, errand.walker), .to = crowd_point(random)};
    struct point_list route =
        rig_ask(rig, HOST, (struct message){MESSAGE_FIND_ROUTE, .query = query})->route.points;
    errand.goal = route.items[route.count - 1];
    rig_move(rig, errand.walker, errand.goal);
    return errand;
}

static void run_errands(struct rig *rig, struct errand *errands, int64_t duration_ms)
{
    for (int64_t ms = 0; ms < duration_ms; ms += LOOK_MS) {
        rig_run(rig, LOOK_MS);
        int under_way = 0;
        for (int i = 0; i < WALKERS; i++) {
            errands[i].arrived |=
                plan_distance(rig_where(rig, errands[i].walker), errands[i].goal) < 5;
            under_way += !errands[i].arrived;
        }
        if (under_way == 0) {
            return;
        }
    }
}

// Takes away all but the campus's own carts.
static void clear_up(struct rig *rig)
{
    for (size_t i = 0; i < CROWD_NAME_COUNT; i++) {
        rig_ask(rig, HOST, (struct message){MESSAGE_REMOVE, .remove = {CROWD_NAMES[i]}});
    }
    rig_do(rig, (struct message){MESSAGE_SET_EDGE, .edge = {"footbridge", 1, true}});
}

static void walk_the_campus(uint64_t seed)
{
    uint64_t random = seed;
    struct rig *rig = rig_adopt(campus_load());
    struct errand errands[WALKERS];
    for (int i = 0; i < WALKERS; i++) {
        errands[i] = send_walker(rig, &random);
    }
    rig->budget_steps = seed % 2 ? NAV_UNLIMITED : 300;
    for (int64_t ms = 0; ms < TROUBLE_MS; ms += LOOK_MS) {
        uint32_t walker = errands[random_between(&random, 0, WALKERS - 1)].walker;
        struct point3 ahead = witness_position(&rig->witness, walker, rig->now_ms + 500);
        struct point3 points[2];
        rig_ask(rig, HOST, crowd_edit(&random, ahead, points));
        run_errands(rig, errands, LOOK_MS);
    }
    clear_up(rig);
    for (int i = 0; i < WALKERS; i++) {
        errands[i].paths_before = witness_path_count(&rig->witness, errands[i].walker);
    }
    run_errands(rig, errands, PATIENCE_MS);
    for (int i = 0; i < WALKERS; i++) {
        struct errand errand = errands[i];
        size_t paths = witness_path_count(&rig->witness, errand.walker) - errand.paths_before;
        if (!errand.arrived || paths > MOST_PATHS) {
            witness_print_paths(&rig->witness, errand.walker);
            fail_msg("seed %" PRIu64 ": character %u, bound for %d,%d, took %zu paths and %s", seed,
                     errand.walker, errand.goal.x, errand.goal.z, paths,
                     errand.arrived ? "arrived" : "never arrived");
        }
    }
    rig_destroy(rig);
}

static void everyone_arrives_once_the_trouble_is_over(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(10); seed++) {
        walk_the_campus(seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everyone_arrives_once_the_trouble_is_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
