// For madvise.
#define _DEFAULT_SOURCE // NOLINT: the C library chooses this name.

#include "world/large_array.h"

#include "shared/base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *large_array_alloc(size_t count, size_t item_size)
{
#ifdef MADV_HUGEPAGE
    void *table = NULL;
    if (count <= SIZE_MAX / item_size && count * item_size >= HUGE_PAGE_BYTES &&
        posix_memalign(&table, HUGE_PAGE_BYTES, count * item_size) == 0) {
        // It is only advice, so a refusal changes nothing.
        (void)madvise(table, count * item_size, MADV_HUGEPAGE);
        return memset(table, 0, count * item_size);
    }
#endif
    return memory_alloc(count, item_size);
}
