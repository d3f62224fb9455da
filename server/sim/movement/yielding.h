// Getting out of the way: of a character that asks, and of a patrol that is coming.
#pragma once

#include "sim/movement/broadcast.h"
#include "sim/traffic/weave.h"

// A route as paths among others.
struct itinerary {
    // It is empty if there is none. The last path is interim if they lead only part of the way.
    path_queue stages;
    int64_t reserved_ms;
};

// Turns a trajectory into paths, and tests those exactly as peers will compute them. Leaves the
// itinerary empty and returns false if they would touch anyone before `reserved_us`.
bool itinerary_of(struct traveller *traveller, const trajectory *way, int64_t reserved_us,
                  struct itinerary *itinerary);

// Asks the finding's blockers to get off its way, and off the task's lanes. Each may ask others in
// turn. Every step aside is safe by itself, so none is taken back. Returns true if they all went.
bool yielding_ask(struct traveller *traveller, const struct task *task,
                  const struct finding *finding);

// A weave that asks those on its way aside, and is made again without them if they do not go.
void yielding_weave(struct traveller *traveller, struct task task, struct weave_options options,
                    struct timed_point from, struct finding *finding);

// Sends a character from its stand off the lanes, for the task of the one who asks. One that is
// moving walks to its stand first. Returns true if it goes.
bool yielding_step_aside(struct sim *sim, struct character *character,
                         const struct task *asker_task, const lane_list *lanes);

// Finds interim paths to a line's end that trouble nobody, and hardly wait on the way.
bool yielding_find_quiet_way(struct traveller *traveller, const trajectory *line,
                             struct itinerary *itinerary);

// Finds the way to the nearest place where the traveller could wait for good.
void yielding_find_stand(struct traveller *traveller, struct timed_point from,
                         struct finding *finding);

// If a patrol will soon run over a character that stays at the departure, sends it to a better
// place and returns true.
bool yielding_escape(struct sim *sim, struct character *character, struct departure *departure);

// Sends an idle character that has stepped aside back to its place, or sets when it tries again.
void yielding_return(struct sim *sim, struct character *character);
