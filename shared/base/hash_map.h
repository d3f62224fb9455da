// A hash map from numbers, texts or runs of bytes to pointers or indices.
//
//     struct hash_map names = {0};
//     hash_map_insert(&names, text_key("crate"))->index = 7;
//     struct hash_map_entry *found = hash_map_find(&names, text_key("crate"));
//     hash_map_finish(&names, NULL);
//
// The entries lie in one array in the order of their insertion, except that a removal moves the
// last entry into the gap. Their order therefore depends only on the calls made, never on a hash.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// The key is `number` if `bytes` is NULL. Otherwise `number` is the count of the bytes.
struct hash_key {
    uint64_t number;
    const char *bytes;
};

struct hash_map_entry {
    // The map owns a copy of the key's bytes, and ends it with a NUL.
    struct hash_key key;
    union {
        void *pointer;
        size_t index;
    };
};

// All zeros is an empty map. Callers may read `entries` and `count`. A loop that runs from the last
// entry to the first may remove the entry that it has reached.
struct hash_map {
    struct hash_map_entry *entries;
    size_t count;
    struct hash_slot *slots;
    size_t slot_count;
    uint64_t seed;
};

static inline struct hash_key number_key(uint64_t number)
{
    return (struct hash_key){number, NULL};
}

static inline struct hash_key bytes_key(const void *bytes, size_t size)
{
    return (struct hash_key){size, size > 0 ? bytes : ""};
}

static inline struct hash_key text_key(const char *text)
{
    return bytes_key(text, strlen(text));
}

// Both return the key's entry, which stays valid until the next insertion or removal. If there is
// none, hash_map_find returns NULL and hash_map_insert adds one whose value is zero.
struct hash_map_entry *hash_map_find(const struct hash_map *map, struct hash_key key);
struct hash_map_entry *hash_map_insert(struct hash_map *map, struct hash_key key);

// Each returns the pointer that the key had before the call, or NULL if the key was absent.
void *hash_map_get(const struct hash_map *map, struct hash_key key);
void *hash_map_put(struct hash_map *map, struct hash_key key, void *pointer);
void *hash_map_remove(struct hash_map *map, struct hash_key key);

// Passes each pointer to `release`, unless that is NULL, and leaves the map empty and usable.
void hash_map_finish(struct hash_map *map, void (*release)(void *pointer));
