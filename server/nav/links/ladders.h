// Finds the way that a character faces to climb each upright link.
//
// Such a link has no direction in plan, and steering needs one: a heading that way goes up, and the
// opposite heading goes down. A climber faces the landing at the top, or else the wall at the foot.
#pragma once

#include "nav/links/links.h"

// Sets the `ascent` of the upright links. The links' ways must have been indexed.
void ladders_orient(struct links *links, const struct world *world, struct terrain *terrain);
