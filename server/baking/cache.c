#include "baking/cache.h"

#include "shared/base/fixed.h"
#include "shared/base/memory.h"
#include "world/large_array.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const char PREFIX[] = "bake-";

// A cache file holds each array as a count and its items, and then a checksum of the key and those.
struct cache_stream {
    FILE *file;
    uint64_t checksum;
    uint64_t bytes_left;
    bool is_reading;
    bool ok;
};

struct cache_file {
    char name[NAME_MAX + 1];
    time_t used;
    int64_t bytes;
};

struct cache_key cache_key_for(const char *format)
{
    struct cache_key key = {0};
    cache_key_add(&key, WEND_VERSION, sizeof WEND_VERSION);
    cache_key_add(&key, format, strlen(format));
    return key;
}

void cache_key_add(struct cache_key *key, const void *bytes, size_t size)
{
    XXH128_hash_t parts[2] = {{key->halves[0], key->halves[1]}, XXH3_128bits(bytes, size)};
    XXH128_hash_t hash = XXH3_128bits(parts, sizeof parts);
    *key = (struct cache_key){{hash.low64, hash.high64}};
}

static bool path_of(char path[PATH_MAX], const char *directory, struct cache_key key,
                    const char *tail)
{
    return directory && snprintf(path, PATH_MAX, "%s/%s%016" PRIx64 "%016" PRIx64 "%s", directory,
                                 PREFIX, key.halves[1], key.halves[0], tail) < PATH_MAX;
}

void cache_bytes(struct cache_stream *stream, void *bytes, size_t size)
{
    if (!stream->ok || size == 0) {
        return;
    }
    if (stream->is_reading) {
        stream->ok = size <= stream->bytes_left && fread(bytes, 1, size, stream->file) == size;
        stream->bytes_left -= size;
    } else {
        stream->ok = fwrite(bytes, 1, size, stream->file) == size;
    }
    if (stream->ok) {
        stream->checksum = XXH3_64bits_withSeed(bytes, size, stream->checksum);
    }
}

void *cache_array(struct cache_stream *stream, void *items, size_t *count, size_t item_size)
{
    uint64_t stored_count = *count;
    cache_bytes(stream, &stored_count, sizeof stored_count);
    if (stream->is_reading) {
        stream->ok = stream->ok && stored_count <= stream->bytes_left / item_size;
        *count = stream->ok ? stored_count : 0;
        items = large_array_alloc(*count + 1, item_size);
    }
    cache_bytes(stream, items, *count * item_size);
    return items;
}

// Reads or writes the checksum of all that came before it.
static void code_checksum(struct cache_stream *stream)
{
    uint64_t expected = stream->checksum;
    uint64_t stored = expected;
    cache_bytes(stream, &stored, sizeof stored);
    stream->ok = stream->ok && stored == expected && stream->bytes_left == 0;
}

bool cache_load(const char *directory, struct cache_key key, cache_coder *code, void *subject)
{
    char path[PATH_MAX];
    struct stat status;
    if (!path_of(path, directory, key, "") || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode)) {
        return false;
    }
    struct cache_stream stream = {fopen(path, "rb"), key.halves[0], (uint64_t)status.st_size,
                                  .is_reading = true, .ok = true};
    if (!stream.file) {
        return false;
    }
    code(&stream, subject);
    code_checksum(&stream);
    (void)fclose(stream.file);
    if (stream.ok) {
        utimensat(AT_FDCWD, path, NULL, 0);
    }
    return stream.ok;
}

static void make_directories(const char *directory)
{
    char *path = memory_copy_text(directory);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
    free(path);
}

static bool is_bake_name(const char *name)
{
    size_t prefix_length = strlen(PREFIX);
    return strncmp(name, PREFIX, prefix_length) == 0 &&
           strspn(name + prefix_length, "0123456789abcdef") == 2 * sizeof(struct cache_key);
}

static int compare_newest_first(const void *left, const void *right)
{
    return sign_of(((const struct cache_file *)right)->used -
                   ((const struct cache_file *)left)->used);
}

// Removes the least recently used files until there is room for one more.
static void evict(const char *directory)
{
    DIR *listing = opendir(directory);
    if (!listing) {
        return;
    }
    ARRAY(struct cache_file) files = {0};
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat status;
        if (is_bake_name(entry->d_name) &&
            fstatat(dirfd(listing), entry->d_name, &status, 0) == 0) {
            struct cache_file file = {.used = status.st_mtime, .bytes = status.st_size};
            (void)snprintf(file.name, sizeof file.name, "%s", entry->d_name);
            ARRAY_PUSH(files, file);
        }
    }
    if (files.count > 0) {
        qsort(files.items, files.count, sizeof *files.items, compare_newest_first);
    }
    int64_t bytes = 0;
    for (size_t i = 0; i < files.count; i++) {
        bytes += files.items[i].bytes;
        if (i + 1 >= CACHE_FILE_LIMIT || bytes > CACHE_BYTE_LIMIT) {
            unlinkat(dirfd(listing), files.items[i].name, 0);
        }
    }
    ARRAY_FREE(files);
    closedir(listing);
}

void cache_save(const char *directory, struct cache_key key, cache_coder *code, void *subject)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!path_of(path, directory, key, "") || !path_of(draft, directory, key, ".XXXXXX")) {
        return;
    }
    make_directories(directory);
    evict(directory);
    // Written aside and renamed, so that a server starting at the same time never reads half a
    // file.
    int descriptor = mkstemp(draft);
    if (descriptor < 0) {
        return;
    }
    struct cache_stream stream = {.file = fdopen(descriptor, "wb"), .checksum = key.halves[0]};
    if (stream.file) {
        stream.ok = true;
        code(&stream, subject);
        code_checksum(&stream);
        stream.ok = fclose(stream.file) == 0 && stream.ok;
    } else {
        close(descriptor);
    }
    if (!stream.ok || rename(draft, path) != 0) {
        unlink(draft);
    }
}
