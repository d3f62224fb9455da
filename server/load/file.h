// Reads whole files for the loaders, identifies them, and resolves the paths that link them.
#pragma once

#include "load/json_budget.h"
#include "shared/base/error.h"
#include "shared/base/memory.h"

#include <jansson.h>

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

typedef ARRAY(char) file_text;

// Returns the most that a file of this name may hold.
size_t file_limit_bytes(const char *path);

// These read a whole file, of any content. The error does not repeat the path. The caller frees
// `text` whether or not they succeed.
bool file_read(const char *path, file_text *text, struct error *error);
// Use this for a path that another file gave. It refuses a pipe or device, which might never end.
bool file_read_linked(const char *path, file_text *text, struct error *error);
// Works as file_read_linked does, for a file whose name does not tell its limit.
bool file_read_linked_within(const char *path, size_t limit_bytes, file_text *text,
                             struct error *error);

// Compares without regard to case. `extension` includes the dot.
bool file_has_extension(const char *path, const char *extension);
// Returns true if the extension is that of a 3D format, even one that Wend cannot read.
bool file_is_mesh(const char *path);
bool file_is_raw_heightmap(const char *path);
bool file_exists(const char *path);

// Resolves a `path` that is written in the file `base`. Backslashes count as slashes, since Windows
// tools write them. The caller frees the result.
char *file_resolve(const char *base, const char *path);

// Returns the offset of the first byte after any byte-order mark and white space.
size_t file_text_start(const file_text *text);
// Returns true if the text has `opening` at that offset, without regard to case.
bool file_text_opens_with(const file_text *text, const char *opening);

// Both return NULL on an error, which gives the line and column. file_parse_json has a new budget.
json_t *file_parse_json_within(const file_text *text, struct json_budget *budget,
                               struct error *error);
json_t *file_parse_json(const file_text *text, struct error *error);
