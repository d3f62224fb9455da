// What the server does for a character unasked: it keeps it out of objects, and sends it on when a
// way opens. Each character has one timer, set for the next moment at which any of that is needed.
#pragma once

#include "sim/lookout.h"

// Files the character under its new itinerary, and sets its timer.
void guard_watch(struct sim *sim, struct character *character);

// Acts on the character's timer.
void guard_wake(struct sim *sim, struct character *character);

// Moves a character that is inside an object or a wall to free ground, or pins it where it is. It
// looks `reach_mm` farther than an object there would make it.
void guard_push(struct sim *sim, struct character *character, int32_t reach_mm);

// Avoids a contact that is coming. `reported` says that the owner's client saw it first.
void guard_avoid(struct sim *sim, struct character *character, struct contact contact,
                 bool reported);

// Has a character that is cut off, or is searching, hear of the next opening.
void guard_await_opening(struct sim *sim, struct character *character);

// Says that an object has left its place, or that a link has opened.
void guard_opening(struct sim *sim);

// The earliest time at which a character that is cut off may try again.
int64_t guard_reopen_ms(const struct sim *sim, const struct character *character);
