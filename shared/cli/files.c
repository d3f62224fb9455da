#include "shared/cli/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

FILE *file_open(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        error_set(error, "is a directory, not a file");
        return NULL;
    }
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        error_set(error, "cannot open: %s", strerror(errno));
    }
    return stream;
}

bool file_is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!stream) {
        return false;
    }
    char start[sizeof magic];
    bool matches =
        fread(start, sizeof start, 1, stream) == 1 && memcmp(start, magic, sizeof magic) == 0;
    fclose(stream);
    return matches;
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
