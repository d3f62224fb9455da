// The geometry of interest: what is in range of whom, and what lies along whose path.
#pragma once

#include "sim/interest/visibility_sets.h"

// Is it one of those that see for its owner?
bool vision_is_eye(const struct interest *interest, const struct character *character);

// Ends the sights that are out of range, and begins those that are in range.
void vision_review(struct interest *interest, uint32_t peer);

// Introduces a subject that has appeared or jumped to all who have it in range.
void vision_spread(struct interest *interest, uint32_t subject);

// Shows a character's owner whom it follows, and the objects along its path.
void vision_show_way(struct interest *interest, const struct character *character);

// Shows an object to the owners of the characters whose paths it lies along.
void vision_warn(struct interest *interest, uint32_t object);
