// The world files that are built into the program.
#pragma once

#include <stddef.h>

extern const unsigned char bundled_campus[];
extern const size_t bundled_campus_size;
