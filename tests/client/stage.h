// A replica under test, with a clock that the test turns and a server that the test plays.
#pragma once

#include "client/src/replica.h"
#include "tests/support/test.h"

enum {
    // The replica owns one character and watches another. Both start at the origin.
    MINE = 1,
    THEIRS = 2,
    START_MS = 10000,
    DELAY_MS = 100,
    FRAME_MS = 10,
};

struct stage {
    struct replica *replica;
    // The server's time and the replica's own.
    int64_t now_ms;
    struct batch news;
    // What stage_run saw.
    size_t reports;
    struct message_report report;
    size_t arrivals;
    int64_t arrived_ms;
    size_t paths;
};

int stage_set_up(void **state);
int stage_tear_down(void **state);

#define STAGE_TEST(test) cmocka_unit_test_setup_teardown(test, stage_set_up, stage_tear_down)

// News is gathered, and delivered as one packet by the next stage_run.
void stage_tell(struct stage *stage, struct message message);
// A path at 4 m/s, from one point to another, or of one point if they are equal.
struct message stage_path(uint32_t character, uint32_t seq, enum path_reason reason,
                          int64_t start_ms, const struct point3 ends[2]);
// A dynamic box of 2 m.
struct message stage_crate(struct point3 at);

void stage_run(struct stage *stage, int64_t span_ms);
