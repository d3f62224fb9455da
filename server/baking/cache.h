// Keeps the slow parts of a bake on disk.
//
// A file is named by a hash of all that decides its contents, so no change to a level can leave a
// stale one in use. It ends with a checksum. A cache is only ever a shortcut: a file that cannot be
// read or written is passed over.
#pragma once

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

// A file that is being read or written.
struct cache_stream;

// Passes each part of `subject` to cache_bytes or CACHE_ARRAY, which read it or write it.
typedef void cache_coder(struct cache_stream *stream, void *subject);

void cache_bytes(struct cache_stream *stream, void *bytes, size_t size);
// Returns the array's items. An array that is read must be empty, and must not grow afterwards.
void *cache_array(struct cache_stream *stream, void *items, size_t *count, size_t item_size);

#define CACHE_ARRAY(stream, array) \
    ((array).items = cache_array(stream, (array).items, &(array).count, sizeof *(array).items))

// Returns false if `directory` is NULL or has no valid file. The caller then frees whatever arrays
// were read.
bool cache_load(const char *directory, struct cache_key key, cache_coder *code, void *subject);
// Creates the directory if need be. Does nothing if it is NULL.
void cache_save(const char *directory, struct cache_key key, cache_coder *code, void *subject);
