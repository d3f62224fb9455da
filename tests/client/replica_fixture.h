// A replica under test. The test advances its clock and writes the server's messages.
#pragma once

#include "client/src/replica/replica.h"
#include "tests/support/test.h"

enum {
    // The replica owns one character and watches another. Both start at the origin.
    MINE = 1,
    THEIRS = 2,
    START_MS = 10000,
    DELAY_MS = 100,
    FRAME_MS = 10,
};

struct replica_fixture {
    struct replica *replica;
    // The server's time and the replica's own.
    int64_t now_ms;
    struct batch batch;
    // What fixture_run saw.
    size_t reports;
    struct message_report report;
    size_t arrivals;
    int64_t arrived_ms;
    size_t paths;
};

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

// Queues a message. The next fixture_run delivers all that are queued as one packet.
void fixture_queue(struct replica_fixture *fixture, struct message message);
// A path at 4 m/s, from one point to another, or of one point if they are equal.
struct message fixture_path(uint32_t character, uint32_t seq, enum path_reason reason,
                            int64_t start_ms, const struct point3 ends[2]);
// A dynamic box of 2 m.
struct message fixture_crate(struct point3 at);

void fixture_run(struct replica_fixture *fixture, int64_t span_ms);
