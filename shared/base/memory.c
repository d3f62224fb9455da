#include "shared/base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    SMALLEST_CAPACITY = 8
};

void memory_exhausted(void)
{
    fputs("wend: out of memory\n", stderr);
    abort();
}

static void *or_abort(void *items)
{
    if (!items) {
        memory_exhausted();
    }
    return items;
}

void *memory_alloc(size_t count, size_t item_size)
{
    return or_abort(calloc(count ? count : 1, item_size));
}

void *memory_resize(void *items, size_t count, size_t item_size)
{
    if (count > SIZE_MAX / item_size) {
        memory_exhausted();
    }
    return or_abort(realloc(items, (count ? count : 1) * item_size));
}

void *memory_copy(const void *items, size_t count, size_t item_size)
{
    void *copy = memory_resize(NULL, count, item_size);
    if (count > 0) {
        memcpy(copy, items, count * item_size);
    }
    return copy;
}

char *memory_copy_text(const char *text)
{
    return memory_copy(text, strlen(text) + 1, 1);
}

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity + *capacity / 2;
    if (grown < SMALLEST_CAPACITY) {
        grown = SMALLEST_CAPACITY;
    }
    *capacity = wanted > grown ? wanted : grown;
    return memory_resize(items, *capacity, item_size);
}
