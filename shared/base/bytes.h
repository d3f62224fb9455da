// Bytes that are borrowed, and bytes that are owned.
#pragma once

#include "shared/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

typedef ARRAY(uint8_t) byte_array;

static inline struct bytes bytes_of(const byte_array *array)
{
    return (struct bytes){array->items, array->count};
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

// Replaces the array with a copy that has no room to spare.
static inline void byte_array_set(byte_array *array, struct bytes bytes)
{
    uint8_t *copy = bytes.size > 0 ? memory_copy(bytes.data, bytes.size, 1) : NULL;
    free(array->items);
    *array = (byte_array){copy, bytes.size, bytes.size};
}
