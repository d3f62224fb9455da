// Allocates, maps and prefetches the large arrays of a bake, which queries read in no set order.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CACHE_LINE_BYTES = 64
};

// Works as memory_alloc does, but a large array asks for huge pages where the system has them.
// Without those, a query spends much of its time on address translation.
void *large_array_alloc(size_t count, size_t item_size);

// Gives an empty ARRAY this many zeroed items.
#define LARGE_ARRAY_ALLOC(array, length)          \
    ((array).count = (array).capacity = (length), \
     (array).items = large_array_alloc((array).count, sizeof *(array).items))

#define BYTES_OF(array) ((array).count * sizeof *(array).items)

// A file in memory, which may only be read. A zeroed struct is none.
struct file_mapping {
    void *bytes;
    size_t size;
};

// Returns false if the path is no regular file with something in it, or cannot be read.
bool file_mapping_init(struct file_mapping *mapping, const char *path);
void file_mapping_finish(struct file_mapping *mapping);

// Starts to load some bytes into the processor's cache. They may run past the end of the table.
// gcc drops a call to a function that only prefetches, unless that is always inlined.
__attribute__((always_inline)) static inline void large_array_prefetch(const void *start,
                                                                       size_t bytes)
{
    for (size_t i = 0; i < bytes; i += CACHE_LINE_BYTES) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be formed past the end.
        __builtin_prefetch((const void *)((uintptr_t)start + i));
    }
}
