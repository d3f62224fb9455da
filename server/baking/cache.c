#include "baking/cache.h"

#include "shared/base/fixed.h"
#include "shared/base/memory.h"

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

enum cache_mode {
    CACHE_MEASURE,
    CACHE_WRITE,
    CACHE_READ,
    // The subject's arrays are freed as they are read.
    CACHE_REPLACE,
};

// A cache file holds its values and arrays in turn, and then a checksum of the key and those. Each
// array starts on a cache line.
struct cache_stream {
    enum cache_mode mode;
    // This is the whole file without its checksum. It is NULL while the file is measured.
    uint8_t *bytes;
    size_t size;
    size_t position;
    bool is_cut_short;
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
    // A file is used in place, so it suits only machines with this word size and byte order.
    const size_t word = 1;
    cache_key_add(&key, &word, sizeof word);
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

// Returns the place of the next items in the file, or NULL if there is none.
static uint8_t *advance(struct cache_stream *stream, size_t count, size_t item_size,
                        size_t alignment)
{
    size_t start = (stream->position + alignment - 1) / alignment * alignment;
    if (start > stream->size || count > (stream->size - start) / item_size) {
        stream->is_cut_short = true;
        return NULL;
    }
    stream->position = start + count * item_size;
    return stream->bytes ? stream->bytes + start : NULL;
}

void cache_bytes(struct cache_stream *stream, void *bytes, size_t size)
{
    uint8_t *place = advance(stream, size, 1, 1);
    if (place && stream->mode == CACHE_READ) {
        memcpy(bytes, place, size);
    } else if (place && stream->mode == CACHE_WRITE) {
        memcpy(place, bytes, size);
    }
}

void *cache_items(struct cache_stream *stream, void *items, size_t count, size_t item_size)
{
    uint8_t *place = count > 0 ? advance(stream, count, item_size, CACHE_LINE_BYTES) : NULL;
    if (place && stream->mode == CACHE_WRITE) {
        memcpy(place, items, count * item_size);
    }
    if (stream->mode == CACHE_REPLACE) {
        free(items);
    }
    return stream->mode >= CACHE_READ ? place : items;
}

size_t cache_measure(cache_coder *code, void *subject)
{
    struct cache_stream stream = {CACHE_MEASURE, .size = SIZE_MAX};
    code(&stream, subject);
    return stream.position;
}

static XXH64_hash_t checksum_of(const struct cache_stream *stream, struct cache_key key)
{
    return XXH3_64bits_withSeed(stream->bytes, stream->size, key.halves[0]);
}

// Maps a file whose checksum is right, and starts a stream on it.
static bool open_stream(struct cache_stream *stream, const char *directory, struct cache_key key,
                        struct file_mapping *mapping)
{
    char path[PATH_MAX];
    XXH64_hash_t checksum = 0;
    if (!path_of(path, directory, key, "") || !file_mapping_init(mapping, path) ||
        mapping->size < sizeof checksum) {
        return false;
    }
    stream->bytes = mapping->bytes;
    stream->size = mapping->size - sizeof checksum;
    memcpy(&checksum, stream->bytes + stream->size, sizeof checksum);
    utimensat(AT_FDCWD, path, NULL, 0);
    return checksum == checksum_of(stream, key);
}

bool cache_map(const char *directory, struct cache_key key, cache_coder *code, void *subject,
               struct file_mapping *mapping)
{
    struct cache_stream stream = {.mode = CACHE_READ};
    if (open_stream(&stream, directory, key, mapping)) {
        code(&stream, subject);
        if (!stream.is_cut_short && stream.position == stream.size) {
            return true;
        }
    }
    file_mapping_finish(mapping);
    return false;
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

// The file goes out in one write, so that the system can keep it in huge pages.
static bool write_file(int descriptor, struct cache_key key, cache_coder *code, void *subject)
{
    struct cache_stream stream = {CACHE_WRITE, .size = cache_measure(code, subject)};
    size_t size = stream.size + sizeof(XXH64_hash_t);
    stream.bytes = large_array_alloc(size, 1);
    code(&stream, subject);
    XXH64_hash_t checksum = checksum_of(&stream, key);
    memcpy(stream.bytes + stream.size, &checksum, sizeof checksum);
    bool is_written = write(descriptor, stream.bytes, size) == (ssize_t)size;
    free(stream.bytes);
    return is_written;
}

static bool are_files_equal(const char *left_path, const char *right_path)
{
    struct file_mapping left = {0};
    struct file_mapping right = {0};
    bool are_equal = file_mapping_init(&left, left_path) && file_mapping_init(&right, right_path) &&
                     left.size == right.size && memcmp(left.bytes, right.bytes, left.size) == 0;
    file_mapping_finish(&left);
    file_mapping_finish(&right);
    return are_equal;
}

// Gives a draft its name. An equal file of that name is kept, since a process that started at the
// same time has mapped it, and would not share the pages of a replacement.
static bool publish(const char *draft, const char *path)
{
    if (link(draft, path) == 0 || are_files_equal(draft, path)) {
        unlink(draft);
        return true;
    }
    return rename(draft, path) == 0;
}

bool cache_save(const char *directory, struct cache_key key, cache_coder *code, void *subject)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!path_of(path, directory, key, "") || !path_of(draft, directory, key, ".XXXXXX")) {
        return false;
    }
    make_directories(directory);
    evict(directory);
    // The file is written under another name, so that no server ever reads half of it.
    int descriptor = mkstemp(draft);
    if (descriptor < 0) {
        return false;
    }
    bool is_written = write_file(descriptor, key, code, subject);
    if (close(descriptor) != 0 || !is_written || !publish(draft, path)) {
        unlink(draft);
        return false;
    }
    return true;
}

void cache_share(const char *directory, struct cache_key key, cache_coder *code, void *subject,
                 struct file_mapping *mapping)
{
    struct cache_stream stream = {.mode = CACHE_REPLACE};
    if (cache_save(directory, key, code, subject) &&
        open_stream(&stream, directory, key, mapping) &&
        stream.size == cache_measure(code, subject)) {
        code(&stream, subject);
    } else {
        file_mapping_finish(mapping);
    }
}
