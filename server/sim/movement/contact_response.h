// What the server does for a character unasked: it keeps it out of objects, and sends it on when a
// way opens. Each character has one timer, set for the next moment at which any of that is needed.
#pragma once

#include "sim/movement/contact_prediction.h"

// Files the character under its new itinerary, and sets its timer.
void guard_watch(struct sim *sim, struct character *character);

// Acts on the character's timer.
void guard_wake(struct sim *sim, struct character *character);

// Has the character plan again, at once if time allows, since that ground on its way has closed.
void guard_closure(struct sim *sim, struct character *character, struct bounds ground);

// Avoids a contact that is coming. `reported` says that the owner's client saw it first.
void guard_avoid(struct sim *sim, struct character *character, struct contact contact,
                 bool reported);
