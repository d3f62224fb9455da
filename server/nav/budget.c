#include "nav/budget.h"

#include <stddef.h>

static void allow(struct budget *budget, int64_t steps)
{
    bool is_unlimited = steps >= (INT64_MAX - budget->ticks) / TICKS_PER_STEP - 1;
    budget->limit_ticks = is_unlimited ? INT64_MAX : budget->ticks + (steps + 1) * TICKS_PER_STEP;
}

bool budget_run(struct budget *budget, int64_t steps, void (*run)(void *context), void *context)
{
    jmp_buf escape;
    allow(budget, steps);
    if (budget->limit_ticks < INT64_MAX) {
        if (setjmp(escape) != 0) {
            return false;
        }
        budget->escape = &escape;
    }
    run(context);
    budget->escape = NULL;
    budget->limit_ticks = INT64_MAX;
    return true;
}

bool budget_resume(struct budget *budget, int64_t steps, struct fiber *fiber)
{
    allow(budget, steps);
    budget->fiber = fiber;
    return fiber_resume(fiber);
}

void budget_stop(struct budget *budget)
{
    if (budget->fiber) {
        fiber_pause(budget->fiber);
        return;
    }
    jmp_buf *escape = budget->escape;
    budget->escape = NULL;
    budget->limit_ticks = INT64_MAX;
    longjmp(*escape, 1);
}
