// A baked table of legs and the points that drape them, so that a query need not follow the ground
// along a leg that many paths share.
#pragma once

#include "shared/geometry/geometry.h"

// A slot whose two ends are equal is empty.
struct draped_leg {
    struct point3 from;
    struct point3 to;
    // The leg has these items of `points`.
    uint32_t first;
    uint32_t count;
};

// A zeroed struct is empty.
struct draped_legs {
    // This is a hash table with linear probing, whose size is a power of 2.
    ARRAY(struct draped_leg) slots;
    size_t count;
    point3_array points;
};

// Adds a leg that the table lacks, and whose ends differ.
void draped_legs_add(struct draped_legs *legs, struct point3 from, struct point3 to,
                     const point3_array *points);
void draped_legs_finish(struct draped_legs *legs);

// Returns the slot at which the search for a leg begins. The table must have slots.
static inline size_t draped_legs_home(const struct draped_legs *legs, struct point3 from,
                                      struct point3 to)
{
    uint64_t first = (uint64_t)(uint32_t)from.x << 32 | (uint32_t)from.z;
    uint64_t second = (uint64_t)(uint32_t)to.x << 32 | (uint32_t)to.z;
    uint64_t mixed = (first + (uint32_t)from.y) * 0x9E3779B97F4A7C15U + second;
    return (size_t)((mixed ^ mixed >> 32) * 0xBF58476D1CE4E5B9U >> 32) & (legs->slots.count - 1);
}

// Returns NULL if the table lacks the leg.
static inline const struct draped_leg *draped_legs_find(const struct draped_legs *legs,
                                                        struct point3 from, struct point3 to)
{
    if (legs->count == 0) {
        return NULL;
    }
    for (size_t slot = draped_legs_home(legs, from, to);;
         slot = (slot + 1) & (legs->slots.count - 1)) {
        const struct draped_leg *leg = &legs->slots.items[slot];
        if (point3_equal(leg->from, from) && point3_equal(leg->to, to)) {
            return leg;
        }
        if (point3_equal(leg->from, leg->to)) {
            return NULL;
        }
    }
}

// Starts to load a leg's slot.
__attribute__((always_inline)) static inline void
draped_legs_prefetch(const struct draped_legs *legs, struct point3 from, struct point3 to)
{
    if (legs->count > 0) {
        __builtin_prefetch(&legs->slots.items[draped_legs_home(legs, from, to)]);
    }
}
