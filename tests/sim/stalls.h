// Situations that could hold up a server's loop, played on a simulation with its own budgets. A
// test counts their steps, and a benchmark times them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A piece is one call of the simulation: a request, a pulse's timers, or a turn of the searches.
struct stall_figures {
    int64_t longest_steps;
    int64_t total_steps;
    // Of the thread's processor time.
    int64_t longest_us;
    int64_t total_us;
    // The simulated time until nothing was left to do.
    int64_t settled_ms;
    // The situation ended as it should.
    bool is_right;
};

struct stall_run;

struct stall {
    const char *name;
    void (*play)(struct stall_run *run);
    // About twice the steps that it takes in all.
    int64_t most_steps;
};

extern const struct stall STALLS[];
extern const size_t STALL_COUNT;

struct stall_figures stall_play(const struct stall *stall);
