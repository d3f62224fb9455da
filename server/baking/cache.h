// Keeps the slow parts of a bake on disk, and uses them in place.
//
// A file is named by a hash of all that decides its contents, so no change to a level can leave a
// stale one in use. It ends with a checksum. A cache is only ever a shortcut: a file that cannot be
// read or written is passed over.
//
// A file is mapped into memory, so all the processes that use it share its pages. It is never
// changed once it has its name, and replacing or removing it does not disturb them.
#pragma once

#include "world/large_array.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    // When the cache passes either limit, the least recently used files are removed.
    CACHE_FILE_LIMIT = 256,
    CACHE_BYTE_LIMIT = 1 << 30,
};

struct cache_key {
    uint64_t halves[2];
};

// `format` names what is stored, and must change with its layout or with how it is computed.
struct cache_key cache_key_for(const char *format);
// The bytes must hold no padding.
void cache_key_add(struct cache_key *key, const void *bytes, size_t size);

#define CACHE_KEY_ADD_ARRAY(key, array) \
    cache_key_add(key, (array).items, (array).count * sizeof *(array).items)

// A file that is being read, written or measured.
struct cache_stream;

// Passes each part of `subject` to the macros below, which read it or write it.
typedef void cache_coder(struct cache_stream *stream, void *subject);

// Copies a value.
void cache_bytes(struct cache_stream *stream, void *bytes, size_t size);
// Returns the items. Those that are read lie in the mapping, and must not be changed or freed.
void *cache_items(struct cache_stream *stream, void *items, size_t count, size_t item_size);

#define CACHE_VALUE(stream, value) cache_bytes(stream, &(value), sizeof(value))
// The pointer is NULL once it is read if `count` is 0.
#define CACHE_ITEMS(stream, pointer, count) \
    ((pointer) = cache_items(stream, pointer, count, sizeof *(pointer)))
#define CACHE_ARRAY(stream, array) \
    (CACHE_VALUE(stream, (array).count), CACHE_ITEMS(stream, (array).items, (array).count))

// Fills in a subject that owns no memory. If `directory` is NULL or has no valid file, it returns
// false, and the subject is then of no use.
bool cache_map(const char *directory, struct cache_key key, cache_coder *code, void *subject,
               struct file_mapping *mapping);
// Creates the directory if need be. Returns false if it is NULL, or the file cannot be written.
bool cache_save(const char *directory, struct cache_key key, cache_coder *code, void *subject);
// Saves a subject, frees its arrays and maps the file in their place, so that the process that made
// the file shares it too. If any of that fails, the subject stays as it is, with no mapping.
void cache_share(const char *directory, struct cache_key key, cache_coder *code, void *subject,
                 struct file_mapping *mapping);
// Returns the size of a subject's arrays.
size_t cache_measure(cache_coder *code, void *subject);
