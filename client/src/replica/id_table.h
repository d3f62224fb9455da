// A table of pointers, sorted by id, since the public API lists ids in ascending order. Ids mostly
// arrive in that order too, which makes a sorted array cheap to keep.
#pragma once

#include "shared/base/memory.h"

#include <stdint.h>

struct id_entry {
    uint32_t id;
    void *item;
};

// All zeros is an empty table.
typedef ARRAY(struct id_entry) id_table;

// Returns NULL if the id is absent.
void *id_table_find(const id_table *table, uint32_t id);

// The id must be new, and the item not NULL.
void id_table_add(id_table *table, uint32_t id, void *item);

// Returns the removed item, or NULL if the id was absent.
void *id_table_remove(id_table *table, uint32_t id);
