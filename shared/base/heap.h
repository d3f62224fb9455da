// A binary min-heap, for searches and timers. The item with the lowest key is `items[0]`.
// Items with equal keys leave in an order that depends only on the calls made.
#pragma once

#include "shared/base/memory.h"

#include <assert.h>
#include <stdint.h>

struct heap_item {
    int64_t key;
    // The heap does not read these two. They are the caller's.
    uint32_t id;
    uint32_t data;
};

// All zeros is an empty heap.
typedef ARRAY(struct heap_item) min_heap;

static inline void heap_push(min_heap *heap, struct heap_item item)
{
    ARRAY_RESERVE(*heap, heap->count + 1);
    size_t hole = heap->count++;
    while (hole > 0 && item.key < heap->items[(hole - 1) / 2].key) {
        heap->items[hole] = heap->items[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap->items[hole] = item;
}

static inline struct heap_item heap_pop(min_heap *heap)
{
    assert(heap->count > 0);
    struct heap_item *items = heap->items;
    struct heap_item top = items[0];
    size_t count = --heap->count;
    struct heap_item last = items[count];
    size_t hole = 0;
    // The last item stays in its slot meanwhile, so a right child can always be read.
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += items[child + 1].key < items[child].key;
        if (last.key <= items[child].key) {
            break;
        }
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = last;
    return top;
}
