// Diagnoses the usual mistakes in exporting a level: a wrong scale, a wrong up axis, and faces that
// point the wrong way.
#pragma once

#include "load/mesh/soup.h"

// Puts the level's size in front of an error. Returns false.
bool hint_size(const struct soup *soup, struct error *error);

// Sets an error that says why the level may have no walkable ground. Returns false.
bool hint_no_ground(const struct soup *soup, struct error *error);

// Returns true, and words a warning, if a level has walkable ground but still looks wrong.
bool hint_warning(const struct soup *soup, struct error *warning);
