#include "cluster/table.h"

#include "shared/base/memory.h"
#include "shared/base/random.h"

enum {
    FIRST_CAPACITY = 16,
};

static size_t home_of(const struct table *table, uint64_t key)
{
    return (size_t)random_next(&key) & (table->capacity - 1);
}

// The key's slot, or the free one that it would take.
static size_t slot_of(const struct table *table, uint64_t key)
{
    size_t index = home_of(table, key);
    while (table->slots[index].key != 0 && table->slots[index].key != key) {
        index = (index + 1) & (table->capacity - 1);
    }
    return index;
}

void *table_find(const struct table *table, uint64_t key)
{
    return table->count > 0 ? table->slots[slot_of(table, key)].value : NULL;
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = memory_alloc(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key != 0) {
            table->slots[slot_of(table, old.slots[i].key)] = old.slots[i];
        }
    }
    free(old.slots);
}

void *table_put(struct table *table, uint64_t key, void *value)
{
    if (2 * table->count >= table->capacity) {
        grow(table);
    }
    struct table_slot *slot = &table->slots[slot_of(table, key)];
    void *old = slot->value;
    table->count += old == NULL;
    *slot = (struct table_slot){key, value};
    return old;
}

// A search stops at the first free slot, so later entries move back into the hole if they may.
void *table_remove(struct table *table, uint64_t key)
{
    void *old = table_find(table, key);
    if (!old) {
        return NULL;
    }
    size_t mask = table->capacity - 1;
    size_t hole = slot_of(table, key);
    for (size_t next = (hole + 1) & mask; table->slots[next].key != 0; next = (next + 1) & mask) {
        size_t from_home = (next - home_of(table, table->slots[next].key)) & mask;
        if (from_home >= ((next - hole) & mask)) {
            table->slots[hole] = table->slots[next];
            hole = next;
        }
    }
    table->slots[hole] = (struct table_slot){0};
    table->count--;
    return old;
}

void table_finish(struct table *table, void (*release)(void *value))
{
    for (size_t i = 0; release && i < table->capacity; i++) {
        if (table->slots[i].key != 0) {
            release(table->slots[i].value);
        }
    }
    free(table->slots);
    *table = (struct table){0};
}
