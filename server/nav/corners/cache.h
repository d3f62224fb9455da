// Keeps the slow part of a bake, the graph and its labels, on disk.
//
// A file is named by a hash of the navmesh and the links, which are quick to make and decide all
// the rest, so no change to a level or to an importer can leave a stale one in use. It ends with a
// checksum. A cache is only ever a shortcut: a file that cannot be read or written is passed over.
#pragma once

#include "nav/corners/corner_bake.h"

enum {
    // When the cache passes either limit, the least recently used files are removed.
    CACHE_FILE_LIMIT = 256,
    CACHE_BYTE_LIMIT = 1 << 30,
};

// Loads the graph and labels into a bake that has its navmesh and links. Returns false, with
// nothing changed, if there is no valid file.
bool cache_load(struct corner_bake *bake, const char *directory);

// Creates the directory if need be.
void cache_save(const struct corner_bake *bake, const char *directory);
