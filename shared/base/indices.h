// Lists of ids and indices.
#pragma once

#include "shared/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef ARRAY(uint32_t) index_array;
typedef ARRAY(index_array) index_arrays;

bool index_array_contains(const index_array *array, uint32_t value);
// Removes one occurrence of `value`, if there is one, and keeps the order of the rest.
void index_array_remove(index_array *array, uint32_t value);

// index_array_sort puts an array in ascending order, and index_array_insert keeps that order.
void index_array_sort(index_array *array);
void index_array_insert(index_array *array, uint32_t value);
