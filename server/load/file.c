#include "load/file.h"

#include "load/load_limits.h"
#include "shared/cli/field.h"
#include "shared/cli/files.h"
#include "shared/cli/lines.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    READ_SIZE = 1 << 16,
};

static bool refuse_size(size_t limit_bytes, struct error *error)
{
    return error_set(error, "a file may have at most %zu MiB", limit_bytes >> 20);
}

static bool read_stream(FILE *stream, size_t limit_bytes, file_text *text, struct error *error)
{
    struct stat status;
    if (fstat(fileno(stream), &status) == 0 && status.st_size > (off_t)limit_bytes) {
        return refuse_size(limit_bytes, error);
    }
    size_t count = READ_SIZE;
    while (count == READ_SIZE) {
        ARRAY_RESERVE(*text, text->count + READ_SIZE);
        count = fread(text->items + text->count, 1, READ_SIZE, stream);
        text->count += count;
        if (ferror(stream)) {
            return error_set(error, "cannot read: %s", strerror(errno));
        }
        if (text->count > limit_bytes) {
            return refuse_size(limit_bytes, error);
        }
    }
    if (file_text_opens_with(text, "version https://git-lfs")) {
        return error_set(error, "this is only Git LFS's pointer to the file; run \"git lfs pull\"");
    }
    return text->count > 0 || error_set(error, "the file is empty");
}

static bool read_path(const char *path, size_t limit_bytes, file_text *text, struct error *error)
{
    FILE *stream = file_open(path, error);
    if (!stream) {
        return false;
    }
    bool read = read_stream(stream, limit_bytes, text, error);
    fclose(stream);
    return read;
}

bool file_is_raw_heightmap(const char *path)
{
    return file_has_extension(path, ".raw") || file_has_extension(path, ".r16") ||
           file_has_extension(path, ".r8");
}

size_t file_limit_bytes(const char *path)
{
    return file_is_mesh(path) ? LOAD_MESH_FILE_LIMIT_BYTES : LOAD_FILE_LIMIT_BYTES;
}

bool file_read(const char *path, file_text *text, struct error *error)
{
    return read_path(path, file_limit_bytes(path), text, error);
}

bool file_read_linked(const char *path, file_text *text, struct error *error)
{
    return file_read_linked_within(path, file_limit_bytes(path), text, error);
}

bool file_read_linked_within(const char *path, size_t limit_bytes, file_text *text,
                             struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
        return error_set(error, "is not an ordinary file");
    }
    return read_path(path, limit_bytes, text, error);
}

bool file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool file_is_mesh(const char *path)
{
    static const char *const extensions[] = {".obj", ".glb",   ".gltf", ".fbx",  ".dae",
                                             ".stl", ".blend", ".ply",  ".tscn", ".3ds"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (file_has_extension(path, extensions[i])) {
            return true;
        }
    }
    return false;
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

char *file_resolve(const char *base, const char *path)
{
    const char *slash = strrchr(base, '/');
    int folder_length = slash && path[0] != '/' ? (int)(slash + 1 - base) : 0;
    size_t size = (size_t)folder_length + strlen(path) + 1;
    char *resolved = memory_alloc(size, 1);
    snprintf(resolved, size, "%.*s%s", folder_length, base, path);
    for (char *at = strchr(resolved + folder_length, '\\'); at; at = strchr(at, '\\')) {
        *at = '/';
    }
    return resolved;
}

size_t file_text_start(const file_text *text)
{
    size_t start = text_bom_length(text->items, text->count);
    while (start < text->count && isspace((unsigned char)text->items[start])) {
        start++;
    }
    return start;
}

bool file_text_opens_with(const file_text *text, const char *opening)
{
    size_t start = file_text_start(text);
    return text->count - start >= strlen(opening) &&
           strncasecmp(text->items + start, opening, strlen(opening)) == 0;
}

json_t *file_parse_json_within(const file_text *text, struct json_budget *budget,
                               struct error *error)
{
    size_t mark = text_bom_length(text->items, text->count);
    if (!text_check(text->items, text->count, error) ||
        !json_budget_spend_on(budget, text->items, text->count, error)) {
        return NULL;
    }
    return field_parse(text->items + mark, text->count - mark, 1, error);
}

json_t *file_parse_json(const file_text *text, struct error *error)
{
    return file_parse_json_within(text, &(struct json_budget){0}, error);
}
