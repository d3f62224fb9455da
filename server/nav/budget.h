// Counts a query's work, and stops the query wherever that passes its budget.
//
// A job's query runs on a fiber, and pauses. Any other query is abandoned, and never returns from
// the call that overspent. So every loop of the planner is under the budget as soon as it spends
// from it, and keeps three rules in return:
//
// - The query owns all memory. A local variable owns none.
// - Working space is reset before use, since the last query may have left it in any state.
// - Nothing is spent while working space that queries share is in use.
#pragma once

#include "nav/fiber.h"

#include <setjmp.h>
#include <stdint.h>

enum {
    // Work is counted in this many ticks to a step, so a tick is about 60 ns.
    TICKS_PER_STEP = 16
};

struct budget {
    int64_t ticks;
    // This part of `ticks` may depend on the order of earlier edits, so no answer may depend on it.
    int64_t overhead_ticks;
    int64_t limit_ticks;
    // When the budget runs out, `fiber` is paused. If that is NULL, the query jumps to `escape`.
    struct fiber *fiber;
    jmp_buf *escape;
};

#define BUDGET_UNLIMITED ((struct budget){.limit_ticks = INT64_MAX})

// Each lets the query go on for `steps` more. The first abandons it then, and returns false if it
// had to. The second pauses the fiber that runs the query, and returns what fiber_resume does.
bool budget_run(struct budget *budget, int64_t steps, void (*run)(void *context), void *context);
bool budget_resume(struct budget *budget, int64_t steps, struct fiber *fiber);

// Pauses or abandons the query.
void budget_stop(struct budget *budget);

static inline void budget_spend(struct budget *budget, int64_t ticks)
{
    budget->ticks += ticks;
    if (budget->ticks > budget->limit_ticks) {
        budget_stop(budget);
    }
}

static inline void budget_spend_overhead(struct budget *budget, int64_t ticks)
{
    budget->overhead_ticks += ticks;
    budget_spend(budget, ticks);
}

static inline int64_t budget_spent_steps(const struct budget *budget)
{
    return budget->ticks / TICKS_PER_STEP;
}

// Counts all that has been spent as overhead. Call this when a query starts again.
static inline void budget_restart(struct budget *budget)
{
    budget->overhead_ticks = budget->ticks;
}

// Returns the steps that depend only on the world and the request. A query may decide by these.
static inline int64_t budget_repeatable_steps(const struct budget *budget)
{
    return (budget->ticks - budget->overhead_ticks) / TICKS_PER_STEP;
}
