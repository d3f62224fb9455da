#include "cluster/rota.h"

void rota_finish(struct rota *rota)
{
    ARRAY_FREE(rota->urgent);
}

uint32_t rota_take_urgent(struct rota *rota)
{
    uint32_t item = rota->urgent.items[rota->first_urgent++];
    ARRAY_DROP_TAKEN(rota->urgent, rota->first_urgent);
    return item;
}

size_t rota_turns(struct rota *rota, size_t count, int64_t now_ms)
{
    int64_t since_ms = max_i64(rota->turned_ms, now_ms - ROTA_ROUND_MS);
    rota->turned_ms = now_ms;
    return (size_t)((int64_t)count * now_ms / ROTA_ROUND_MS -
                    (int64_t)count * since_ms / ROTA_ROUND_MS);
}

size_t rota_next(struct rota *rota, size_t count)
{
    rota->next = (rota->next == 0 || rota->next > count ? count : rota->next) - 1;
    return rota->next;
}
