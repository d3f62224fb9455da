// The machine's steady clock, for the library and the programs alike.
#pragma once

#include <stdint.h>

#ifdef _WIN32

// This header includes windows.h, which must not be included before it.
#include <winsock2.h>
// windows.h defines these two words as nothing.
#undef near
#undef far

static inline int64_t monotonic_us(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    // Whole seconds are converted separately, or the product would overflow within weeks.
    return ticks.QuadPart / rate.QuadPart * 1000 * 1000 +
           ticks.QuadPart % rate.QuadPart * 1000 * 1000 / rate.QuadPart;
}

static inline void monotonic_sleep_ms(int32_t span_ms)
{
    Sleep((DWORD)span_ms);
}

#else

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

#endif
