// Keeps a property test from passing when it has checked little or nothing.
#pragma once

#include "tests/support/test.h"

#include <stdbool.h>
#include <stdlib.h>

static inline bool has_usual_seeds(void)
{
    return !getenv("WEND_SEED") && !getenv("WEND_SEEDS");
}

// `usual_count` is what the test checks at its usual seeds, and nine tenths of that must remain.
// With other seeds, one case is enough.
static inline void expect_case_count(size_t count, size_t usual_count)
{
    print_message("%zu cases were checked\n", count);
    assert_in_range(count, has_usual_seeds() ? usual_count - usual_count / 10 : 1, SIZE_MAX);
}
