// Pointers in the order of their ids. Ids mostly arrive in ascending order, which makes a sorted
// array cheap to keep.
#pragma once

#include "shared/base/memory.h"

#include <stdint.h>

struct id_entry {
    uint32_t id;
    void *item;
};

// All zeros is an empty table.
typedef ARRAY(struct id_entry) id_table;

// NULL if there is none.
void *id_table_find(const id_table *table, uint32_t id);

// The id must be new, and the item not NULL.
void id_table_add(id_table *table, uint32_t id, void *item);

// Returns the item that it held, or NULL.
void *id_table_remove(id_table *table, uint32_t id);
