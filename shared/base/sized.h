// Public structs that begin with their size, so that a later version can add fields.
#pragma once

#include "shared/base/error.h"

#include <stddef.h>

// Copies the caller's struct `given` into this version's struct `known`, and zeroes the fields that
// it lacks. Fails if `given` sets a field that this version does not have.
bool sized_struct_read(void *known, size_t known_size, const void *given, struct error *error);
