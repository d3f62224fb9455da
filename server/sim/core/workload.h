// Keeps the simulation from holding up its caller's loop.
//
// Work comes in pieces: one input, or one character's timer. A piece has a limited number of the
// planner's steps, and a plan that finds none left goes on as a search. All other work is counted
// by fixed estimates, which are the same on every machine, so the count may decide events. Timers
// may fill half of the time by that count. Beyond it they wait, each until its deadline at most.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What each kind of work is taken to cost, in nanoseconds.
enum work {
    WORK_OBJECT_SKIPPED = 20,
    WORK_RESERVATION_FOUND = 15,
    WORK_STRIDE_TEST = 25,
    WORK_STAND_QUERY = 80,
    WORK_RESERVATION_FILED = 150,
    WORK_SEARCH_STEP = 200,
    WORK_STRIDE_QUERY = 200,
    WORK_WALK = 300,
    WORK_CONTACT_TEST = 400,
    WORK_TIMER = 2000,
    WORK_PATH_SENT = 5000,
    WORK_CAST = 5000,
    WORK_PLAN = 10 * 1000,
    // A plan's real steps depend on the planner's caches. Only an overrun is in the journal.
    WORK_OVERRUN = 3000 * 1000,
};

// All zeros is an idle one.
struct workload {
    // When the timers that have fired would end, if each took twice its estimate.
    int64_t busy_until_us;
    // The estimated work of the piece in hand.
    int64_t piece_ns;
    // How much of that was done before the piece's allowance was renewed.
    int64_t excused_ns;
    // The piece in hand is an input, and not a timer.
    bool is_input;
    // The planner's steps that the piece in hand may still take.
    int64_t steps_left;
    // The steps that timers have taken and that passing time has not yet made up for.
    int64_t timer_steps;
    // All steps and estimates so far, with an overrun counted by its steps. It decides nothing.
    int64_t total_ns;
};

void workload_pass_time(struct workload *workload, int64_t duration_ms);

void workload_begin_input(struct workload *workload);
void workload_begin_timer(struct workload *workload);
void workload_end_timer(struct workload *workload, int64_t now_ms);

// The earliest time at which a timer may fire before its deadline.
int64_t workload_ready_ms(const struct workload *workload);

// A busy simulation fires timers only at their deadlines. An overloaded one has had so many of
// those that it must do the least that is safe.
bool workload_is_overloaded(const struct workload *workload, int64_t now_ms);
bool workload_is_busy(const struct workload *workload, int64_t now_ms);

// Counts some of an input's work against the timers' share of the time. So a flood of commands
// makes the simulation busy, and their hard plans then wait their turn as timers.
void workload_share_with_timers(struct workload *workload, int64_t now_ms, int64_t work_ns);

void workload_add(struct workload *workload, enum work work, int64_t count);

// The steps that the next plan may take, which may be 0.
int64_t workload_plan_steps(const struct workload *workload);
void workload_add_steps(struct workload *workload, int64_t steps);

// Has the piece in hand done so much that it should try no more alternatives?
bool workload_is_spent(const struct workload *workload);
// Has it used less than that share of its allowance?
bool workload_has_share(const struct workload *workload, int64_t numerator, int64_t denominator);
// Gives the piece in hand a fresh allowance, for a last resort that must be tried.
void workload_renew_allowance(struct workload *workload);
// The same for a plan that has been put off too often, but only up to four allowances in all.
void workload_extend_allowance(struct workload *workload);
// Could it do that much more before it has?
bool workload_has_room(const struct workload *workload, enum work work, int64_t count);
