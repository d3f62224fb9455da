#include "cli/edit/replace_file.h"

#include "shared/base/memory.h"
#include "shared/cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

static const char TEMPORARY_SUFFIX[] = ".XXXXXX";

// Returns a descriptor, or -1.
static int open_folder_of(const char *path)
{
    char *copy = memory_copy_text(path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY);
    free(copy);
    return folder;
}

bool replace_file_check(const char *path, struct error *error)
{
    int folder = open_folder_of(path);
    if (folder < 0) {
        return error_set(error, "%s: cannot open its folder: %s", path, strerror(errno));
    }
    close(folder);
    return true;
}

// Returns NULL if there is no such file. The caller frees the result.
static char *real_path(const char *path)
{
    uv_fs_t request;
    bool found = uv_fs_realpath(NULL, &request, path, NULL) == 0;
    char *real = found ? memory_copy_text(request.ptr) : NULL;
    uv_fs_req_cleanup(&request);
    return real;
}

char *replace_file_target(const char *path)
{
    char *target = real_path(path);
    if (target) {
        return target;
    }
    char *copy = memory_copy_text(path);
    char *folder = real_path(dirname(copy));
    free(copy);
    if (!folder) {
        return memory_copy_text(path);
    }
    size_t size = strlen(folder) + strlen(path) + sizeof "/";
    target = memory_alloc(size, 1);
    snprintf(target, size, "%s/%s", folder, file_base_name(path));
    free(folder);
    return target;
}

static bool copy_permissions(const char *path, int file)
{
    struct stat old;
    if (stat(path, &old) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return fchmod(file, 0666 & ~mask) == 0;
    }
    // Only root may change a file's owner, so another user's save may take the file over.
    return (fchown(file, old.st_uid, old.st_gid) == 0 || errno == EPERM) &&
           fchmod(file, old.st_mode & 0777) == 0;
}

static bool write_all(int file, const char *text, size_t length)
{
    while (length > 0) {
        ssize_t written = write(file, text, length);
        if (written < 0) {
            return false;
        }
        text += written;
        length -= (size_t)written;
    }
    return fsync(file) == 0;
}

// Returns 0, or the errno of what failed.
static int write_and_rename(const char *target, char *temporary, const char *text, size_t length)
{
    if (access(target, W_OK) != 0 && errno != ENOENT) {
        return errno;
    }
    int file = mkstemp(temporary);
    if (file < 0) {
        return errno;
    }
    bool done = copy_permissions(target, file) && write_all(file, text, length) &&
                rename(temporary, target) == 0;
    int failure = done ? 0 : errno;
    close(file);
    if (!done) {
        unlink(temporary);
        return failure;
    }
    // The rename is durable only once the folder has been synced.
    int folder = open_folder_of(target);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return 0;
}

bool replace_file(const char *path, const char *text, size_t length, struct error *error)
{
    char *target = replace_file_target(path);
    size_t size = strlen(target) + sizeof TEMPORARY_SUFFIX;
    char *temporary = memory_alloc(size, 1);
    snprintf(temporary, size, "%s%s", target, TEMPORARY_SUFFIX);
    int failure = write_and_rename(target, temporary, text, length);
    free(temporary);
    free(target);
    return failure == 0 || error_set(error, "cannot write %s: %s", path, strerror(failure));
}
