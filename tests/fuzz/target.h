// The declarations that every fuzz target shares.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int fuzz_input(const uint8_t *data, size_t size) __asm__("LLVMFuzzerTestOneInput");

// Unlike assert, no build leaves it out.
static inline void require(bool condition)
{
    if (!condition) {
        abort();
    }
}
