// A `move` through several places, once or for ever.
//
// The character's goal is one place at a time. The way to the next is planned shortly before it
// gets to one, so it walks on without a stop. A place that cannot be reached counts as passed at
// the nearest point.
#pragma once

#include "sim/core/context.h"

// Sets the goal of a character that has just been given a `move`. `from` is where it sets out.
void via_begin(struct character *character, const struct message_command *move, struct point3 from);
void via_end(struct character *character);

// Sets the goal for a plan that starts at that time.
void via_aim(struct character *character, int64_t start_ms);
// Does another place follow the goal of that plan?
bool via_goes_on(const struct character *character, int64_t start_ms);

// Notes that the character's paths have been replaced from that time on.
void via_note_path(struct character *character, int64_t start_ms);
// Notes that they now lead to a place that is not the last, and returns when to plan on from there.
int64_t via_note_route(const struct sim *sim, struct character *character,
                       const struct path *route);

// If it is time to plan on from the end of the character's paths, takes the next place for its goal
// and returns true.
bool via_advance(const struct sim *sim, struct character *character);
