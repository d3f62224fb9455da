// The viewer's files, as a table that client/web/viewer/build.js generates.
#pragma once

#include <stddef.h>

struct page_file {
    // "/viewer.js"
    const char *path;
    const char *type;
    const unsigned char *data;
    size_t size;
};

// Ends with a NULL path.
extern const struct page_file page_files[];
