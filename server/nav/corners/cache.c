#include "nav/corners/cache.h"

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

// Raise the number with any change to what is stored or to how it is computed.
static const char FORMAT[] = "wend bake 7, " WEND_VERSION;
static const char PREFIX[] = "bake-";

// A cache file holds each array as a count and its items, and then a checksum of the key and those.
struct cache_stream {
    FILE *file;
    uint64_t checksum;
    uint64_t bytes_left;
    bool ok;
};

struct cache_file {
    char name[NAME_MAX + 1];
    time_t used;
    int64_t bytes;
};

static XXH128_hash_t hash_on(XXH128_hash_t hash, const void *items, size_t bytes)
{
    XXH128_hash_t parts[2] = {hash, XXH3_128bits(items, bytes)};
    return XXH3_128bits(parts, sizeof parts);
}

static XXH128_hash_t key_of(const struct corner_bake *bake)
{
    const struct navmesh *navmesh = &bake->navmesh;
    const struct links *links = &bake->links;
    XXH128_hash_t key = XXH3_128bits(FORMAT, sizeof FORMAT);
    key = hash_on(key, navmesh->edges, 3 * navmesh->cell_count * sizeof *navmesh->edges);
    key = hash_on(key, navmesh->vertices.items,
                  navmesh->vertices.count * sizeof *navmesh->vertices.items);
    key = hash_on(key, links->nodes.items, links->nodes.count * sizeof *links->nodes.items);
    for (size_t i = 0; i < links->items.count; i++) {
        uint32_t ends[2] = {links->items.items[i].from, links->items.items[i].to};
        key = hash_on(key, ends, sizeof ends);
    }
    return key;
}

static bool path_of(char path[PATH_MAX], const char *directory, XXH128_hash_t key, const char *tail)
{
    return snprintf(path, PATH_MAX, "%s/%s%016" PRIx64 "%016" PRIx64 "%s", directory, PREFIX,
                    key.high64, key.low64, tail) < PATH_MAX;
}

static void read_bytes(struct cache_stream *stream, void *bytes, size_t size)
{
    stream->ok =
        stream->ok && size <= stream->bytes_left && fread(bytes, 1, size, stream->file) == size;
    if (stream->ok) {
        stream->bytes_left -= size;
        stream->checksum = XXH3_64bits_withSeed(bytes, size, stream->checksum);
    }
}

static void *read_array(struct cache_stream *stream, size_t *count, size_t item_size)
{
    uint64_t stored_count = 0;
    read_bytes(stream, &stored_count, sizeof stored_count);
    stream->ok = stream->ok && stored_count <= stream->bytes_left / item_size;
    *count = stream->ok ? stored_count : 0;
    void *items = large_array_alloc(*count + 1, item_size);
    read_bytes(stream, items, *count * item_size);
    return items;
}

static void write_bytes(struct cache_stream *stream, const void *bytes, size_t size)
{
    stream->ok = stream->ok && (size == 0 || fwrite(bytes, 1, size, stream->file) == size);
    stream->checksum = XXH3_64bits_withSeed(bytes, size, stream->checksum);
}

static void write_array(struct cache_stream *stream, const void *items, uint64_t count,
                        size_t item_size)
{
    write_bytes(stream, &count, sizeof count);
    write_bytes(stream, items, count * item_size);
}

#define READ_ARRAY(stream, array) \
    ((array).items = read_array(stream, &(array).count, sizeof *(array).items))
#define WRITE_ARRAY(stream, array) \
    write_array(stream, (array).items, (array).count, sizeof *(array).items)

static void read_corner_bake(struct cache_stream *stream, struct corner_bake *bake)
{
    READ_ARRAY(stream, bake->graph.nodes);
    READ_ARRAY(stream, bake->graph.edges);
    READ_ARRAY(stream, bake->labels.nodes);
    READ_ARRAY(stream, bake->labels.fans);
    READ_ARRAY(stream, bake->labels.entries);
    READ_ARRAY(stream, bake->labels.hub_path_starts);
    READ_ARRAY(stream, bake->labels.hub_paths);
    READ_ARRAY(stream, bake->landmarks);
    READ_ARRAY(stream, bake->wedges.first);
    READ_ARRAY(stream, bake->wedges.items);
    read_bytes(stream, &bake->wedges.least_trip_mm, sizeof bake->wedges.least_trip_mm);
    uint64_t expected = stream->checksum;
    uint64_t found = 0;
    read_bytes(stream, &found, sizeof found);
    stream->ok = stream->ok && found == expected && stream->bytes_left == 0;
    bake->graph.corner_count = bake->navmesh.corners.count;
    bake->graph.node_count = bake->graph.corner_count + bake->links.nodes.count;
}

static void write_corner_bake(struct cache_stream *stream, const struct corner_bake *bake)
{
    WRITE_ARRAY(stream, bake->graph.nodes);
    WRITE_ARRAY(stream, bake->graph.edges);
    WRITE_ARRAY(stream, bake->labels.nodes);
    WRITE_ARRAY(stream, bake->labels.fans);
    WRITE_ARRAY(stream, bake->labels.entries);
    WRITE_ARRAY(stream, bake->labels.hub_path_starts);
    WRITE_ARRAY(stream, bake->labels.hub_paths);
    WRITE_ARRAY(stream, bake->landmarks);
    WRITE_ARRAY(stream, bake->wedges.first);
    WRITE_ARRAY(stream, bake->wedges.items);
    write_bytes(stream, &bake->wedges.least_trip_mm, sizeof bake->wedges.least_trip_mm);
    uint64_t checksum = stream->checksum;
    write_bytes(stream, &checksum, sizeof checksum);
}

bool cache_load(struct corner_bake *bake, const char *directory)
{
    char path[PATH_MAX];
    struct stat status;
    XXH128_hash_t key = key_of(bake);
    if (!path_of(path, directory, key, "") || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode)) {
        return false;
    }
    struct cache_stream stream = {fopen(path, "rb"), key.low64, (uint64_t)status.st_size, true};
    if (!stream.file) {
        return false;
    }
    read_corner_bake(&stream, bake);
    (void)fclose(stream.file);
    if (stream.ok) {
        utimensat(AT_FDCWD, path, NULL, 0);
    } else {
        graph_finish(&bake->graph);
        labels_finish(&bake->labels);
        ARRAY_FREE(bake->landmarks);
        wedges_finish(&bake->wedges);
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
           strspn(name + prefix_length, "0123456789abcdef") == 2 * sizeof(XXH128_hash_t);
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

void cache_save(const struct corner_bake *bake, const char *directory)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    XXH128_hash_t key = key_of(bake);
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
    struct cache_stream stream = {.file = fdopen(descriptor, "wb"), .checksum = key.low64};
    if (stream.file) {
        stream.ok = true;
        write_corner_bake(&stream, bake);
        stream.ok = fclose(stream.file) == 0 && stream.ok;
    } else {
        close(descriptor);
    }
    if (!stream.ok || rename(draft, path) != 0) {
        unlink(draft);
    }
}
