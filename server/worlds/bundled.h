// The files that are built into the program.
#pragma once

#include <stddef.h>

extern const unsigned char bundled_campus[];
extern const size_t bundled_campus_size;

// This is the OBJ file that buildings.py writes.
extern const unsigned char bundled_buildings[];
extern const size_t bundled_buildings_size;
