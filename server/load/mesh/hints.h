// Words for the usual mistakes in exporting a level: its scale, its up axis, and which way its
// faces point.
#pragma once

#include "load/mesh/soup.h"

// Puts the level's size in front of an error. Returns false, as does the next.
bool hint_size(const struct soup *soup, struct error *error);

// Says why a level may have nowhere to stand.
bool hint_no_ground(const struct soup *soup, struct error *error);

// Returns true, with the words, if a level that does have ground looks wrong all the same.
bool hint_doubt(const struct soup *soup, struct error *doubt);
