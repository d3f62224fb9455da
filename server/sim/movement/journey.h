// A journey is the working state of one call of travel_find. Its task is set first
// (journey_task.c), then a way is searched for (journey_search.c), and last that way becomes the
// result (journey_result.c).
#pragma once

#include "sim/movement/travel.h"
#include "sim/traffic/horizon.h"

enum {
    // A character that cannot get through a narrow place waits this far short of it.
    JOURNEY_HOLD_BACK_MM = 3000,
};

struct journey {
    struct traveller traveller;
    struct travel_request request;
    trajectory route;
    struct horizon horizon;
    struct task task;
    struct weave_options options;
    // The route has been changed to end beside a goal that is taken.
    bool settles;
    // Someone who will move on stands at the route's end, so the way ends before that for now.
    bool stops_short;
};

static inline bool journey_is_steering(const struct journey *journey)
{
    return journey->traveller.character->intent == INTENT_STEER;
}

// Call these three in this order. The first may change the end of the route.
void journey_set_horizon(struct journey *journey);
void journey_watch_patrols(struct journey *journey);
void journey_set_task(struct journey *journey);

// No search could end where someone stands for the time being, so this ends the task before that.
// Returns false if it would then lead nowhere, and the character may as well wait where it is.
bool journey_stop_short_of_stands(struct journey *journey);

// Searches for a way that fulfils the task. It may ask others to step aside.
void journey_search(struct journey *journey, struct finding *finding);

// Makes the itinerary of a way, which is final if it leads to the route's end or near enough.
bool journey_take_way(struct journey *journey, const trajectory *way, int64_t reserved_us,
                      bool is_final, struct travel *travel);
// Smooths what a search has found, and fills in the result from it.
void journey_take_finding(struct journey *journey, struct finding *finding, struct travel *travel);
// A character that the group round its goal has long kept out takes its own place for the end.
void journey_settle_in_place(struct journey *journey, struct travel *travel);
