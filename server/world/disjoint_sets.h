// Union-find over the numbers below a count. A set's root is its lowest member, so a parent always
// comes before its child.
#pragma once

#include "shared/base/memory.h"

#include <stdint.h>

// Returns each number's parent, with every number in a set of its own. Release it with free().
static inline uint32_t *sets_create(size_t count)
{
    uint32_t *parents = memory_alloc(count + 1, sizeof *parents);
    for (uint32_t i = 0; i < count; i++) {
        parents[i] = i;
    }
    return parents;
}

static inline uint32_t sets_find(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

static inline void sets_unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    uint32_t root_a = sets_find(parents, a);
    uint32_t root_b = sets_find(parents, b);
    parents[root_a > root_b ? root_a : root_b] = root_a > root_b ? root_b : root_a;
}
