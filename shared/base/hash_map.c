// The slots are an index of the entries, with open addressing and linear probing. At most half of
// them are in use.
#include "shared/base/hash_map.h"

#include "shared/base/memory.h"

#include <stdbool.h>

enum {
    FIRST_SLOT_COUNT = 16,
};

struct hash_slot {
    uint32_t hash;
    // The entry's index plus one, or 0 if the slot is free.
    uint32_t entry;
};

// Multiplies by 2^64 over the golden ratio, and folds the halves of the product together.
static inline uint64_t mix(uint64_t value)
{
    __extension__ unsigned __int128 product = (unsigned __int128)value * 0x9E3779B97F4A7C15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t hash_of(const struct hash_map *map, struct hash_key key)
{
    uint64_t hash = mix(map->seed ^ key.number);
    if (key.bytes) {
        uint64_t word = 0;
        size_t i = 0;
        for (; i + sizeof word <= key.number; i += sizeof word) {
            memcpy(&word, key.bytes + i, sizeof word);
            hash = mix(hash ^ word);
        }
        for (word = 0; i < key.number; i++) {
            word = word << 8 | (uint8_t)key.bytes[i];
        }
        hash = mix(hash ^ word);
    }
    return (uint32_t)(hash ^ hash >> 32);
}

static inline bool keys_equal(struct hash_key a, struct hash_key b)
{
    return a.number == b.number &&
           (a.bytes && b.bytes ? memcmp(a.bytes, b.bytes, a.number) == 0 : a.bytes == b.bytes);
}

// Returns the key's slot, or the free slot that the key would take.
static inline struct hash_slot *probe(const struct hash_map *map, struct hash_key key,
                                      uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct hash_slot *slot = &map->slots[i & (map->slot_count - 1)];
        if (slot->entry == 0 ||
            (slot->hash == hash && keys_equal(map->entries[slot->entry - 1].key, key))) {
            return slot;
        }
    }
}

static void grow(struct hash_map *map)
{
    struct hash_map old = *map;
    if (old.count >= UINT32_MAX / 4) {
        memory_exhausted();
    }
    map->slot_count = old.slot_count > 0 ? 2 * old.slot_count : FIRST_SLOT_COUNT;
    map->slots = memory_alloc(map->slot_count, sizeof *map->slots);
    map->entries = memory_resize(old.entries, map->slot_count / 2, sizeof *map->entries);
    if (old.slot_count == 0) {
        // An address differs from run to run, so nobody can prepare keys that collide.
        map->seed = (uintptr_t)map->slots;
    }
    for (size_t i = 0; i < old.slot_count; i++) {
        struct hash_slot slot = old.slots[i];
        if (slot.entry != 0) {
            *probe(map, map->entries[slot.entry - 1].key, slot.hash) = slot;
        }
    }
    free(old.slots);
}

struct hash_map_entry *hash_map_find(const struct hash_map *map, struct hash_key key)
{
    uint32_t entry = map->count > 0 ? probe(map, key, hash_of(map, key))->entry : 0;
    return entry != 0 ? &map->entries[entry - 1] : NULL;
}

struct hash_map_entry *hash_map_insert(struct hash_map *map, struct hash_key key)
{
    if (2 * map->count == map->slot_count) {
        grow(map);
    }
    uint32_t hash = hash_of(map, key);
    struct hash_slot *slot = probe(map, key, hash);
    if (slot->entry == 0) {
        if (key.bytes) {
            key.bytes = memcpy(memory_alloc(key.number + 1, 1), key.bytes, key.number);
        }
        map->entries[map->count++] = (struct hash_map_entry){.key = key};
        *slot = (struct hash_slot){hash, (uint32_t)map->count};
    }
    return &map->entries[slot->entry - 1];
}

void *hash_map_get(const struct hash_map *map, struct hash_key key)
{
    const struct hash_map_entry *entry = hash_map_find(map, key);
    return entry ? entry->pointer : NULL;
}

void *hash_map_put(struct hash_map *map, struct hash_key key, void *pointer)
{
    struct hash_map_entry *entry = hash_map_insert(map, key);
    void *old = entry->pointer;
    entry->pointer = pointer;
    return old;
}

// A probe stops at the first free slot, so later slots move back into the hole where they may.
static void free_slot(struct hash_map *map, size_t hole)
{
    size_t mask = map->slot_count - 1;
    for (size_t next = (hole + 1) & mask; map->slots[next].entry != 0; next = (next + 1) & mask) {
        if (((next - map->slots[next].hash) & mask) >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole] = (struct hash_slot){0};
}

void *hash_map_remove(struct hash_map *map, struct hash_key key)
{
    struct hash_slot *slot = map->count > 0 ? probe(map, key, hash_of(map, key)) : NULL;
    if (!slot || slot->entry == 0) {
        return NULL;
    }
    struct hash_map_entry removed = map->entries[slot->entry - 1];
    struct hash_map_entry last = map->entries[--map->count];
    probe(map, last.key, hash_of(map, last.key))->entry = slot->entry;
    map->entries[slot->entry - 1] = last;
    free_slot(map, (size_t)(slot - map->slots));
    free((void *)removed.key.bytes);
    return removed.pointer;
}

void hash_map_finish(struct hash_map *map, void (*release)(void *pointer))
{
    for (size_t i = 0; i < map->count; i++) {
        if (release) {
            release(map->entries[i].pointer);
        }
        free((void *)map->entries[i].key.bytes);
    }
    free(map->entries);
    free(map->slots);
    *map = (struct hash_map){0};
}
