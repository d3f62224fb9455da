// What the server does for a character unasked: it keeps the character out of objects, and sends it
// on when a way opens. Each character has one timer, set for the next moment at which any of that
// is needed.
#pragma once

#include "sim/movement/contact_prediction.h"

// Indexes the character under the ground of its paths, and sets its timer.
void response_schedule(struct sim *sim, struct character *character);

// Acts on the character's timer.
void response_on_timer(struct sim *sim, struct character *character);

// Has the character plan again, at once if time allows, since that ground on its way has closed.
void response_on_closure(struct sim *sim, struct character *character, struct bounds ground);

// Avoids a contact that is coming. `reported` says that the owner's client saw it first.
void response_avoid(struct sim *sim, struct character *character, struct contact contact,
                    bool reported);
