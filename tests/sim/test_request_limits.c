// Requests made of the smallest and largest values that the protocol admits. Each must be answered
// with messages that a client accepts, and no sum may overflow.
#include "proto/batch.h"
#include "shared/base/random.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

enum {
    REQUESTS = 400,
    CHARACTERS = 3,
    FAR_MM = COORDINATE_LIMIT_MM,
};

#define PICK(random, values) ((values)[random_between(random, 0, COUNT_OF(values) - 1)])

static const int32_t SPEEDS[] = {1, 4000, MOTION_SPEED_LIMIT_MM_S};
static const int32_t LENGTHS[] = {0, 1, 3000, RADIUS_LIMIT_MM, FAR_MM, 2 * FAR_MM};

static struct point3 any_point(uint64_t *random)
{
    static const int32_t along[] = {-FAR_MM, 0, 5000, 5001, 14000, 20000, FAR_MM};
    static const int32_t heights[] = {-FAR_MM, 0, 0, 0, 1000, FAR_MM, POINT_TOPMOST};
    struct point3 point = {.x = PICK(random, along)};
    point.y = PICK(random, heights);
    point.z = PICK(random, along);
    return point;
}

static struct message_put any_put(uint64_t *random, struct point3 *points)
{
    static const int32_t sizes[] = {1, 2000, 2000, SHAPE_EXTENT_LIMIT_MM};
    static const char *const names[] = {"a", "b"};
    struct message_put put = {.name = PICK(random, names), .has_at = true, .has_patrol = true};
    put.form = (struct shape_spec){SHAPE_SPEC_BOX, .size_mm = {PICK(random, sizes), 2000, 1000}};
    put.form.size_mm.z = PICK(random, sizes);
    put.at = any_point(random);
    for (int i = 0; i < 3; i++) {
        points[i] = any_point(random);
    }
    put.patrol = (struct point_list){points, (size_t)random_between(random, 0, 3)};
    put.patrol_speed_mm_s = PICK(random, SPEEDS);
    return put;
}

static struct message any_request(const struct rig *rig, uint64_t *random, struct point3 *points)
{
    struct message message = {.type = random_between(random, MESSAGE_MOVE, MESSAGE_FIND_ROUTE)};
    uint32_t character = (uint32_t)random_between(random, 1, CHARACTERS);
    struct point3 point = any_point(random);
    int32_t length_mm = PICK(random, LENGTHS);
    if (message.type <= MESSAGE_FOLLOW) {
        message.command = (struct message_command){character,
                                                   point,
                                                   .direction = xz_of(point),
                                                   .speed_mm_s = PICK(random, SPEEDS),
                                                   .target = 1 + character % 3,
                                                   .distance_mm = length_mm};
    } else if (message.type <= MESSAGE_BUMP) {
        const int64_t times_ms[] = {0, rig->now_ms, rig->now_ms + 100, MOTION_TIME_LIMIT_MS};
        message.report = (struct message_report){character, rig_path(rig, character)->seq,
                                                 PICK(random, times_ms), 3, point};
    } else if (message.type == MESSAGE_PUT) {
        message.put = any_put(random, points);
    } else if (message.type == MESSAGE_REMOVE) {
        message.remove.name = "a";
    } else if (message.type == MESSAGE_SET_EDGE) {
        message.edge = (struct message_edge){"near", character, length_mm > 1};
    } else {
        message.query = (struct message_query){0, point, any_point(random), .range_mm = length_mm};
    }
    return message;
}

static void requests_at_the_limits_are_answered_and_break_no_rule(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(10); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        uint64_t random = seed;
        struct rig *rig = rig_create(RIVER);
        rig->witness.allows_going_back = true;
        for (int i = 0; i < CHARACTERS; i++) {
            rig_join(rig, at(5, 5));
        }
        for (int i = 0; i < REQUESTS; i++) {
            struct point3 points[3];
            struct error error;
            struct message request = any_request(rig, &random, points);
            if (message_check(&request, &error)) {
                assert_non_null(rig_ask(rig, HOST, request));
            }
            rig_run(rig, random_between(&random, 0, 200));
        }
        assert_true(rig->last_request > REQUESTS / 2);
        rig_destroy(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_at_the_limits_are_answered_and_break_no_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
