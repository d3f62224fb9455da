#include "cluster/rota.h"

void rota_finish(struct rota *rota)
{
    ARRAY_FREE(rota->urgent);
    ARRAY_FREE(rota->taken);
}

const index_array *rota_take_urgent(struct rota *rota)
{
    index_array spare = rota->taken;
    rota->taken = rota->urgent;
    rota->urgent = spare;
    rota->urgent.count = 0;
    return &rota->taken;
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
