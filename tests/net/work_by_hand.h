// Stands in for a server's timer and its worker threads, in tests on a fake clock.
#pragma once

#include "net/sessions/gateway.h"
#include "sim/core/searches.h"

// Calls gateway_work, and then shares about `budget_steps` among the searches.
static inline void work_by_hand(struct gateway *gateway, int64_t budget_steps, int64_t now_ms)
{
    struct searches *searches = gateway_searches(gateway);
    int64_t turn_steps = budget_steps / SEARCH_RUNNING_LIMIT + 1;
    gateway_work(gateway, now_ms);
    for (int turn = 0; turn < SEARCH_RUNNING_LIMIT; turn++) {
        uint64_t plan = searches_next(searches);
        if (searches_step(searches, plan, turn_steps) == SEARCH_READY) {
            gateway_end_search(gateway, plan, now_ms);
        }
    }
}
