// Files as the loaders see them: their contents, their kinds, and paths from one to another.
#pragma once

#include "shared/error.h"
#include "shared/memory.h"

typedef ARRAY(char) file_text;

// Reads a whole text file of a supported kind. The error does not repeat the path. The caller frees
// `text` whether or not it succeeds.
bool file_read(const char *path, file_text *text, struct error *error);

// Whatever its case. `extension` includes the dot.
bool file_has_extension(const char *path, const char *extension);

// Where `path` leads when it is written in the file `base`. The caller frees the result.
char *file_resolve(const char *base, const char *path);
