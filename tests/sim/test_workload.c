// No piece of the simulation's work is long, and all of it gets done. Steps are counted, not timed.
#include "tests/sim/stalls.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    // A step is about a microsecond.
    LONGEST_PIECE_STEPS = 15 * 1000,
    // Characters need some of this to walk.
    SETTLED_WITHIN_MS = 60 * 1000,
};

static void situation_takes_short_pieces_and_ends(void **state)
{
    const struct stall *stall = *state;
    struct stall_figures figures = stall_play(stall);
    print_message("%" PRId64 " steps at once, %" PRId64 " in all, over %" PRId64 " ms\n",
                  figures.longest_steps, figures.total_steps, figures.settled_ms);
    assert_true(figures.is_right);
    assert_in_range(figures.longest_steps, 0, LONGEST_PIECE_STEPS);
    assert_in_range(figures.total_steps, 0, stall->most_steps);
    assert_in_range(figures.settled_ms, 0, SETTLED_WITHIN_MS);
}

int main(void)
{
    int failures = 0;
    for (size_t i = 0; i < STALL_COUNT; i++) {
        const struct CMUnitTest tests[] = {
            {STALLS[i].name, situation_takes_short_pieces_and_ends,
             .initial_state = (void *)&STALLS[i]},
        };
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
