// Public structs that begin with their size, so that a later version can add fields.
#pragma once

#include "shared/base/error.h"

#include <stddef.h>

// Copies a caller's struct that begins with its size into this version's, zeroing what it lacks.
// Fails if it sets a field that this version does not have.
bool sized_struct_read(void *known, size_t known_size, const void *given, struct error *error);
