#include "shared/base/indices.h"

void index_array_remove(index_array *array, uint32_t value)
{
    for (size_t i = 0; i < array->count; i++) {
        if (array->items[i] == value) {
            ARRAY_REMOVE(*array, i);
            return;
        }
    }
}

void index_array_insert(index_array *array, uint32_t value)
{
    size_t rank = 0;
    ARRAY_BISECT(*array, rank, array->items[rank] <= value);
    ARRAY_INSERT(*array, rank, value);
}

bool index_array_contains(const index_array *array, uint32_t value)
{
    for (size_t i = 0; i < array->count; i++) {
        if (array->items[i] == value) {
            return true;
        }
    }
    return false;
}

static int compare_items(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void index_array_sort(index_array *array)
{
    if (array->count > 1) {
        qsort(array->items, array->count, sizeof *array->items, compare_items);
    }
}
