// A hash table from numbers other than 0 to pointers other than NULL.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct table_slot {
    // 0 if the slot is free.
    uint64_t key;
    void *value;
};

// All zeros is an empty one. Go through it by its slots, and change it only afterwards.
struct table {
    struct table_slot *slots;
    size_t capacity;
    size_t count;
};

// Each returns the value that the key has or had, or NULL.
void *table_find(const struct table *table, uint64_t key);
void *table_put(struct table *table, uint64_t key, void *value);
void *table_remove(struct table *table, uint64_t key);

// Passes each value to `release`, unless that is NULL.
void table_finish(struct table *table, void (*release)(void *value));
