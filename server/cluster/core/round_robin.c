#include "cluster/core/round_robin.h"

#include <assert.h>

void round_robin_finish(struct round_robin *round_robin)
{
    ARRAY_FREE(round_robin->urgent);
}

uint32_t round_robin_take_urgent(struct round_robin *round_robin)
{
    assert(round_robin_urgent_count(round_robin) > 0);
    uint32_t item = round_robin->urgent.items[round_robin->first_urgent++];
    ARRAY_DROP_TAKEN(round_robin->urgent, round_robin->first_urgent);
    return item;
}

size_t round_robin_due_count(struct round_robin *round_robin, size_t count, int64_t now_ms)
{
    int64_t since_ms = max_i64(round_robin->advanced_ms, now_ms - ROUND_ROBIN_PERIOD_MS);
    round_robin->advanced_ms = now_ms;
    return (size_t)((int64_t)count * now_ms / ROUND_ROBIN_PERIOD_MS -
                    (int64_t)count * since_ms / ROUND_ROBIN_PERIOD_MS);
}

size_t round_robin_next(struct round_robin *round_robin, size_t count)
{
    assert(count > 0);
    round_robin->next =
        (round_robin->next == 0 || round_robin->next > count ? count : round_robin->next) - 1;
    return round_robin->next;
}
