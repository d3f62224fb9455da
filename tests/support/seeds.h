// Which seeds a property test runs. WEND_SEEDS sets how many, and WEND_SEED the first.
#pragma once

#include <stdint.h>
#include <stdlib.h>

static inline uint64_t seeds_setting(const char *name, uint64_t usual)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

static inline uint64_t seeds_first(void)
{
    return seeds_setting("WEND_SEED", 1);
}

// Returns one more than the last seed to run.
static inline uint64_t seeds_end(uint64_t usual_count)
{
    return seeds_first() + seeds_setting("WEND_SEEDS", usual_count);
}
