// Turns a character's intent into the paths that are broadcast.
#pragma once

#include "sim/movement/route.h"

struct departure {
    enum path_reason reason;
    struct start start;
    // The character is not where its path queue has it, so a path must go out whatever else
    // happens.
    bool displaced;
    // A command is answered with a path even if the character stays where it stands.
    bool commanded;
    // The character has a way already, and takes a new one only if that gets farther.
    bool only_if_better;
};

// A departure from where the character will be at that time.
struct departure departure_at(const struct character *character, enum path_reason reason,
                              int64_t start_ms);

// Replaces all that the character was going to do from the departure on.
void movement_replan(struct sim *sim, struct character *character, struct departure departure);

// Has the character stay where it is, or step aside if a patrol is coming, and keeps its intent.
void movement_make_way(struct sim *sim, struct character *character, struct departure departure);

// Goes on with the answer to the character's search.
void movement_end_search(struct sim *sim, struct character *character,
                         struct search_purpose purpose, const struct nav_path *answer);

// Ends the character's search, if it has one, and answers the request that waited for it.
void movement_cancel_search(struct sim *sim, struct character *character);
