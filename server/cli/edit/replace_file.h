// Replaces a file atomically, so that a crash or a full disk leaves either the old text or the new.
#pragma once

#include "shared/base/error.h"

#include <stddef.h>

// Fails if the folder that would hold the file does not exist.
bool replace_file_check(const char *path, struct error *error);

// Returns the full path of the file that would be written, which need not exist yet. The caller
// frees it.
char *replace_file_target(const char *path);

// Follows a symbolic link, keeps the file's permissions, and refuses a read-only file.
bool replace_file(const char *path, const char *text, size_t length, struct error *error);
