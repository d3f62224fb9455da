// The viewer's and the editor's files, which are built into the program.
#pragma once

#include "net/web/http.h"

enum page {
    PAGE_VIEWER,
    PAGE_EDITOR,
};

// False in a build without the `viewer` feature.
bool pages_are_built(void);

// Serves that page at /, with the files that it loads.
void pages_add_routes(struct http *http, enum page page);
