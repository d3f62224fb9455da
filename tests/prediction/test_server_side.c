// What the server does with stamps and with orders for tiles, whatever a client puts in them.
#include "net/sessions/gateway.h"
#include "proto/tiles.h"
#include "shared/base/random.h"
#include "tests/net/work_by_hand.h"
#include "tests/sim/rig.h"

enum {
    SERVICE_MS = 5,
    RANGE_MM = 20 * 1000,
};

struct peer_line {
    uint32_t connection;
    message_list received;
};

struct fixture {
    struct world *world;
    struct nav *nav;
    struct gateway *gateway;
    int64_t now_ms;
    // Their characters are 1 and 2.
    struct peer_line player;
    struct peer_line other;
};

static void receive(void *context, struct bytes packet)
{
    struct peer_line *line = context;
    struct batch_reader *reader = batch_reader_create();
    struct message message;
    struct error error;
    assert_true(batch_reader_open(reader, packet, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        ARRAY_PUSH(line->received, message_copy(&message));
    }
    batch_reader_destroy(reader);
}

static void refuse_to_close(void *context)
{
    (void)context;
    fail_msg("the server closes a connection");
}

static void say(struct fixture *fixture, const struct peer_line *line, struct message message)
{
    struct batch batch = {0};
    batch_add(&batch, &message);
    gateway_receive(fixture->gateway, line->connection, batch_bytes(&batch), fixture->now_ms);
    gateway_send_replies(fixture->gateway);
    batch_finish(&batch);
}

static void run_until(struct fixture *fixture, int64_t time_ms)
{
    while (fixture->now_ms < time_ms) {
        fixture->now_ms += SERVICE_MS;
        work_by_hand(fixture->gateway, NAV_UNLIMITED / 2, fixture->now_ms);
        gateway_tick(fixture->gateway, fixture->now_ms);
        gateway_send_replies(fixture->gateway);
    }
}

static void join(struct fixture *fixture, struct peer_line *line)
{
    struct transport transport = {receive, refuse_to_close, .context = line};
    line->connection = gateway_connect(fixture->gateway, transport, fixture->now_ms);
    say(fixture, line, (struct message){MESSAGE_HELLO, .hello.version = PROTO_VERSION});
    say(fixture, line, (struct message){.type = MESSAGE_JOIN, .request = 1});
}

// The round tower makes the tile at the origin large.
static int set_up(void **state)
{
    struct fixture *fixture = memory_alloc(1, sizeof *fixture);
    struct error error;
    fixture->world = world_of("{'ground': [{'rect': [0, 0, 200, 40]}], 'solid': false,"
                              " 'spawns': [[10, 0, 10]], 'objects': [{'id': 'tower',"
                              " 'cylinder': {'radius': 3, 'height': 5}, 'at': [4, 0, 4]}]}");
    fixture->nav = nav_create(fixture->world, NULL);
    fixture->gateway = gateway_create(fixture->world, fixture->nav,
                                      (struct gateway_options){.view_range_mm = RANGE_MM}, &error);
    join(fixture, &fixture->player);
    join(fixture, &fixture->other);
    run_until(fixture, 1000);
    message_list_finish(&fixture->player.received);
    message_list_finish(&fixture->other.received);
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    gateway_destroy(fixture->gateway);
    nav_destroy(fixture->nav);
    world_destroy(fixture->world);
    message_list_finish(&fixture->player.received);
    message_list_finish(&fixture->other.received);
    free(fixture);
    return 0;
}

static size_t count_of(const struct peer_line *line, enum message_type type)
{
    size_t count = 0;
    for (size_t i = 0; i < line->received.count; i++) {
        count += line->received.items[i]->type == type;
    }
    return count;
}

static const struct message *nth_of(const struct peer_line *line, enum message_type type, size_t n)
{
    size_t i = 0;
    assert_true(n < count_of(line, type));
    while (line->received.items[i]->type != type || n-- > 0) {
        i++;
    }
    return line->received.items[i];
}

static int64_t start_of_path(const struct peer_line *line, size_t n)
{
    return nth_of(line, MESSAGE_PATH, n)->path.motion.start_ms;
}

static struct message steer_east(uint32_t request, int64_t stamp_ms)
{
    return (struct message){MESSAGE_STEER, request,
                            .command = {1, .direction = {1, 0}, .stamp_ms = stamp_ms}};
}

static void command_starts_at_the_millisecond_of_its_stamp(void **state)
{
    struct fixture *fixture = *state;
    say(fixture, &fixture->player, steer_east(2, 1043));
    run_until(fixture, 1040);
    assert_int_equal(fixture->player.received.count, 0);
    run_until(fixture, 1045);
    assert_int_equal(start_of_path(&fixture->player, 0), 1043);
    assert_int_equal(nth_of(&fixture->player, MESSAGE_DONE, 0)->request, 2);
}

static void nothing_is_back_dated_and_the_lead_is_capped(void **state)
{
    struct fixture *fixture = *state;
    say(fixture, &fixture->player, steer_east(2, 1));
    say(fixture, &fixture->player, steer_east(3, MOTION_TIME_LIMIT_MS));
    run_until(fixture, 1500);
    assert_int_equal(start_of_path(&fixture->player, 0), 1000);
    assert_int_equal(start_of_path(&fixture->player, 1), 1000 + PROTO_STAMP_LEAD_LIMIT_MS);
}

static void requests_keep_their_order_and_hold_up_nobody_else(void **state)
{
    struct fixture *fixture = *state;
    say(fixture, &fixture->player, steer_east(2, 1100));
    say(fixture, &fixture->player, steer_east(3, 1020));
    say(fixture, &fixture->player, (struct message){MESSAGE_STOP, 4, .command.character = 1});
    say(fixture, &fixture->player, (struct message){.type = MESSAGE_PING});
    say(fixture, &fixture->other, (struct message){MESSAGE_STOP, 2, .command.character = 2});
    assert_int_equal(count_of(&fixture->player, MESSAGE_PONG), 1);
    assert_int_equal(count_of(&fixture->other, MESSAGE_DONE), 1);
    run_until(fixture, 1200);
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(nth_of(&fixture->player, MESSAGE_DONE, i)->request, 2 + i);
    }
    assert_int_equal(nth_of(&fixture->player, MESSAGE_PATH, 3)->path.reason, REASON_STOP);
}

static void no_stamps_gain_any_speed(void **state)
{
    struct fixture *fixture = *state;
    uint64_t random = 1;
    struct sim_pose last = {.at = {10000, 0, 10000}};
    while (fixture->now_ms < 6000) {
        int64_t stamp_ms = fixture->now_ms + random_between(&random, -900, 400);
        say(fixture, &fixture->player, steer_east(0, stamp_ms));
        run_until(fixture, fixture->now_ms + 20);
        struct sim_pose pose;
        assert_true(sim_pose_of(gateway_sim(fixture->gateway), 1, &pose));
        // Each new path starts from a whole millimetre.
        assert_in_range(pose.at.x - last.at.x, 0, 20 * MOTION_DEFAULT_SPEED_MM_S / MS_PER_S + 2);
        last = pose;
    }
    assert_in_range(last.at.x, 29000, 30000);
}

static void held_requests_are_carried_out_before_their_connection_ends(void **state)
{
    struct fixture *fixture = *state;
    struct bytes name = {(const uint8_t *)"Ada", 3};
    say(fixture, &fixture->player, steer_east(2, 1200));
    say(fixture, &fixture->player,
        (struct message){MESSAGE_SET_DATA, .command = {1, .data = name}});
    gateway_drop(fixture->gateway, fixture->player.connection, fixture->now_ms);
    run_until(fixture, 1100);
    assert_true(bytes_equal(nth_of(&fixture->other, MESSAGE_CHARACTER, 0)->character.data, name));
}

static void order_tile(struct fixture *fixture, uint32_t character, int32_t column, int32_t row)
{
    say(fixture, &fixture->player,
        (struct message){MESSAGE_FIND_TILE, .tile = {character, column, .row = row}});
}

static void ground_goes_only_to_an_owner_that_asks_and_only_within_range(void **state)
{
    struct fixture *fixture = *state;
    order_tile(fixture, 2, 1, 1);
    order_tile(fixture, 99, 1, 1);
    run_until(fixture, 1100);
    assert_int_equal(fixture->player.received.count, 0);
    order_tile(fixture, 1, 4, 1);
    order_tile(fixture, 1, -GROUND_TILE_INDEX_LIMIT, GROUND_TILE_INDEX_LIMIT);
    order_tile(fixture, 1, 3, 1);
    run_until(fixture, 1200);
    assert_int_equal(fixture->player.received.count, 2);
    assert_int_equal(nth_of(&fixture->player, MESSAGE_TILE, 0)->tile.column, 3);
    struct message_prediction terms = nth_of(&fixture->player, MESSAGE_PREDICTION, 0)->prediction;
    assert_true(terms.speed_mm_s == MOTION_DEFAULT_SPEED_MM_S && terms.range_mm == RANGE_MM);
    assert_false(terms.is_world_solid);
    assert_int_equal(fixture->other.received.count, 0);
}

static void tiles_come_no_faster_than_their_limit(void **state)
{
    struct fixture *fixture = *state;
    const int64_t seconds = 10;
    while (fixture->now_ms < (1 + seconds) * MS_PER_S) {
        order_tile(fixture, 1, 0, 0);
        run_until(fixture, fixture->now_ms + SERVICE_MS);
    }
    size_t size = nth_of(&fixture->player, MESSAGE_TILE, 0)->tile.contents.size;
    size_t count = count_of(&fixture->player, MESSAGE_TILE);
    assert_true(count < (size_t)(seconds * MS_PER_S / SERVICE_MS));
    size_t limit = GATEWAY_TILE_BURST_BYTES + (size_t)seconds * GATEWAY_TILE_BYTES_PER_S;
    assert_in_range(count * size, limit - GATEWAY_TILE_BYTES_PER_S, limit + size);
}

static void damaged_tile_is_refused_or_stays_within_its_reach(void **state)
{
    struct fixture *fixture = *state;
    order_tile(fixture, 1, 0, 0);
    run_until(fixture, 1100);
    struct bytes whole = nth_of(&fixture->player, MESSAGE_TILE, 0)->tile.contents;
    struct bounds reach = bounds_grown(ground_tile_bounds(0, 0), GROUND_TILE_REACH_MM);
    for (size_t i = 0; i < whole.size; i++) {
        struct error error;
        struct ground_tile tile = {0};
        assert_false(tile_unpack((struct bytes){whole.data, i}, &tile, &error));
        ground_tile_finish(&tile);
        uint8_t *damaged = memory_copy(whole.data, whole.size, 1);
        damaged[i] |= 0xF0;
        bool is_read = tile_unpack((struct bytes){damaged, whole.size}, &tile, &error);
        for (size_t j = 0; is_read && j < tile.walls.count; j++) {
            assert_true(bounds_hold(reach, xz_of(tile.walls.items[j].to)));
        }
        ground_tile_finish(&tile);
        free(damaged);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(command_starts_at_the_millisecond_of_its_stamp),
        TEST(nothing_is_back_dated_and_the_lead_is_capped),
        TEST(requests_keep_their_order_and_hold_up_nobody_else),
        TEST(no_stamps_gain_any_speed),
        TEST(held_requests_are_carried_out_before_their_connection_ends),
        TEST(ground_goes_only_to_an_owner_that_asks_and_only_within_range),
        TEST(tiles_come_no_faster_than_their_limit),
        TEST(damaged_tile_is_refused_or_stays_within_its_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
