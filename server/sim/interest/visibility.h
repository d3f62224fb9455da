// Works out what each peer can see: what is in its range, and what lies along its characters'
// paths.
#pragma once

#include "sim/interest/visibility_sets.h"

// Is the character one of its owner's viewpoints?
bool visibility_is_viewpoint(const struct interest *interest, const struct character *character);

// Removes from the peer's view what is out of range, and adds what is in range.
void visibility_review(struct interest *interest, uint32_t peer);

// Removes an entity that has jumped from the view of each player that it is now out of range of,
// and of each peer whose layers it has left, so that none learns where it went. Call it before the
// message about the jump is passed on.
void visibility_conceal(struct interest *interest, uint32_t entity);

// Adds an entity that has appeared or jumped to the view of each peer that has it in range.
void visibility_reveal(struct interest *interest, uint32_t entity);

// Adds the character's target, and the objects along its path, to its owner's view.
void visibility_reveal_path(struct interest *interest, const struct character *character);

// Adds an object to the views of the peers whose characters' paths it lies along.
void visibility_reveal_on_paths(struct interest *interest, uint32_t object);

// Sends the peer `entered`, at the present time, for each sensor that a character is inside.
void visibility_show_sensors(struct interest *interest, uint32_t peer,
                             const struct character *character);
