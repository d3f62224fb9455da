// For madvise.
#define _DEFAULT_SOURCE // NOLINT: the C library chooses this name.

#include "world/large_array.h"

#include "shared/base/memory.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

// It is only advice, so a refusal changes nothing.
static void ask_for_huge_pages(void *bytes, size_t size)
{
#ifdef MADV_HUGEPAGE
    (void)madvise(bytes, size, MADV_HUGEPAGE);
#else
    (void)bytes;
    (void)size;
#endif
}

void *large_array_alloc(size_t count, size_t item_size)
{
    void *table = NULL;
    if (count <= SIZE_MAX / item_size && count * item_size >= HUGE_PAGE_BYTES &&
        posix_memalign(&table, HUGE_PAGE_BYTES, count * item_size) == 0) {
        ask_for_huge_pages(table, count * item_size);
        return memset(table, 0, count * item_size);
    }
    return memory_alloc(count, item_size);
}

bool file_mapping_init(struct file_mapping *mapping, const char *path)
{
    *mapping = (struct file_mapping){0};
    // Opening a pipe would otherwise wait for its writer.
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return false;
    }
    struct stat status;
    void *bytes = MAP_FAILED;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    }
    close(descriptor);
    if (bytes == MAP_FAILED) {
        return false;
    }
    *mapping = (struct file_mapping){bytes, (size_t)status.st_size};
    ask_for_huge_pages(bytes, mapping->size);
    return true;
}

void file_mapping_finish(struct file_mapping *mapping)
{
    if (mapping->bytes) {
        munmap(mapping->bytes, mapping->size);
    }
    *mapping = (struct file_mapping){0};
}
