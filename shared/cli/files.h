// The files that a user names: opening one, and telling what it is.
#pragma once

#include "shared/base/error.h"

#include <stdio.h>

// Opens a file to read. Returns NULL with the cause, which does not repeat the path.
FILE *file_open(const char *path, struct error *error);
// Is it an ordinary file that begins as SQLite's do?
bool file_is_database(const char *path);
// What follows the last slash, if there is one.
const char *file_base_name(const char *path);
