// Opens and identifies the files that a user names.
#pragma once

#include "shared/base/error.h"

#include <stdio.h>

// Opens a file to read. Returns NULL with the cause, which does not repeat the path.
FILE *file_open(const char *path, struct error *error);
// Returns true if the path is a regular file that begins with SQLite's header.
bool file_is_database(const char *path);
// Returns the part after the last slash, or the whole path if it has no slash.
const char *file_base_name(const char *path);
