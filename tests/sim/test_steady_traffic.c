// Walkers go to and fro for ever through several narrow places in a row, and none is left standing.
#include "tests/sim/rig.h"

#include <inttypes.h>

enum {
    WALKER_COUNT = 24,
    ROW_LENGTH = 6,
    STEP_MS = 500,
    RUN_MS = 120 * 1000,
    // A walker stands still for as long as it keeps within this distance of one place.
    STILL_MM = 1000,
    STILL_LIMIT_MS = 45 * 1000,
};

// An aisle of 1.9 m leads to a hall, a door of 2.2 m to a yard, and a bridge to the far bank.
#define AISLE_DOOR_AND_BRIDGE                                                              \
    "{'ground': [{'rect': [0, 0, 10, 14]}, {'rect': [9, 10, 23, 11.9]},"                   \
    " {'rect': [22, 0, 30, 14]}, {'rect': [29, 2, 31, 4.2]}, {'rect': [30.3, 0, 38, 14]}," \
    " {'rect': [37, 8, 49, 11]}, {'rect': [48, 0, 66, 14]}]}"

struct walker {
    uint32_t id;
    struct point3 seen_at;
    int64_t seen_ms;
};

// Every third walker starts on the far bank. The places of the first row lie in the aisle.
static struct walker send_to_and_fro(struct rig *rig, int index)
{
    int row = index / ROW_LENGTH;
    int column = index % ROW_LENGTH;
    struct point3 ends[] = {row == 0 ? at(11 + 2 * column, 10.95) : at(2 * row, 2 + 2 * column),
                            at(57 + 2 * row, 2 + 2 * column)};
    int first = index % 3 == 0;
    struct message join = {MESSAGE_JOIN,
                           .join = {true, ends[first], .speed_mm_s = 2200 + index % 7 * 100}};
    uint32_t id = rig_ask(rig, HOST, join)->character.id;
    rig_do(rig, (struct message){MESSAGE_MOVE, .command = {id, ends[!first], .loop = true}});
    return (struct walker){id, ends[first], rig->now_ms};
}

static void nobody_stands_for_long_in_steady_two_way_traffic(void **state)
{
    (void)state;
    struct rig *rig = rig_create(AISLE_DOOR_AND_BRIDGE);
    struct walker walkers[WALKER_COUNT];
    for (int i = 0; i < WALKER_COUNT; i++) {
        walkers[i] = send_to_and_fro(rig, i);
    }
    int64_t longest_ms = 0;
    while (rig->now_ms < RUN_MS) {
        rig_run(rig, STEP_MS);
        for (struct walker *walker = walkers; walker < walkers + WALKER_COUNT; walker++) {
            struct point3 place = rig_where(rig, walker->id);
            if (xz_distance_mm(place, walker->seen_at) > STILL_MM) {
                *walker = (struct walker){walker->id, place, rig->now_ms};
            }
            longest_ms = max_i64(longest_ms, rig->now_ms - walker->seen_ms);
        }
    }
    print_message("the longest wait is %" PRId64 " ms\n", longest_ms);
    assert_in_range(longest_ms, 0, STILL_LIMIT_MS);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nobody_stands_for_long_in_steady_two_way_traffic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
