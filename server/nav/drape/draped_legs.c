#include "nav/drape/draped_legs.h"

enum {
    FEWEST_SLOTS = 16
};

static void insert(struct draped_legs *legs, struct draped_leg leg)
{
    struct draped_leg *slots = legs->slots.items;
    size_t slot = draped_legs_home(legs, leg.from, leg.to);
    while (!point3_equal(slots[slot].from, slots[slot].to)) {
        slot = (slot + 1) & (legs->slots.count - 1);
    }
    slots[slot] = leg;
}

static void double_slots(struct draped_legs *legs)
{
    struct draped_leg *old = legs->slots.items;
    size_t old_count = legs->slots.count;
    legs->slots.count = legs->slots.capacity = old_count > 0 ? 2 * old_count : FEWEST_SLOTS;
    legs->slots.items = memory_alloc(legs->slots.count, sizeof *old);
    for (size_t i = 0; i < old_count; i++) {
        if (!point3_equal(old[i].from, old[i].to)) {
            insert(legs, old[i]);
        }
    }
    free(old);
}

void draped_legs_add(struct draped_legs *legs, struct point3 from, struct point3 to,
                     const point3_array *points)
{
    legs->count++;
    if (3 * legs->count > 2 * legs->slots.count) {
        double_slots(legs);
    }
    insert(legs,
           (struct draped_leg){from, to, (uint32_t)legs->points.count, (uint32_t)points->count});
    ARRAY_APPEND(legs->points, points->items, points->count);
}

void draped_legs_finish(struct draped_legs *legs)
{
    ARRAY_FREE(legs->slots);
    ARRAY_FREE(legs->points);
    legs->count = 0;
}
