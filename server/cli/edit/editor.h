// The server side of `wend edit`: the routes under /edit/ by which the editor's page reads a world
// file, validates changes and saves them. The page edits the text, and the loader validates it.
//
// Every request but the first names the file and carries the page's whole draft. So no answer
// depends on what another tab has sent, and a page outlasts a restart of the server.
#pragma once

#include "baking/options.h"
#include "net/web/http.h"

struct world_editor;

// Returns NULL unless `path` is a valid world file, or a new file in a folder that exists. `path`
// and `baking` must outlive the result.
struct world_editor *editor_open(const char *path, const struct baking_options *baking,
                                 struct error *error);
// Accepts NULL.
void editor_destroy(struct world_editor *editor);

void editor_add_routes(struct world_editor *editor, struct http *http);
