// Replaces a file in one step, so that a crash or a full disk leaves the old text or the new.
#pragma once

#include "shared/base/error.h"

#include <stddef.h>

// Fails if the folder that would hold the file does not exist.
bool replace_file_check(const char *path, struct error *error);

// It follows a symbolic link, keeps the file's permissions, and refuses one that is read-only.
bool replace_file(const char *path, const char *text, size_t length, struct error *error);
