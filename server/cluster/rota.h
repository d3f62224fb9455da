// Taking turns: each item of a list comes up once in ROTA_ROUND_MS, and an urgent one at once.
#pragma once

#include "shared/geometry/polygon.h"

enum {
    ROTA_ROUND_MS = 250,
};

// All zeros is a fresh one.
struct rota {
    size_t next;
    int64_t turned_ms;
    // A queue.
    index_array urgent;
    size_t first_urgent;
};

void rota_finish(struct rota *rota);

static inline size_t rota_urgent_count(const struct rota *rota)
{
    return rota->urgent.count - rota->first_urgent;
}

// There must be one.
uint32_t rota_take_urgent(struct rota *rota);

// How many of `count` items have their turn now.
size_t rota_turns(struct rota *rota, size_t count, int64_t now_ms);
// The index of the next. They come from the last down, so the last may take a removed one's place.
size_t rota_next(struct rota *rota, size_t count);
