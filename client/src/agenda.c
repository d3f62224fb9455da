#include "client/src/agenda.h"

void agenda_add(agenda *heap, struct reminder reminder)
{
    size_t hole = heap->count;
    ARRAY_PUSH(*heap, reminder);
    while (hole > 0 && heap->items[(hole - 1) / 2].due_ms > reminder.due_ms) {
        heap->items[hole] = heap->items[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap->items[hole] = reminder;
}

bool agenda_take(agenda *heap, int64_t now_ms, uint32_t *character)
{
    if (heap->count == 0 || heap->items[0].due_ms > now_ms) {
        return false;
    }
    *character = heap->items[0].character;
    struct reminder last = heap->items[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
        if (child + 1 < heap->count && heap->items[child + 1].due_ms < heap->items[child].due_ms) {
            child++;
        }
        if (heap->items[child].due_ms >= last.due_ms) {
            break;
        }
        heap->items[hole] = heap->items[child];
        hole = child;
    }
    heap->items[hole] = last;
    return true;
}
