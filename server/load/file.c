#include "load/file.h"

#include "load/load_limits.h"
#include "shared/cli/lines.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

enum {
    READ_SIZE = 1 << 16,
};

bool file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

// Names the level formats that people may bring, which would otherwise fail as broken JSON.
static bool check_kind(const char *path, struct error *error)
{
    static const char *const unsupported[][2] = {
        {".obj", "mesh"}, {".glb", "mesh"},  {".gltf", "mesh"}, {".fbx", "mesh"},  {".dae", "mesh"},
        {".stl", "mesh"}, {".ply", "mesh"},  {".tmx", "Tiled"}, {".tmj", "Tiled"}, {".yaml", "ROS"},
        {".yml", "ROS"},  {".pgm", "image"}, {".png", "image"},
    };
    for (size_t i = 0; i < COUNT_OF(unsupported); i++) {
        if (file_has_extension(path, unsupported[i][0])) {
            return error_set(error,
                             "%s levels (%s) are not supported; Wend reads JSON world files and "
                             "Moving AI .map files",
                             unsupported[i][1], unsupported[i][0]);
        }
    }
    if (file_has_extension(path, ".scen")) {
        return error_set(error, "a scenario holds queries, not ground; give its .map file here, "
                                "and the scenario to --batch");
    }
    return true;
}

static bool read_stream(FILE *stream, file_text *text, struct error *error)
{
    size_t count = READ_SIZE;
    while (count == READ_SIZE) {
        ARRAY_RESERVE(*text, text->count + READ_SIZE);
        char *chunk = text->items + text->count;
        count = fread(chunk, 1, READ_SIZE, stream);
        text->count += count;
        if (ferror(stream)) {
            return error_set(error, "cannot read: %s", strerror(errno));
        }
        if (!text_check(chunk, count, error)) {
            return false;
        }
        if (text->count > LOAD_FILE_LIMIT_BYTES) {
            return error_set(error, "a file may have at most %d MiB", LOAD_FILE_LIMIT_BYTES >> 20);
        }
    }
    return text->count > 0 || error_set(error, "the file is empty");
}

bool file_read(const char *path, file_text *text, struct error *error)
{
    FILE *stream = check_kind(path, error) ? file_open(path, error) : NULL;
    if (!stream) {
        return false;
    }
    bool read = read_stream(stream, text, error);
    fclose(stream);
    return read;
}

char *file_resolve(const char *base, const char *path)
{
    const char *slash = strrchr(base, '/');
    int folder_length = slash && path[0] != '/' ? (int)(slash + 1 - base) : 0;
    size_t size = (size_t)folder_length + strlen(path) + 1;
    char *resolved = memory_alloc(size, 1);
    snprintf(resolved, size, "%.*s%s", folder_length, base, path);
    return resolved;
}
