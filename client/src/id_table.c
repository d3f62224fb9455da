#include "client/src/id_table.h"

#include <string.h>

// The index of the first entry whose id is not lower.
static size_t position_of(const id_table *table, uint32_t id)
{
    size_t low = 0;
    size_t high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void *id_table_find(const id_table *table, uint32_t id)
{
    size_t index = position_of(table, id);
    return index < table->count && table->items[index].id == id ? table->items[index].item : NULL;
}

void id_table_add(id_table *table, uint32_t id, void *item)
{
    size_t index = position_of(table, id);
    ARRAY_RESERVE(*table, table->count + 1);
    struct id_entry *entry = table->items + index;
    memmove(entry + 1, entry, (table->count - index) * sizeof *entry);
    *entry = (struct id_entry){id, item};
    table->count++;
}

void *id_table_remove(id_table *table, uint32_t id)
{
    void *item = id_table_find(table, id);
    if (item) {
        size_t index = position_of(table, id);
        struct id_entry *entry = table->items + index;
        table->count--;
        memmove(entry, entry + 1, (table->count - index) * sizeof *entry);
    }
    return item;
}
