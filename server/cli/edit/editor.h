// The world file that `wend edit` has open, and the routes under /edit/ by which the editor's page
// reads it, tries changes and saves them. The page edits the text; the loader judges it.
#pragma once

#include "net/http.h"

struct editor;

// Fails unless `path` is a valid world file, or a new file in a folder that exists. Returns NULL
// then. `path` must outlive the result.
struct editor *editor_open(const char *path, struct error *error);
// Accepts NULL.
void editor_destroy(struct editor *editor);

// Adds the routes under /view/ too, which show the text that was tried last.
void editor_add_routes(struct editor *editor, struct http *http);
