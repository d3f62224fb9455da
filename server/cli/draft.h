// The world file that `wend edit` has open, and the routes under /edit/ by which the editor's page
// reads it, tries changes and saves them. The page edits the text; the loader judges it.
#pragma once

#include "net/http.h"

struct draft;

// Fails unless `path` is a valid world file, or a new file in a folder that exists. Returns NULL
// then. `path` must outlive the result.
struct draft *draft_open(const char *path, struct error *error);
// Accepts NULL.
void draft_destroy(struct draft *draft);

// Adds the routes under /view/ too, which show the text that was tried last.
void draft_add_routes(struct draft *draft, struct http *http);
