// The machine's steady clock, for the library and the programs alike.
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 * 1000 + now.tv_nsec / 1000;
}

static inline void monotonic_sleep_ms(int32_t span_ms)
{
    struct timespec span = {span_ms / 1000, span_ms % 1000 * 1000L * 1000};
    nanosleep(&span, NULL);
}
