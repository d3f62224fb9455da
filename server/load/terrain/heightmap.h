// The samples of a heightmap, as a PNG or a raw file gives them.
#pragma once

#include "load/file.h"
#include "world/mesh.h"

#include <stdint.h>

enum {
    HEIGHTMAP_FULL = UINT16_MAX,
    // An 8-bit sample is multiplied by this.
    HEIGHTMAP_BYTE_STEP = 257,
};

struct heightmap {
    int32_t columns;
    int32_t rows;
    // The samples run row by row, from 0 to HEIGHTMAP_FULL.
    uint16_t *samples;
    // Only a raw file of 16 bits has a byte order. It is in doubt if the samples did not settle it.
    enum byte_order byte_order;
    bool is_order_in_doubt;
};

// Reads a file of any supported kind. `map` has the size and byte order that the world file
// gives, or zeros. The caller frees the samples whether or not this succeeds.
bool heightmap_read(const char *path, struct heightmap *map, struct error *error);
