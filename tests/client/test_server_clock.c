#include "client/src/replica/server_clock.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

enum {
    FRAME_US = 10 * 1000,
    EPOCH_MS = 1000 * 1000,
};

struct network_conditions {
    int64_t delay_us;
    int64_t jitter_us;
    // How much faster than the client's the server's clock runs.
    int64_t drift_ppm;
    // Every tenth pong is held up this long.
    int64_t stall_us;
};

static int64_t true_time_us(const struct network_conditions *network, int64_t elapsed_us)
{
    return (int64_t)EPOCH_MS * US_PER_MS + elapsed_us + elapsed_us * network->drift_ppm / 1000000;
}

// Runs two minutes, and returns the worst error after the first ten seconds.
static int64_t worst_error_us(struct network_conditions network, uint64_t seed)
{
    const int64_t origin_us = -77777777;
    uint64_t random = seed;
    struct server_clock clock = {0};
    server_clock_advance(&clock, origin_us + network.delay_us);
    server_clock_set(&clock, EPOCH_MS, PROTO_RATE_ONE);
    struct message_ping pong = {0};
    int64_t due_us = INT64_MAX;
    int64_t worst_us = 0;
    for (int64_t now_us = network.delay_us; now_us < 120000000; now_us += FRAME_US) {
        int64_t before_us = clock.server_us;
        server_clock_advance(&clock, origin_us + now_us);
        if (now_us >= due_us) {
            server_clock_add_pong(&clock, pong);
            due_us = INT64_MAX;
        }
        if (due_us == INT64_MAX && server_clock_take_ping(&clock, &pong.stamp)) {
            int64_t there_us = network.delay_us + random_between(&random, 0, network.jitter_us);
            int64_t back_us = network.delay_us + random_between(&random, 0, network.jitter_us);
            pong.time_ms = true_time_us(&network, now_us + there_us) / US_PER_MS;
            due_us = now_us + there_us + back_us + (clock.pings % 10 ? 0 : network.stall_us);
        }
        assert_true(clock.server_us >= before_us);
        if (now_us > 10000000) {
            // Two samples may be 40 ms off in opposite ways, which allows a slew of 8%.
            assert_in_range(clock.server_us - before_us, FRAME_US * 92 / 100, FRAME_US * 108 / 100);
            worst_us = max_i64(worst_us, llabs(clock.server_us - true_time_us(&network, now_us)));
        }
    }
    return worst_us;
}

static void a_steady_network_gives_the_time_to_the_millisecond(void **state)
{
    (void)state;
    assert_in_range(worst_error_us((struct network_conditions){.delay_us = 150000}, 0), 0, 1000);
}

static void jitter_stalls_and_drift_cause_no_jump_and_little_error(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(20); seed++) {
        struct network_conditions network = {50000, 60000, seed % 2 ? 1000 : -1000, 2000000};
        int64_t worst_us = worst_error_us(network, seed);
        if (worst_us > 40000) {
            fail_msg("seed %d: off by %d us", (int)seed, (int)worst_us);
        }
    }
}

static void a_clock_far_ahead_slows_down_and_never_turns_back(void **state)
{
    (void)state;
    struct server_clock clock = {0};
    server_clock_advance(&clock, 0);
    server_clock_set(&clock, 9000, PROTO_RATE_ONE);
    server_clock_add_pong(&clock, (struct message_ping){0, 8000});
    for (int64_t now_us = FRAME_US; now_us <= 10000000; now_us += FRAME_US) {
        int64_t before_us = clock.server_us;
        server_clock_advance(&clock, now_us);
        assert_in_range(clock.server_us - before_us, FRAME_US / 2, FRAME_US);
    }
    assert_int_equal(clock.server_us, 18000000);
    server_clock_advance(&clock, 0);
    assert_int_equal(clock.server_us, 18000000);
}

static void a_stalled_first_ping_misleads_only_briefly(void **state)
{
    (void)state;
    struct server_clock clock = {0};
    server_clock_advance(&clock, 0);
    server_clock_set(&clock, 0, PROTO_RATE_ONE);
    server_clock_advance(&clock, 6000000);
    server_clock_add_pong(&clock, (struct message_ping){0, 6000});
    assert_in_range(clock.server_us, 6000000, 6400000);
    server_clock_add_pong(&clock, (struct message_ping){6000000, 6000});
    for (int64_t now_us = 6000000; now_us <= 10000000; now_us += FRAME_US) {
        server_clock_advance(&clock, now_us);
    }
    assert_int_equal(clock.server_us, 10000000);
}

static void pongs_that_come_together_are_judged_by_the_quickest(void **state)
{
    (void)state;
    struct server_clock clock = {0};
    server_clock_advance(&clock, 0);
    server_clock_advance(&clock, 500000);
    server_clock_set(&clock, 500, PROTO_RATE_ONE);
    server_clock_add_pong(&clock, (struct message_ping){0, 500});
    server_clock_add_pong(&clock, (struct message_ping){400000, 500});
    server_clock_advance(&clock, 510000);
    assert_int_equal(clock.server_us, 560000);
}

static void setting_the_clock_pauses_rewinds_and_speeds_it_up(void **state)
{
    (void)state;
    struct server_clock clock = {0};
    server_clock_advance(&clock, 0);
    server_clock_set(&clock, 9000, PROTO_RATE_ONE);
    server_clock_add_pong(&clock, (struct message_ping){0, 9000});
    server_clock_set(&clock, 2000, 0);
    server_clock_advance(&clock, 5000000);
    assert_int_equal(clock.server_us, 2000000);
    server_clock_set(&clock, 1000, 4 * PROTO_RATE_ONE);
    server_clock_advance(&clock, 6000000);
    assert_int_equal(clock.server_us, 5000000);
    server_clock_set(&clock, MOTION_TIME_LIMIT_MS, PROTO_RATE_LIMIT);
    server_clock_advance(&clock, (int64_t)1 << 60);
    assert_int_equal(clock.server_us / US_PER_MS, MOTION_TIME_LIMIT_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_network_gives_the_time_to_the_millisecond),
        cmocka_unit_test(jitter_stalls_and_drift_cause_no_jump_and_little_error),
        cmocka_unit_test(a_clock_far_ahead_slows_down_and_never_turns_back),
        cmocka_unit_test(a_stalled_first_ping_misleads_only_briefly),
        cmocka_unit_test(pongs_that_come_together_are_judged_by_the_quickest),
        cmocka_unit_test(setting_the_clock_pauses_rewinds_and_speeds_it_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
