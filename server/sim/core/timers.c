#include "sim/core/timers.h"

static bool fires_before(struct timer a, struct timer b)
{
    return a.due_ms != b.due_ms ? a.due_ms < b.due_ms : a.rank < b.rank;
}

static void store(struct timers *timers, size_t place, struct timer timer)
{
    timers->heap.items[place] = timer;
    timers->places.items[timer.item] = (uint32_t)place + 1;
}

// Moves the hole at `place` up or down to where `timer` belongs, and fills it.
static void settle(struct timers *timers, size_t place, struct timer timer)
{
    const struct timer *heap = timers->heap.items;
    while (place > 0 && fires_before(timer, heap[(place - 1) / 2])) {
        store(timers, place, heap[(place - 1) / 2]);
        place = (place - 1) / 2;
    }
    for (size_t child = 2 * place + 1; child < timers->heap.count; child = 2 * place + 1) {
        if (child + 1 < timers->heap.count && fires_before(heap[child + 1], heap[child])) {
            child++;
        }
        if (!fires_before(heap[child], timer)) {
            break;
        }
        store(timers, place, heap[child]);
        place = child;
    }
    store(timers, place, timer);
}

void timers_set(struct timers *timers, struct timer timer)
{
    uint32_t item = timer.item;
    while (timers->places.count <= item) {
        ARRAY_PUSH(timers->places, 0);
    }
    size_t place = timers->places.items[item];
    if (timer.due_ms != NEVER_MS) {
        if (place == 0) {
            ARRAY_PUSH(timers->heap, timer);
            place = timers->heap.count;
        }
        settle(timers, place - 1, timer);
    } else if (place != 0) {
        timers->places.items[item] = 0;
        struct timer last = timers->heap.items[--timers->heap.count];
        if (last.item != item) {
            settle(timers, place - 1, last);
        }
    }
}

struct timer timers_first(const struct timers *timers)
{
    return timers->heap.count > 0 ? timers->heap.items[0] : (struct timer){.due_ms = NEVER_MS};
}

void timers_finish(struct timers *timers)
{
    ARRAY_FREE(timers->heap);
    ARRAY_FREE(timers->places);
}
