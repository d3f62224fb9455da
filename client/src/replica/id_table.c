#include "client/src/replica/id_table.h"

#include <assert.h>

// Returns the index of the first entry whose id is at least `id`.
static size_t position_of(const id_table *table, uint32_t id)
{
    size_t index = 0;
    ARRAY_BISECT(*table, index, table->items[index].id < id);
    return index;
}

void *id_table_find(const id_table *table, uint32_t id)
{
    size_t index = position_of(table, id);
    return index < table->count && table->items[index].id == id ? table->items[index].item : NULL;
}

void id_table_add(id_table *table, uint32_t id, void *item)
{
    size_t index = position_of(table, id);
    assert(item && (index == table->count || table->items[index].id != id));
    ARRAY_INSERT(*table, index, (struct id_entry){id, item});
}

void *id_table_remove(id_table *table, uint32_t id)
{
    void *item = id_table_find(table, id);
    if (item) {
        size_t index = position_of(table, id);
        ARRAY_REMOVE(*table, index);
    }
    return item;
}
