// Files as the loaders see them: their contents, their kinds, and paths from one to another.
#pragma once

#include "load/json_budget.h"
#include "shared/base/error.h"
#include "shared/base/memory.h"

#include <jansson.h>

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

typedef ARRAY(char) file_text;

// Both read a whole file, of any content. The error does not repeat the path. The caller frees
// `text` whether or not they succeed.
bool file_read(const char *path, file_text *text, struct error *error);
// For a path that another file gave: it refuses a pipe or a device, which might never end.
bool file_read_linked(const char *path, file_text *text, struct error *error);

// Whatever its case. `extension` includes the dot.
bool file_has_extension(const char *path, const char *extension);
// Is it named as a 3D file, whether or not Wend reads that format?
bool file_is_mesh(const char *path);
bool file_exists(const char *path);

// Where `path` leads when it is written in the file `base`. Backslashes, as Windows writes them,
// count as slashes. The caller frees the result.
char *file_resolve(const char *base, const char *path);

// Where the text proper begins, after any byte-order mark and white space.
size_t file_text_start(const file_text *text);
// Does it begin so, in either case?
bool file_text_opens_with(const file_text *text, const char *opening);

// Both return NULL on an error, which gives the line and column. The second has a budget of its
// own.
json_t *file_parse_json_within(const file_text *text, struct json_budget *budget,
                               struct error *error);
json_t *file_parse_json(const file_text *text, struct error *error);
