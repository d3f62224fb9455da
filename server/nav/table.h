// Memory for the large arrays of a bake, which queries read here and there.
#pragma once

#include <stddef.h>

// As memory_alloc, and freed with free(). Where the system has huge pages, a large table asks for
// them, since a query otherwise spends much of its time on address translation.
void *table_alloc(size_t count, size_t item_size);
