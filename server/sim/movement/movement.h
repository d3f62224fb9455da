// Turns a character's intent into the paths that are broadcast.
#pragma once

#include "sim/movement/broadcast.h"

// Replaces all that the character was going to do from the departure on. A solid character that is
// displaced onto someone takes the nearest free place instead, or is pinned until there is one.
void movement_replan(struct sim *sim, struct character *character, struct departure departure);

// The same for a character that keeps its goal, but whose speed or keys have changed. The command
// that began its search is still answered when the new one ends.
void movement_resume(struct sim *sim, struct character *character, struct departure departure);

// Has the character stay where it is, or step aside if a patrol is coming, and keeps its intent.
void movement_make_way(struct sim *sim, struct character *character, struct departure departure);

// Goes on with the answer to the character's search.
void movement_end_search(struct sim *sim, struct character *character,
                         struct search_purpose purpose, const struct nav_path *answer);

// Ends the character's search, if it has one, and answers the request that waited for it.
void movement_cancel_search(struct sim *sim, struct character *character);

// Leaves unanswered the commands of a peer that is about to exit, whoever's characters they are
// for.
void movement_forget_peer(struct sim *sim, uint32_t peer);
