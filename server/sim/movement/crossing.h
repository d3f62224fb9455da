// Getting past many patrols, where one dodge at a time leads nowhere.
//
// A character that is stuck tries one route after another, and looks for safe waits along each.
// The routes are the plain one, one round the patrols' whole loops, many round the patrols as they
// will stand at some later time, which lead through whichever gaps are open then, and many to a
// refuge beside the plain route, such as an alcove. The character takes an itinerary that leads to
// its goal, or else to a safe place that is nearer to the goal than the last. So it cannot go back
// and forth for ever.
#pragma once

#include "sim/movement/travel.h"

// Notes that a patrol is in the way of the route. A character that meets one again and again
// without getting nearer to its goal becomes stuck.
void crossing_note_conflict(struct character *character, const struct path *route);

static inline bool crossing_is_stuck(const struct character *character)
{
    return character->crossing.attempt > 0;
}

// Adds the extra obstacles that make the route of the character's present attempt.
void crossing_add_obstacles(struct planning *planning, const struct character *character);

// Replaces `travel` with an itinerary that passes patrols, along the route or a better one. Returns
// false if there is none.
bool crossing_find(struct sim *sim, struct character *character, const struct path *route,
                   struct travel *travel);

// Goes on to the next attempt, after crossing_find has failed. Returns when to make it.
int64_t crossing_next_attempt_ms(const struct sim *sim, struct character *character);
